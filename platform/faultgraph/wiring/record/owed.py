"""What an airframe still owes, from its record. Any one of its runs stands for the airframe."""

import pandas as pd

from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.record import verdict_rows
from faultgraph.wiring.record.assessing import read_state
from faultgraph.wiring.record.fault_rows import node_states
from faultgraph.wiring.record.history import history as history_table
from faultgraph.wiring.record.verdicts import attempts, verdict_of
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import events, verdicts
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import listings
from faultgraph_schema.wiring.record_tables import EVIDENCE

_PLACES = ["node", "plug", "pin", "equipment"]


def history(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    record = store.database.read(lambda tx: events.read_outline(tx, run.airframe))
    return history_table(record)


def evidence(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """Each reading that shows a requirement now, with its limits, its run and its tester."""
    if released := verdict_of(store, run).released:
        kept = store.database.read(lambda tx: events.kept_evidence(tx, str(released["event"])))
        if kept is not None:
            return table(EVIDENCE, kept)
    return verdict_rows.evidence_table(_state(store, run))


def status(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """Each node that was in doubt: cleared, open, intermittent, or uncovered by a retest."""
    chain = attempts(store, run)
    missing = summaries(store, chain)["model"].isna()
    diagnose_runs(store, [one for one, needed in zip(chain, missing, strict=True) if needed])
    listed = node_states(_state(store, run)).merge(_places(store, run), on="node", how="left")
    return table(listings.STATUS, listed)


def untested(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """The pins that keep its airframe incomplete, with the test that each lacks."""
    rows = []
    if verdict_of(store, run).coverage["untested"].any():
        lacking = verdict_rows.untested(_state(store, run))
        rows = [(node, kind) for kind, nodes in lacking.items() for node in nodes]
    listed = pd.DataFrame(rows, columns=["node", "test"], dtype="str")
    listed = listed.merge(_places(store, run), on="node").assign(serial=run.serial)
    return table(listings.UNTESTED, listed)


def retest_list(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """Every pin that its airframe owes now: the failed, those that a fault hid, the unsure."""
    owed, open_faults = store.database.read(
        lambda tx: (
            verdicts.read_owed(tx, run.airframe),
            verdicts.read_faults(tx, run.airframe, cleared=False),
        )
    )
    pins = pd.concat([owed, owed.assign(node=owed["other"]).dropna(subset="node")])
    pins = pins.merge(open_faults.drop(columns="kind"), on="fault", how="left")
    tests: dict[str, set[str]] = {}
    for node, kind in zip(pins["node"].tolist(), pins["kind"].tolist(), strict=True):
        tests.setdefault(node, set()).add(kind)
    # A pin that waits for a repair can't be retested sooner, whatever else asks for it.
    pins = pins.sort_values("real", ascending=False, kind="stable").drop_duplicates("node")
    after = pins["real"].map({True: "after repair of ", False: "behind "}).astype("str")
    listed = pins.merge(_places(store, run), on="node", how="left").set_index(pins.index)
    listed = listed.assign(
        run=pins["run"].fillna(next(reversed(verdict_of(store, run).runs), "")),
        finding=pins["rank"],
        reason=(after + pins["cause"] + ": " + pins["where"]).fillna("inconclusive reading"),
        serial=run.serial,
        short=pins["number"].map(lambda number: f"F{number:.0f}", na_action="ignore"),
        tests=[", ".join(sorted(tests[node])) for node in pins["node"].tolist()],
    )
    return table(listings.RETEST_LIST, listed.sort_values(["real", "run", "finding", "node"]))


def _state(store: WiringStore, run: Run | Airframe) -> State:
    return store.database.read(lambda tx: read_state(tx, run.airframe))


def _places(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """Where each node is, and on which tester connector it last was."""
    latest_first = dict.fromkeys(map(store.design_of, reversed(attempts(store, run))))
    designs = latest_first or [store.topology_of(store.find_revision(run.aircraft))]
    nodes = pd.concat(design.nodes[_PLACES] for design in designs)
    return nodes.sort_values("equipment", key=pd.isna, kind="stable").drop_duplicates("node")
