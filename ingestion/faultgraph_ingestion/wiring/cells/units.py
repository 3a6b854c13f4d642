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

_SI = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "μ": 1e-6, "m": MILLI, "": 1.0, "k": 1e3, "K": 1e3}
_OTHER_UNIT = re.compile(
    rf"({'|'.join(_SI)})(?:([VAFH])(?: ?(?i:[AD]C|rms))?|((?i:volt|amp))s?|(Hz|s|dB))"
)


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
