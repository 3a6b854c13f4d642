"""Candidate faults of the test set-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import log

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.clues import Clues, rings
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import SWAPPED_PLUGS, TESTER_CONNECTION

OFF, ASKEW, DIRTY = "off", "askew", "dirty"

_DEAD_OPEN, _DEAD_HIGH = 0.985, 0.005
# The least shares of lost pins that suggest a poor connector, and a lead on the wrong plug.
_POOR_SHARE, _SWAPPED_SHARE = 0.15, 0.6
# What fewer nets can account for is never put down to a connector. One that fails in part needs
# the second number, unless those are most of it.
_LEAST_NETS, _POOR_NETS = 3, 5
# Among more than this many that failed alike, only neighbours are paired.
_MOST_PAIRED = 8


def dead_equipment(clues: Clues) -> Iterator[Hypothesis]:
    aircraft = clues.aircraft
    dead = [at for at, channels in enumerate(aircraft.channels) if _is_dead(clues, channels)]
    for at in dead:
        place = Place(g.EQUIPMENT, (at,))
        yield _off(kinds.CONNECTOR, place, aircraft.channels[at], clues.odds.connector_off)
    alive = {
        at
        for at, channels in enumerate(aircraft.channels)
        if any(clues.read[pin] for pin in channels) and clues.lost_share(channels) < odds.DEAD_SHARE
    }
    for at, children in enumerate(aircraft.children):
        # A single branch is named itself: nothing points further up than that.
        if sum(bool(aircraft.connectors_under(child)) for child in children) > 1:
            connectors = aircraft.connectors_under(at)
            under = [pin for one in connectors for pin in aircraft.channels[one]]
            if alive.isdisjoint(connectors) and _is_dead(clues, under):
                yield _off(kinds.BOX_DOWN, Place(g.EQUIPMENT, (at,)), under, odds.BOX_DOWN)

    def is_shorted(at: int) -> bool:
        outcomes = [
            clues.insulation(clues.netlist.net_of[channel]) for channel in aircraft.channels[at]
        ]
        return 2 * outcomes.count(g.SHORTED) > len(outcomes)

    shorted = list(filter(is_shorted, dead))[: _MOST_PAIRED // 2]
    chances = dict.fromkeys(combinations(shorted, 2), odds.FAR_CONNECTORS_SWAPPED)
    neighbours = {pair for slots in aircraft.children for pair in pairwise(slots)}
    # Where dead connectors are common, two in a row say nothing of a swap by themselves.
    common = clues.odds.connector_off**2 > 10 * odds.CONNECTORS_SWAPPED
    in_a_row = neighbours.intersection(pairwise(filter(is_shorted, dead) if common else dead))
    chances |= dict.fromkeys(sorted(in_a_row), odds.CONNECTORS_SWAPPED)
    for pair, chance in chances.items():
        channels = [*aircraft.channels[pair[0]], *aircraft.channels[pair[1]]]
        # The hook-up doesn't say which channel lies where, so which ones meet isn't predicted.
        fault = _off(kinds.SWAPPED_CONNECTORS, Place(g.EQUIPMENT, pair), channels, chance)
        fault.slots = tuple((kinds.CONNECTOR, g.EQUIPMENT, at) for at in pair)
        fault.open, fault.scrambled = 0.975, True
        yield from clues.showing_or_not(fault, clues.odds.join_shows)


def poor_connectors(clues: Clues) -> Iterator[Hypothesis]:
    for at, channels in enumerate(clues.aircraft.channels):
        yield from _poor(clues, Place(g.EQUIPMENT, (at,)), channels, odds.CONNECTOR_POOR)


def loose_leads(clues: Clues) -> Iterator[Hypothesis]:
    aircraft = clues.aircraft
    for plug in clues.suspects:
        pins, place = aircraft.plug_pins(plug), Place(g.PLUG, (plug,))
        hooked = sorted({aircraft.connector_of[pin] for pin in pins} - {-1})
        chance = odds.LEAD_OFF if hooked else odds.LEAD_OR_CONNECTOR_OFF
        if _is_dead(clues, pins):
            # A connector that lifts on that plug's side reads the same.
            fault = _off(kinds.CONNECTOR, place, pins, chance)
            fault.places += tuple(Place(g.EQUIPMENT, (at,)) for at in hooked)
            yield fault
        if not hooked:
            yield from _poor(clues, place, pins, chance)


def swapped_leads(clues: Clues) -> Iterator[Hypothesis]:
    aircraft = clues.aircraft

    def failing(plug: int) -> bool:
        return clues.lost_share(aircraft.plug_pins(plug)) >= _SWAPPED_SHARE

    def shape(plug: int) -> tuple[str | None, int]:
        return aircraft.plug_types[plug], len(aircraft.plug_pins(plug))

    found: set[tuple[int, ...]] = set()
    by_shape = defaultdict(list)
    for plug in filter(failing, clues.suspects):
        found.update((plug, other) for other in aircraft.metres_to[plug])
        by_shape[shape(plug)].append(plug)
    for (_, pins), plugs in by_shape.items():
        if pins > 2 and len(plugs) <= _MOST_PAIRED:
            found.update(combinations(plugs, 2))
    seen_on = [
        (aircraft.plug_of[channel], aircraft.plug_of[contact])
        for channel, contact in clues.arrivals
        if aircraft.pin_names[channel] == aircraft.pin_names[contact]
        and aircraft.plug_of[channel] != aircraft.plug_of[contact]
    ]
    found.update(seen_on)
    found = {tuple(sorted(pair)) for pair in found}
    lost_both = {lead: plug for lead, plug in seen_on if failing(lead) and failing(plug)}
    found.update(tuple(ring) for ring in rings(lost_both) if len(ring) == 3)

    for ring in sorted(found):
        if all(map(failing, ring)):
            chance = 1.0
            for plug, other in pairwise(ring):
                far = (
                    odds.FAR_LEADS_SWAPPED
                    if shape(plug) == shape(other)
                    else odds.ODD_LEADS_SWAPPED
                )
                near = aircraft.metres_to[plug].get(other)
                chance *= far if near is None else odds.leads_swapped(near)
            yield from _swap(clues, ring, chance)


def _swap(clues: Clues, ring: tuple[int, ...], chance: float) -> Iterator[Hypothesis]:
    """Each plug's lead is on the next plug. Channels that one of them lacks meet nothing."""
    plugs = [clues.aircraft.plug_pins(plug) for plug in ring]
    pins, fitting = tuple(pin for plug in plugs for pin in plug), min(map(len, plugs))
    if not clues.mostly_read(pins):
        return
    leads = [zip(lead[:fitting], on, strict=False) for lead, on in pairwise([*plugs, plugs[0]])]
    fault = Hypothesis(
        kinds.PLUG_SWAP,
        SWAPPED_PLUGS,
        (Place(g.PLUG, ring),),
        "swapped",
        cost(chance),
        pins,
        slots=tuple((kinds.PLUG_SWAP, plug) for plug in ring),
        leads=tuple(pair for lead in leads for pair in lead),
        loose=tuple(pin for plug in plugs for pin in plug[fitting:]),
        open=_DEAD_OPEN,
    )
    yield from clues.showing_or_not(fault, clues.odds.join_shows)


