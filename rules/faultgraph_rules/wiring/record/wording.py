"""A record's state in words and rows, as it is stored and shown."""

import datetime
import hashlib
import json
from collections.abc import Iterator
from typing import Any

import pandas as pd

from faultgraph_rules.wiring.record.clearance import STATES, Standing
from faultgraph_rules.wiring.record.events import LoggedTest, ends
from faultgraph_rules.wiring.record.repairs import covered
from faultgraph_rules.wiring.record.sightings import Sighting, is_real, predicted
from faultgraph_rules.wiring.record.state import CLEAR, Fault, Standings, State, summed_up
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import INCONCLUSIVE, PLAIN_NAMES, PSEUDO_FAULTS
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import NODE_STATES
from faultgraph_schema.wiring.tables import CONTINUITY

Row = dict[str, Any]

_EXAMPLES, _PINS_IN_NAME = 5, 8


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"


def moment(recorded: datetime.datetime) -> str:
    return f"{recorded:%Y-%m-%d %H:%M}"


def airframe_row(state: State) -> Row:
    tests = [test for test in state.record.standing_tests if not test.replaced_by]
    open_faults = [fault.shown for fault in state.faults if fault.owed]
    real = sum(shown.real for shown in open_faults)
    counts = {
        "open_real": real,
        "open_pseudo": len(open_faults) - real,
        "inconclusive": len({node for reading in state.undecided for node in ends(reading)}),
        "untested": len({node for kind in state.coverage for node in kind.untested}),
    }
    # The first test of each kind, and any that can't be told to come after it.
    firsts = {
        test
        for test in tests
        for kind in test.passed
        if not any(kind in other.passed and other.before(test) for other in tests)
    }
    at_first = [s for fault in state.faults for s in fault.sightings if s.test in firsts]
    owed = [*state.undecided, *(reading for fault in state.faults for reading in fault.owed)]
    complete = not counts["untested"]
    return counts | {
        "verdict": state.verdict,
        "summary": _summary(state, counts),
        "revision": state.revision,
        "retest_pins": len({node for reading in owed for node in ends(reading)}),
        "first_pass": complete and not at_first and not any(t.failed_unseen for t in firsts),
        "first_pass_wiring": complete and not any(sighting.real for sighting in at_first),
        "caveats": list(_caveats(tests)),
    }


def _summary(state: State, counts: dict[str, int]) -> str:
    if state.verdict == CLEAR:
        kinds = " and ".join(kind.kind for kind in state.coverage)
        return f"Every testable pin has passed {kinds}, and nothing is owed."
    things = ["open real fault", "open set-up fault", "inconclusive pin", "untested pin"]
    owed = [counted(n, thing) for n, thing in zip(counts.values(), things, strict=True) if n]
    return f"It has {', '.join(owed) or 'no pin that can be tested'}."


def _caveats(tests: list[LoggedTest]) -> Iterator[str]:
    for test in tests:
        if test.failures_only:
            yield f"{test.name} lists failures only. That its other pins passed rests on that word."
        if test.findings is None and test.failed:
            yield f"{test.name} has failures and isn't diagnosed, so its passes don't count yet."
        if test.failed_unseen:
            yield f"{test.name} says that it failed, yet shows no failure. Only later passes count."
        if test.claimed is None and len(tests) > 1:
            yield f"{test.name} has no date, so it counts by when it came: {test.when}."
        if test.claimed and test.span.before(test.claimed):
            yield f"{test.name} is dated {test.when}, after it was stored. Check that clock."


def coverage_rows(state: State) -> list[Row]:
    return [
        vars(kind)
        | {"untested": len(kind.untested), "examples": ", ".join(kind.untested[:_EXAMPLES])}
        for kind in state.coverage
    ]


def sighting_row(sighting: Sighting) -> Row:
    said = sighting.confirmation
    return {
        "rank": sighting.found and sighting.found.rank,
        "diagnosis": sighting.cause,
        "cause": PLAIN_NAMES[sighting.cause],
        "real": sighting.real,
        "where": sighting.where,
        "action": sighting.action,
        "nodes": len(sighting.nodes),
        "confirmed": said and said.cause,
        "confirmed_by": said and said.by,
    }


def fault_row(fault: Fault, state: State) -> Row:
    shown, seen = fault.shown, list(fault.sightings)
    found = shown.found
    tests, readings = {s.test.id: s.test for s in seen}, {r for s in seen for r in s.readings}
    said = [
        confirmation
        for confirmation in state.record.standing_confirmations
        if confirmation.test in tests
        and not readings.isdisjoint(covered(confirmation, tests[confirmation.test]))
    ]
    content = [
        [(s.test.id, s.cause, s.where, s.found and s.found.rank, s.readings) for s in seen],
        [confirmation.id for confirmation in said],
    ]
    return sighting_row(shown) | {
        "state": fault.standing[0],
        "why": fault.standing[1],
        "evidence": found and found.evidence,
        "check": found and found.check,
        "kind": found and found.kind,
        "run": shown.test.name,
        "first_seen": seen[0].test.when,
        "last_seen": seen[-1].test.when,
        "hours_open": fault.hours_open,
        "repair": fault.repairs[-1].said.repair if fault.repairs else None,
        "note": next((c.note or None for c in reversed(said) if c.note is not None), None),
        "pins": sorted({node for sighting in seen for node in sighting.nodes}),
        "name": _defect(shown),
        "token": hashlib.sha256(json.dumps(content).encode()).hexdigest()[:12],
    }


