"""A fault, and what a run saw of it, in words and rows."""

import hashlib
import json
from typing import Any

import pandas as pd

from faultgraph_rules.wiring.record.clearance import Clearance
from faultgraph_rules.wiring.record.events import LoggedTest, ends
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_rules.wiring.record.fault_states import Clearances, Fault, summed_up
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import INCONCLUSIVE, PSEUDO_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import NODE_STATES, FaultState
from faultgraph_schema.wiring.tables import CONTINUITY

Row = dict[str, Any]

_PINS_IN_NAME = 8


def failure_row(failure: Failure) -> Row:
    said = failure.confirmation
    return {
        "rank": failure.finding and failure.finding.rank,
        "diagnosis": failure.cause,
        "cause": failure.cause_in_words,
        "real": failure.real,
        "where": failure.where,
        "action": failure.action,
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
    return failure_row(shown) | {
        "state": str(fault.state[0]),
        "why": fault.state[1],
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
        "name": _defect(shown),
        "token": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12],
    }


def _defect(failure: Failure) -> str:
    """Its pins, by which it is known on other serials however they were tested."""
    broken = [reading for reading in failure.readings if reading[2] == CONTINUITY]
    nodes = sorted({node for reading in broken or failure.readings for node in ends(reading)})
    return ", ".join(nodes[:_PINS_IN_NAME])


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
    worst: dict[str, tuple[tuple[int, bool], list[Any]]] = {}
    for fault, cause, real, clearances in doubts:
        by_node: dict[str, dict[Reading, Clearance]] = {}
        for reading, clearance in clearances.items():
            for node in ends(reading):
                by_node.setdefault(node, {})[reading] = clearance
        for node, here in by_node.items():
            now, why = summed_up(here)
            order = list(FaultState).index(now), not real
            if node not in worst or order <= worst[node][0]:
                worst[node] = order, [node, str(now), why, cause, real, fault]
    rows = [row for _, row in sorted(worst.values(), key=lambda pair: (pair[0][0], pair[1][0]))]
    return table(NODE_STATES, pd.DataFrame(rows, columns=list(NODE_STATES)))
