"""An airframe's events: reading them all as its record, and adding one."""

import datetime
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_cypher.wiring.aircraft import (
    AS_AIRCRAFT,
    Aircraft,
    Revision,
    aircraft_key,
    read_topologies,
    read_topology,
)
from faultgraph_cypher.wiring.readings import read_judged_runs
from faultgraph_cypher.wiring.runs import with_offset
from faultgraph_rules.wiring.design.builds import for_serial
from faultgraph_rules.wiring.design.netlist import Netlist, netlist_of
from faultgraph_rules.wiring.record.events import (
    Change,
    ChangeKind,
    Confirmation,
    Decision,
    Disposition,
    Entry,
    LoggedTest,
    Record,
    RecordedFinding,
    UnreadLog,
    Withdrawal,
)
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.times import Span
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import JUDGED, HookUp

_CYPHER = statements_beside(__file__)
_RECORD = _CYPHER["record"].replace("AS_AIRCRAFT", f"\n{AS_AIRCRAFT}\n")

_ENTRIES = {k.__name__: k for k in (Change, Confirmation, Disposition, UnreadLog, Withdrawal)}
_PLAIN_OF_A_FINDING = ("rank", "kind", "where", "action", "evidence", "check", "retest")
_PLAIN_OF_A_TEST = (
    *("id", "name", "revision", "received", "first_received", "date", "by", "verified"),
    *("tester", "digest", "failures_only", "says_failed", "serial_in_doubt"),
)


def read_record(tx: Transaction, airframe: str, revision: int | None = None) -> Record:
    """All that is stored of an airframe, with the designs that it speaks of and that revision's."""
    found = tx.run(_RECORD, airframe=airframe, real=list(REAL_FAULTS))
    if not found:
        raise NotFoundError("That airframe has been removed.")
    stored, serial = found[0], found[0]["serial"]
    aircraft = Aircraft.from_stored(stored["aircraft"])
    runs = {run["key"]: run for run in stored["runs"]}
    readings = read_judged_runs(tx, {key: run["readings"] for key, run in runs.items()})
    tests = []
    for key, run in runs.items():
        test = _logged_test(run, readings[key], _ancestors(run, runs))
        tests += [test, *(_replaced(former, test) for former in run["replaced"])]
    # A withdrawal hangs on each run that its event does.
    entries = {(entry["id"], entry.get("test")): _entry(entry) for entry in stored["entries"]}

    numbers = {test.revision for test in tests} | ({revision} if revision else set())
    numbers |= {entry.revision for entry in entries.values() if isinstance(entry, Disposition)}
    designs = read_designs(tx, aircraft, numbers, serial)
    if not designs:
        designs = _design_of_untested(tx, aircraft.revision(stored["built_to"]), serial)
    named = {
        fault: [(test, Reading(*reading)) for test, reading in json.loads(anchors)]
        for fault, anchors in stored["named"]
    }
    return Record(
        aircraft.name, serial, tests, designs, list(entries.values()), aircraft.required, named
    )


def read_designs(
    tx: Transaction, aircraft: Aircraft, revisions: Collection[int], serial: str | None
) -> dict[int, Netlist]:
    """That serial's share of these revisions, by their numbers."""
    keys = {number: aircraft.revision(number).key for number in revisions}
    topologies = read_topologies(tx, keys.values())
    return {number: netlist_of(for_serial(topologies[key], serial)) for number, key in keys.items()}


def _design_of_untested(
    tx: Transaction, revision: Revision, serial: str | None
) -> dict[int, Netlist]:
    """An unread log may name a serial that the design has no wires for. It then owes them all."""
    topology = read_topology(tx, revision.key)
    with suppress(FaultgraphError):
        topology = for_serial(topology, serial)
    return {revision.number: netlist_of(topology)}


def _ancestors(run: dict[str, Any], runs: Mapping[str, dict[str, Any]]) -> frozenset[str]:
    """The ids of the tests that it retests, directly or not."""
    found, waiting = {}, list(run["follows"])
    while waiting:
        if (key := waiting.pop()) not in found and key in runs:
            found[key] = [runs[key], *runs[key]["replaced"]]
            waiting += runs[key]["follows"]
    return frozenset(test["id"] for tests in found.values() for test in tests)


def _test(stored: Mapping[str, Any], **more: Any) -> LoggedTest:
    plain = {name: native(stored[name]) for name in _PLAIN_OF_A_TEST if stored.get(name)}
    time = with_offset(native(stored.get("time")), stored.get("offset"))
    return LoggedTest(**plain | more, time=time, claimed=_span(stored, "tested"))


