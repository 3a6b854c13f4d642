"""The runs that a tester's files hold. Their serials are known before any topology is."""

import datetime
import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import plain_name, read_lines, table_files
from faultgraph_ingestion.tables.files import read_bytes
from faultgraph_ingestion.tables.headers import read_preamble
from faultgraph_ingestion.tables.workbooks import is_workbook, read_sheets
from faultgraph_ingestion.wiring.logs.layouts import read_log
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.log_header import (
    LogHeader,
    log_header,
    names_a_serial,
    read_header,
)
from faultgraph_ingestion.wiring.logs.results import in_stored_order, measured_cells, read_run
from faultgraph_ingestion.wiring.logs.run_ends import DesignIndex
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_schema.errors import FaultgraphError, InputError, Remedy
from faultgraph_schema.limits import MAX_TABLE_BYTES
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import (
    BLANK,
    PROGRAM,
    UNDECIDED,
    JudgedResults,
    Topology,
)
from faultgraph_schema.wording import some

Test = tuple[str, datetime.date | None, datetime.time | None]


@dataclass(frozen=True, eq=False)
class LoggedRun:
    name: str
    files: list[Path]
    header: LogHeader
    # The name of the same serial's run before this one in the file.
    retests: str | None
    _parts: list[Logged]
    _options: ReadOptions

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same lines, wherever they stand in a file. It reads no pin or value."""
        content = hashlib.sha256(repr((self.header.serial, self.header.date)).encode())
        for part in self._parts:
            content.update(repr(part.refusal and part.refusal.problem).encode())
            for sheet in (*(columns.table for columns in part.tables), *part.other_sheets):
                lines = sheet.columns, sheet.details, sheet.titles, [n for _, n in sheet.notes]
                content.update(repr(lines).encode())
                for _, cells in sheet.cells.items():
                    content.update("\x1f".join(cells.tolist()).encode(errors="replace"))
        return content.hexdigest()

    def read(
        self, topology: Topology, program: pd.DataFrame | None = None
    ) -> tuple[JudgedResults, ReadReport]:
        """A log of failures only has passed no more than its `program` reads, if that is known."""
        try:
            return read_run(self._parts, self.header, topology, self._options, program)
        except InputError as error:
            if serial := self.header.serial:
                error.headers = ((serial, self.header.date, self.header.time),)
            raise


def read_program(
    path: Path, topology: Topology, options: ReadOptions = DEFAULT_OPTIONS
) -> pd.DataFrame:
    """What a tester's program reads, or a log did, as readings that have no outcome yet."""
    parts = read_log(path, options, is_program=True)
    for part in parts:
        if part.refusal:
            raise part.refusal
        if part.lists_failures_only or log_header(part.tables).says_failures_only:
            problem = "lists failures only, so it doesn't show what was read; give the program"
            raise InputError(problem, file=str(path))
    return as_program(parts, topology, options, path)


def as_program(
    parts: Sequence[Logged], topology: Topology, options: ReadOptions, path: Path
) -> pd.DataFrame:
    """The tables of the file at `path`, as a table of PROGRAM."""
    rows = measured_cells(parts, DesignIndex(topology), options, ReadReport())
    rows = rows[rows["node"].notna() & (rows["status"] != UNDECIDED) & ~rows["unreadable"]]
    if rows.empty:
        raise InputError("has a header but no tests under it", file=str(path))
    outcomes = ["ohms", "value", "status", "retest", "found"]
    rows = rows.drop(columns=outcomes).assign(qualifier=BLANK, program=plain_name(path))
    [program] = in_stored_order(table(PROGRAM, rows))
    return program.drop_duplicates(ignore_index=True)


def run_files(path: Path) -> list[Path]:
    """The file itself, or a folder's run files in name order."""
    files = table_files(path)
    if not files:
        kinds = sorted({entry.suffix.lower() for entry in path.iterdir()} - {""})
        unread = f"; its {some(kinds)} files aren't read" if kinds else ""
        problem = f"holds no test runs (.csv, .txt, .log, .xlsx or .gz){unread}"
        raise InputError(problem, file=str(path))
    return files


def run_name(path: Path) -> str:
    return plain_name(path)


