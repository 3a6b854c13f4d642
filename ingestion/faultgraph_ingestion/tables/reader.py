"""From a file to its tables: find the header, then gather the rows under it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import headers
from faultgraph_ingestion.tables.body import Body
from faultgraph_ingestion.tables.delimited import clean_text, find_separator, text_rows
from faultgraph_ingestion.tables.files import decode, past_limit, read_bytes
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_ingestion.tables.other_kinds import check_is_no_other_kind
from faultgraph_ingestion.tables.table import Table
from faultgraph_ingestion.tables.workbooks import is_workbook, read_sheets
from faultgraph_ingestion.tables.workbooks.sheet import READ, MarkedRows
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, UnreadableError

_EVERY_ROW = MarkedRows(READ, READ)


def read_lines(path: Path) -> list[tuple[int, str]]:
    """A text file's lines that aren't blank, trimmed and numbered. A workbook has none."""
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    lines = [] if is_workbook(content) else _text(content, str(path)).splitlines()
    return [(number, text) for number, line in enumerate(lines, 1) if (text := line.strip())]


def _text(content: bytes, file: str) -> str:
    check_is_no_other_kind(content, file)
    if max(content.count(b"\n"), content.count(b"\r")) > limits.MAX_ROWS:
        raise past_limit(file, limits.MAX_ROWS, "rows")
    return clean_text(decode(content, file))


def read_tables(
    path: Path,
    expected: Iterable[str] = (),
    marked: MarkedRows = _EVERY_ROW,
    *,
    names: Sequence[str] = (),
) -> list[Table]:
    """A text file's table, or one table for each visible sheet of a workbook that isn't empty.

    `expected` holds column names that the header may have. They tell it from title rows.
    `names` are the columns of a table that has no header.
    """
    file, keys = str(path), {header_key(name) for name in expected} - {""}
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    tables = []
    if is_workbook(content):
        every_sheet = read_sheets(content, file)
        sheets = [sheet for sheet in every_sheet if sheet.is_visible]
        hidden = [sheet.name for sheet in every_sheet if not sheet.is_visible]
        for sheet in sheets:
            place = f"{file}, sheet '{sheet.name}'" if len(sheets) > 1 else file
            if table := _table(sheet.rows(marked), keys, names, place, None):
                marks = sheet.marks(marked)
                tables.append(replace(table, sheet=sheet.name, hidden_sheets=hidden, marks=marks))
    else:
        text = _text(content, file)
        del content
        separator = find_separator(text, keys)
        if text.count(separator) > limits.MAX_CELLS:
            raise past_limit(file, limits.MAX_CELLS, "cells")
        rows, ends_abruptly = text_rows(text, separator, file), text[-1:] not in "\r\n"
        if table := _table(rows, keys, names, file, separator, ends_abruptly=ends_abruptly):
            tables.append(table)
    if not tables:
        raise UnreadableError("is empty", file=file)
    return tables


def read_table(path: Path, expected: Iterable[str] = (), names: Sequence[str] = ()) -> Table:
    """A file's one table. Of a workbook's sheets, it is the one with the expected columns."""
    wanted = list(expected)
    tables = read_tables(path, wanted, names=names)

    def fitness(table: Table) -> tuple[int, bool]:
        return sum(bool(table.matching(name)) for name in wanted), not table.cells.empty

    best = max(tables, key=fitness)
    rivals = [f"'{table.sheet}'" for table in tables if fitness(table) == fitness(best)]
    if len(rivals) > 1:
        problem = f"the sheets {', '.join(rivals)} could each be the table; save one to a file"
        raise InputError(problem, file=str(path))
    if best.cells.empty:
        raise best.error("has a header but no rows under it")
    return best


def _table(
    rows: Iterator[Row],
    expected: Collection[str],
    given_names: Sequence[str],
    file: str,
    separator: str | None,
    *,
    ends_abruptly: bool = False,
) -> Table | None:
    top = list(islice((row for row in rows if filled(row[1])), limits.MAX_ROWS_ABOVE_HEADER + 1))
    if not top:
        return None
    if max(len(cells) for _, cells in top) > limits.MAX_COLUMNS:
        raise past_limit(file, limits.MAX_COLUMNS, "columns")
    if given_names:
        row, first = top[0]
        if len(first) < len(given_names) or filled(first[len(given_names) :]):
            problem = f"has {len(first)} cells, but {len(given_names)} columns are named"
            raise InputError(problem, file=file, row=row)
        top.insert(0, (row, list(given_names)))
    position = 0 if given_names else headers.find_header(top, expected)[0]
    above, (header_row, written), below = top[:position], top[position], top[position + 1 :]

    names = written = [" ".join(cell.split()) for cell in written]
    if above and (grouped := headers.with_groups(names, above[-1][1])) != names:
        names, above = grouped, above[:-1]
    if below and headers.is_units_row(below[0][1]):
        names, below = headers.with_units(names, below[0][1]), below[1:]

    body = Body(written, file, separator, ends_abruptly)
    cells, repeats = _name_columns(body.read(chain(below, rows)), names)
    above = [row for row in above if not row[1][0].lower().startswith(("sep=", "```"))]
    details, titles = headers.read_preamble(above, (separator or "").strip())
    return Table(
        file,
        cells,
        header_row,
        separator,
        None,
        details,
        titles,
        body.skipped,
        repeats,
        body.notes,
    )


def _name_columns(cells: pd.DataFrame, names: list[str]) -> tuple[pd.DataFrame, dict[str, str]]:
    positions: dict[str, int] = {}
    repeats = {}
    seen: Counter[str] = Counter()
    for position, written in enumerate(names):
        if not written and (cells[position] == "").all():
            continue
        name = first = written or f"column {position + 1}"
        while name in positions:
            seen[first] += 1
            name = f"{first} #{seen[first] + 1}"
            repeats[name] = first
        positions[name] = position
    return cells[list(positions.values())].set_axis(list(positions), axis="columns"), repeats
