"""Finding a rig's recordings, in nested folders or in memory, and opening each as a table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from faultgraph_ingestion.rudder.formats import READERS, check_size, read_parts
from faultgraph_ingestion.tables import Table, plain_name, read_table, table_files
from faultgraph_ingestion.tables.files import TABLE_SUFFIXES, plain_suffix, read_bytes, without_gz
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

Recorded: TypeAlias = Path | pd.DataFrame
Files: TypeAlias = Iterable[str | Recorded] | str | Recorded
IN_MEMORY = "DataFrame"


@dataclass(frozen=True, eq=False)
class Source:
    """What is read, and stored or refused, as one: a file, or a folder of cycles."""

    files: list[Recorded]
    # The name of its run, unless a column names them.
    name: str

    @property
    def folder(self) -> str | None:
        first = self.files[0]
        return first.absolute().parent.name if isinstance(first, Path) else None

    def __str__(self) -> str:
        first = self.files[0]
        return (
            IN_MEMORY
            if not isinstance(first, Path)
            else str(first.parent if self.files[1:] else first)
        )


def stem(path: Path) -> str:
    return without_gz(path).stem if plain_suffix(path) in READERS else plain_name(path)


def find_sources(
    files: Files, *, cycle_per_file: bool = False, by_folder: bool = False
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
            sources.append(Source([path], "/".join([*below, stem(path)])))
    if cycle_per_file:
        return _by_folder(sources)
    counts = Counter(name for name, _ in {(it.name, it.folder) for it in sources})
    return [
        replace(it, name=f"{it.folder}/{it.name}")
        if it.folder and "/" not in it.name and (by_folder or counts[it.name] > 1)
        else it
        for it in sources
    ]


def _walk(path: Path, depth: int) -> list[Path]:
    if depth > limits.MAX_NESTING:
        raise InputError(f"lies more than {limits.MAX_NESTING} folders deep", file=str(path))
    found = table_files(path, [*TABLE_SUFFIXES, *READERS])
    for entry in sorted(path.iterdir()) if path.is_dir() else ():
        if entry.is_dir() and not entry.is_symlink() and not entry.name.startswith((".", "__")):
            found += _walk(entry, depth + 1)
    return found


def _by_folder(sources: list[Source]) -> list[Source]:
    """A folder is a run, and its files are its cycles, with 2.csv before 10.csv."""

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
    if (suffix := plain_suffix(recorded)) not in READERS:
        return {"": read_table(recorded, expected, names)}
    file = str(recorded)
    parts = read_parts(suffix, read_bytes(recorded, limits.MAX_TABLE_BYTES), file, names)
    for frame in parts.values():
        for name, length in frame.attrs.get("left_out", {}).items():
            if name in expected:
                problem = f"has {length:,} values, and the longest vector has {len(frame):,}"
                raise InputError(problem, file=file, column=name)
    return {part: table_of(frame, file) for part, frame in parts.items()}


def table_of(frame: pd.DataFrame, file: str) -> Table:
    """As text, so that it is checked as any file is. Its rows count from 1."""
    check_size(len(frame), len(frame.columns), file)
    frame = frame.reset_index(drop=not any(frame.index.names))
    names = pd.Index([str(name).strip() for name in frame.columns])
    if frame.empty:
        raise InputError("holds no readings", file=file)
    if names.has_duplicates:
        raise InputError("is there twice", file=file, column=names[names.duplicated()][0])
    cells = pd.DataFrame({name: _text(frame.iloc[:, n]) for n, name in enumerate(names)})
    return Table(file, cells.set_axis(range(1, len(cells) + 1)), 1, ",")


def _text(column: pd.Series) -> pd.Series:
    if column.dtype == bool:
        column = column.astype(int)
    elif column.dtype.kind == "m":
        column = column.dt.total_seconds()
    text = column.astype("str").fillna("").str.strip()
    # A whole number may be a label or a run's name, which 3.0 wouldn't match.
    return text.str.removesuffix(".0") if column.dtype.kind == "f" else text
