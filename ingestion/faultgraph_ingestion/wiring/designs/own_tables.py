"""Our own three tables: equipment, plugs and nodes."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from faultgraph_ingestion.tables.numbers import AMBIGUOUS_NUMBER, MISSING, to_floats
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import plain_pin
from faultgraph_ingestion.wiring.cells.resistances import read_node_limit
from faultgraph_ingestion.wiring.cells.values import METRES
from faultgraph_ingestion.wiring.designs import wire_facts
from faultgraph_ingestion.wiring.designs.draft import Draft, Edge
from faultgraph_ingestion.wiring.designs.net_list import net_names
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.wiring.tables import EQUIPMENT, NO_ACCESS, SPLICE
from faultgraph_schema.wording import some

_YES, _NO = ("", "yes", "y", "true", "1", "x"), ("no", "n", "false", "0")


def each_row(*columns: pd.Series) -> Iterator[tuple[Any, ...]]:
    """The row number, then the cells."""
    return zip(columns[0].index.tolist(), *(column.tolist() for column in columns), strict=True)


def optional(columns: Columns, ours: str) -> pd.Series:
    """A column in which `N/A` and `-` are blanks."""
    return columns[ours].mask(columns[ours].str.lower().isin(MISSING), "")


def require(columns: Columns, *names: str) -> None:
    for ours in names:
        if ours not in columns:
            raise columns.missing(f"the {ours}", ours)
        columns.refuse(columns[ours] == "", ours, f"the {ours} is missing")


def unreachable(columns: Columns) -> pd.Series:
    words = columns["reachable"].str.lower()
    columns.refuse(~words.isin(_YES + _NO), "reachable", "{} isn't yes or no")
    return words.isin(_NO)


def name_plug(draft: Draft, columns: Columns, name: str, row: int, ours: str) -> str:
    """The plug that a cell names, made if no table of plugs says that it can't exist."""
    if known := draft.known_plug(name):
        return known
    if draft.plugs_file and name.lower() not in draft.declared:
        raise columns.error(f"plug '{name}' isn't in {draft.plugs_file}", row, ours)
    draft.add_plug(name)
    return name


def name_equipment(draft: Draft, columns: Columns, name: str, row: int) -> str:
    if name not in draft.equipment and draft.equipment_file:
        raise columns.error(f"equipment '{name}' isn't in {draft.equipment_file}", row, "equipment")
    draft.equipment.setdefault(name, {})
    return name


def read_equipment(tables: Sequence[tuple[Columns, FileReport]], draft: Draft) -> None:
    places: dict[str, tuple[Columns, int]] = {}
    details = list(EQUIPMENT)[1:]
    for columns, report in tables:
        require(columns, "equipment")
        columns.describe(report, EQUIPMENT)
        draft.equipment_file = columns.table.file
        cells = [optional(columns, detail) for detail in details]
        for row, name, *values in each_row(columns["equipment"], *cells):
            facts = {detail: value or None for detail, value in zip(details, values, strict=True)}
            if draft.equipment.setdefault(name, facts) != facts:
                problem = f"'{name}' is listed differently in row {places[name][1]}"
                raise columns.error(problem, row, "equipment")
            places.setdefault(name, (columns, row))

    rooted: set[str] = set()
    for start in draft.equipment:
        path: dict[str, None] = {}
        name = start
        while name not in rooted and (parent := draft.equipment[name]["parent"]):
            path[name] = None
            columns, row = places[name]
            if parent not in draft.equipment:
                raise columns.error(
                    f"the parent '{parent}' isn't listed as equipment", row, "parent"
                )
            if parent in path:
                cycle = some([*list(path)[list(path).index(parent) :], parent], 10)
                raise columns.error(f"the equipment tree has a cycle: {cycle}", row, "parent")
            name = parent
        rooted.update(path)


def read_plugs(columns: Columns, draft: Draft, options: ReadOptions, report: FileReport) -> None:
    require(columns, "plug")
    columns.describe(report, ["plug", "type", "x", "y", "z", "equipment", "reachable"])
    draft.plugs_file = columns.table.file
    axes = [_metres(columns, axis, options, report) for axis in "xyz"]
    first_rows: dict[str, tuple[int, object]] = {}
    for row, name, kind, *point in each_row(columns["plug"], optional(columns, "type"), *axes):
        first_row, facts = first_rows.setdefault(name, (row, (kind, str(point))))
        if facts != (kind, str(point)):
            raise columns.error(f"'{name}' is listed differently in row {first_row}", row, "plug")
        plug = draft.add_plug(name)
        if kind:
            plug.type = SPLICE if kind.lower() == SPLICE else kind
        if not all(map(math.isnan, point)):
            plug.position = point[0], point[1], point[2]
    for name in columns["plug"][unreachable(columns)]:
        draft.plugs[name].access = NO_ACCESS


