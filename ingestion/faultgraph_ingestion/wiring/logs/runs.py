"""The runs that a tester's files hold. Their serials are known before any topology is."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import plain_name, table_files
from faultgraph_ingestion.wiring.logs.layouts import read_log
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.log_header import LogHeader, log_header
from faultgraph_ingestion.wiring.logs.results import read_run
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport, some
from faultgraph_schema.errors import FaultgraphError, InputError, Remedy
from faultgraph_schema.wiring.tables import Results, Topology


@dataclass(frozen=True, eq=False)
class LoggedRun:
    name: str
    files: list[Path]
    header: LogHeader
    # The name of the same serial's run before this one in the file.
    retests: str | None
    _parts: list[Logged]
    _options: ReadOptions

    def read(
        self, topology: Topology, retested: pd.DataFrame | None = None
    ) -> tuple[Results, ReadReport]:
        """`retested` holds the readings of the run that this one retests.

        A retest that lists failures only is taken to have passed no more than that run read.
        """
        return read_run(self._parts, self.header, topology, self._options, retested)


def run_files(path: Path) -> list[Path]:
    """The file itself, or a folder's run files in name order."""
    files = table_files(path)
    if not files:
        kinds = sorted({entry.suffix.lower() for entry in path.iterdir()} - {""})
        unread = f"; its {some(kinds)} files aren't read" * bool(kinds)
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
    has_times = all(header.time is not None for header, _ in runs)
    return sorted(runs, key=lambda r: (r[0].date, r[0].time if has_times else datetime.time()))
