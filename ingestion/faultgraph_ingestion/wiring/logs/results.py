"""One run's tables, read against a topology and put together."""

from collections.abc import Sequence

import pandas as pd

from faultgraph_ingestion.wiring.logs.facts import names_another_program, run_facts, scope_of
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.lines import lines_of, lines_of_sheet, tells_of_failure
from faultgraph_ingestion.wiring.logs.log_header import LogHeader
from faultgraph_ingestion.wiring.logs.measured_cells import read_cells
from faultgraph_ingestion.wiring.logs.repeats import IDENTITY, node_labels, without_repeats
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED
from faultgraph_ingestion.wiring.logs.run_ends import DesignIndex
from faultgraph_ingestion.wiring.options import ReadOptions, ignoring
from faultgraph_ingestion.wiring.report import Advice, ReadReport
from faultgraph_rules.wiring.design.limits import impossibly_low, without_leads
from faultgraph_rules.wiring.outcomes import judge, judge_cells, of_absent_options
from faultgraph_rules.wiring.unlisted import NotWhole, unlisted, why_not_whole
from faultgraph_schema.errors import Remedy
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import (
    ALL,
    BLANK,
    CONTINUITY,
    FAIL,
    GROUND,
    JUDGED,
    NODE_LABELS,
    PASS,
    READINGS,
    UNDECIDED,
    JudgedResults,
    Topology,
)
from faultgraph_schema.wording import some

_IF_FAILURES_ONLY = Remedy("If the tester lists failures only, say so", "failures-only")
_TOO_LOW = (
    "the value in row {} is less than its wire can have, so it doesn't pass; check the meter's "
    "zero and the leads' resistance"
)
_NOT_JOINED = (
    "row {} tests continuity between pins that the design doesn't join, so it can't pass; check "
    "that the design is the right revision. If a part such as a fuse lies between them, declare it "
    "in a table of parts (Part,Kind,From,To), and load that with the design"
)
_OUTCOMES = (*MEASURED, "status")


def read_run(
    parts: Sequence[Logged],
    header: LogHeader,
    topology: Topology,
    options: ReadOptions,
    program: pd.DataFrame | None,
) -> tuple[JudgedResults, ReadReport]:
    """One run's readings, as logged and as the rules judge them, and how they were read."""
    report, design = ReadReport(), DesignIndex(topology, program)
    alarms = _alarms(parts, design, options, report)
    cells = measured_cells(parts, design, options, report)
    first = parts[0].tables[0].table
    tables = [columns for part in parts for columns in part.tables]
    if len(cells) and not any((it[ours] != "").any() for it in tables for ours in _OUTCOMES):
        raise first.error("has no readings: every measured cell is empty")
    cells, judged = judge_cells(cells, topology, leads_compensated=header.leads_compensated)
    cells = cells.assign(result=judged["result"])
    alarms += _without_pins(cells, report)
    cells, absent = _without_absent_options(cells.dropna(subset="node"), topology, report)
    readings, labels = without_repeats(cells), node_labels(cells)
    _count(cells, readings, labels, report)
    if len(readings) < len(cells):
        # One of two repeats may give the value, and the other the limit.
        less_leads = readings if header.leads_compensated else without_leads(readings, topology)
        judged = judge(less_leads, topology)
    judged, facts = judged.loc[readings.index], run_facts(header, tables)
    report.overall_warnings += header.warnings
    _say_what_cannot_pass(readings, judged, report)

    failures, passes = int((cells["result"] == FAIL).sum()), bool((cells["result"] == PASS).any())
    # A log that lists a pass belies a header that says it lists none.
    failures_only = options.failures_only or (header.says_failures_only and not passes)
    failures_only |= all(part.lists_failures_only for part in parts)
    is_explained = absent >= max(header.errors_counted or 0, 1) and not failures
    says_failed = (header.says_failed and not is_explained) or bool(alarms)
    if says_failed and not failures:
        if failures_only or readings.empty:
            problem = "the log says that the test failed, but lists no failure; copy it again"
            raise first.error(problem, first.header_row)
        report.overall_warnings.append(
            "The log says that the test failed, yet no reading in it fails; "
            "check that the log is complete."
        )
    if failures_only and (why := _why_not_whole(header, failures + absent, alarms, options)):
        if readings.empty:
            raise first.error(f"the log has no readings, and isn't of a whole test: {why}")
        failures_only = False
        report.overall_warnings.append(
            f"What the log doesn't list is untested, not passed, since {why}."
        )
    elif failures_only:
        passed = _unlisted_passes(readings, header, facts, topology, program, options, report)
        readings = pd.concat([readings, passed])
        judged = pd.concat([judged, judge(passed, topology)])
    elif failures and not passes and report.counts["nodes tested"] < len(design.nets):
        problem = "The log holds nothing that passed, and what it doesn't list is untested"
        report.overall_warnings.append(Advice(problem, _IF_FAILURES_ONLY))
    if readings.empty and failures_only:
        remedy = Remedy("Give the tester's program", "program")
        raise first.error("has no readings, and doesn't show what was tested", remedies=[remedy])
    if readings.empty:
        raise first.error("has a header but no readings under it", remedies=[_IF_FAILURES_ONLY])
    readings, judged = in_stored_order(table(READINGS, readings), table(JUDGED, judged))
    return JudgedResults(
        readings,
        table(NODE_LABELS, labels),
        header.details,
        header.serial,
        header.date,
        header.tester,
        header.time,
        header.revision,
        failures_only,
        header.unreadable_time,
        says_failed,
        header.leads_compensated,
        facts,
        judged=judged,
    ), report


