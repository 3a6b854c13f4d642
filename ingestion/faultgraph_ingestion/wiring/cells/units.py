"""Units of resistance and of length, as people spell them."""

import re
import unicodedata

from faultgraph_schema.errors import FaultgraphError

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
