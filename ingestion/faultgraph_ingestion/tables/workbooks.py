"""The rows of a workbook's sheets, as the text that a CSV file would hold."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from faultgraph_ingestion.tables.delimited import clean_text
from faultgraph_ingestion.tables.files import too_large, unpacked_limit
from faultgraph_ingestion.tables.headers import Row
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

# A row and a column, counted from 0.
_Cell = tuple[int, int]

_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d{1,9})["'][^<>]*(?<!/)>""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,9})""")
# Calamine would open these too, but their size can't be checked beforehand.
_PARTS_OF_OTHER_FORMATS = {"content.xml", "xl/workbook.bin"}
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\s[^<>]*?t=")e(")')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE))


def sheet_rows(content: bytes, file: str) -> Iterator[tuple[str, Iterator[Row] | None]]:
    """The name of each sheet, and its rows unless it is hidden."""
    import python_calamine as calamine

    try:
        if content.startswith(_ZIP_SIGNATURE):
            content = _checked(content, file)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if sheet.visible != calamine.SheetVisibleEnum.Visible:
                yield sheet.name, None
            elif sheet.typ == calamine.SheetTypeEnum.WorkSheet:
                cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=True)
                values = cells.to_python(skip_empty_area=False)
                _fill_merged(values, cells.merged_cell_ranges or [])
                yield sheet.name, enumerate((list(map(_as_text, row)) for row in values), 1)
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        problem = "isn't a workbook that can be read: it is damaged, or has a password"
        raise InputError(problem, file=file) from error


def _fill_merged(values: list[list[Any]], ranges: Sequence[tuple[_Cell, _Cell]]) -> None:
    """A cell merged down a column, such as a connector's beside its pins, is every row's."""
    for (top, column), (bottom, _) in ranges:
        if top >= len(values) or column >= len(values[top]) or values[top][column] == "":
            continue
        for row in range(top + 1, min(bottom + 1, len(values))):
            if values[row][column] != "":
                break
            values[row][column] = values[top][column]


def _checked(content: bytes, file: str) -> bytes:
    """Refuse a workbook that would flood the memory, and keep its error cells visible."""
    limit = unpacked_limit(len(content), limits.MAX_TABLE_BYTES)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(file, limit, packed=True)
        parts = {}
        for name in dict.fromkeys(archive.namelist()):
            with archive.open(name) as member:
                parts[name] = member.read(limit)
    names = {name.lower().replace("\\", "/"): name for name in parts}
    if "xl/workbook.xml" not in names or names.keys() & _PARTS_OF_OTHER_FORMATS:
        raise InputError(
            "is a zip archive, but no .xlsx workbook; save it as one, or as CSV", file=file
        )

    sheets = [name for name, part in parts.items() if b"sheetData" in part]
    _check_extent([parts[name] for name in sheets], file)
    strings = parts.get(names.get("xl/sharedstrings.xml", ""), b"")
    if _shared_text_size(strings, [parts[name] for name in sheets]) > limit:
        raise too_large(file, limit, packed=True)
    for name in sheets:
        # Calamine shows #REF! and its kin as empty cells; as text they get reported.
        if b't="e"' in parts[name]:
            parts[name] = _ERROR_CELL.sub(rb"\1str\2", parts[name])
    rewritten = io.BytesIO()
    with zipfile.ZipFile(rewritten, "w") as copy:
        for name, part in parts.items():
            copy.writestr(name, part)
    return rewritten.getvalue()


def _shared_text_size(strings: bytes, sheets: list[bytes]) -> int:
    """A text is stored once, but takes room for each cell that shows it."""
    sizes = [len(text) for text in _SHARED_TEXT.split(strings)[1:]]
    uses = (int(cell[1]) for sheet in sheets for cell in _SHARED_TEXT_CELL.finditer(sheet))
    return sum(sizes[number] for number in uses if number < len(sizes))


def _check_extent(sheets: list[bytes], file: str) -> None:
    """One stray cell in a far corner makes a sheet of billions of empty ones."""
    cells = 0
    for sheet in sheets:
        last_letters, rows = b"", 0
        for cell in _FILLED_CELL.finditer(sheet):
            letters, rows = cell[1], max(rows, int(cell[2]))
            if (len(letters), letters) > (len(last_letters), last_letters):
                last_letters = letters
        cells += rows * sum((letter - 64) * 26**n for n, letter in enumerate(last_letters[:-5:-1]))
        if cells > limits.MAX_WORKBOOK_CELLS:
            raise InputError(
                f"a sheet reaches to cell {last_letters[:4].decode()}{rows}, past the limit of "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells; delete stray cells, or save it as CSV",
                file=file,
            )


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return clean_text(value)
    if isinstance(value, float):
        # Fifteen digits are what a spreadsheet shows, and pin 12 must not become "12.0".
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
