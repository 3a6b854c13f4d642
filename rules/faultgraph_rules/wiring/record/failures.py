"""Each failed reading's cause, by the model and by people. Every one belongs to one failure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, Record, RecordedFinding
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.rows import nodes_of
from faultgraph_schema.wiring.classes import (
    OTHER_CAUSES,
    PSEUDO_FAULTS,
    REAL_FAULTS,
    TESTER_CONNECTION,
    UNDIAGNOSED,
)
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wording import some

_NODES_NAMED = 4


def is_real(cause: str) -> bool:
    return cause not in (*PSEUDO_FAULTS, *OTHER_CAUSES)


def predicted(found: RecordedFinding | None) -> str:
    return found.diagnosis if found else UNDIAGNOSED


@dataclass(frozen=True, eq=False)
class Failure:
    """A fault as one test saw it: a finding, or the part of one that a person has set apart."""

    test: LoggedTest
    finding: RecordedFinding | None
    cause: str
    readings: Sequence[Reading]
    # What a person last said of each reading, where one has.
    said: Mapping[Reading, Confirmation] = field(default_factory=dict)
    # Whether it holds all of the finding's readings.
    whole: bool = True

    @property
    def real(self) -> bool:
        return is_real(self.cause)

    @cached_property
    def confirmation(self) -> Confirmation | None:
        """The latest."""
        return max(self.said.values(), key=lambda said: said.recorded, default=None)

    def has_a_word_for(self, reading: Reading) -> bool:
        """Whether a named person has given that reading its cause."""
        return reading in self.said and bool(self.said[reading].by)

    @cached_property
    def nodes(self) -> list[str]:
        return sorted(nodes_of(self.readings))

    @property
    def where(self) -> str:
        if self.finding and (
            self.whole or (not self.real and self.cause == self.finding.diagnosis)
        ):
            return self.finding.where
        return some(self.nodes, _NODES_NAMED)


class _Attribution(NamedTuple):
    """One failed reading, with its finding, its cause, and the person who gave that cause."""

    reading: Reading
    finding: RecordedFinding | None
    cause: str
    confirmation: Confirmation | None

    @property
    def override(self) -> str | None:
        """The id of the confirmation, where it makes less of a fault than was said before."""
        said = self.confirmation
        if said and not is_real(self.cause) and (said.reason or is_real(predicted(self.finding))):
            return said.id
        return None


def failures(record: Record, repairs: Sequence[Repair]) -> list[Failure]:
    """Every failure of the airframe: in the order of the tests, and in each by rank."""
    seen: list[Failure] = []
    # What a person found to be real stays so when the model blames the same set-up again.
    found_real: dict[tuple[str, Reading], Confirmation] = {}
    for test in record.standing_tests:
        said = defaultdict(list)
        for confirmation in record.standing_confirmations:
            for reading in confirmation.readings if confirmation.test == test.id else ():
                said[reading].append(confirmation)
        repaired = {
            r for repair in repairs if repair.span.before(test.span) for r in repair.readings
        }

        by_finding: dict[RecordedFinding | None, list[_Attribution]] = defaultdict(list)
        for reading, found in explanations(test).items():
            place = found.where if found else "", reading
            inherited = found_real.get(place) if reading not in repaired else None
            earlier = [inherited] if inherited and not is_real(predicted(found)) else []
            cause, by = _cause(test, reading, found, [*earlier, *said.get(reading, ())])
            if by and cause in REAL_FAULTS:
                found_real[place] = by
            by_finding[found].append(_Attribution(reading, found, cause, by))

        for found in sorted(by_finding, key=lambda f: (f is None, (f and f.rank) or 0)):
            seen += _parts(test, by_finding[found])
    return _without_what_is_seen_again(seen, record)


def explanations(test: LoggedTest) -> dict[Reading, RecordedFinding | None]:
    """The finding behind each failed reading. Of two that have it, the real one."""
    real_last = sorted(test.findings or (), key=lambda f: (is_real(f.diagnosis), -(f.rank or 0)))
    behind = {reading: found for found in real_last for reading in found.readings}
    return {reading: behind.get(reading) for reading in test.failed}


def ever_contested(test: LoggedTest) -> frozenset[Reading]:
    """The readings that this diagnosis, or an earlier one, didn't lay to the tester's connection.

    A model may add such a doubt. No later model takes it away.
    """
    findings = explanations(test).items()
    now = (r for r, found in findings if found and found.diagnosis != TESTER_CONNECTION)
    return test.contested.union(now)


def _cause(
    test: LoggedTest, reading: Reading, found: RecordedFinding | None, said: Sequence[Confirmation]
) -> tuple[str, Confirmation | None]:
    cause = predicted(found)
    if not is_real(cause) and all(node in test.labels for node in reading.ends):
        cause = test.labels[reading.node]
    # Nobody's word makes a real fault less than real.
    heard = [c for c in said if c.by or is_real(c.cause) or not is_real(cause)]
    return (heard[-1].cause, heard[-1]) if heard else (cause, None)


def _parts(test: LoggedTest, of_finding: Sequence[_Attribution]) -> list[Failure]:
    """One for each cause, the largest first. An override stands apart, so that it is listed."""
    parts = defaultdict(list)
    for attribution in of_finding:
        parts[attribution.cause, attribution.override].append(attribution)
    seen = []
    for (cause, _), members in parts.items():
        readings = [member.reading for member in members]
        said = {member.reading: member.confirmation for member in members if member.confirmation}
        seen.append(Failure(test, members[0].finding, cause, readings, said, len(parts) == 1))
    return sorted(seen, key=lambda failure: -len(failure.readings))


def _without_what_is_seen_again(seen: list[Failure], record: Record) -> list[Failure]:
    """A replaced test speaks only of the failures that its replacement no longer shows."""
    shown = {(s.test.id, reading) for s in seen for reading in s.readings}
    successor = {test.id: test.replaced_by for test in record.tests}

    def latest(test: str) -> str:
        while later := successor.get(test):
            test = later
        return test

    kept = []
    for failure in seen:
        if not failure.test.replaced_by:
            kept.append(failure)
            continue
        test = latest(failure.test.id)
        if lost := [reading for reading in failure.readings if (test, reading) not in shown]:
            whole = failure.whole and len(lost) == len(failure.readings)
            kept.append(replace(failure, readings=lost, whole=whole))
    return kept
