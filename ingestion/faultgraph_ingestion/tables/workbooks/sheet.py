"""One sheet: the text of its cells, and which of its rows are hidden or struck out."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from faultgraph_ingestion.tables.headers import Row, filled

# What to do with hidden or struck-out rows.
READ, SKIP = "read", "skip"
HIDDEN, STRUCK = "is hidden", "is struck out"
# Starts the text of a formula that has no value. The cell's address follows.
UNSAVED = "#UNSAVED!"
DAMAGED = "isn't a workbook that can be read: it is damaged, or has a password"


def unsaved_formula(cell: str) -> str:
    return (
        f"cell {cell.removeprefix(UNSAVED)} is a formula with no saved value; open the workbook in "
        "a spreadsheet, and save it again"
    )


@dataclass(frozen=True)
class MarkedRows:
    """READ or SKIP for each kind of row, or None where the user hasn't said."""

    hidden: str | None = None
    struck: str | None = None


@dataclass
class Sheet:
    name: str
    is_visible: bool = True
    # By row number. Columns count from 0.
    cells: dict[int, list[str]] = field(default_factory=dict)
    hidden: set[int] = field(default_factory=set)
    # What is left of a cell without its struck-out text, by row and column.
    unstruck: dict[int, dict[int, str]] = field(default_factory=dict)

    def put(self, row: int, column: int, text: str, unstruck: str | None = None) -> None:
        cells = self.cells.setdefault(row, [])
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text
        if unstruck is not None and text.strip():
            self.unstruck.setdefault(row, {})[column] = unstruck

    def fill_merged(self, ranges: Iterable[tuple[int, int, int]]) -> None:
        """A cell merged down a column, such as a connector's beside its pins, is every row's."""
        last = max(self.cells, default=0)
        for top, bottom, column in ranges:
            text = "".join(self.cells.get(top, [])[column : column + 1])
            unstruck = self.unstruck.get(top, {}).get(column)
            for row in range(top + 1, min(bottom, last) + 1) if text else ():
                if any(self.cells.get(row, [])[column : column + 1]):
                    break
                self.put(row, column, text, unstruck)

    def _hides(self, row: int) -> bool:
        return row in self.hidden or not self.is_visible

    def marks(self, choice: MarkedRows) -> dict[int, tuple[str, str | None]]:
        """How each marked row is marked, and what the user wants done with such rows."""
        marks = dict.fromkeys(self.unstruck, (STRUCK, choice.struck))
        for row in filter(self._hides, self.cells):
            if choice.hidden != READ or row not in marks:
                marks[row] = HIDDEN, choice.hidden
        return dict(sorted(marks.items()))

    def rows(self, choice: MarkedRows) -> Iterator[Row]:
        width = max(map(len, self.cells.values()), default=0)
        for row, cells in sorted(self.cells.items()):
            if choice.hidden == SKIP and self._hides(row):
                continue
            if choice.struck == SKIP and (left := self.unstruck.get(row)):
                gone = [column for column, text in left.items() if not text.strip()]
                first = next(column for column, text in enumerate(cells) if text.strip())
                # A row is withdrawn by its name or by most of its cells. Less is a correction.
                if first in gone or 2 * len(gone) >= len(filled(cells)):
                    continue
                cells = [left.get(column, text) for column, text in enumerate(cells)]
            yield row, cells + [""] * (width - len(cells))
