"""An airframe's verdict, with what it owes and what it rests on, in words and rows."""

import datetime
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.design.limits import far_above
from faultgraph_rules.wiring.proof.evidence import at_test_voltage
from faultgraph_rules.wiring.proof.proof import Owed
from faultgraph_rules.wiring.proof.requirements import INSPECTION, PART
from faultgraph_rules.wiring.record.events import Decision, Disposition, Entry, LoggedTest
from faultgraph_rules.wiring.record.failures import is_real, predicted
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.rows import each, nodes_of, reading_of
from faultgraph_schema.tables import table
from faultgraph_schema.times import LONG_AGO
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.record_tables import EVIDENCE, AirframeState
from faultgraph_schema.wiring.tables import CONTINUITY, HIPOT, INSULATION, ISOLATION
from faultgraph_schema.wording import counted, some

_EXAMPLES = 5
# Of each kind of requirement. A plan has them all.
_OWED_LISTED = 50
_CLAIMS = {
    PART: "{item} has its value",
    INSULATION: "{node} is insulated from the structure",
    ISOLATION: "{node} is apart from {neighbour}",
    HIPOT: "{node} withstands voltage",
    INSPECTION: "{item} is sound: {why}",
}


def moment(recorded: datetime.datetime) -> str:
    return f"{recorded:%Y-%m-%d %H:%M}"


def airframe_row(state: State) -> Row:
    """Its plain values."""
    tests = [test for test in state.record.standing_tests if not test.replaced_by]
    open_faults = [fault.shown for fault in state.faults if fault.owed]
    real = sum(shown.real for shown in open_faults)
    counts = {
        "open_real": real,
        "open_pseudo": len(open_faults) - real,
        "inconclusive": len(nodes_of(state.undecided)),
        "untested": len({pin for pins in untested(state).values() for pin in pins}),
    }
    # The first test of each kind, and any that can't be told to come after it.
    firsts = {
        test
        for test in tests
        for kind in test.kinds
        if not any(kind in other.kinds and other.before(test) for other in tests)
    }
    at_first = [s for fault in state.faults for s in fault.failures if s.test in firsts]
    owed = [*state.undecided, *(reading for fault in state.faults for reading in fault.owed)]
    complete = state.verdict != AirframeState.INCOMPLETE and not counts["untested"]
    required = sum(int(kind.pins.sum()) for kind in state.shown)
    return counts | {
        "verdict": str(state.verdict),
        "summary": _summary(state, counts),
        "revision": state.revision,
        "retest_pins": len(nodes_of(owed)),
        "first_pass": complete and not at_first and not any(t.failed_unseen for t in firsts),
        "first_pass_wiring": complete and not any(failure.real for failure in at_first),
        "caveats": list(_caveats(state, tests)),
        "rests_on": _rests_on(state, tests),
        "requirements_owed": len(state.owed),
        "progress": 1 - sum(int(kind.lacking.sum()) for kind in state.shown) / max(required, 1),
        "owes_only_deferred_work": state.owes_only_deferred_work,
        "released_by": state.released and state.released.by,
        "digest": state.digest,
    }


def airframe_tables(state: State) -> dict[str, list[Row]]:
    lacking = untested(state)
    coverage = [
        {
            "kind": kind.requirement,
            "testable": int(kind.pins.sum()),
            "passed": int((kind.pins & ~kind.lacking & ~_waiting(state, kind.requirement)).sum()),
            "untested": len(lacking[kind.requirement]),
            "examples": ", ".join(lacking[kind.requirement][:_EXAMPLES]),
        }
        for kind in state.shown
        if kind.requirement != INSPECTION
    ]
    return {
        "coverage": coverage,
        "owed": [owed_row(one) for kind in state.shown for one in kind.owed[:_OWED_LISTED]],
        "overrides": _overrides(state),
        "unread": [
            {"event": log.id, "recorded": moment(log.recorded), "file": log.file}
            | {"error": log.reason}
            for log in state.record.unread
        ],
        "concessions": list(map(_decided, state.record.decided(Decision.CONCESSION))),
        "deferrals": list(map(_decided, state.open_deferrals)),
        "released": [_decided(state.released)] if state.released else [],
    }


