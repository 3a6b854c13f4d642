"""Finding a user's files, getting their bytes and text, and naming those that are no table."""

import gzip
import io
import re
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

_SIGNATURES = {
    b"%PDF": "a PDF",
    b"{\\rtf": "an RTF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"SQLite format 3": "an SQLite database",
    b"\0\x01\0\0Standard ": "an Access database",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
    b"BZh9": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a Zstandard archive",
    b"RIFF": "a WAV or AVI file",
    b"\x93NUMPY": "a NumPy array",
    b"\x80\x04\x95": "a Python pickle",
    b"\x80\x05\x95": "a Python pickle",
    b"ARROW1": "a Feather file",
    b"CDF\x01": "a NetCDF file",
    b"CDF\x02": "a NetCDF file",
    b"LOGG\x90": "a Vector BLF log",
    b"|CF,": "an imc FAMOS file",
    b"MULTI_STREAM_FILE": "a Dewesoft recording",
    b"TDSh": "the index of a TDMS recording",
}
# A rig's recording is known by the end of its name.
_RECORDINGS = {
    b"PAR1\x15": "a .parquet",
    b"MATLAB 5.0 MAT": "a .mat",
    b"MATLAB 7.3 MAT": "a .mat",
    b"\x89HDF": "an .h5",
    b"TDSm": "a .tdms",
    b"MDF     ": "an .mf4",
    b"UnFinMF ": "an .mf4",
}
_TEXTS = {
    r"(?is)(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|table)": "a web page (HTML)",
    r"<\?xml|<[A-Za-z_][\w:.-]*(?:\s+[\w:]+=|>\s*<)": "XML",
    r'(?:\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON",
    r"\(export\s+\(version|\(kicad_": "a KiCad file",
}
_XML_KINDS = {
    r"<(?:\w+:)?VecContent": "a VEC design",
    r"<(?:\w+:)?KBL_container": "a KBL design",
    r"IEEE-16(?:36|71)|ATML": "ATML",
    r"schemas-microsoft-com:office:spreadsheet": "an Excel 2003 XML workbook",
}
_START = 4000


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
        raise cannot_open(error, str(path)) from error
    return [entry for entry in entries if is_listed(entry, suffixes)]


def is_listed(entry: Path, suffixes: Collection[str] = TABLE_SUFFIXES) -> bool:
    """Whether it counts among its folder's tables."""
    is_hidden = entry.name.startswith((".", "~"))
    return plain_suffix(entry) in suffixes and not is_hidden and not entry.is_dir()


def unpacked_limit(packed_bytes: int, limit: int) -> int:
    """The most that a packed file of this size may unpack to."""
    return min(limit, max(limits.PACKING_ALLOWANCE_BYTES, packed_bytes * limits.MAX_PACKING_RATIO))


def cannot_open(error: OSError, file: str) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError("no such file or folder", file=file)
    return InputError(f"can't be opened: {error.strerror}", file=file)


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
            # Asking for the limit would set that much memory aside. A pipe has no size to go by.
            content = stream.read(-1 if path.is_file() else limit + 1)
    except OSError as error:
        raise cannot_open(error, file) from error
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


def kind_of_xml(start: str) -> str:
    return next((kind for mark, kind in _XML_KINDS.items() if re.search(mark, start)), "XML")


def binary_kind(content: bytes) -> str | None:
    kinds = _SIGNATURES | {start: f"{kind} file" for start, kind in _RECORDINGS.items()}
    return next((kind for start, kind in kinds.items() if content.startswith(start)), None)


def check_is_no_other_kind(content: bytes, file: str) -> None:
    if content.startswith(tuple(_RECORDINGS)):
        problem = f"is {binary_kind(content)}, which only a rig takes, under a name that ends so"
        raise UnreadableError(problem, file=file)
    start = content[:_START].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    kinds = list(filter(None, [binary_kind(content)]))
    kinds += [kind for opening, kind in _TEXTS.items() if re.match(opening, start)]
    if not kinds:
        return
    kind = kind_of_xml(start) if kinds[0] == "XML" else kinds[0]
    if kind == "a KBL design":
        raise UnreadableError("is a KBL design, where a table is needed", file=file)
    what = "XML results aren't" if kind in ("XML", "ATML") else "that isn't"
    problem = f"is {kind}, and {what} read; export it as CSV, text or .xlsx"
    raise UnreadableError(problem, file=file)
