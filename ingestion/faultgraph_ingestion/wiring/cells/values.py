"""Values and units as meters and people write them: `OL`, `9.9E+37`, `>10 MΩ`, `1,2 kOhm`."""

import math
import re
import unicodedata
from typing import NamedTuple

import pandas as pd

from faultgraph_ingestion.tables import Table
from faultgraph_ingestion.tables.numbers import MISSING, to_floats
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.tables import ABOVE, BELOW, BLANK, EXACT, OPEN

MILLI, MEGA = 1e-3, 1e6
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "inch": 0.0254, "ft": 0.3048}

_PREFIXES = {
    **dict.fromkeys(["u", "μ", "micro"], 1e-6),
    "milli": MILLI,
    "": 1.0,
    **dict.fromkeys(["k", "kilo", "kil"], 1e3),
    **dict.fromkeys(["meg", "mega"], MEGA),
    **dict.fromkeys(["g", "gig", "giga"], 1e9),
    **dict.fromkeys(["t", "tera"], 1e12),
}
_PREFIX = "|".join(sorted([*_PREFIXES, "m"], key=len, reverse=True))
OHM_UNIT = rf"(?i:(?:{_PREFIX})[ -]?(?:ohms?|Ω))"
_UNIT = re.compile(rf"({_PREFIX})[ -]?(ohms?|Ω|r|)\.?", re.IGNORECASE)

_SI = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "μ": 1e-6, "m": MILLI, "": 1.0, "k": 1e3, "K": 1e3}
_OTHER_UNIT = re.compile(
    rf"({'|'.join(_SI)})(?:([VAFH])(?: ?(?i:[AD]C|rms))?|((?i:volt|amp))s?|(Hz|s|dB))"
)

# What these two mean depends on the test, so they never leave the readers.
DASHES, SHORTED = "dashes", "short"
UNREADABLE, AMBIGUOUS = "unreadable", "ambiguous"

# Instruments that speak SCPI send 9.9E+37 for over-range and 9.91E+37 for "not a number".
# Other meters have such numbers too, for a failed measurement as well as for an open circuit.
_OVER_RANGE, _NO_RESISTANCE = 9.9e37, 1e30
_WORDS = {
    **dict.fromkeys([*MISSING, "nt", "n/t", "not tested", "untested", "not measured"], BLANK),
    **dict.fromkeys(["ol", "o.l", "0l", "0.l", "o/l", "open", "open circuit", "oc", "o/c"], OPEN),
    **dict.fromkeys(["over", "overload", "overflow", "over range", "overrange", "ovld"], OPEN),
    **dict.fromkeys(["inf", "+inf", "infinite", "infinity", "∞", "offen"], OPEN),
    **dict.fromkeys(["short", "shorted", "short circuit"], SHORTED),
}
_BOUNDS = {">": ABOVE, ">=": ABOVE, "≥": ABOVE, "<": BELOW, "<=": BELOW, "≤": BELOW}
_VALUE = re.compile(
    r"(?P<bound>[<>]=?|[≥≤=]|) ?"
    r"(?P<number>[-+−]?[.,]?[0-9](?:[0-9.,]|[ '’](?=[0-9]))*(?:[eE][-+]?[0-9]+)?)"
    r" ?(?P<unit>[^0-9]*)"
)
_PLAIN = re.compile(r"[0-9]{1,20}(?:\.[0-9]{1,20})?")
_WORD_WITH_UNIT = re.compile(r"(.+?) ?[mkg]?(?:ω|ohms?)")
_LONGEST_VALUE = 60


def other_unit(unit: str) -> tuple[float, str] | None:
    """`mA` gives 0.001 and `A`. None for ohms, and for what isn't known."""
    match = _OTHER_UNIT.fullmatch(unicodedata.normalize("NFKC", unit).strip())
    return match and (_SI[match[1]], match[2] or match[4] or match[3][0].upper())