def _logged_test(
    run: dict[str, Any], readings: pd.DataFrame, follows: frozenset[str]
) -> LoggedTest:
    header = json.loads(run["header"])
    findings = sorted(run["findings"] or (), key=lambda finding: finding["rank"])
    return _test(
        run,
        readings=as_rows(readings),
        follows=follows,
        hooked_up=_hooked_up(run["hook_up"]) if "hook_up" in run else None,
        operator=next((text for name, text in header.items() if "operator" in name.lower()), None),
        findings=list(map(_finding, findings)) if run["diagnosed"] else None,
        labels=dict(run["labels"]),
        once_real=frozenset(as_readings(run.get("once_real", "[]"))),
    )


def _finding(stored: dict[str, Any]) -> RecordedFinding:
    readings = stored["reading_nodes"], stored["reading_others"], stored["reading_tests"]
    plain: dict[str, Any] = {name: stored.get(name) for name in _PLAIN_OF_A_FINDING}
    return RecordedFinding(
        **plain,
        # Format 1 had a kind of set-up finding that now counts as real.
        diagnosis=stored.get("counts_as", stored["diagnosis"]),
        cause=None if "counts_as" in stored else stored.get("cause"),
        readings=list(map(Reading, *readings)),
    )


def _hooked_up(hook_up: str) -> frozenset[str]:
    return frozenset(HookUp.from_json(hook_up).pins.dropna(subset="equipment")["node"])


def _replaced(stored: dict[str, Any], successor: LoggedTest) -> LoggedTest:
    findings = [
        RecordedFinding(rank=None, **fault | {"readings": [Reading(*r) for r in fault["readings"]]})
        for fault in json.loads(stored["faults"])
    ]
    return _test(
        stored,
        name=successor.name,
        readings=as_rows(table(JUDGED, json.loads(stored["failed"]))),
        follows=successor.follows,
        findings=findings,
        replaced_by=successor.id,
    )


def as_readings(stored: str) -> list[Reading]:
    return [Reading(*reading) for reading in json.loads(stored)]


def _span(stored: Mapping[str, Any], name: str) -> Span | None:
    if stored.get(f"{name}_from") is None:
        return None
    first, last = (native(stored[f"{name}_{end}"]) for end in ("from", "until"))
    return Span(first.astimezone(datetime.UTC), last.astimezone(datetime.UTC))


def _entry(stored: dict[str, Any]) -> Entry:
    kind = _ENTRIES[stored["label"]]
    given: dict[str, Any] = {"by": None} | {
        f.name: native(stored[f.name]) for f in fields(kind) if f.name in stored
    }
    if kind is Confirmation:
        given |= {
            "readings": as_readings(stored["readings"]),
            "repaired": _span(stored, "repaired"),
        }
    if kind is Change:
        given["kind"] = ChangeKind(stored["kind"])
    if kind is Disposition:
        accepts = {Reading(*row[:3]): tuple(row[3:]) for row in json.loads(stored["accepts"])}
        given |= {"type": Decision(stored["type"]), "accepts": accepts}
    return kind(**given)


def store_entry(tx: Transaction, holder: str, entry: Entry, **more: Any) -> None:
    """It hangs on that run or airframe. What hangs on a run goes with it, when that is moved."""
    properties = vars(entry) | more
    if isinstance(entry, Disposition):
        accepts = json.dumps([[*reading, *ohms] for reading, ohms in entry.accepts.items()])
        properties |= {"type": str(entry.type), "accepts": accepts, "items": list(entry.items)}
    if isinstance(entry, Change):
        properties |= {"kind": str(entry.kind), "faults": list(entry.faults)}
    tx.run(_CYPHER[type(entry).__name__], holder=holder, entry=properties)


def store_confirmation(
    tx: Transaction, airframe: str, said: Confirmation, rank: int | None
) -> None:
    """With a rank, it also points at that finding's places."""
    properties = vars(said) | {
        "readings": json.dumps(said.readings),
        "retracts": list(said.retracts),
        "repaired_from": said.repaired and said.repaired.earliest,
        "repaired_until": said.repaired and said.repaired.latest,
        "repaired": None,
        "nodes": None,
    }
    tx.run(
        _CYPHER["confirm"], airframe=airframe, said=properties, nodes=list(said.nodes), rank=rank
    )


def holders(tx: Transaction, aircraft: str, event: str) -> dict[str, str]:
    """The keys of the runs or airframes on which an event hangs, each with its airframe's."""
    rows = tx.run(_CYPHER["holders"], aircraft=aircraft_key(aircraft), event=event)
    return {row["holder"]: row["airframe"] for row in rows}
