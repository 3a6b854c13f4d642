"""A fault, and what a run saw of it, in words and rows."""

import hashlib
import json
from typing import Any

import pandas as pd

from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.record.clearance import (
    Clearance,
    Clearances,
    Reason,
    still_owed,
    worst,
)
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import (
    INCONCLUSIVE,
    PLAIN_NAMES,
    PSEUDO_FAULTS,
    UNDIAGNOSED,
    WRONG_DRAWING,
)
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import NODE_STATES, FaultState, Needs

_REASONS = {
    Reason.CONCEDED: "conceded: {reference}",
    Reason.REPAIRED_AND_PASSED: "repaired, and passed its retest",
    Reason.PASSED: "passed its retest",
    Reason.SEEN_AGAIN: "was seen in {test}",
    Reason.UNREPAIRED: "needs a repair; then needs a pass of {kinds}",
    Reason.PASSED_UNREPAIRED: "passed with no recorded repair",
    Reason.REPAIRED: "repaired; needs a pass of {kinds}",
    Reason.PASSED_BEFORE_REPAIR: (
        "passed before its repair was recorded; retest it, or give the repair's date"
    ),
    Reason.PASS_MAY_PRECEDE_REPAIR: (
        "{test} passed, but may have come before the repair; give the time of both"
    ),
    Reason.FAILURE_MAY_FOLLOW_REPAIR: (
        "{test} failed, and may have come after the repair; give the time of both"
    ),
    Reason.NOT_READ_AGAIN: "needs a pass of {kinds}",
    Reason.RETEST_MAY_PRECEDE_TEST: "{test} may have come before {origin}; give the time of both",
    Reason.UNCONFIRMED: "needs a person's word that it was the set-up; and a pass of {kinds}",
    Reason.PASSED_UNCONFIRMED: "passed, but needs a person's word that it was the set-up",
    Reason.RELEASED: "was answered when the airframe was released",
    Reason.DEFERRED: "deferred: {reference}",
}


def why(clearances: Clearances) -> str:
    """How the worst of these readings stands, in words."""
    clearance = worst(clearances)
    test, origin, decision = clearance.test, clearance.origin, clearance.decision
    words = _REASONS[clearance.reason].format(
        test=test and test.name,
        origin=origin and origin.name,
        reference=decision and decision.reference,
        kinds=" and ".join(sorted({reading.kind for reading in still_owed(clearances)})),
    )
    if test and clearance.needs is Needs.REPAIR:
        words = f"failed again in {test.name}, after its repair; {words}"
    return _background(clearance) + words if clearance.is_owed else words


def _background(clearance: Clearance) -> str:
    origin, milder = clearance.origin, clearance.milder
    if origin is None or not origin.failed:
        return ""
    if origin.replaced_by:
        return f"failed in the replaced {origin.name} (if wrongly, withdraw {origin.id}); "
    if origin.findings is None:
        return f"failed in {origin.name}, which isn't diagnosed yet; "
    return (
        f"{milder.name} doesn't meet the limit, voltage or far end of {origin.name}; "
        if milder
        else ""
    )


def action(failure: Failure) -> str:
    """What to do about it: the finding's advice, unless a person has given another cause."""
    if failure.cause == UNDIAGNOSED:
        if failure.test.findings is not None:
            return f"Check {failure.where}."
        return f"Diagnose {failure.test.name}."
    if failure.finding and failure.cause == failure.finding.diagnosis:
        return failure.finding.action
    if failure.cause == WRONG_DRAWING:
        return f"Load the corrected design, and retest {failure.where} to it."
    if failure.real:
        return f"Repair the {PLAIN_NAMES[failure.cause]} at {failure.where}."
    return f"Retest {failure.where}."


def _cause_in_words(failure: Failure) -> str:
    found = failure.finding
    if found and found.cause and failure.cause == found.diagnosis:
        return found.cause
    return PLAIN_NAMES[failure.cause]


def failure_row(failure: Failure) -> Row:
    said = failure.confirmation
    return {
        "rank": failure.finding and failure.finding.rank,
        "diagnosis": failure.cause,
        "cause": _cause_in_words(failure),
        "real": failure.real,
        "where": failure.where,
        "action": action(failure),
        "nodes": len(failure.nodes),
        "confirmed": said and said.cause,
        "confirmed_by": said and said.by,
    }


