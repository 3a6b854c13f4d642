"""One run's tables, read against a topology and put together."""

from collections.abc import Sequence

import pandas as pd

from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.lines import lines_of, lines_of_sheet, tells_of_failure
from faultgraph_ingestion.wiring.logs.log_header import LogHeader
from faultgraph_ingestion.wiring.logs.repeats import IDENTITY, node_labels, without_repeats
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED
from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_ingestion.wiring.logs.run_rows import read_rows, with_results
from faultgraph_ingestion.wiring.options import ReadOptions, ignoring
from faultgraph_ingestion.wiring.report import Advice, ReadReport
from faultgraph_rules.wiring.unlisted import unlisted
from faultgraph_schema.errors import Remedy
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import (
    ALL,
    FAIL,
    GROUND,
    NODE_LABELS,
    PASS,
    READINGS,
    Results,
    Topology,
)

_IF_FAILURES_ONLY = Remedy("If the tester lists failures only, say so", "failures-only")
_OUTCOMES = (*MEASURED, "status")
_ORIGINS = dict.fromkeys(["label", "source", "file", "column"], "str")
_ROWS = READINGS | _ORIGINS | {"row": "int64", "row_failed": "object"}


def read_run(
    parts: Sequence[Logged],
    header: LogHeader,
    topology: Topology,
    options: ReadOptions,
    program: pd.DataFrame | None,
) -> tuple[Results, ReadReport]:
    report, wiring = ReadReport(), Wiring(topology)
    alarms = _alarms(parts, wiring, options, report)
    rows = all_rows(parts, wiring, options, report)
    first = parts[0].tables[0].table
    tables = [columns for part in parts for columns in part.tables]
    if len(rows) and not any((it[ours] != "").any() for it in tables for ours in _OUTCOMES):
        raise first.error("has no readings: every measured cell is empty")
    rows = with_results(rows, wiring)
    for row in rows[rows["node"].isna() & (rows["result"] != PASS)].itertuples():
        alarms.append(f"the test in row {row.row} didn't pass")
        report.overall_warnings.append(f"The run counts as failed, since {alarms[-1]}.")
    rows = rows.dropna(subset="node")
    readings, labels = without_repeats(rows), node_labels(rows)
    report.counts = {
        "readings": len(readings),
        "nodes tested": pd.concat([readings["node"], readings["other"]]).nunique(),
        "nodes labelled": len(labels),
    }
    if repeats := len(rows) - len(readings):
        report.counts["equal repeats dropped"] = repeats
    report.overall_warnings += header.warnings

    failures, passes = int((rows["result"] == FAIL).sum()), bool((rows["result"] == PASS).any())
    # A log that lists a pass belies a header that says it lists none.
    failures_only = options.failures_only or (header.says_failures_only and not passes)
    failures_only |= all(part.lists_failures_only for part in parts)
    says_failed = header.says_failed or bool(alarms)
    if says_failed and not failures:
        if failures_only or readings.empty:
            problem = "the log says that the test failed, but lists no failure; copy it again"
            raise first.error(problem, first.header_row)
        report.overall_warnings.append(
            "The log says that the test failed, yet no reading in it fails; "
            "check that the log is complete."
        )
    if failures_only and (why := _doubt(header, failures, alarms, options)):
        if readings.empty:
            raise first.error(f"the log has no readings, and isn't of a whole test: {why}")
        failures_only = False
        report.overall_warnings.append(
            f"What the log doesn't list is untested, not passed, since {why}."
        )
    elif failures_only:
        passed = unlisted(readings, topology, program)
        report.counts["not listed, so taken as passed"] = len(passed)
        readings = pd.concat([readings, passed], ignore_index=True)
    elif failures and not passes and report.counts["nodes tested"] < len(wiring.nets):
        problem = "The log holds nothing that passed, and what it doesn't list is untested"
        report.overall_warnings.append(Advice(problem, _IF_FAILURES_ONLY))
    if readings.empty and not failures_only:
        raise first.error("has a header but no readings under it", remedies=[_IF_FAILURES_ONLY])
    return Results(
        as_readings(readings),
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
    ), report


def all_rows(
    parts: Sequence[Logged], wiring: Wiring, options: ReadOptions, report: ReadReport
) -> pd.DataFrame:
    read = [
        table(_ROWS, read_rows(columns, wiring, options, report.add(columns.table.file, part.form)))
        for part in parts
        for columns in part.tables
    ]
    rows = pd.concat(read, ignore_index=True)
    for column in ("node", "other", "against", "status", "retest", "label", "unit"):
        rows[column] = rows[column].where(rows[column] != "")
    return rows


def as_readings(rows: pd.DataFrame) -> pd.DataFrame:
    readings = table(READINGS, rows).sort_values(IDENTITY, ignore_index=True)
    return readings.assign(
        against=readings["against"].where(readings["against"].isin([GROUND, ALL]))
    )


def _alarms(
    parts: Sequence[Logged], wiring: Wiring, options: ReadOptions, report: ReadReport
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
    alarms = [line for line in lines if tells_of_failure(line, wiring.pins, options)]
    for line in alarms[:5]:
        problem = f"The run counts as failed, since its log says '{str(line)[:80]}'"
        name = (line.is_aside and line.table.sheet) or line.key
        report.overall_warnings.append(Advice(problem, ignoring(name)) if name else f"{problem}.")
    return [f"it says '{str(line)[:80]}'" for line in alarms]


def _doubt(header: LogHeader, failures: int, alarms: list[str], options: ReadOptions) -> str | None:
    """Why the list can't be taken for all the failures of a whole test, if it can't."""
    if line := header.cut_short:
        return f"it says '{line[:80]}'"
    if (header.errors_counted or 0) > failures:
        return f"it counts {header.errors_counted:,} errors and lists {failures:,}"
    if not options.failures_only and header.verdict is None and header.errors_counted is None:
        return (
            "it has no verdict or count of errors, which would show that the test came to its end"
        )
    return next(iter(alarms), None)
