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


def check_is_no_other_kind(content: bytes, file: str) -> None:
    start = content[:_START].replace(b"\0", b"").decode("ascii", "ignore").lstrip()
    kinds = [kind for signature, kind in _SIGNATURES.items() if content.startswith(signature)]
    kinds += [kind for opening, kind in _TEXTS.items() if re.match(opening, start)]
    if not kinds:
        return
    kind = kind_of_xml(start) if kinds[0] == "XML" else kinds[0]
    if kind == "a KBL design":
        raise UnreadableError("is a KBL design, where a table is needed", file=file)
    what = "XML results aren't" if kind in ("XML", "ATML") else "that isn't"
    problem = f"is {kind}, and {what} read; export it as CSV, text or .xlsx"
    raise UnreadableError(problem, file=file)
