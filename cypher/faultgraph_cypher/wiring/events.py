"""An airframe's events: reading them all as its record, and adding one."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from faultgraph_cypher.database import Transaction, native
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring.aircraft import aircraft_key, find_revision, read_pins
from faultgraph_rules.wiring.record.events import (
    Change,
    Confirmation,
    Found,
    LoggedTest,
    Record,
    Withdrawal,
    ends,
    new_id,
    reading_of,
)
from faultgraph_rules.wiring.record.sightings import Sighting
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.signatures import Signature
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import FAIL, PASS

_CYPHER = statements_beside(__file__)

_KEPT_OF_REPLACED = "id", "revision", "date", "time", "first_received", "received", "by"


def read_record(tx: Transaction, airframe: str, *, to_assess: bool = True) -> Record:
    """Beyond two scans of each run in the database, it costs what is in doubt.

    The second, for passing readings, is left out where they have no say.
    """
    whose = next(iter(tx.run(_CYPHER["airframe"], airframe=airframe)), None)
    if whose is None:
        raise NotFoundError("That airframe has been removed.")
    rows = tx.run(_CYPHER["tests"], airframe=airframe, real=list(REAL_FAULTS))
    by_key = {row["key"]: row for row in rows}

    def ancestors(row: dict[str, Any]) -> frozenset[str]:
        found, waiting = {}, list(row["follows"])
        while waiting:
            if (key := waiting.pop()) not in found and key in by_key:
                found[key] = [by_key[key]["test"], *by_key[key]["replaced"]]
                waiting += by_key[key]["follows"]
        return frozenset(test["id"] for tests in found.values() for test in tests)

    current = {row["key"]: _read_test(tx, row, ancestors(row)) for row in rows}
    replaced = [_replaced(it, current[row["key"]]) for row in rows for it in row["replaced"]]
    tests = [*current.values(), *replaced]
    pins = {
        number: read_pins(tx, find_revision(tx, whose["aircraft"], number))
        for number in {test.revision for test in tests}
    }
    doubted = {node for test in tests for reading in test.results for node in ends(reading)}
    doubted.update(node for test in tests for found in test.findings or () for node in found.retest)
    alone = len(tests) == 1 and not tests[0].findings
    for key, test in current.items() if to_assess and doubted and not alone else ():
        nodes = list(pins[test.revision].on_nets_of(doubted))
        passes = {reading_of(*r): PASS for r in tx.value(_CYPHER["passes"], run=key, nodes=nodes)}
        current[key] = replace(test, results=passes | dict(test.results))

    withdrawals = {it["id"]: Withdrawal(**_native(it)) for r in rows for it in r["withdrawals"]}
    return Record(
        whose["aircraft"],
        whose["serial"],
        [*current.values(), *replaced],
        pins,
        [_confirmation(said) for row in rows for said in row["confirmations"]],
        list(withdrawals.values()),
        [Change(**_native(change)) for change in whose["changes"]],
        whose["required"],
        {name: [(t, tuple(r)) for t, r in json.loads(held)] for name, held in whose["named"]},
    )


def _native(properties: dict[str, Any]) -> dict[str, Any]:
    return {name: native(value) for name, value in properties.items()}


def _readings(stored: str) -> list[Reading]:
    return [(node, other, kind) for node, other, kind in json.loads(stored)]


def _read_test(tx: Transaction, row: dict[str, Any], follows: frozenset[str]) -> LoggedTest:
    results: dict[Reading, str] = {}
    passed = {}
    for of_kind in tx.run(_CYPHER["outline"], run=row["key"]):
        passed[of_kind["kind"]] = np.array(of_kind["passed"], dtype=int)
        for node, other, result in of_kind["doubts"]:
            reading = reading_of(node, other, of_kind["kind"])
            results[reading] = FAIL if results.get(reading) == FAIL else result
    findings = [
        Found(**found | {"explains": {node: (a, b) for node, a, b in found["explains"]}})
        for found in tx.value(_CYPHER["findings"], run=row["key"])
    ]
    return LoggedTest(
        **_native(row["test"]),
        follows=follows,
        results=results,
        passed=passed,
        findings=findings if row["diagnosed"] else None,
        labels=dict(row["labels"]),
        once_real=frozenset(_readings(row["once_real"] or "[]")),
    )


def _replaced(stored: dict[str, Any], successor: LoggedTest) -> LoggedTest:
    findings, results = [], {}
    for fault in json.loads(stored["faults"]):
        explains: dict[str, tuple[list[str], list[str]]] = {}
        for node, other, kind in fault.pop("readings"):
            results[node, other, kind] = FAIL
            for here, there in ((node, other), (other, node)):
                kinds, others = explains.setdefault(here, ([], []))
                kinds.append(kind)
                others.append(there)
        explains.pop("", None)
        findings.append(Found(rank=None, explains=explains, **fault))
    return LoggedTest(
        **{name: native(stored.get(name)) for name in _KEPT_OF_REPLACED},
        name=successor.name,
        follows=successor.follows,
        results=results,
        findings=findings,
        replaced_by=successor.id,
    )


def _confirmation(stored: dict[str, Any]) -> Confirmation:
    given = {f.name: native(stored[f.name]) for f in fields(Confirmation) if f.name in stored}
    if "readings" in given:
        given["readings"] = _readings(given["readings"])
    return Confirmation(**given)


def store_confirmation(
    tx: Transaction, airframe: str, said: Confirmation, rank: int | None
) -> None:
    """With a rank, it also points at that finding's places."""
    properties = vars(said) | {"readings": json.dumps(said.readings), "nodes": None}
    properties["retracts"] = list(said.retracts)
    tx.run(
        _CYPHER["confirm"], airframe=airframe, said=properties, nodes=list(said.nodes), rank=rank
    )


def holders(tx: Transaction, aircraft: str, event: str) -> dict[str, str]:
    """The keys of the runs on which an event hangs, each with its airframe's."""
    rows = tx.run(_CYPHER["holders"], aircraft=aircraft_key(aircraft), event=event)
    return {row["run"]: row["airframe"] for row in rows}


def store_withdrawal(
    tx: Transaction, run_keys: Iterable[str], event: str, reason: str, signature: Signature
) -> Withdrawal:
    """It hangs on the runs, so that it goes with one that is moved."""
    withdrawal = Withdrawal(new_id("W"), event, reason, signature.by, signature.at)
    for run_key in run_keys:
        tx.run(_CYPHER["withdraw"], run=run_key, withdrawal=vars(withdrawal))
    return withdrawal


def store_change(tx: Transaction, airframe: str, change: Change) -> None:
    tx.run(_CYPHER["change"], airframe=airframe, change=vars(change))


def keep_replaced(
    tx: Transaction, run_key: str, test: LoggedTest, real: Sequence[Sighting]
) -> None:
    """Keep a test's real faults, so that other readings in its place don't clear them."""
    faults = [
        {
            "kind": sighting.found.kind if sighting.found else "",
            "diagnosis": sighting.cause,
            "where": sighting.where,
            "action": sighting.action,
            "evidence": sighting.found.evidence if sighting.found else "",
            "readings": sighting.readings,
        }
        for sighting in real
    ]
    former = {name: getattr(test, name) for name in _KEPT_OF_REPLACED}
    tx.run(_CYPHER["keep_replaced"], run=run_key, former=former | {"faults": json.dumps(faults)})
