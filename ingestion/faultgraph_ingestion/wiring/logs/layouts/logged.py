"""What a layout's reader is given, and what it hands back."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import Table, read_lines, read_tables
from faultgraph_ingestion.tables.headers import Row
from faultgraph_ingestion.wiring.cells.columns import Columns, expected_headers
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import InputError


@dataclass(frozen=True, eq=False)
class LogSource:
    """A file, as tables or as lines."""

    path: Path
    options: ReadOptions
    # A tester's program needs no readings.
    is_program: bool = False

    @cached_property
    def tables(self) -> list[Table]:
        """Under the row that is most like the header of a table of readings."""
        return self.tables_headed(expected_headers(self.options.columns, of_run=True))

    def tables_headed(self, expected: Iterable[str]) -> list[Table]:
        return read_tables(self.path, expected, self.options.marked_rows)

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """A text file's lines that aren't blank, with their numbers. A workbook has none."""
        return read_lines(self.path)


@dataclass(frozen=True, eq=False)
class Logged:
    """One run, as tables with a row for each reading. Their pins aren't looked up yet."""

    tables: list[Columns]
    # What a dry run calls the layout, where the tables' columns don't tell.
    form: str = ""
    # The layout has no place for a reading that passed.
    lists_failures_only: bool = False
    # Why this run can't be read, though the file's others can.
    refusal: InputError | None = None
    # A workbook's sheets that hold no table of readings.
    other_sheets: list[Table] = field(default_factory=list)


@dataclass(frozen=True)
class LogEntry:
    """One reading, in the log's own words, and where it stands."""

    row: int
    source: str
    target: str = ""
    status: str = ""
    value: str = ""
    test: str = ""
    found: str = ""
    unit: str = ""
    max: str = ""
    min: str = ""
    column: str | None = None
    # Whatever else its line says.
    signal: str = ""


_TALLY = re.compile(r"(?i)(?=.*\d)(?:total|units|tested|pass(?:ed)?|fail(?:ed)?|[\W\d])+")
_OURS = {"source": "from", "target": "to"}
_OPTIONAL = ("status", "test", "found", "unit", "max", "min", "signal")


def as_readings(entries: Sequence[LogEntry], like: Table, details: Mapping[str, str]) -> Columns:
    """The table that a log with a row for each reading would be."""
    used = [name for name in _OPTIONAL if any(getattr(entry, name) for entry in entries)]
    cells = pd.DataFrame(
        {
            _OURS.get(name, name): [getattr(entry, name) for entry in entries]
            for name in ("source", "target", "value", *used)
        },
        dtype="str",
    )
    origins = {position: (entry.row, entry.column) for position, entry in enumerate(entries)}
    table = replace(like, cells=cells, details=dict(details), origins=origins, repeats={})
    return Columns(table, {ours: ours for ours in cells.columns})


def of_one_unit(table: Table, row: int) -> Table:
    """A footer's tally is of the whole batch. Its other lines may be about any unit."""
    notes = [note for note in table.notes if not _TALLY.fullmatch(" ".join(note[1])[:200])]
    marks = {row: table.marks[row]} if row in table.marks else {}
    return replace(table, header_row=row, notes=notes, marks=marks)


def text_table(source: LogSource, first_row: int, notes: list[Row]) -> Table:
    """Stands for a file that is no table, in `as_readings`. `notes` are its other lines."""
    return Table(str(source.path), pd.DataFrame(), first_row, notes=notes)
