"""A design's requirements against the evidence for them. What isn't shown is owed."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from faultgraph_rules.wiring.design.breakers import poles
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.design.proofs import part_checks, unprovable
from faultgraph_rules.wiring.proof.apart import not_shown_apart
from faultgraph_rules.wiring.proof.evidence import Evidence, linked
from faultgraph_rules.wiring.proof.requirements import BREAKER, INSPECTION, PART, REMOVAL, Demands
from faultgraph_rules.wiring.rows import Rows
from faultgraph_schema.wiring.tables import (
    ALL,
    CONTINUITY,
    GROUND,
    HIPOT,
    INSULATION,
    ISOLATION,
)

_NO_PULL = "no two pins that the tester reaches are parted by pulling it"


class Owed(NamedTuple):
    """A requirement that has no evidence, and the reading that would give it."""

    requirement: str
    node: str | None = None
    other: str | None = None
    kind: str | None = None
    against: str | None = None
    # The wire or part, where it is one's.
    item: str | None = None
    # For isolation: how many nets it may touch, and a pin of one of them.
    nets: int = 0
    neighbour: str | None = None
    # For an inspection: why no reading can show it.
    why: str | None = None
    # The part that is pulled for the reading.
    operated: str | None = None


@dataclass(frozen=True, eq=False)
class Shown:
    """One kind of requirement: the pins that it is about, and those of them that lack evidence."""

    requirement: str
    pins: np.ndarray
    lacking: np.ndarray
    owed: list[Owed]


def prove(
    design: Netlist,
    demands: Demands,
    evidence: Sequence[Evidence],
    inspected: Collection[str] = (),
) -> list[Shown]:
    """Continuity, parts, breakers and inspections are always required, and the rest on demand."""

    def anywhere(masks: Iterable[np.ndarray]) -> np.ndarray:
        return np.logical_or.reduce([np.zeros(len(design.pins), bool), *masks])

    continuous = anywhere(test.continuous for test in evidence)
    joined, wired = design.has_far_end, design.wired
    if _leaves_wires_out(design.whole, evidence):
        joined = wired = design.reachable
    live = wired & ~design.grounded

    shown = [_joined(design, joined, continuous, evidence)]
    if part_checks(design):
        shown.append(_parts(design, evidence))
    if INSULATION in demands.kinds:
        insulated = anywhere(test.insulated for test in evidence)
        shown.append(_each_net(design, INSULATION, GROUND, live, insulated))
    if ISOLATION in demands.kinds:
        shown.append(_apart(design, wired, evidence, demands.zones))
    if HIPOT in demands.kinds:
        withstands = anywhere(test.withstands for test in evidence)
        shown.append(_each_net(design, HIPOT, ALL, live, withstands))
    if poles(design):
        shown.append(_breakers(design, evidence, inspected))
    if demands.removed:
        shown.append(_removed(design, demands.removed, evidence))
    if unprovable(design):
        shown.append(_inspected(design, inspected))
    return shown


def kinds_read(rows: Rows) -> set[str]:
    """The kinds of test that these readings make an airframe owe, where none are stated."""
    return {kind for kind in (INSULATION, HIPOT) if (rows["kind"] == kind).any()}


def _leaves_wires_out(design: Netlist, evidence: Sequence[Evidence]) -> bool:
    """It does if it joins nothing, or if continuity passed at a pin that it joins to nothing."""
    shared = (np.bincount(design.group)[design.group] > 1) | design.grounded
    alone = design.reachable & ~shared
    joins_nothing = not design.has_far_end.any() and design.topology.parts.empty
    return bool(joins_nothing or any((test.continuous & alone).any() for test in evidence))


def _joined(
    design: Netlist, pins: np.ndarray, continuous: np.ndarray, evidence: Sequence[Evidence]
) -> Shown:
    """A to B and C to D don't show that B meets C: a net's pins must come out as one piece."""
    piece = linked(design, [test.links for test in evidence])
    size = np.bincount(piece, design.reachable)[piece]
    # Each net's pin of its largest piece; of two as large, one that was read.
    order = np.lexsort((~continuous, -size, ~design.reachable, design.net))
    main = order[np.unique(design.net[order], return_index=True)[1]][design.net]
    lacking = pins & ((piece != piece[main]) | ~continuous)

    names = design.pins.tolist()
    owed = [
        Owed(CONTINUITY, names[a], names[b], CONTINUITY)
        for a, b in (_fewest_links(design, piece, main, lacking) if lacking.any() else ())
    ]
    for pin in np.flatnonzero(lacking & ~design.has_far_end):
        owed.append(Owed(CONTINUITY, names[pin], None, CONTINUITY))
    return Shown(CONTINUITY, pins, lacking, owed)


def _fewest_links(
    design: Netlist, piece: np.ndarray, main: np.ndarray, lacking: np.ndarray
) -> list[list[int]]:
    """Along single wires where that serves, since a failure there names the wire."""
    links = np.hstack([design.wire_ends, [main[lacking], np.flatnonzero(lacking)]])
    pieces, first = np.unique(np.sort(piece[links], axis=0), axis=1, return_index=True)
    # A link weighs its place in the list, so the lightest tree takes the earliest links.
    weights = coo_array((first + 1, tuple(pieces)), shape=(piece.max() + 1,) * 2)
    return links.T[np.sort(minimum_spanning_tree(weights).data).astype(int) - 1].tolist()


def _parts(design: Netlist, evidence: Sequence[Evidence]) -> Shown:
    rows = part_checks(design)
    owed = [
        Owed(PART, node, other, kind, None if other else GROUND, part)
        for part, node, other, kind in rows
        if not any(test.shows_through(node, other, kind) for test in evidence)
    ]
    pins = design.marked([end for row in rows for end in row[1:3] if end])
    lacking = design.marked([end for part in owed for end in (part.node, part.other) if end])
    return Shown(PART, pins, lacking, owed)


def _each_net(
    design: Netlist, kind: str, against: str, pins: np.ndarray, shown: np.ndarray
) -> Shown:
    lacking = pins & ~shown
    first = np.flatnonzero(lacking)[np.unique(design.net[lacking], return_index=True)[1]]
    owed = [Owed(kind, pin, None, kind, against) for pin in design.pins[first]]
    return Shown(kind, pins, lacking, owed)


def _apart(
    design: Netlist, pins: np.ndarray, evidence: Sequence[Evidence], zones: Sequence[np.ndarray]
) -> Shown:
    owed, names = [], design.pins.tolist()
    for pin, other, nets in not_shown_apart(design, pins, evidence, zones):
        owed.append(Owed(ISOLATION, names[pin], None, ISOLATION, ALL, None, nets, names[other]))
    lacking = design.whole_nets(design.marked([one.node for one in owed if one.node]))
    return Shown(ISOLATION, pins, lacking, owed)


def _breakers(design: Netlist, evidence: Sequence[Evidence], inspected: Collection[str]) -> Shown:
    """Each owes a reading with it pulled, or an inspection."""
    pulled = set().union(*(test.pulled for test in evidence))
    waiting = [
        pole
        for pole in poles(design)
        if pole.part not in inspected
        and (pole.part, design.point_ohmic[design.position[pole.terminal]]) not in pulled
    ]
    owed = [
        Owed(BREAKER, node, other, ISOLATION, item=part, operated=part)
        if node
        else Owed(INSPECTION, item=part, why=_NO_PULL)
        for part, _, node, other in waiting
    ]
    pins = design.marked([pole.terminal for pole in poles(design)])
    return Shown(BREAKER, pins, design.marked([pole.terminal for pole in waiting]), owed)


def _removed(
    design: Netlist, ends: Sequence[tuple[str, str]], evidence: Sequence[Evidence]
) -> Shown:
    """A wire that a revision took out may still be there."""
    waiting = [pair for pair in ends if not any(test.keeps_apart(*pair) for test in evidence)]
    owed = [Owed(REMOVAL, node, other, ISOLATION) for node, other in waiting]
    pins, lacking = (design.marked([pin for pair in of for pin in pair]) for of in (ends, waiting))
    return Shown(REMOVAL, pins, lacking, owed)


def _inspected(design: Netlist, inspected: Collection[str]) -> Shown:
    items = [(item, why, nodes) for item, (why, nodes) in unprovable(design).items()]
    waiting = [(item, why, nodes) for item, why, nodes in items if item not in inspected]
    owed = [Owed(INSPECTION, item=item, why=why) for item, why, _ in waiting]
    pins = design.marked([node for *_, nodes in items for node in nodes])
    return Shown(INSPECTION, pins, design.marked([n for *_, ns in waiting for n in ns]), owed)


def all_owed(shown: Iterable[Shown]) -> list[Owed]:
    return [owed for kind in shown for owed in kind.owed]
