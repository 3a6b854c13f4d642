"""The rows of a text table, whichever character separates its cells."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
from pyarrow import compute

from faultgraph_ingestion.tables.headers import Row, filled, find_header, header_key, split_unit
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

# Commas last: they also occur inside the numbers of files that use the others.
SEPARATORS = "\t;|,"
# Stands for the separator of columns that are lined up with two or more spaces.
ALIGNED = "  "
# And for that of numbers with any spaces between them.
SPACED = " "
_NUMBER = re.compile(r"(?i)[-+]?(?:\d+(?:[.,]\d+|\.)?|\.\d+)(?:e[-+]?\d+)?|nan")
# Far enough to tell a file with too many lines above its header from one with no header.
LINES_SEARCHED = 5 * limits.MAX_ROWS_ABOVE_HEADER
_GAP = re.compile(r" {2,}")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,20}m")
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[\r\n]', re.IGNORECASE)
_BLOCK_CHARACTERS, _CELLS_PER_BLOCK = 1 << 20, 200_000
_ROWS_SCORED = limits.MAX_ROWS_ABOVE_HEADER + 50
_TOO_LONG = f"a cell is longer than {csv.field_size_limit():,} characters"

# Some rows' numbers in their file, and a list of cells for each.
Block = tuple[np.ndarray, pa.ListArray]


def clean_text(text: str) -> str:
    """Drop what an editor doesn't show, and spell accents one way."""
    for invisible in "\0\x1a\ufeff\u200b":
        text = text.replace(invisible, "")
    return unicodedata.normalize("NFC", _COLOUR_CODE.sub("", text))


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, some at a time, so that a large file isn't held twice."""
    start = 0
    while start < len(text):
        line_end = _LINE.search(text, start + _BLOCK_CHARACTERS)
        end = line_end.end() if line_end else len(text)
        yield text[start:end]
        start = end


def _lines(text: str) -> Iterator[str]:
    return chain.from_iterable(io.StringIO(piece, newline="") for piece in _pieces(text))


def in_blocks(rows: Iterator[Row], width: int) -> Iterator[Block]:
    """As Python's strings, cells take ten times the memory."""
    while block := list(islice(rows, _CELLS_PER_BLOCK // width + 1)):
        numbers, cells = zip(*block, strict=True)
        yield np.array(numbers), pa.array(cells, pa.list_(pa.large_string()))


def unquoted_blocks(text: str, separator: str, first_row: int, file: str) -> Iterator[Block]:
    """Without quotes, each line is a row, and Arrow splits them all at once."""
    count = 0
    for piece in _pieces(text):
        piece = piece.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")
        lines = compute.split_pattern(pa.array([piece], pa.large_string()), "\n").flatten()
        numbers = np.arange(len(lines)) + count + 1
        count += len(lines)
        rows = compute.split_pattern(lines, separator)
        if compute.max(compute.utf8_length(rows.flatten())).as_py() > csv.field_size_limit():
            raise InputError(_TOO_LONG, file=file)
        if count >= first_row:
            yield numbers[numbers >= first_row], rows.filter(numbers >= first_row)


def _aligned_cells(line: str) -> list[str]:
    return _GAP.split(line.strip())


def text_rows(text: str, separator: str, file: str) -> Iterator[Row]:
    if separator in (ALIGNED, SPACED):
        split = _aligned_cells if separator == ALIGNED else str.split
        rows: Iterator[Row] = enumerate(map(split, _lines(text)), 1)
    else:
        rows = _separated_rows(text, separator, file)
    return ((number, cells) for number, cells in rows if cells)


def _separated_rows(text: str, separator: str, file: str) -> Iterator[Row]:
    # The closing line is swallowed only by a quote that was never closed.
    reader = csv.reader(chain(_lines(text), ["\0"]), delimiter=separator, skipinitialspace=True)
    unclosed = "a quote (\") opens a cell here and isn't closed"
    number = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\0"):
                if cells != ["\0"]:
                    raise InputError(unclosed, file=file, row=number)
                return
            if reader.line_num > number and any(_holds_rows(c, separator, cells) for c in cells):
                raise InputError(unclosed, file=file, row=number)
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{_TOO_LONG}, or {unclosed}", file=file, row=number) from error


def _holds_rows(cell: str, separator: str, cells: list[str]) -> bool:
    """Two stray quotes, such as inch or ditto marks, would hide the rows between them."""
    lines = cell.splitlines()[1:]
    return any(line.count(separator) >= max(1, len(cells) - 1) for line in lines)


def _numbers_in_a_row(lines: list[str]) -> int:
    """How many there are, where most lines hold numbers with only spaces between them."""
    rows = (line.split() for line in lines if "\t" not in line)
    widths = Counter(len(row) for row in rows if all(map(_NUMBER.fullmatch, row)) and row[1:])
    return next((width for width, count in widths.items() if 2 * count >= len(lines)), 0)


def find_separator(text: str, expected: Collection[str]) -> str:
    """The separator that reveals the most expected names, or else the most regular rows."""
    if declared := _EXCEL_SEPARATOR_LINE.match(text):
        return declared[1]
    lines = list(islice(_lines(text[:_BLOCK_CHARACTERS]), LINES_SEARCHED))
    if width := _numbers_in_a_row(lines):
        # With two spaces between them, a header's names may hold one.
        aligned = [line for line in lines if len(_aligned_cells(line)) == width]
        is_named = any(not _NUMBER.fullmatch(line.split()[0]) for line in aligned)
        return ALIGNED if is_named and 2 * len(aligned) > len(lines) else SPACED

    def split(line: str, separator: str) -> list[str]:
        if separator == ALIGNED:
            return _aligned_cells(line)
        return next(csv.reader([line], delimiter=separator))

    def fitness(separator: str) -> tuple[int, int]:
        if not any(separator in line for line in lines):
            return 0, 0
        # Line by line, so that a quote that is misread under the wrong separator does no harm.
        rows = [(0, cells) for line in lines if filled(cells := split(line[:100_000], separator))]
        widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        if not widths:
            return 0, 0
        return find_header(rows[:_ROWS_SCORED], expected)[1], max(widths.values())

    scores = {separator: fitness(separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    if fitness(ALIGNED)[0] > max(1, scores[best][0]):
        return ALIGNED
    # A lone column may hold decimal commas, which a header without commas gives away.
    first_line = next((line for line in lines if line.strip()), "")
    is_lone_column = header_key(split_unit(first_line)[0]) in expected and best not in first_line
    return "\t" if is_lone_column and scores[best][0] < 2 else best