def _off(kind: str, place: Place, channels: Sequence[int], chance: float) -> Hypothesis:
    return _contact(kind, place, channels, OFF, cost(chance), _DEAD_OPEN, _DEAD_HIGH)


def _poor(clues: Clues, place: Place, channels: list[int], chance: float) -> Iterator[Hypothesis]:
    """Fitted to the channels that no other fault of the set-up accounts for."""
    if clues.lost_share(channels) < _POOR_SHARE or not clues.mostly_read(channels):
        return
    checks, blamed = clues.checks, clues.likelihood.blamed

    def is_elsewhere(channel: int) -> bool:
        fault = blamed[checks.at[channel][0]] if clues.lost[channel] else None
        return fault is not None and len(fault.pins) > 3 and place not in fault.places

    own = [channel for channel in channels if clues.read[channel] and not is_elsewhere(channel)]
    lost = [channel for channel in own if clues.lost[channel]]
    nets = len({clues.netlist.net_of[channel] for channel in lost})
    if nets < max(_LEAST_NETS, min(_POOR_NETS, 0.6 * len(own))) or len(lost) < _POOR_SHARE * len(
        own
    ):
        return
    share = min(max(round(len(lost) / len(own), 1), 0.25), 0.95)
    high = float(checks.high[lost].mean())
    # A connector that fails in one way only leaves a failure of the other way to the wire.
    mixes = {0.005: 0.35, 0.995: 0.35, min(max(round(high, 1), 0.2), 0.8): 0.3 / 3}
    for mix, its_chance in mixes.items():
        if abs(mix - high) < 0.3:
            prior = cost(chance * its_chance) + log(len(own)) / 2
            form = DIRTY if mix > 0.5 else ASKEW
            yield _contact(
                kinds.CONNECTOR, place, channels, form, prior, share * (1 - mix), share * mix
            )


def _contact(
    kind: str,
    place: Place,
    channels: Sequence[int],
    form: str,
    prior: float,
    is_open: float,
    high: float,
) -> Hypothesis:
    pins, slots = tuple(channels), ((kind, place.of, *place.parts),)
    return Hypothesis(
        kind, TESTER_CONNECTION, (place,), form, prior, pins, slots, is_open, high, pins
    )


def _is_dead(clues: Clues, channels: list[int]) -> bool:
    return (
        clues.lost_share(channels) >= odds.DEAD_SHARE
        and clues.mostly_read(channels)
        and len({clues.netlist.net_of[pin] for pin in channels if clues.lost[pin]}) >= _LEAST_NETS
    )