def find_runs(
    paths: Sequence[Path],
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    name: str | None = None,
    serial: str | None = None,
) -> list[LoggedRun]:
    """The runs of one file as they happened, or the one run that several files make.

    Each serial's first run has the file's name, and its later ones `name#2` and so on. `name` and
    `serial` overrule the file's.
    """
    if not paths:
        raise FaultgraphError("a run needs at least one file")
    try:
        return _find_runs(paths, options, name, serial)
    except InputError as error:
        named = [(serial, None, None)] if serial else []
        error.headers = tuple(named or (test for path in paths for test in tests_named(path)))
        raise


def _find_runs(
    paths: Sequence[Path], options: ReadOptions, name: str | None, serial: str | None
) -> list[LoggedRun]:
    by_file = [read_log(path, options) for path in paths]
    if len(paths) == 1:
        grouped = [[logged] for logged in by_file[0]]
    else:
        for path, runs in zip(paths, by_file, strict=True):
            if len(runs) > 1:
                problem = f"holds {len(runs)} runs, so it can't be part of one; add it by itself"
                raise InputError(problem, file=str(path))
        grouped = [[runs[0] for runs in by_file]]
    headed = [(log_header([t for part in run for t in part.tables]), run) for run in grouped]
    if serial:
        if len(serials := dict.fromkeys(h.serial for h, _ in headed if h.serial)) > 1:
            raise InputError(
                f"holds runs of the serials {some(serials)}, which can't all be '{serial}'",
                Remedy("Leave the serial to the file", "serial"),
                file=str(paths[0]),
            )
        headed = [(replace(header, serial=serial), run) for header, run in headed]

    found, name = [], name or run_name(paths[0])
    counts: Counter[str | None] = Counter()
    latest: dict[str | None, str] = {}
    for header, run in _in_order(headed):
        counts[header.serial] += 1
        own_name = name if counts[header.serial] == 1 else f"{name}#{counts[header.serial]}"
        # With no serial, nothing shows that two runs are of one unit.
        retests = latest.get(header.serial) if header.serial else None
        latest[header.serial] = own_name
        found.append(LoggedRun(own_name, list(paths), header, retests, run, options))
    return found


def _in_order(runs: list[tuple[LogHeader, list[Logged]]]) -> list[tuple[LogHeader, list[Logged]]]:
    """Some testers put the newest first. A run with no date is of the day of the one above it."""
    for position in range(1, len(runs)):
        (above, _), (header, run) = runs[position - 1 : position + 1]
        if header.date is None and not header.warnings and header.serial == above.serial:
            runs[position] = replace(header, date=above.date), run
    if not all(header.date for header, _ in runs):
        return runs
    if any(header.time is None for header, _ in runs):
        return sorted(runs, key=lambda run: str(run[0].date))
    # One tester wrote them all, so a time with no offset is in the zone of one that has.
    zone = next((h.time.tzinfo for h, _ in runs if h.time and h.time.tzinfo), datetime.UTC)
    return sorted(runs, key=lambda run: _instant(run[0], zone))


def _instant(header: LogHeader, zone: datetime.tzinfo) -> datetime.datetime:
    time = header.time or datetime.time()
    return datetime.datetime.combine(header.date or datetime.date.min, time, time.tzinfo or zone)


def tests_named(path: Path) -> list[Test]:
    """Which airframes a log is about, when its rows can't be read: each test's serial and time."""
    tests: list[dict[str, str]] = [{}]
    columns: list[str] = []
    for cells in _rows(path):
        is_fact = len(cells) <= 2 or ":" in cells[0]
        if not is_fact and any(map(names_a_serial, cells)) and not re.search(r"\d", "".join(cells)):
            columns = cells
        elif not is_fact and columns:
            tests.append(dict(zip(columns, cells, strict=False)))
        elif is_fact or any(map(names_a_serial, cells)):
            facts = read_preamble([(0, cells)], "")[0]
            if facts.keys() & tests[-1].keys():
                tests.append({})
            tests[-1] |= facts
    headers = map(read_header, tests)
    first = {(it.serial, it.date): it for it in reversed(list(headers))}
    return [(it.serial, it.date, it.time) for it in reversed(first.values()) if it.serial]


def _rows(path: Path) -> Iterator[list[str]]:
    with suppress(InputError):
        content = read_bytes(path, MAX_TABLE_BYTES)
        if is_workbook(content):
            sheets = read_sheets(content, str(path))
            rows = (cells for sheet in sheets for cells in sheet.cells.values())
        else:
            rows = (re.split(r"[,;|\t]", line.rstrip(",;|")) for _, line in read_lines(path))
        yield from ([cell.strip(' "') for cell in cells] for cells in rows if any(cells))
