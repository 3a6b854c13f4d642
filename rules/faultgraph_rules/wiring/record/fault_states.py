"""The state of each fault: all that the record says of its readings, put to `clearance`."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from faultgraph_rules.wiring.proof.evidence import at_test_voltage
from faultgraph_rules.wiring.record import clearance
from faultgraph_rules.wiring.record.clearance import Clearance, Clearances, Reason, still_owed
from faultgraph_rules.wiring.record.concessions import conceded
from faultgraph_rules.wiring.record.events import DEFERRED, LoggedTest, Record
from faultgraph_rules.wiring.record.failures import Failure, predicted
from faultgraph_rules.wiring.record.faults import ByReading
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_rules.wiring.rows import Rows, reading_of
from faultgraph_schema.wiring.classes import CROSSED_PINS, PSEUDO_FAULTS, SHORT, UNDIAGNOSED
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import FaultState
from faultgraph_schema.wiring.tables import FAIL, PASS, UNDECIDED


@dataclass(frozen=True, eq=False)
class Fault:
    id: str
    # Oldest first, each with the clearance of every reading that it put in doubt.
    failures: Mapping[Failure, Clearances]
    repairs: Sequence[Repair]

    @cached_property
    def unsettled(self) -> list[Failure]:
        return [failure for failure, of in self.failures.items() if still_owed(of)]

    @cached_property
    def shown(self) -> Failure:
        """The latest that is still open. One that is real, and then one with a cause, wins."""
        latest_first = reversed(self.unsettled or list(self.failures))
        return max(latest_first, key=lambda s: (s.real, s.cause != UNDIAGNOSED))

    @cached_property
    def owed(self) -> Clearances:
        return {r: s for of in self.failures.values() for r, s in still_owed(of).items()}

    @cached_property
    def state(self) -> FaultState:
        return clearance.worst(self.owed or self.failures[self.shown]).state

    @property
    def hours_open(self) -> float:
        """From each test that saw it to the one that cleared it. Overlaps count once."""
        total, reached = datetime.timedelta(), next(iter(self.failures)).test.moment
        for failure, of in self.failures.items():
            if not still_owed(of):
                start = max(failure.test.moment, reached)
                reached = max([start, *(c.test.moment for c in of.values() if c.test)])
                total += reached - start
        return total.total_seconds() / 3600


class FaultStates:
    def __init__(self, record: Record, seen: Sequence[Failure], repairs: Sequence[Repair]) -> None:
        self._conceded = {test: conceded(record, test) for test in record.standing_tests}
        hidden: dict[LoggedTest, set[str]] = defaultdict(set)
        self._failed: ByReading[LoggedTest] = ByReading()
        for failure in seen:
            hidden[failure.test] |= failure.hides
            for reading in failure.readings if failure.real else ():
                if reading not in self._conceded[failure.test]:
                    self._failed.add(reading, failure.test)
        self.retests = {
            test: Retest(
                test, record.designs[test.revision], self._passes(record, test), hidden[test]
            )
            for test in record.standing_tests
        }
        self._repairs: ByReading[Repair] = ByReading()
        for repair in repairs:
            for reading in repair.readings:
                self._repairs.add(reading, repair)
        self._spoilt = self._spoilt_by_each(seen)

    def fault(self, name: str, group: Sequence[Failure]) -> Fault:
        own = sorted(set(self._repairs_of(group)), key=lambda repair: repair.first.recorded)
        uncovered = self._is_uncovered(group[0])
        clearances = {
            failure: dict(
                self._real(failure, own, uncovered) if failure.real else self._unseen(failure)
            )
            for failure in group
        }
        return Fault(name, clearances, own)

    def inconclusive(self, test: LoggedTest) -> Clearances:
        hidden = self.retests[test].hidden
        return {
            reading: clearance.of_unseen(test, self._answers(test, reading))
            for reading, result in test.results.items()
            if result == UNDECIDED and hidden.isdisjoint(reading.ends)
        }

    def _spoilt_by_each(self, seen: Sequence[Failure]) -> dict[Failure, list[Reading]]:
        """The readings that each set-up fault spoilt though they didn't fail.

        Many faults may hide one pin, such as that against which a ground net is read. Of those
        that the same retest would clear, the first owes its readings.
        """
        at_pin: dict[tuple[LoggedTest, str], list[Reading]] = defaultdict(list)
        for test, retest in self.retests.items():
            for reading in retest.doubts if retest.hidden else ():
                if test.results.get(reading) not in (FAIL, DEFERRED):
                    for node in retest.hidden.intersection(reading.ends):
                        at_pin[test, node].append(reading)
        taken: dict[object, set[str]] = defaultdict(set)
        spoilt = {}
        for failure in seen:
            pins = taken[failure.test, _is_misplaced(failure), failure.disputed]
            own = sorted(failure.hides - pins)
            spoilt[failure] = [reading for node in own for reading in at_pin[failure.test, node]]
            pins |= failure.hides
        return spoilt

    def _passes(self, record: Record, test: LoggedTest) -> Rows:
        rows = test.readings
        good = rows["result"] == PASS
        if accepted := self._conceded[test]:
            readings = map(reading_of, rows["node"], rows["other"], rows["kind"])
            good = good | [reading in accepted for reading in readings]
        return rows[good & at_test_voltage(rows, record.required)]

    def _repairs_of(self, group: Sequence[Failure]) -> Iterator[Repair]:
        """A connector and a broken wire behind it fail the same reading, but share no repair."""
        for failure in group:
            for reading in failure.readings:
                for repair in self._repairs.like(reading):
                    related = repair.test is failure.test or (failure.real and repair.of_wiring)
                    if related and repair.covers(reading):
                        yield repair

    def _real(
        self, failure: Failure, repairs: Sequence[Repair], uncovered: bool
    ) -> Iterator[tuple[Reading, Clearance]]:
        test, origin = failure.test, self.retests[failure.test]
        for reading in failure.readings:
            if concession := self._conceded[test].get(reading):
                yield reading, Clearance(FaultState.CLEARED, Reason.CONCEDED, concession=concession)
                continue
            failed = sorted(set(self._failed.like(reading)), key=lambda t: t.order)
            covering = [repair for repair in repairs if repair.of_wiring and repair.covers(reading)]
            answers = self._answers(test, reading, _is_misplaced(failure))
            as_bad = [t for t, _ in answers if self.retests[t].reads_as_badly(reading, origin)]
            strict = [(other, result) for other, result in answers if other not in as_bad]
            found = clearance.of_real(failed, covering, strict)
            if found.state == FaultState.OPEN and uncovered:
                found = replace(found, state=FaultState.UNCOVERED)
            milder = next((other for other in reversed(as_bad) if not other.before(test)), None)
            yield reading, replace(found, origin=test, milder=milder)

    def _unseen(self, failure: Failure) -> Iterator[tuple[Reading, Clearance]]:
        test, disputed = failure.test, failure.disputed
        for reading in dict.fromkeys([*failure.readings, *self._spoilt[failure]]):
            found = clearance.of_unseen(test, self._answers(test, reading, _is_misplaced(failure)))
            if disputed and found.cleared and reading in test.once_real:
                found = Clearance(FaultState.OPEN, Reason.ONCE_CALLED_REAL)
            yield reading, found

    def _answers(
        self, test: LoggedTest, reading: Reading, misplaced: bool = False
    ) -> clearance.Answers:
        origin, answers = self.retests[test], []
        for other, retest in self.retests.items():
            if other is not test and (
                answer := retest.answer(reading, origin, misplaced=misplaced)
            ):
                accepted = reading in self._conceded[other]
                answers.append((other, PASS if accepted else answer))
        return answers

    def _is_uncovered(self, first: Failure) -> bool:
        """Whether a retest showed it first."""
        return bool(first.test.follows) or any(
            test.before(first.test) and not retest.hidden.isdisjoint(first.nodes)
            for test, retest in self.retests.items()
        )


def _is_misplaced(failure: Failure) -> bool:
    return failure.cause != SHORT and predicted(failure.finding) in (CROSSED_PINS, *PSEUDO_FAULTS)