def _count(
    cells: pd.DataFrame, readings: pd.DataFrame, labels: pd.DataFrame, report: ReadReport
) -> None:
    report.counts = {
        "readings": len(readings),
        "nodes tested": pd.concat([readings["node"], readings["other"]]).nunique(),
        "nodes labelled": len(labels),
    }
    if repeats := len(cells) - len(readings):
        report.counts["equal repeats dropped"] = repeats


def _without_absent_options(
    cells: pd.DataFrame, topology: Topology, report: ReadReport
) -> tuple[pd.DataFrame, int]:
    """Also returns how many of them a tester would count among its errors."""
    is_absent = of_absent_options(cells, topology)
    if is_absent.any():
        rows = some(cells["row"][is_absent].unique())
        report.overall_warnings.append(
            f"Row {rows} is left out: it finds no wire, and this serial isn't meant to have one."
        )
    return cells[~is_absent], int((is_absent & (cells["qualifier"] != BLANK)).sum())


def _unlisted_passes(
    listed: pd.DataFrame,
    header: LogHeader,
    facts: dict[str, str],
    topology: Topology,
    program: pd.DataFrame | None,
    options: ReadOptions,
    report: ReadReport,
) -> pd.DataFrame:
    """What a whole log of failures only has passed, by its own program or else the design's."""
    loaded = set(topology.program["program"])
    if program is None and loaded and not names_another_program(facts, loaded, options):
        program = topology.program
    scope = scope_of(header, options)
    if scope.only and CONTINUITY not in scope.only:
        kinds = " and ".join(sorted(scope.only))
        report.overall_warnings.append(f"The log is of a test of {kinds}, and shows no more.")
    passed = unlisted(listed, topology, program, scope)
    report.counts["not listed, so taken as passed"] = len(passed)
    return passed


def _say_what_cannot_pass(readings: pd.DataFrame, judged: pd.DataFrame, report: ReadReport) -> None:
    is_low = impossibly_low(judged) & (judged["result"] == UNDECIDED)
    is_stray = (readings["kind"] == CONTINUITY) & (judged["kind"] != CONTINUITY)
    for marked, problem in ((is_low, _TOO_LOW), (is_stray, _NOT_JOINED)):
        for file, rows in readings[marked].groupby("file")["row"] if marked.any() else ():
            report.overall_warnings.append(f"{file}: {problem.format(some(rows.unique()))}")


def _without_pins(cells: pd.DataFrame, report: ReadReport) -> list[str]:
    """Tell of the tests on no pin of the design. Returns an alarm for each that didn't pass."""
    if len(spares := cells["spare"].dropna().unique()):
        report.overall_warnings.append(
            f"No wire of the design reaches {some(spares)}. Its tests are kept all the same."
        )
    failed = cells["row"][cells["node"].isna() & (cells["result"] != PASS)]
    alarms = [f"the test in row {row} didn't pass" for row in failed]
    report.overall_warnings += [f"The run counts as failed, since {alarm}." for alarm in alarms]
    return alarms


def measured_cells(
    parts: Sequence[Logged], design: DesignIndex, options: ReadOptions, report: ReadReport
) -> pd.DataFrame:
    """The MEASURED_CELLS of all of a run's tables."""
    read = [
        read_cells(columns, design, options, report.add(columns.table.file, part.form))
        for part in parts
        for columns in part.tables
    ]
    return pd.concat(read, ignore_index=True)


def in_stored_order(*tables: pd.DataFrame) -> list[pd.DataFrame]:
    """Tables of the same readings, in the order of the first's pins. A shield is no far end."""
    order = tables[0].sort_values(IDENTITY).index
    return [
        rows.assign(against=rows["against"].where(rows["against"].isin([GROUND, ALL])))
        .loc[order]
        .reset_index(drop=True)
        for rows in tables
    ]


def _alarms(
    parts: Sequence[Logged], design: DesignIndex, options: ReadOptions, report: ReadReport
) -> list[str]:
    """What the lines around the readings say of a failure that names no pin."""
    lines = []
    for part in parts:
        if part.refusal:
            raise part.refusal
        lines += [line for columns in part.tables for line in lines_of(columns.table)]
        for sheet in part.other_sheets:
            why = f"skipped: no pins with readings under its header ({sheet.list_columns(8)})"
            report.add(sheet.file).warnings.append(why)
            lines += [] if options.ignores(sheet.sheet or "") else lines_of_sheet(sheet)
    alarms = [line for line in lines if tells_of_failure(line, design.pins, options)]
    for line in alarms[:5]:
        problem = f"The run counts as failed, since its log says '{str(line)[:80]}'"
        name = (line.is_aside and line.table.sheet) or line.key
        report.overall_warnings.append(Advice(problem, ignoring(name)) if name else f"{problem}.")
    return [f"it says '{str(line)[:80]}'" for line in alarms]


def _why_not_whole(
    header: LogHeader, failures: int, alarms: list[str], options: ReadOptions
) -> str | None:
    """The rules' doubt about a log of failures only, in words."""
    counted, cut_short = header.errors_counted, header.cut_short or ""
    why = why_not_whole(
        failures,
        counted,
        cut_short=bool(cut_short),
        ended=options.failures_only or header.verdict is not None,
        other_alarms=bool(alarms),
    )
    match why:
        case NotWhole.CUT_SHORT:
            return f"it says '{cut_short[:80]}'"
        case NotWhole.COUNTS_MORE_ERRORS:
            return f"it counts {counted:,} errors and lists {failures:,}"
        case NotWhole.NO_END:
            return (
                "it has no verdict or count of errors, which would show that the test came to "
                "its end"
            )
        case NotWhole.TELLS_OF_OTHERS:
            return alarms[0]
    return None
