"""A table as its file holds it: text cells that remember where they came from."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from faultgraph_ingestion.tables.headers import Row, header_key, split_unit
from faultgraph_ingestion.tables.workbooks.sheet import UNSAVED, unsaved_formula
from faultgraph_schema.errors import InputError, Remedy


@dataclass(frozen=True, eq=False)
class Table:
    # The path as the user gave it, with the sheet where a workbook has several.
    file: str
    # Trimmed `str` cells, "" where empty, indexed by the row numbers that an editor shows.
    # A recorder's own format keeps its columns of numbers as numbers.
    cells: pd.DataFrame
    header_row: int
    # None for a workbook's sheet.
    separator: str | None = None
    sheet: str | None = None
    # The `key: value` lines above the header, and the other lines there.
    details: dict[str, str] = field(default_factory=dict)
    titles: list[str] = field(default_factory=list)
    # Rows under the header that hold no data, such as a repeated header, and why.
    skipped: dict[int, str] = field(default_factory=dict)
    # A header's later occurrences are named `Pin #2` and so on. This maps them to the first.
    repeats: dict[str, str] = field(default_factory=dict)
    # Comments and `key: value` lines under the header. They are among the skipped rows.
    notes: list[Row] = field(default_factory=list)
    # A sheet's hidden and struck-out rows: how each is marked, and whether the user wants it read.
    marks: dict[int, tuple[str, str | None]] = field(default_factory=dict)
    # Where the cells were gathered from another layout: the file's row and column, by our index.
    origins: dict[int, tuple[int, str | None]] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        whole: dict[str, list[str]] = {}
        without_unit: dict[str, list[str]] = {}
        for column in self.columns:
            written = self.repeats.get(column, column)
            whole.setdefault(header_key(written), []).append(column)
            without_unit.setdefault(header_key(split_unit(written)[0]), []).append(column)
        return whole | without_unit

    def matching(self, name: str) -> list[str]:
        """Every column of this name, whatever its case, spacing, punctuation or bracketed unit."""
        if name in self.cells.columns and name not in self.repeats.values():
            return [name]
        return self._by_key.get(header_key(name), [])

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names to occur, or None."""
        for name in names:
            match self.matching(name):
                case [column]:
                    return column
                case [first, second, *_]:
                    raise self.error(
                        f"both '{first}' and '{second}' could be the column '{name}'; "
                        "rename or remove one",
                        row=self.header_row,
                    )
        return None

    def require(self, *names: str) -> str:
        column = self.find(*names)
        if column is None:
            raise self.error(
                f"there is no column '{names[0]}'. The header has: {self.list_columns()}",
                row=self.header_row,
            )
        return column

    def list_columns(self, most: int = 30) -> str:
        names = [name[:60] for name in self.columns[:most]]
        listed = ", ".join(names) + (", …" if len(self.columns) > most else "")
        if re.search("[À-ÿ]{2}", listed):
            return f"{listed}; if those look garbled, save the file as UTF-8"
        return listed

    def holds_numbers(self, column: str) -> bool:
        return self.cells[column].dtype.kind in "fiu"

    def text(self, column: str) -> pd.Series:
        cells = self.cells[column]
        if not self.holds_numbers(column):
            return cells
        # A whole number may be a label or a run's name, which 3.0 wouldn't match.
        return cells.astype("str").fillna("").str.removesuffix(".0")

    def rows(self, index: Iterable[int]) -> list[int]:
        """The file's rows that these cells are from."""
        return [self.origins[row][0] for row in index] if self.origins else list(index)

    def error(
        self,
        problem: str,
        row: int | None = None,
        column: str | None = None,
        remedies: Sequence[Remedy] = (),
    ) -> InputError:
        if column and row in self.origins:
            row, column = self.origins[row]
        return InputError(problem, *remedies, file=self.file, row=row, column=column)

    def refuse(self, bad: pd.Series, column: str, problem: str, *remedies: Remedy) -> None:
        """Raise for the first row that `bad` marks, if any. `{}` in `problem` is its cell."""
        if not bad.any():
            return
        row, others = int(bad.idxmax()), int(bad.sum()) - 1
        cell = str(self.cells.at[row, column])
        if cell.startswith(UNSAVED):
            problem, remedies = unsaved_formula(cell), ()
        shown = repr(cell if len(cell) <= 60 else f"{cell[:60]}…")
        more = f" ({others:,} more like it)" if others else ""
        raise self.error(problem.replace("{}", shown) + more, row, column, remedies)
