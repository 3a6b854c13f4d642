"""The one builder of a topology. Every form of design hands it edges: wires, and parts.

It merges what is listed twice or an end at a time, names the wires, and makes the tables.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import reduce
from typing import Generic, NamedTuple, Self, TypeVar

import pandas as pd

from faultgraph_ingestion.wiring.cells.pins import node_name
from faultgraph_rules.wiring.design.netlist import WIRE
from faultgraph_schema.wiring.parts import DIODE_PART, MATE
from faultgraph_schema.wiring.tables import (
    BUNDLES,
    EQUIPMENT,
    NODES,
    PARTS,
    PLUGS,
    WIRES,
    Topology,
    table,
)

Position = tuple[float, float, float]
# What an edge ends at: a node's name or, in a drawing whose plugs aren't named yet, a plug's pin.
End = TypeVar("End")


@dataclass
class Plug:
    type: str | None = None
    position: Position | None = None
    access: str | None = None


@dataclass
class Node:
    plug: str
    pin: str
    equipment: str | None = None
    max_resistance_ohms: float | None = None
    min_insulation_ohms: float | None = None
    access: str | None = None
    lead_ohms: float | None = None


@dataclass(frozen=True)
class WireFacts:
    gauge: str | None = None
    length_metres: float | None = None
    material: str | None = None
    # Empty for all serials.
    effectivity: str = ""
    # The stretches that it runs in, in their order along it.
    bundles: tuple[str, ...] = ()

    def merged(self, other: Self) -> "WireFacts":
        """Of a wire that is listed twice, maybe for other serials."""
        if other == self:
            return self
        return WireFacts(
            self.gauge or other.gauge,
            self.length_metres or other.length_metres,
            self.material or other.material,
            _either(self.effectivity, other.effectivity),
            tuple(dict.fromkeys([*self.bundles, *other.bundles])),
        )


NO_FACTS = WireFacts()


class Edge(NamedTuple, Generic[End]):
    """A wire, whose name may be "", or a part. A diode's first end is its anode."""

    name: str
    ends: tuple[End, ...]
    facts: WireFacts = NO_FACTS
    # WIRE, or one of the kinds of part.
    kind: str = WIRE
    value: float = math.nan
    tolerance: float = math.nan
    # Its other ends are listed apart under the same name, maybe in another table.
    is_piece: bool = False


