"""What it means for an airframe that a run leaves it, or is given another time."""

from collections.abc import Collection
from dataclasses import dataclass

from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.record.times import Span


@dataclass(frozen=True)
class Leaving:
    # The ids of the faults that were first seen in those tests.
    faults: list[str]
    open_real: int
    # Whether anything goes that kept, or could keep, the airframe from being clear.
    takes_doubts: bool
    # The ids of the tests that stay behind, and may have come after one that failed.
    may_be_its_retests: set[str]


def leaving(state: State, ids: Collection[str]) -> Leaving:
    tests = [test for test in state.record.standing_tests if {test.id, test.replaced_by} & {*ids}]
    failed = [test for test in tests if test.failed]
    return Leaving(
        [fault.id for fault in state.faults if next(iter(fault.failures)).test in tests],
        sum(any(s.real and s.test in tests for s in fault.unsettled) for fault in state.faults),
        any(test.results or test.failed_unseen for test in tests),
        {
            test.id
            for test in state.record.standing_tests
            if test not in tests and not all(map(test.before, failed))
        },
    )


def overrules_time(test: LoggedTest, span: Span) -> bool:
    """Adding the time of day overrules nothing. Dating a failure that had no date may."""
    if test.claimed:
        return span.before(test.claimed) or test.claimed.before(span)
    return bool(test.failed)
