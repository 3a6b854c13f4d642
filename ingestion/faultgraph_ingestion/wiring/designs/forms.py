"""Which form of design a table has."""

from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, plain_name, read_tables
from faultgraph_ingestion.wiring.cells.columns import (
    Columns,
    expected_headers,
    match_columns,
    with_first_row,
)
from faultgraph_ingestion.wiring.cells.pins import DESIGNATOR
from faultgraph_ingestion.wiring.designs import net_list, parts_table
from faultgraph_ingestion.wiring.designs.net_list import as_net_list
from faultgraph_ingestion.wiring.designs.plug_names import with_stated_plugs
from faultgraph_ingestion.wiring.designs.program import is_log, program_columns
from faultgraph_ingestion.wiring.logs.run_columns import run_columns
from faultgraph_ingestion.wiring.logs.settings import with_stated_limits
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import Advice, FileReport, ReadReport
from faultgraph_schema.errors import Remedy

EQUIPMENT, PLUGS, NODES = "equipment table", "plug table", "node table"
WIRE_LIST, HOOKUP, PARTS = "from-to wire list", "hook-up table", "parts table"
NET_LIST, PROGRAM, LOG = "net list", "test program", "tester's log, read as the design"
_FORM_OF_NAME = {"equipment": EQUIPMENT, "plugs": PLUGS, "nodes": NODES, "hookup": HOOKUP}
_RUN = "test run"
_NAME_ITS_COLUMNS = Remedy(
    "Name its columns: from and to for a wire list, net, plug and pin for a net list, or "
    "equipment and plug for a hook-up",
    "column",
    "from=HEADER",
)

Tables = dict[str, list[tuple[Columns, FileReport]]]


def sort_tables(
    path: Path,
    options: ReadOptions,
    tables: Tables,
    report: ReadReport,
    *,
    was_named: bool,
    is_hook_up: bool = False,
) -> None:
    """File each of a file's tables under its form. A file that the user named must have one."""
    headers = [*expected_headers(options.columns, of_run=False), "part", "kind"]
    sheets = read_tables(path, headers, options.marked_rows)
    skipped = []
    for table in map(with_first_row, sheets):
        name = header_key((table.sheet if len(sheets) > 1 else plain_name(path)) or "")
        if is_hook_up and was_named and name != "equipment":
            name = "hookup"
        file_report = report.add(table.file)
        form, columns = _form_and_columns(table, name, options, file_report, was_named=was_named)
        if form and form != _RUN and not columns.table.cells.empty:
            file_report.form = form
            tables[form].append((columns, file_report))
            continue
        if form in (NODES, WIRE_LIST) and len(sheets) == 1:
            raise table.error("holds no wiring: it has a header but no rows")
        if form in (None, _RUN) and (pairs := _both_ends_in_one(table)):
            problem = "each cell names two pins, but the two ends need two columns, From and To"
            file_report.warnings.append(f"skipped, since {problem}")
            skipped.append(table.error(problem, table.header_row, pairs))
        elif form:
            why = "holds a test run's readings" if form == _RUN else "has a header but no rows"
            file_report.warnings.append(f"skipped, since it {why}")
            skipped.append(table.error(f"holds no wiring: it {why}", table.header_row))
        else:
            why = f"its header ({table.list_columns(12)}) is that of no known table"
            file_report.warnings.append(Advice(f"skipped, since {why}", _NAME_ITS_COLUMNS))
            problem = f"holds no wiring: {why}"
            skipped.append(table.error(problem, table.header_row, remedies=[_NAME_ITS_COLUMNS]))
    if was_named and len(skipped) == len(sheets):
        raise skipped[0]


def _both_ends_in_one(table: Table) -> str | None:
    """A column of cells such as `P1-1-P2-1` or `P1:1 to P2:1`."""
    pin = rf"{DESIGNATOR}[-.:/]\w+"
    cells = table.cells.head(20)
    fits = (
        c for c in cells if cells[c].str.fullmatch(rf"{pin} ?(?:[-<>=/_ ]+|to) ?{pin}").mean() > 0.5
    )
    return next(fits, None)


