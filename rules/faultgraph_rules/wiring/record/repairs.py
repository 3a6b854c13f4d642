"""The repairs that stand, once corrections and withdrawals are counted."""

from collections import defaultdict
from dataclasses import dataclass

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, Record, ends
from faultgraph_rules.wiring.record.times import Span, between, stated
from faultgraph_schema.wiring.classes import REAL_FAULTS, SHORT
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import ISOLATION


@dataclass(frozen=True, eq=False)
class Repair:
    id: str
    # Its latest wording and date.
    said: Confirmation
    span: Span
    # The test whose finding it was recorded against, and what it mends.
    test: LoggedTest
    readings: frozenset[Reading]
    nodes: frozenset[str]

    @property
    def of_wiring(self) -> bool:
        """Re-seating a connector mends no wire."""
        return self.said.cause in REAL_FAULTS

    def mends(self, reading: Reading) -> bool:
        """Two branches of a net share a pin, and mending one doesn't mend the other."""
        return reading in self.readings or self.nodes.issuperset(ends(reading))

    def after(self, test: LoggedTest) -> bool:
        if self.span.before(test.span):
            return False
        return test is self.test or test.before(self.test) or test.span.before(self.span)


def repair_span(said: Confirmation) -> Span:
    recorded = said.repair_recorded or said.recorded
    if said.repaired_on is None:
        return between(recorded, recorded)
    return stated(said.repaired_on, said.repaired_at).no_later_than(recorded)


def covered(confirmation: Confirmation, test: LoggedTest) -> list[Reading]:
    """The failed readings that it speaks of."""
    if confirmation.readings is not None:
        return list(confirmation.readings)
    nodes = set(confirmation.nodes)
    within = [reading for reading in test.failed if nodes.issuperset(ends(reading))]
    short = confirmation.cause == SHORT
    return [reading for reading in within if (reading[2] == ISOLATION) == short] or within


def standing_repairs(record: Record) -> list[Repair]:
    """Oldest first. Withdrawing any wording of a repair withdraws the repair."""
    wordings: dict[str, list[Confirmation]] = defaultdict(list)
    for said in sorted(record.confirmations, key=lambda c: c.recorded):
        if said.repair and not said.superseded:
            wordings[said.mends or said.id].append(said)
    retracted = {repair for said in record.standing_confirmations for repair in said.retracts}
    tests = {test.id: test for test in record.tests}
    repairs = []
    for repair, chain in wordings.items():
        first, last = chain[0], chain[-1]
        if repair in retracted or any(said.id in record.withdrawn for said in chain):
            continue
        test = tests[first.test]
        readings, nodes = frozenset(covered(first, test)), frozenset(first.nodes)
        repairs.append(Repair(repair, last, repair_span(last), test, readings, nodes))
    return repairs
