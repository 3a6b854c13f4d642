"""Which airframes a log is about, when its rows can't be read."""

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from faultgraph_ingestion.tables import read_lines
from faultgraph_ingestion.tables.files import read_bytes
from faultgraph_ingestion.tables.headers import read_preamble
from faultgraph_ingestion.tables.workbooks import is_workbook, read_sheets
from faultgraph_ingestion.wiring.logs.log_header import names_a_serial, read_header
from faultgraph_schema.errors import InputError
from faultgraph_schema.limits import MAX_TABLE_BYTES

Test = tuple[str, datetime.date | None, datetime.time | None]


def tests_named(path: Path) -> list[Test]:
    """The serial, date and time of each, from `key: value` lines or a column of serials."""
    tests: list[dict[str, str]] = [{}]
    columns: list[str] = []
    for cells in _rows(path):
        is_fact = len(cells) <= 2 or ":" in cells[0]
        if not is_fact and any(map(names_a_serial, cells)) and not re.search(r"\d", "".join(cells)):
            columns = cells
        elif not is_fact and columns:
            tests.append(dict(zip(columns, cells, strict=False)))
        elif is_fact or any(map(names_a_serial, cells)):
            facts = read_preamble([(0, cells)], "")[0]
            if facts.keys() & tests[-1].keys():
                tests.append({})
            tests[-1] |= facts
    headers = map(read_header, tests)
    first = {(it.serial, it.date): it for it in reversed(list(headers))}
    return [(it.serial, it.date, it.time) for it in reversed(first.values()) if it.serial]


def _rows(path: Path) -> Iterator[list[str]]:
    with suppress(InputError):
        content = read_bytes(path, MAX_TABLE_BYTES)
        if is_workbook(content):
            sheets = read_sheets(content, str(path))
            rows = (cells for sheet in sheets for cells in sheet.cells.values())
        else:
            rows = (re.split(r"[,;|\t]", line.rstrip(",;|")) for _, line in read_lines(path))
        yield from ([cell.strip(' "') for cell in cells] for cells in rows if any(cells))
