"""A log arrives: as a new run, as one that is stored already, or in a stored one's place."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from faultgraph_cypher.database import Transaction, native
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring import events, records, runs
from faultgraph_cypher.wiring.aircraft import Revision, aircraft_key, build_to, lock_aircraft
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.record.events import Change, new_id
from faultgraph_rules.wiring.record.times import LONG_AGO, stated, time_text
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.signatures import Signature, sign
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import FAIL, NODE_LABELS, Results

_CYPHER = statements_beside(__file__)

NEW, STORED, REPLACES = "new", "stored already", "replaces"

_ANOTHER_NAME = Remedy("Give this one another name", "name")


@dataclass(frozen=True, eq=False)
class Arrival:
    revision: Revision
    name: str
    results: Results
    judged: pd.DataFrame
    signature: Signature = field(default_factory=sign)
    files: Sequence[str] = ()
    retest_of: Run | None = None
    replace: bool = False
    reason: str | None = None
    # The user has said that it is a run of its own, by naming it or what it retests.
    deliberate: bool = False
    # When its file was written, where nobody is there to ask. A taken name then gives way.
    written: datetime.datetime | None = None
    # Its log has a date that can't be read, so it mustn't count as tested now.
    date_unread: bool = False
    # Its log gives the whole test as failed.
    says_failed: bool = False

    @property
    def key(self) -> str:
        return runs.run_key(self.revision.aircraft, self.results.serial, self.name)

    @property
    def first_run(self) -> str | None:
        return (self.retest_of.retest_of or self.retest_of.key) if self.retest_of else None

    @property
    def received(self) -> datetime.datetime:
        return self.written or self.signature.at


def admit(tx: Transaction, arrival: Arrival, digest: str) -> tuple[str, Run | None]:
    """What storing it would do, and to which stored run. A conflict is raised."""
    _refuse_bad_link(tx, arrival)
    stored = runs.get_run(tx, arrival.key)
    if stored is None or (arrival.written and not arrival.replace):
        twin = _twin(tx, arrival, digest)
        return STORED if twin else NEW, twin
    differences = _differences(arrival, digest, stored)
    if not differences:
        return STORED, stored
    if not arrival.replace:
        raise ConflictError(
            f"{stored.aircraft} already has a run {stored}, and this one differs in its "
            f"{' and '.join(differences)}",
            _ANOTHER_NAME,
            Remedy("Or give it another serial", "serial"),
            Remedy("Or replace the stored one", "replace"),
        )
    later = runs.retests(tx, stored)
    confirmed = tx.value(_CYPHER["has_confirmations"], key=stored.key)
    if (arrival.first_run and later) or ("revision" in differences and (later or confirmed)):
        raise ConflictError(
            f"The retests or confirmed causes of {stored} wouldn't fit this replacement",
            _ANOTHER_NAME,
        )
    return REPLACES, stored


def _refuse_bad_link(tx: Transaction, arrival: Arrival) -> None:
    earlier, results = arrival.retest_of, arrival.results
    if earlier is None:
        return
    if arrival.key in (arrival.first_run, earlier.key):
        raise ConflictError(f"A retest can't be named '{arrival.name}' too", _ANOTHER_NAME)
    if runs.get_run(tx, earlier.key) is None:
        raise ConflictError(f"{earlier} has been moved or removed meanwhile.")
    if results.date and stated(results.date, results.time).before(
        stated(earlier.date, earlier.time)
    ):
        raise ConflictError(
            f"{arrival.name} is dated {time_text(results.date, results.time)}, before the run that "
            f"it retests ({time_text(earlier.date, earlier.time)})",
            Remedy("Give the right day", "date"),
        )


def _differences(arrival: Arrival, digest: str, stored: Run) -> list[str]:
    results = arrival.results
    given = {
        "readings": (digest, stored.digest),
        "revision": (arrival.revision.number, stored.revision),
        "date": (results.date, stored.date),
        # Format 1 stored neither a name nor a time.
        "time": (results.time if stored.by or stored.time else None, stored.time),
        "tester": (results.tester, stored.tester),
        "first run": (arrival.first_run, stored.retest_of),
    }
    return [what for what, (new, old) in given.items() if new not in (None, old)]


def _twin(tx: Transaction, arrival: Arrival, digest: str) -> Run | None:
    """The same log under another name. With no time of day, a new test may read the same."""
    results = arrival.results
    if not results.time and (arrival.deliberate or not (results.serial or arrival.written)):
        return None
    failed = (arrival.judged["result"] == FAIL).any()
    for row in tx.run(
        _CYPHER["twins"],
        aircraft=aircraft_key(arrival.revision.aircraft),
        serial=results.serial,
        digest=digest,
        header=json.dumps(results.header),
    ):
        run = runs.get_run(tx, row["key"])
        if run is None or set(_differences(arrival, digest, run)) - {"first run"}:
            continue
        if not arrival.deliberate and arrival.retest_of and arrival.retest_of.key != row["follows"]:
            continue
        same_file = row["files"] == list(arrival.files)
        if same_file and not results.serial and run.name.split(" (")[0] != arrival.name:
            continue  # another unit's row of one log
        came_since = arrival.received > native(row["received"])
        if results.time or not (failed and came_since and row["worked_on_since"]):
            return run
    return None


def store_run(tx: Transaction, arrival: Arrival) -> tuple[Run, str]:
    """Store its judged readings unless they are there, and say which of the three it was."""
    revision, results = arrival.revision, arrival.results
    lock_aircraft(tx, revision.aircraft)
    digest = results.digest()
    outcome, stored = admit(tx, arrival, digest)
    if stored and outcome == STORED:
        return stored, outcome

    name = (
        arrival.name
        if stored
        else runs.free_name(tx, revision.aircraft, results.serial, arrival.name)
    )
    this_key = runs.run_key(revision.aircraft, results.serial, name)
    readings, labels = _at_both_ends(arrival.judged), results.labels
    given: dict[str, Any] = {
        "id": new_id("T"),
        "name": name,
        "serial": results.serial,
        "digest": digest,
        "files": list(arrival.files),
        "header": json.dumps(results.header),
        "nodes": readings["node"].nunique(),
        "tests": sorted(readings["kind"].unique()),
        "failures_only": results.failures_only,
        "says_failed": arrival.says_failed,
        "tester": results.tester or (stored and stored.tester),
        "by": arrival.signature.by,
        "stored": arrival.signature.at,
        "date": results.date or arrival.received.date(),
        "time": results.time,
        "dated": bool(results.date or results.time),
        "first_received": LONG_AGO if arrival.date_unread else arrival.received,
        "received": arrival.received,
    }
    if stored:
        labels = _make_room(tx, arrival, stored, readings, given)

    build_to(tx, revision, results.serial)
    aircraft = aircraft_key(revision.aircraft)
    tx.run(
        _CYPHER["merge_run"], key=this_key, aircraft=aircraft, revision=revision.key, given=given
    )
    if arrival.retest_of:
        last = arrival.retest_of.key
        tx.run(_CYPHER["link_retest"], key=this_key, first=arrival.first_run, last=last)
    where = {"run": this_key, "revision": revision.key}
    tx.write_rows(_CYPHER["create_readings"], readings, **where)
    tx.write_rows(_CYPHER["create_labels"], labels, **where)

    airframe = runs.join_airframe(tx, this_key, arrival.retest_of or stored)
    for affected in dict.fromkeys([stored.airframe if stored else airframe, airframe]):
        records.update_airframe(tx, affected)
    return runs.find_run(tx, revision.aircraft, name, results.serial), outcome


def _make_room(
    tx: Transaction, arrival: Arrival, stored: Run, readings: pd.DataFrame, given: dict[str, Any]
) -> pd.DataFrame:
    """Mend `given` for what the new run takes over, and return the labels that it is to have."""
    results, signature = arrival.results, arrival.signature
    before = runs.read_readings(tx, stored)
    compared = before.merge(table(runs.STORED_READINGS, readings), how="outer", indicator=True)
    changed = set(compared.loc[compared["_merge"] != "both", "node"])
    state = records.read_state(tx, stored.airframe)
    former = next(test for test in state.record.tests if test.id == stored.id)

    when = results.date or stored.date, results.time
    redated = given["dated"] and when not in ((former.date, former.time), (former.date, None))
    if not redated:
        # Storing it again doesn't make it a later test.
        if changed and not given["dated"]:
            earliest = former.span.earliest.replace(tzinfo=signature.at.tzinfo)
            given["first_received"] = min(earliest, given["first_received"])
        else:
            kept = "time", "first_received", "received"
            given |= {name: getattr(former, name) for name in kept} | {"dated": bool(former.date)}
    given["date"] = when[0]

    if changed or arrival.revision.number != stored.revision:
        seen = [s for fault in state.faults for s in fault.sightings if s.test is former and s.real]
        events.keep_replaced(tx, stored.key, former, seen)
        if arrival.reason and former.id not in state.record.withdrawn:
            events.store_withdrawal(tx, [stored.key], former.id, arrival.reason, signature)
        carried = {"old": stored.id, "new": given["id"], "changed": list(changed)}
        tx.run(_CYPHER["carry_confirmations"], key=stored.key, **carried)
        delete_diagnoses(tx, stored.key)
        given["once_real"] = None
    else:
        given["id"] = stored.id
    what = "was replaced" + (f", and its time of {former.when} with it" if redated else "")
    listed = redated and len(state.record.tests) > 1
    change = Change(
        new_id("M"), stored.name, what, arrival.reason, signature.by, signature.at, listed
    )
    events.store_change(tx, stored.airframe, change)

    labels = tx.table(_CYPHER["file_labels"], NODE_LABELS, key=stored.key)
    tx.run(_CYPHER["delete_readings"], key=stored.key)
    both = pd.concat([results.labels, labels[~labels["node"].isin(changed)]])
    return both.drop_duplicates("node")


def _at_both_ends(readings: pd.DataFrame) -> pd.DataFrame:
    paired = readings["other"].notna()
    mirrored = readings[paired].rename(columns={"node": "other", "other": "node"}).assign(end="to")
    return pd.concat([readings.assign(end=paired.map({True: "from"})), mirrored])
