"""Candidates of the tester's connectors and leads in the wrong places."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, pairwise

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.clues import Clues, rings
from faultgraph_models.wiring.circuit.hypothesis import Hypothesis, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_models.wiring.circuit.wide import DEAD_OPEN, is_dead
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import SWAPPED_PLUGS, TESTER_CONNECTION

# The least share of lost pins that suggests a lead on the wrong plug.
_SWAPPED_SHARE = 0.6
# Among more than this many that failed alike, only neighbours are paired.
_MOST_PAIRED = 8


def swapped_connectors(clues: Clues) -> Iterator[Hypothesis]:
    aircraft = clues.aircraft
    dead = [at for at, channels in enumerate(aircraft.channels) if is_dead(clues, channels)]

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
        channels = (*aircraft.channels[pair[0]], *aircraft.channels[pair[1]])
        # The hook-up doesn't say which channel lies where, so which ones meet isn't predicted.
        fault = Hypothesis(
            kinds.SWAPPED_CONNECTORS,
            TESTER_CONNECTION,
            (Place(g.EQUIPMENT, pair),),
            "swapped",
            cost(chance),
            channels,
            slots=tuple((kinds.CONNECTOR, g.EQUIPMENT, at) for at in pair),
            open=0.975,
            high=0.005,
            loose=channels,
            scrambled=True,
        )
        yield from clues.showing_or_not(fault, clues.odds.join_shows)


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
        open=DEAD_OPEN,
    )
    yield from clues.showing_or_not(fault, clues.odds.join_shows)
