"""The one function from an airframe's record to the state of each fault, and its verdict."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from faultgraph_rules.wiring.record import clearance
from faultgraph_rules.wiring.record.clearance import CLEARED, OPEN, STATES, UNCOVERED, Standing
from faultgraph_rules.wiring.record.coverage import Coverage, coverage
from faultgraph_rules.wiring.record.events import LoggedTest, Record, ends
from faultgraph_rules.wiring.record.faults import ByReading, faults
from faultgraph_rules.wiring.record.repairs import Repair, standing_repairs
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_rules.wiring.record.sightings import Sighting, predicted, sightings
from faultgraph_schema.wiring.classes import CROSSED_PINS, PSEUDO_FAULTS, SHORT, UNDIAGNOSED
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import PASS, UNDECIDED

CLEAR, INCOMPLETE = "clear", "incomplete"

Standings = Mapping[Reading, Standing]


@dataclass(frozen=True, eq=False)
class Fault:
    id: str
    # Oldest first, each with the standing of every reading that it put in doubt.
    sightings: Mapping[Sighting, Standings]
    repairs: Sequence[Repair]

    @cached_property
    def unsettled(self) -> list[Sighting]:
        return [sighting for sighting, of in self.sightings.items() if still_owed(of)]

    @cached_property
    def shown(self) -> Sighting:
        """The latest that is still open. One that is real, and then one with a cause, wins."""
        latest_first = reversed(self.unsettled or list(self.sightings))
        return max(latest_first, key=lambda s: (s.real, s.cause != UNDIAGNOSED))

    @cached_property
    def owed(self) -> Standings:
        return {r: s for of in self.sightings.values() for r, s in still_owed(of).items()}

    @cached_property
    def standing(self) -> tuple[str, str]:
        """Its state, and why."""
        return summed_up(self.owed or self.sightings[self.shown])

    @property
    def hours_open(self) -> float:
        """From each test that saw it to the one that cleared it. Overlaps count once."""
        total, reached = datetime.timedelta(), datetime.datetime.min
        for sighting, of in self.sightings.items():
            if not still_owed(of):
                start = max(sighting.test.moment, reached)
                cleared = (s.cleared_by.moment for s in of.values() if s.cleared_by)
                reached = max(start, *cleared)
                total += reached - start
        return total.total_seconds() / 3600


@dataclass(frozen=True, eq=False)
class State:
    record: Record
    revision: int
    # Set-up faults first, as in a work list.
    faults: Sequence[Fault]
    # The readings that neither passed nor failed, in each test.
    inconclusive: Mapping[LoggedTest, Standings]
    coverage: Sequence[Coverage]

    @cached_property
    def undecided(self) -> dict[Reading, LoggedTest]:
        return {r: test for test, of in self.inconclusive.items() for r in still_owed(of)}

    @property
    def verdict(self) -> str:
        if any(fault.owed for fault in self.faults):
            return OPEN
        covered = all(kind.testable and not kind.untested for kind in self.coverage)
        return CLEAR if covered and not self.undecided else INCOMPLETE


def still_owed(standings: Standings) -> Standings:
    return {reading: it for reading, it in standings.items() if it.state != CLEARED}


def summed_up(standings: Standings) -> tuple[str, str]:
    """The worst state among these readings, and why. What needs a person's work comes first."""
    worst = min(standings.values(), key=lambda s: (STATES.index(s.state), "needs" not in s.why))
    kinds = sorted({reading[2] for reading, it in standings.items() if it.state != CLEARED})
    return worst.state, worst.worded(kinds)


def assess(record: Record) -> State:
    """The record must hold a test, though it may be withdrawn."""
    repairs = standing_repairs(record)
    seen = sightings(record, repairs)
    rules = _Rules(record, seen, repairs)
    found = [rules.fault(name, group) for name, group in faults(record, seen).items()]
    inconclusive = {test: rules.inconclusive(test) for test in record.standing_tests}
    owed = [reading for fault in found for reading in fault.owed]
    owed += [reading for of in inconclusive.values() for reading in still_owed(of)]

    tests = record.standing_tests or sorted(record.tests, key=lambda test: test.order)
    last = [test for test in tests if not (test.replaced_by or any(map(test.before, tests)))]
    revision = max(test.revision for test in last or tests)
    return State(
        record,
        revision,
        sorted(found, key=lambda fault: fault.shown.real),
        inconclusive,
        coverage(record, revision, list(rules.retests.values()), owed),
    )


