"""What clears a reading that is in doubt. Where two times can't be ordered, it stays open.

A real fault owes a repair after its last failure, and after the repair a pass. A pin behind a
set-up fault wasn't seen, so it owes each reading that its test held.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_schema.wiring.tables import FAIL, PASS

CLEARED, OPEN, INTERMITTENT, UNCOVERED = "cleared", "open", "intermittent", "uncovered"
# Worst first.
STATES = (UNCOVERED, INTERMITTENT, OPEN, CLEARED)

# What each other test of the airframe says about one reading.
Answers = Sequence[tuple[LoggedTest, str]]


@dataclass(frozen=True)
class Standing:
    state: str
    why: str = ""
    # Whether `why` goes on with the tests that are owed.
    needs_pass: bool = False
    cleared_by: LoggedTest | None = None

    def worded(self, kinds: Sequence[str]) -> str:
        return f"{self.why}needs a pass of {' and '.join(kinds)}" if self.needs_pass else self.why


def of_real(
    failures: Sequence[LoggedTest], repairs: Sequence[Repair], answers: Answers
) -> Standing:
    """Of a reading that really failed in these tests."""
    passes = [
        test
        for test, result in answers
        if result == PASS and not any(test.before(failure) for failure in failures)
    ]
    since = [test for test in passes if all(failure.before(test) for failure in failures)]
    standing = [repair for repair in repairs if all(map(repair.after, failures))]
    if not standing:
        return _unrepaired(failures, repairs, passed=bool(since))
    for test in passes:
        if all(repair.span.before(test.span) for repair in standing):
            return Standing(CLEARED, "repaired, and passed its retest", cleared_by=test)
    for test in passes:
        if not any(test.span.before(repair.span) for repair in standing):
            why = f"{test.name} passed, but may have come before the repair; give the time of both"
            return Standing(OPEN, why)
    if since:
        why = "passed before its repair was recorded; retest it, or give the repair's date"
        return Standing(OPEN, why)
    return Standing(OPEN, "repaired; ", needs_pass=True)


def _unrepaired(
    failures: Sequence[LoggedTest], repairs: Sequence[Repair], passed: bool
) -> Standing:
    state, again = INTERMITTENT if passed else OPEN, ""
    for repair in repairs:
        later = [failure for failure in failures if not repair.after(failure)]
        if not any(repair.span.before(failure.span) for failure in later):
            why = f"{later[-1].name} failed, and may have come after the repair"
            return Standing(state, f"{why}; give the time of both")
        again = f"failed again in {later[-1].name}, after its repair; "
    if passed:
        return Standing(state, f"{again}passed with no recorded repair")
    return Standing(state, f"{again}needs a repair; then ", needs_pass=True)


def of_unseen(origin: LoggedTest, answers: Answers) -> Standing:
    """Of a reading that was hidden or inconclusive. A later failure is a fault of its own."""
    decided = [(test, result) for test, result in answers if result in (PASS, FAIL)]
    for test, result in decided:
        if origin.before(test):
            why = "passed its retest" if result == PASS else f"was seen in {test.name}"
            return Standing(CLEARED, why, cleared_by=test)
    for test, _ in decided:
        if not test.before(origin):
            why = f"{test.name} may have come before {origin.name}; give the time of both"
            return Standing(OPEN, why)
    return Standing(OPEN, needs_pass=True)
