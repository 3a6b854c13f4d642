"""The words that people use for each kind of part."""

import re
import unicodedata

from faultgraph_schema.wiring import parts
from faultgraph_schema.wiring.tables import SPLICE

# These say what a name in the wire list is, and make no part.
STUD, UNREACHABLE = "stud", "unreachable"
# It needs its resting state too.
SWITCH = "switch"

_SWITCH = r"(?:relay |switch )?(?:switch|contacts?)"
_WORDS = {
    parts.TERMINAL_BLOCK: r"terminal (?:block|strip|junction|module)|junction (?:block|module)",
    parts.BUS_BAR: r"bus ?bar",
    parts.GROUND_STUD: r"(?:ground|earth|gnd)(?: (?:stud|point|block))?",
    parts.SHIELD: r"shield|screen",
    parts.BREAKER: r"(?:circuit )?breaker|cb",
    parts.FUSE: r"fuse|fusible link",
    parts.MATE: r"mate|mated(?: (?:connectors?|pair|plugs))?|production break",
    **{
        kind: rf"(?:{state}) {_SWITCH}|{_SWITCH} (?:{state})|normally {word}"
        for kind, word, short in (
            (parts.CLOSED_CONTACT, "closed", "nc"),
            (parts.OPEN_CONTACT, "open", "no"),
        )
        for state in [f"(?:normally )?{word}|{short}"]
    },
    SWITCH: _SWITCH,
    parts.RESISTOR: r"resistor|terminator|thermistor|heater|shunt",
    parts.COIL: r"(?:relay )?coil|solenoid",
    parts.LAMP: r"lamp|bulb",
    parts.DIODE_PART: r"diode",
    SPLICE: r"splice",
    STUD: r"stud|(?:ring )?terminal|lug",
    UNREACHABLE: r"unreachable|not reachable|no access",
}
KINDS = tuple(_WORDS)


def kind_of(text: str) -> str | None:
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text[:100]).lower()))
    return next((kind for kind, known in _WORDS.items() if re.fullmatch(known, words)), None)
