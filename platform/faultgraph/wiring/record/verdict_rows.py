"""An airframe's verdict, with what it owes and what it rests on, in words and rows."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from faultgraph.wiring.record.history import described, moment, why_lapsed
from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.design.limits import far_above
from faultgraph_rules.wiring.proof.evidence import at_test_voltage
from faultgraph_rules.wiring.proof.proof import Owed
from faultgraph_rules.wiring.proof.requirements import BREAKER, INSPECTION, PART, REMOVAL
from faultgraph_rules.wiring.record.events import (
    Change,
    Confirmation,
    Decision,
    Disposition,
    Entry,
    LoggedTest,
    UnreadLog,
)
from faultgraph_rules.wiring.record.failures import Failure, predicted
from faultgraph_rules.wiring.record.grounds import Basis, Ground, grounds
from faultgraph_rules.wiring.record.releases import lapses
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.rows import each, nodes_of, of_kind, reading_of
from faultgraph_schema.tables import table
from faultgraph_schema.times import LONG_AGO
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.record_tables import EVIDENCE, AirframeState
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    HIPOT,
    IN_OHMS,
    INSULATION,
    ISOLATION,
    VERDICT,
)
from faultgraph_schema.wording import counted, some

_EXAMPLES = 5
# Of each kind of requirement. A plan has them all.
_OWED_LISTED = 50
_CLAIMS = {
    PART: "{item} has its value",
    INSULATION: "{node} is insulated from the structure",
    ISOLATION: "{node} is apart from {neighbour}",
    HIPOT: "{node} withstands voltage",
    BREAKER: "pulling {item} parts {node} from {other}",
    REMOVAL: "the wire that was taken out between {node} and {other} is gone",
    INSPECTION: "{item} is sound: {why}",
}
_COUNTED = {
    Basis.OVERRIDE: "override",
    Basis.SET_UP: "confirmed set-up fault",
    Basis.CORRECTION: "correction",
    Basis.LATE_REPAIR: "backdated repair",
    Basis.CONCESSION: "concession",
    Basis.INSPECTION: "inspection",
    Basis.LOWER_REQUIREMENT: "lowered requirement",
}
_NAMED = {
    Basis.SHORTS_WAIVED: "a waiver of the test for shorts",
    Basis.OLDER_REVISION: "a release to an older revision",
    Basis.LOST_WRITES: "an acknowledged loss of writes",
}
_IN_THEIR_OWN_TABLES = (Basis.CONCESSION, Basis.INSPECTION, Basis.OLDER_REVISION)


def airframe_row(state: State) -> Row:
    """The properties of its node. Its tables are JSON."""
    listed = grounds(state)
    tests = [test for test in state.record.standing_tests if not test.replaced_by]
    open_faults = [fault.shown for fault in state.faults if fault.owed]
    real, lacking = sum(shown.real for shown in open_faults), untested(state)
    counts = {
        "open_real": real,
        "open_pseudo": len(open_faults) - real,
        "inconclusive": len(nodes_of(state.undecided)),
        "untested": len({pin for pins in lacking.values() for pin in pins}),
    }
    # The first test of each kind, and any that can't be told to come after it.
    firsts = {
        test
        for test in tests
        for kind in test.kinds
        if not any(kind in other.kinds and other.before(test) for other in tests)
    }
    at_first = [s for fault in state.faults for s in fault.failures if s.test in firsts]
    complete = state.verdict != AirframeState.INCOMPLETE and not counts["untested"]
    required = sum(int(kind.pins.sum()) for kind in state.shown)
    return counts | {
        "verdict": str(state.verdict),
        "summary": _summary(state, counts),
        "revision": state.revision,
        "retest_pins": len(set().union(*state.pins_to_retest.values())),
        "first_pass": complete and not at_first and not any(t.failed_unseen for t in firsts),
        "first_pass_wiring": complete and not any(failure.real for failure in at_first),
        "caveats": list(_caveats(state, tests)),
        "rests_on": _rests_on(state, tests, listed),
        "rests_on_events": [ground.entry.id for ground in listed],
        "requirements_owed": len(state.owed),
        "progress": 1 - sum(int(kind.lacking.sum()) for kind in state.shown) / max(required, 1),
        "owes_only_deferred_work": state.owes_only_deferred_work,
        "released_by": state.released and state.released.by,
        "release": state.released and state.released.id,
        "lapsed": _lapsed(state),
        "digest": state.digest,
        **{name: json.dumps(rows) for name, rows in _tables(state, listed, lacking).items()},
    }


def _tables(
    state: State, listed: Sequence[Ground], lacking: dict[str, list[str]]
) -> dict[str, list[Row]]:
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
        "overrides": [_override(g) for g in listed if g.basis not in _IN_THEIR_OWN_TABLES],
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
    named = {"item": owed.item, "node": owed.node, "other": owed.neighbour or owed.other}
    return {"requirement": owed.requirement, "what": claim(owed), **named}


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
        special = pd.DataFrame(evidence.special).assign(run=test.name, tester=test.tester)
        parts.append(table(EVIDENCE, special.assign(requirement=special["kind"])))
        rows = pd.DataFrame(evidence.readings)
        far_end = np.where(evidence.second < 0, evidence.first, evidence.second)
        one_net = state.design.net[evidence.first] == state.design.net[far_end]
        through = state.design.group[evidence.first] == state.design.group[far_end]
        requirement = rows["kind"].mask(through & ~one_net, PART)
        named = rows.assign(requirement=requirement, run=test.name, tester=test.tester)
        parts.append(table(EVIDENCE, named))
    identity = ["requirement", "node", "other", "against", "operated"]
    latest = pd.concat(parts).drop_duplicates(identity, keep="last")
    return latest.sort_values(identity, ignore_index=True)


def _waiting(state: State, requirement: str) -> np.ndarray:
    """The pins that an open fault or an inconclusive reading already asks for."""
    any_kind = requirement in (ISOLATION, PART)
    asked = [pins for kind, pins in state.pins_to_retest.items() if any_kind or kind == requirement]
    marked = state.design.marked(set().union(*asked))
    return marked if requirement == CONTINUITY else state.design.whole_nets(marked)


def _summary(state: State, counts: dict[str, int]) -> str:
    if state.verdict == AirframeState.CLEAR:
        kinds = [kind.requirement for kind in state.shown]
        return f"Every requirement is shown ({', '.join(kinds)}), and nothing is owed."
    if state.record.lost_writes:
        return (
            "The store has lost writes. Enter the latest runs and events again, and then run "
            "`faultgraph db acknowledge`."
        )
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
    if not has and first and state.evidence:
        return first.lstrip()
    return f"It has {', '.join(has) or 'no test that counts'}.{first}"


def _rests_on(state: State, tests: Sequence[LoggedTest], listed: Sequence[Ground]) -> str:
    numbers = Counter(ground.basis for ground in listed)
    words = [counted(numbers[basis], thing) for basis, thing in _COUNTED.items() if numbers[basis]]
    words += [thing for basis, thing in _NAMED.items() if numbers[basis]]
    if state.excused:
        words.append(counted(len(state.excused), "re-seated tester connection"))
    if failures_only := sum(test.failures_only for test in tests):
        words.append(counted(failures_only, "failures-only log"))
    passes = [evidence.readings for evidence in state.evidence.values()]
    if bare := sum(int(((r["qualifier"] == VERDICT) & of_kind(r, *IN_OHMS)).sum()) for r in passes):
        words.append(f"the tester's word for {counted(bare, 'reading')} with no value")
    return ", ".join(words)


def _caveats(state: State, tests: Sequence[LoggedTest]) -> Iterator[str]:
    for test in tests:
        name = test.name
        if test.failures_only:
            yield f"{name} lists failures only. That its other pins passed rests on that word."
        if test.findings is None and test.failed:
            yield f"{name} has failures and isn't diagnosed yet."
        if test.failed_unseen:
            yield f"{name} says that it failed, yet shows no failure. Only later passes count."
        if test.serial_in_doubt:
            yield (
                f"{name} came after a failed run that was moved to another serial, and may be its "
                "retest. Its passes don't count until it is moved too, or moved to this serial."
            )
        if test.is_out_of_calibration:
            yield f"{name}'s tester isn't shown to be in calibration on that day. No pass counts."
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
    zones = {retest.reach.tobytes() for retest in state.retests.values() if retest.has_hook_up}
    if ISOLATION in state.demands.kinds and len(zones) > 1:
        yield (
            "It was tested in several hook-ups, and a reading against all sees only its own. "
            + (
                "Two nets are shown apart only where one hook-up had both."
                if state.record.required.across_zones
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


def _override(ground: Ground) -> Row:
    """Where a person's word stands in place of a reading or a repair."""
    entry, what = ground.entry, described(ground.entry).removesuffix(".")
    match ground.subject:
        case Failure() as failure:
            was = predicted(failure.finding)
            model = f" (diagnosed: {PLAIN_NAMES[was]})" if was != failure.cause else ""
            what = f"{failure.where} is called {PLAIN_NAMES[failure.cause]}{model}"
        case LoggedTest() as test:
            how = "replaced" if test.replaced_by else "withdrawn"
            what = f"{test.name} is {how}, with {counted(len(test.failed), 'failed reading')}"
        case Confirmation() as said:
            what = f"{PLAIN_NAMES[said.cause]} at {said.where} is withdrawn"
        case UnreadLog() as log:
            what = f"{log.file}, which couldn't be read, is withdrawn"
    if isinstance(entry, Change):
        what = f"{entry.run} {entry.what}"
    return _signed(entry, what)


def _lapsed(state: State) -> str | None:
    """The last release that has lapsed, as JSON, unless another stands."""
    record = state.record
    ended = [(made, by) for made, by in lapses(record).items() if made.id not in record.withdrawn]
    if state.released or not ended:
        return None
    release, event = ended[-1]
    return json.dumps(_decided(release) | {"lapsed_by": event, "why": why_lapsed(record, event)})
