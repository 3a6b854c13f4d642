"""Group diagnosed nodes by what caused them.

Each class has its own kind of place: a tester connector, a pair of plugs, a pair of pins, a wire.
Places are picked greedily, the best first, and each takes the failed nodes that it reaches at
either end of their wires. Places that reach the same nodes equally well are named together.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy

from faultgraph_models.wiring.run_view import RunView
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g

# Indexes into FAULTS.
TESTER, SWAP, CROSS, DAMAGE = range(4)

# The log odds by which one place must beat another for the readings to single it out.
_DECISIVE = 3.0
# The share of pins that fail for other reasons, in a typical run.
_BACKGROUND = 0.03
# What one more cause must gain, in log probability, to be worth listing.
_COST_OF_A_CAUSE = 2.5

Place = tuple[int, ...]


@dataclass
class Cause:
    kind: str
    # Indexes of equipment, plugs or nodes, by kind. More than one place means "one of these".
    places: list[Place]
    nodes: set[int]
    # Every node that this cause could have failed or hidden.
    reach: set[int]
    # False where the place is only a part of what the class needs, such as one plug of a pair.
    located: bool = True
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    place: Place
    pins: frozenset[int]
    reach: frozenset[int]


Score = Callable[[_Candidate, set[int]], float]


def group_by_cause(view: RunView, probabilities: np.ndarray) -> list[Cause]:
    """`probabilities` has a row for every node. Each failed node ends in exactly one cause."""
    likeliest = probabilities[view.failed].argmax(axis=1)
    tester, swap, cross, damage = (set(view.failed[likeliest == k].tolist()) for k in range(4))
    causes = [
        *_connectors(view, tester),
        *_plug_swaps(view, swap),
        *_crossings(view, cross),
        *_wires(view, damage),
    ]
    return _without_strays(view, causes, probabilities)


def fault_index(cause: Cause) -> int:
    by_kind = {kinds.PLUG_SWAP: SWAP, kinds.CROSSING: CROSS, kinds.WIRE_DAMAGE: DAMAGE}
    return by_kind.get(cause.kind, TESTER)


def _candidate(view: RunView, place: Iterable[int], pins: np.ndarray) -> _Candidate:
    reach = view.with_far_ends(pins).tolist()
    return _Candidate(tuple(map(int, place)), frozenset(pins.tolist()), frozenset(reach))


def _cover(
    kind: str, candidates: Sequence[_Candidate], unexplained: set[int], score: Score
) -> Iterator[Cause]:
    """Take nodes out of `unexplained`, a place at a time. Scores only fall as it shrinks."""
    reaching: dict[int, list[_Candidate]] = {}
    for candidate in candidates:
        for node in candidate.reach & unexplained:
            reaching.setdefault(node, []).append(candidate)
    queue = [(-score(candidate, unexplained), n) for n, candidate in enumerate(candidates)]
    heapq.heapify(queue)
    while queue:
        _, number = heapq.heappop(queue)
        best = candidates[number]
        nodes, merit = set(best.reach & unexplained), score(best, unexplained)
        if not nodes or merit == -np.inf:
            continue
        if queue and merit < -queue[0][0]:
            heapq.heappush(queue, (-merit, number))
            continue
        rivals = [
            rival
            for rival in reaching[min(nodes)]
            if rival is not best
            and nodes <= rival.reach
            and score(rival, unexplained) > merit - _DECISIVE
        ]
        equals = [best, *rivals[:3]]
        unexplained -= nodes
        yield Cause(kind, [c.place for c in equals], nodes, set().union(*(c.reach for c in equals)))


def _failing_and_sound(view: RunView, pins: frozenset[int], unexplained: set[int]) -> Place:
    rows = list(pins)
    return len(pins & unexplained), int((view.tested[rows] & ~view.discontinuous[rows]).sum())


def _ends(view: RunView, nodes: set[int]) -> np.ndarray:
    return view.with_far_ends(np.array(sorted(nodes), dtype=int))


def _connectors(view: RunView, unexplained: set[int]) -> Iterator[Cause]:
    def score(candidate: _Candidate, left: set[int]) -> float:
        failing, sound = _failing_and_sound(view, candidate.pins, left)
        share = max(failing / max(failing + sound, 1), _BACKGROUND)
        odds = xlogy(failing, share / _BACKGROUND) + xlogy(sound, (1 - share) / (1 - _BACKGROUND))
        return float(odds)

    touched = sorted(set(view.connector[_ends(view, unexplained)]) - {-1})
    candidates = [_candidate(view, [at], view.channels[at]) for at in touched]
    yield from _cover(kinds.CONNECTOR, candidates, unexplained, score)
    # With no hook-up, the plug is as near as the readings get to the tester.
    yield from _by_plug(view, kinds.CONNECTOR, unexplained, score)


def _plug_swaps(view: RunView, unexplained: set[int]) -> Iterator[Cause]:
    touched = set(view.plug[_ends(view, unexplained)].tolist())
    metres: dict[Place, float] = {
        (plug, other): distance
        for plug, other, distance in zip(
            *view.alike.tolist(), np.nan_to_num(view.alike_metres), strict=True
        )
        if plug < other and (plug in touched or other in touched)
    }
    taken: set[int] = set()

    def score(candidate: _Candidate, left: set[int]) -> float:
        failing, sound = _failing_and_sound(view, candidate.pins, left)
        if taken.intersection(candidate.place):
            return -np.inf
        return 3.0 * failing - 2.5 * sound - 3 * metres.get(candidate.place, 0)

    def mostly_fails(plug: int) -> bool:
        pins = view.plug_pins[plug]
        return 2 * view.discontinuous[pins].sum() >= view.tested[pins].sum()

    def pairs(of: Iterable[Place]) -> list[_Candidate]:
        return [
            _candidate(view, pair, np.concatenate([view.plug_pins[plug] for plug in pair]))
            for pair in of
            if all(map(mostly_fails, pair))
        ]

    for cause in _cover(kinds.PLUG_SWAP, pairs(metres), unexplained, score):
        taken.update(cause.places[0])
        yield cause
    yield from _by_plug(view, kinds.PLUG_SWAP, unexplained, score)


def _by_plug(view: RunView, kind: str, unexplained: set[int], score: Score) -> Iterator[Cause]:
    touched = np.unique(view.plug[_ends(view, unexplained)])
    candidates = [_candidate(view, [plug], view.plug_pins[plug]) for plug in touched]
    for cause in _cover(kind, candidates, unexplained, lambda *given: max(score(*given), -1e9)):
        cause.located = False
        yield cause


def _crossings(view: RunView, unexplained: set[int]) -> Iterator[Cause]:
    suspects = set(_ends(view, unexplained).tolist())
    failing = view.discontinuous | view.leaking
    side_by_side = {
        (min(pin, other), max(pin, other))
        for pin in suspects
        for other in view.neighbours[pin].tolist()
        if failing[other]
    }
    candidates = [_candidate(view, pair, np.array(pair)) for pair in sorted(side_by_side)]
    likeliest = [candidate for candidate in candidates if candidate.pins <= suspects]
    choices = np.zeros(view.size, dtype=int)
    for candidate in likeliest:
        choices[list(candidate.reach)] += 1

    def score(candidate: _Candidate, left: set[int]) -> float:
        pins = list(candidate.pins)
        waiting = sum(pin in left or not left.isdisjoint(view.far_ends[pin]) for pin in pins)
        # A pin with no other possible partner goes first, so a row of four pairs off properly.
        return 100.0 * waiting - float(choices[pins].min())

    yield from _cover(kinds.CROSSING, likeliest, unexplained, score)
    # Pin names don't always tell which pins touch, so two alone on a plug may be a pair too.
    by_plug: dict[int, list[int]] = {}
    for node in _ends(view, unexplained).tolist():
        by_plug.setdefault(view.plug[node], []).append(node)
    apart = [
        pins for pins in by_plug.values() if len(pins) == 2 and tuple(pins) not in side_by_side
    ]
    candidates += [_candidate(view, pins, np.array(pins)) for pins in apart]
    yield from _cover(kinds.CROSSING, candidates, unexplained, score)
    for cause in _wires(view, unexplained):
        cause.kind, cause.located = kinds.CROSSING, False
        yield cause


def _wires(view: RunView, unexplained: set[int]) -> Iterator[Cause]:
    left = set(unexplained)
    for node in sorted(unexplained):
        if node in left:
            ends = set(_ends(view, {node}).tolist())
            nodes = ends & left
            left -= nodes
            # A two-ended wire is named by both ends. On a net, only the failing branches are.
            named = ends if len(ends) == 2 else nodes
            yield Cause(kinds.WIRE_DAMAGE, [tuple(sorted(named))], nodes, ends)


def _without_strays(view: RunView, causes: list[Cause], probabilities: np.ndarray) -> list[Cause]:
    """Dissolve each small cause whose nodes are nearly as well explained by the others."""
    log_p = np.log(probabilities + 1e-12)
    reaching: dict[int, list[Cause]] = {}
    for cause in causes:
        for node in cause.reach:
            reaching.setdefault(node, []).append(cause)

    for stray in sorted(causes, key=lambda cause: len(cause.nodes)):
        own, moves = fault_index(stray), {}
        for node in stray.nodes:
            # A real fault is never dissolved into a pseudo-fault.
            hosts = [
                host
                for host in reaching[node]
                if host is not stray and host.nodes and (own < CROSS or fault_index(host) >= CROSS)
            ]
            if not hosts:
                break
            moves[node] = hosts[np.argmax(log_p[node, list(map(fault_index, hosts))])]
        else:
            losses = [log_p[n, own] - log_p[n, fault_index(host)] for n, host in moves.items()]
            # The two ends of a wire are one piece of evidence, not two.
            ends = [1 + len(view.far_ends[node]) for node in moves]
            if np.sum(np.divide(losses, ends)) < _COST_OF_A_CAUSE:
                for node, host in moves.items():
                    host.nodes.add(node)
                stray.nodes = set()
    return [cause for cause in causes if cause.nodes]


def shorts(view: RunView) -> Iterator[Cause]:
    """One cause for each pair of nets that conduct when they shouldn't."""
    by_nets: dict[frozenset[int], Cause] = {}
    for pair in view.edges(g.SHORTED).T:
        nets = frozenset(_ends(view, set(pair.tolist())).tolist())
        cause = by_nets.setdefault(nets, Cause(kinds.SHORT_CIRCUIT, [], set(), set(nets)))
        cause.places.append(tuple(pair.tolist()))
        cause.nodes.update(pair.tolist())
    yield from by_nets.values()
