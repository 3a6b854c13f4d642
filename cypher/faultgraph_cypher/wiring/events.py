"""An airframe's events: reading them all as its record, and adding one."""

import datetime
import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import fields
from typing import Any

import pandas as pd

from faultgraph_cypher.packing import store_packed, unpacked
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
from faultgraph_cypher.wiring.items import kind_and_name
from faultgraph_cypher.wiring.readings import read_judged_runs
from faultgraph_cypher.wiring.runs import with_offset
from faultgraph_rules.wiring.design.builds import for_serial
from faultgraph_rules.wiring.design.netlist import Netlist, netlist_of
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.record.events import (
    Accepted,
    Acknowledgement,
    Change,
    ChangeKind,
    Confirmation,
    Decision,
    Disposition,
    Entry,
    LoggedTest,
    LostWrites,
    Record,
    RecordedFinding,
    RequirementChange,
    Signed,
    UnreadLog,
    Withdrawal,
    Work,
)
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.times import Span
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wiring.tables import FAIL, JUDGED, HookUp

_CYPHER = statements_beside(__file__)
_RECORD = _CYPHER["record"].replace("AS_AIRCRAFT", f"\n{AS_AIRCRAFT}\n")

_ENTRIES = {
    kind.__name__: kind
    for kind in (
        Change,
        Confirmation,
        Disposition,
        UnreadLog,
        Withdrawal,
        Work,
        RequirementChange,
        LostWrites,
        Acknowledgement,
    )
}
_PLAIN_OF_A_FINDING = ("rank", "kind", "where", "action", "evidence", "check")
_PLAIN_OF_A_TEST = (
    *("id", "name", "revision", "received", "first_received", "date", "by", "verified"),
    *("tester", "digest", "failures_only", "says_failed", "serial_in_doubt", "calibrated_until"),
)


def read_record(tx: Transaction, airframe: str, revision: int | None = None) -> Record:
    """All that is stored of an airframe, with the designs that it speaks of and that revision's."""
    return _read_record(tx, airframe, revision, in_outline=False)


def read_outline(tx: Transaction, airframe: str) -> Record:
    """Its events without their findings and passes: enough to list them, and not to assess it."""
    return _read_record(tx, airframe, None, in_outline=True)


def _read_record(
    tx: Transaction, airframe: str, revision: int | None, *, in_outline: bool
) -> Record:
    found = tx.run(_RECORD, airframe=airframe, real=list(REAL_FAULTS), in_outline=in_outline)
    if not found:
        raise NotFoundError("That airframe has been removed.")
    stored, serial = found[0], found[0]["serial"]
    aircraft = Aircraft.from_stored(stored["aircraft"])
    runs = {run["key"]: run for run in stored["runs"]}
    readings = read_judged_runs(tx, {key: run["readings"] for key, run in runs.items()})
    tests = []
    for key, run in runs.items():
        rows = _outline_of(readings[key]) if in_outline else readings[key]
        test = _logged_test(run, rows, _ancestors(run, runs))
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


def _outline_of(readings: pd.DataFrame) -> pd.DataFrame:
    """What failed, and a row to stand for each kind of test."""
    return readings[(readings["result"] == FAIL) | ~readings["kind"].duplicated()]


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
        hook_up=_connectors(run["hook_up"]) if "hook_up" in run else None,
        operator=next((text for name, text in header.items() if "operator" in name.lower()), None),
        findings=list(map(_finding, findings)) if run["diagnosed"] else None,
        labels=dict(run["labels"]),
        contested=frozenset(as_readings(run.get("once_real", "[]"))),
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
        places=list(map(kind_and_name, stored["places"])),
    )


def _connectors(hook_up: str) -> dict[str, str]:
    pins = HookUp.from_json(hook_up).pins.dropna(subset="equipment")
    return dict(zip(pins["node"].tolist(), pins["equipment"].tolist(), strict=True))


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
    if kind in (Disposition, Work):
        given["done"] = _span(stored, "done")
    if kind is Disposition:
        accepts = {Reading(*row[:3]): Accepted(*row[3:]) for row in json.loads(stored["accepts"])}
        given |= {"type": Decision(stored["type"]), "accepts": accepts, "signed": _signed(stored)}
    if kind is RequirementChange:
        given |= {when: _required(stored[when]) for when in ("before", "after")}
    return kind(**given)


def _signed(stored: dict[str, Any]) -> Signed | None:
    if "signs" not in stored:
        return None
    return Signed(
        frozenset(stored["signs"]),
        _required(stored["requirements"]),
        AirframeState(stored["verdict"]),
        stored.get("newer_revision"),
        stored.get("lapsed_by"),
    )


def _required(stored: str) -> Required:
    given = json.loads(stored)
    return Required(**given | {"kinds": tuple(given["kinds"])})


def store_entry(tx: Transaction, holder: str, entry: Entry, **more: Any) -> None:
    """It hangs on that run, airframe or aircraft. What hangs on a run is moved with it."""
    properties = vars(entry) | more
    if isinstance(entry, Disposition | Work):
        first, last = (entry.done.earliest, entry.done.latest) if entry.done else (None, None)
        properties |= {"done": None, "done_from": first, "done_until": last}
    if isinstance(entry, Disposition):
        accepts = json.dumps([[*reading, *ohms] for reading, ohms in entry.accepts.items()])
        properties |= {"type": str(entry.type), "accepts": accepts, "signed": None}
    if isinstance(entry, Disposition) and entry.signed:
        properties |= {
            "signs": sorted(entry.signed.events),
            "requirements": json.dumps(vars(entry.signed.required)),
            "verdict": str(entry.signed.verdict),
            "newer_revision": entry.signed.newer_revision,
            "lapsed": False,
        }
    if isinstance(entry, Change):
        properties["kind"] = str(entry.kind)
    if isinstance(entry, RequirementChange):
        properties |= {when: json.dumps(vars(properties[when])) for when in ("before", "after")}
        properties |= {"required": entry.after.kinds, "shorts_waived": not entry.after.shorts}
    tx.run(_CYPHER[type(entry).__name__], holder=holder, entry=properties)


def mark_lapsed(tx: Transaction, lapses: Mapping[str, str]) -> None:
    """For good. It is given the id of each release, with that of the event that ended it."""
    tx.run(_CYPHER["lapse"], lapses=list(map(list, lapses.items())))


def keep_with_release(tx: Transaction, release: str, evidence: pd.DataFrame, report: str) -> None:
    """What was signed stays as it was, whatever becomes of the runs."""
    page = pd.DataFrame({"html": [report]})
    store_packed(tx, f"disposition/{release}", evidence=evidence, report=page)


def kept_evidence(tx: Transaction, release: str) -> pd.DataFrame | None:
    kept = tx.value(_CYPHER["kept"], release=release, table="evidence")
    return unpacked(kept) if kept else None


def kept_report(tx: Transaction, release: str) -> str | None:
    kept = tx.value(_CYPHER["kept"], release=release, table="report")
    return unpacked(kept)["html"].item() if kept else None


def aircraft_with_lost_writes(tx: Transaction) -> list[str]:
    """Those for which nobody has acknowledged the loss."""
    return tx.value(_CYPHER["unacknowledged"])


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
