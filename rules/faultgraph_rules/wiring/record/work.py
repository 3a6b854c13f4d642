"""What work on an airframe has disturbed. What was shown of those nets before no longer holds."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.record.events import Record, Work
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.rows import nodes_of
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.times import Span
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.parts import MATE, VALUED
from faultgraph_schema.wording import some


class Disturbance(NamedTuple):
    span: Span
    pins: Collection[str]


def disturbances(record: Record, repairs: Sequence[Repair]) -> list[Disturbance]:
    """By repairs, those that have fallen with their cause too, and by other work."""
    done = [Disturbance(work.done, work.disturbed) for work in record.standing(Work)]
    for repair in repairs:
        pins = {*repair.first.disturbed, *repair.said.disturbed}
        if repair.of_wiring:
            pins |= repair.nodes | pins_repaired(
                repair.readings, record.designs[repair.test.revision]
            )
        done.append(Disturbance(repair.span, pins))
    return done


def disturbed_since(done: Sequence[Disturbance], design: Netlist, span: Span) -> np.ndarray:
    """The nets that may have been worked on after that time."""
    since = [pin for work in done if not work.span.before(span) for pin in work.pins]
    return design.whole_nets(design.marked(since))


def pins_named(design: Netlist, names: Collection[str]) -> list[str]:
    """The pins of these plugs, wires and parts. A pin may be named too."""
    topology = design.topology
    tables = [
        (topology.nodes, "plug", "node"),
        (topology.nodes, "node", "node"),
        (topology.wires, "wire", "node"),
        (topology.parts, "part", "node"),
        (topology.parts, "part", "other"),
    ]
    found = [rows.loc[rows[name].isin(names), [name, pin]].dropna() for rows, name, pin in tables]
    if unknown := sorted({*names}.difference(*(rows.iloc[:, 0] for rows in found))):
        raise NotFoundError(f"This airframe's design has no plug, wire or part {some(unknown)}.")
    return sorted({pin for rows in found for pin in rows.iloc[:, 1]})


def pins_repaired(readings: Collection[Reading], design: Netlist) -> set[str]:
    """Their own pins, and all those of a part that they pass through, which may be replaced.

    A relay's coil and contacts are one part. Of a mate, only one pin is repaired.
    """
    known, names = _parts_of(design), set()
    for reading in readings:
        nets = {design.net_of[design.position[p]] for p in reading.ends if p in design.position}
        for net in nets:
            names |= known.joining[net] | (known.valued[net] if len(nets) > 1 else set())
    return nodes_of(readings).union(*(known.pins[name] for name in names))


class _Parts(NamedTuple):
    pins: defaultdict[str, set[str]]
    # By net: the parts with no resistance that are in it, and those with a value that end on it.
    joining: defaultdict[int, set[str]]
    valued: defaultdict[int, set[str]]


@lru_cache(maxsize=8)
def _parts_of(design: Netlist) -> _Parts:
    found = _Parts(defaultdict(set), defaultdict(set), defaultdict(set))
    parts = design.topology.parts
    columns = parts["part"], parts["kind"], parts["node"], parts["other"].fillna(parts["node"])
    for name, kind, node, other in zip(*(column.tolist() for column in columns), strict=True):
        found.pins[name] |= {node, other}
        near, far = (design.net_of[design.position[pin]] for pin in (node, other))
        if kind in VALUED:
            found.valued[near].add(name)
            found.valued[far].add(name)
        elif kind != MATE:
            found.joining[near].add(name)
    return found
