"""From the rows of one table to readings."""

import re

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.units import ohms_per
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.fault_words import (
    read_fault_words,
    with_arrivals,
)
from faultgraph_ingestion.wiring.logs.measured import Rows
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED, has_values
from faultgraph_ingestion.wiring.logs.run_ends import Wiring, read_ends, sides
from faultgraph_ingestion.wiring.logs.sections import check_notes, split_sections
from faultgraph_ingestion.wiring.logs.statuses import read_statuses
from faultgraph_ingestion.wiring.logs.unused_columns import check_unused_columns
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.wiring.tables import (
    FAIL,
    PASS,
    VERDICT,
)

_OTHER_UNIT = re.compile(r"[pnuµμmk]?(?:[VAFH]|V ?[AD]C|Hz|[Vv]olts?|[Aa]mps?)|m?s|sec")
_ALWAYS_USED = ("unit", "min", "max", "limit", "status", "test", "retest", "label", "serial")
_ALSO_USED = (
    "found",
    "max_resistance",
    "min_insulation",
    "resistance_unit",
    "insulation_unit",
    "from_device",
    "to_device",
)


def read_rows(
    columns: Columns, wiring: Wiring, options: ReadOptions, report: FileReport
) -> pd.DataFrame:
    """A table's readings, each with its `label`, and with its `file`, `row` and `column`."""
    check_notes(columns, wiring.pins)
    columns, sections = split_sections(columns)
    if columns.table.cells.empty:
        columns.describe(report, [])
        return pd.DataFrame()
    ends = [ours for side in sides(columns) for ours in columns.end(side) or ()]
    columns.describe(report, [*ends, *MEASURED, *_ALWAYS_USED, *_ALSO_USED])
    by = (
        "from-to"
        if len(sides(columns)) == 2
        else "by node"
        if "node" in ends
        else "by plug and pin"
    )
    is_log = "value" in columns or "status" in columns
    report.form = report.form or (f"tester's log, {by}" if is_log else f"test run, {by}")
    check_unused_columns(columns, options, report)

    statuses = read_statuses(columns, options, report)
    columns = _without_other_tests(columns, statuses, report)
    if not has_values(columns):
        columns = columns.with_column("value", columns[""])
    pins, words = read_ends(columns, wiring), read_fault_words(columns)
    if (words == keywords.WIRED).any():
        # A scan also lists the pins that a source is meant to reach.
        columns = columns.only((words != keywords.WIRED) | ~wiring.on_one_net(pins))
    kept = columns.table.cells.index
    rows = Rows(
        columns,
        wiring,
        options,
        report,
        pins.loc[kept],
        statuses[kept],
        sections[kept],
        words[kept],
    )
    measured = rows.measured()
    parts = [rows.readings(ours, alone=len(measured) == 1) for ours in measured]
    if len(parts) == 2 and (rows.statuses == FAIL).any():
        # One verdict covers both of a row's readings; it is about the one that explains it.
        failed = [
            judge(
                part.assign(status=part["status"].where(part["qualifier"] == VERDICT, "")),
                wiring.topology,
            )["result"]
            == FAIL
            for part in parts
        ]
        for part, own, other in zip(parts, failed, failed[::-1], strict=True):
            part["status"] = part["status"].mask(other & ~own & (part["status"] == FAIL), "")
    labels = keywords.read_labels(columns)
    first, *others = (part.assign(label=labels) for part in parts)
    readings = pd.concat([with_arrivals(first, rows.words, columns, wiring), *others])
    for kind, count in readings["kind"].value_counts().items():
        report.count(f"{kind} readings", count)
    return readings.assign(file=columns.table.file, row=columns.table.rows(readings.index))


def _are_in_other_units(columns: Columns) -> pd.Series:
    return columns["unit"].isin([u for u in columns["unit"].unique() if _OTHER_UNIT.fullmatch(u)])


def are_other_tests(columns: Columns) -> pd.Series:
    """Whether each row tests voltage, current or capacitance."""
    in_ohms = columns["unit"].isin([unit for unit in columns["unit"].unique() if ohms_per(unit)])
    is_named = keywords.read_tests(columns) == keywords.OTHER_TEST
    return _are_in_other_units(columns) | (is_named & ~in_ohms)


def _without_other_tests(columns: Columns, statuses: pd.Series, report: FileReport) -> Columns:
    """Leave out those that passed. A failed one must be heard."""
    if "unit" not in columns and "test" not in columns:
        return columns
    other = are_other_tests(columns)
    if not other.any():
        return columns
    columns.refuse(
        other & (statuses != PASS),
        "unit" if _are_in_other_units(columns).any() else "test",
        "this test ({}) isn't of resistance, so it can't be diagnosed, and it isn't marked as "
        "passed; deal with it separately and remove the row",
    )
    if other.all():
        raise columns.table.error("holds no readings of resistance")
    report.count("rows skipped", int(other.sum()))
    report.warnings.append(
        f"skipped passed tests that aren't of resistance: row {columns.list_rows(other)}"
    )
    return columns.only(~other)
