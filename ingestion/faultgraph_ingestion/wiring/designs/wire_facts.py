"""A wire's gauge, length, material, effectivity and bundles, as people write them."""

import math
import re
import unicodedata

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import AMBIGUOUS_NUMBER, MISSING, to_floats
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.values import METRES
from faultgraph_ingestion.wiring.designs.draft import WireFacts
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import Advice, FileReport
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring import parts

COLUMNS = ("gauge", "length", "material", "effectivity", "bundle")
AWG, SQUARE_MM = "AWG", "mm²"

_AWG, _SQUARE_MM = r"awg|ga(?:uge)?\b|#", r"mm ?\^?[2²]|qmm|sq\.? ?mm|mm sq"
_NUMBER = r"[1-4]/0|[0-9]{0,4}[.,]?[0-9]{1,17}(?:e[-+]?0?[0-9])?"
_SIZE = re.compile(rf"(?:({_AWG}) ?)?({_NUMBER}) ?(?:({_AWG})|({_SQUARE_MM}))?")
_LENGTH_UNITS = METRES | {'"': 0.0254, "'": 0.3048, "inches": 0.0254, "feet": 0.3048}
_LENGTH_UNITS |= dict.fromkeys(["metre", "metres", "meter", "meters"], 1.0)
_ALUMINIUM = r"\bal\b|\balu\b|alumin"
_MATERIALS = {
    rf"\bcca\b|(?:copper|cu)\W*clad\W*(?:{_ALUMINIUM})": parts.CLAD_ALUMINIUM,
    _ALUMINIUM: parts.ALUMINIUM,
    r"copper alloy|hsca|cu ?(?:mg|sn|ag)": parts.COPPER_ALLOY,
    r"\bcu\b|copper|kupfer|cuivre": parts.COPPER,
}
# These name copper, and conduct far worse.
_OTHER_METALS = re.compile(r"steel|constantan|(?:copper|cu|cupro)[ -]?ni(?:ckel)?\b(?!.?[pc]l)")
# These are what covers a wire, and say nothing of its conductor.
_COVERS = re.compile(r"pvc|x?l?pe|pp|pur|ptfe|x?l?-?etfe|fep|pfa|silicone?|polyimide|/null")
_SPAN = re.compile(
    r"([0-9]{1,9})(?:(\+|-up|-on|-|and up|& up|and on)|(?:-|\.\.|to|thru)([0-9]{1,9}))?"
)
NO_EFFECTIVITY = "{} isn't an effectivity; write it like ALL, 10-20, 15+ or 1-4, 9"


def gauge(text: str, bare_unit: str | None) -> str | None:
    """As the tables hold it: "22 AWG" or "0.35 mm²". None if the text isn't surely a size."""
    if not (match := _SIZE.fullmatch(unicodedata.normalize("NFKC", text).strip().lower())):
        return None
    unit = AWG if match[1] or match[3] else SQUARE_MM if match[4] else bare_unit
    size = match[2].replace(",", ".")
    if "/" in size or re.fullmatch("0{1,4}", size):
        return f"{size[0] if '/' in size else len(size)}/0 {AWG}" if unit == AWG else None
    number = float(size)
    fits = {AWG: number.is_integer() and 0 < number <= 44, SQUARE_MM: number > 0}
    return f"{number:g} {unit}" if unit and fits[unit] else None


def material(text: str) -> str | None:
    """One that we don't know keeps its name, and then predicts no resistance."""
    written = text.lower()
    if written in MISSING or _COVERS.fullmatch(written):
        return None
    known = (name for words, name in _MATERIALS.items() if re.search(words, written))
    return text if _OTHER_METALS.search(written) else next(known, text)


def metres_per(unit: str) -> float:
    return _LENGTH_UNITS.get(unit.strip().lower().removesuffix("."), math.nan)


def metres(text: str, bare_unit: str) -> float | None:
    """For a length in a drawing's file, such as `300 mm`. None if it isn't surely one."""
    match = re.fullmatch(
        r"\+?((?:\d{1,9}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?) *(\D*)", text.strip()
    )
    length = float(match[1]) * metres_per(match[2] or bare_unit) if match else math.nan
    return round(length, 9) if length > 0 else None


