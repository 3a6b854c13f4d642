"""Which sightings are of one fault, and the id that it keeps through retests and new models."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import Generic, TypeVar

from faultgraph_rules.wiring.record.events import Record, ends
from faultgraph_rules.wiring.record.sightings import Sighting, is_real, predicted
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
        if reading[1] and reading[2] != ISOLATION:
            for node in ends(reading):
                self._by_end[node, "", reading[2]].append(thing)

    def like(self, reading: Reading) -> Iterator[T]:
        yield from self._exact.get(reading, ())
        yield from self._by_end.get(reading, ())
        for node in ends(reading) if reading[1] else ():
            yield from self._exact.get((node, "", reading[2]), ())


def faults(record: Record, seen: Sequence[Sighting]) -> dict[str, list[Sighting]]:
    """Each fault's sightings, oldest first, by its id."""
    groups = [sorted(group, key=lambda s: s.test.order) for group in _grouped(seen)]
    holder = {
        (sighting.test.id, reading): number
        for number, group in enumerate(groups)
        for sighting in group
        for reading in sighting.readings
    }
    ids: dict[int, str] = {}
    for name, held in sorted(record.named.items()):
        votes = Counter(holder[anchor] for anchor in held if anchor in holder)
        if free := [number for number, _ in votes.most_common() if number not in ids]:
            ids[free[0]] = name
    taken = set(ids.values())
    for number, group in enumerate(groups):
        if number not in ids:
            ids[number] = next(name for name in _names(record, group[0]) if name not in taken)
            taken.add(ids[number])
    return {ids[number]: group for number, group in enumerate(groups)}


def anchors(group: Sequence[Sighting]) -> list[tuple[str, Reading]]:
    """A few readings by which the fault is known again after a new diagnosis."""
    readings = [(sighting.test.id, reading) for sighting in group for reading in sighting.readings]
    return readings[:: max(1, len(readings) // _ANCHORS)]


def _names(record: Record, first: Sighting) -> Iterator[str]:
    for attempt in count():
        content = json.dumps([record.aircraft, record.serial, first.nodes[0], attempt])
        yield "F" + hashlib.sha256(content.encode()).hexdigest()[:8]


def _grouped(seen: Sequence[Sighting]) -> list[list[Sighting]]:
    """A set-up fault is known again by its place, and one of the wiring by its readings."""
    groups: list[list[Sighting]] = []
    at_place: dict[tuple[str, str], int] = {}
    by_reading: ByReading[int] = ByReading()

    def join(sighting: Sighting, number: int | None) -> int:
        if number is None:
            number = len(groups)
            groups.append([])
        groups[number].append(sighting)
        return number

    def join_by_readings(sighting: Sighting, number: int | None) -> None:
        number = join(sighting, number)
        for reading in sighting.readings:
            by_reading.add(reading, number)

    for sighting in (s for s in seen if s.found):
        if sighting.real or is_real(predicted(sighting.found)):
            votes = Counter(n for reading in sighting.readings for n in by_reading.like(reading))
            # Two findings of one test are two faults.
            apart = (n for n, _ in votes.most_common() if groups[n][-1].test is not sighting.test)
            join_by_readings(sighting, next(apart, None))
        else:
            place = predicted(sighting.found), sighting.where
            at_place[place] = join(sighting, at_place.get(place))

    # Readings with no finding go, one by one, to the faults that they show again.
    for sighting in (s for s in seen if not s.found):
        shares = defaultdict(list)
        for reading in sighting.readings:
            shares[next(by_reading.like(reading), None)].append(reading)
        for number, readings in shares.items():
            join_by_readings(replace(sighting, readings=readings), number)
    return groups