def fault_row(fault: Fault, state: State) -> Row:
    shown, seen = fault.shown, list(fault.failures)
    found = shown.finding
    tests, readings = {s.test.id for s in seen}, {r for s in seen for r in s.readings}
    said = [
        confirmation
        for confirmation in state.record.standing_confirmations
        if confirmation.test in tests and not readings.isdisjoint(confirmation.readings)
    ]
    content = [
        [(s.test.id, s.cause, s.where, s.finding and s.finding.rank, s.readings) for s in seen],
        [confirmation.id for confirmation in said],
    ]
    clearances = fault.owed or fault.failures[shown]
    needs = worst(clearances).needs
    ends = [clearance for of in fault.failures.values() for clearance in of.values()]
    passed = sorted({c.test for c in ends if c.test}, key=lambda test: test.order)
    conceded = [c for c in ends if c.reason is Reason.CONCEDED]
    return failure_row(shown) | {
        "state": str(fault.state),
        "why": why(clearances),
        "needs": needs and str(needs),
        "cleared_by": passed[-1].name if passed and fault.cleared else None,
        "conceded": next((c.decision.reference for c in conceded if c.decision), None),
        "opened": seen[0].test.moment,
        "repaired": max((r.span.earliest for r in fault.repairs), default=None),
        "cleared": fault.cleared,
        "evidence": found and found.evidence,
        "check": found and found.check,
        "kind": found and found.kind,
        "run": shown.test.name,
        "first_seen": seen[0].test.when,
        "last_seen": seen[-1].test.when,
        "hours_open": fault.hours_open,
        "repair": fault.repairs[-1].said.repair if fault.repairs else None,
        "note": next((c.note or None for c in reversed(said) if c.note is not None), None),
        "pins": sorted({node for failure in seen for node in failure.nodes}),
        "token": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12],
    }


def run_counts(state: State) -> dict[str, Row]:
    """What each test saw, with people's causes in place of the model's. By the test's id."""
    seen: dict[str, list[tuple[str, Failure]]] = {test.id: [] for test in state.record.tests}
    for fault in state.faults:
        for failure in fault.failures:
            seen[failure.test.id].append((fault.id, failure))
    counts = {}
    for test, here in seen.items():
        real = [failure for _, failure in here if failure.real]
        pseudo = [failure for _, failure in here if failure.cause in PSEUDO_FAULTS]
        real_nodes = {node for failure in real for node in failure.nodes}
        counts[test] = {
            "real_findings": len(real),
            "pseudo_findings": len(pseudo),
            "real_nodes": len(real_nodes),
            "pseudo_nodes": len({node for s in pseudo for node in s.nodes} - real_nodes),
        }
    return counts


def overruled(state: State, test: LoggedTest) -> dict[str, str]:
    """People's causes by node. Where a node is in two faults, a real one wins."""
    seen = [s for fault in state.faults for s in fault.failures if s.test is test]
    behind = {node: s for s in sorted(seen, key=lambda s: s.real) for node in s.nodes}
    return {
        node: failure.cause
        for node, failure in behind.items()
        if failure.confirmation and failure.finding and failure.cause != failure.finding.diagnosis
    }


def node_states(state: State) -> pd.DataFrame:
    """Each node that was ever in doubt, by the worst that it stands in."""
    doubts: list[tuple[str | None, str, bool, Clearances]] = [
        (fault.id, failure.cause, failure.real, clearances)
        for fault in state.faults
        for failure, clearances in fault.failures.items()
    ]
    doubts += [(None, INCONCLUSIVE, False, of) for of in state.inconclusive.values()]
    shown: dict[str, tuple[tuple[int, bool], list[Any]]] = {}
    for fault, cause, real, clearances in doubts:
        by_node: dict[str, dict[Reading, Clearance]] = {}
        for reading, clearance in clearances.items():
            for node in reading.ends:
                by_node.setdefault(node, {})[reading] = clearance
        for node, here in by_node.items():
            now = worst(here).state
            order = list(FaultState).index(now), not real
            if node not in shown or order <= shown[node][0]:
                shown[node] = order, [node, str(now), why(here), cause, real, fault]
    rows = [row for _, row in sorted(shown.values(), key=lambda pair: (pair[0][0], pair[1][0]))]
    return table(NODE_STATES, pd.DataFrame(rows, columns=list(NODE_STATES)))
