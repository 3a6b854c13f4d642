"""Which tables of a file hold a run, and which of their columns hold measurements."""

import re
from dataclasses import replace
from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, read_tables
from faultgraph_ingestion.wiring.cells.column_names import RUN_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import (
    Columns,
    expected_headers,
    match_columns,
    name_and_unit,
)
from faultgraph_ingestion.wiring.cells.units import MEGA, ohms_per
from faultgraph_ingestion.wiring.logs.run_ends import sides
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport

MEASURED = ("value", "resistance", "insulation")


def run_tables(path: Path, options: ReadOptions, report: ReadReport) -> list[Columns]:
    """A file's table of readings, or each such sheet of a workbook."""
    tables = read_tables(path, expected_headers(options.columns, of_run=True))
    matched = [run_columns(table, options) for table in tables]
    runs = [columns for columns in matched if holds_readings(columns)]
    if not runs:
        closest = max(matched, key=lambda columns: len(columns.headers))
        sides(closest)
        raise closest.missing("the readings: resistance, insulation or value", "resistance")
    if all(columns.table.cells.empty for columns in runs):
        raise runs[0].table.error("has a header but no readings under it")
    for columns in matched:
        if columns not in runs:
            report.add(columns.table.file).warnings.append(
                f"skipped: no pins with readings under its header ({columns.table.list_columns(8)})"
            )
    return [columns for columns in runs if not columns.table.cells.empty]


def holds_readings(columns: Columns) -> bool:
    return any(map(columns.end, ("", "from"))) and any(ours in columns for ours in MEASURED)


def run_columns(table: Table, options: ReadOptions) -> Columns:
    headers = match_columns(table, options.columns, of_run=True).headers
    if result := headers.pop("result", None):
        # `Result` is the verdict in some logs and the measured value in others.
        verdicts = meanings(table.cells[result], result)
        is_value = verdicts.isna().any() and not any(ours in headers for ours in MEASURED)
        headers.setdefault("value" if is_value else "status", result)
    if "value" in headers and "resistance" in headers:
        chosen = [ours for ours in ("value", "resistance") if options.chooses(ours, table)]
        if len(chosen) != 1:
            raise table.error(
                f"both '{headers['value']}' and '{headers['resistance']}' could hold the "
                "readings; choose with --column resistance=HEADER",
                table.header_row,
            )
        del headers["value" if chosen == ["resistance"] else "resistance"]
    if {"unit", "resistance", "insulation"} <= set(headers):
        units = set(table.cells[headers["unit"]]) - {""}
        if all((ohms_per(unit) or 0) >= MEGA for unit in units):
            headers.setdefault("insulation_unit", headers.pop("unit"))
    return _with_stated_limits(Columns(table, headers))


def _with_stated_limits(columns: Columns) -> Columns:
    """A line such as `Max resistance: 1 Ω` above the header is every row's limit."""
    table, headers = columns.table, dict(columns.headers)
    for ours in ("max_resistance", "min_insulation"):
        names = set(map(header_key, RUN_COLUMNS[ours]))
        for key, text in table.details.items():
            if ours not in headers and header_key(name_and_unit(key)[0]) in names:
                without_voltage = re.split(r"@| at ", text)[0].strip()
                table = replace(table, cells=table.cells.assign(**{key: without_voltage}))
                headers[ours] = key
    return Columns(table, headers)