def owed_row(owed: Owed) -> Row:
    return {"requirement": owed.requirement, "what": claim(owed), "item": owed.item}


def claim(owed: Owed) -> str:
    """What follows "nothing shows that"."""
    if owed.requirement == CONTINUITY:
        return f"{owed.node} meets {owed.other}" if owed.other else f"{owed.node} has continuity"
    if owed.requirement == ISOLATION and owed.nets > 1:
        return f"{owed.node} is apart from {owed.nets:,} other nets, such as {owed.neighbour}'s"
    return _CLAIMS[owed.requirement].format(**owed._asdict())


def untested(state: State) -> dict[str, list[str]]:
    """By the kind of requirement, the pins that lack evidence and aren't on the retest list."""
    return {
        kind.requirement: state.design.pins[
            kind.lacking & ~_waiting(state, kind.requirement)
        ].tolist()
        for kind in state.shown
        if kind.requirement != INSPECTION
    }


def evidence_table(state: State) -> pd.DataFrame:
    """Each reading that stands as evidence, from the last test that made it."""
    parts = [table(EVIDENCE)]
    for test, evidence in state.evidence.items():
        rows = pd.DataFrame(evidence.readings)
        far_end = np.where(evidence.second < 0, evidence.first, evidence.second)
        one_net = state.design.net[evidence.first] == state.design.net[far_end]
        through = state.design.group[evidence.first] == state.design.group[far_end]
        requirement = rows["kind"].mask(through & ~one_net, PART)
        named = rows.assign(requirement=requirement, run=test.name, tester=test.tester)
        parts.append(table(EVIDENCE, named))
    identity = ["requirement", "node", "other", "against"]
    latest = pd.concat(parts).drop_duplicates(identity, keep="last")
    return latest.sort_values(identity, ignore_index=True)


def _waiting(state: State, requirement: str) -> np.ndarray:
    """The pins that an open fault or an inconclusive reading already asks for."""
    owed = [*state.undecided, *(reading for fault in state.faults for reading in fault.owed)]
    any_kind = requirement in (ISOLATION, PART)
    nodes = {node for r in owed if any_kind or r.kind == requirement for node in r.ends}
    marked = state.design.marked(nodes)
    return marked if requirement == CONTINUITY else state.design.whole_nets(marked)


def _summary(state: State, counts: dict[str, int]) -> str:
    if state.verdict == AirframeState.CLEAR:
        kinds = [kind.requirement for kind in state.shown]
        return f"Every requirement is shown ({', '.join(kinds)}), and nothing is owed."
    if state.owes_only_deferred_work:
        return "It owes only deferred work."
    things = ["open real fault", "open set-up fault", "inconclusive pin", "untested pin"]
    numbers = dict(zip(things, counts.values(), strict=True)) | {
        "owed inspection": sum(owed.requirement == INSPECTION for owed in state.owed),
        "unread log": len(state.record.unread),
        "open deferral": len(state.open_deferrals),
    }
    has = [counted(number, thing) for thing, number in numbers.items() if number]
    lacks = state.verdict == AirframeState.INCOMPLETE and state.owed
    first = f" Nothing shows that {claim(state.owed[0])}." if lacks else ""
    return f"It has {', '.join(has) or 'no test that counts'}.{first}"


def _rests_on(state: State, tests: Sequence[LoggedTest]) -> str:
    numbers = {
        "override": len(_overrides(state)),
        "concession": len(state.record.decided(Decision.CONCESSION)),
        "inspection": len(state.record.decided(Decision.INSPECTION)),
        "failures-only log": sum(test.failures_only for test in tests),
    }
    return ", ".join(counted(number, thing) for thing, number in numbers.items() if number)


