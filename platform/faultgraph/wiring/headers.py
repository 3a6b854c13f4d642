"""What each column of a file is taken for, so that a person can say otherwise."""

from pathlib import Path

import pandas as pd

from faultgraph.wiring.design.loading import read_options
from faultgraph.wiring.store import WiringStore
from faultgraph_ingestion.tables.reader import read_tables
from faultgraph_ingestion.wiring.cells.column_names import RUN_COLUMNS, TOPOLOGY_COLUMNS
from faultgraph_ingestion.wiring.cells.columns import (
    IGNORE,
    expected_headers,
    is_ignored,
    match_columns,
)
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import InputError
from faultgraph_schema.tables import Columns, table

# `example` is its first cell that isn't empty, and `column` is ours, if it is taken for one.
HEADERS: Columns = dict.fromkeys(["header", "example", "column"], "str")
# What a header may be said to hold.
LOG_CHOICES = [*RUN_COLUMNS, IGNORE]
DESIGN_CHOICES = [*TOPOLOGY_COLUMNS, IGNORE]


def headers(store: WiringStore, path: str | Path, log_of: str | None = None) -> pd.DataFrame:
    """The headers of a design's file or, with an aircraft in `log_of`, of one of its logs."""
    aircraft = store.find_aircraft(log_of) if log_of else None
    mapped, is_log = read_options(aircraft, ReadOptions()).columns, log_of is not None
    rows = []
    for found in read_tables(Path(path), expected_headers(mapped, of_run=is_log)):
        try:
            matched = match_columns(found, mapped, of_run=is_log).headers
        except InputError:  # two could be one column, which is for the person to settle
            matched = {}
        taken_for = {theirs: ours for ours, theirs in matched.items()}
        for header, cells in found.cells.items():
            example = next((cell for cell in cells if cell), None)
            column = IGNORE if is_ignored(header, mapped) else taken_for.get(header)
            rows.append({"header": header, "example": example, "column": column})
    return table(HEADERS, rows).drop_duplicates("header", ignore_index=True)
