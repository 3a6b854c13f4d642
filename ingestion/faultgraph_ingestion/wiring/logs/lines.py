"""The lines of a log that are no rows of readings: titles, facts, notes, and other sheets.

Each is a known fact or plainly nothing. One that could hold a result or a limit is never skipped.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from faultgraph_ingestion.tables import Table
from faultgraph_ingestion.tables.headers import filled, read_preamble
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import name_and_unit
from faultgraph_ingestion.wiring.cells.pins import PinIndex
from faultgraph_ingestion.wiring.cells.values import OHM_UNIT
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.log_header import (
    gives_the_outcome,
    is_about_the_listing,
    names_a_serial,
    read_header,
)
from faultgraph_ingestion.wiring.logs.settings import setting_of
from faultgraph_ingestion.wiring.options import ReadOptions, ignoring
from faultgraph_schema.errors import InputError

_WORD = re.compile(r"\w[\w:./+-]*\w")
_LIKE_A_PIN = re.compile(r"(?=.*\d).*[^\W\d]")
_DECIMAL = re.compile(r"(?<![\w.,-])\d+[.,]\d+(?![\w.,-])")
_A_UNIT = re.compile(rf"\bin {OHM_UNIT}(?!\w)")
_HEADING = re.compile(
    r"(?i)\b(?:tests?|checks?|report|list|log|results|summary|details|program)\W*$"
    r"|^\W*(?:errors|faults|failures)\W*$"
)
_LIMIT = re.compile(r"limit|thresh|toleran|^(?:max|min)(?:imum)?$|resist|insul")
_NO_LIMIT = re.compile(
    r"lead|offset|tare|null|calib|range|resolution|accuracy|nominal|time|temp|error|current|volt"
)
_NOTHING = {*MISSING, "0", "no", "off", "false", "disabled"}


@dataclass(frozen=True)
class LogLine:
    table: Table
    # None above the header.
    row: int | None
    # Blank, unless the line is `key: text`.
    key: str
    text: str
    # A person's comment, or a row of another sheet, may name a pin and mean nothing by it.
    is_aside: bool = False

    def __str__(self) -> str:
        return f"{self.key}: {self.text}" if self.key else self.text

    def refusal(self, problem: str) -> InputError:
        name = (self.is_aside and self.table.sheet) or self.key
        remedies = [ignoring(name)] if name else []
        return self.table.error(f"'{str(self)[:80]}' {problem}", self.row, remedies=remedies)


def lines_of(table: Table) -> Iterator[LogLine]:
    row = table.header_row if table.origins else None
    yield from (LogLine(table, None, "", title, title.startswith("# ")) for title in table.titles)
    yield from (LogLine(table, row, key, text) for key, text in table.details.items())
    for row, cells in table.notes:
        yield from _lines(table, row, cells, is_aside=cells[0].startswith(("# ", "//")))


def lines_of_sheet(table: Table) -> Iterator[LogLine]:
    """All of a sheet that holds no table of readings that we know."""
    yield from lines_of(table)
    limits = [name for name in table.columns if _could_be_a_limit(name, "1")]
    if table.cells.empty or not any(name.lower().startswith("pass") for name in table.columns):
        yield from _lines(table, table.header_row, table.columns, is_aside=True)
    for row, cells in table.cells.to_dict("index").items():
        yield from _lines(table, row, list(cells.values()), is_aside=True)
        yield from (LogLine(table, row, name, cells[name], is_aside=True) for name in limits)


def _lines(table: Table, row: int, cells: list[str], *, is_aside: bool) -> Iterator[LogLine]:
    details = read_preamble([(row, cells)], ",")[0]
    if len(details) == 1 or (details and not is_aside):
        yield from (LogLine(table, row, key, text, is_aside) for key, text in details.items())
    else:
        yield LogLine(table, row, "", " ".join(filled(cells)), is_aside)


def tells_of_failure(line: LogLine, pins: PinIndex, options: ReadOptions) -> bool:
    """Whether a line that names no pin tells of a failure. One that we can't place is refused."""
    key, text = line.key, keywords.without_denials(line.text)
    if options.ignores(key) or (key and setting_of(key, options) and not line.is_aside):
        return bool(re.fullmatch(keywords.PLAIN_FAILURE, text)) and not options.ignores(key)
    is_fact = keywords.names_a_fact(key) and not keywords.FAILURE.search(key)
    is_alarming = keywords.is_alarming(text if is_fact else f"{key} {text}")
    if is_alarming or (_DECIMAL.search(text) if line.is_aside else not names_a_serial(key)):
        words = _WORD.findall(str(line)[:10_000])
        words = words if is_alarming and not is_fact else list(filter(_LIKE_A_PIN.match, words))
        if node := next(filter(None, map(pins.find, (w.rstrip(":") for w in words))), None):
            raise line.refusal(
                f"seems to report on {node} in words; give it a row of its own, or take it out"
            )
    if _could_be_a_limit(key, text):
        raise line.refusal(
            "could be a limit or a reading; write a limit as 'Max resistance: 1 ohm' or "
            "'Min insulation: 100 Mohm'"
        )
    if line.row and not line.table.origins and _A_UNIT.search(text):
        raise line.refusal("could change the unit of the rows under it; write it as 'Units: ohm'")
    if gives_the_outcome(key):
        # The log's header has all but those of other sheets.
        return line.is_aside and read_header({key: line.text}).says_failed
    if is_about_the_listing(str(line)) or text.strip().lower() in _NOTHING:
        return False
    if is_fact:
        return bool(
            re.search(r"\bFAIL(?:ED)?\W*$", text) or re.fullmatch(keywords.PLAIN_FAILURE, text)
        )
    if not key and _HEADING.search(text) and not re.search(r"(?i)\bfailed\b|\d errors", text):
        return False
    is_free = not key or keywords.REMARKS.search(key.lower())
    return bool(
        keywords.FAILURE.search(text)
        or any(words.fullmatch(key) for words in (keywords.FAILURE, keywords.FAULT))
        or (is_free and keywords.FAULT.match(text.lstrip("#*-=;/!.:) 0123456789")))
    )


def _could_be_a_limit(key: str, text: str) -> bool:
    words = keywords.plain_words(key or text)
    if _NO_LIMIT.search(words) or not re.search(r"\d", text):
        return False
    if key and re.fullmatch(OHM_UNIT, name_and_unit(key)[1] or ""):
        return True
    if key and _LIMIT.search(words):
        return bool(re.match(r"[<>≤≥= ]*\d", text))
    return bool(keywords.RESISTANCE.search(text)) and not keywords.names_a_fact(key)
