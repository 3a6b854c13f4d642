"""What work on an airframe has disturbed. What was shown of those nets before no longer holds."""

from collections.abc import Collection, Sequence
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
    parts = design.topology.parts
    if parts.empty:
        return nodes_of(readings)
    nets = [design.net[design.marked(reading.ends)] for reading in readings]
    all_nets = [net for ends in nets for net in ends]
    across = [net for ends in nets if len(set(ends)) > 1 for net in ends]
    near, far = (
        design.net[design.places(parts[e].fillna(parts["node"]))] for e in ("node", "other")
    )
    valued = parts["kind"].isin(VALUED).to_numpy()
    in_path = np.where(
        valued, np.isin(near, across) | np.isin(far, across), np.isin(near, all_nets)
    )
    names = parts.loc[in_path & (parts["kind"] != MATE), "part"]
    whole = parts[parts["part"].isin(names)]
    return {*nodes_of(readings), *whole["node"], *whole["other"].dropna()}