def _caveats(state: State, tests: Sequence[LoggedTest]) -> Iterator[str]:
    for test in tests:
        name = test.name
        if test.failures_only:
            yield f"{name} lists failures only. That its other pins passed rests on that word."
        if test.findings is None and test.failed:
            yield f"{name} has failures and isn't diagnosed, so its passes don't count yet."
        if test.failed_unseen:
            yield f"{name} says that it failed, yet shows no failure. Only later passes count."
        if test.serial_in_doubt:
            yield (
                f"{name} came after a failed run that was moved to another serial, and may be its "
                "retest. Its passes don't count until it is moved too, or moved to this serial."
            )
        if test.claimed and not test.dated:
            yield f"{name} is dated {test.when}, after it was stored. Check that clock."
        if not test.dated and (len(tests) > 1 or state.repairs):
            placed = test.first_received != LONG_AGO
            yield (
                f"{name} has no date to go by, so it counts as tested {moment(test.received)}."
                if placed
                else f"{name} has no date to go by, so its passes follow no repair and no failure."
            )
        if weak := int((~at_test_voltage(test.readings, state.record.required)).sum()):
            yield f"{name} has {counted(weak, 'reading')} not known to be at the required voltage."
    for test, evidence in state.evidence.items():
        high = each(evidence.readings[far_above(evidence.readings)])
        values = [
            f"{' to '.join(reading_of(row.node, row.other, row.kind).ends)} reads {row.ohms:.3g} "
            f"ohm for an expected {row.expected:.2g}"
            for row in high
        ]
        if values:
            yield f"Passed in {test.name}, but far above the design's value: {some(values)}."
    if ISOLATION in state.kinds and len({test.hooked_up for test in tests} - {None}) > 1:
        yield (
            "It was tested in several hook-ups, and a reading against all sees only its own. "
            + (
                "Two nets are shown apart only where one hook-up had both."
                if ISOLATION in state.record.required.kinds
                else "To have the zones tested against each other, require isolation."
            )
        )


def _decided(one: Disposition) -> Row:
    return _signed(one, one.what) | {"reference": one.reference}


def _signed(entry: Entry, what: str) -> Row:
    return {
        "event": entry.id,
        "by": entry.by,
        "recorded": moment(entry.recorded),
        "what": what,
        "reason": entry.reason,
    }


def _overrides(state: State) -> list[Row]:
    """Each place where a person's word took a failure or a doubt away."""
    record, listed = state.record, dict[Entry, str]()
    seen = [failure for fault in state.faults for failure in fault.failures]
    for failure in seen:
        said, was = failure.confirmation, predicted(failure.finding)
        if said and said.by and not failure.real and (said.reason or is_real(was)):
            model = f" (diagnosed: {PLAIN_NAMES[was]})" if was != failure.cause else ""
            listed[said] = f"{failure.where} is called {PLAIN_NAMES[failure.cause]}{model}"
    for test in record.tests:
        if test.id in record.withdrawn and (test.failed or test.failed_unseen):
            how = "replaced" if test.replaced_by else "withdrawn"
            what = f"{test.name} is {how}, with {counted(len(test.failed), 'failed reading')}"
            listed[record.withdrawn[test.id]] = what
    set_up = {(s.test.id, reading) for s in seen if not s.real for reading in s.readings}
    for said in record.confirmations:
        taken_back = said.id in record.withdrawn and is_real(said.cause)
        if taken_back and any((said.test, reading) in set_up for reading in said.readings):
            what = f"{PLAIN_NAMES[said.cause]} at {said.where} is withdrawn"
            listed[record.withdrawn[said.id]] = what
    for log in record.unread_logs:
        if log.id in record.withdrawn and not log.stored:
            listed[record.withdrawn[log.id]] = f"{log.file}, which couldn't be read, is withdrawn"
    listed |= {one: f"{one.run} {one.what}" for one in record.changes if one.overrides}
    in_order = sorted(listed, key=lambda entry: entry.recorded)
    return list({entry.id: _signed(entry, listed[entry]) for entry in in_order}.values())
