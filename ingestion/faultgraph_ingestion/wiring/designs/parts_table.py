"""The table of parts: terminal blocks, grounds, breakers, mated plugs, resistors and the like."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.tables.numbers import AMBIGUOUS_NUMBER
from faultgraph_ingestion.wiring.cells.columns import Columns, match_columns, name_and_unit
from faultgraph_ingestion.wiring.cells.pins import PinIndex, is_loose_end
from faultgraph_ingestion.wiring.cells.values import (
    AMBIGUOUS,
    has_lost_case,
    ohms_per,
    parse_values,
)
from faultgraph_ingestion.wiring.designs.draft import Draft, Edge, WireFacts
from faultgraph_ingestion.wiring.designs.own_tables import each_row, optional, require
from faultgraph_ingestion.wiring.designs.wire_facts import read_effectivity
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.wiring import parts
from faultgraph_schema.wiring.tables import BLANK, EXACT, NO_ACCESS, SPLICE

# These say what a name in the wire list is, and make no part.
STUD, UNREACHABLE, LOOSE_END = "stud", "unreachable", "loose end"
# It needs its resting state too.
SWITCH = "switch"

_SWITCH = r"(?:relay |switch )?(?:switch|contacts?)"
_WORDS = {
    parts.TERMINAL_BLOCK: r"terminal (?:block|strip|junction|module)|junction (?:block|module)",
    parts.BUS_BAR: r"bus ?bar",
    parts.GROUND_STUD: r"(?:ground|earth|gnd)(?: (?:stud|point|block))?",
    parts.SHIELD: r"shield|screen",
    parts.BREAKER: r"(?:circuit )?breaker|cb",
    parts.FUSE: r"fuse|fusible link",
    parts.MATE: r"mate|mated(?: (?:connectors?|pair|plugs))?|production break",
    **{
        kind: rf"(?:{state}) {_SWITCH}|{_SWITCH} (?:{state})|normally {word}"
        for kind, word, short in (
            (parts.CLOSED_CONTACT, "closed", "nc"),
            (parts.OPEN_CONTACT, "open", "no"),
        )
        for state in [f"(?:normally )?{word}|{short}"]
    },
    SWITCH: _SWITCH,
    parts.RESISTOR: r"resistor|terminator|thermistor|heater|shunt",
    parts.COIL: r"(?:relay )?coil|solenoid",
    parts.LAMP: r"lamp|bulb",
    parts.DIODE_PART: r"diode",
    SPLICE: r"splice",
    STUD: r"stud|(?:ring )?terminal|lug",
    LOOSE_END: r"(?:loose|open|free|no) ends?|not connected",
    UNREACHABLE: r"unreachable|not reachable|no access",
}

HEADERS = {
    "part": ("part", "partname", "partid", "component"),
    "kind": ("kind", "partkind", "parttype", "type"),
    "value": ("value", "nominal", "nominalvalue"),
    "tolerance": ("tolerance", "tol"),
}
_VOLTS = {"": 1, "v": 1, "volt": 1, "volts": 1, "mv": 1e-3}

PartTables = Sequence[tuple[Columns, FileReport]]


def kind_of(text: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:100]).lower()))
    return next((kind for kind, known in _WORDS.items() if re.fullmatch(known, words)), None)


def part_columns(table: Table, options: ReadOptions, *, is_named: bool) -> Columns | None:
    """The table as one of parts, if its name, its header or its kinds say that it is."""
    keys = {header_key(name_and_unit(header)[0]): header for header in reversed(table.columns)}
    own = {ours: next(filter(None, map(keys.get, names)), None) for ours, names in HEADERS.items()}
    if is_named and own["part"] and not own["kind"] and "from" in keys:
        problem = "a table of parts needs a column named Kind, which says what each part is"
        raise table.error(problem, table.header_row)
    if not (own["part"] and own["kind"]):
        return None
    kinds = table.cells[own["kind"]].drop_duplicates()
    if not (is_named or {"part", "kind"} <= keys.keys() or kinds.map(kind_of).notna().mean() > 0.5):
        return None
    usual = match_columns(table, options.columns, of_run=False).headers
    kept = {o: h for o, h in usual.items() if o.startswith(("from", "to", "effectivity"))}
    return Columns(table, kept | {ours: header for ours, header in own.items() if header})


def declare_parts(tables: PartTables, draft: Draft) -> None:
    """Before the wires are read, since a wire may end at a part's bare name."""
    for columns, report in tables:
        require(columns, "part", "kind")
        columns.describe(report, columns.headers)
        for name, kind in zip(columns["part"], _kinds(columns), strict=True):
            # A stud or a splice may be out of reach too.
            if kind != UNREACHABLE or name.lower() not in draft.declared:
                draft.declared[name.lower()] = kind