def ohms_per(unit: str) -> float | None:
    """The size of a unit such as `kOhm`, with `m` as milli and `M` as mega; None if it is none."""
    match = _UNIT.fullmatch(unicodedata.normalize("NFKC", unit).strip())
    if match is None or not (match[1] or match[2]):
        return None
    return {"m": MILLI, "M": MEGA}.get(match[1]) or _PREFIXES.get(match[1].lower())


def has_lost_case(unit: str) -> bool:
    """Whether this is `MOHM` or `mohm`, which milli and mega both turn into."""
    return re.fullmatch(r"M[ -]?OHMS?|m[ -]?(?:ohms?|ω)", unit) is not None


def named_ohms(unit: str) -> float:
    """The size of a unit that a user typed as an option."""
    size = ohms_per(unit)
    if size is None or (has_lost_case(unit) and unit.isupper()):
        raise FaultgraphError(
            f"'{unit}' isn't a clear unit; use ohm, mohm (milli), kohm, Mohm (mega) or Gohm"
        )
    return size


class _Parts(NamedTuple):
    qualifier: str
    number: str = ""
    unit: str = ""


def _parts(cell: str) -> _Parts:
    if _PLAIN.fullmatch(cell):
        return _Parts(EXACT, cell)
    if len(cell) > _LONGEST_VALUE or re.search("[⁰¹²³⁴-⁹]", cell):
        return _Parts(UNREADABLE)
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    word = text.lower()
    if with_unit := _WORD_WITH_UNIT.fullmatch(word):
        word = with_unit[1]
    # Before numbers, since `0L` is how a meter's display gets typed.
    if known := _WORDS.get(word) or _WORDS.get(word.removesuffix(".") or word):
        return _Parts(known)
    if match := _VALUE.fullmatch(text):
        return _Parts(_BOUNDS.get(match["bound"], EXACT), match["number"], match["unit"])
    return _Parts(DASHES if re.fullmatch(r"(?:[-–—][ .]?){2,}", word) else UNREADABLE)


def parse_values(
    cells: pd.Series, table: Table | None = None, *, are_limits: bool = False
) -> pd.DataFrame:
    """Each cell's `qualifier`, `number` and `unit` as written ("" for none)."""
    codes, distinct = pd.factorize(cells)
    parts = pd.DataFrame(map(_parts, distinct.tolist()), columns=_Parts._fields, dtype="str")
    number, ambiguous = to_floats(parts["number"], table)
    unreadable = (parts["number"] != "") & number.isna()
    is_open = (number / _OVER_RANGE - 1).abs() < 1e-4
    is_open |= (number >= _NO_RESISTANCE) & (number < _OVER_RANGE) & are_limits
    is_open |= (number >= _NO_RESISTANCE) & (parts["qualifier"] == ABOVE)
    qualifier = (
        parts["qualifier"]
        .mask(number.abs() >= _NO_RESISTANCE, BLANK)
        .mask(is_open & (parts["qualifier"] != BELOW), OPEN)
        .mask(unreadable, UNREADABLE)
        .mask(ambiguous, AMBIGUOUS)
    )
    has_number = qualifier.isin([EXACT, ABOVE, BELOW])
    values = parts.assign(qualifier=qualifier, number=number.where(has_number))
    return values.take(codes).set_axis(cells.index)


def parse_limit(text: str, default_unit: str) -> float:
    """A limit typed by a user, such as `2`, `350 mohm` or `1 GΩ`, in ohms."""
    qualifier, number, unit = parse_values(pd.Series([text], dtype="str")).iloc[0]
    if qualifier == AMBIGUOUS:
        raise FaultgraphError(f"the comma in '{text}' could be decimal or separate thousands")
    if qualifier != EXACT or not 0 < number < math.inf:
        raise FaultgraphError(f"'{text}' isn't a limit; write it like 2, 350 mohm or 1 Gohm")
    return float(f"{number * named_ohms(unit or default_unit):.12g}")
