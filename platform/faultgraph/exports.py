"""Files out: tables that keep users' text as text, written whole and over no input."""

import os
import re
import secrets
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from faultgraph.cache import is_ours, note_as_ours
from faultgraph_schema.errors import ConflictError

# What a spreadsheet would run as a formula. A plain signed number is left alone.
_FORMULA = r"^(?![+-]?\d+(?:\.\d+)?$)(?=\s*[=+\-@]|[\t\r])"
# A cell is quoted only for the characters that end a row. U+FFFE is in no text.
_ROW_END = "\r\ufffe\n"
# Windows' own limit, which Excel keeps even where it is lifted.
LONGEST_WINDOWS_PATH = 259


def csv_text(table: pd.DataFrame, *, header: bool = True) -> str:
    """CSV in which an apostrophe guards each text that would start a formula."""
    guarded = table.replace(_FORMULA, "'", regex=True)
    names = pd.Series(table.columns, dtype=object).replace(_FORMULA, "'", regex=True).tolist()
    text = guarded.to_csv(index=False, header=names if header else False, lineterminator=_ROW_END)
    return text.replace(_ROW_END, "\n")


def csv_file(table: pd.DataFrame) -> bytes:
    """With the byte order mark by which Excel knows UTF-8. Without it, Ω is garbled."""
    return csv_text(table).encode("utf-8-sig")


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path] = ()) -> None:
    """An output may replace an earlier output of ours, and nothing else.

    `replacing` checks this too. A command asks first, so that it refuses before it does any work.
    """
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if sys.platform == "win32":
            _refuse_what_windows_would(path)
        if path.is_dir():
            raise ConflictError(f"{path} is a folder. Name a file to write.")
        if _is_device(path):
            continue
        if path.resolve() in taken:
            raise ConflictError(f"{path} is named twice, and would be overwritten.")
        if path.is_file() and path.stat().st_size and not is_ours(path):
            raise ConflictError(
                f"{path} would be overwritten, and it isn't an output as Faultgraph left it. "
                "Give another name, or delete the file if you don't need it."
            )
        taken.add(path.resolve())


def _refuse_what_windows_would(path: Path) -> None:
    if path.suffix and is_device_name(path.name):
        raise ConflictError(f"Windows keeps the name {path.name} for a device. Give another.")
    if len(str(path.absolute())) > LONGEST_WINDOWS_PATH:
        raise ConflictError(
            f"{path} has over {LONGEST_WINDOWS_PATH} characters. Give a shorter path."
        )
    if path.is_file():
        try:
            path.open("r+b").close()
        except PermissionError as error:
            raise ConflictError(
                f"{path} is open in another program, or is read-only. Close it, or give another "
                "name."
            ) from error


def is_device_name(name: str) -> bool:
    """Whether Windows takes a file's name for a device's, as it does `aux.csv`."""
    return re.fullmatch(r"(?is)(?:con|prn|aux|nul|com\d|lpt\d) *(?:\..*)?", name) is not None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write an output, which may replace an earlier one and may be replaced by a later one."""
    refuse_overwriting([path])
    with whole_file(path, when_written=note_as_ours, or_in_place=True) as stream:
        yield stream


@contextmanager
def whole_file(
    path: Path,
    when_written: Callable[[Path], None] = lambda draft: None,
    *,
    or_in_place: bool = False,
) -> Iterator[BinaryIO]:
    """Write a file that appears whole or not at all, over whatever is there.

    Windows replaces no file that another program has open. `or_in_place` then writes over it.
    """
    if _is_device(path):
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # A draft each, so that two commands that write one name can't mix their bytes.
    draft = target.with_name(f".{secrets.token_hex(8)}.part")
    try:
        with draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        when_written(draft)
        try:
            draft.replace(target)
        except PermissionError:
            if not (or_in_place and target.is_file()):
                raise
            target.write_bytes(draft.read_bytes())
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def _is_device(path: Path) -> bool:
    """Such as a terminal or a pipe, which holds nothing to lose and must not be renamed over."""
    return path.is_char_device() or path.is_fifo()


def append_csv(stream: BinaryIO, table: pd.DataFrame, *, header: bool) -> None:
    stream.write(csv_file(table) if header else csv_text(table, header=False).encode())


def write_csv(table: pd.DataFrame, path: Path) -> None:
    with replacing(path) as stream:
        append_csv(stream, table, header=True)
