"""From-to wire lists: one row for each wire."""

import math
import re
from collections import Counter

import pandas as pd

from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import (
    DESIGNATOR,
    NOT_CONNECTED,
    ONLY_PIN,
    SPLICE_NAME,
    is_loose_end,
    plain_pin,
    split_pin,
    without_plug,
)
from faultgraph_ingestion.wiring.cells.resistances import read_node_limit
from faultgraph_ingestion.wiring.designs import wire_facts
from faultgraph_ingestion.wiring.designs.draft import Draft, Edge
from faultgraph_ingestion.wiring.designs.own_tables import add_piece, each_row, name_plug, optional
from faultgraph_ingestion.wiring.designs.parts_table import LOOSE_END, STUD, UNREACHABLE, kind_of
from faultgraph_ingestion.wiring.designs.plug_names import told_apart
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.design.netlist import GROUND_NAME
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.parts import JOINING_ALL
from faultgraph_schema.wiring.tables import SPLICE
from faultgraph_schema.wording import some

# A dash isn't among them: it is a battery's pin.
_NO_PIN = {*MISSING, "?", "tbd", "tba"} - {"-"}
_SEVERAL_PINS = r"(?s).*(?:[,;&\n]|\.\.).*"
_LIMITS = {"max_resistance": min, "min_insulation": max}
_DITTO = ('"', "''", "〃", "ditto")
# Names and kinds that are plainly one point, however many wires end there.
_STUD_NAME = re.compile(
    r"(?i)(?:.*[^a-z])?(?:gnd|ground|stud|lug|ring)(?:[^a-z].*)?|(?:gs|gp)[ _]?[0-9]+[a-z]?"
)
_ONE_POINT = (*JOINING_ALL, SPLICE, STUD, UNREACHABLE)
# The plug of a design whose points have only numbers.
_POINTS = "points"


def read_wire_list(
    columns: Columns, draft: Draft, options: ReadOptions, report: FileReport
) -> None:
    ends = [ours for side in ("from", "to") for ours in _end(columns, side)]
    whereabouts = [f"{side}_{part}" for side in ("from", "to") for part in ("device", "location")]
    columns.describe(report, [*ends, "wire", *whereabouts, *_LIMITS, *wire_facts.COLUMNS])
    near, far = read_wire_ends(columns, draft, report)
    for ours in _LIMITS:
        set_limits(draft, near, far, ours, read_node_limit(columns, ours, options, report))
    add_wires(columns, near, far, draft, options, report)


def _end(columns: Columns, side: str) -> tuple[str, str | None]:
    if (end := columns.end(side)) is None:
        raise columns.missing(f"the '{side}' end of each wire", side)
    return end


def read_wire_ends(
    columns: Columns, draft: Draft, report: FileReport
) -> tuple[pd.Series, pd.Series]:
    """The node at each end of each row, made if it is new, or "" for a loose end."""
    ends = [_end(columns, side) for side in ("from", "to")]
    reader = _EndReader(columns, draft, report)
    places = _places(columns, [place for place, _ in ends], report)
    if not any(pin for _, pin in ends) and all(p.str.fullmatch("[0-9]*").all() for p in places):
        for number in {*places[0], *places[1]} - {""} - reader.known_nodes:
            draft.add_plug(_POINTS)
            node = draft.add_node(_POINTS, plain_pin(number), plain_pin(number))
            reader.known_nodes.add(node)
        places = [cells.map(plain_pin) for cells in places]
    near, far = (
        pd.Series(reader.nodes(cells, *end), index=cells.index, dtype="str").fillna("")
        for cells, end in zip(places, ends, strict=True)
    )
    reader.check_plugs_without_pins()
    return near, far


def set_limits(draft: Draft, near: pd.Series, far: pd.Series, ours: str, limits: pd.Series) -> None:
    """A pin gets the strictest limit of its rows."""
    for node, limit in zip([*near.tolist(), *far.tolist()], limits.tolist() * 2, strict=True):
        if node and not math.isnan(limit):
            earlier = getattr(draft.nodes[node], f"{ours}_ohms")
            setattr(draft.nodes[node], f"{ours}_ohms", _LIMITS[ours](limit, earlier or limit))


