"""A list of errors in words, such as `#3 Miswire J1-3 P1-4`, under `key: value` lines.

It is shaped after what programs expect of Cirris's testers, not after a manual.
"""

import re
from dataclasses import dataclass, field

from faultgraph_ingestion.tables.headers import Row, read_details
from faultgraph_ingestion.wiring.logs.keywords import names_a_pin
from faultgraph_ingestion.wiring.logs.layouts.error_words import (
    read_error,
    split_errors,
    starts_an_error,
)
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    Entry,
    Logged,
    Source,
    as_readings,
    text_table,
)
from faultgraph_ingestion.wiring.logs.log_header import LogHeader, read_header, stated_verdict
from faultgraph_schema.errors import InputError

_NUMBER = re.compile(r"(?:(?:error ?)?# ?|error )(\d+)[.):]?\s+|(\d+)[.):]?\s+|[-*•]\s+", re.I)
_NO_ERRORS = re.compile(r"\W*no (?:errors?|faults?|failures?)(?: found| detected)?\W*", re.I)


@dataclass
class _Block:
    row: int
    details: dict[str, str] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    has_errors: bool = False
    first_number: int | None = None
    # The lines that are neither errors nor facts, and those of them that name a pin.
    notes: list[Row] = field(default_factory=list)
    unread: list[InputError] = field(default_factory=list)

    @property
    def header(self) -> LogHeader:
        return read_header(self.details)


def read(source: Source) -> list[Logged]:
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


def _blocks(source: Source) -> list[_Block]:
    """A block ends where a fact is stated again."""
    blocks: list[_Block] = []
    for row, line in source.lines:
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
