"""Hook-up tables: which tester connector serves which plug, or which pin."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import table_files
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import PinIndex, plain_pin, split_pin
from faultgraph_ingestion.wiring.cells.resistances import OhmColumn, read_values
from faultgraph_ingestion.wiring.designs import forms
from faultgraph_ingestion.wiring.designs.draft import Draft
from faultgraph_ingestion.wiring.designs.own_tables import (
    each_row,
    name_equipment,
    optional,
    read_equipment,
)
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import FileReport, ReadReport
from faultgraph_schema.errors import InputError
from faultgraph_schema.tables import is_among, table
from faultgraph_schema.wiring.tables import BLANK, HOOKED_PINS, HookUp, Topology
from faultgraph_schema.wording import some

_MOST_LEAD_OHMS = 10


def read_hook_up(path: Path, topology: Topology, options: ReadOptions = DEFAULT_OPTIONS) -> HookUp:
    """One run's hook-up, from a file or a folder. The design's equipment is the default."""
    tables: forms.Tables = defaultdict(list)
    for file in table_files(path):
        forms.sort_tables(
            file, options, tables, ReadReport(), was_named=file == path, is_hook_up=True
        )
    if not tables[forms.HOOKUP]:
        problem = (
            "holds no hook-up: a table with the columns 'Tester connector' and 'Plug' is needed"
        )
        raise InputError(problem, file=str(path))
    return hook_up_of(tables, topology, options)


def hook_up_of(tables: forms.Tables, topology: Topology, options: ReadOptions) -> HookUp:
    draft = Draft()
    for node, plug, pin in topology.nodes[["node", "plug", "pin"]].to_numpy().tolist():
        draft.add_plug(plug)
        draft.add_node(plug, pin, node)
    if not tables[forms.EQUIPMENT]:
        known = topology.equipment.set_index("equipment")
        draft.equipment = known.astype(object).where(known.notna(), None).to_dict("index")
    read_equipment(tables[forms.EQUIPMENT], draft)
    read_hookups(tables[forms.HOOKUP], draft, options)
    read = draft.topology()
    is_hooked = read.nodes["equipment"].notna() & is_among(
        read.nodes["node"], topology.nodes["node"]
    )
    return HookUp(read.equipment, table(HOOKED_PINS, read.nodes[is_hooked]))


def read_hookups(
    tables: Sequence[tuple[Columns, FileReport]], draft: Draft, options: ReadOptions
) -> None:
    """A row about a pin outranks the row about its plug."""
    if not tables:
        return
    index = PinIndex((name, node.plug, node.pin) for name, node in draft.nodes.items())
    # The tester connector, the row that says so, and the lead's resistance.
    of_plug: dict[str, tuple[str, int, float]] = {}
    of_node: dict[str, tuple[str, int, float]] = {}
    for columns, report in tables:
        end = columns.end("")
        if end is None:
            raise columns.missing("the plug or pin that is hooked up", "plug")
        if "equipment" not in columns:
            raise columns.missing("the tester connector", "equipment")
        place_column, pin_column = end
        if not report.columns:
            columns.describe(report, [*end, "equipment", "lead"])
        spare, unused = [], []
        cells = columns[place_column], columns[pin_column or ""], optional(columns, "equipment")
        for row, place, pin, equipment, lead in each_row(*cells, _leads(columns, options, report)):
            if not equipment or not (place or pin):
                unused.append(row)
                continue
            said = name_equipment(draft, columns, equipment, row), row, lead
            if not pin and place not in draft.nodes and (plug := draft.known_plug(place)):
                target, earlier = f"plug '{plug}'", of_plug.setdefault(plug, said)
            else:
                node = index.find(place, pin) or _spare_pin(draft, place, pin)
                if node is None:
                    problem = index.explain_unknown(place, pin)
                    if place_column == "plug" and not pin:
                        problem = f"the topology has no plug '{place}'"
                    raise columns.error(problem, row, place_column)
                if index.find(node) is None:
                    spare.append(node)
                target, earlier = f"'{node}'", of_node.setdefault(node, said)
                if draft.nodes[node].equipment not in (None, equipment):
                    problem = (
                        f"{target} is on '{draft.nodes[node].equipment}' in the table of nodes"
                    )
                    raise columns.error(problem, row, "equipment")
            if earlier[0] != equipment:
                problem = (
                    f"{target} is already on '{earlier[0]}' in row {earlier[1]}; where tester "
                    "connectors share a plug, list each of its pins once"
                )
                raise columns.error(problem, row, "equipment")
        if spare:
            report.warnings.append(f"hooked up, but on no wire: {some(spare)}")
        if unused:
            report.count("rows that hook nothing up", len(unused))

    for name, pin_facts in draft.nodes.items():
        if served := of_node.get(name) or of_plug.get(pin_facts.plug):
            pin_facts.equipment = pin_facts.equipment or served[0]
            pin_facts.lead_ohms = served[2]


def _leads(columns: Columns, options: ReadOptions, report: FileReport) -> pd.Series:
    if "lead" not in columns:
        return pd.Series(math.nan, index=columns.table.cells.index)
    values, is_high = read_values(columns, "lead"), pd.Series(False, columns.table.cells.index)
    ohms = OhmColumn(columns, "lead", is_high, options, report).ohms("lead", values)
    # Taking off a wrong value, such as milliohms read as ohms, would pass any wire.
    is_wrong = (values["qualifier"] != BLANK) & ~ohms.between(0, _MOST_LEAD_OHMS)
    columns.refuse(is_wrong, "lead", f"{{}} isn't a lead's resistance, of 0 to {_MOST_LEAD_OHMS} Ω")
    return ohms


def _spare_pin(draft: Draft, place: str, pin: str) -> str | None:
    """An unwired pin of a known plug is still a node once the tester reaches it."""
    name, spare = (place, pin) if pin else split_pin(place, draft.plug_spellings)
    plug = draft.known_plug(name)
    return draft.add_node(plug, plain_pin(spare)) if plug and spare else None