@dataclass
class Draft:
    equipment: dict[str, dict[str, str | None]] = field(default_factory=dict)
    plugs: dict[str, Plug] = field(default_factory=dict)
    nodes: dict[str, Node] = field(default_factory=dict)
    # The tables that list all equipment and all plugs, if there are any.
    equipment_file: str | None = None
    plugs_file: str | None = None
    # Each plug's name, by its lower-case spelling.
    plug_spellings: dict[str, str] = field(default_factory=dict)
    node_at: dict[tuple[str, str], str] = field(default_factory=dict)
    # By lower-case name: the kinds in the table of parts, and the parts that were named without
    # pins, with how many wires have ended there.
    declared: dict[str, str] = field(default_factory=dict)
    without_pins: Counter[str] = field(default_factory=Counter)
    # The wires that are listed an end at a time, by their names.
    pieced: dict[str, list[Edge[str]]] = field(default_factory=dict)
    # The other wires and the parts, by what makes two of them the same.
    _edges: dict[tuple[object, ...], Edge[str]] = field(default_factory=dict)

    @property
    def has_wires(self) -> bool:
        return bool(self.pieced) or any(edge.kind == WIRE for edge in self._edges.values())

    def add_plug(self, name: str) -> Plug:
        self.plug_spellings.setdefault(name.lower(), name)
        return self.plugs.setdefault(name, Plug())

    def known_plug(self, name: str) -> str | None:
        return name if name in self.plugs else self.plug_spellings.get(name.lower())

    def add_node(self, plug: str, pin: str, name: str | None = None) -> str:
        """The node on a pin, made if it is new."""
        if (plug, pin) not in self.node_at:
            name = name or node_name(plug, pin)
            # Pin 2 of plug A-1, and pin 1-2 of plug A.
            while name in self.nodes:
                name += "'"
            self.nodes[name] = Node(plug, pin)
            self.node_at[plug, pin] = name
        return self.node_at[plug, pin]

    def add(self, edge: Edge[str]) -> Edge[str] | None:
        """Add an edge. Returns the earlier one that it repeats, or is another piece of."""
        if edge.is_piece:
            pieces = self.pieced.setdefault(edge.name, [])
            pieces.append(edge)
            return pieces[0] if len(pieces) > 1 else None
        if edge.kind != DIODE_PART:
            edge = edge._replace(ends=tuple(sorted(set(edge.ends))))
        # A part may have another value for other serials.
        key = edge.name, edge.ends, None if edge.kind == WIRE else edge.facts.effectivity
        earlier = self._edges.get(key)
        self._edges[key] = _merged([earlier, edge]) if earlier else edge
        return earlier

    def wired_to(self, node: str) -> list[str]:
        """The far ends of the whole wires on a node."""
        wires = (edge for edge in self._edges.values() if edge.kind == WIRE and node in edge.ends)
        return [end for wire in wires for end in wire.ends if end != node]

    def _wires_and_parts(self) -> tuple[list[Edge[str]], list[Edge[str]]]:
        edges = [*self._edges.values(), *map(_merged, self.pieced.values())]
        # One mate may be declared twice, or be written into the wire list as if it were a wire.
        mates = {
            (edge.ends, edge.facts.effectivity): edge
            for edge in sorted((edge for edge in edges if edge.kind == MATE), key=str)
        }
        mated = {ends for ends, _ in mates}
        wires = {
            (edge.name, edge.ends): edge
            for edge in edges
            if edge.kind == WIRE and edge.ends not in mated
        }
        others = [edge for edge in edges if edge.kind not in (WIRE, MATE)]
        return list(wires.values()), [*mates.values(), *others]

    def topology(self) -> Topology:
        """The tables, in an order that doesn't depend on that of the files' rows."""
        wire_edges, part_edges = self._wires_and_parts()
        uses = Counter(wire.name for wire in wire_edges)
        wires, bundles = [], []
        for name, ends, facts, *_ in wire_edges:
            # A name that several wires share is their cable's or their signal's.
            if not name or uses[name] > 1:
                name = f"{name} ({' to '.join(ends)})" if name else " to ".join(ends)
            wires += [{"wire": name, "node": node, **vars(facts)} for node in ends]
            bundles += [{"wire": name, "bundle": bundle} for bundle in facts.bundles]
        parts = [
            {
                "part": part.name,
                "kind": part.kind,
                **dict(zip(("node", "other"), part.ends, strict=False)),
                "value": part.value,
                "tolerance": part.tolerance,
                "effectivity": part.facts.effectivity,
            }
            for part in part_edges
        ]
        plugs = [
            {"plug": name, "type": plug.type, **dict(zip("xyz", plug.position or (), strict=False))}
            for name, plug in self.plugs.items()
        ]
        nodes = [
            {"node": name, **vars(node), "access": node.access or self.plugs[node.plug].access}
            for name, node in self.nodes.items()
        ]
        equipment = [{"equipment": name, **facts} for name, facts in self.equipment.items()]
        return Topology(
            _sorted(table(EQUIPMENT, equipment), "equipment"),
            _sorted(table(PLUGS, plugs), "plug"),
            _sorted(table(NODES, nodes), "node"),
            _sorted(table(WIRES, wires), "wire", "node"),
            parts=_sorted(table(PARTS, parts), "part", "node", "other"),
            bundles=_sorted(table(BUNDLES, bundles), "wire"),
        )


def _merged(edges: list[Edge[str]]) -> Edge[str]:
    """One edge, from its pieces or from the rows that repeat it."""
    first = edges[0]
    if first.kind != WIRE:
        return first
    ends = tuple(sorted({end for edge in edges for end in edge.ends}))
    return Edge(first.name, ends, reduce(WireFacts.merged, (edge.facts for edge in edges)))


def _sorted(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    if "effectivity" in frame:
        frame["effectivity"] = frame["effectivity"].mask(frame["effectivity"] == "")
    return frame.sort_values(list(keys), kind="stable", ignore_index=True)


def _either(one: str, other: str) -> str:
    """The serials of both effectivities."""
    return one and other and ",".join(sorted({*one.split(","), *other.split(",")}))
