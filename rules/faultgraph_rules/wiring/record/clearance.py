"""What clears a reading that is in doubt. Where two times can't be ordered, it stays open.

A real fault owes a repair after its last failure, and after the repair a pass. A pin behind a
set-up fault wasn't seen, so it owes each reading that its test held.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_schema.wiring.record_tables import FaultState
from faultgraph_schema.wiring.tables import PASS

# Whether each other test of the airframe that decides a reading passes it or fails it.
Answers = Sequence[tuple[LoggedTest, str]]


@dataclass(frozen=True)
class Clearance:
    state: FaultState
    why: str = ""
    # Whether `why` goes on with the tests that are owed.
    needs_pass: bool = False
    cleared_by: LoggedTest | None = None

    @property
    def cleared(self) -> bool:
        return self.state == FaultState.CLEARED

    def worded(self, kinds: Sequence[str]) -> str:
        return f"{self.why}needs a pass of {' and '.join(kinds)}" if self.needs_pass else self.why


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
            return Clearance(FaultState.CLEARED, "repaired, and passed its retest", cleared_by=test)
    for test in passes:
        if not any(test.span.before(repair.span) for repair in in_time):
            why = f"{test.name} passed, but may have come before the repair; give the time of both"
            return Clearance(FaultState.OPEN, why)
    if since:
        why = "passed before its repair was recorded; retest it, or give the repair's date"
        return Clearance(FaultState.OPEN, why)
    return Clearance(FaultState.OPEN, "repaired; ", needs_pass=True)


def _unrepaired(failed: Sequence[LoggedTest], repairs: Sequence[Repair], passed: bool) -> Clearance:
    state, again = FaultState.INTERMITTENT if passed else FaultState.OPEN, ""
    for repair in repairs:
        later = [failure for failure in failed if not repair.after(failure)]
        if not any(repair.span.before(failure.span) for failure in later):
            why = f"{later[-1].name} failed, and may have come after the repair"
            return Clearance(state, f"{why}; give the time of both")
        again = f"failed again in {later[-1].name}, after its repair; "
    if passed:
        return Clearance(state, f"{again}passed with no recorded repair")
    return Clearance(state, f"{again}needs a repair; then ", needs_pass=True)


def of_unseen(origin: LoggedTest, answers: Answers) -> Clearance:
    """Of a reading that was hidden or inconclusive. A later failure is a fault of its own."""
    for test, result in answers:
        if origin.before(test):
            why = "passed its retest" if result == PASS else f"was seen in {test.name}"
            return Clearance(FaultState.CLEARED, why, cleared_by=test)
    for test, _ in answers:
        if not test.before(origin):
            why = f"{test.name} may have come before {origin.name}; give the time of both"
            return Clearance(FaultState.OPEN, why)
    return Clearance(FaultState.OPEN, needs_pass=True)
