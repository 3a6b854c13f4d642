"""The state of each fault: all that the record says of its readings, put to `clearance`."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faultgraph_rules.wiring.proof.evidence import pins_reached
from faultgraph_rules.wiring.record import clearance
from faultgraph_rules.wiring.record.clearance import Clearance, Clearances, Reason, still_owed
from faultgraph_rules.wiring.record.concessions import conceded
from faultgraph_rules.wiring.record.events import DEFERRED, LoggedTest, Record
from faultgraph_rules.wiring.record.failures import Failure, ever_contested
from faultgraph_rules.wiring.record.faults import ByReading
from faultgraph_rules.wiring.record.leads import JointFailure, Leads, excuses, unproved_in
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_rules.wiring.rows import Rows, nodes_of, reading_of
from faultgraph_schema.wiring.classes import (
    DAMAGED_WIRE,
    SHORT,
    TESTER_CONNECTION,
    UNDIAGNOSED,
)
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import FaultState
from faultgraph_schema.wiring.tables import CONTINUITY, FAIL, PASS, UNDECIDED

# With any other cause, a wire or a lead may have been in the wrong place.
_OF_ONE_WIRE = (SHORT, DAMAGED_WIRE, UNDIAGNOSED)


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
    def hours_open(self) -> float | None:
        """From each test that saw it to the one that cleared it. None until it is cleared."""
        if self.state != FaultState.CLEARED:
            return None
        total, reached = datetime.timedelta(), next(iter(self.failures)).test.moment
        for failure, of in self.failures.items():
            # Overlaps count once.
            start = max(failure.test.moment, reached)
            reached = max([start, *_cleared_at(of)])
            total += reached - start
        return total.total_seconds() / 3600

    @property
    def cleared(self) -> datetime.datetime | None:
        """When the last of its readings was passed or conceded."""
        moments = [moment for of in self.failures.values() for moment in _cleared_at(of)]
        return max(moments, default=None) if self.state == FaultState.CLEARED else None


def _cleared_at(clearances: Clearances) -> Iterator[datetime.datetime]:
    for cleared in clearances.values():
        if cleared.test:
            yield cleared.test.moment
        elif cleared.decision:
            yield cleared.decision.recorded


class FaultStates:
    """Works out how each failed or hidden reading of one record stands."""

    def __init__(self, record: Record, seen: Sequence[Failure], repairs: Sequence[Repair]) -> None:
        tests = record.standing_tests
        self._conceded = {test: conceded(record, test, repairs) for test in tests}
        self._leads = {test: Leads(test, record.designs[test.revision]) for test in tests}
        self._excuses = excuses(self._leads)
        self._excusable = {
            test: {r for joint in joints for r in joint.readings} - ever_contested(test)
            for test, joints in self._excuses.items()
        }
        # The tester connectors and leads that have been excused on nobody's word.
        self.excused: set[JointFailure] = set()

        self._failed: ByReading[LoggedTest] = ByReading()
        self._broken_in: dict[str, list[LoggedTest]] = defaultdict(list)
        for failure in seen:
            for reading in failure.readings if failure.real else ():
                if reading not in self._conceded[failure.test]:
                    self._failed.add(reading, failure.test)
                    for pin in reading.ends if reading.kind == CONTINUITY else ():
                        self._broken_in[pin].append(failure.test)
        self._repairs: ByReading[Repair] = ByReading()
        for repair in repairs:
            for reading in repair.readings:
                self._repairs.add(reading, repair)
        self._hides = self._hidden_by_each(seen)
        self.retests = self._retests(record)
        self._spoilt = self._spoilt_by_each()

    def fault(self, name: str, group: Sequence[Failure]) -> Fault:
        own = sorted(set(self._repairs_of(group)), key=lambda repair: repair.first.recorded)
        uncovered = self._is_uncovered(group[0])
        clearances = {}
        for failure in group:
            failed = {r: self._of_failed(failure, r, uncovered) for r in failure.readings}
            clearances[failure] = failed | {
                reading: self._of_hidden(failure.test, reading)
                for reading in self._spoilt.get(failure, ())
            }
        return Fault(name, clearances, own)

    def inconclusive(self, test: LoggedTest) -> Clearances:
        hidden = self.retests[test].hidden
        return {
            reading: self._of_hidden(test, reading)
            for reading, result in test.results.items()
            if result == UNDECIDED and hidden.isdisjoint(reading.ends)
        }

    def _of_failed(self, failure: Failure, reading: Reading, uncovered: bool) -> Clearance:
        test, origin = failure.test, self.retests[failure.test]
        if concession := self._conceded[test].get(reading):
            return Clearance(FaultState.CLEARED, Reason.CONCEDED, decision=concession)
        if deferral := test.waiting.get(reading):
            return Clearance(FaultState.DEFERRED, Reason.DEFERRED, decision=deferral)

        answers, milder = [], None
        for other, result in self._answers(test, reading, failure.cause not in _OF_ONE_WIRE):
            retest = self.retests[other]
            if result == FAIL:
                as_strict = retest.fails_as_strictly(reading, origin)
            else:
                as_strict = reading in self._conceded[other] or not retest.is_milder(
                    reading, origin
                )
            if as_strict:
                answers.append((other, result))
            elif result == PASS and not other.before(test):
                milder = other
        repairs = [r for r in self._repairs.like(reading) if r.of_wiring and r.covers(reading)]

        if failure.real:
            failed = sorted(set(self._failed.like(reading)), key=lambda t: t.order)
            found = clearance.of_real(failed, repairs, answers)
            if found.state == FaultState.OPEN and uncovered:
                found = replace(found, state=FaultState.UNCOVERED)
        elif failure.has_a_word_for(reading):
            found = clearance.of_unseen(test, answers)
        elif failure.cause == TESTER_CONNECTION and reading in self._excusable[test]:
            found = clearance.of_unseen(test, answers)
            if found.state == FaultState.CLEARED:
                self.excused.update(j for j in self._excuses[test] if reading in j.readings)
        else:
            found = clearance.of_unconfirmed(test, repairs, answers)
        return replace(found, origin=test, milder=milder)

    def _of_hidden(self, test: LoggedTest, reading: Reading) -> Clearance:
        answers = [*self._answers(test, reading)]
        if reading not in test.results:
            # It only seemed to pass. If its wire is then found broken, that fault owes the retest.
            broken = (t for pin in reading.ends for t in self._broken_in.get(pin, ()))
            answers += [(other, FAIL) for other in broken if test.before(other)]
        return replace(clearance.of_unseen(test, answers), origin=test)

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

    def _hidden_by_each(self, seen: Sequence[Failure]) -> dict[Failure, set[str]]:
        """For each failure that isn't the wiring's, the pins whose readings mean nothing."""
        unreal: dict[LoggedTest, dict[Failure, list[Reading]]] = defaultdict(dict)
        for failure in seen:
            if not failure.real:
                readings = [r for r in failure.readings if r not in failure.test.waiting]
                unreal[failure.test][failure] = readings
        hides: dict[Failure, set[str]] = {}
        for test, failures in unreal.items():
            leads = self._leads[test]
            in_doubt = leads.in_doubt([r for readings in failures.values() for r in readings])
            # A contact goes to the failure that has most readings through it.
            through = Counter(
                (contact, failure)
                for failure, readings in failures.items()
                for reading in leads.open_or_high.intersection(readings)
                for contact in leads.contacts_of(reading) & in_doubt
            )
            hides |= {failure: nodes_of(readings) for failure, readings in failures.items()}
            for (contact, failure), _ in through.most_common():
                if contact in in_doubt:
                    in_doubt.remove(contact)
                    hides[failure].update(leads.pins[contact])
        return hides

    def _retests(self, record: Record) -> dict[LoggedTest, Retest]:
        tests = record.standing_tests
        hidden: dict[LoggedTest, set[str]] = {test: set() for test in tests}
        # A leak in the set-up leaves no lead in doubt for another test. An open one does.
        loose: dict[LoggedTest, set[str]] = defaultdict(set)
        for failure, pins in self._hides.items():
            hidden[failure.test] |= pins
            if not self._leads[failure.test].open_or_high.isdisjoint(failure.readings):
                loose[failure.test] |= pins & self._leads[failure.test].contacts.keys()

        passes = {test: self._passes(test) for test in tests}
        touching = {}
        for test in tests if loose else ():
            rows = passes[test][(passes[test]["kind"] == CONTINUITY) & test.counts]
            touching[test] = {*rows["node"].tolist(), *rows["other"].tolist()} - hidden[test]

        retests = {}
        for test in tests:
            unproved: set[str] = set()
            for other, pins in loose.items():
                if other is not test:
                    unproved |= unproved_in(test, self._leads[other], pins, touching)
            design = record.designs[test.revision]
            hooked_up = design.hooked_up if test.hook_up is None else design.marked(test.hook_up)
            # A retest is made in the hook-up of the run that it retests.
            read = [other.readings for other in tests if other is test or other.id in test.follows]
            retests[test] = Retest(
                test,
                design,
                record.required,
                passes[test],
                frozenset(hidden[test]),
                frozenset(unproved),
                pins_reached(
                    design, test.readings if hooked_up.any() else np.hstack(read), hooked_up
                ),
                bool(hooked_up.any()),
            )
        return retests

    def _passes(self, test: LoggedTest) -> Rows:
        rows = test.readings
        good = rows["result"] == PASS
        if accepted := self._conceded[test]:
            readings = map(reading_of, rows["node"], rows["other"], rows["kind"])
            good = good | [reading in accepted for reading in readings]
        return rows[good]

    def _spoilt_by_each(self) -> dict[Failure, list[Reading]]:
        """The readings that each set-up fault spoilt though they didn't fail.

        Many faults may hide one pin, such as that against which a ground net is read. The first
        owes its readings.
        """
        at_pin: dict[tuple[LoggedTest, str], list[Reading]] = defaultdict(list)
        for test, retest in self.retests.items():
            for reading in retest.doubts if retest.hidden else ():
                if test.results.get(reading) not in (FAIL, DEFERRED):
                    for node in retest.hidden.intersection(reading.ends):
                        at_pin[test, node].append(reading)
        return {
            failure: [r for node in sorted(pins) for r in at_pin.pop((failure.test, node), ())]
            for failure, pins in self._hides.items()
        }

    def _repairs_of(self, group: Sequence[Failure]) -> Iterator[Repair]:
        """A connector and a broken wire behind it fail the same reading, but share no repair."""
        for failure in group:
            for reading in failure.readings:
                for repair in self._repairs.like(reading):
                    related = repair.test is failure.test or (failure.real and repair.of_wiring)
                    if related and repair.covers(reading):
                        yield repair

    def _is_uncovered(self, first: Failure) -> bool:
        """Whether a retest showed it first."""
        return bool(first.test.follows) or any(
            test.before(first.test) and not retest.hidden.isdisjoint(first.nodes)
            for test, retest in self.retests.items()
        )