class _Rules:
    """Puts to `clearance` all that the record says about each reading."""

    def __init__(self, record: Record, seen: Sequence[Sighting], repairs: Sequence[Repair]) -> None:
        hidden: dict[LoggedTest, set[str]] = defaultdict(set)
        self._failures: ByReading[LoggedTest] = ByReading()
        for sighting in seen:
            hidden[sighting.test] |= sighting.hides
            for reading in sighting.readings if sighting.real else ():
                self._failures.add(reading, sighting.test)
        self.retests = {
            test: Retest(test, record.pins[test.revision], frozenset(hidden[test]))
            for test in record.standing_tests
        }
        self._repairs: ByReading[Repair] = ByReading()
        for repair in repairs:
            for reading in repair.readings:
                self._repairs.add(reading, repair)
        self._at_node: dict[tuple[LoggedTest, str], list[Reading]] = defaultdict(list)
        for test, nodes in hidden.items():
            for reading, result in test.results.items():
                if result in (PASS, UNDECIDED):
                    for node in nodes.intersection(ends(reading)):
                        self._at_node[test, node].append(reading)

    def fault(self, name: str, group: Sequence[Sighting]) -> Fault:
        own = sorted(set(self._repairs_of(group)), key=lambda repair: repair.said.recorded)
        uncovered = self._is_uncovered(group[0])
        standings = {
            sighting: dict(
                self._real(sighting, own, uncovered) if sighting.real else self._unseen(sighting)
            )
            for sighting in group
        }
        return Fault(name, standings, own)

    def inconclusive(self, test: LoggedTest) -> Standings:
        hidden = self.retests[test].hidden
        return {
            reading: clearance.of_unseen(test, self._answers(test, reading))
            for reading, result in test.results.items()
            if result == UNDECIDED and hidden.isdisjoint(ends(reading))
        }

    def _repairs_of(self, group: Sequence[Sighting]) -> Iterator[Repair]:
        """A connector and a broken wire behind it fail the same reading, but share no repair."""
        for sighting in group:
            for reading in sighting.readings:
                for repair in self._repairs.like(reading):
                    related = repair.test is sighting.test or (sighting.real and repair.of_wiring)
                    if related and repair.mends(reading):
                        yield repair

    def _real(
        self, sighting: Sighting, repairs: Sequence[Repair], uncovered: bool
    ) -> Iterator[tuple[Reading, Standing]]:
        test = sighting.test
        for reading in sighting.readings:
            failures = list(dict.fromkeys(self._failures.like(reading)))
            mending = [repair for repair in repairs if repair.of_wiring and repair.mends(reading)]
            answers = self._answers(test, reading, _is_misplaced(sighting))
            standing = clearance.of_real(sorted(failures, key=lambda t: t.order), mending, answers)
            if standing.state == OPEN and uncovered:
                standing = replace(standing, state=UNCOVERED)
            if standing.state != CLEARED and test.replaced_by:
                why = f"failed in the replaced {test.name} (if wrongly, withdraw {test.id}); "
                standing = replace(standing, why=why + standing.why)
            elif standing.state != CLEARED and test.findings is None:
                why = f"failed in {test.name}, which isn't diagnosed yet; "
                standing = replace(standing, why=why + standing.why)
            yield reading, standing

    def _unseen(self, sighting: Sighting) -> Iterator[tuple[Reading, Standing]]:
        test, disputed = sighting.test, sighting.disputed
        hidden = (r for node in sorted(sighting.hides) for r in self._at_node.get((test, node), ()))
        for reading in dict.fromkeys([*sighting.readings, *hidden]):
            answers = self._answers(test, reading, _is_misplaced(sighting))
            standing = clearance.of_unseen(test, answers)
            if disputed and standing.state == CLEARED and reading in test.once_real:
                standing = Standing(
                    OPEN, "passed, but an earlier model called it real; confirm its cause"
                )
            yield reading, standing

    def _answers(
        self, test: LoggedTest, reading: Reading, misplaced: bool = False
    ) -> clearance.Answers:
        origin = self.retests[test]
        others = (retest for retest in self.retests.values() if retest is not origin)
        answers = ((it.test, it.answer(reading, origin, misplaced=misplaced)) for it in others)
        return [(other, result) for other, result in answers if result]

    def _is_uncovered(self, first: Sighting) -> bool:
        """Whether a retest showed it first."""
        return bool(first.test.follows) or any(
            test.before(first.test) and not retest.hidden.isdisjoint(first.nodes)
            for test, retest in self.retests.items()
        )


def _is_misplaced(sighting: Sighting) -> bool:
    return sighting.cause != SHORT and predicted(sighting.found) in (CROSSED_PINS, *PSEUDO_FAULTS)
