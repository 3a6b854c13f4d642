"""Candidates of wires in the wrong cavities."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.clues import Clues, rings
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import CROSSED_PINS

CROSSED, ROLLED, MIRRORED, SHIFTED, JUMBLED = "crossed", "rolled", "mirrored", "shifted", "jumbled"

# Among more suspects than this in one plug, only neighbours are paired, unless by a scan.
_MOST_PAIRED = 6
_WHOLE_PLUG_SHARE = 0.6


def whole_plugs(clues: Clues) -> Iterator[Hypothesis]:
    for plug in clues.suspects:
        pins = clues.aircraft.plug_pins(plug)
        if (
            len(pins) > 3
            and clues.lost_share(pins) >= _WHOLE_PLUG_SHARE
            and clues.mostly_read(pins)
        ):
            place = Place(g.PLUG, (plug,))
            yield from _miswire(clues, pins, pins[::-1], MIRRORED, odds.MIRRORED, place)
            for by in (1, -1):
                yield from _miswire(clues, pins, _rolled(pins, by), SHIFTED, odds.SHIFTED, place)


def few_pins(clues: Clues) -> Iterator[Hypothesis]:
    aircraft = clues.aircraft
    lost = clues.lost
    for plug, suspects in clues.suspects.items():
        suspects = [pin for pin in suspects if lost[pin]]
        pairs = {(pin, other) for pin in suspects for other in aircraft.beside[pin] if lost[other]}
        middles = {pin for pair in pairs for pin in pair}
        if 1 < len(suspects) <= _MOST_PAIRED and clues.mostly_read(aircraft.plug_pins(plug)):
            pairs.update(combinations(suspects, 2))
        for pair in sorted({tuple(sorted(pair)) for pair in pairs}):
            yield from _ring(clues, pair)
        for middle in sorted(middles):
            three = [middle, *aircraft.beside[middle]]
            if len(three) == 3 and all(lost[pin] for pin in three):
                yield from _ring(clues, three)
                yield from _ring(clues, three[::-1])


def as_scanned(clues: Clues) -> Iterator[Hypothesis]:
    """The moves that the tester's own findings suggest, whatever their pattern."""
    aircraft = clues.aircraft
    state = clues.state
    held: dict[int, dict[int, int]] = defaultdict(dict)
    for channel, contact in clues.arrivals:
        cavity = state.lead[channel]
        if cavity != contact and aircraft.plug_of[cavity] == aircraft.plug_of[contact]:
            held[aircraft.plug_of[cavity]][cavity] = contact
            yield from _ring(clues, sorted((cavity, contact)))
    for plug, step in held.items():
        for ring in rings(step):
            yield from _ring(clues, ring)
        if len(step) > 5 and step.keys() == set(step.values()):
            # Such as an insert of two rows, mirrored.
            place, chance = Place(g.PLUG, (plug,)), odds.MIRRORED * 0.2 ** len(step)
            yield from _miswire(clues, list(step), list(step.values()), JUMBLED, chance, place)


def _ring(clues: Clues, pins: Sequence[int]) -> Iterator[Hypothesis]:
    """Each cavity holds the next one's contact."""
    aircraft = clues.aircraft
    others = len(aircraft.plug_pins(aircraft.plug_of[pins[0]])) - 1
    in_a_row = (
        sum(other in pins for pin in pins for other in aircraft.beside[pin]) >= 2 * len(pins) - 2
    )
    if len(pins) == 2:
        chance = clues.odds.neighbours_crossed if in_a_row else odds.ANY_TWO_CROSSED / others
    else:
        steps = sum(other in aircraft.beside[pin] for pin, other in pairwise([*pins, pins[0]]))
        rolled = in_a_row and steps >= len(pins) - 1
        chance = (
            odds.ROLLED / (len(pins) - 2) ** 2
            if rolled
            else odds.ROLLED / others ** min(len(pins) - 1, 8)
        )
    place = Place(g.NODE, tuple(sorted(pins)))
    form = CROSSED if len(pins) == 2 else ROLLED
    yield from _miswire(clues, pins, _rolled(pins, 1), form, chance, place)


def _rolled(pins: Sequence[int], by: int) -> list[int]:
    return [*pins[by:], *pins[:by]]


def _miswire(
    clues: Clues,
    cavities: Sequence[int],
    held: Sequence[int],
    form: str,
    chance: float,
    place: Place,
) -> Iterator[Hypothesis]:
    moves = tuple(sorted(move for move in zip(cavities, held, strict=True) if move[0] != move[1]))
    pins = tuple(cavity for cavity, _ in moves)
    slots = tuple((kinds.CROSSING, pin) for pin in pins)
    fault = Hypothesis(
        kinds.CROSSING, CROSSED_PINS, (place,), form, cost(chance), pins, slots, moves=moves
    )
    yield from clues.showing_or_not(fault, clues.odds.miswire_shows)
