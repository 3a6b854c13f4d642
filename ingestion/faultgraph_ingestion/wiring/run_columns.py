"""Which tables of a file hold a run, and which of their columns hold measurements."""

import re
from pathlib import Path

from faultgraph_ingestion.tables import Table, read_tables
from faultgraph_ingestion.wiring.columns import (
    Columns,
    expected_headers,
    match_columns,
    name_and_unit,
)
from faultgraph_ingestion.wiring.keywords import STATUSES, translate
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport, ReadReport
from faultgraph_ingestion.wiring.run_ends import sides
from faultgraph_ingestion.wiring.units import MEGA, ohms_per

MEASURED = ("value", "resistance", "insulation")
_SETTING = re.compile(r"volt|time|limit|min|max|type|colou?r|material|[(\[][kv]?[vs][)\]]")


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
        verdicts = translate(table.cells[result], STATUSES)
        is_value = verdicts.isna().any() and not any(ours in headers for ours in MEASURED)
        headers.setdefault("value" if is_value else "status", result)
    if "value" in headers and "resistance" in headers:
        chosen = [ours for ours in ("value", "resistance") if ours in options.columns]
        if len(chosen) != 1:
            raise table.error(
                f"both '{headers['value']}' and '{headers['resistance']}' could hold the "
                "readings; choose with --column resistance=HEADER",
                table.header_row,
            )
        del headers["value" if chosen == ["resistance"] else "resistance"]
    return Columns(table, headers)


def check_unused_columns(columns: Columns, report: FileReport) -> None:
    """Passing over a column of measurements would pass the nodes that fail in it."""
    for header in report.unused_columns:
        size = ohms_per(name_and_unit(header)[1] or "") or 0
        words = header.lower()
        if _SETTING.search(words) or not columns.table.cells[header].str.contains("[0-9]").any():
            continue
        if "insulation" not in columns and (size >= MEGA or re.search("insul|isol", words)):
            ours = "insulation"
        elif not {"resistance", "value"} & set(columns.headers) and (
            size or re.search("resist|continu", words)
        ):
            ours = "resistance"
        else:
            if size:
                report.warnings.append(f"the resistances under '{header}' aren't used")
            continue
        raise columns.table.error(
            f'looks like readings; say so with --column "{ours}={header}", or remove the column',
            columns.table.header_row,
            header,
        )
