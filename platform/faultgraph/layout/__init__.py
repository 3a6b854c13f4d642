"""A result laid out once, as sections of sentences and tables.

`terminal`, `html` and `workbook` beside this file render sections, and so does the app. All texts
here are plain, and each renderer escapes them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import pandas as pd

if TYPE_CHECKING:
    import plotly.graph_objects as go

# A table's row, in which a blank is None.
Row = dict[str, Any]
# Under each heading, a column of the rows, or what makes a row's cell.
Headings = Mapping[str, str | Callable[[Row], object]]


class Tone(StrEnum):
    PLAIN = "plain"
    STRONG = "strong"
    QUIET = "quiet"
    WARNING = "warning"
    GOOD = "good"
    BAD = "bad"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Sentence:
    """A paragraph, or one line of a cell. `colour` marks it with its class's colour."""

    text: str
    tone: Tone = Tone.PLAIN
    colour: str | None = None


@dataclass(frozen=True)
class Banner:
    """The answer: a few words in large print, and why."""

    answer: str
    text: str
    tone: Tone


@dataclass(frozen=True)
class Hint:
    """How to go on at the command line. Only the terminal shows it."""

    text: str


@dataclass(frozen=True)
class Link:
    """To a page of the app. Elsewhere it is its label in a cell, and nothing as a block."""

    label: str
    page: str
    address: Mapping[str, str] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return f"{self.page}?{urlencode(self.address)}"


@dataclass(frozen=True)
class Mentions:
    """A cell of words, in which the app makes a link of each of these labels."""

    text: str
    links: Sequence[Link]


@dataclass(frozen=True)
class Links:
    """A row of links after a few words. Only the app shows it."""

    lead: str
    # A plain text is the page that is shown now.
    links: Sequence[Link | str]


@dataclass(frozen=True)
class Badge:
    """A cell in its tone's colour, with another cell in small print below it."""

    words: str
    tone: Tone
    note: object = None


@dataclass(frozen=True)
class Steps:
    """A cell that shows how far each of several named steps has come, from 0 to 1."""

    done: Mapping[str, float]


@dataclass(frozen=True)
class Lines:
    """A cell of several cells, one below the other. The terminal has room for the first alone."""

    lines: Sequence[object]


@dataclass(frozen=True)
class Counts:
    """Numbers side by side, by what they count."""

    numbers: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Listing:
    """People are shown `columns`. A workbook holds `rows` as they are."""

    rows: pd.DataFrame
    # Default: all of them, under their own names.
    columns: Headings | None = None
    # How a number with a fraction is written.
    number_format: str = ".3f"
    # Its sheet, and its name for a screen reader. Default: its section's title.
    name: str | None = None
    # The most rows that the terminal prints, and what it says of where the others are.
    most: int | None = None
    others: str = ""

    def cells(self, most: int | None = None) -> dict[str, list[object]]:
        """The cells under each heading. Of `columns`, one that is all blank is left out."""
        first = self.rows.iloc[:most]
        rows = records(first)
        if self.columns is None:
            return {str(name): [row[name] for row in rows] for name in first.columns}
        cells = {
            heading: [made(row) if callable(made) else row[made] for row in rows]
            for heading, made in self.columns.items()
        }
        return {name: its for name, its in cells.items() if any(cell is not None for cell in its)}


@dataclass(frozen=True)
class Chart:
    """A Plotly figure, which is drawn only where it is shown. `key` is its own on the page."""

    draw: Callable[[], "go.Figure"]
    key: str


@dataclass(frozen=True)
class Drawing:
    """A small picture. Whoever makes the SVG escapes the users' text in it."""

    title: str
    svg: str


@dataclass(frozen=True)
class SignHere:
    """Lines to sign on. Only a report has them."""

    captions: Sequence[str]


@dataclass(frozen=True)
class Section:
    """Blocks under a title. A section inside a section is a card, which is kept on one page."""

    title: str | None
    blocks: Sequence["Block"]
    # The app shows it closed.
    folded: bool = False

    @property
    def is_empty(self) -> bool:
        """Whether it has no blocks, or has tables and none of them has a row."""
        tables = [block for block in self.blocks if isinstance(block, Listing)]
        return all(table.rows.empty for table in tables) if tables else not self.blocks


Block = (
    Sentence
    | Banner
    | Hint
    | Link
    | Links
    | Counts
    | Listing
    | Chart
    | Drawing
    | SignHere
    | Section
)


@dataclass(frozen=True)
class Page:
    """Sections that a report starts on a new sheet of paper."""

    title: str
    sections: Sequence[Section]


def records(rows: pd.DataFrame) -> list[Row]:
    """A table's rows, with None for each blank."""
    names = list(rows.columns)
    values = rows.to_numpy(dtype=object, copy=True)
    values[pd.isna(values)] = None
    return [dict(zip(names, row, strict=True)) for row in values]


def filled(sections: Iterable[Section]) -> list[Section]:
    """Those that people are shown. A workbook keeps its empty sheets."""
    return [section for section in sections if not section.is_empty]
