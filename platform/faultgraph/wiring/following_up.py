"""What the retests have cleared, what is still open, and what a fix uncovered."""

import pandas as pd

from faultgraph.wiring.catalogue import find_topology, stored_runs, summaries
from faultgraph.wiring.clearance import CLEARED, OPEN, STATES, Attempt, clearance
from faultgraph.wiring.diagnosing import diagnose_runs
from faultgraph.wiring.results import finding_table
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import confirmations, diagnoses, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.classes import INCONCLUSIVE, PSEUDO_FAULTS


def attempts(store: WiringStore, run: Run) -> list[Run]:
    """The first run that this one belongs to, then its retests."""

    def read(tx: Transaction) -> list[Run]:
        first = runs.get_run(tx, run.retest_of or run.key) or run
        return [first, *runs.retests(tx, first)]

    return store.database.read(read)


def status(store: WiringStore, run: Run) -> pd.DataFrame:
    """Each node that was in doubt: cleared, open, intermittent, or uncovered by a retest."""
    chain = attempts(store, run)
    missing = summaries(store, chain)["model"].isna()
    diagnose_runs(store, [one for one, needed in zip(chain, missing, strict=True) if needed])
    places = find_topology(store, run.aircraft, run.revision).nodes[["node", "plug", "pin"]]
    listed = places.merge(_states(store, chain), on="node")
    order = listed["state"].map(STATES.index)
    return listed.iloc[order.argsort(kind="stable")].reset_index(drop=True)


def work_list(store: WiringStore, run: Run) -> pd.DataFrame:
    """The findings, each with the `state` that its retest list has reached."""
    chain = attempts(store, run)
    return _with_states(store, run, _states(store, chain) if chain[-1] != run else None)


def open_findings(store: WiringStore, run: Run) -> pd.DataFrame:
    """What isn't cleared of a run and its retests. A cause seen twice stands once."""
    chain = attempts(store, run)
    states = _states(store, chain) if len(chain) > 1 else None
    findings = pd.concat([_with_states(store, one, states) for one in chain])
    latest = findings.drop_duplicates(["diagnosis", "where"], keep="last")
    return latest[latest["state"] != CLEARED].reset_index(drop=True)


def airframes(store: WiringStore, most: int = 10) -> pd.DataFrame:
    """The latest test of each airframe, newest first, and its open faults, retests counted."""
    first_runs = [run for run in stored_runs(store) if run.retest_of is None]
    latest = {(run.aircraft, run.serial): run for run in first_runs}
    shown = [run for run in reversed(first_runs) if latest[run.aircraft, run.serial] is run]
    table = summaries(store, shown[:most])
    table = table.assign(
        retests=0, open_real=table["real_findings"], open_pseudo=table["pseudo_findings"]
    )
    for row, run in enumerate(shown[:most]):
        chain = attempts(store, run)
        table.loc[row, "retests"] = len(chain) - 1
        if len(chain) > 1 and pd.notna(table.loc[row, "model"]):
            real = open_findings(store, run)["real"].astype(bool)
            table.loc[row, ["open_real", "open_pseudo"]] = real.sum(), (~real).sum()
    return table


def _with_states(store: WiringStore, run: Run, states: pd.DataFrame | None) -> pd.DataFrame:
    findings = finding_table(store, run)
    if states is None:
        return findings.assign(state=OPEN)
    asked = store.database.read(lambda tx: diagnoses.read_retests(tx, run.key))
    owed = asked.dropna(subset="rank").astype({"node": "str"}).merge(states, on="node")
    unsettled = owed[owed["state"] != CLEARED]
    # A set-up fault is over once its pins were seen. What they then showed is a new finding.
    seen_behind = unsettled["diagnosis_x"].isin(PSEUDO_FAULTS) & unsettled["seen"]
    worst = unsettled[~seen_behind].groupby("rank")["state"].agg(lambda s: min(s, key=STATES.index))
    return findings.assign(state=[worst.get(rank, CLEARED) for rank in findings["rank"]])


def _states(store: WiringStore, chain: list[Run]) -> pd.DataFrame:
    return clearance(store.database.read(lambda tx: _read_attempts(tx, chain)))


def _read_attempts(tx: Transaction, chain: list[Run]) -> list[Attempt]:
    concluded = []
    for run in chain:
        not_passed = runs.read_not_passed(tx, run)
        diagnosed = diagnoses.read_nodes(tx, run.key, not_passed).set_index("node")["diagnosis"]
        classes = dict.fromkeys(not_passed, INCONCLUSIVE) | diagnosed.to_dict()
        retests = diagnoses.read_retests(tx, run.key)
        checked = confirmations.read_confirmations(tx, run.key)
        hidden = set(retests.loc[retests["diagnosis"].isin(PSEUDO_FAULTS), "node"])
        hidden.update(node for c in checked if c.cause in PSEUDO_FAULTS for node in c.nodes)
        concluded.append((classes, hidden, checked))
    doubted = sorted({node for classes, hidden, _ in concluded for node in (*classes, *hidden)})
    return [
        Attempt(run, runs.read_readings(tx, run, doubted), *conclusions)
        for run, conclusions in zip(chain, concluded, strict=True)
    ]
