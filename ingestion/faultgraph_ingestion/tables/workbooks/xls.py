"""Excel 97 to 2003 workbooks."""

import io

import xlrd

from faultgraph_ingestion.tables.workbooks.formats import shown
from faultgraph_ingestion.tables.workbooks.sheet import DAMAGED, Sheet
from faultgraph_schema.errors import UnreadableError


def read_xls(content: bytes, file: str) -> list[Sheet]:
    try:
        book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        return [_sheet(book, sheet) for sheet in book.sheets()]
    except Exception as error:  # Damage shows as errors of every kind.
        raise UnreadableError(DAMAGED, file=file) from error


def _sheet(book: xlrd.Book, source: xlrd.sheet.Sheet) -> Sheet:
    sheet = Sheet(source.name, is_visible=source.visibility == 0)
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value == "":
                continue
            style = book.xf_list[cell.xf_index]
            text = shown(_value(book, cell), book.format_map[style.format_key].format_str or "")
            # Where each stretch of the text starts, and its font.
            runs = [(0, style.font_index), *source.rich_text_runlist_map.get((row, column), [])]
            ends = [start for start, _ in runs[1:]] + [len(text)]
            kept = "".join(
                text[start:end]
                for (start, font), end in zip(runs, ends, strict=True)
                if not book.font_list[font].struck_out
            )
            sheet.put(row + 1, column, text, None if kept == text else kept)
    sheet.hidden = {row + 1 for row, info in source.rowinfo_map.items() if info.hidden}
    sheet.fill_merged((top + 1, bottom, left) for top, bottom, left, _ in source.merged_cells)
    return sheet


def _value(book: xlrd.Book, cell: xlrd.sheet.Cell) -> object:
    match cell.ctype:
        case xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        case xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        case xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment
    return cell.value