def read_parts(tables: PartTables, draft: Draft) -> None:
    if not tables:
        return
    pins = _Pins(draft)
    for columns, report in tables:
        kinds = _kinds(columns)
        ends = (
            zip(*(columns[ours or ""] for ours in columns.end(side) or ("", "")), strict=True)
            for side in ("from", "to")
        )
        facts = each_row(
            columns["part"], kinds, *_values(columns, kinds), read_effectivity(columns)
        )
        for (row, name, kind, value, tolerance, serials), *places in zip(facts, *ends, strict=True):
            places = [place for place in places if place[0] not in ("", "-")]
            try:
                pairs = list(pins.of_part(name, kind, places))
            except _NoSuchPins as problem:
                column = (columns.end("from") or ["part"])[0] if places else "part"
                raise columns.error(str(problem), row, column) from None
            known, facts_of_part = draft.known_plug(name) or name, WireFacts(effectivity=serials)
            for pair in pairs:
                part = Edge(known, pair, facts_of_part, kind, value, tolerance)
                if (earlier := draft.add(part)) and not _are_alike(earlier, part):
                    raise columns.error(f"'{name}' is listed differently above", row, "part")
            report.count("parts", bool(pairs))


def _are_alike(one: Edge[str], other: Edge[str]) -> bool:
    amounts = [one.value, one.tolerance], [other.value, other.tolerance]
    return one.kind == other.kind and np.array_equal(*amounts, equal_nan=True)


def _kinds(columns: Columns) -> pd.Series:
    kinds = columns["kind"].map(kind_of)
    listed = ", ".join(kind for kind in _WORDS if kind != SWITCH)
    columns.refuse(kinds.isna(), "kind", f"{{}} isn't a kind of part. The kinds are: {listed}")
    states = ("contact " + columns["value"]).map(kind_of)
    has_state = states.isin([parts.CLOSED_CONTACT, parts.OPEN_CONTACT])
    problem = "{} needs its resting state: write 'closed contact' or 'open contact'"
    columns.refuse((kinds == SWITCH) & ~has_state, "kind", problem)
    pulled = (kinds == parts.BREAKER) & (states == parts.OPEN_CONTACT)
    return kinds.mask((kinds == SWITCH) | pulled, states)


