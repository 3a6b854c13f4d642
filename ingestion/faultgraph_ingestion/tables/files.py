"""Finding a user's files, and getting their bytes and text within the size limits."""

import gzip
import io
import zlib
from collections.abc import Collection
from pathlib import Path

import charset_normalizer

from faultgraph_schema import limits
from faultgraph_schema.errors import InputError, UnreadableError

# An .ods file in a folder is picked up, so that it is refused aloud rather than passed over.
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".log", ".xlsx", ".xlsm", ".xls", ".ods")
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_GZIP_SIGNATURE = b"\x1f\x8b"


def without_gz(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def plain_suffix(path: Path) -> str:
    """`Run5.CSV.gz` gives `.csv`."""
    return without_gz(path).suffix.lower()


def is_table_file(path: Path) -> bool:
    return plain_suffix(path) in TABLE_SUFFIXES


def plain_name(path: Path) -> str:
    """`run5.csv.gz` gives `run5`, while `run1.2` stays whole."""
    return without_gz(path).stem if is_table_file(path) else without_gz(path).name


def table_files(path: Path, suffixes: Collection[str] = TABLE_SUFFIXES) -> list[Path]:
    """The file itself, or a folder's tables in name order, without hidden and lock files."""
    if not path.is_dir():
        return [path]
    try:
        entries = sorted(path.iterdir())
    except OSError as error:
        raise InputError(f"can't be opened: {error.strerror}", file=str(path)) from error
    return [
        entry
        for entry in entries
        if plain_suffix(entry) in suffixes
        and not entry.name.startswith((".", "~"))
        and not entry.is_dir()
    ]


def unpacked_limit(packed_bytes: int, limit: int) -> int:
    """The most that a packed file of this size may unpack to."""
    return min(limit, max(limits.PACKING_ALLOWANCE_BYTES, packed_bytes * limits.MAX_PACKING_RATIO))


def too_large(file: str, limit: int, *, packed: bool = False) -> InputError:
    size = f"{limit / limits.MEGABYTE:,.0f} MB"
    if packed:
        return UnreadableError(f"unpacks to more than {size}, the limit for its size", file=file)
    return UnreadableError(f"is larger than the limit of {size}", file=file)


def past_limit(file: str, limit: int, of_what: str) -> InputError:
    return UnreadableError(f"has more than the limit of {limit:,} {of_what}", file=file)


def check_size(rows: int, columns: int, file: str) -> None:
    for count, limit, what in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise past_limit(file, limit, what)


def too_deep(file: str, row: int | None = None) -> InputError:
    problem = f"is nested deeper than the limit of {limits.MAX_NESTING} levels"
    return UnreadableError(problem, file=file, row=row)


def read_bytes(path: Path, limit: int) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    file = str(path)
    if path.is_dir():
        raise InputError("is a folder, where a file is needed", file=file)
    try:
        if path.stat().st_size > limit:
            raise too_large(file, limit)
        with path.open("rb") as stream:
            content = stream.read(limit + 1)
    except FileNotFoundError as error:
        raise InputError("no such file or folder", file=file) from error
    except OSError as error:
        raise InputError(f"can't be opened: {error.strerror}", file=file) from error
    packed = content.startswith(_GZIP_SIGNATURE)
    if packed:
        limit = unpacked_limit(len(content), limit)
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limit + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError("the gzip file is damaged or cut short", file=file) from error
    if len(content) > limit:
        raise too_large(file, limit, packed=packed)
    return content


def decode(content: bytes, file: str) -> str:
    # The smallest sample, so that the first encoding that fits wins: judged as prose, "350 mΩ"
    # in UTF-8 looks more like Windows-1252.
    text = charset_normalizer.from_bytes(
        content, steps=1, chunk_size=1, cp_isolation=ENCODINGS, preemptive_behaviour=False
    ).best()
    if text is None:
        raise InputError("isn't text in UTF-8, UTF-16 or Windows-1252", file=file)
    return str(text)
