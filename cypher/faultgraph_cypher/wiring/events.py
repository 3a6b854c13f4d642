"""An airframe's events: reading them all as its record, and adding one."""

import datetime
import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction, native
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.requirements import read_design, read_required
from faultgraph_cypher.wiring.runs import with_offset
from faultgraph_rules.wiring.proof.rows import as_rows
from faultgraph_rules.wiring.record.events import (
    Change,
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
from faultgraph_rules.wiring.record.times import Span
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import JUDGED, HookUp

_CYPHER = statements_beside(__file__)

_ENTRIES = {k.__name__: k for k in (Change, Confirmation, Disposition, UnreadLog, Withdrawal)}
_PLAIN_OF_A_TEST = (
    *("id", "name", "revision", "received", "first_received", "date", "by", "verified"),
    *("tester", "digest", "failures_only", "says_failed", "serial_in_doubt"),
)


def read_record(tx: Transaction, airframe: str, revision: int | None = None) -> Record:
    """With the designs that its events speak of, and that revision's."""
    whose = next(iter(tx.run(_CYPHER["airframe"], airframe=airframe)), None)
    if whose is None:
        raise NotFoundError("That airframe has been removed.")
    rows = tx.run(_CYPHER["tests"], airframe=airframe, real=list(REAL_FAULTS))
    by_key = {row["test"]["key"]: row for row in rows}

    def ancestors(row: dict[str, Any]) -> frozenset[str]:
        found, waiting = {}, list(row["follows"])
        while waiting:
            if (key := waiting.pop()) not in found and key in by_key:
                found[key] = [by_key[key]["test"], *by_key[key]["replaced"]]
                waiting += by_key[key]["follows"]
        return frozenset(test["id"] for tests in found.values() for test in tests)

    tests = []
    for row in rows:
        test = _read_test(tx, row, ancestors(row))
        tests += [test, *(_replaced(former, test) for former in row["replaced"])]
    # A withdrawal hangs on each run that its event does.
    entries = {
        (row["entry"]["id"], row["entry"].get("test")): _entry(row["label"], row["entry"])
        for row in tx.run(_CYPHER["entries"], airframe=airframe)
    }.values()

    aircraft, serial = whose["aircraft"], whose["serial"]
    numbers = {test.revision for test in tests} | ({revision} if revision else set())
    numbers |= {entry.revision for entry in entries if isinstance(entry, Disposition)}
    designs = dict(read_design(tx, aircraft, number, serial) for number in numbers)
    return Record(
        aircraft,
        serial,
        tests,
        designs or dict([read_design(tx, aircraft, whose["built_to"], serial, any_serial=True)]),
        list(entries),
        read_required(tx, aircraft),
        {name: [(t, tuple(r)) for t, r in json.loads(held)] for name, held in whose["named"]},
    )


def _test(stored: Mapping[str, Any], **more: Any) -> LoggedTest:
    plain = {name: native(stored[name]) for name in _PLAIN_OF_A_TEST if stored.get(name)}
    time = with_offset(native(stored.get("time")), stored.get("offset"))
    return LoggedTest(**plain | more, time=time, claimed=_span(stored, "tested"))


def _read_test(tx: Transaction, row: dict[str, Any], follows: frozenset[str]) -> LoggedTest:
    stored = row["test"]
    findings = [
        RecordedFinding(**found | {"explains": {node: (a, b) for node, a, b in found["explains"]}})
        for found in (tx.value(_CYPHER["findings"], run=stored["key"]) if row["diagnosed"] else ())
    ]
    header = json.loads(stored["header"])
    return _test(
        stored,
        readings=as_rows(read_judged(tx, stored["key"], stored.get("readings"))),
        follows=follows,
        hooked_up=_hooked_up(stored["hook_up"]) if "hook_up" in stored else None,
        operator=next((text for name, text in header.items() if "operator" in name.lower()), None),
        findings=findings if row["diagnosed"] else None,
        labels=dict(row["labels"]),
        once_real=frozenset(as_readings(stored.get("once_real", "[]"))),
    )


def _hooked_up(hook_up: str) -> frozenset[str]:
    return frozenset(HookUp.from_json(hook_up).pins.dropna(subset="equipment")["node"])


def _replaced(stored: dict[str, Any], successor: LoggedTest) -> LoggedTest:
    findings = []
    for fault in json.loads(stored["faults"]):
        explains: dict[str, tuple[list[str], list[str]]] = {}
        for node, other, kind in fault.pop("readings"):
            for here, there in ((node, other), (other, node)):
                kinds, others = explains.setdefault(here, ([], []))
                kinds.append(kind)
                others.append(there)
        explains.pop("", None)
        findings.append(RecordedFinding(rank=None, explains=explains, **fault))
    return _test(
        stored,
        name=successor.name,
        readings=as_rows(table(JUDGED, json.loads(stored["failed"]))),
        follows=successor.follows,
        findings=findings,
        replaced_by=successor.id,
    )


def as_readings(stored: str) -> list[Reading]:
    return [(node, other, kind) for node, other, kind in json.loads(stored)]


def _span(stored: Mapping[str, Any], name: str) -> Span | None:
    if stored.get(f"{name}_from") is None:
        return None
    first, last = (native(stored[f"{name}_{end}"]) for end in ("from", "until"))
    return Span(first.astimezone(datetime.UTC), last.astimezone(datetime.UTC))


def _entry(label: str, stored: dict[str, Any]) -> Entry:
    kind = _ENTRIES[label]
    given: dict[str, Any] = {"by": None} | {
        f.name: native(stored[f.name]) for f in fields(kind) if f.name in stored
    }
    if kind is Confirmation:
        given |= {
            "readings": as_readings(stored["readings"]),
            "repaired": _span(stored, "repaired"),
        }
    if kind is Disposition:
        accepts = {tuple(row[:3]): tuple(row[3:]) for row in json.loads(stored["accepts"])}
        given |= {"type": Decision(stored["type"]), "accepts": accepts}
    return kind(**given)


def store_entry(tx: Transaction, holder: str, entry: Entry, **more: Any) -> None:
    """It hangs on that run or airframe. What hangs on a run goes with it, when that is moved."""
    properties = vars(entry) | more
    if isinstance(entry, Disposition):
        accepts = json.dumps([[*reading, *ohms] for reading, ohms in entry.accepts.items()])
        properties |= {"type": str(entry.type), "accepts": accepts, "items": list(entry.items)}
    if isinstance(entry, Change):
        properties["faults"] = list(entry.faults)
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
