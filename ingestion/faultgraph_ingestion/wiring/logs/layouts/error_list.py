"""A list of errors in words, such as `#3 Miswire J1-3 P1-4`, under `key: value` lines.

It is shaped after what programs expect of Cirris's testers, not after a manual.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from faultgraph_ingestion.tables.headers import Row, read_details
from faultgraph_ingestion.wiring.cells.values import OHM_UNIT
from faultgraph_ingestion.wiring.logs.keywords import is_alarming, names_a_pin
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    LogEntry,
    Logged,
    LogSource,
    as_readings,
    text_table,
)
from faultgraph_ingestion.wiring.logs.log_header import LogHeader, read_header, stated_verdict
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, FAIL, HIPOT, INSULATION, OTHER

_NUMBER = re.compile(r"(?:(?:error ?)?# ?|error )(\d+)[.):]?\s+|(\d+)[.):]?\s+|[-*•]\s+", re.I)
_OF_A_NET = re.compile(r"^net ?#?\w+ ?: *", re.I)
_NO_ERRORS = re.compile(r"\W*no (?:errors?|faults?|failures?)(?: found| detected)?\W*", re.I)

# An error's words, and the status and the kind of test that they stand for.
_ERRORS = {
    r"open(?: circuit)?|no connection|broken|break": ("open", CONTINUITY),
    r"missing (?:connection|wires?)|(?:wires? |connection )?missing": ("open", CONTINUITY),
    r"(?:high |bad )?resistance|high(?: res\.?| r)?|continuity": (FAIL, CONTINUITY),
    r"intermittent(?: open)?": (FAIL, CONTINUITY),
    r"(?:intermittent )?short(?:ed|[ -]circuit)?|extra connection|isolation": ("short", ""),
    r"mis-?wired?|crossed|swapped": ("miswire", ""),
    r"(?:low )?(?:insulation(?: resistance)?|ir)|(?:hv )?leak(?:age)?": (FAIL, INSULATION),
    r"hi-?pot|dielectric|dwv|overcurrent|breakdown": (FAIL, HIPOT),
    r"(?:bad |missing |reversed )?diode": (FAIL, DIODE),
    r"(?:bad |missing |wrong )?(?:capacit(?:or|ance)|resistor|component)": (FAIL, OTHER),
}
_STARTS = {
    re.compile(
        rf"(?:error:? )?(?:{words})(?: (?:error|fail(?:ure|ed)?))?(?=[\s:,(])", re.I
    ): meaning
    for words, meaning in _ERRORS.items()
}
_VALUE = re.compile(
    r"(?<![\w.:/-])[<>]?=? ?[0-9][0-9.,]*(?:E[-+]?[0-9]+)? ?"
    rf"(?:(?P<ohms>{OHM_UNIT})|[pnuµμmk]?[VAF](?:[AD]C)?)(?!\w)"
)
_LIMIT_BEFORE = re.compile(r"(?:limit|max\w*|min\w*|expected|spec)\W*$", re.I)
_FILLER = re.compile(
    r"(?<![\w.:/-])(?:net ?#?\d+:?|to|and|from|between|at|on|in|with|pins?|found|detected|measured"
    r"|<?[-=]+>?|→|&|:)(?![\w.:/-])|[(),]",
    re.I,
)
_LONGEST_ERROR = 2000


@dataclass
class _Block:
    row: int
    details: dict[str, str] = field(default_factory=dict)
    entries: list[LogEntry] = field(default_factory=list)
    has_errors: bool = False
    first_number: int | None = None
    # The lines that are neither errors nor facts, and those of them that name a pin.
    notes: list[Row] = field(default_factory=list)
    unread: list[InputError] = field(default_factory=list)

    @property
    def header(self) -> LogHeader:
        return read_header(self.details)


def read(source: LogSource) -> list[Logged]:
    blocks = _blocks(source)
    if not any(block.has_errors for block in blocks):
        # With no errors, it is this layout only if it is nothing but facts and a verdict.
        is_bare = not any(block.unread for block in blocks) and len(source.lines) < 50 * len(blocks)
        if not (is_bare and all(block.header.verdict for block in blocks)):
            return []
    # A verdict shows that the tester came to its end. With no error beside it, the file could as
    # well be the top of a longer log.
    is_list = any(block.has_errors or "Errors" in block.details for block in blocks)
    return [
        Logged(
            [as_readings(run.entries, text_table(source, run.row, run.notes), run.details)],
            "error list",
            lists_failures_only=is_list,
            refusal=next(iter(run.unread), None),
        )
        for run in _without_page_breaks(blocks)
    ]


def _blocks(source: LogSource) -> list[_Block]:
    """A block ends where a fact is stated again."""
    blocks: list[_Block] = []
    for row, line in _an_error_a_line(source.lines):
        blocks = blocks or [_Block(row)]
        block, numbered = blocks[-1], _NUMBER.match(line)
        words = line[numbered.end() :] if numbered else line
        if starts_an_error(words) and names_a_pin(words):
            if numbered and not block.entries:
                block.first_number = int(numbered[1] or numbered[2] or 0) or None
            try:
                for error in split_errors(words):
                    block.entries += read_error(_unnumbered(error), str(source.path), row)
            except InputError as refusal:
                block.unread.append(refusal)
            block.has_errors = True
            continue
        details = read_details(line)
        if verdict := stated_verdict(line):
            details = {} if block.header.verdict == verdict else {"Outcome": verdict}
        elif _NO_ERRORS.fullmatch(line):
            details = {"Errors": "0"}
        elif (numbered and line[0] == "#") or (not details and _could_be_an_error(line, block)):
            problem = "this line names no error that is known, such as Open, Short or Miswire"
            block.unread.append(InputError(problem, file=str(source.path), row=row))
        elif not details:
            block.notes.append((row, [line]))
        if set(details) & set(block.details):
            blocks.append(block := _Block(row))
        block.details |= details
    return blocks


def _an_error_a_line(lines: list[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """An error may stand over its pins, as `NET 2: OPEN` does over `J1-2 TO P1-2`."""
    heading = ""
    for (row, line), (_, below) in pairwise([*lines, (0, "")]):
        if starts_an_error(words := _OF_A_NET.sub("", line)) and names_a_pin(f"{line} {below}"):
            line = words
        if heading and _starts_with_a_pin(line):
            yield row, f"{heading} {line}"
        elif (
            starts_an_error(_unnumbered(line))
            and not names_a_pin(line)
            and _starts_with_a_pin(below)
        ):
            heading = line.removesuffix(":")
        else:
            heading = ""
            yield row, line


def _starts_with_a_pin(line: str) -> bool:
    return names_a_pin(line.partition(" ")[0])


def _unnumbered(error: str) -> str:
    return error[numbered.end() :] if (numbered := _NUMBER.match(error)) else error


def _could_be_an_error(line: str, block: _Block) -> bool:
    """Above the errors, a title may hold a part's number, but a table's row is no title."""
    names_a_place = names_a_pin(line) or re.search(r"(?i)\b(?:net|wire|pin|w) ?#?\d", line)
    return bool(names_a_place) and (block.has_errors or len(re.findall(r"[,;|\t]|  +", line)) > 1)


def _without_page_breaks(blocks: list[_Block]) -> list[_Block]:
    """Taken for a retest, a second page would pass all that the first one fails."""
    runs = blocks[:1]
    for block in blocks[1:]:
        before, now = runs[-1].header, block.header
        is_new = (
            now.serial not in (None, before.serial)
            or block.first_number == 1
            or (now.says_passed and not block.has_errors)
            or (block.first_number is None and now.is_at_another_time_than(before))
        )
        if is_new:
            runs.append(block)
        else:
            runs[-1].entries += block.entries
            runs[-1].unread += block.unread
            # As notes, the facts of a later page are read beside those of the first.
            facts = [(block.row, [f"{key}: {text}"]) for key, text in block.details.items()]
            runs[-1].notes += [*facts, *block.notes]
    return runs


def starts_an_error(text: str) -> bool:
    return any(start.match(text[:100] + " ") for start in _STARTS)


def split_errors(cell: str) -> list[str]:
    """A comma may part two errors, or two pins of one."""
    errors: list[str] = []
    for part in re.split(r"[;|\n]", cell):
        first, *others = part.split(",")
        errors.append(first.strip())
        for other in others:
            if starts_an_error(other.strip()):
                errors.append(other.strip())
            else:
                errors[-1] += f",{other}"
    return [error for error in errors if error]


def read_error(text: str, file: str, row: int, column: str | None = None) -> list[LogEntry]:
    """The failed readings that one error stands for. No error is ever passed over."""

    def refusal(why: str) -> InputError:
        return InputError(f"the error '{text[:80]}' {why}", file=file, row=row, column=column)

    words = " ".join(text[:_LONGEST_ERROR].split())
    starts = ((match, meaning) for s, meaning in _STARTS.items() if (match := s.match(words + " ")))
    start, (status, test) = max(starts, key=lambda found: found[0].end(), default=(None, ("", "")))
    if start is None or len(text) > _LONGEST_ERROR:
        raise refusal("isn't of a known kind, such as Open, Short or Miswire")
    rest, value = words[start.end() :], ""
    if measured := _VALUE.search(rest):
        rest, after = rest[: measured.start()], _VALUE.sub("", rest[measured.end() :])
        if re.search(r"\d", after) or is_alarming(after):
            raise refusal("goes on after its value; give each error a line of its own")
        if limit := _LIMIT_BEFORE.search(rest):
            rest = rest[: limit.start()]
        elif measured["ohms"] or test not in ("", CONTINUITY, INSULATION):
            value = measured[0].strip()
    pins = _FILLER.sub(" ", rest.removeprefix(":")).split()
    if not pins:
        raise refusal("names no pin")
    if len(pins) > 2 and status != "short":
        raise refusal("names more than two pins, so which of them were measured is unclear")
    return [
        LogEntry(row, pins[0], other, status, value, test, column=column)
        for other in pins[1:] or [""]
    ]
