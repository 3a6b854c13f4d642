"""Finding a rig's recordings, in nested folders or in memory, and opening each as a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from faultgraph_ingestion.rudder.columns import read_note, read_times
from faultgraph_ingestion.rudder.formats import READERS, channels, mdf, read_parts
from faultgraph_ingestion.rudder.formats.arrays import CLOCKS
from faultgraph_ingestion.tables import Table, plain_name, read_numbers, read_table, table_files
from faultgraph_ingestion.tables.files import (
    TABLE_SUFFIXES,
    check_size,
    is_listed,
    plain_suffix,
    read_bytes,
    without_gz,
)
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, Remedy
from faultgraph_schema.wording import readable

Recorded: TypeAlias = Path | pd.DataFrame
Files: TypeAlias = Iterable[str | Recorded] | str | Recorded
IN_MEMORY = "DataFrame"
_DAT = ".dat"


@dataclass(frozen=True, eq=False)
class Source:
    """What is read, and stored or refused, as one: a file, or a folder that is one run."""

    files: list[Recorded]
    # The name of its run, unless a column names them.
    name: str

    @property
    def folder(self) -> str | None:
        first = self.files[0]
        return first.absolute().parent.name if isinstance(first, Path) else None

    def __str__(self) -> str:
        first = self.files[0]
        if not isinstance(first, Path):
            return IN_MEMORY
        return readable(str(first.parent if self.files[1:] else first))


def stem(path: Path) -> str:
    return without_gz(path).stem if plain_suffix(path) in (*READERS, _DAT) else plain_name(path)


def find_sources(
    files: Files, *, run_per_folder: bool = False, by_folder: bool = False
) -> list[Source]:
    """A run is named by its path below the folder that was given. Its own folder's name comes
    first where two would otherwise share a name, and `by_folder`."""
    sources: list[Source] = []
    seen: set[Path] = set()
    for given in [files] if isinstance(files, str | Path | pd.DataFrame) else files:
        if isinstance(given, pd.DataFrame):
            sources.append(Source([given], IN_MEMORY))
            continue
        top = Path(given)
        paths = [path for path in _walk(top, 0) if path.absolute() not in seen]
        seen.update(path.absolute() for path in paths)
        for path in paths:
            below = path.parent.relative_to(top).parts if top.is_dir() else ()
            sources.append(Source([path], readable("/".join([*below, stem(path)]))))
    if run_per_folder:
        return _by_folder(sources)
    counts = Counter(name for name, _ in {(it.name, it.folder) for it in sources})
    return [
        replace(it, name=f"{it.folder}/{it.name}")
        if it.folder and "/" not in it.name and (by_folder or counts[it.name] > 1)
        else it
        for it in sources
    ]


def is_recording(entry: Path) -> bool:
    return is_listed(entry, [*TABLE_SUFFIXES, *READERS])


def recordings_in(path: Path) -> list[Path]:
    files = table_files(path, [*TABLE_SUFFIXES, *READERS, _DAT])
    return [file for file in files if file == path or _format_of(file) != _DAT]


def _format_of(path: Path) -> str:
    """The end of its name. INCA gives its MDF files the one that all kinds of data have."""
    if plain_suffix(path) == _DAT:
        with suppress(OSError), path.open("rb") as stream:
            if stream.read(8) in mdf.SIGNATURES:
                return ".mdf"
    return plain_suffix(path)


def _walk(path: Path, depth: int) -> list[Path]:
    if depth > limits.MAX_NESTING:
        raise InputError(f"lies more than {limits.MAX_NESTING} folders deep", file=str(path))
    found = recordings_in(path)
    for entry in sorted(path.iterdir()) if path.is_dir() else ():
        if entry.is_dir() and not entry.is_symlink() and not entry.name.startswith((".", "__")):
            found += _walk(entry, depth + 1)
    return found


def _by_folder(sources: list[Source]) -> list[Source]:
    """A folder is a run, and its files are its cycles or its parts, with 2.csv before 10.csv."""

    def order(path: Recorded) -> list[str]:
        return [
            part.zfill(30) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))
        ]

    folders: dict[Path | int, list[Source]] = {}
    for number, source in enumerate(sources):
        [file] = source.files
        folders.setdefault(file.absolute().parent if isinstance(file, Path) else number, []).append(
            source
        )
    return [
        Source(
            sorted((it.files[0] for it in found), key=order),
            found[0].name.rpartition("/")[0] or found[0].folder or IN_MEMORY,
        )
        for found in folders.values()
    ]


def open_tables(
    recorded: Recorded, expected: Sequence[str], names: Sequence[str]
) -> dict[str, Table]:
    """A table for each of the file's parts. Most files have one."""
    if isinstance(recorded, pd.DataFrame):
        return {"": table_of(recorded, IN_MEMORY)}
    if (suffix := _format_of(recorded)) not in READERS:
        table = read_table(recorded, expected, names)
        return {"": _with_clock(table if names else _headed(table, expected))}
    file = readable(str(recorded))
    content = read_bytes(recorded, limits.MAX_TABLE_BYTES)
    parts = read_parts(suffix, channels.Recorded(content, file, names))
    return {
        name: replace(table_of(part.rows, file), details={"date": str(part.date or "")})
        for name, part in parts.items()
    }