def add_wires(
    columns: Columns,
    near: pd.Series,
    far: pd.Series,
    draft: Draft,
    options: ReadOptions,
    report: FileReport,
) -> None:
    no_ends, one_end = [], []
    names = optional(columns, "wire")
    # Some lists give a wire's two ends a row each.
    starts, ends = names[(near != "") & (far == "")], names[(near == "") & (far != "")]
    has_two_rows = (names != "") & (names.map(names.value_counts()) == 2)
    is_half = has_two_rows & names.isin(starts) & names.isin(ends)
    all_facts = wire_facts.read_wire_facts(columns, options, report)
    for row, wire, half, facts, *pair in each_row(names, is_half, all_facts, near, far):
        nodes = tuple(filter(None, pair))
        if half:
            add_piece(draft, Edge(wire, nodes, facts, is_piece=True), columns, row)
            report.count("two-ended connections", bool(pair[0]))
        elif not nodes:
            no_ends.append(row)
        elif pair[0] == pair[1]:
            problem = f"the wire starts and ends at {nodes[0]}"
            raise columns.error(problem, row, _end(columns, "to")[0])
        elif draft.add(Edge(wire, nodes, facts)):
            report.count("repeated rows")
        elif len(nodes) == 1:
            one_end.append(row)
        else:
            report.count("two-ended connections")
    report.count("one-ended connections", len(one_end))
    report.count("rows skipped", len(no_ends))
    if len(no_ends) == len(near):
        raise columns.table.error("holds no wiring: no row names a pin")
    if no_ends:
        report.warnings.append(f"skipped row {some(no_ends)}, which names no pin")
    if one_end:
        report.warnings.append(f"the wire in row {some(one_end)} has only one end")


def _places(columns: Columns, names: list[str], report: FileReport) -> list[pd.Series]:
    """Each end's plugs, with the device in front where several devices have a plug of one name."""
    located = [(columns[f"{side}_location"], columns[f"{side}_device"]) for side in ("from", "to")]
    devices = told_apart(located, report)
    return told_apart(list(zip(devices, map(columns.__getitem__, names), strict=True)), report)


