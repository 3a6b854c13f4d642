"""Titles and notes among a log's rows."""

import re

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import PinIndex
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION, ISOLATION

_TITLE = re.compile(
    r"\W*(?:(?:test(?: type)?|type|section)\W+)?"
    rf"({CONTINUITY}|{INSULATION}|{ISOLATION})(?: resistance)?(?: (?:test|check|result)s?)?\W*"
)
_FAILURE = re.compile(r"(?i)short|open|fail|miswire|error|\bOL\b")


def _kind(title: str) -> str | None:
    match = _TITLE.fullmatch(title[:100].lower())
    return match[1] if match else None


def split_sections(columns: Columns) -> tuple[Columns, pd.Series]:
    """The table without lines such as `Insulation test`, and the kind that each row is under."""
    table = columns.table
    if table.origins:
        return columns, columns[""]
    # Limits stated above the header fill columns of their own, a title's row included.
    rest = table.cells.iloc[:, 1:].drop(columns=list(table.details), errors="ignore")
    lone = table.cells.iloc[:, 0][(rest == "").all(axis="columns")]
    lines = {**lone.to_dict(), **{row: " ".join(cells) for row, cells in table.notes}}
    kinds = {row: kind for row, line in lines.items() if (kind := _kind(line))}
    above = [*table.titles, *(f"{key}: {value}" for key, value in table.details.items())]
    if len(named := set(filter(None, map(_kind, above)))) == 1:
        kinds[table.header_row] = named.pop()
    columns = columns.only(pd.Series(~table.cells.index.isin(kinds), index=table.cells.index))
    starts = pd.Series(kinds, index=pd.Index(sorted(kinds), dtype="int64"), dtype="str")
    return columns, starts.reindex(columns.table.cells.index, method="ffill").fillna("")


def check_notes(columns: Columns, pins: PinIndex) -> None:
    """Some testers report a short in words, as in `Error: J1-1 shorted to J2-4`."""
    for row, cells in columns.table.notes:
        line = " ".join(cells)[:1000]
        if line.startswith(("#", "//")):
            continue
        words = re.findall(r"\w[\w:./-]*\w", line) if _FAILURE.search(line) else []
        if node := next(filter(None, map(pins.find, [cells[0].strip(), *words])), None):
            raise columns.table.error(
                f"this line seems to report on {node} in words; give it a row under the "
                "header's columns, or start the line with '# '",
                row,
            )
