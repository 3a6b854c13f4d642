"""The rows under a header: which are data, and whether each has its cells in the right places."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.delimited import ALIGNED, SPACED
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_schema.errors import InputError

# Why a row is skipped.
REPEATED_HEADER, NOTE = "repeats the header", "is a note"

_CELLS_PER_BLOCK = 200_000
_SAMPLE_ROWS = 200
_RULE = re.compile(r"[-–—]|:?[-=_*+ ]{3,}:?|```\w*")
_COMMENT = re.compile(r"#+ |//")
# No digit before the colon, since `X5: 7` is a pin.
_KEY = re.compile(r"(?:[^\W\d_][^\d:]{3,40}|(?i:[sp]/?n|msn|rev|dut|uut)):(?: |$)")
# As in `meter=555`.
_SETTING = re.compile(r"[^\W\d_][^\d=]{1,40}=")
_CLOSING = re.compile(
    r"\W*(?:end(?: of \w+)?|test (?:completed?|finished)|page \d+(?: of \d+)?|summary"
    r"|(?:test )?(?:pass|fail)(?:ed)?|(?:\d+ (?:tests?|passed|failed)\W*){1,3})\W*",
    re.IGNORECASE,
)
_TOTALS = ("total", "totals", "sum", "grandtotal")


def _unguarded(cells: pd.Series) -> pd.Series:
    """Our own CSV files put an apostrophe before a text that would start a formula."""
    guarded = cells.str.startswith(("'=", "'+", "'-", "'@"))
    return cells.mask(guarded, cells[guarded].str[1:]) if guarded.any() else cells


@dataclass
class Body:
    header: Sequence[str]
    file: str
    separator: str | None
    # Whether the file's last line has no line end.
    ends_abruptly: bool
    skipped: dict[int, str] = field(default_factory=dict)
    notes: list[Row] = field(default_factory=list)

    def read(self, rows: Iterator[Row]) -> pd.DataFrame:
        """Pack rows a block at a time: as Python strings they take ten times the memory."""
        width, blocks = len(self.header), []
        data = self._data_rows(rows)
        while block := list(islice(data, _CELLS_PER_BLOCK // width + 1)):
            flat = list(chain.from_iterable(cells for _, cells in block))
            text = _unguarded(pd.Series(flat, dtype="str").str.strip()).array
            columns = {n: text.take(np.arange(n, len(flat), width)) for n in range(width)}
            blocks.append(pd.DataFrame(columns, index=[number for number, _ in block]))
        if not blocks:
            return pd.DataFrame(columns=range(width), dtype="str")
        return self._without_total(pd.concat(blocks))

    def _data_rows(self, rows: Iterator[Row]) -> Iterator[Row]:
        sample = list(islice(rows, _SAMPLE_ROWS))
        width, last = len(self.header), None
        short_rows: list[int] = []
        # Wider than the header where every row ends with a separator.
        usual_width = min((len(cells) for _, cells in sample if len(cells) >= width), default=width)
        for number, cells in chain(sample, rows):
            last = number
            # Most rows are plainly data, which spares them the slower questions.
            is_plain = len(cells) == width > 2 and cells[-1] and cells[0][:1].isalnum()
            if not (is_plain and cells[0].rstrip() != self.header[0]) and not self._is_data(
                number, cells
            ):
                continue
            if len(cells) != width:
                self._check_width(number, cells, usual_width)
                if len(cells) < width and len(short_rows) < 2:
                    short_rows.append(number)
                cells = cells[:width] + [""] * (width - len(cells))
            yield number, cells
        # Some programs leave out empty cells at the end of a row, but then not only in the last.
        if self.ends_abruptly and short_rows == [last]:
            raise InputError(
                f"the file ends in the middle of this row, which lacks some of the header's "
                f"{width} cells. Copy the file again or, if the row is whole, end its line",
                file=self.file,
                row=last,
            )

    def _is_data(self, number: int, cells: list[str]) -> bool:
        first = cells[0].strip()
        if len(self.header) == 1:
            # In a lone column, dashes are that column's value.
            if not filled(cells):
                return False
        elif not first[:1].isalnum() and all(map(_RULE.fullmatch, filled(cells))):
            return False
        if first == self.header[0] and filled(cells) == filled(self.header):
            self.skipped[number] = REPEATED_HEADER
            return False
        if len(self.header) > 1 and self._is_note(first, cells):
            self.skipped[number] = NOTE
            self.notes.append((number, cells))
            return False
        return True

    def _is_note(self, first: str, cells: list[str]) -> bool:
        if _COMMENT.match(first):
            return True
        if _SETTING.match(first) and not filled(cells[1:]):
            return True
        if _KEY.match(first):
            may_fill = 2 if first.endswith(":") or len(self.header) > 3 else 1
            return len(cells) < len(self.header) or not filled(cells[may_fill:])
        # `1 passed, 0 failed` is a note, while `1,passed` is data.
        is_prose = " " in first or not filled(cells[1:])
        return bool(first and is_prose and _CLOSING.fullmatch(" ".join(filled(cells))[:200]))

    def _check_width(self, number: int, cells: list[str], usual_width: int) -> None:
        width = len(self.header)
        if self.separator in (ALIGNED, SPACED):
            # A lone cell has no neighbour whose place it could take.
            if len(cells) == 1:
                return
            advice = "in columns lined up with spaces, put two between cells, and NA in empty ones"
        elif filled(cells[width:]) or (len(cells) > usual_width and self._may_split_number(cells)):
            advice = "a value that holds the separator, such as a decimal comma, needs quotes"
        else:
            return
        problem = f"has {len(cells)} cells under a header of {width}; {advice}"
        raise InputError(problem, file=self.file, row=number)

    def _may_split_number(self, cells: list[str]) -> bool:
        """An unquoted `1,200` can push nothing but an empty cell past the header."""
        return self.separator == "," and any(
            before[-1:].isdigit() and before.lstrip("<>=+-").isdigit() and after[:1].isdigit()
            for before, after in pairwise(cells)
        )

    def _without_total(self, cells: pd.DataFrame) -> pd.DataFrame:
        first_words = cells.iloc[-1][lambda row: row != ""].iloc[0]
        is_total = len(cells) > 1 and header_key(first_words) in _TOTALS
        if not is_total or (cells == first_words).to_numpy().sum() > 1:
            return cells
        self.skipped[int(cells.index[-1])] = "is a total"
        self.notes = sorted([*self.notes, (int(cells.index[-1]), cells.iloc[-1].tolist())])
        return cells.iloc[:-1]
