"""What a verdict rests on beside readings.

Only two things move a verdict towards `clear`: a passing reading, and a named person's event. Every
event that can have done so is listed here.
"""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from faultgraph_rules.wiring.record.events import (
    Acknowledgement,
    ChangeKind,
    Confirmation,
    Decision,
    Disposition,
    Entry,
    LoggedTest,
    RequirementChange,
    UnreadLog,
    Work,
)
from faultgraph_rules.wiring.record.failures import Failure, is_real, predicted
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.record.validity import kinds_had
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS


class Basis(Enum):
    """Why an event is listed."""

    # It takes away a real fault, or a failed or unread log.
    OVERRIDE = auto()
    # It agrees that a failure was the set-up's.
    SET_UP = auto()
    # It changes when something happened, or what was said or stored before.
    CORRECTION = auto()
    # A repair that was entered after the retest that it comes before.
    LATE_REPAIR = auto()
    CONCESSION = auto()
    INSPECTION = auto()
    LOWER_REQUIREMENT = auto()
    SHORTS_WAIVED = auto()
    OLDER_REVISION = auto()
    LOST_WRITES = auto()


class Ground(NamedTuple):
    basis: Basis
    entry: Entry
    # The failure that it speaks of, or the event that it withdraws.
    subject: Failure | LoggedTest | Entry | None = None


def grounds(state: State) -> list[Ground]:
    """Oldest first, and each event once."""
    record = state.record
    found = [*_causes(state), *_repairs(state), *_withdrawals(state), *_requirements(state)]
    for change in record.changes:
        if change.overrides:
            found.append(Ground(Basis.OVERRIDE, change))
        elif change.kind not in (ChangeKind.RENAME, ChangeKind.GROWTH):
            found.append(Ground(Basis.CORRECTION, change))
    found += [Ground(Basis.CONCESSION, made) for made in record.decided(Decision.CONCESSION)]
    found += [Ground(Basis.INSPECTION, made) for made in record.decided(Decision.INSPECTION)]
    found += [Ground(Basis.LOST_WRITES, word) for word in record.standing(Acknowledgement)]
    if state.released and state.released.signed and state.released.signed.newer_revision:
        found.append(Ground(Basis.OLDER_REVISION, state.released))
    once = {ground.entry.id: ground for ground in sorted(found, key=lambda g: -g.basis.value)}
    return sorted(once.values(), key=lambda ground: ground.entry.recorded)


def _causes(state: State) -> Iterator[Ground]:
    for failure in (failure for fault in state.faults for failure in fault.failures):
        was = predicted(failure.finding)
        for said in dict.fromkeys(failure.said.values()):
            if not said.by:
                continue
            if failure.real:
                # What a set-up fault would have hidden counts again.
                if not is_real(was):
                    yield Ground(Basis.CORRECTION, said, failure)
            elif said.reason or is_real(was) or failure.cause not in PSEUDO_FAULTS:
                yield Ground(Basis.OVERRIDE, said, failure)
            else:
                yield Ground(Basis.SET_UP, said, failure)


def _repairs(state: State) -> Iterator[Ground]:
    for said in state.record.standing_confirmations:
        if said.corrects or said.retracts:
            yield Ground(Basis.CORRECTION, said)
    for repair in state.repairs:
        if repair.of_wiring and any(
            repair.span.before(test.span) and test.received <= repair.first.recorded
            for test in state.record.standing_tests
        ):
            yield Ground(Basis.LATE_REPAIR, repair.first)


def _withdrawals(state: State) -> Iterator[Ground]:
    record = state.record
    events: dict[str, LoggedTest | Entry] = {test.id: test for test in record.tests}
    events |= {entry.id: entry for entry in record.entries}
    set_up = {
        (failure.test.id, reading)
        for fault in state.faults
        for failure in fault.failures
        for reading in failure.readings
        if not failure.real
    }
    for withdrawn, withdrawal in record.withdrawn.items():
        match event := events.get(withdrawn):
            case Disposition(type=Decision.RELEASE):
                continue
            case LoggedTest():
                overrides = bool(event.failed or event.failed_unseen)
            case UnreadLog():
                overrides = not event.stored
            case Confirmation():
                now_set_up = any((event.test, reading) in set_up for reading in event.readings)
                overrides = is_real(event.cause) and now_set_up
            case _:
                overrides = isinstance(event, Work)
        yield Ground(Basis.OVERRIDE if overrides else Basis.CORRECTION, withdrawal, event)


def _requirements(state: State) -> Iterator[Ground]:
    """The waiver of shorts, and whatever was asked of this airframe and no longer is."""
    record, now = state.record, state.record.required
    changes = record.standing(RequirementChange)
    if state.released:
        changes = [change for change in changes if change.recorded <= state.released.recorded]
    waivers = [change for change in changes if change.before.shorts and not change.after.shorts]
    if not now.shorts:
        yield from (Ground(Basis.SHORTS_WAIVED, waiver) for waiver in waivers[-1:])
    for change in changes:
        before, after = change.before, change.after
        then = replace(record, tests=[t for t in record.tests if t.received <= change.recorded])
        frees = after.stated and not before.stated and not kinds_had(then) <= {*now.kinds}
        lowers = after.asks_less_than(before) and now.asks_less_than(before)
        is_waiver = not now.shorts and change in waivers[-1:]
        if then.tests and (frees or lowers) and not is_waiver:
            yield Ground(Basis.LOWER_REQUIREMENT, change)
