"""Where one run ends and the next begins, in a table with a row for each reading.

A repeated header may only start a page or another kind of test. Taken for a retest, it would
hide the failures above it, so a run ends only where the serial changes or readings come again.
"""

import re
from dataclasses import replace

import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.tables.body import NOTE, REPEATED_HEADER
from faultgraph_ingestion.tables.headers import filled, read_preamble
from faultgraph_ingestion.times import tells_when
from faultgraph_ingestion.wiring.cells.columns import NO_COLUMN, Columns
from faultgraph_ingestion.wiring.logs.log_header import (
    LogHeader,
    is_about_one_test,
    log_header,
    names_a_serial,
    stated_verdict,
)
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED, names_pins
from faultgraph_ingestion.wiring.logs.settings import overlaid, setting_of, split_sections
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import Remedy

_RETEST = re.compile(r"\W*(?:re-?test|re-?run|second (?:test|run|try))\b[^,;]{0,60}", re.I)
_WHAT_IS_READ = re.compile(r"node|plug|pin|test|volts|min|max|limit|operated|(?:from|to)(?:_.*)?")


def split_runs(columns: Columns, options: ReadOptions) -> list[Columns]:
    if columns.table.cells.empty:
        return [columns]
    whole = _with_headings_as_notes(columns)
    starts = _block_starts(whole.table)
    runs = _runs(whole, starts, options) if starts else [whole]
    return [_dated(test) for run in runs for unit in _by_serial(run) for test in _by_time(unit)]


def _spans(starts: list[int]) -> list[tuple[int, int | None]]:
    return list(zip([0, *starts], [*starts, None], strict=True))


def _with_headings_as_notes(columns: Columns) -> Columns:
    """The lines that stood above the first header look like rows when they come again."""
    table = columns.table
    cells = table.cells
    sparse = cells[(cells.iloc[:, 2:] == "").all(axis="columns") & (cells.shape[1] > 2)]
    keys = set(map(header_key, table.details))
    headings = [
        (row, texts)
        for row, *texts in sparse.itertuples()
        if header_key(texts[0]) in keys
        or (line := " ".join(filled(texts))) in table.titles
        or _RETEST.fullmatch(line)
    ]
    if not headings:
        return columns
    rows = [row for row, _ in headings]
    noted = replace(
        table,
        cells=cells.drop(index=rows),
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
    """The rows from `start` up to `end`, with the notes that head them as their only details."""

    def holds(row: int) -> bool:
        return start <= row and (end is None or row < end)

    cells = table.cells.loc[start : None if end is None else end - 1]
    notes = [note for note in table.notes if holds(note[0])]
    skipped = {row: why for row, why in table.skipped.items() if holds(row)}
    marks = {row: mark for row, mark in table.marks.items() if holds(row)}
    part = replace(table, cells=cells, notes=notes, skipped=skipped, marks=marks)
    if not start:
        return part
    heading = [note for note in notes if cells.empty or note[0] < cells.index[0]]
    details, titles = read_preamble(heading, (table.separator or "").strip())
    skipped = {row: why for row, why in skipped.items() if len(cells) and row > cells.index[0]}
    return replace(part, header_row=start, details=details, titles=titles, skipped=skipped)


def _runs(columns: Columns, starts: list[int], options: ReadOptions) -> list[Columns]:
    """Each run has the facts of the one above it, but for its own and those about one test."""
    table = columns.table
    kept, before = [0], LogHeader()
    for start, end in _spans(starts):
        block = _part(table, start, end)
        # A column of serials is gone through afterwards.
        header = log_header([Columns(block, {})])
        if not start:
            before, failures_only = header, options.failures_only or header.says_failures_only
        elif _is_another_run(before, header, columns, kept[-1], block, failures_only):
            kept.append(start)
            before = replace(header, serial=header.serial or before.serial)

    runs: list[Table] = []
    for start, end in _spans(kept[1:]):
        run = _part(table, start, end)
        if runs:
            later = read_preamble(runs[-1].notes, "")[0]
            settings = {key: text for key, text in later.items() if setting_of(key, options)}
            above = overlaid(runs[-1].details, settings, options)
            carried = {key: text for key, text in above.items() if not is_about_one_test(key)}
            if any(map(names_a_serial, run.details)):
                carried = {key: text for key, text in carried.items() if not names_a_serial(key)}
            titles = [title for title in table.titles if not stated_verdict(title)]
            details = overlaid(carried, run.details, options)
            run = replace(run, details=details, titles=[*titles, *run.titles])
        runs.append(run)
    return [Columns(run, columns.headers) for run in runs]


def _is_another_run(
    before: LogHeader,
    now: LogHeader,
    columns: Columns,
    start: int,
    block: Table,
    failures_only: bool,
) -> bool:
    if before.serial and now.serial and before.serial != now.serial:
        return True
    is_later = now.is_at_another_time_than(before)
    rows, sections = split_sections(
        Columns(_part(columns.table, start, _end(block)), columns.headers)
    )
    what, outcomes = _what_is_read(rows) + sections, _outcomes(rows)
    is_new = what.index >= block.header_row
    old, new = (dict(zip(what[its], outcomes[its], strict=True)) for its in (~is_new, is_new))
    again = old.keys() & new.keys()
    if failures_only:
        return is_later or (not new and now.says_passed) or 2 * len(again) > len(new)
    return 2 * len(again) > len(new) and (is_later or any(old[it] != new[it] for it in again))


def _end(block: Table) -> int:
    return int(block.cells.index[-1]) + 1 if len(block.cells) else block.header_row


def _what_is_read(columns: Columns) -> pd.Series:
    names = [ours for ours in columns.headers if _WHAT_IS_READ.fullmatch(ours)]
    # Beside pins, a step may only number the rows.
    return _joined(columns, names if names_pins(columns) else [*names, "step"])


def _outcomes(columns: Columns) -> pd.Series:
    return _joined(columns, [*MEASURED, "unit", "status"])


def _joined(columns: Columns, names: list[str]) -> pd.Series:
    return sum((columns[ours] + "\x1f" for ours in names), columns[""])


def _by_serial(columns: Columns) -> list[Columns]:
    """A column may name each row's unit, maybe only on the first of its rows."""
    if "serial" not in columns or columns["serial"].replace("", None).nunique() < 2:
        return [columns]
    serials = columns["serial"].replace("", None).ffill()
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
    when = [name for name in cells.columns if tells_when(name)]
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
    when = [name for name in table.columns if tells_when(name)]
    if table.cells.empty or not when:
        return columns
    first = {name: text for name in when if (text := table.cells[name].iloc[0])}
    return Columns(replace(table, details=table.details | first), columns.headers)
