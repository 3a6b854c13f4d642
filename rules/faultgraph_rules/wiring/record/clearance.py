"""What clears a reading that is in doubt. Where two times can't be ordered, it stays open.

A failure owes a pass, and before that either a repair or another cause. A pin behind a set-up fault
wasn't seen, so it owes each reading that its test held.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from faultgraph_rules.wiring.record.events import Disposition, LoggedTest
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import FaultState, Needs
from faultgraph_schema.wiring.tables import PASS

# Whether each other test of the airframe that decides a reading passes it or fails it.
Answers = Sequence[tuple[LoggedTest, str]]


class Reason(Enum):
    """Why a reading is cleared, or isn't."""

    CONCEDED = auto()
    REPAIRED_AND_PASSED = auto()
    PASSED = auto()
    SEEN_AGAIN = auto()
    # It was answered by the rules of the day on which the airframe was signed off.
    RELEASED = auto()
    DEFERRED = auto()

    UNREPAIRED = auto()
    PASSED_UNREPAIRED = auto()
    REPAIRED = auto()
    PASSED_BEFORE_REPAIR = auto()
    PASS_MAY_PRECEDE_REPAIR = auto()
    FAILURE_MAY_FOLLOW_REPAIR = auto()
    NOT_READ_AGAIN = auto()
    RETEST_MAY_PRECEDE_TEST = auto()
    UNCONFIRMED = auto()
    PASSED_UNCONFIRMED = auto()


_NEEDS = {
    Reason.UNREPAIRED: Needs.REPAIR,
    Reason.PASSED_UNREPAIRED: Needs.REPAIR,
    Reason.REPAIRED: Needs.PASS,
    Reason.PASSED_BEFORE_REPAIR: Needs.PASS,
    Reason.NOT_READ_AGAIN: Needs.PASS,
    Reason.PASS_MAY_PRECEDE_REPAIR: Needs.TIME,
    Reason.FAILURE_MAY_FOLLOW_REPAIR: Needs.TIME,
    Reason.RETEST_MAY_PRECEDE_TEST: Needs.TIME,
    Reason.UNCONFIRMED: Needs.CAUSE,
    Reason.PASSED_UNCONFIRMED: Needs.CAUSE,
}
_FIRST = (Reason.UNREPAIRED, Reason.UNCONFIRMED)


@dataclass(frozen=True)
class Clearance:
    state: FaultState
    reason: Reason
    # The test that the reason speaks of. For a reading that is cleared, the one that cleared it.
    test: LoggedTest | None = None
    # The test that put the reading in doubt.
    origin: LoggedTest | None = None
    # A later test that passed it, but by a looser limit or at a lower voltage.
    milder: LoggedTest | None = None
    # The concession or the deferral.
    decision: Disposition | None = None

    @property
    def is_owed(self) -> bool:
        return self.state not in (FaultState.CLEARED, FaultState.DEFERRED)

    @property
    def needs(self) -> Needs | None:
        return _NEEDS.get(self.reason)


Clearances = Mapping[Reading, Clearance]


def still_owed(clearances: Clearances) -> Clearances:
    return {reading: owed for reading, owed in clearances.items() if owed.is_owed}


def worst(clearances: Clearances) -> Clearance:
    """By state. Of two in one state, that which needs a person's work."""
    order = list(FaultState).index
    return min(clearances.values(), key=lambda c: (order(c.state), c.reason not in _FIRST))


def of_real(failed: Sequence[LoggedTest], repairs: Sequence[Repair], answers: Answers) -> Clearance:
    """Of a reading that really failed in these tests."""
    passes = [
        test
        for test, result in answers
        if result == PASS and not any(test.before(failure) for failure in failed)
    ]
    since = [test for test in passes if all(failure.before(test) for failure in failed)]
    in_time = [repair for repair in repairs if all(map(repair.after, failed))]
    if not in_time:
        return _unrepaired(failed, repairs, passed=bool(since))
    for test in passes:
        if all(repair.span.before(test.span) for repair in in_time):
            return Clearance(FaultState.CLEARED, Reason.REPAIRED_AND_PASSED, test)
    for test in passes:
        if not any(test.span.before(repair.span) for repair in in_time):
            return Clearance(FaultState.OPEN, Reason.PASS_MAY_PRECEDE_REPAIR, test)
    return Clearance(FaultState.OPEN, Reason.PASSED_BEFORE_REPAIR if since else Reason.REPAIRED)


def _unrepaired(failed: Sequence[LoggedTest], repairs: Sequence[Repair], passed: bool) -> Clearance:
    state, failed_again = FaultState.INTERMITTENT if passed else FaultState.OPEN, None
    for repair in repairs:
        later = [failure for failure in failed if not repair.after(failure)]
        if not any(repair.span.before(failure.span) for failure in later):
            return Clearance(state, Reason.FAILURE_MAY_FOLLOW_REPAIR, later[-1])
        failed_again = later[-1]
    return Clearance(state, Reason.PASSED_UNREPAIRED if passed else Reason.UNREPAIRED, failed_again)


def of_unseen(origin: LoggedTest, answers: Answers) -> Clearance:
    """Of a reading that was hidden, inconclusive or the set-up's. A later failure is another."""
    for test, result in answers:
        if origin.before(test):
            reason = Reason.PASSED if result == PASS else Reason.SEEN_AGAIN
            return Clearance(FaultState.CLEARED, reason, test)
    for test, _ in answers:
        if not test.before(origin):
            return Clearance(FaultState.OPEN, Reason.RETEST_MAY_PRECEDE_TEST, test)
    return Clearance(FaultState.OPEN, Reason.NOT_READ_AGAIN)


def of_unconfirmed(origin: LoggedTest, repairs: Sequence[Repair], answers: Answers) -> Clearance:
    """Of a failure that only a model lays to the set-up. It may as well be real."""
    if any(repair.after(origin) for repair in repairs):
        return of_real([origin], repairs, answers)
    passed = any(result == PASS and origin.before(test) for test, result in answers)
    return Clearance(FaultState.OPEN, Reason.PASSED_UNCONFIRMED if passed else Reason.UNCONFIRMED)
