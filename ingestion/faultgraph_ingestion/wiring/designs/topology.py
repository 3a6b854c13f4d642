"""Reading an aircraft's topology from any mix of tables, wire lists and harness files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, plain_name, read_tables, table_files
from faultgraph_ingestion.tables.files import TABLE_SUFFIXES, plain_suffix
from faultgraph_ingestion.wiring.cells.columns import Columns, expected_headers, match_columns
from faultgraph_ingestion.wiring.designs import net_list
from faultgraph_ingestion.wiring.designs.draft import Draft
from faultgraph_ingestion.wiring.designs.harness import add_harnesses
from faultgraph_ingestion.wiring.designs.hookup import read_hookups
from faultgraph_ingestion.wiring.designs.kbl import read_kbl
from faultgraph_ingestion.wiring.designs.own_tables import read_equipment, read_nodes, read_plugs
from faultgraph_ingestion.wiring.designs.program import is_log, program_columns, read_program
from faultgraph_ingestion.wiring.designs.row_per_net import as_net_list
from faultgraph_ingestion.wiring.designs.stated_plugs import with_stated_plugs
from faultgraph_ingestion.wiring.designs.wire_list import read_wire_list
from faultgraph_ingestion.wiring.designs.wireviz import project as wireviz
from faultgraph_ingestion.wiring.logs.run_columns import run_columns
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import Advice, FileReport, ReadReport, some
from faultgraph_schema.errors import FaultgraphError, InputError, Remedy
from faultgraph_schema.wiring.tables import SPLICE, Topology

_EQUIPMENT, _PLUGS, _NODES = "equipment table", "plug table", "node table"
_WIRE_LIST, _HOOKUP = "from-to wire list", "hook-up table"
_NET_LIST, _PROGRAM, _LOG = "net list", "test program", "tester's log, read as the design"
_FORM_OF_NAME = {"equipment": _EQUIPMENT, "plugs": _PLUGS, "nodes": _NODES, "hookup": _HOOKUP}
_KBL_SUFFIXES = (".kbl", ".xml")
_RUN = "test run"
_NAME_ITS_COLUMNS = Remedy(
    "Name its columns: from and to for a wire list, net, plug and pin for a net list, or "
    "equipment and plug for a hook-up",
    "column",
    "from=HEADER",
)
_PROSE = ("readme", "license", "licence", "notes", "changelog")

_Tables = dict[str, list[tuple[Columns, FileReport]]]


def read_topology(
    paths: Sequence[Path], options: ReadOptions = DEFAULT_OPTIONS
) -> tuple[Topology, ReadReport]:
    """Read files and folders as one topology."""
    if not paths:
        raise FaultgraphError("a topology needs at least one file or folder")
    report, draft = ReadReport(), Draft()
    tables: _Tables = defaultdict(list)
    files = list(_files(paths, report))
    drawings = [path for path in files if plain_suffix(path) in wireviz.SUFFIXES]
    harnesses = wireviz.read_project(drawings, report)
    for path in files:
        if plain_suffix(path) in _KBL_SUFFIXES:
            harnesses.append(read_kbl(path, report.add(str(path))))
        elif path not in drawings:
            _sort_tables(path, options, tables, report, was_named=path in paths)
    has_design = bool(harnesses or tables[_NODES] or tables[_WIRE_LIST] or tables[_PROGRAM])
    for columns, file_report in tables[_LOG]:
        if has_design:
            file_report.form = ""
            file_report.warnings.append("skipped, since it holds a test run's readings")
        else:
            tables[_PROGRAM].append((columns, file_report))
    if not (has_design or tables[_PROGRAM]):
        # With nothing else to hook up, `plug, pin, equipment` is a table of nodes without names.
        tables[_NODES] = [
            pair for pair in tables[_HOOKUP] if "plug" in pair[0] and "pin" in pair[0]
        ]
        tables[_HOOKUP] = [pair for pair in tables[_HOOKUP] if pair not in tables[_NODES]]
        if not tables[_NODES]:
            raise _no_wiring(paths, report)

    read_equipment(tables[_EQUIPMENT], draft)
    add_harnesses(harnesses, draft)
    for columns, file_report in tables[_PLUGS]:
        read_plugs(columns, draft, options, file_report)
    has_other_wires = bool(harnesses or tables[_WIRE_LIST] or tables[_PROGRAM])
    for columns, file_report in tables[_NODES]:
        joined_by = net_list.joining_column(columns, options, has_other_wires=has_other_wires)
        file_report.form = _NET_LIST if joined_by in columns and "node" not in columns else _NODES
        read_nodes(columns, joined_by, draft, options, file_report)
    for columns, file_report in tables[_WIRE_LIST]:
        read_wire_list(columns, draft, options, file_report)
    for columns, file_report in tables[_PROGRAM]:
        read_program(columns, draft, options, file_report)
    read_hookups(
        tables[_HOOKUP] + [pair for pair in tables[_PLUGS] if "equipment" in pair[0]], draft
    )

    topology = draft.topology()
    designs = [columns for form in (_NODES, _WIRE_LIST) for columns, _ in tables[form]]
    net_list.check_is_joined(topology, designs, draft, options)
    _summarise(topology, report)
    return topology, report


def _files(paths: Sequence[Path], report: ReadReport) -> Iterator[Path]:
    seen = set()
    for path in paths:
        files = table_files(path, [*TABLE_SUFFIXES, *_KBL_SUFFIXES, *wireviz.SUFFIXES])
        if path.is_dir():
            files = [file for file in files if plain_name(file).lower() not in _PROSE]
            others = [
                e.name for e in sorted(path.iterdir()) if e not in files and e.name[0] not in ".~"
            ]
            if others:
                report.add(str(path), "folder").notes.append(f"not read: {some(others, 10)}")
        for file in files:
            if file.resolve() not in seen:
                seen.add(file.resolve())
                yield file


def _sort_tables(
    path: Path, options: ReadOptions, tables: _Tables, report: ReadReport, *, was_named: bool
) -> None:
    """File each of a file's tables under its form. A file that the user named must have one."""
    sheets = read_tables(path, expected_headers(options.columns, of_run=False), options.marked_rows)
    skipped = []
    for table in sheets:
        name = header_key((table.sheet if len(sheets) > 1 else plain_name(path)) or "")
        file_report = report.add(table.file)
        form, columns = _form_and_columns(table, name, options, file_report, was_named=was_named)
        if form and form != _RUN and not columns.table.cells.empty:
            file_report.form = form
            tables[form].append((columns, file_report))
            continue
        if form in (_NODES, _WIRE_LIST) and len(sheets) == 1:
            raise table.error("holds no wiring: it has a header but no rows")
        if form:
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


