"""Titles among a log's rows, such as `Insulation test`."""

import re

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, HIPOT, INSULATION, ISOLATION

_TITLE = re.compile(
    r"\W*(?:(?:test(?: type)?|type|section)\W+)?"
    rf"({CONTINUITY}|{INSULATION}|{ISOLATION}|{HIPOT}|{DIODE})"
    r"(?: resistance)?(?: (?:test|check|result)s?)?\W*"
)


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