def _values(columns: Columns, kinds: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Each part's value and tolerance, in ohms or volts. A breaker's rating is of no use here."""
    resistive, diode = kinds.isin(parts.RESISTIVE), kinds == parts.DIODE_PART
    if "value" not in columns and resistive.any():
        raise columns.table.error(
            "a resistor, coil or lamp needs a column 'Value'", resistive.idxmax()
        )

    def read(ours: str, example: str, share_of: pd.Series | None = None) -> pd.Series:
        cells = optional(columns, ours).where(resistive | diode, "")
        read = parse_values(cells.str.replace(r"^(?:±|\+/?-) *", "", regex=True), columns.table)
        columns.refuse(read["qualifier"] == AMBIGUOUS, ours, AMBIGUOUS_NUMBER)
        usual = columns.unit(ours) if ours in columns else None
        units = read["unit"].str.strip().replace("", usual or "")
        ohms = units.map(lambda u: None if has_lost_case(u) and u.isupper() else ohms_per(u or "Ω"))
        sizes = ohms.mask(diode, units.str.lower().map(_VOLTS)).astype(float)
        if share_of is not None:
            # A bare 5 could be a share or a resistance.
            sizes = sizes.mask(units == "%", share_of / 100).mask(units == "")
        amounts = (read["number"] * sizes).round(9).where(read["qualifier"] == EXACT)
        unread = ~(amounts >= 0) & (read["qualifier"] != BLANK)
        columns.refuse(unread, ours, f"{{}} isn't a {ours}; write it like {example}")
        return amounts

    value = read("value", "120 ohm, 4.7 kohm or, for a diode, 0.65 V")
    problem = "a resistor, coil or lamp needs its resistance, such as 120 ohm"
    columns.refuse((resistive & ~(value > 0)) | (value == 0), "value", problem)
    tolerance = read("tolerance", "5%, 6 ohm or 0.15 V", value)
    too_wide = tolerance.notna() & ~(tolerance < value)
    columns.refuse(too_wide, "tolerance", "{} must be less than the part's value")
    return value, tolerance


class _NoSuchPins(Exception):
    pass


class _Pins:
    """Finds the nodes that a row of the table means."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.index = PinIndex((name, node.plug, node.pin) for name, node in draft.nodes.items())
        self.on_plug: dict[str | None, dict[str, str]] = defaultdict(dict)
        for name, node in sorted(draft.nodes.items()):
            self.on_plug[node.plug][node.pin] = name

    def of_part(
        self, name: str, kind: str, places: list[tuple[str, str]]
    ) -> Iterator[tuple[str, ...]]:
        own = self._of_plug(name)
        if kind == LOOSE_END or (is_loose_end(name) and not own):
            return
        if kind in (SPLICE, STUD, UNREACHABLE):
            self._mark(kind, [*own.values()] or [self._node(name, "")])
        elif kind == parts.MATE and len(places) == 2 and not self._are_pins(places):
            one, other = (self._of_plug(place) for place, _ in places)
            if one is other or not (shared := sorted(one.keys() & other.keys())):
                raise _NoSuchPins("a mate needs two plugs of the design that have like-named pins")
            yield from ((one[pin], other[pin]) for pin in shared)
        elif kind in parts.JOINING_ALL and (len(places) < 2 or kind == parts.GROUND_STUD):
            if not (own or places):
                raise _NoSuchPins(f"no wire of the design ends at '{name}'")
            yield from ((node,) for node in [self._node(*p) for p in places] or own.values())
        else:
            yield self._two_pins(name, kind, own, places)

    def _two_pins(
        self, name: str, kind: str, own: dict[str, str], places: list[tuple[str, str]]
    ) -> tuple[str, str]:
        nodes = [self._node(*place) for place in places]
        if name.lower() in self.draft.without_pins:
            # The wire list names it without pins, so a row may name the pins that it is wired to.
            led_to = {end: pin for pin in own.values() for end in self.draft.wired_to(pin)}
            if kind == parts.DIODE_PART and not set(nodes).isdisjoint(own.values()):
                raise _NoSuchPins(f"'{name}' has no named pins: give those that it is wired to")
            nodes = [led_to.get(node, node) for node in nodes]
        if not nodes and kind != parts.DIODE_PART:
            nodes = list(own.values())
        if len(set(nodes)) != 2:
            ends = "its anode and cathode" if kind == parts.DIODE_PART else "its two pins"
            raise _NoSuchPins(f"'{name}' needs {ends}, under From and To")
        return nodes[0], nodes[1]

    def _mark(self, kind: str, nodes: list[str]) -> None:
        for node in map(self.draft.nodes.__getitem__, nodes):
            if kind == SPLICE:
                self.draft.plugs[node.plug].type = SPLICE
            elif kind == UNREACHABLE:
                node.access = NO_ACCESS

    def _are_pins(self, places: list[tuple[str, str]]) -> bool:
        return all(pin or not self.draft.known_plug(place) for place, pin in places)

    def _of_plug(self, name: str) -> dict[str, str]:
        return self.on_plug[self.draft.known_plug(name)]

    def _node(self, place: str, pin: str) -> str:
        if node := self.index.find(place, pin):
            return node
        raise _NoSuchPins(self.index.explain_unknown(place, pin))
