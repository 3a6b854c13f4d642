"""From the rows of one table to readings. Each cell is read, or plainly holds no result."""

from dataclasses import replace

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs import keywords, other_tests
from faultgraph_ingestion.wiring.logs.fault_words import read_fault_words, with_arrivals
from faultgraph_ingestion.wiring.logs.measured import Rows
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED
from faultgraph_ingestion.wiring.logs.run_ends import Wiring, read_ends, sides
from faultgraph_ingestion.wiring.logs.sections import split_sections
from faultgraph_ingestion.wiring.logs.settings import by_settings
from faultgraph_ingestion.wiring.logs.statuses import meanings, objections
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.outcomes import worst
from faultgraph_schema.wiring.tables import FAIL, HIPOT, IN_OHMS, INSULATION, UNDECIDED

_NAMES = ("test", "unit", "serial", "from_device", "to_device")
_READ = (
    *(*MEASURED, "status", "retest", "found", "label", "volts"),
    *("resistance_unit", "insulation_unit"),
    *("min", "max", "limit", "max_resistance", "min_insulation", "min_volts", "max_volts"),
)


def read_rows(
    columns: Columns, wiring: Wiring, options: ReadOptions, report: FileReport
) -> pd.DataFrame:
    """A table's readings, each with its `label`, and with its `file`, `row` and `column`.

    A test that names no pin, such as the tester's check of itself, has a blank `node`.
    """
    columns, sections = split_sections(columns)
    if columns.table.cells.empty:
        columns.describe(report, [])
        return pd.DataFrame()
    ends = [ours for side in sides(columns) for ours in columns.end(side) or ()]
    columns.describe(report, [*ends, *_READ, *_NAMES])
    report.form = report.form or _form(columns, ends)
    names = [columns.headers[ours] for ours in _NAMES if ours in columns]
    others = objections(columns, [*report.unused_columns, *names], options, report)
    own = _statuses(columns)
    statuses = worst(own, others)
    if (unmeasured := own == UNDECIDED).any():
        rows = columns.list_rows(unmeasured)
        report.warnings.append(f"the status of row {rows} says that it wasn't measured")

    measured = _measured(columns, report)
    readings = pd.concat(
        _read_part(part, measured, statuses, sections, wiring, options, report)
        for part in by_settings(columns, options)
    )
    for kind, count in readings["kind"].value_counts().items():
        report.count(f"{kind} readings", count)
    return readings.assign(
        label=keywords.read_labels(columns).reindex(readings.index),
        file=columns.table.file,
        row=columns.table.rows(readings.index),
    )


def _statuses(columns: Columns) -> pd.Series:
    """Other kinds of test fail in words of their own, such as `ARC`."""
    statuses = meanings(columns["status"], columns.headers.get("status", ""))
    if (unknown := statuses.isna()).any():
        problem = "{} isn't a status; expected pass or fail"
        columns.refuse(unknown & ~other_tests.are_other_tests(columns), "status", problem)
        is_fault = columns["status"].where(unknown, "").map(keywords.is_alarming).astype(bool)
        statuses = statuses.fillna(UNDECIDED).mask(is_fault, FAIL)
    return statuses


def _form(columns: Columns, ends: list[str | None]) -> str:
    by = "by node" if "node" in ends else "by plug and pin"
    what = "tester's log" if "value" in columns or "status" in columns else "test run"
    return f"{what}, {'from-to' if len(sides(columns)) == 2 else by}"


def _measured(columns: Columns, report: FileReport) -> list[str]:
    """The columns of readings. One with nothing in it at all is a test that wasn't run."""
    present = [ours for ours in MEASURED if ours in columns]
    filled = [ours for ours in present if (columns[ours] != "").any()]
    for ours in present:
        if filled and ours not in filled:
            header = columns.headers[ours]
            report.warnings.append(f"'{header}' is empty, so that test isn't covered")
    return filled or present[:1] or ["value"]


def _read_part(
    columns: Columns,
    measured: list[str],
    statuses: pd.Series,
    sections: pd.Series,
    wiring: Wiring,
    options: ReadOptions,
    report: FileReport,
) -> pd.DataFrame:
    if measured[0] not in columns:
        columns = columns.with_column("value", columns[""])
    index, tests = columns.table.cells.index, keywords.read_tests(columns)
    statuses, sections = statuses[index], sections[index]
    titled = tests.mask((tests == "") & (columns["test"] == ""), sections)
    kinds = other_tests.other_kinds(columns, titled)
    is_other = kinds != ""
    insulates = titled.isin([INSULATION, HIPOT]) | (measured == ["insulation"])
    ends = read_ends(columns, wiring, insulates, may_lack_pins=is_other)

    parts = []
    for ours in measured:
        rows = is_other & ((columns[ours] != "") | (ours == measured[0]))
        if rows.any():
            its = columns.only(rows), ours, kinds[rows], ends[rows], statuses[rows]
            parts.append(other_tests.read_other_tests(*its))
    # A hipot test that gives ohms reads the insulation too.
    rows = ~is_other
    if is_other.any():
        rows |= (kinds == HIPOT) & other_tests.are_in_ohms(columns)
    words = read_fault_words(columns)
    if (words == keywords.WIRED).any():
        # A scan also lists the pins that a source is meant to reach.
        rows &= (words != keywords.WIRED) | ~wiring.on_one_net(ends)
    if rows.any() or not parts:
        tests, sections = (names.mask(is_other, INSULATION)[rows] for names in (tests, sections))
        its = (
            ends[rows],
            statuses[rows],
            tests,
            sections.where(sections.isin(IN_OHMS), ""),
            words[rows],
        )
        parts += _resistances(Rows(columns.only(rows), wiring, options, report, *its), measured)
    readings = pd.concat(parts)
    return readings.assign(volts=other_tests.read_volts(columns, readings, options).to_numpy())


def _resistances(rows: Rows, measured: list[str]) -> list[pd.DataFrame]:
    """One status can't say which of a row's two readings failed, so it is kept as `row_failed`."""
    alone, failed = len(measured) == 1, rows.statuses == FAIL
    if not alone:
        rows = replace(rows, statuses=rows.statuses.mask(failed, ""))
    parts = [rows.readings(ours, alone=alone).assign(row_failed=failed) for ours in measured]
    return [with_arrivals(parts[0], rows.words, rows.columns, rows.wiring), *parts[1:]]


def with_results(rows: pd.DataFrame, wiring: Wiring) -> pd.DataFrame:
    """A row's failure, at its first try or its second, is of the readings that explain it.

    Where none does, it is of them all.
    """
    results = wiring.results(rows)
    told, fails = rows["row_failed"].eq(True), results == FAIL
    explained = fails.groupby([rows["file"], rows["row"]]).transform("any")
    unexplained = (told | (rows["retest"] == FAIL)) & ~explained
    status = rows["status"].mask(unexplained | (told & fails), FAIL)
    return rows.assign(status=status, result=results.mask(unexplained, FAIL))
