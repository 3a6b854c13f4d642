"""Candidate faults of the test set-up."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from math import log

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.clues import Clues, rings
from faultgraph_models.wiring.circuit.fault import Fault, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import SWAPPED_PLUGS, TESTER_CONNECTION

OFF, ASKEW, DIRTY = "off", "askew", "dirty"

_DEAD_OPEN, _DEAD_HIGH = 0.985, 0.005
# The least shares of lost pins that suggest a poor connector, and a lead on the wrong plug.
_POOR_SHARE, _SWAPPED_SHARE = 0.15, 0.6
# Fewer failures than this may as well be damage, unless they are most of a connector.
_POOR_CHANNELS = 5
# Among more than this many that failed alike, only neighbours are paired.
_MOST_PAIRED = 8


def dead_equipment(clues: Clues) -> Iterator[Fault]:
    design, dead = clues.design, []
    for at, channels in enumerate(design.channels):
        place = Place(g.EQUIPMENT, (at,))
        if _is_dead(clues, channels):
            dead.append(at)
            yield _off(kinds.CONNECTOR, place, channels, clues.odds.connector_off)
        branches = [child for child in design.children[at] if design.connectors_under(child)]
        # A single branch is named itself: nothing points further up than that.
        if len(branches) > 1:
            under = [pin for one in design.connectors_under(at) for pin in design.channels[one]]
            if _is_dead(clues, under):
                yield _off(kinds.BOX_DOWN, place, under, odds.BOX_DOWN)

    def is_shorted(at: int) -> bool:
        outcomes = [clues.insulation(design.net[channel]) for channel in design.channels[at]]
        return 2 * outcomes.count(g.SHORTED) > len(outcomes)

    shorted = list(filter(is_shorted, dead))[: _MOST_PAIRED // 2]
    chances = dict.fromkeys(combinations(shorted, 2), odds.FAR_CONNECTORS_SWAPPED)
    neighbours = {pair for slots in design.children for pair in pairwise(slots)}
    chances |= dict.fromkeys(neighbours.intersection(pairwise(dead)), odds.CONNECTORS_SWAPPED)
    for pair, chance in chances.items():
        channels = [*design.channels[pair[0]], *design.channels[pair[1]]]
        # The hook-up doesn't say which channel lies where, so which ones meet isn't predicted.
        fault = _off(kinds.SWAPPED_CONNECTORS, Place(g.EQUIPMENT, pair), channels, chance)
        fault.slots = tuple((kinds.CONNECTOR, g.EQUIPMENT, at) for at in pair)
        fault.open, fault.scrambled = 0.975, True
        yield from clues.showing_or_not(fault, clues.odds.join_shows)


def poor_connectors(clues: Clues) -> Iterator[Fault]:
    for at, channels in enumerate(clues.design.channels):
        yield from _poor(clues, Place(g.EQUIPMENT, (at,)), channels, odds.CONNECTOR_POOR)


def loose_leads(clues: Clues) -> Iterator[Fault]:
    for plug in clues.suspects:
        pins, place = clues.design.plug_pins(plug), Place(g.PLUG, (plug,))
        hooked = clues.design.connector[pins[0]] >= 0
        chance = odds.LEAD_OFF if hooked else odds.LEAD_OR_CONNECTOR_OFF
        if _is_dead(clues, pins):
            yield _off(kinds.CONNECTOR, place, pins, chance)
        if not hooked:
            yield from _poor(clues, place, pins, chance)


def swapped_leads(clues: Clues) -> Iterator[Fault]:
    design, view = clues.design, clues.design.view

    def failing(plug: int) -> bool:
        return clues.lost_share(design.plug_pins(plug)) >= _SWAPPED_SHARE

    def shape(plug: int) -> tuple[str | None, int]:
        return view.plug_types[plug], len(design.plug_pins(plug))

    found: set[tuple[int, ...]] = set()
    by_shape = defaultdict(list)
    for plug in filter(failing, clues.suspects):
        found.update((plug, other) for other in design.alike[plug])
        by_shape[shape(plug)].append(plug)
    for (_, pins), plugs in by_shape.items():
        if pins > 2 and len(plugs) <= _MOST_PAIRED:
            found.update(combinations(plugs, 2))
    seen_on = [
        (design.plug[channel], design.plug[contact])
        for channel, contact in clues.arrivals
        if view.pins[channel] == view.pins[contact] and design.plug[channel] != design.plug[contact]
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
                near = design.alike[plug].get(other)
                chance *= far if near is None else odds.leads_swapped(near)
            yield from _swap(clues, ring, chance)


def _swap(clues: Clues, ring: tuple[int, ...], chance: float) -> Iterator[Fault]:
    """Each plug's lead is on the next plug. Channels that one of them lacks meet nothing."""
    plugs = [clues.design.plug_pins(plug) for plug in ring]
    pins, fitting = tuple(pin for plug in plugs for pin in plug), min(map(len, plugs))
    if not clues.mostly_read(pins):
        return
    leads = [zip(lead[:fitting], on, strict=False) for lead, on in pairwise([*plugs, plugs[0]])]
    fault = Fault(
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


def _off(kind: str, place: Place, channels: Sequence[int], chance: float) -> Fault:
    return _contact(kind, place, channels, OFF, cost(chance), _DEAD_OPEN, _DEAD_HIGH)


def _poor(clues: Clues, place: Place, channels: list[int], chance: float) -> Iterator[Fault]:
    """Fitted to the channels that no other fault of the set-up accounts for."""
    if clues.lost_share(channels) < _POOR_SHARE or not clues.mostly_read(channels):
        return
    checks, blamed = clues.checks, clues.likelihood.blamed

    def is_elsewhere(channel: int) -> bool:
        fault = blamed[checks.at[channel][0]] if clues.lost[channel] else None
        return fault is not None and len(fault.pins) > 3 and place not in fault.places

    own = [channel for channel in channels if clues.read[channel] and not is_elsewhere(channel)]
    lost = [channel for channel in own if clues.lost[channel]]
    too_few = len(lost) < max(_POOR_SHARE * len(own), min(_POOR_CHANNELS, 0.6 * len(own)))
    if too_few or not _several_nets(clues, lost):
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
) -> Fault:
    pins, slots = tuple(channels), ((kind, place.of, *place.parts),)
    return Fault(kind, TESTER_CONNECTION, (place,), form, prior, pins, slots, is_open, high, pins)


def _is_dead(clues: Clues, channels: list[int]) -> bool:
    return (
        clues.lost_share(channels) >= odds.DEAD_SHARE
        and clues.mostly_read(channels)
        and _several_nets(clues, [channel for channel in channels if clues.lost[channel]])
    )


def _several_nets(clues: Clues, lost: list[int]) -> bool:
    """What one or two broken nets can account for is never put down to the set-up."""
    return len({clues.design.net[channel] for channel in lost}) > 2
