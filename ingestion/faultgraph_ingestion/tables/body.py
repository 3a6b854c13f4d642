"""The rows under a header: which are data, and whether each has its cells in the right places."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.extensions import ExtensionArray
from pyarrow import compute

from faultgraph_ingestion.tables.delimited import ALIGNED, SPACED, Block
from faultgraph_ingestion.tables.headers import Row, filled, header_key
from faultgraph_schema.errors import InputError

# Why a row is skipped.
REPEATED_HEADER, NOTE = "repeats the header", "is a note"

_EMPTY_CELL = pa.array([""], pa.large_string())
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
    _usual_width: int = 0
    _short_rows: list[int] = field(default_factory=list)

    def read(self, blocks: Iterable[Block]) -> pd.DataFrame:
        parts, width = list[pd.DataFrame](), len(self.header)
        for numbers, rows in blocks:
            sizes = compute.list_value_length(rows).to_numpy()
            starts, flat = sizes.cumsum() - sizes, compute.utf8_trim_whitespace(rows.flatten())
            cells = _unguarded(pd.Series(pa.concat_arrays([flat, _EMPTY_CELL]), dtype="str")).array
            if not parts:
                # Wider than the header where every row ends with a separator.
                self._usual_width = min((n for n in sizes[:_SAMPLE_ROWS] if n >= width), default=0)
            is_data = self._are_plainly_data(cells, starts, sizes)
            for n in np.flatnonzero(~is_data):
                is_data[n] = self._is_checked_data(int(numbers[n]), rows[n].as_py())
            starts, sizes = starts[is_data], sizes[is_data]
            columns = {n: cells.take(np.where(n < sizes, starts + n, -1)) for n in range(width)}
            parts.append(pd.DataFrame(columns, index=numbers[is_data]))
            last = numbers[-1]
        if not any(map(len, parts)):
            return pd.DataFrame(columns=range(width), dtype="str")
        # Some programs leave out empty cells at the end of a row, but then not only in the last.
        if self.ends_abruptly and self._short_rows == [last]:
            raise InputError(
                f"the file ends in the middle of this row, which lacks some of the header's "
                f"{width} cells. Copy the file again or, if the row is whole, end its line",
                file=self.file,
                row=int(last),
            )
        return self._without_total(pd.concat(parts))

    def _are_plainly_data(
        self, cells: ExtensionArray, starts: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Most rows are, which spares them the slower questions."""
        first, second, last = (
            pd.Series(cells.take(starts + np.minimum(n, sizes - 1))) for n in (0, 1, sizes)
        )
        is_full = (last != "") & (len(self.header) > 2)
        is_one_word = first.str.fullmatch(r"[^ =]*[^ =:]") & (second != "")
        is_plain = first.str.match(r"[-+]?[0-9A-Za-z]") & (first != self.header[0])
        return (is_plain & (is_full | is_one_word)).to_numpy() & (sizes == len(self.header))

    def _is_checked_data(self, number: int, cells: list[str]) -> bool:
        if not self._is_data(number, cells):
            return False
        if len(cells) != len(self.header):
            self._check_width(number, cells)
        if len(cells) < len(self.header) and len(self._short_rows) < 2:
            self._short_rows.append(number)
        return True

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

    def _check_width(self, number: int, cells: list[str]) -> None:
        width = len(self.header)
        if self.separator in (ALIGNED, SPACED):
            # A lone cell has no neighbour whose place it could take.
            if len(cells) == 1:
                return
            advice = "in columns lined up with spaces, put two between cells, and NA in empty ones"
        elif filled(cells[width:]) or (
            len(cells) > max(width, self._usual_width) and self._may_split_number(cells)
        ):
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
