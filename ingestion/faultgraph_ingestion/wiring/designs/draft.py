"""A topology while its files are being read."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import pandas as pd

from faultgraph_ingestion.wiring.cells.pins import node_name
from faultgraph_schema.wiring.parts import DIODE_PART, MATE
from faultgraph_schema.wiring.tables import EQUIPMENT, NODES, PARTS, PLUGS, WIRES, Topology, table

Position = tuple[float, float, float]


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

    def merged(self, other: Self) -> "WireFacts":
        """Of a wire that is listed twice, maybe for other serials."""
        return WireFacts(
            self.gauge or other.gauge,
            self.length_metres or other.length_metres,
            self.material or other.material,
            _either(self.effectivity, other.effectivity),
        )


NO_FACTS = WireFacts()


class Part(NamedTuple):
    part: str
    kind: str
    node: str
    other: str | None
    value: float = math.nan
    tolerance: float = math.nan
    effectivity: str = ""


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
    # Wires that are listed an end at a time, maybe across several tables.
    wire_ends: dict[str, list[str]] = field(default_factory=dict)
    wire_facts: dict[str, WireFacts] = field(default_factory=dict)
    # By lower-case name: the kinds in the table of parts, and the parts that were named without
    # pins, with how many wires have ended there.
    declared: dict[str, str] = field(default_factory=dict)
    without_pins: Counter[str] = field(default_factory=Counter)
    _wires: dict[tuple[str, tuple[str, ...]], WireFacts] = field(default_factory=dict)
    _parts: dict[tuple[str, str, str | None, str], Part] = field(default_factory=dict)

    @property
    def has_wires(self) -> bool:
        return bool(self._wires or self.wire_ends)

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

    def add_wire(self, name: str, ends: Iterable[str], facts: WireFacts = NO_FACTS) -> bool:
        """Add a wire, whose name may be "". False if it was there already."""
        wire = name, tuple(sorted(set(ends)))
        is_new = wire not in self._wires
        self._wires[wire] = facts if is_new else self._wires[wire].merged(facts)
        return is_new

    def add_ends(self, wire: str, ends: Iterable[str], facts: WireFacts = NO_FACTS) -> bool:
        """Add to a wire that is listed an end at a time. False if its ends' effectivity differs."""
        self.wire_ends.setdefault(wire, []).extend(ends)
        earlier = self.wire_facts.setdefault(wire, facts)
        if earlier is not facts:
            self.wire_facts[wire] = earlier.merged(facts)
        return earlier.effectivity == facts.effectivity

    def wired_to(self, node: str) -> list[str]:
        return [end for _, ends in self._wires if node in ends for end in ends if end != node]

    def add_part(self, part: Part) -> bool:
        """False if it was there already, with another kind or value."""
        if part.other and part.kind != DIODE_PART and part.other < part.node:
            part = part._replace(node=part.other, other=part.node)
        earlier = self._parts.setdefault((part.part, part.node, part.other, part.effectivity), part)
        # As text, since no NaN equals another.
        return str(earlier) == str(part)

    def topology(self) -> Topology:
        """The tables, in an order that doesn't depend on that of the files' rows."""
        listed = {
            (name, tuple(sorted(set(ends)))): self.wire_facts.get(name, NO_FACTS)
            for name, ends in self.wire_ends.items()
        }
        # One mate may be declared twice, or be written into the wire list as if it were a wire.
        mates = {
            (p.node, p.other, p.effectivity): p
            for p in sorted(self._parts.values(), key=str)
            if p.kind == MATE
        }
        parts = [*mates.values(), *(part for part in self._parts.values() if part.kind != MATE)]
        mated = {key[:2] for key in mates}
        every_wire = {
            key: facts for key, facts in (self._wires | listed).items() if key[1] not in mated
        }
        uses = Counter(name for name, _ in every_wire)
        wires = []
        for (name, ends), facts in every_wire.items():
            # A name that several wires share is their cable's or their signal's.
            if not name or uses[name] > 1:
                name = f"{name} ({' to '.join(ends)})" if name else " to ".join(ends)
            wires += [{"wire": name, "node": node, **vars(facts)} for node in ends]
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
        )


def _sorted(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    if "effectivity" in frame:
        frame["effectivity"] = frame["effectivity"].mask(frame["effectivity"] == "")
    return frame.sort_values(list(keys), ignore_index=True)


def _either(one: str, other: str) -> str:
    """The serials of both effectivities."""
    return one and other and ",".join(sorted({*one.split(","), *other.split(",")}))
