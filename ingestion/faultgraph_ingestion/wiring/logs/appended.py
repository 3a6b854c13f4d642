"""Where one run ends and the next begins, in a table with a row for each reading.

A repeated header may only start a page or another kind of test. Taken for a retest, it would
hide the failures above it, so a run ends only where the serial changes or readings come again.
"""

import re
from dataclasses import dataclass, replace

import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.tables.body import NOTE, REPEATED_HEADER
from faultgraph_ingestion.tables.headers import Row, filled, read_preamble
from faultgraph_ingestion.wiring.cells.columns import NO_COLUMN, Columns
from faultgraph_ingestion.wiring.logs.log_header import LogHeader, is_about_one_test, log_header
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED, run_columns
from faultgraph_ingestion.wiring.logs.sections import split_sections
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import Remedy

_RETEST = re.compile(r"\W*(?:re-?test|re-?run|second (?:test|run|try))\b[^,;]{0,60}", re.I)
_WHAT_IS_READ = re.compile(r"node|plug|pin|test|min|max|limit|(?:from|to)(?:_.*)?")
_WHEN = ("date", "time", "datetime", "timestamp", "testdate", "testtime")


def split_runs(columns: Columns, options: ReadOptions) -> list[Columns]:
    if columns.table.cells.empty:
        return [columns]
    whole = _with_headings_as_notes(columns)
    table, starts = whole.table, _block_starts(whole.table)
    if starts:
        starts = _run_starts(whole, starts, options)
    tables = [_part(table, start, end) for start, end in _spans(starts)]
    runs = [whole] if not starts else [_matched(part, columns, options) for part in tables]
    return [_dated(test) for run in runs for unit in _by_serial(run) for test in _by_time(unit)]


def _spans(starts: list[int]) -> list[tuple[int, int | None]]:
    return list(zip([0, *starts], [*starts, None], strict=True))


def _matched(part: Table, columns: Columns, options: ReadOptions) -> Columns:
    """Limits that are stated above a header are each run's own."""
    own = part.cells.drop(columns=list(columns.table.details), errors="ignore")
    return run_columns(replace(part, cells=own), options)


def _with_headings_as_notes(columns: Columns) -> Columns:
    """The lines that stood above the first header look like rows when they come again."""
    table = columns.table
    first = table.cells.iloc[:, 0]
    own = table.cells.drop(columns=list(table.details), errors="ignore")
    sparse = own[(own.iloc[:, 2:] == "").all(axis="columns")] if own.shape[1] > 2 else own.iloc[:0]
    keys = set(map(header_key, table.details))
    _, sections = split_sections(columns)
    headings = [
        (row, cells)
        for row, *cells in sparse[sparse.index.isin(sections.index)].itertuples()
        if header_key(cells[0]) in keys
        or " ".join(filled(cells)) in table.titles
        or _RETEST.fullmatch(" ".join(filled(cells)))
    ]
    if not headings:
        return columns
    rows = [row for row, _ in headings]
    noted = replace(
        table,
        cells=table.cells[~first.index.isin(rows)],
        notes=sorted([*table.notes, *headings]),
        skipped=table.skipped | dict.fromkeys(rows, NOTE),
    )
    return Columns(noted, columns.headers)


def _block_starts(table: Table) -> list[int]:
    """The first line of each later heading. Notes before that one close the block above."""
    keys = set(map(header_key, table.details))
    starts: dict[int, int] = {}
    data = table.cells.index
    for row, cells in table.notes:
        line = " ".join(filled(cells))
        said = set(map(header_key, read_preamble([(row, cells)], ",")[0]))
        if said & keys or line in table.titles or _RETEST.fullmatch(line):
            starts.setdefault(data.searchsorted(row), row)
    headers = [row for row, why in table.skipped.items() if why == REPEATED_HEADER]
    for row in headers:
        starts.setdefault(data.searchsorted(row), row)
    # Under the last row, only a header shows that a run follows. It has no rows of its own.
    if not any(row > data[-1] for row in headers):
        starts.pop(len(data), None)
    return sorted(starts.values())


