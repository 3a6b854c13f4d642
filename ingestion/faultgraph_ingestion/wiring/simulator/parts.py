"""Gauges, lengths and parts for a made-up aircraft."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from faultgraph_schema.wiring import parts as kinds
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.tables import Topology

_BUS = "bus"
# How often each is chosen for a bundle, and the letters that its parts' names start with.
_KINDS = {
    kinds.GROUND_STUD: (0.25, "GS"),
    kinds.TERMINAL_BLOCK: (0.15, "TB"),
    kinds.MATE: (0.12, "B"),
    kinds.BREAKER: (0.12, "CB"),
    kinds.FUSE: (0.03, "F"),
    kinds.CLOSED_CONTACT: (0.04, "S"),
    kinds.COIL: (0.09, "K"),
    kinds.LAMP: (0.03, "L"),
    kinds.RESISTOR: (0.04, "R"),
    kinds.DIODE_PART: (0.07, "CR"),
    _BUS: (0.06, "RT"),
}
_OHMS = {kinds.COIL: (90, 280, 650), kinds.LAMP: (18, 45), kinds.RESISTOR: (330, 1000, 4700)}
_GAUGES = ("16 AWG", "20 AWG", "22 AWG", "22 AWG", "24 AWG", "24 AWG", "26 AWG")
# A wire's length, against the straight line between its plugs.
_DETOUR = 1.3


def with_parts(topology: Topology, count: int, rng: np.random.Generator) -> Topology:
    """Lead that many wires through parts. Each of them adds two nodes that no tester reaches."""
    plug = topology.nodes.set_index("node")["plug"]
    points = topology.plugs.set_index("plug").loc[plug, ["x", "y", "z"]].set_axis(plug.index)
    ends = topology.wires.groupby("wire")["node"].agg(list)
    spread = points.loc[topology.wires["node"]].groupby(topology.wires["wire"].to_numpy())
    metres = _DETOUR * np.linalg.norm(spread.max() - spread.min(), axis=1) + 0.5
    facts = pd.DataFrame(
        {"gauge": rng.choice(_GAUGES, len(ends)), "length_metres": metres}, ends.index
    )

    shared = set(topology.wires["node"][topology.wires["node"].duplicated()])
    plain = [wire for wire, pins in ends.items() if len(pins) == 2 and shared.isdisjoint(pins)]
    plug_of, builder = plug.to_dict(), _Builder(ends.to_dict(), rng)
    bundles = [list(w) for _, w in groupby(plain, lambda w: [plug_of[n] for n in builder.ends[w]])]
    for at in rng.permutation(len(bundles)):
        if count > 0:
            count -= builder.add(bundles[at][:count])

    wires = pd.DataFrame(builder.wires, columns=["wire", "node", "was", "share"]).join(
        facts, on="was"
    )
    wires["length_metres"] = (wires["length_metres"] * wires["share"]).round(2)
    nodes = tables.table(tables.NODES, builder.nodes)
    return replace(
        topology,
        plugs=pd.concat(
            [topology.plugs, tables.table(tables.PLUGS, nodes[["plug"]].drop_duplicates())],
            ignore_index=True,
        ),
        nodes=pd.concat([topology.nodes, nodes], ignore_index=True),
        wires=tables.table(tables.WIRES, wires),
        parts=tables.table(tables.PARTS, builder.parts),
    )


class _Builder:
    def __init__(self, ends: dict[str, list[str]], rng: np.random.Generator) -> None:
        self.ends, self.rng, self.made = ends, rng, 0
        self.nodes: list[dict[str, str]] = []
        self.parts: list[dict[str, object]] = []
        self._pieces: list[tuple[str, str, str, float]] = []

    @property
    def wires(self) -> list[tuple[str, str, str, float]]:
        """Each end: its wire, its node, the wire that it was cut from, and its share of that."""
        whole = [(wire, node, wire, 1.0) for wire, pins in self.ends.items() for node in pins]
        return whole + self._pieces

    def add(self, bundle: list[str]) -> int:
        """Put one kind of part on a bundle, and return how many of its wires that took."""
        kind = str(self.rng.choice(list(_KINDS), p=[share for share, _ in _KINDS.values()]))
        self.made += 1
        name = f"{_KINDS[kind][1]}{self.made}"
        if kind == _BUS and len(bundle) > 1:
            self._bus(name, bundle[:2])
            return 2
        if kind == kinds.MATE:
            for pin, wire in enumerate(bundle, 1):
                self._part(name, kind, *self._cut(wire, (f"{name}J", pin), (f"{name}P", pin)))
            return len(bundle)
        if kind == kinds.GROUND_STUD:
            for pin, wire in enumerate(bundle, 1):
                studs = f"{name}A", f"{name}B"
                for stud, node in zip(
                    studs, self._cut(wire, *((s, pin) for s in studs), share=0.1), strict=True
                ):
                    self._part(stud, kind, node)
            return len(bundle)
        pins = self._cut(bundle[0], (name, 1), (name, 2))
        if kind == kinds.TERMINAL_BLOCK:
            for node in pins:
                self._part(name, kind, node)
        elif kind == kinds.DIODE_PART:
            self._part(name, kind, *pins, value=0.65, tolerance=0.15)
        elif kind in kinds.SWITCHING:
            self._part(name, kind, *pins)
        else:
            kind = kinds.RESISTOR if kind == _BUS else kind
            ohms = float(self.rng.choice(_OHMS[kind]))
            self._part(name, kind, *pins, value=ohms, tolerance=ohms / 10)
        return 1

    def _bus(self, name: str, pair: list[str]) -> None:
        """A terminator of 120 Ω at each end, on short leads."""
        for side, terminator in enumerate((f"{name}A", f"{name}B")):
            pins = [self._node(terminator, pin) for pin in (1, 2)]
            for wire, pin in zip(pair, pins, strict=True):
                self._wire(f"{wire}{'AB'[side]}", wire, 0.02, self.ends[wire][side], pin)
            self._part(terminator, kinds.RESISTOR, *pins, value=120, tolerance=6)

    def _cut(self, wire: str, *places: tuple[str, int], share: float = 0.5) -> list[str]:
        pins = [self._node(*place) for place in places]
        for half, end, pin in zip("AB", self.ends.pop(wire), pins, strict=True):
            self._wire(f"{wire}{half}", wire, share, end, pin)
        return pins

    def _wire(self, name: str, was: str, share: float, *nodes: str) -> None:
        self._pieces += [(name, node, was, share) for node in nodes]

    def _node(self, plug: str, pin: int) -> str:
        self.nodes.append({"node": f"{plug}-{pin}", "plug": plug, "pin": str(pin)})
        return f"{plug}-{pin}"

    def _part(
        self, name: str, kind: str, node: str, other: str | None = None, **values: float
    ) -> None:
        self.parts.append({"part": name, "kind": kind, "node": node, "other": other, **values})
