"""Reading an aircraft's topology from any mix of tables, wire lists and harness files."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import plain_name, table_files
from faultgraph_ingestion.tables.files import TABLE_SUFFIXES, plain_suffix
from faultgraph_ingestion.wiring.designs import forms, net_list, wireviz_project
from faultgraph_ingestion.wiring.designs.draft import Draft
from faultgraph_ingestion.wiring.designs.harness import add_harnesses
from faultgraph_ingestion.wiring.designs.hookup import hook_up_of, read_hookups
from faultgraph_ingestion.wiring.designs.kbl import read_kbl
from faultgraph_ingestion.wiring.designs.own_tables import read_equipment, read_nodes, read_plugs
from faultgraph_ingestion.wiring.designs.parts_table import declare_parts, read_parts
from faultgraph_ingestion.wiring.designs.program import kept_program, read_program
from faultgraph_ingestion.wiring.designs.wire_list import read_wire_list
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import Advice, ReadReport
from faultgraph_rules.wiring.design.builds import with_hook_up
from faultgraph_rules.wiring.design.netlist import testable_nodes
from faultgraph_schema.errors import FaultgraphError, InputError
from faultgraph_schema.wiring.tables import PROGRAM, SPLICE, Topology
from faultgraph_schema.wording import some

_KBL_SUFFIXES = (".kbl", ".xml")
_PROSE = ("readme", "license", "licence", "notes", "changelog")


def read_topology(
    paths: Sequence[Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    configurations: Sequence[str] = (),
    before: Topology | None = None,
) -> tuple[Topology, ReadReport]:
    """Read files and folders as one topology. A hook-up by itself goes on the design `before`.

    Each of `configurations` names a KBL configuration or modules, maybe with `=SERIALS`.
    """
    if not paths:
        raise FaultgraphError("a topology needs at least one file or folder")
    report, draft = ReadReport(), Draft()
    tables: forms.Tables = defaultdict(list)
    files = list(_files(paths, report))
    drawings = [path for path in files if plain_suffix(path) in wireviz_project.SUFFIXES]
    harnesses = wireviz_project.read_project(drawings, report)
    for path in files:
        if plain_suffix(path) in _KBL_SUFFIXES:
            harnesses.append(read_kbl(path, report.add(str(path)), configurations))
        elif path not in drawings:
            forms.sort_tables(path, options, tables, report, was_named=path in paths)
    kbl = [harness.unknown_configurations for harness in harnesses if harness.path not in drawings]
    if unknown := set.intersection(*kbl) if kbl else configurations:
        raise InputError(
            f"no KBL configuration or module is called {some(sorted(unknown))}", file=some(paths)
        )
    has_design = bool(
        harnesses or tables[forms.NODES] or tables[forms.WIRE_LIST] or tables[forms.PROGRAM]
    )
    for columns, file_report in tables[forms.LOG]:
        if has_design:
            file_report.form = ""
            file_report.warnings.append("skipped, since it holds a test run's readings")
        else:
            tables[forms.PROGRAM].append((columns, file_report))
    if not (has_design or tables[forms.PROGRAM]):
        given = {form for form, found in tables.items() if found}
        if before and not before.joins_nothing and given - {forms.EQUIPMENT} == {forms.HOOKUP}:
            topology = with_hook_up(before, hook_up_of(tables, before, options))
            _summarise(topology, report)
            return topology, report
        # With nothing else to hook up, `plug, pin, equipment` is a table of nodes without names.
        tables[forms.NODES] = [
            pair for pair in tables[forms.HOOKUP] if "plug" in pair[0] and "pin" in pair[0]
        ]
        tables[forms.HOOKUP] = [
            pair for pair in tables[forms.HOOKUP] if pair not in tables[forms.NODES]
        ]
        if not tables[forms.NODES]:
            raise _no_wiring(paths, report)

    read_equipment(tables[forms.EQUIPMENT], draft)
    declare_parts(tables[forms.PARTS], draft)
    add_harnesses(harnesses, draft)
    for columns, file_report in tables[forms.PLUGS]:
        read_plugs(columns, draft, options, file_report)
    has_other_wires = bool(harnesses or tables[forms.WIRE_LIST] or tables[forms.PROGRAM])
    for columns, file_report in tables[forms.NODES]:
        joined_by = net_list.joining_column(columns, options, has_other_wires=has_other_wires)
        file_report.form = (
            forms.NET_LIST if joined_by in columns and "node" not in columns else forms.NODES
        )
        read_nodes(columns, joined_by, draft, options, file_report)
    if any(file_report.form == forms.NET_LIST for _, file_report in tables[forms.NODES]):
        net_list.join_misspelt(draft, report)
    for columns, file_report in tables[forms.WIRE_LIST]:
        read_wire_list(columns, draft, options, file_report)
    read_parts(tables[forms.PARTS], draft)
    for columns, file_report in tables[forms.PROGRAM]:
        read_program(columns, draft, options, file_report)
    read_hookups(
        tables[forms.HOOKUP] + [pair for pair in tables[forms.PLUGS] if "equipment" in pair[0]],
        draft,
        options,
    )

    topology = draft.topology()
    designs = [columns for form in (forms.NODES, forms.WIRE_LIST) for columns, _ in tables[form]]
    net_list.check_is_joined(topology, designs, draft, options)
    if programs := [
        kept_program(columns, topology, options, file_report)
        for columns, file_report in tables[forms.PROGRAM]
        if file_report.form == forms.PROGRAM or "step" in columns
    ]:
        program = pd.concat(programs).drop_duplicates()
        topology = replace(topology, program=program.sort_values(list(PROGRAM), ignore_index=True))
    _summarise(topology, report)
    return topology, report


def _files(paths: Sequence[Path], report: ReadReport) -> Iterator[Path]:
    seen = set()
    for path in paths:
        files = table_files(path, [*TABLE_SUFFIXES, *_KBL_SUFFIXES, *wireviz_project.SUFFIXES])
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
    reachable = testable_nodes(topology)
    report.counts = {
        "plugs": len(plugs) - len(splices),
        "splices": len(splices),
        "nodes": len(nodes),
        "wires": topology.wires["wire"].nunique(),
        "equipment": len(topology.equipment),
    }
    if len(topology.parts):
        report.counts["parts"] = topology.parts["part"].nunique()
    if len(topology.bundles):
        report.counts["bundles"] = topology.bundles["bundle"].nunique()
    if len(topology.program):
        report.counts["tests in its program"] = len(topology.program)
    if topology.joins_nothing and not any("node" in file.columns for file in report.files):
        report.overall_warnings.append("No column joins the design's pins, so it has no wires.")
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
