"""The rows of a workbook's sheets, as the text that a CSV file would hold."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from faultgraph_ingestion.tables.delimited import clean_text
from faultgraph_ingestion.tables.files import too_large, unpacked_limit
from faultgraph_ingestion.tables.headers import Row
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

_ZIP_SIGNATURE, _XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_FILLED_CELL = re.compile(rb"""[<:]c\s(?:[^<>]*?\s)?r=["']([A-Z]+)(\d{1,9})["'][^<>]*(?<!/)>""")
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\s[^<>]*?t=")e(")')


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE))


def sheet_rows(content: bytes, file: str) -> Iterator[tuple[str, Iterator[Row]]]:
    """The name and the rows of each visible sheet."""
    import python_calamine as calamine

    try:
        if content.startswith(_ZIP_SIGNATURE):
            content = _checked(content, file)
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        for sheet in workbook.sheets_metadata:
            if (
                sheet.visible == calamine.SheetVisibleEnum.Visible
                and sheet.typ == calamine.SheetTypeEnum.WorkSheet
            ):
                values = workbook.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)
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


def _checked(content: bytes, file: str) -> bytes:
    """Refuse a workbook that would flood the memory, and keep its error cells visible."""
    limit = unpacked_limit(len(content), limits.MAX_TABLE_BYTES)
    rewritten = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as archive, zipfile.ZipFile(rewritten, "w") as copy:
        if sum(member.file_size for member in archive.infolist()) > limit:
            raise too_large(file, limit, packed=True)
        for name in set(archive.namelist()):
            with archive.open(name) as member:
                part = member.read(limit)
            if "worksheets/" in name:
                _check_extent(part, file)
                # Calamine shows #REF! and its kin as empty cells; as text they get reported.
                part = _ERROR_CELL.sub(rb"\1str\2", part) if b't="e"' in part else part
            copy.writestr(name, part)
    return rewritten.getvalue()


def _check_extent(sheet: bytes, file: str) -> None:
    """One stray cell in a far corner makes a sheet of billions of empty ones."""
    last_letters, rows = b"", 0
    for cell in _FILLED_CELL.finditer(sheet):
        letters, rows = cell[1], max(rows, int(cell[2]))
        if (len(letters), letters) > (len(last_letters), last_letters):
            last_letters = letters
    columns = sum((letter - 64) * 26**power for power, letter in enumerate(last_letters[:-5:-1]))
    if rows * columns > limits.MAX_SHEET_CELLS:
        raise InputError(
            f"a sheet reaches to cell {last_letters[:4].decode()}{rows}, past the limit of "
            f"{limits.MAX_SHEET_CELLS:,} cells; delete stray cells, or save it as CSV",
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
