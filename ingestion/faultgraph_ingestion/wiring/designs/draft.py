"""A topology while its files are being read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import pandas as pd

from faultgraph_ingestion.wiring.cells.pins import node_name
from faultgraph_schema.wiring.tables import EQUIPMENT, NODES, PLUGS, WIRES, Topology, table

Position = tuple[float, float, float]


@dataclass
class Plug:
    type: str | None = None
    position: Position | None = None


@dataclass
class Node:
    plug: str
    pin: str
    equipment: str | None = None
    max_resistance_ohms: float | None = None
    min_insulation_ohms: float | None = None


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
    _wires: dict[tuple[str, tuple[str, ...]], None] = field(default_factory=dict)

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

    def add_wire(self, name: str, ends: Iterable[str]) -> bool:
        """Add a wire, whose name may be "". False if it was there already."""
        wire = name, tuple(sorted(set(ends)))
        is_new = wire not in self._wires
        self._wires[wire] = None
        return is_new

    def topology(self) -> Topology:
        """The tables, in an order that doesn't depend on that of the files' rows."""
        listed = ((name, tuple(sorted(set(ends)))) for name, ends in self.wire_ends.items())
        every_wire = self._wires | dict.fromkeys(listed)
        uses = Counter(name for name, _ in every_wire)
        wires = []
        for name, ends in every_wire:
            # A name that several wires share is their cable's or their signal's.
            if not name or uses[name] > 1:
                name = f"{name} ({' to '.join(ends)})" if name else " to ".join(ends)
            wires += [{"wire": name, "node": node} for node in ends]
        plugs = [
            {"plug": name, "type": plug.type, **dict(zip("xyz", plug.position or (), strict=False))}
            for name, plug in self.plugs.items()
        ]
        nodes = [{"node": name, **vars(node)} for name, node in self.nodes.items()]
        equipment = [{"equipment": name, **facts} for name, facts in self.equipment.items()]
        return Topology(
            _sorted(table(EQUIPMENT, equipment), "equipment"),
            _sorted(table(PLUGS, plugs), "plug"),
            _sorted(table(NODES, nodes), "node"),
            _sorted(table(WIRES, wires), "wire", "node"),
        )


def _sorted(frame: pd.DataFrame, *keys: str) -> pd.DataFrame:
    return frame.sort_values(list(keys), ignore_index=True)