def _part(table: Table, start: int, end: int | None) -> Table:
    """The rows from `start` up to `end`, with the notes that head them as their details."""

    def holds(row: int) -> bool:
        return start <= row and (end is None or row < end)

    cells = table.cells.loc[start : None if end is None else end - 1]
    notes = [note for note in table.notes if holds(note[0])]
    skipped = {row: why for row, why in table.skipped.items() if holds(row)}
    if not start:
        return replace(table, cells=cells, notes=notes, skipped=skipped)
    heading: list[Row] = [note for note in notes if cells.empty or note[0] < cells.index[0]]
    said, titles = read_preamble(heading, (table.separator or "").strip())
    carried = {key: text for key, text in table.details.items() if not is_about_one_test(key)}
    return replace(
        table,
        cells=cells,
        header_row=start,
        details=carried | said,
        titles=[*table.titles, *titles],
        notes=notes,
        skipped={r: why for r, why in skipped.items() if len(cells) and r > cells.index[0]},
    )


@dataclass
class _RunSoFar:
    header: LogHeader
    # What each reading came to, by what was read.
    outcomes: dict[str, str]

    def is_ended_by(self, block: "_RunSoFar", *, failures_only: bool) -> bool:
        before, now = self.header, block.header
        if before.serial and now.serial and before.serial != now.serial:
            return True
        is_later = now.is_at_another_time_than(before)
        again = block.outcomes.keys() & self.outcomes.keys()
        if failures_only:
            is_clean = not block.outcomes and now.says_passed
            return is_later or is_clean or 2 * len(again) > len(block.outcomes)
        differs = any(block.outcomes[read] != self.outcomes[read] for read in again)
        return 2 * len(again) > len(block.outcomes) and (differs or is_later)


def _run_starts(columns: Columns, starts: list[int], options: ReadOptions) -> list[int]:
    rows, sections = split_sections(columns)
    what, outcomes = _what_is_read(rows) + sections, _outcomes(rows)
    kept, run = [], None
    for start, end in _spans(starts):
        part = _part(rows.table, start, end)
        read = part.cells.index
        # A column of serials is gone through afterwards.
        header = log_header([Columns(part, {})])
        block = _RunSoFar(header, dict(zip(what[read], outcomes[read], strict=True)))
        only_failures = options.failures_only or header.says_failures_only
        if run is None or run.is_ended_by(block, failures_only=only_failures):
            kept += [start] * (run is not None)
            run = block
        else:
            run.outcomes |= block.outcomes
    return kept


def _what_is_read(columns: Columns) -> pd.Series:
    return _joined(columns, [ours for ours in columns.headers if _WHAT_IS_READ.fullmatch(ours)])


def _outcomes(columns: Columns) -> pd.Series:
    return _joined(columns, [*MEASURED, "unit", "status"])


def _joined(columns: Columns, names: list[str]) -> pd.Series:
    return sum((columns[ours] + "\x1f" for ours in names), columns[""])


def _by_serial(columns: Columns) -> list[Columns]:
    """A column may name each row's unit, maybe only on the first of its rows."""
    serials = columns["serial"]
    if serials[serials != ""].nunique() < 2:
        return [columns]
    serials = serials.mask(serials == "").ffill()
    columns.refuse(serials.isna(), "serial", "the serial is missing")
    if serials.is_unique and _what_is_read(columns).is_unique:
        raise columns.error(
            "each row has another serial and other pins, so this may only number the rows",
            int(serials.index[1]),
            "serial",
            Remedy("If it does, say that there is no such column", "column", f"serial={NO_COLUMN}"),
        )
    return [
        columns.with_cells(cells) for _, cells in columns.table.cells.groupby(serials, sort=False)
    ]


def _by_time(columns: Columns) -> list[Columns]:
    """With no header between them, a retest shows as a reading that comes again at another time."""
    cells = columns.table.cells
    when = [name for name in cells.columns if header_key(name) in _WHEN]
    if not when or (what := _what_is_read(columns)).is_unique:
        return [columns]
    if len(set(zip(what, _outcomes(columns), strict=True))) == what.nunique():
        return [columns]
    starts: list[int] = []
    first_read: dict[str, tuple[str, ...]] = {}
    for read, (row, *moment) in zip(what, cells[when].itertuples(), strict=True):
        if first_read.setdefault(read, tuple(moment)) != tuple(moment):
            starts.append(row)
            first_read = {read: tuple(moment)}
    return [columns.with_cells(_part(columns.table, *span).cells) for span in _spans(starts)]


def _dated(columns: Columns) -> Columns:
    """Where each row has its date or time, the run's is that of its first."""
    table = columns.table
    when = [name for name in table.columns if header_key(name) in _WHEN]
    if table.cells.empty or not when:
        return columns
    first = {name: text for name in when if (text := table.cells[name].iloc[0])}
    return Columns(replace(table, details=table.details | first), columns.headers)