def _form_and_columns(
    table: Table, name: str, options: ReadOptions, report: FileReport, *, was_named: bool
) -> tuple[str | None, Columns]:
    name = "hookup" if "hookup" in name else name
    is_mapped = any(options.chooses(ours, table) for ours in options.columns if ours != "net")
    if name not in _FORM_OF_NAME and not is_mapped and (by_pin := as_net_list(table)):
        return _NODES, by_pin
    columns = match_columns(table, options.columns, of_run=False)
    if name == "hookup" and "equipment" not in columns and table.matching("plug"):
        # Beside a plug in a hook-up, a connector is the tester's.
        columns = match_columns(table, {**options.columns, "equipment": "connector"}, of_run=False)
    is_run = _is_run(table, options, was_named=was_named)
    if not is_run:
        columns = with_stated_plugs(columns)
    if name != "hookup" and columns.end("from") and columns.end("to"):
        program = program_columns(columns, run_columns(columns.table, options))
        if program:
            return _LOG if is_log(program) else _PROGRAM, program
    if is_run:
        return _RUN, columns
    form = _form(columns, name)
    return form, net_list.with_plugs_and_pins(columns, report) if form == _NODES else columns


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
        return _WIRE_LIST
    has_pins = "pin" in columns or "node" in columns
    if (
        "plug" in columns
        and "pin" in columns
        and ("node" in columns or "wire" in columns or "equipment" not in columns)
    ):
        return _HOOKUP if name == "hookup" else _NODES
    if form := _FORM_OF_NAME.get(name):
        return form
    if has_pins and {"wire", "net"} & set(columns.headers) and "equipment" not in columns:
        return _NODES
    if "equipment" in columns and has_pins:
        return _HOOKUP
    if "plug" in columns and not has_pins:
        is_described = any(ours in columns for ours in ("type", "x", "y", "z"))
        return _PLUGS if is_described else _HOOKUP if "equipment" in columns else None
    if "equipment" in columns:
        # With only unknown columns beside it, it gets the message that asks for the plugs.
        is_tree = len(columns.headers) > 1 or len(columns.table.columns) == 1
        return _EQUIPMENT if is_tree else _HOOKUP
    if "node" in columns and (has_pins and ("plug" in columns or "pin" in columns)):
        return _NODES
    # Half a wire list gets the message that names its missing end.
    return _WIRE_LIST if "from" in columns and "wire" in columns else None


def _no_wiring(paths: Sequence[Path], report: ReadReport) -> InputError:
    found = [
        f"{file.file} is a {file.form}" for file in report.files if file.form.endswith("table")
    ]
    warnings = [(file.file, warning) for file in report.files for warning in file.warnings]
    skipped = [f"{file}: {w if isinstance(w, str) else w.warning}" for file, w in warnings]
    return InputError(
        "holds no wiring: a from-to wire list, a net list, a test program, a table of nodes, a "
        "KBL file, or a WireViz file with connections is needed"
        + "".join(f". {line}" for line in [*found, *skipped][:6]),
        *dict.fromkeys(warning.remedy for _, warning in warnings if isinstance(warning, Advice)),
        file=some(paths),
    )


def _summarise(topology: Topology, report: ReadReport) -> None:
    plugs, nodes = topology.plugs, topology.nodes
    splices = plugs["plug"][plugs["type"] == SPLICE]
    reachable = nodes[~nodes["plug"].isin(splices)]
    report.counts = {
        "plugs": len(plugs) - len(splices),
        "splices": len(splices),
        "nodes": len(nodes),
        "wires": topology.wires["wire"].nunique(),
        "equipment": len(topology.equipment),
    }
    if topology.wires.empty and any(file.form == _NET_LIST for file in report.files):
        report.overall_warnings.append("The net list joins no pins, so the design has no wires.")
    elif (topology.wires["wire"].value_counts() == 1).mean() > 0.5:
        report.overall_warnings.append("Most of the design's wires have only one end.")
    unserved = reachable["node"][reachable["equipment"].isna()]
    if len(unserved) == len(reachable):
        report.overall_warnings.append(
            "No hook-up says which tester connector serves which plug, "
            "so tester faults can't be located."
        )
    elif len(unserved):
        report.overall_warnings.append(
            f"Tester faults can't be located for pins with no tester connector: {some(unserved)}."
        )