def _form_and_columns(
    table: Table, name: str, options: ReadOptions, report: FileReport, *, was_named: bool
) -> tuple[str | None, Columns]:
    if of_parts := parts_table.part_columns(table, options, is_named=name == "parts"):
        return PARTS, of_parts
    name = "hookup" if "hookup" in name else name
    if name != "hookup" and _is_two_columns_of_pins(table):
        return WIRE_LIST, Columns(table, dict(zip(("from", "to"), table.columns, strict=True)))
    is_mapped = any(options.chooses(ours, table) for ours in options.columns if ours != "net")
    if name not in _FORM_OF_NAME and not is_mapped and (by_pin := as_net_list(table)):
        return NODES, by_pin
    columns = match_columns(table, options.columns, of_run=False)
    if name == "hookup" and "equipment" not in columns and table.matching("plug"):
        # Beside a plug in a hook-up, a connector is the tester's.
        columns = match_columns(table, {**options.columns, "equipment": "connector"}, of_run=False)
    is_run = _is_run(table, options, was_named=was_named)
    if not is_run:
        columns = with_stated_plugs(columns)
    if name != "hookup" and columns.end("from") and columns.end("to"):
        program = program_columns(
            columns, with_stated_limits(run_columns(columns.table, options), options)
        )
        if program:
            return LOG if is_log(program) else PROGRAM, program
    if is_run:
        return _RUN, columns
    form = _form(columns, name)
    return form, net_list.with_plugs_and_pins(columns, report) if form == NODES else columns


def _is_two_columns_of_pins(table: Table) -> bool:
    """With no header, nothing else could be said in them than where each wire starts and ends."""
    has_no_header = table.header_row in table.cells.index
    pin = rf"{DESIGNATOR}[-.:/]\w+"
    shares = (cells.str.fullmatch(pin).mean() for _, cells in table.cells.items())
    return has_no_header and len(table.columns) == 2 and min(shares) > 0.5


def _is_run(table: Table, options: ReadOptions, *, was_named: bool) -> bool:
    """A log's isolation checks would otherwise be taken for wires."""
    run = match_columns(table, options.columns, of_run=True)
    if "value" in run and any(ours in run for ours in ("status", "result", "min", "max", "unit")):
        return True
    # A wire list may give each wire's design resistance, but then it names the wires too.
    names_wires = "wire" in match_columns(table, options.columns, of_run=False)
    has_readings = (
        "resistance" in run or "value" in run or ("insulation" in run and run.unit("insulation"))
    )
    return bool(has_readings and not names_wires and not (was_named and run.end("from")))


def _form(columns: Columns, name: str) -> str | None:
    if columns.end("from") and columns.end("to"):
        if name == "hookup":
            raise columns.table.error(
                "is named as a hook-up but has the header of a wire list; name its columns "
                "'equipment', 'plug' and 'pin'",
                columns.table.header_row,
            )
        return WIRE_LIST
    has_pins = "pin" in columns or "node" in columns
    if (
        "plug" in columns
        and "pin" in columns
        and ("node" in columns or "wire" in columns or "equipment" not in columns)
    ):
        return HOOKUP if name == "hookup" else NODES
    if form := _FORM_OF_NAME.get(name):
        return form
    if has_pins and {"wire", "net"} & set(columns.headers) and "equipment" not in columns:
        return NODES
    if "equipment" in columns and has_pins:
        return HOOKUP
    if "plug" in columns and not has_pins:
        is_described = any(ours in columns for ours in ("type", "x", "y", "z"))
        return PLUGS if is_described else HOOKUP if "equipment" in columns else None
    if "equipment" in columns:
        # With only unknown columns beside it, it gets the message that asks for the plugs.
        is_tree = len(columns.headers) > 1 or len(columns.table.columns) == 1
        return EQUIPMENT if is_tree else HOOKUP
    if "node" in columns and (has_pins and ("plug" in columns or "pin" in columns)):
        return NODES
    # Half a wire list gets the message that names its missing end.
    return WIRE_LIST if "from" in columns and "wire" in columns else None
