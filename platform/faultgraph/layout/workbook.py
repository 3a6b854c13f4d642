"""Sections as a workbook: a sheet for each table, with all of its columns."""

import io
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd
from xlsxwriter import Workbook

from faultgraph.layout import Listing, Section
from faultgraph_schema.errors import FaultgraphError, Remedy

_SHEET_ROWS = 1_048_575
_WIDEST_PIXELS = 420


def sections_workbook(sections: Iterable[Section]) -> bytes:
    """An .xlsx file. Tables of one name follow each other on one sheet."""
    parts = defaultdict(list)
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Listing):
                parts[block.name or section.title or "Sheet"].append(block.rows)
    return workbook_bytes({name: pd.concat(tables) for name, tables in parts.items()})


def workbook_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """An .xlsx file of these tables, in which users' text stays text."""
    if any(len(table) > _SHEET_ROWS for table in sheets.values()):
        raise FaultgraphError("That is more than a sheet holds", Remedy("Choose fewer runs", "run"))
    content = io.BytesIO()
    with Workbook(content, {"default_date_format": "yyyy-mm-dd"}) as workbook:
        for title, table in sheets.items():
            sheet = workbook.add_worksheet(title)
            # Left alone, XlsxWriter turns some texts into formulas and links.
            sheet.add_write_handler(str, type(sheet).write_string)
            for number, (name, column) in enumerate(table.items()):
                sheet.write_column(0, number, [name, *_cells(column)])
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), len(table.columns) - 1)
            sheet.autofit(_WIDEST_PIXELS)
    return content.getvalue()


def _cells(column: pd.Series) -> list[object]:
    """Excel has no infinity. `to_excel` would see to that, but is slower."""
    cells = column.to_numpy(dtype=object, na_value=None).tolist()
    return [str(cell) if cell in (math.inf, -math.inf) else cell for cell in cells]
