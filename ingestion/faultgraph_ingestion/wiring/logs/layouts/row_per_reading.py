"""A table with a row for each reading: what most testers export, and our own form."""

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs.appended import split_runs
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged, LogSource
from faultgraph_ingestion.wiring.logs.log_header import log_header
from faultgraph_ingestion.wiring.logs.run_columns import (
    has_values,
    holds_readings,
    names_pins,
    run_columns,
    without_instructions,
)
from faultgraph_ingestion.wiring.logs.run_ends import sides
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import PASS


def read(source: LogSource) -> list[Logged]:
    sheets = [run_columns(table, source.options) for table in source.tables]
    used = list(filter(holds_readings, sheets))
    if source.is_program and not used:
        used = [without_instructions(sheet) for sheet in sheets if names_pins(sheet)]
        sheets = used
    return _runs(used, sheets, source)


def read_by_steps(source: LogSource) -> list[Logged]:
    """Such a table may name the steps of the tester's program, and no pins."""
    sheets = [_with_steps(run_columns(table, source.options)) for table in source.tables]
    used = [
        sheet
        for sheet in sheets
        if "step" in sheet and not names_pins(sheet) and (has_values(sheet) or "status" in sheet)
    ]
    return [] if source.is_program else _runs(used, sheets, source)


def _with_steps(sheet: Columns) -> Columns:
    """With no pins and no other column of steps, a test's name is all that tells rows apart."""
    if "step" in sheet or names_pins(sheet) or not has_values(sheet):
        return sheet
    headers = {"step" if ours == "test" else ours: name for ours, name in sheet.headers.items()}
    return Columns(sheet.table, headers)


def _runs(used: list[Columns], sheets: list[Columns], source: LogSource) -> list[Logged]:
    if any(map(has_values, used)):
        # Beside measurements, a sheet of verdicts is a summary or a checklist.
        used = [sheet for sheet in used if has_values(sheet) or _lists_more_than_passes(sheet)]
    others = [sheet.table for sheet in sheets if sheet not in used]
    used = [sheet for sheet in used if not sheet.table.cells.empty] or used[:1]
    parts = [split_runs(sheet, source.options) for sheet in used]
    if len(parts) == 1:
        return [Logged([run], other_sheets=others) for run in parts[0]]
    if any(len(runs) > 1 for runs in parts):
        return [Logged(run, other_sheets=others) for run in _nth_of_each_serial(parts)]
    serials = {log_header(runs).serial for runs in parts} - {None}
    runs = _nth_of_each_serial(parts) if len(serials) > 1 else [[run for (run,) in parts]]
    return [Logged(run, other_sheets=others) for run in runs if run]


def _nth_of_each_serial(sheets: list[list[Columns]]) -> list[list[Columns]]:
    """A serial's first run on one sheet goes with its first on the others, and so on."""
    runs: dict[tuple[str | None, int], list[Columns]] = {}
    for parts in sheets:
        seen: dict[str | None, int] = {}
        for part in parts:
            serial = log_header([part]).serial
            seen[serial] = seen.get(serial, 0) + 1
            runs.setdefault((serial, seen[serial]), []).append(part)
    return list(runs.values())


def _lists_more_than_passes(sheet: Columns) -> bool:
    return not meanings(sheet["status"], sheet.headers["status"]).isin([PASS, ""]).all()


def what_is_missing(source: LogSource) -> InputError:
    sheets = [run_columns(table, source.options) for table in source.tables]
    closest = max(sheets, key=lambda columns: len(columns.headers))
    sides(closest)
    return closest.missing("the readings: resistance, insulation, value or status", "resistance")
