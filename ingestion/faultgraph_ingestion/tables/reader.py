"""From a file to its tables: find the header, then gather the rows under it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import headers
from faultgraph_ingestion.tables.delimited import clean_text, find_separator, text_rows
from faultgraph_ingestion.tables.files import decode, read_bytes
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_ingestion.tables.table import Table
from faultgraph_ingestion.tables.workbooks import is_workbook, sheet_rows
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

_CELLS_PER_BLOCK = 200_000
_RULE = r"[-=_*+ ]{3,}|```\w*"


def read_tables(path: Path, expected: Iterable[str] = ()) -> list[Table]:
    """A text file's table, or one table for each visible sheet of a workbook that isn't empty.

    `expected` holds column names that the header may have. They tell it from title rows.
    """
    file, keys = str(path), {header_key(name) for name in expected} - {""}
    content = read_bytes(path, limits.MAX_TABLE_BYTES)
    if is_workbook(content):
        sheets = list(sheet_rows(content, file))
        tables = [
            _table(rows, keys, f"{file}, sheet '{name}'" if len(sheets) > 1 else file, None, name)
            for name, rows in sheets
        ]
    else:
        text = clean_text(decode(content, file))
        del content
        separator = find_separator(text, keys)
        tables = [_table(text_rows(text, separator, file), keys, file, separator, None)]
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

    cells = _gather(chain(below, rows), len(names), file)
    cells, skipped = _drop_rows_without_data(cells, written)
    cells, repeats = _name_columns(cells, names)
    above = [row for row in above if not row[1][0].lower().startswith(("sep=", "```"))]
    details, titles = headers.read_preamble(above, (separator or "").strip())
    return Table(file, cells, header_row, separator, sheet, details, titles, skipped, repeats)


def _gather(rows: Iterator[Row], width: int, file: str) -> pd.DataFrame:
    """Pack rows into columns a block at a time: as Python strings they take ten times the room."""
    blocks, count = [], 0
    while block := list(islice(rows, _CELLS_PER_BLOCK // width + 1)):
        count += len(block) * width
        if count > limits.MAX_CELLS:
            raise InputError(f"has more than the limit of {limits.MAX_CELLS:,} cells", file=file)
        flat: list[str] = []
        for number, cells in block:
            flat += cells if len(cells) == width else _fitted(cells, width, file, number)
        text = pd.Series(flat, dtype="str").str.strip().array
        columns = {n: text.take(np.arange(n, len(flat), width)) for n in range(width)}
        blocks.append(pd.DataFrame(columns, index=[number for number, _ in block]))
    return pd.concat(blocks) if blocks else pd.DataFrame(columns=range(width), dtype="str")


def _fitted(cells: list[str], width: int, file: str, number: int) -> list[str]:
    if filled(cells[width:]):
        raise InputError(
            f"has {len(cells)} cells under a header of {width}; a value that holds the "
            "separator, such as a decimal comma, needs quotes around it",
            file=file,
            row=number,
        )
    return cells[:width] + [""] * (width - len(cells))


def _drop_rows_without_data(
    cells: pd.DataFrame, header: list[str]
) -> tuple[pd.DataFrame, dict[int, str]]:
    def rows_where(test: Callable[[pd.Series, str], pd.Series]) -> pd.Index:
        rows = cells.index
        for position, name in enumerate(header):
            column = cells[position] if position == 0 else cells[position].loc[rows]
            rows = rows[test(column, name)]
            if rows.empty:
                break
        return rows

    decoration = rows_where(lambda column, _: (column == "") | column.str.fullmatch(_RULE))
    skipped = dict.fromkeys(rows_where(lambda column, name: column == name), "repeats the header")
    if len(header) == 1:
        # In a lone column, dashes are that column's value.
        decoration = cells.index[cells[0] == ""]
    cells = cells.drop(index=[*decoration, *skipped]) if len(decoration) or skipped else cells
    if len(cells) > 1:
        first_words = cells.iloc[-1][lambda row: row != ""].iloc[0]
        is_total = header_key(first_words) in ("total", "totals", "sum", "grandtotal")
        if is_total and (cells == first_words).to_numpy().sum() == 1:
            skipped[cells.index[-1]] = "is a total"
            cells = cells.iloc[:-1]
    return cells, {int(row): why for row, why in skipped.items()}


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