def one_table(
    source: Source, expected: Sequence[str], names: Sequence[str], time: str | None
) -> Table:
    """The files of one run as one table. They share a row where their times agree.

    A column that several have gets its file's name in front, as in `servo_1/position`. One that
    only repeats the run's label or its like is kept once.
    """
    groups: dict[str, list[channels.Channel]] = {}
    details, words = dict[str, str](), dict[str, set[str]]()
    for file in source.files:
        table, *others = open_tables(file, expected, names).values()
        if others:
            raise table.error("holds several runs, so it can't be a part of one")
        column = table.find(*([time] if time else CLOCKS))
        clock = read_times(table, column, pd.Series(0, table.cells.index)) if column else None
        if clock is not None and clock.dtype.kind == "M":
            details.setdefault("date", str(clock.min()))
            clock = (clock - pd.Timestamp(details["date"])).dt.total_seconds()
        name = stem(file) if isinstance(file, Path) else IN_MEMORY
        if name in groups:
            raise table.error(f"has the name of another file of its run, '{name}'; rename one")
        seconds = None if clock is None else clock.to_numpy(float)
        groups[name] = []
        for header in (header for header in table.columns if header != column):
            values = read_note(table, header)
            if header in expected or values.dtype.kind != "f":
                own = set(table.text(header))
                if words.get(header) == own:
                    continue
                words[header] = own
            groups[name].append(channels.Channel(header, values.to_numpy(), clock=seconds))
        details = table.details | details
    whole = channels.Recorded(b"", str(source), is_packed=False)
    rows = channels.in_rows(channels.named_apart(groups, "/"), whole)
    # What one file says of the run holds at the other files' times too.
    for header in (header for header, own in words.items() if len(own) == 1 and header in rows):
        rows[header] = rows[header].ffill().bfill()
    rows = rows.rename(columns={channels.CLOCK: time or channels.CLOCK})
    return replace(table_of(rows, str(source)), details=details)


def _headed(table: Table, expected: Sequence[str]) -> Table:
    """Beside a name, numbers that count up are the channels' names. Other numbers are data."""
    written = pd.Series([table.repeats.get(name, name) for name in table.columns], dtype="str")
    written = written[~written.str.fullmatch(r"column \d+")]
    numbers = pd.to_numeric(written.str.replace(",", "."), errors="coerce").dropna()
    has_a_name = written.drop(numbers.index).str.match(r"[^\d]").any()
    count_up = numbers.tolist() in (list(range(first, first + len(numbers))) for first in (0, 1))
    are_named = written[numbers.index].isin(expected).all()
    if 2 * len(numbers) >= len(written) > 0 and not (has_a_name and (count_up or are_named)):
        advice = Remedy("Name the columns in their order", "columns", "A,B,…")
        raise table.error("has numbers where a header should be", table.header_row, None, [advice])
    return table


def _with_clock(table: Table) -> Table:
    """An oscilloscope may number its samples, and state when they start and how far apart."""
    first = table.columns[0]
    if not first.lower().endswith("(sequence)") or not {"Start", "Increment"} <= set(table.details):
        return table
    start, step = (float(table.details[key].replace(",", ".")) for key in ("Start", "Increment"))
    clock = (start + step * read_numbers(table, first)).round(15)
    return replace(table, cells=table.cells.drop(columns=first).assign(**{channels.CLOCK: clock}))


def table_of(frame: pd.DataFrame, file: str) -> Table:
    """Numbers stay numbers, and all else is checked as a file's text is. Its rows count from 1."""
    check_size(len(frame), len(frame.columns), file)
    frame = frame.reset_index(drop=not any(frame.index.names))
    names = pd.Index([str(name).strip() for name in frame.columns])
    if frame.empty:
        raise InputError("holds no readings", file=file)
    if names.has_duplicates:
        raise InputError("is there twice", file=file, column=names[names.duplicated()][0])
    cells = pd.DataFrame({name: _cells(frame.iloc[:, n]) for n, name in enumerate(names)})
    return Table(file, cells.set_axis(range(1, len(cells) + 1)), 1, ",")


def _cells(column: pd.Series) -> pd.Series:
    kind = column.dtype.kind
    if kind == "m":
        return column.dt.total_seconds()
    if kind in "biu" and not column.hasnans:
        return column.astype("uint64" if kind == "u" else "int64")
    if kind in "biuf":
        return column.astype("float32" if column.dtype == "float32" else "float64")
    return column.astype("str").fillna("").str.strip()
