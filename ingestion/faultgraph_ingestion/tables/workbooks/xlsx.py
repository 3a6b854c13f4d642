"""Excel 2007 and later workbooks, a row at a time.

Of openpyxl's readers, only its sheet parser gives row states, merged cells, formulas and their
values in one pass, and without an object for every empty cell.
"""

import io
import warnings
import zipfile
from dataclasses import dataclass, field
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.utils import get_column_letter
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

from faultgraph_ingestion.tables.files import too_large, unpacked_limit
from faultgraph_ingestion.tables.workbooks.formats import shown
from faultgraph_ingestion.tables.workbooks.sheet import DAMAGED, UNSAVED, Sheet
from faultgraph_schema import limits
from faultgraph_schema.errors import UnreadableError

_OTHER_KINDS = {
    "content.xml": "an OpenDocument file",
    "xl/workbook.bin": "an .xlsb workbook",
    "word/document.xml": "a Word document",
}


def read_xlsx(content: bytes, file: str) -> list[Sheet]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            reader = _checked(archive, unpacked_limit(len(content), limits.MAX_TABLE_BYTES), file)
        with warnings.catch_warnings():
            # About styles and extensions that it would drop if it saved the workbook.
            warnings.filterwarnings("ignore", module="openpyxl")
            book = openpyxl.load_workbook(
                io.BytesIO(content), read_only=True, keep_links=False, rich_text=True
            )
            return [reader.sheet(book, sheet) for sheet in book.worksheets]
    except UnreadableError:
        raise
    except Exception as error:  # Damage shows as errors of every kind.
        raise UnreadableError(DAMAGED, file=file) from error


def _checked(archive: zipfile.ZipFile, limit: int, file: str) -> "_Reader":
    if sum(member.file_size for member in archive.infolist()) > limit:
        raise too_large(file, limit, packed=True)
    names = archive.namelist()
    if "xl/workbook.xml" not in names:
        kind = next((kind for part, kind in _OTHER_KINDS.items() if part in names), "a zip archive")
        problem = f"is {kind}, and no .xlsx workbook; save its table as one, or as CSV"
        raise UnreadableError(problem, file=file)
    return _Reader(file, limit, b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml"))


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> dict[str, Any]:
        is_formula = element.find(FORMULA_TAG) is not None
        cell: dict[str, Any] = super().parse_cell(element)
        # Such as =IF(A1, B1, ""), which is saved as text.
        cell["is_formula"] = is_formula and element.get("t") != "str"
        return cell


@dataclass
class _Reader:
    file: str
    text_limit: int
    # A program that can't calculate saves 0 for each formula, and asks Excel to do it.
    is_uncalculated: bool
    # A text is stored once, but takes memory for each cell that shows it.
    text_size: int = 0
    cells_before: int = 0
    # Each style's number format, and whether it is struck out.
    styles: dict[int, tuple[str, bool]] = field(default_factory=dict)

    def sheet(self, book: Any, source: Any) -> Sheet:
        sheet = Sheet(source.title, is_visible=source.sheet_state == "visible")
        rows = columns = 0
        with source._get_source() as xml:
            parser = _Parser(
                xml,
                source._shared_strings,
                data_only=True,
                epoch=book.epoch,
                date_formats=book._date_formats,
                timedelta_formats=book._timedelta_formats,
                rich_text=True,
            )
            for row, cells in parser.parse():
                state = parser.row_dimensions.pop(str(row), {})
                if state.get("hidden") in ("1", "true") or state.get("ht") == "0":
                    sheet.hidden.add(row)
                for cell in cells:
                    if cell["value"] is not None or cell["is_formula"]:
                        rows, columns = max(rows, row), max(columns, cell["column"])
                        self._check_size(rows, columns)
                        sheet.put(row, cell["column"] - 1, *self._text(source, cell))
        self.cells_before += rows * columns
        merged = parser.merged_cells.mergeCell if parser.merged_cells else []
        sheet.fill_merged((area.min_row, area.max_row, area.min_col - 1) for area in merged)
        return sheet

    def _check_size(self, rows: int, columns: int) -> None:
        if self.cells_before + rows * columns > limits.MAX_WORKBOOK_CELLS:
            raise UnreadableError(
                f"a sheet reaches to cell {get_column_letter(columns)}{rows}, past the limit of "
                f"{limits.MAX_WORKBOOK_CELLS:,} cells; delete stray cells, or save it as CSV",
                file=self.file,
            )
        if self.text_size > self.text_limit:
            raise too_large(self.file, self.text_limit, packed=True)

    def _text(self, source: Any, cell: dict[str, Any]) -> tuple[str, str | None]:
        """What the cell shows, and what is left of that if any of it is struck out."""
        value, style = cell["value"], cell["style_id"]
        if cell["is_formula"] and (value is None or (self.is_uncalculated and value == 0)):
            return f"{UNSAVED}{get_column_letter(cell['column'])}{cell['row']}", None
        if style not in self.styles:
            styled = ReadOnlyCell(source, 1, 1, None, style_id=style)
            self.styles[style] = styled.number_format, bool(styled.font.strike)
        number_format, is_struck = self.styles[style]
        if isinstance(value, CellRichText):
            kept = [
                str(run)
                for run in value
                if not (is_struck if isinstance(run, str) else run.font and run.font.strike)
            ]
            text, left = shown(str(value)), shown("".join(kept))
        else:
            text = shown(value, number_format)
            left = "" if is_struck else text
        self.text_size += len(text)
        return text, None if left == text else left
