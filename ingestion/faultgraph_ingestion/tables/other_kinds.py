"""Files that are no table are named for what they are."""

import re

from faultgraph_schema.errors import UnreadableError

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
