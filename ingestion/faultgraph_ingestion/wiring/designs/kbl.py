"""KBL 2.3 and 2.4 harness exports.

A connection ends at contact points, each of which lies in a cavity of a connector or of a box.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from faultgraph_ingestion.wiring.cells.pins import ONLY_PIN
from faultgraph_ingestion.wiring.designs import wire_facts
from faultgraph_ingestion.wiring.designs.draft import Plug, Position, WireFacts
from faultgraph_ingestion.wiring.designs.harness import DrawnHarness, Pin
from faultgraph_ingestion.wiring.designs.kbl_file import Modules, load_kbl, text_of
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import SPLICE
from faultgraph_schema.wording import some

_CONNECTORS = ("Connector_occurrence", "Component_box_occurrence")
_CAVITIES = ("Cavities", "Component_cavities")
_WIRING_PARTS = (*_CONNECTORS, "General_wire_occurrence")
# By a unit's SI name, prefix and dimension, or else by its own name.
_UNITS = {
    "metre": "m",
    "metre centi": "cm",
    "metre milli": "mm",
    "metre milli square": wire_facts.SQUARE_MM,
    **dict.fromkeys(["millimetre", "millimeter"], "mm"),
    **dict.fromkeys(["mm2", "mm²", "mm^2", "qmm"], wire_facts.SQUARE_MM),
}
_SI_FIELDS = ("Si_unit_name", "Si_prefix", "Si_dimension")
_SIZES = (wire_facts.AWG, wire_facts.SQUARE_MM)
_MATERIAL = "Material_information/Material_key"
_NO_END = "no end"
_MILLIMETRES_PER_METRE = 1000


def read_kbl(path: Path, report: FileReport, configurations: Sequence[str] = ()) -> DrawnHarness:
    root = load_kbl(path)
    report.form = "KBL harness"
    return _KblReader(root, DrawnHarness(path, report)).read(configurations)


class _KblReader:
    def __init__(self, root: Element, harness: DrawnHarness) -> None:
        self.root, self.harness = root, harness
        self.by_id = {key: element for element in root.iter() if (key := element.get("id"))}
        self.contacts: dict[str, list[Pin]] = {}
        # The pin of each cavity that holds a wire, by the cavity's id.
        self.pins: dict[str, Pin] = {}
        # The cable of each core, by their ids.
        self.cables = {
            core.get("id", ""): cable.get("id", "")
            for cable in root.iter("General_wire_occurrence")
            for core in cable.iter("Core_occurrence")
        }
        self.routings = {text_of(one, "Routed_wire"): one for one in root.iter("Routing")}
        uses: Counter[str] = Counter()
        # Each segment's name, by its id.
        self.segments = {
            segment.get("id", ""): _numbered(text_of(segment, "Id") or segment.get("id", ""), uses)
            for segment in root.findall("Segment")
        }
        self.routing_nodes = {
            component: node
            for node in root.findall("Node")
            for component in text_of(node, "Referenced_components").split()
        }

    def read(self, configurations: Sequence[str]) -> DrawnHarness:
        parts = [part for harness in self.root.findall("Harness") for part in harness]
        report, on_boxes, repeated = self.harness.report, set(), []
        plug_uses: Counter[str] = Counter()
        for part in parts:
            if part.tag in _CONNECTORS and text_of(part, "Usage").lower() == _NO_END:
                self.contacts |= {point.get("id", ""): [] for point in part.iter("Contact_points")}
                report.count("wires cut off with no terminal")
            elif part.tag in _CONNECTORS:
                name = _numbered(text_of(part, "Id") or part.get("id", ""), plug_uses)
                self._add_connector(name, part)
                if name != (text_of(part, "Id") or name):
                    repeated.append(name)
                if part.tag == "Component_box_occurrence":
                    on_boxes.add(name)

        wire_uses: Counter[str] = Counter()
        owners = {
            connection: [connection.get("id", ""), wire, self.cables.get(wire, "")]
            for connection in parts
            if connection.tag == "Connection"
            for wire in [text_of(connection, "Wire")]
        }
        built = Modules(self.root, owners, self.harness).effectivities(configurations)
        for connection, serials in built.items():
            ends = list(self._ends(connection))
            name = text_of(self._linked(connection, "Wire"), "Wire_number") or text_of(
                connection, "Id"
            )
            self.harness.connect(
                _numbered(name or connection.get("id", ""), wire_uses),
                ends,
                self._facts(connection, serials),
            )
            report.count(
                "connections to a component box", any(plug in on_boxes for plug, _ in ends)
            )
        self._join_mated_pins()

        if repeated:
            report.warnings.append(f"connectors that share a name are kept apart: {some(repeated)}")
        others = Counter(
            part.tag.removesuffix("_occurrence").replace("_", " ").lower()
            for part in parts
            if part.tag.endswith("_occurrence") and part.tag not in _WIRING_PARTS
        )
        if others:
            listed = ", ".join(f"{kind} ({count})" for kind, count in others.items())
            report.notes.append(f"skipped parts that are neither connectors nor wires: {listed}")
        if on_boxes:
            report.notes.append(
                "skipped the paths inside component boxes, through fuses and relays"
            )
        return self.harness

    def _linked(self, element: Element | None, tag: str) -> Element | None:
        return self.by_id.get(text_of(element, tag))

    def _facts(self, connection: Element, serials: str) -> WireFacts:
        wire, route = self._linked(connection, "Wire"), self._route(connection)
        if wire is None:
            return WireFacts(effectivity=serials, bundles=route)
        kind = self._linked(wire, "Part")
        cable = self.by_id.get(self.cables.get(wire.get("id", ""), ""))
        area = None if kind is None else kind.find("Cross_section_area")
        unit = self._unit(area)
        lengths = (
            wire_facts.metres(text_of(length, "Value_component"), self._unit(length))
            for length in wire.findall("Length_information/Length_value")
        )
        # A core's material is given for its cable.
        material = text_of(kind, _MATERIAL) or text_of(self._linked(cable, "Part"), _MATERIAL)
        return WireFacts(
            wire_facts.gauge(text_of(area, "Value_component"), unit if unit in _SIZES else None),
            min(filter(None, lengths), default=None),
            wire_facts.material(material),
            serials,
            route,
        )

    def _unit(self, amount: Element | None) -> str:
        unit = self._linked(amount, "Unit_component")
        in_si = " ".join(filter(None, (text_of(unit, tag) for tag in _SI_FIELDS)))
        name = (in_si or text_of(unit, "Unit_name")).lower()
        return wire_facts.AWG if "awg" in name else _UNITS.get(name, name)

    def _route(self, connection: Element) -> tuple[str, ...]:
        """The names of the segments that it runs in, in their order along it."""
        listed = text_of(self.routings.get(connection.get("id", "")), "Segments").split()
        ends = {
            key: {text_of(self.by_id[key], "Start_node"), text_of(self.by_id[key], "End_node")}
            for key in listed
            if key in self.segments
        }
        return tuple(self.segments[key] for key in _end_to_end(ends))

    def _add_connector(self, name: str, connector: Element) -> None:
        is_splice = text_of(connector, "Usage").lower() == SPLICE
        kind = SPLICE if is_splice else text_of(self._linked(connector, "Part"), "Part_number")
        self.harness.plugs[name] = Plug(kind or None, self._position(name, connector))

        cavities = [
            (text_of(self._linked(group, "Part"), "Id") or str(place), cavity)
            for place, group in enumerate(connector, 1)
            for cavity in group.iter()
            if cavity.tag in _CAVITIES
        ]
        numbers = {
            cavity.get("id"): (
                group,
                text_of(self._linked(cavity, "Part"), "Cavity_number") or str(n),
            )
            for n, (group, cavity) in enumerate(cavities, 1)
        }
        contacted = {
            point.get("id", ""): text_of(point, "Contacted_cavity").split()
            for point in connector.iter("Contact_points")
        }
        used = {cavity for listed in contacted.values() for cavity in listed}
        # A box's fuse and relay sockets repeat the numbers of the cavities that they lie over.
        uses = Counter(
            numbers[cavity.get("id")][1]
            for _, cavity in cavities
            if cavity.tag == "Cavities" or cavity.get("id") in used
        )
        has_inserts = connector.tag == "Connector_occurrence" and self._has_inserts(connector)
        pin_uses: Counter[str] = Counter()
        pins = {
            key: _numbered(f"{group}.{n}" if has_inserts or uses[n] > 1 else n, pin_uses)
            for key, (group, n) in numbers.items()
            if key in used
        }
        self.pins |= {key: (name, pin) for key, pin in pins.items() if key and not is_splice}
        for point, listed in contacted.items():
            if is_splice:
                self.contacts[point] = [(name, ONLY_PIN)]
            elif listed and all(cavity in pins for cavity in listed):
                self.contacts[point] = [(name, pins[cavity]) for cavity in listed]
        unused = sum(
            cavity.tag == "Cavities" and cavity.get("id") not in used for _, cavity in cavities
        )
        self.harness.report.count("empty cavities skipped", unused)

    def _has_inserts(self, connector: Element) -> bool:
        """Whether its housing has slots that each start their cavities' numbers again."""
        housing = self._linked(connector, "Part")
        slots = [] if housing is None else housing.findall("Slots")
        numbers = [{text_of(c, "Cavity_number") for c in slot.iter("Cavities")} for slot in slots]
        return sum(map(len, numbers)) > len(set().union(*numbers))

    def _join_mated_pins(self) -> None:
        pairs = {
            tuple(sorted([self.pins[one], self.pins[two]]))
            for one, two in self._mated_cavities()
            if one in self.pins and two in self.pins
        }
        for one, other in sorted(pairs):
            self.harness.mate(one, other)
        self.harness.report.count("mated pins", len(pairs))

    def _mated_cavities(self) -> Iterator[tuple[str, str]]:
        """Where only two slots are said to mate, their cavities do so by number."""
        for slot in self.root.iterfind("Harness//Slots"):
            stated = [
                (cavity.get("id", ""), other)
                for cavity in slot.iter("Cavities")
                for other in text_of(cavity, "Mated_cavities").split()
            ]
            yield from stated
            for key in text_of(slot, "Mated_slots").split():
                mate = self.by_id.get(key)
                if not stated and mate is not None and mate.find(".//Mated_cavities") is None:
                    ours, theirs = self._cavities_by_number(slot), self._cavities_by_number(mate)
                    yield from ((ours[n], theirs[n]) for n in ours.keys() & theirs.keys() - {""})

    def _cavities_by_number(self, slot: Element) -> dict[str, str]:
        return {
            text_of(self._linked(cavity, "Part"), "Cavity_number"): cavity.get("id", "")
            for cavity in slot.iter("Cavities")
        }

    def _position(self, name: str, connector: Element) -> Position | None:
        point = self._linked(connector.find("Placement"), "Cartesian_point")
        if point is None:
            point = self._linked(self.routing_nodes.get(connector.get("id", "")), "Cartesian_point")
        if point is None:
            return None
        try:
            # A drawing's points have two coordinates.
            x, y, z, *_ = [float(axis.text or "") for axis in point.findall("Coordinates")] + [0.0]
        except ValueError:
            x = y = z = math.nan
        if not math.isfinite(x + y + z):
            problem = (
                f"the position of '{name}' (point '{point.get('id')}') isn't two or three numbers"
            )
            raise InputError(problem, file=str(self.harness.path))
        x, y, z = (round(axis / _MILLIMETRES_PER_METRE, 9) for axis in (x, y, z))
        return x, y, z

    def _ends(self, connection: Element) -> Iterator[Pin]:
        for extremity in connection.findall("Extremities"):
            point = text_of(extremity, "Contact_point")
            if point in self.contacts:
                yield from self.contacts[point]
            elif point in self.by_id and not self._names_missing_cavity(self.by_id[point]):
                self.harness.report.warnings.append(
                    f"skipped an end of connection '{text_of(connection, 'Id')}', which lies in no "
                    "cavity of a connector or box"
                )
            else:
                raise InputError(
                    f"connection '{text_of(connection, 'Id')}' ends at contact point '{point}', "
                    "which is missing from the file, or whose cavity is",
                    file=str(self.harness.path),
                )

    def _names_missing_cavity(self, point: Element) -> bool:
        return any(key not in self.by_id for key in text_of(point, "Contacted_cavity").split())


def _end_to_end(ends: dict[str, set[str]]) -> list[str]:
    """Segments, given with their two nodes, as one path. As listed, if they make none."""
    at_node = defaultdict(list)
    for segment, nodes in ends.items():
        for node in nodes:
            at_node[node].append(segment)
    tips = [node for node, segments in at_node.items() if len(segments) == 1]
    if len(tips) != 2 or any(len(segments) > 2 for segments in at_node.values()):
        return list(ends)
    path: dict[str, None] = {}
    node = tips[0]
    while onward := [segment for segment in at_node[node] if segment not in path]:
        path[onward[0]] = None
        node = min(ends[onward[0]] - {node}, default=node)
    return list(path if len(path) == len(ends) else ends)


def _numbered(name: str, uses: Counter[str]) -> str:
    """A name's second use is `name#2`."""
    uses[name] += 1
    return name if uses[name] == 1 else f"{name}#{uses[name]}"
