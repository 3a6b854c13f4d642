"""Writing the small files that the readers' tests read."""

import textwrap
from pathlib import Path

import xlsxwriter

CASES = Path(__file__).parents[1] / "cases"


def write(folder, name, text, encoding="utf-8"):
    """`text` may be indented like the test around it."""
    path = folder / name
    path.write_bytes(textwrap.dedent(text).removeprefix("\n").encode(encoding))
    return path


def write_workbook(path, sheets, hidden=()):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False}) as workbook:
        for name, rows in sheets.items():
            sheet = workbook.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            if name in hidden:
                sheet.hide()
    return path
