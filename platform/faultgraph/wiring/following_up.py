"""What an airframe still owes, from its record. Any one of its runs stands for the airframe."""

from collections.abc import Sequence

import pandas as pd

from faultgraph.wiring.catalogue import find_topology, summaries
from faultgraph.wiring.diagnosing import diagnose_runs
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import events, records, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring import outcomes
from faultgraph_rules.wiring.record.coverage import KINDS_OF_TEST
from faultgraph_rules.wiring.record.history import history as history_table
from faultgraph_rules.wiring.record.wording import node_states
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.tables import checked, table
from faultgraph_schema.wiring import listings
from faultgraph_schema.wiring.record_tables import Verdict
from faultgraph_schema.wiring.tables import READINGS


def airframes(store: WiringStore, aircraft: str | None = None) -> pd.DataFrame:
    """Every airframe with its verdict, newest first."""
    if aircraft is not None:
        store.find_revision(aircraft)
    return store.database.read(lambda tx: records.list_airframes(tx, aircraft))


def latest_run(store: WiringStore, aircraft: str, serial: str) -> Run:
    store.find_revision(aircraft)
    if its_runs := _runs_in_order(store, runs.airframe_key(aircraft, serial.strip())):
        return its_runs[-1]
    raise NotFoundError(
        f"{aircraft} has no run of serial '{serial}'. `faultgraph wiring verdict` lists them."
    )


def attempts(store: WiringStore, run: Run) -> list[Run]:
    """All runs of its airframe, in the order in which they happened."""
    return _runs_in_order(store, run.airframe)


def verdict(store: WiringStore, aircraft: str, serial: str) -> Verdict:
    return verdict_of(store, latest_run(store, aircraft, serial))


def verdict_of(store: WiringStore, run: Run) -> Verdict:
    return store.database.read(lambda tx: records.read_verdict(tx, run.airframe))


def faults(store: WiringStore, run: Run) -> pd.DataFrame:
    """All that its airframe has had, the cleared ones too."""
    return store.database.read(lambda tx: records.read_faults(tx, run.airframe))


def history(store: WiringStore, run: Run) -> pd.DataFrame:
    record = store.database.read(lambda tx: events.read_record(tx, run.airframe, to_assess=False))
    return history_table(record)


def recurring(store: WiringStore, aircraft: str | None = None) -> pd.DataFrame:
    """The real faults that several serials have had on the same pins."""
    return store.database.read(lambda tx: records.read_recurring(tx, aircraft))


def status(store: WiringStore, run: Run) -> pd.DataFrame:
    """Each node that was in doubt: cleared, open, intermittent, or uncovered by a retest."""
    chain = attempts(store, run)
    missing = summaries(store, chain)["model"].isna()
    diagnose_runs(store, [one for one, needed in zip(chain, missing, strict=True) if needed])
    state = store.database.read(lambda tx: records.read_state(tx, run.airframe))
    listed = node_states(state).merge(_places(store, run), on="node", how="left")
    return table(listings.STATUS, listed)


def untested(store: WiringStore, run: Run) -> pd.DataFrame:
    """The pins that keep its airframe incomplete, with the test that each lacks."""
    rows = []
    if verdict_of(store, run).coverage["untested"].any():
        state = store.database.read(lambda tx: records.read_state(tx, run.airframe))
        rows = [(node, kind.kind) for kind in state.coverage for node in kind.untested]
    listed = pd.DataFrame(rows, columns=["node", "test"], dtype="str")
    listed = listed.merge(_places(store, run), on="node").assign(serial=run.serial)
    return table(listings.UNTESTED, listed)


def retest_list(store: WiringStore, run: Run) -> pd.DataFrame:
    """Every pin that its airframe owes now: the failed, those that a fault hid, the unsure."""
    owed, open_faults = store.database.read(
        lambda tx: (
            records.read_owed(tx, run.airframe),
            records.read_faults(tx, run.airframe, cleared=False),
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
        run=pins["run"].fillna(run.name),
        finding=pins["rank"],
        reason=(after + pins["cause"] + ": " + pins["where"]).fillna("inconclusive reading"),
        serial=run.serial,
        tests=[", ".join(sorted(tests[node])) for node in pins["node"].tolist()],
    )
    return table(listings.RETEST_LIST, listed.sort_values(["real", "run", "finding", "node"]))


def retest_rows(store: WiringStore, run: Run) -> pd.DataFrame:
    """The same debt as readings, from and to, with their limits: a program for the tester."""
    owed = store.database.read(lambda tx: records.read_owed(tx, run.airframe))
    owed = owed.drop_duplicates(["node", "other", "kind"], ignore_index=True)
    identity, limits = ["node", "other", "kind"], ["min_ohms", "max_ohms"]
    nodes = owed["node"].unique().tolist()
    chain = attempts(store, run)
    read = store.database.read(lambda tx: [runs.read_readings(tx, one, nodes) for one in chain])
    # Each keeps the limits that it was last judged by, which may have been the log's own.
    last = pd.concat(read).drop_duplicates(identity, keep="last")[[*identity, *limits]]
    rows = owed.merge(last, on=identity, how="left")
    topology = find_topology(store, run.aircraft, chain[-1].revision)
    rows[limits] = outcomes.judge(table(READINGS, rows), topology)[limits]
    named = rows.rename(columns={"node": "from", "other": "to", "kind": "test"})
    return checked(listings.RETEST_ROWS, named.assign(serial=run.serial))


def required(store: WiringStore, aircraft: str) -> list[str]:
    store.find_revision(aircraft)
    return store.database.read(lambda tx: aircraft_store.required_tests(tx, aircraft))


def require(store: WiringStore, aircraft: str, kinds: Sequence[str]) -> None:
    """Set the kinds of test that every airframe needs, beside those that it has had."""
    if unknown := sorted(set(kinds) - set(KINDS_OF_TEST)):
        raise FaultgraphError(f"'{unknown[0]}' isn't one of: {', '.join(KINDS_OF_TEST)}.")

    def write(tx: Transaction) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        aircraft_store.require_tests(tx, aircraft, sorted(set(kinds)))
        records.update_aircraft(tx, aircraft)

    store.database.write(write)


def _runs_in_order(store: WiringStore, airframe: str) -> list[Run]:
    def read(tx: Transaction) -> list[Run]:
        named = {run.name: run for run in runs.airframe_runs(tx, airframe)}
        return [named[name] for name in records.read_run_names(tx, airframe) if name in named]

    return store.database.read(read)


def _places(store: WiringStore, run: Run) -> pd.DataFrame:
    """Where each node is, by the latest of the airframe's revisions that has it."""
    revisions = dict.fromkeys(one.revision for one in reversed([run, *attempts(store, run)]))
    nodes = pd.concat(find_topology(store, run.aircraft, number).nodes for number in revisions)
    return nodes[["node", "plug", "pin", "equipment"]].drop_duplicates("node")