def effectivity(text: str) -> str | None:
    """As the tables hold it: "1-4,9,15+", or "" for all serials. None if it isn't one."""
    text = re.sub(r"msn|s/?n", "", text.lower().replace("–", "-")).strip()
    if text in ("", "all", "*"):
        return ""
    spans = []
    for written in re.split("[,;]", text):
        closed_up = re.sub(r" *(-|\.\.|\+|to|thru|(?:and|&) \w+) *", r"\1", written.strip())
        if not (match := _SPAN.fullmatch(closed_up)):
            return None
        first, last = int(match[1]), int(match[3] or match[1])
        if last < first:
            return None
        up_to = f"-{last}" if last > first else ""
        spans.append((first, "+" if match[2] else up_to))
    return ",".join(f"{first}{rest}" for first, rest in sorted(set(spans)))


def bundles(text: str) -> tuple[str, ...]:
    """`B1; B2`, `B1 > B2`, `B1/B2` and `B1 B2` are two, while `Main trunk 1` is one."""
    names: list[str] = []
    for written in re.split(r"[,;|\n→]|-?>", text):
        words = re.split(r"[\s/]+", written.strip())
        are_names = all(re.match(r"[^\W\d].*\d", word) for word in words)
        names += words if are_names else [" ".join(written.split())]
    return tuple(dict.fromkeys(name for name in names if name.lower() not in MISSING))


def read_effectivity(columns: Columns) -> pd.Series:
    cells = columns["effectivity"]
    read = cells.map({text: effectivity(text) for text in cells.unique()})
    columns.refuse(read.isna(), "effectivity", NO_EFFECTIVITY)
    return read


def read_wire_facts(columns: Columns, options: ReadOptions, report: FileReport) -> pd.Series:
    """Each row's `WireFacts`. A size that isn't understood is left out, which loosens no limit."""
    cells = columns["material"]
    materials = cells.map({text: material(text) for text in cells.unique()})
    facts = _gauges(columns, report), _lengths(columns, options, report), materials
    values = (column.to_numpy(dtype=object, na_value=None) for column in facts)
    routes = {text: bundles(text) for text in columns["bundle"].unique()}
    route_of_row = map(routes.get, columns["bundle"].tolist())
    rows = zip(*values, read_effectivity(columns), route_of_row, strict=True)
    return pd.Series([WireFacts(*row) for row in rows], index=cells.index, dtype=object)


def _gauges(columns: Columns, report: FileReport) -> pd.Series:
    cells, header = columns["gauge"], columns.headers.get("gauge", "").lower()
    texts = cells.unique().tolist()
    bare = {float(t.replace(",", ".")) for t in texts if re.fullmatch(r"[0-9]+[.,]?[0-9]*", t)}
    if "awg" in header:
        unit = AWG
    elif re.search(rf"{_SQUARE_MM}|csa|section|querschnitt", header) or any(n % 1 for n in bare):
        unit = SQUARE_MM
    else:
        # No metric wire has these sizes.
        unit = AWG if bare & {8, 12, 14, 18, 20, 22, 24, 26, 28, 30} else ""
    read = cells.map({text: gauge(text, unit) for text in texts})
    if (unread := read.isna() & ~cells.str.lower().isin(MISSING)).any():
        rows = columns.list_rows(unread)
        report.warnings.append(f"the gauge in row {rows} isn't read; write 22 AWG or 0.35 mm2")
    return read


def _lengths(columns: Columns, options: ReadOptions, report: FileReport) -> pd.Series:
    cells = columns["length"]
    if "length" not in columns:
        return pd.Series(math.nan, index=cells.index)
    in_header = header_key(columns.headers["length"]).rpartition("length")[2]
    usual = columns.unit("length") or in_header or options.units.get("length", "")
    written = cells.str.extract(r"""(?s)^(.*?) *([A-Za-z"']*)$""")
    numbers, ambiguous = to_floats(written[0], columns.table)
    columns.refuse(ambiguous, "length", AMBIGUOUS_NUMBER)
    units = written[1].mask(written[1] == "", usual)
    metres = (numbers * units.map(metres_per).astype(float)).round(9)
    metres = metres.where((metres > 0) & (metres < math.inf))
    if (unread := metres.isna() & (numbers != 0) & ~cells.str.lower().isin(MISSING)).any():
        remedy = Remedy("If it lacks a unit, give one", "unit", "length=m")
        report.warnings.append(
            Advice(f"the length in row {columns.list_rows(unread)} isn't read", remedy)
        )
    return metres