class _EndReader:
    def __init__(self, columns: Columns, draft: Draft, report: FileReport) -> None:
        self.columns, self.draft, self.report = columns, draft, report
        # As they were before this list, so that the order of its rows doesn't matter.
        self.known_plugs = {*draft.plug_spellings, *draft.declared}
        self.known_nodes = set(draft.nodes)
        self.times_named: Counter[str] = Counter()
        self.without_pin: dict[str, tuple[int, str]] = {}
        self.with_pin: set[str] = set()

    def nodes(
        self, places: pd.Series, place_column: str, pin_column: str | None
    ) -> list[str | None]:
        columns = self.columns
        for ours in filter(None, (place_column, pin_column)):
            problem = "{} stands for the cell above; write the name out"
            columns.refuse(columns[ours].isin(_DITTO), ours, problem)
        pins = columns[pin_column or ""]
        is_blank = pins.str.lower().isin(_NO_PIN) | (
            (pins == "-") & places.str.lower().isin(NOT_CONNECTED)
        )
        pins = pins.mask(is_blank, "")
        several = "{} names several pins; give each wire a row"
        columns.refuse(pins.str.fullmatch(_SEVERAL_PINS), pin_column or "", several)
        if (spans := pins[pins.str.fullmatch(r"[0-9]+ ?- ?[0-9]+")]).size:
            self.report.warnings.append(
                f"read as one pin each, not as a range: {some(spans.unique())}"
            )
        columns.refuse((places == "") & (pins != ""), place_column, "the pin's plug is missing")
        problem = "{} is a spreadsheet's error or a date, where a pin's name should be"
        for ours, cells in ((place_column, places), (pin_column or "", pins)):
            columns.refuse(cells.str.fullmatch(r"#[A-Z/0]+[!?]|\d{4}-\d\d-\d\d"), ours, problem)
        return [
            self._node(place, pin, row, place_column, has_pin_column=pin_column is not None)
            for row, place, pin in each_row(places, pins)
        ]

    def _node(
        self, place: str, written_pin: str, row: int, ours: str, *, has_pin_column: bool
    ) -> str | None:
        draft = self.draft
        pin: str | None
        if written_pin and not (SPLICE_NAME.fullmatch(place) and written_pin.lower() in MISSING):
            plug, pin = place, plain_pin(without_plug(written_pin, place))
        elif place in self.known_nodes:
            self.with_pin.add(draft.nodes[place].plug)
            return place
        elif is_loose_end(place) or draft.declared.get(place.lower()) == LOOSE_END:
            return None
        elif SPLICE_NAME.fullmatch(place) and place[:2].lower() not in self.known_plugs:
            plug, pin = draft.known_plug(place) or place, None
            splice = draft.add_plug(plug)
            splice.type = splice.type or SPLICE
        elif has_pin_column:
            plug, pin = place, None
        else:
            plug, pin = split_pin(place, self.known_plugs)
            if (
                ".." in place or re.fullmatch(_SEVERAL_PINS, plug + (pin or ""))
            ) and plug.lower() not in self.known_plugs:
                raise self.columns.error(
                    f"'{place}' names several pins; give each wire a row", row, ours
                )
            # A lead may be called SENSE-, but J1- is a slip.
            is_lead = place.endswith("-") and not re.fullmatch(DESIGNATOR, place[:-1])
            if pin is None and place.endswith(("-", ":", ".", "/")) and not is_lead:
                raise self.columns.error(f"the pin of '{place}' is missing", row, ours)
        plug = name_plug(draft, self.columns, plug, row, ours)
        if pin is None and draft.declared.get(plug.lower(), STUD) not in _ONE_POINT:
            draft.without_pins[plug.lower()] += 1
            pin = str(draft.without_pins[plug.lower()])
        if pin is None:
            self.without_pin.setdefault(plug, (row, ours))
            self.times_named[plug] += 1
        else:
            self.with_pin.add(plug)
        if pin and (plug, pin) not in draft.node_at and (plug, written_pin) in draft.node_at:
            pin = written_pin
        return draft.add_node(plug, pin or ONLY_PIN)

    def check_plugs_without_pins(self) -> None:
        """A stud or a splice has no pins; a connector that lacks one is a slip."""
        report, studs = self.report, []
        for plug, (row, ours) in self.without_pin.items():
            if self.draft.plugs[plug].type == SPLICE:
                report.count("splices")
            elif self.draft.declared.get(plug.lower(), UNREACHABLE) != UNREACHABLE:
                continue
            elif {plug, plug.removesuffix("-")} & self.with_pin or not self.with_pin:
                side = ours.partition("_")[0]
                raise self.columns.error(
                    f"the pin of '{plug}' is missing; write it like J1-12, P3.A or X5:7",
                    row,
                    ours,
                    Remedy("If a column holds the pins, name it", "column", f"{side}_pin=HEADER"),
                )
            elif self.times_named[plug] > 1 and not self._is_one_point(plug):
                raise self.columns.error(
                    f"{self.times_named[plug]} wires end at '{plug}', which has no pin. Is it a "
                    "stud, a splice or a part? Load a table of parts too, with the header "
                    f"Part,Kind,Value and a row such as {plug},stud or {plug},splice or "
                    f"{plug},resistor,10 kohm. If it joins nothing, write {plug},loose end",
                    row,
                    ours,
                )
            elif not GROUND_NAME.fullmatch(plug) and plug.lower() not in self.draft.declared:
                studs.append(plug)
        if studs:
            report.warnings.append(
                f"read as single terminals, since they have no pin: {some(studs)}"
            )

    def _is_one_point(self, plug: str) -> bool:
        named = GROUND_NAME.fullmatch(plug) or _STUD_NAME.fullmatch(plug)
        return bool(named) or kind_of(self.draft.plugs[plug].type or "") in _ONE_POINT
