"""The repairs that were made, once corrections and withdrawals are counted."""

from collections import defaultdict
from dataclasses import dataclass

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, Record
from faultgraph_schema.times import Span
from faultgraph_schema.wiring.classes import REAL_FAULTS
from faultgraph_schema.wiring.findings import Reading


@dataclass(frozen=True, eq=False)
class Repair:
    # As it was first recorded, and its latest wording and date.
    first: Confirmation
    said: Confirmation
    span: Span
    # The test whose finding it was recorded against, and what it repairs.
    test: LoggedTest
    readings: frozenset[Reading]
    nodes: frozenset[str]
    # False once the fault is given another cause. It then answers nothing, but the work was done.
    stands: bool

    @property
    def of_wiring(self) -> bool:
        """Re-seating a connector repairs no wire."""
        return self.said.cause in REAL_FAULTS

    def covers(self, reading: Reading) -> bool:
        """Two branches of a net share a pin, and repairing one doesn't repair the other."""
        return reading in self.readings or self.nodes.issuperset(reading.ends)

    def after(self, test: LoggedTest) -> bool:
        if self.span.before(test.span):
            return False
        return test is self.test or test.before(self.test) or test.span.before(self.span)


def repairs_made(record: Record) -> list[Repair]:
    """Oldest first. Withdrawing a correction leaves the repair as it was before."""
    wordings: dict[str, list[Confirmation]] = defaultdict(list)
    causes_since: dict[str, set[str]] = defaultdict(set)
    for said in record.standing_confirmations:
        if said.repair:
            wordings[said.corrects or said.id].append(said)
        for repair in said.retracts:
            causes_since[repair].add(said.cause)
    tests = {test.id: test for test in record.tests}
    repairs = []
    for repair, chain in wordings.items():
        first, last = chain[0], chain[-1]
        # Taken back under its own cause, it was never made.
        if first.id == repair and last.repaired and last.cause not in causes_since[repair]:
            covered = frozenset(first.readings), frozenset(first.nodes)
            stands = not causes_since[repair]
            repairs.append(Repair(first, last, last.repaired, tests[first.test], *covered, stands))
    return repairs
