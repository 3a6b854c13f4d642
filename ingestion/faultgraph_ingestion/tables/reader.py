"""From a file to its tables: find the header, then gather the rows under it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import headers
from faultgraph_ingestion.tables.body import Body
from faultgraph_ingestion.tables.delimited import (
    LINES_SEARCHED,
    SEPARATORS,
    clean_text,
    find_separator,
    in_blocks,
    text_rows,
    unquoted_blocks,
)
from faultgraph_ingestion.tables.files import (
    check_is_no_other_kind,
    check_size,
    decode,
    past_limit,
    read_bytes,
)
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_ingestion.tables.table import Table
from faultgraph_ingestion.tables.workbooks import is_workbook, read_sheets
from faultgraph_ingestion.tables.workbooks.sheet import READ, MarkedRows
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, UnreadableError
from faultgraph_schema.wording import readable

# Every row of the visible sheets.
_AS_SHOWN = MarkedRows(READ, READ)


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


@lru_cache(maxsize=10)
def _keys(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(header_key, names)) - {""}


def read_tables(
    path: Path,
    expected: Iterable[str] = (),
    marked: MarkedRows = _AS_SHOWN,
    *,
    names: Sequence[str] = (),
) -> list[Table]:
    """A text file's table, or one table for each sheet of a workbook that isn't empty.

    `expected` holds column names that the header may have. They tell it from title rows.
    `names` are the columns of a table that has no header.
    """
    file, keys = readable(str(path)), _keys(tuple(expected))
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    tables = []
    if is_workbook(content):
        every_sheet = [sheet for sheet in read_sheets(content, file) if sheet.cells]
        sheets = [sheet for sheet in every_sheet if sheet.is_visible or marked is not _AS_SHOWN]
        for sheet in sheets:
            place = f"{file}, sheet '{sheet.name}'" if len(sheets) > 1 else file
            if table := _table(sheet.rows(marked), keys, names, place, None):
                tables.append(replace(table, sheet=sheet.name, marks=sheet.marks(marked)))
    else:
        text = _text(content, file)
        del content
        separator = find_separator(text, keys)
        if text.count(separator) > limits.MAX_CELLS:
            raise past_limit(file, limits.MAX_CELLS, "cells")
        if table := _table(text_rows(text, separator, file), keys, names, file, separator, text):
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
    text: str = "",
) -> Table | None:
    """`text` is the whole of a file that is no workbook."""
    top = list(islice((row for row in rows if filled(row[1])), LINES_SEARCHED))
    if not top:
        return None
    if max(len(cells) for _, cells in top) > limits.MAX_COLUMNS:
        raise past_limit(file, limits.MAX_COLUMNS, "columns")
    position = _with_names(top, given_names, file) if given_names else _header(top, expected, file)
    above, (header_row, written), below = top[:position], top[position], top[position + 1 :]
    # Short rows are filled out, so a small file can stand for a large table.
    lines = max(text.count("\n"), text.count("\r"))
    check_size(lines, len(written), file)
    if lines * len(written) > (most := limits.MAX_PACKING_RATIO * (len(text) // 20 + 10_000)):
        raise past_limit(file, most, "cells for its size, most of them empty")

    names = written = [" ".join(cell.split()) for cell in written]
    if above and (grouped := headers.with_groups(names, above[-1][1])) != names:
        names, above = grouped, above[:-1]
    names, settings, below = _with_units(names, below)

    body = Body(written, file, separator, ends_abruptly=text[-1:] not in "\r\n")
    blocks = in_blocks(chain(below, rows), len(written))
    if below and separator and separator in SEPARATORS and '"' not in text:
        blocks = unquoted_blocks(text, separator, below[0][0], file)
    cells, repeats = _name_columns(body.read(blocks), names)
    above = [row for row in above if not row[1][0].lower().startswith(("sep=", "```"))]
    details, titles = headers.read_preamble(above, (separator or "").strip())
    return Table(
        file,
        cells,
        header_row,
        separator,
        None,
        details | settings,
        titles,
        body.skipped,
        repeats,
        body.notes,
    )


def _header(top: list[Row], expected: Collection[str], file: str) -> int:
    position, known = headers.find_header(top[: limits.MAX_ROWS_ABOVE_HEADER + 1], expected)
    if known < 2 and len(top) > limits.MAX_ROWS_ABOVE_HEADER:
        further, more = headers.find_header(top, expected)
        is_wider = len(top[further][1]) > len(top[position][1])
        if further > limits.MAX_ROWS_ABOVE_HEADER and (more > known + 1 or is_wider):
            raise past_limit(file, limits.MAX_ROWS_ABOVE_HEADER, "lines above its header")
    return position


def _with_names(top: list[Row], names: Sequence[str], file: str) -> int:
    """Put the names above the first row that has a cell for each, and return where."""
    position = next((n for n, (_, cells) in enumerate(top) if len(cells) >= len(names)), 0)
    row, first = top[position]
    if len(first) < len(names) or filled(first[len(names) :]):
        problem = f"has {len(first)} cells, but {len(names)} columns are named"
        raise InputError(problem, file=file, row=row)
    # A row of numbers that lacks some is no title.
    position = next(n for n, (_, cells) in enumerate(top) if n == position or _is_number(cells[0]))
    top.insert(position, (top[position][0], list(names)))
    return position


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"\s*[-+]?[0-9][-+0-9.,eE]*\s*", cell) is not None


def _with_units(names: list[str], below: list[Row]) -> tuple[list[str], dict[str, str], list[Row]]:
    """An oscilloscope may write its clock's start and step beside the units, over no data."""
    units, following = ([*(cells for _, cells in below[:2]), [], []])[:2]
    settings = {
        name: cell.strip()
        for n, (name, cell) in enumerate(zip(names, units, strict=False))
        if _is_number(cell) and following and not filled(following[n:])
    }
    units = [
        "" if name in settings else cell for name, cell in zip_longest(names, units, fillvalue="")
    ]
    if not headers.is_units_row(units, following):
        return names, {}, below
    names = ["" if name in settings else name for name in names]
    return headers.with_units(names, units), settings, below[1:]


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
