"""Hook-up tables: which tester connector serves which plug, or which pin."""

from collections.abc import Sequence

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import PinIndex, plain_pin, split_pin
from faultgraph_ingestion.wiring.designs.draft import Draft
from faultgraph_ingestion.wiring.designs.own_tables import each_row, name_equipment, optional
from faultgraph_ingestion.wiring.report import FileReport, some


def read_hookups(tables: Sequence[tuple[Columns, FileReport]], draft: Draft) -> None:
    """A row about a pin outranks the row about its plug."""
    if not tables:
        return
    index = PinIndex((name, node.plug, node.pin) for name, node in draft.nodes.items())
    # The tester connector, and the row that says so.
    of_plug: dict[str, tuple[str, int]] = {}
    of_node: dict[str, tuple[str, int]] = {}
    for columns, report in tables:
        end = columns.end("")
        if end is None:
            raise columns.missing("the plug or pin that is hooked up", "plug")
        if "equipment" not in columns:
            raise columns.missing("the tester connector", "equipment")
        place_column, pin_column = end
        if not report.columns:
            columns.describe(report, [*end, "equipment"])
        spare, unused = [], []
        cells = columns[place_column], columns[pin_column or ""], optional(columns, "equipment")
        for row, place, pin, equipment in each_row(*cells):
            if not equipment or not (place or pin):
                unused.append(row)
                continue
            said = name_equipment(draft, columns, equipment, row), row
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


def _spare_pin(draft: Draft, place: str, pin: str) -> str | None:
    """An unwired pin of a known plug is still a node once the tester reaches it."""
    name, spare = (place, pin) if pin else split_pin(place, draft.plug_spellings)
    plug = draft.known_plug(name)
    return draft.add_node(plug, plain_pin(spare)) if plug and spare else None
