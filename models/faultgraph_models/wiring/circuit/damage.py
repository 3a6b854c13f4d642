"""Candidates of damage: breaks and bad crimps, leaks, and shorts between nets."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.branches import Branch, branches
from faultgraph_models.wiring.circuit.clues import Clues
from faultgraph_models.wiring.circuit.design import SMALL_NET
from faultgraph_models.wiring.circuit.fault import Fault, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, SHORT

BROKEN, RESISTIVE = "broken", "resistive"

# Of the cuts that part several pins from a net, only this many of the best fitting are tried.
_MOST_TRUNKS = 8
_MOST_PAIRED = 6


def breaks(clues: Clues, least_failed: int = 1) -> Iterator[Fault]:
    """Those that would account for at least so many puzzling checks."""
    design, checks = clues.design, clues.checks
    puzzling = defaultdict(list)
    for check in clues.continuity:
        if not checks.through[check]:
            puzzling[design.net[checks.pins[check][0]]].append(check)
    for net, failed in puzzling.items():
        if len(failed) < least_failed:
            continue
        order, found = branches(design, net)
        outcomes_at = defaultdict(list)
        for check in failed:
            for pin in set(checks.pins[check]):
                outcomes_at[pin].append(checks.outcome[check])
        leaves = [branch for branch in found if branch.is_leaf(len(order))]
        trunks = [branch for branch in found if not branch.is_leaf(len(order))]
        for branch in [*leaves, *_best_trunks(clues, order, trunks)]:
            side = branch.side(order)
            outcomes = [outcome for pin in side for outcome in outcomes_at.get(pin, ())]
            if len(outcomes) >= least_failed:
                yield from _breaks_of(clues, net, side, branch, set(outcomes))


def _best_trunks(clues: Clues, order: list[int], trunks: list[Branch]) -> list[Branch]:
    if len(trunks) <= _MOST_TRUNKS:
        return trunks
    checks = clues.checks
    of_net = sorted(
        {
            c
            for pin in order
            for c in checks.at[pin]
            if c < checks.first_pair and not checks.through[c]
        }
    )
    position = np.zeros(clues.design.view.size, dtype=int)
    position[order] = np.arange(len(order))
    near, far = position[checks.ends[:, of_net]]
    worth = np.where(checks.outcomes[of_net] == g.GOOD, -1, 1)

    def fit(branch: Branch) -> int:
        inside = [(branch.start <= end) & (end < branch.stop) for end in (near, far)]
        return int(worth[inside[0] != inside[1]].sum())

    return sorted(trunks, key=fit, reverse=True)[:_MOST_TRUNKS]


def _breaks_of(
    clues: Clues, net: int, side: list[int], branch: Branch, outcomes: set[int]
) -> Iterator[Fault]:
    forms = []
    if outcomes - {g.HIGH}:
        forms.append((BROKEN, odds.OPEN_SHARE, 0.98, 0.005))
    if g.HIGH in outcomes:
        forms.append((RESISTIVE, odds.HIGH_SHARE, 0.005, 0.98))
    for form, share, is_open, high in forms:
        fault = Fault(
            kinds.WIRE_DAMAGE,
            DAMAGED_WIRE,
            branch.places,
            form,
            cost(clues.odds.damage * share * branch.length),
            tuple(side),
            slots=((kinds.WIRE_DAMAGE, net, branch.start, branch.stop),),
            open=is_open,
            high=high,
            cut=frozenset(side),
        )
        yield fault
        if clues.insulation(net) > g.GOOD:
            slots, prior = (*fault.slots, (kinds.LEAK, net)), fault.prior + cost(odds.CHAFED_SHARE)
            yield replace(fault, leak=net, slots=slots, prior=prior)


def leaks(clues: Clues) -> Iterator[Fault]:
    for net in clues.nets:
        pins = clues.design.net_pins[net]
        yield Fault(
            kinds.LEAK,
            DAMAGED_WIRE,
            (Place(g.NODE, tuple(pins[:SMALL_NET]), _only_wire(clues, pins)),),
            "leaking",
            cost(odds.LEAK),
            tuple(pins[:1]),
            slots=((kinds.LEAK, net),),
            leak=net,
        )


def _only_wire(clues: Clues, pins: list[int]) -> int:
    design = clues.design
    links = {link for pin in pins[:SMALL_NET] for link in design.links[pin]}
    return links.pop() - design.view.size if len(links) == 1 else -1


def shorts(clues: Clues) -> Iterator[Fault]:
    design, reach = clues.design, clues.state.reach
    pairs = [[reach[pin] for pin in clues.checks.pins[check]] for check in clues.pairs]

    def is_low(pin: int) -> bool:
        return clues.insulation(design.net[pin]) > g.GOOD

    for suspects in clues.suspects.values():
        low = list(filter(is_low, suspects))
        pairs += [[pin, other] for pin in low for other in design.beside[pin] if is_low(other)]
        if len(low) <= _MOST_PAIRED:
            pairs += map(list, combinations(low, 2))
    between = {tuple(sorted(design.net[pin] for pin in pair)): pair for pair in reversed(pairs)}
    for (net, other), pair in between.items():
        if net != other:
            places, chance = _where_shorted(clues, pair)
            fault = Fault(
                kinds.SHORT_CIRCUIT,
                SHORT,
                tuple(Place(g.NODE, tuple(sorted(place))) for place in places),
                "shorted",
                cost(chance),
                tuple(pair),
                slots=((kinds.SHORT_CIRCUIT, net, other),),
                bridge=(net, other),
            )
            yield from clues.showing_or_not(fault, clues.odds.join_shows)


def _where_shorted(clues: Clues, pair: list[int]) -> tuple[list[list[int]], float]:
    """Two nets most likely touch where their pins lie side by side, or at least in one plug."""
    design = clues.design
    small, large = sorted((design.net[pin] for pin in pair), key=lambda net: design.net_sizes[net])
    pins = design.net_pins[small][:SMALL_NET]
    beside = [
        [pin, other] for pin in pins for other in design.beside[pin] if design.net[other] == large
    ]
    if beside:
        return beside, odds.NEIGHBOURS_SHORTED * len(beside)
    plugs = [(pin, design.plug_pins(design.plug[pin])) for pin in pins]
    shared = [[pin, other] for pin, plug in plugs for other in plug if design.net[other] == large]
    if shared:
        return shared[:4], odds.FAR_NETS_SHORTED + odds.ANY_TWO_SHORTED / len(plugs[0][1])
    return [pair], odds.FAR_NETS_SHORTED
