"""A list of errors in words, such as `#3 Miswire J1-3 P1-4`, under `key: value` lines.

It is shaped after what programs expect of Cirris's testers, not after a manual.
"""

import re
from dataclasses import dataclass, field

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.headers import read_details
from faultgraph_ingestion.wiring.logs.error_words import names_a_pin, read_error, starts_an_error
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
    first_number: int | None = None
    unread: list[int] = field(default_factory=list)

    @property
    def header(self) -> LogHeader:
        return read_header(self.details)


def read(source: Source) -> list[Logged]:
    blocks = _blocks(source)
    if not any(block.entries for block in blocks):
        # With no errors, it is this layout only if it is nothing but facts and a verdict.
        is_bare = not any(block.unread for block in blocks) and len(source.lines) < 50 * len(blocks)
        if not (is_bare and all(block.header.verdict for block in blocks)):
            return []
    for row in (row for block in blocks for row in block.unread):
        problem = (
            "this line names a pin, but no error that is known, such as Open, Short or Miswire"
        )
        raise InputError(problem, file=str(source.path), row=row)
    # A verdict shows that the tester came to its end. With no error beside it, the file could as
    # well be the top of a longer log.
    is_list = any(block.entries or "Errors" in block.details for block in blocks)
    return [
        Logged(
            [as_readings(run.entries, text_table(source, run.row), run.details)],
            "error list",
            lists_failures_only=is_list and run.header.verdict is not None,
            hides_limits=True,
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
            block.entries += read_error(words, str(source.path), row)
            continue
        details = read_details(line)
        if verdict := stated_verdict(line):
            details = {} if block.header.verdict == verdict else {"Outcome": verdict}
        elif _NO_ERRORS.fullmatch(line):
            details = {"Errors": "0"}
        elif details:
            block.unread += [row] * (_reports(details) and names_a_pin(line))
        elif (numbered and line[0] == "#") or (block.entries and names_a_pin(line)):
            block.unread.append(row)
        else:
            # Above the errors, a title may hold a part's number, but a table's row is no title.
            block.unread += [row] * (
                len(re.findall(r"[,;|\t]|  +", line)) > 1 and names_a_pin(line)
            )
        if set(details) & set(block.details):
            blocks.append(block := _Block(row))
        block.details |= details
    return blocks


def _reports(details: dict[str, str]) -> bool:
    return any(re.search("error|fault|fail", header_key(key)) for key in details)


def _without_page_breaks(blocks: list[_Block]) -> list[_Block]:
    """Taken for a retest, a second page would pass all that the first one fails."""
    runs = blocks[:1]
    for block in blocks[1:]:
        before, now = runs[-1].header, block.header
        is_new = (
            now.serial not in (None, before.serial)
            or block.first_number == 1
            or (now.says_passed and not block.entries)
            or (block.first_number is None and now.is_at_another_time_than(before))
        )
        if is_new:
            runs.append(block)
        else:
            runs[-1].entries += block.entries
            runs[-1].details |= block.details | ({} if now.says_failed else runs[-1].details)
    return runs