def _metres(columns: Columns, axis: str, options: ReadOptions, report: FileReport) -> pd.Series:
    cells = optional(columns, axis)
    if axis not in columns:
        return pd.Series(math.nan, index=cells.index)
    usual = (columns.unit(axis) or options.units.get("position", "m")).lower()
    numbers = cells.str.replace(r"\s*[A-Za-z]+$", "", regex=True)
    units = cells.str.extract(r"([A-Za-z]+)$", expand=False).str.lower().fillna(usual)
    sizes = units.str.replace(r"^met(?:re|er)s?$", "m", regex=True).map(METRES).astype(float)
    values, ambiguous = to_floats(numbers, columns.table)
    columns.refuse(ambiguous, axis, AMBIGUOUS_NUMBER)
    metres = (values * sizes).round(9)
    problem = f"{{}} isn't a position in one of {', '.join(METRES)}"
    columns.refuse((cells != "") & ~(metres.abs() < math.inf), axis, problem)
    report.units[columns.headers[axis]] = ", ".join(sorted(units.unique()))
    return metres


def read_nodes(
    columns: Columns, joined_by: str, draft: Draft, options: ReadOptions, report: FileReport
) -> None:
    """`joined_by` is the column in which pins that are joined have one name."""
    require(columns, *(["node"] if "node" in columns else []), "plug", "pin")
    limit_columns = ["max_resistance", "min_insulation"]
    used = ["node", "device", "plug", "pin", "equipment", "reachable", joined_by]
    columns.describe(report, [*used, *limit_columns, *wire_facts.COLUMNS])
    of_wire, hidden = wire_facts.read_wire_facts(columns, options, report), unreachable(columns)
    limits = [read_node_limit(columns, ours, options, report) for ours in limit_columns]
    names = [columns["node"], columns["plug"], columns["pin"]]
    links = [net_names(columns, joined_by, report), optional(columns, "equipment")]
    first_rows: dict[str, int] = {}
    rows = each_row(*names, *links, of_wire, hidden, *limits)
    for row, name, plug, pin, wire, equipment, its_facts, is_hidden, *own_limits in rows:
        place = name_plug(draft, columns, plug, row, "plug"), plain_pin(pin)
        if name in draft.nodes and draft.node_at.get(place) != name:
            problem = f"node '{name}' is on another pin in {_earlier(first_rows, name)}"
            raise columns.error(problem, row, "node")
        node = draft.add_node(*place, name)
        if name and node != name:
            problem = (
                f"pin '{pin}' of '{plug}' is already node '{node}' in {_earlier(first_rows, node)}"
            )
            raise columns.error(problem, row, "pin")
        facts = {
            f"{ours}_ohms": limit
            for ours, limit in zip(limit_columns, own_limits, strict=True)
            if not math.isnan(limit)
        }
        if equipment:
            facts["equipment"] = name_equipment(draft, columns, equipment, row)
        for fact, value in facts.items():
            if getattr(draft.nodes[node], fact) not in (None, value):
                problem = f"node '{node}' has another value in {_earlier(first_rows, node)}"
                raise columns.error(problem, row, fact.removesuffix("_ohms"))
            setattr(draft.nodes[node], fact, value)
        first_rows.setdefault(node, row)
        if is_hidden:
            draft.nodes[node].access = NO_ACCESS
        if wire:
            add_piece(draft, Edge(wire, (node,), its_facts, is_piece=True), columns, row)


def add_piece(draft: Draft, piece: Edge[str], columns: Columns, row: int) -> None:
    """Add to a wire that is listed an end at a time."""
    earlier = draft.add(piece)
    if earlier and earlier.facts.effectivity != piece.facts.effectivity:
        problem = f"the ends of '{piece.name}' differ in effectivity"
        raise columns.error(
            f"{problem}; list its wires from and to, a row each", row, "effectivity"
        )


def _earlier(first_rows: dict[str, int], node: str) -> str:
    return f"row {first_rows[node]}" if node in first_rows else "another file"
