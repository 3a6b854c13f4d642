"""Which failures are of one fault, and the id that it keeps through retests and new models."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from faultgraph_rules.wiring.record.events import Record
from faultgraph_rules.wiring.record.failures import Failure, is_real, predicted
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import ISOLATION

T = TypeVar("T")

_ANCHORS = 5


class ByReading(Generic[T]):
    """Files things under readings. One of a whole pin stands for a from-to one at that pin."""

    def __init__(self) -> None:
        self._exact: dict[Reading, list[T]] = defaultdict(list)
        self._by_end: dict[Reading, list[T]] = defaultdict(list)

    def add(self, reading: Reading, thing: T) -> None:
        self._exact[reading].append(thing)
        if reading.other and reading.kind != ISOLATION:
            for node in reading.ends:
                self._by_end[Reading(node, "", reading.kind)].append(thing)

    def like(self, reading: Reading) -> Iterator[T]:
        yield from self._exact.get(reading, ())
        yield from self._by_end.get(reading, ())
        for node in reading.ends if reading.other else ():
            yield from self._exact.get(Reading(node, "", reading.kind), ())


def faults(record: Record, seen: Sequence[Failure]) -> dict[str, list[Failure]]:
    """Each fault's failures, oldest first, by its id."""
    groups = [sorted(group, key=lambda s: s.test.order) for group in _grouped(seen)]
    holder = {
        (failure.test.id, reading): number
        for number, group in enumerate(groups)
        for failure in group
        for reading in failure.readings
    }
    ids: dict[int, str] = {}
    for name, held in sorted(record.named.items()):
        votes = Counter(holder[anchor] for anchor in held if anchor in holder)
        if free := [number for number, _ in votes.most_common() if number not in ids]:
            ids[free[0]] = name
    taken = {*ids.values(), *(fault for change in record.changes for fault in change.faults)}
    for number, group in enumerate(groups):
        if number not in ids:
            ids[number] = next(name for name in _names(record, group[0]) if name not in taken)
            taken.add(ids[number])
    return {ids[number]: group for number, group in enumerate(groups)}


def anchors(group: Sequence[Failure]) -> list[tuple[str, Reading]]:
    """A few readings by which the fault is known again after a new diagnosis."""
    readings = [(failure.test.id, reading) for failure in group for reading in failure.readings]
    return readings[:: max(1, len(readings) // _ANCHORS)]


def _names(record: Record, first: Failure) -> Iterator[str]:
    for attempt in count():
        content = json.dumps([record.aircraft, record.serial, first.nodes[0], attempt])
        yield "F" + hashlib.sha256(content.encode()).hexdigest()[:8]


def _grouped(seen: Sequence[Failure]) -> list[list[Failure]]:
    """A set-up fault is known again by its place, and one of the wiring by its readings."""
    groups: list[list[Failure]] = []
    at_place: dict[tuple[str, str], int] = {}
    by_reading: ByReading[int] = ByReading()

    def join(failure: Failure, number: int | None) -> int:
        if number is None:
            number = len(groups)
            groups.append([])
        groups[number].append(failure)
        return number

    def join_by_readings(failure: Failure, number: int | None) -> None:
        number = join(failure, number)
        for reading in failure.readings:
            by_reading.add(reading, number)

    for failure in (s for s in seen if s.finding):
        if failure.real or is_real(predicted(failure.finding)):
            votes = Counter(n for reading in failure.readings for n in by_reading.like(reading))
            # Two findings of one test are two faults.
            apart = (n for n, _ in votes.most_common() if groups[n][-1].test is not failure.test)
            join_by_readings(failure, next(apart, None))
        else:
            place = predicted(failure.finding), failure.where
            at_place[place] = join(failure, at_place.get(place))

    # Readings with no finding go, one by one, to the faults that they show again.
    for failure in (s for s in seen if not s.finding):
        shares = defaultdict(list)
        for reading in failure.readings:
            shares[next(by_reading.like(reading), None)].append(reading)
        for number, readings in shares.items():
            join_by_readings(replace(failure, readings=readings), number)
    return groups
