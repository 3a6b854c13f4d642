"""Tables out, for spreadsheets, with users' text kept as text."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

# What a spreadsheet would run as a formula. A plain signed number is left alone.
_FORMULA = r"^(?![+-]?\d+(?:\.\d+)?$)(?=\s*[=+\-@]|[\t\r])"


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """CSV in which an apostrophe guards each text that would start a formula."""
    guarded = table.replace(_FORMULA, "'", regex=True)
    names = pd.Series(table.columns, dtype=object).replace(_FORMULA, "'", regex=True).tolist()
    return guarded.to_csv(index=False, header=names if header else False, lineterminator="\n")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="xlsxwriter") as workbook:
        for title, table in sheets.items():
            sheet = workbook.book.add_worksheet(title)
            # Left alone, XlsxWriter turns some texts into formulas and links.
            sheet.add_write_handler(str, type(sheet).write_string)
            table.to_excel(workbook, sheet_name=title, index=False, freeze_panes=(1, 0))
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
            sheet.autofit(420)
    return content.getvalue()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all."""
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        with path.open("wb") as stream:
            yield stream
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        with draft.open("wb") as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def append_csv(stream: BinaryIO, table: pd.DataFrame, *, header: bool) -> None:
    stream.write(csv_text(table, header=header).encode())


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as stream:
        append_csv(stream, table, header=True)