def _defect(sighting: Sighting) -> str:
    """Its pins, by which it is known on other serials however they were tested."""
    broken = [reading for reading in sighting.readings if reading[2] == CONTINUITY]
    nodes = sorted({node for reading in broken or sighting.readings for node in ends(reading)})
    return ", ".join(nodes[:_PINS_IN_NAME])


def override_rows(state: State) -> list[Row]:
    record, rows = state.record, {}

    def listed(event: Any, what: str) -> None:
        row = {"event": event.id, "by": event.by, "recorded": moment(event.recorded)}
        rows[event.id] = event.recorded, row | {"what": what, "reason": event.reason}

    seen = [sighting for fault in state.faults for sighting in fault.sightings]
    for sighting in seen:
        said, was = sighting.confirmation, predicted(sighting.found)
        if said and said.by and not sighting.real and (said.reason or is_real(was)):
            model = f" (diagnosed: {PLAIN_NAMES[was]})" if was != sighting.cause else ""
            listed(said, f"{sighting.where} is called {PLAIN_NAMES[sighting.cause]}{model}")
    for test in record.tests:
        if test.id in record.withdrawn and test.failed:
            how = "replaced" if test.replaced_by else "withdrawn"
            what = f"{test.name} is {how}, with {counted(len(test.failed), 'failed reading')}"
            listed(record.withdrawn[test.id], what)
    set_up = {(s.test.id, reading) for s in seen if not s.real for reading in s.readings}
    tests = {test.id: test for test in record.tests}
    for said in record.confirmations:
        readings = covered(said, tests[said.test]) if said.id in record.withdrawn else ()
        if is_real(said.cause) and any((said.test, reading) in set_up for reading in readings):
            what = f"{PLAIN_NAMES[said.cause]} at {said.where} is withdrawn"
            listed(record.withdrawn[said.id], what)
    for change in record.changes:
        if change.overrides:
            listed(change, f"{change.run} {change.what}")
    return [row for _, row in sorted(rows.values(), key=lambda pair: pair[0])]


def run_counts(state: State) -> dict[str, Row]:
    """What each test saw, with people's causes in place of the model's. By the test's id."""
    seen: dict[str, list[tuple[str, Sighting]]] = {test.id: [] for test in state.record.tests}
    for fault in state.faults:
        for sighting in fault.sightings:
            seen[sighting.test.id].append((fault.id, sighting))
    counts = {}
    for test, here in seen.items():
        real = [sighting for _, sighting in here if sighting.real]
        pseudo = [sighting for _, sighting in here if sighting.cause in PSEUDO_FAULTS]
        real_nodes = {node for sighting in real for node in sighting.nodes}
        counts[test] = {
            "real_findings": len(real),
            "pseudo_findings": len(pseudo),
            "real_nodes": len(real_nodes),
            "pseudo_nodes": len({node for s in pseudo for node in s.nodes} - real_nodes),
        }
    return counts


def overruled(state: State, test: LoggedTest) -> dict[str, str]:
    """People's causes by node. Where a node is in two faults, a real one wins."""
    seen = [s for fault in state.faults for s in fault.sightings if s.test is test]
    behind = {node: s for s in sorted(seen, key=lambda s: s.real) for node in s.nodes}
    return {
        node: sighting.cause
        for node, sighting in behind.items()
        if sighting.confirmation and sighting.found and sighting.cause != sighting.found.diagnosis
    }


def node_states(state: State) -> pd.DataFrame:
    """Each node that was ever in doubt, by the worst that it stands in."""
    doubts: list[tuple[str | None, str, bool, Standings]] = [
        (fault.id, sighting.cause, sighting.real, standings)
        for fault in state.faults
        for sighting, standings in fault.sightings.items()
    ]
    doubts += [(None, INCONCLUSIVE, False, of) for of in state.inconclusive.values()]
    worst: dict[str, tuple[tuple[int, bool], list[Any]]] = {}
    for fault, cause, real, standings in doubts:
        by_node: dict[str, dict[Reading, Standing]] = {}
        for reading, standing in standings.items():
            for node in ends(reading):
                by_node.setdefault(node, {})[reading] = standing
        for node, here in by_node.items():
            standing_now, why = summed_up(here)
            order = STATES.index(standing_now), not real
            if node not in worst or order <= worst[node][0]:
                worst[node] = order, [node, standing_now, why, cause, real, fault]
    rows = [row for _, row in sorted(worst.values(), key=lambda pair: (pair[0][0], pair[1][0]))]
    return table(NODE_STATES, pd.DataFrame(rows, columns=list(NODE_STATES)))
