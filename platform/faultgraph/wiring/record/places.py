"""Where a fault, a disposition or work is, in the terms that hold from one airframe to the next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.design.netlist import WIRE, Netlist
from faultgraph_rules.wiring.record.events import Disposition, Work
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.wiring import classes
from faultgraph_schema.wiring.about import ItemKind
from faultgraph_schema.wiring.findings import PART
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, OPEN

# A fault is named after its places of the first of these kinds that it has.
_NAMED_AFTER = (
    ItemKind.BUNDLE,
    ItemKind.EQUIPMENT,
    ItemKind.WIRE,
    ItemKind.PART,
    ItemKind.PLUG,
    ItemKind.PIN,
)
_DECIDED_ON = (ItemKind.WIRE, ItemKind.PART)
_MOST_NAMED = 8
_SYMPTOMS = {
    classes.SHORT: "shorted",
    classes.CROSSED_PINS: "crossed",
    classes.SWAPPED_PLUGS: "swapped",
}
_LEAKING = "leaking"


class ItemAt(NamedTuple):
    kind: ItemKind
    name: str
    # It is one of several places that the readings can't tell apart.
    tied: bool = False


def places_of(failure: Failure, design: Netlist) -> list[ItemAt]:
    """Its finding's places or, where a person has found otherwise, the pins that it failed.

    A real fault that names pins, and no wire or part, is also at the wires that end there.
    """
    if failure.cause == classes.UNDIAGNOSED:
        return []
    found = failure.finding
    agreed = found and found.diagnosis == failure.cause and (failure.whole or not failure.real)
    if found and agreed and found.places:
        tied = found.check is not None
        places = [ItemAt(ItemKind(kind), name, tied) for kind, name in found.places]
    else:
        tied, places = False, [ItemAt(ItemKind.PIN, node) for node in failure.nodes]
    if failure.real and all(place.kind in (ItemKind.PIN, ItemKind.PLUG) for place in places):
        pins = [place.name for place in places if place.kind == ItemKind.PIN]
        places += _wires_at(pins, design, tied=tied)
    return sorted(places)


def _wires_at(pins: Iterable[str], design: Netlist, *, tied: bool) -> Iterator[ItemAt]:
    """A wire is certain where it is alone on a pin. If the pins are tied, that takes both ends."""
    alone: Counter[str] = Counter()
    for pin in (design.position[name] for name in pins if name in design.position):
        conductors = [point - design.pin_count for point in design.links[pin]]
        for conductor in conductors:
            if design.conductor_kinds[conductor] == WIRE:
                alone[design.conductor_names[conductor]] += len(conductors) == 1
    for wire, ends in alone.items():
        yield ItemAt(ItemKind.WIRE, wire, ends < (2 if tied else 1))


def identity(failure: Failure, places: list[ItemAt]) -> Row:
    """What the same fault is known by on another airframe, however that was tested."""
    if not places or failure.cause in classes.OTHER_CAUSES:
        return dict.fromkeys(["name", "places", "symptom"])
    of_part = failure.finding is not None and failure.finding.kind == PART
    order: tuple[ItemKind, ...] = (ItemKind.PART, *_NAMED_AFTER) if of_part else _NAMED_AFTER
    if not failure.real:
        # A dead connector may be tied with a cut bundle, but it is the set-up that is blamed.
        order = (ItemKind.EQUIPMENT, ItemKind.PLUG, *order)
    kind = min((place.kind for place in places), key=order.index)
    names = [place.name for place in places if place.kind == kind]
    symptom = None if kind == ItemKind.PART else _symptom(failure)
    cause = classes.PLAIN_NAMES[failure.cause]
    what = "faulty part" if kind == ItemKind.PART else "leak" if symptom == _LEAKING else cause
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return {
        "name": f"{what} at {', '.join(names[:_MOST_NAMED])}{more}",
        "places": names[:_MOST_NAMED],
        "symptom": symptom,
    }


def _symptom(failure: Failure) -> str | None:
    if failure.cause != classes.DAMAGED_WIRE:
        return _SYMPTOMS.get(failure.cause)
    conducting = [reading for reading in failure.readings if reading.kind in (CONTINUITY, DIODE)]
    if not conducting:
        return _LEAKING
    rows = [row for reading in conducting for row in failure.test.doubts[reading]]
    return "open" if all(row.qualifier == OPEN for row in rows) else None


def as_stored(places: Iterable[ItemAt]) -> list[list[object]]:
    """How each one's key goes on from its revision's, and whether it is tied."""
    return [[f"{place.kind}/{place.name}", place.tied] for place in places]


def entry_rows(state: State) -> Iterator[Row]:
    """Each disposition and each work, with the things that it names or concedes."""
    for entry in state.record.entries:
        if isinstance(entry, Disposition):
            named = [ItemAt(kind, name) for name in entry.items for kind in _DECIDED_ON]
            revision, places = entry.revision, [*named, *_conceded(entry, state)]
        elif isinstance(entry, Work):
            kinds = *_DECIDED_ON, ItemKind.PLUG
            revision, places = state.revision, [ItemAt(k, name) for name in entry.on for k in kinds]
        else:
            continue
        withdrawn = entry.id in state.record.withdrawn
        yield {
            "id": entry.id,
            "withdrawn": withdrawn,
            "revision": revision,
            "places": as_stored(places),
        }


def _conceded(made: Disposition, state: State) -> list[ItemAt]:
    """The pins of the readings that it accepts, and the wires and parts of their fault."""
    pins = sorted({ItemAt(ItemKind.PIN, node) for reading in made.accepts for node in reading.ends})
    for fault in state.faults if made.accepts else ():
        for failure in fault.failures:
            if failure.real and not made.accepts.keys().isdisjoint(failure.readings):
                its = places_of(failure, state.record.designs[failure.test.revision])
                return pins + [place for place in its if place.kind in _DECIDED_ON]
    return pins
