"""From a file to its tables: find the header, then gather the rows under it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import headers
from faultgraph_ingestion.tables.body import Body
from faultgraph_ingestion.tables.delimited import clean_text, find_separator, text_rows
from faultgraph_ingestion.tables.files import decode, read_bytes
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_ingestion.tables.marked_rows import MarkedRows
from faultgraph_ingestion.tables.table import Table
from faultgraph_ingestion.tables.workbooks import is_workbook, sheet_rows
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError


def read_lines(path: Path) -> list[tuple[int, str]]:
    """A text file's lines that aren't blank, trimmed and numbered. A workbook has none."""
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    if is_workbook(content):
        return []
    lines = clean_text(decode(content, str(path))).splitlines()
    return [(number, text) for number, line in enumerate(lines, 1) if (text := line.strip())]


def read_tables(
    path: Path, expected: Iterable[str] = (), marked: MarkedRows | None = None
) -> list[Table]:
    """A text file's table, or one table for each visible sheet of a workbook that isn't empty.

    `expected` holds column names that the header may have. They tell it from title rows.
    """
    file, keys = str(path), {header_key(name) for name in expected} - {""}
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    if is_workbook(content):
        every_sheet = list(sheet_rows(content, file))
        sheets = [(name, rows) for name, rows in every_sheet if rows is not None]
        tables = [
            _table(rows, keys, f"{file}, sheet '{name}'" if len(sheets) > 1 else file, None, name)
            for name, rows in sheets
        ]
        hidden = [name for name, rows in every_sheet if rows is None]
        tables = [replace(table, hidden_sheets=hidden) for table in tables if table]
    else:
        text = clean_text(decode(content, file))
        del content
        separator = find_separator(text, keys)
        rows, ends_abruptly = text_rows(text, separator, file), text[-1:] not in "\r\n"
        tables = [_table(rows, keys, file, separator, None, ends_abruptly=ends_abruptly)]
    if not any(tables):
        raise InputError("is empty", file=file)
    return [table for table in tables if table]


def read_table(path: Path, expected: Iterable[str] = ()) -> Table:
    """A file's one table. Of a workbook's sheets, it is the one with the expected columns."""
    names = list(expected)
    tables = read_tables(path, names)

    def fitness(table: Table) -> tuple[int, bool]:
        return sum(bool(table.matching(name)) for name in names), not table.cells.empty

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
    file: str,
    separator: str | None,
    sheet: str | None,
    *,
    ends_abruptly: bool = False,
) -> Table | None:
    top = list(islice((row for row in rows if filled(row[1])), limits.MAX_ROWS_ABOVE_HEADER + 1))
    if not top:
        return None
    if max(len(cells) for _, cells in top) > limits.MAX_COLUMNS:
        raise InputError(f"has more than the limit of {limits.MAX_COLUMNS:,} columns", file=file)
    position, _ = headers.find_header(top, expected)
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
        sheet,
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
