"""Candidates of damage: breaks and bad crimps, leaks, and shorts between nets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np

from faultgraph_models.wiring.circuit import odds
from faultgraph_models.wiring.circuit.branches import Branch, branches
from faultgraph_models.wiring.circuit.clues import Clues
from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Hypothesis, Place
from faultgraph_models.wiring.circuit.odds import cost
from faultgraph_models.wiring.circuit.parts import CLOSED
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, SHORT
from faultgraph_schema.wiring.parts import OPEN_CONTACT

BROKEN, RESISTIVE, TO_MANY = "broken", "resistive", "shorted to many"

# Of the cuts that part several pins from a net, only this many of the best fitting are tried.
_MOST_TRUNKS = 8
_MOST_PAIRED, _MANY_PARTNERS = 6, 8


def breaks(clues: Clues, least_failed: int = 1) -> Iterator[Hypothesis]:
    """Those that would account for at least so many puzzling checks."""
    netlist = clues.netlist
    checks = clues.checks
    puzzling = defaultdict(list)
    for check in clues.continuity:
        if not checks.through[check]:
            puzzling[netlist.net_of[checks.pins[check][0]]].append(check)
    for net, failed in puzzling.items():
        if len(failed) < least_failed:
            continue
        order, found = branches(netlist, net)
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
    position = np.zeros(clues.netlist.pin_count, dtype=int)
    position[order] = np.arange(len(order))
    near, far = position[checks.ends[:, of_net]]
    worth = np.where(checks.outcomes[of_net] == g.GOOD, -1, 1)

    def fit(branch: Branch) -> int:
        inside = [(branch.start <= end) & (end < branch.stop) for end in (near, far)]
        return int(worth[inside[0] != inside[1]].sum())

    return sorted(trunks, key=fit, reverse=True)[:_MOST_TRUNKS]


def _breaks_of(
    clues: Clues, net: int, side: list[int], branch: Branch, outcomes: set[int]
) -> Iterator[Hypothesis]:
    forms = []
    if outcomes - {g.HIGH}:
        forms.append((BROKEN, odds.OPEN_SHARE, 0.98, 0.005))
    if g.HIGH in outcomes:
        forms.append((RESISTIVE, odds.HIGH_SHARE, 0.005, 0.98))
    for form, share, is_open, high in forms:
        fault = Hypothesis(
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


def leaks(clues: Clues) -> Iterator[Hypothesis]:
    for net in clues.nets:
        pins = clues.netlist.net_pins[net]
        yield Hypothesis(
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
    netlist = clues.netlist
    links = {link for pin in pins[:SMALL_NET] for link in netlist.links[pin]}
    return links.pop() - netlist.pin_count if len(links) == 1 else -1


def shorts(clues: Clues) -> Iterator[Hypothesis]:
    netlist = clues.netlist
    reach = clues.state.reach
    pairs = [[reach[pin] for pin in clues.checks.pins[check]] for check in clues.pairs]

    def is_low(pin: int) -> bool:
        return clues.insulation(netlist.net_of[pin]) > g.GOOD

    for suspects in clues.suspects.values():
        low = list(filter(is_low, suspects))
        pairs += [
            [pin, other] for pin in low for other in clues.aircraft.beside[pin] if is_low(other)
        ]
        if len(low) <= _MOST_PAIRED:
            pairs += map(list, combinations(low, 2))
    between = {tuple(sorted(netlist.net_of[pin] for pin in pair)): pair for pair in reversed(pairs)}
    contacts = _open_contacts(clues) if between else {}
    for (net, other), pair in between.items():
        if net != other:
            places, chance = _where_shorted(clues, pair)
            fault = Hypothesis(
                kinds.SHORT_CIRCUIT,
                SHORT,
                tuple(Place(g.NODE, tuple(sorted(place))) for place in places),
                "shorted",
                cost(chance),
                tuple(pair),
                slots=((kinds.SHORT_CIRCUIT, net, other),),
                bridge=(net, other),
            )
            if rows := contacts.get((net, other)):
                fault.kind, fault.form, fault.prior = kinds.PART, CLOSED, cost(odds.LEFT_OPERATED)
                fault.places = tuple(Place(g.LISTED_PART, (row,)) for row in rows)
            yield from clues.showing_or_not(fault, clues.odds.join_shows)


def _open_contacts(clues: Clues) -> dict[tuple[int, int], list[int]]:
    """The rows of the parts whose open contacts lie between two nets."""
    netlist, found = clues.netlist, defaultdict(list)
    parts = netlist.topology.parts
    rows = np.flatnonzero(parts["kind"] == OPEN_CONTACT)
    ends = (
        netlist.net[netlist.places(parts[end].iloc[rows])].tolist() for end in ("node", "other")
    )
    for row, one, other in zip(rows.tolist(), *ends, strict=True):
        found[min(one, other), max(one, other)].append(row)
    return found


def shorted_to_many(clues: Clues) -> Iterator[Hypothesis]:
    """One net that is found joined to far more others than misplaced pins could join it to."""
    netlist, checks = clues.netlist, clues.checks
    partners: dict[int, dict[int, int]] = defaultdict(dict)
    for check in clues.pairs:
        first, second = checks.pins[check]
        for pin, other in ((first, second), (second, first)):
            partners[netlist.net_of[pin]][netlist.net_of[other]] = pin
    taken: set[int] = set()
    for net in sorted(partners, key=lambda net: -len(partners[net])):
        if net in taken or len(partners[net]) < 2 * netlist.net_sizes[net] + _MANY_PARTNERS:
            continue
        nets = {net, *partners[net]}
        taken |= nets
        among = [c for c in clues.pairs if {netlist.net_of[pin] for pin in checks.pins[c]} <= nets]
        low = [checks.first_net + one for one in sorted(nets) if clues.insulation(one) > g.GOOD]
        pin = Counter(partners[net].values()).most_common(1)[0][0]
        yield Hypothesis(
            kinds.SHORT_CIRCUIT,
            SHORT,
            (Place(g.NODE, (pin,)),),
            TO_MANY,
            cost(odds.PIN_SHORTED_TO_MANY),
            (pin,),
            slots=((kinds.SHORT_CIRCUIT, net),),
            struck=(*among, *low),
            leaky=0.95,
        )


def _where_shorted(clues: Clues, pair: list[int]) -> tuple[list[list[int]], float]:
    """Two nets most likely touch where their pins lie side by side, or at least in one plug."""
    netlist, aircraft = clues.netlist, clues.aircraft
    small, large = sorted(
        (netlist.net_of[pin] for pin in pair), key=lambda net: netlist.net_sizes[net]
    )
    pins = netlist.net_pins[small][:SMALL_NET]
    beside = [
        [pin, other]
        for pin in pins
        for other in aircraft.beside[pin]
        if netlist.net_of[other] == large
    ]
    if beside:
        return beside, odds.NEIGHBOURS_SHORTED * len(beside)
    plugs = [(pin, aircraft.plug_pins(aircraft.plug_of[pin])) for pin in pins]
    shared = [
        [pin, other] for pin, plug in plugs for other in plug if netlist.net_of[other] == large
    ]
    if shared:
        return shared[:4], odds.FAR_NETS_SHORTED + odds.ANY_TWO_SHORTED / len(plugs[0][1])
    return [pair], odds.FAR_NETS_SHORTED
