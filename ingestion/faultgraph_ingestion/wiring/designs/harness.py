"""A harness design file's connectors and wires, and how several files become one topology."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from faultgraph_ingestion.tables.files import without_gz
from faultgraph_ingestion.wiring.designs.draft import NO_FACTS, Draft, Edge, Plug, WireFacts
from faultgraph_ingestion.wiring.designs.parts_table import STUD, kind_of
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.parts import MATE
from faultgraph_schema.wiring.tables import SPLICE
from faultgraph_schema.wording import some

# A connector's name and one of its pins.
Pin = tuple[str, str]


@dataclass
class DrawnHarness:
    """Names in it are local to its file."""

    path: Path
    report: FileReport
    plugs: dict[str, Plug] = field(default_factory=dict)
    # Its wires, which may come in pieces of one name, and its mates. A mate with no pins is of all
    # the like-named pins of two plugs.
    edges: list[Edge[Pin]] = field(default_factory=list)
    # The connectors and cables that a library defines, and that other files may use too.
    borrowed: set[str] = field(default_factory=set)
    # Those of them that another harness file defines, which makes the two files one harness.
    continued: set[str] = field(default_factory=set)
    unknown_configurations: set[str] = field(default_factory=set)

    def connect(self, wire: str, ends: Sequence[Pin], facts: WireFacts = NO_FACTS) -> None:
        shapes = {0: "connections skipped for having no end", 1: "one-ended connections"}
        many = "two-ended connections" if len(ends) == 2 else "connections with more ends"
        self.report.count(shapes.get(len(ends), many))
        if ends:
            self.edges.append(Edge(wire, tuple(ends), facts))

    def mate(self, one: Pin, other: Pin) -> None:
        self.edges.append(Edge("", (one, other), kind=MATE))

    @cached_property
    def wires(self) -> dict[str, Edge[Pin]]:
        """Each wire with all its ends, once the file is read."""
        wires: dict[str, Edge[Pin]] = {}
        for edge in (edge for edge in self.edges if edge.kind != MATE):
            earlier = wires[edge.name].ends if edge.name in wires else ()
            wires[edge.name] = edge._replace(ends=(*earlier, *edge.ends))
        return wires


def _count_shared_once(
    harnesses: Sequence[DrawnHarness], plug_uses: Counter[str], wire_uses: Counter[str]
) -> None:
    """A library's part is one part in all files, unless they wire the same pin or the same end."""
    own = {name for harness in harnesses for name in harness.plugs.keys() - harness.borrowed}
    pin_uses: Counter[Pin] = Counter()
    for harness in harnesses:
        pin_uses.update({end for wire in harness.wires.values() for end in wire.ends})
    own |= {plug for (plug, _), uses in pin_uses.items() if uses > 1}
    own -= {name for harness in harnesses for name in harness.continued}
    for plug in plug_uses.keys() - own:
        plug_uses[plug] = 1
    halves = Counter(
        wire
        for harness in harnesses
        for wire, ends, *_ in harness.wires.values()
        if len(ends) == 1 and ends[0][0] not in own and wire.rpartition(":")[0] in harness.borrowed
    )
    for wire, count in halves.items():
        if count == wire_uses[wire] == 2:
            wire_uses[wire] = 1


def add_harnesses(harnesses: Sequence[DrawnHarness], draft: Draft) -> None:
    """A name that several files use gets each file's name in front, as in `wing/J1`."""
    plug_uses = Counter(name for harness in harnesses for name in harness.plugs)
    wire_uses = Counter(name for harness in harnesses for name in harness.wires)
    _count_shared_once(harnesses, plug_uses, wire_uses)
    bundle_uses: Counter[str] = Counter()
    for harness in harnesses:
        bundle_uses.update({name for wire in harness.edges for name in wire.facts.bundles})
    stems = [without_gz(harness.path).stem for harness in harnesses]
    mates: list[list[Pin]] = []
    for harness, stem in zip(harnesses, stems, strict=True):
        if not harness.wires:
            raise InputError("holds no wiring: no connection reaches a pin", file=str(harness.path))
        prefix = (
            stem if stems.count(stem) == 1 else f"{harness.path.parent.name}/{harness.path.name}"
        )
        names = {
            name: f"{prefix}/{name}" if plug_uses[name] > 1 else name for name in harness.plugs
        }
        for name, plug in harness.plugs.items():
            added = draft.add_plug(names[name])
            added.type, added.position = plug.type, plug.position
        for wire in harness.wires.values():
            nodes = tuple(draft.add_node(names[plug], pin) for plug, pin in wire.ends)
            name = f"{prefix}/{wire.name}" if wire_uses[wire.name] > 1 else wire.name
            is_shared = wire.name.rpartition(":")[0] in harness.borrowed
            route = (f"{prefix}/{b}" if bundle_uses[b] > 1 else b for b in wire.facts.bundles)
            facts = replace(wire.facts, bundles=tuple(route))
            draft.add(Edge(name, nodes, facts, is_piece=is_shared))
        mates += [
            [(names[plug], pin) for plug, pin in edge.ends]
            for edge in harness.edges
            if edge.kind == MATE
        ]
        _describe(harness, names, draft)
    _add_mates(mates, draft)


def _describe(harness: DrawnHarness, names: dict[str, str], draft: Draft) -> None:
    report, plugs = harness.report, harness.plugs.values()
    report.counts = {"connectors": len(plugs), **report.counts}
    report.count("splices", sum(plug.type == SPLICE for plug in plugs))
    report.count("connectors with a position", sum(plug.position is not None for plug in plugs))
    wired = {plug for wire in harness.wires.values() for plug, _ in wire.ends}
    report.count("connectors with no wire", len(plugs) - len(wired))
    if shared := [name for name in names.values() if name not in harness.plugs]:
        report.notes.append(f"renamed, since another file has the same name: {some(shared)}")
    if skipped := report.counts.get("connections skipped for having no end"):
        report.warnings.append(f"connections skipped for having no end: {skipped}")
    for name, plug in harness.plugs.items():
        kind = kind_of(plug.type or "")
        if kind not in (None, SPLICE, STUD) and names[name].lower() not in draft.declared:
            report.warnings.append(
                f"{names[name]} is read as a plug. If that {kind} is fitted for the test, "
                "load a table of parts too, with the header Part,Kind and the row "
                f"{names[name]},{kind}"
            )


def _add_mates(mates: list[list[Pin]], draft: Draft) -> None:
    """Only pins that have wires on both sides: a plug that meets a device stays a test point."""
    pins = defaultdict(list)
    for plug, pin in draft.node_at:
        pins[plug].append(pin)
    for (plug, pin), (other, its_pin) in mates:
        for one, two in [(pin, its_pin)] if pin else zip(pins[plug], pins[plug], strict=True):
            if (plug, one) in draft.node_at and (other, two) in draft.node_at:
                ends = draft.node_at[plug, one], draft.node_at[other, two]
                draft.add(Edge("/".join(sorted([plug, other])), ends, kind=MATE))
