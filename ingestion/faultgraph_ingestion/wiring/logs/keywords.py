"""The words in which testers give verdicts, kinds of test, labels and facts."""

import re
from collections.abc import Callable, Mapping

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.values import OHM_UNIT
from faultgraph_schema.wiring import classes
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    DIODE,
    FAIL,
    HIPOT,
    INSULATION,
    ISOLATION,
    OPEN,
    OTHER,
    PASS,
    UNDECIDED,
)

# What a failure's word says of it, beside OPEN. WIRED is a scan's: these two pins are joined.
SHORT, MISWIRE, LEAK, LOW, WIRED = "short", "miswire", "leak", "low", "foundbyscan"


def _meaning(meaning: str, words: str) -> dict[str, str]:
    return dict.fromkeys(words.split(), meaning)


_NOTHING = _meaning("", "na nan null none")
_FAULT_WORDS = {
    **_meaning(OPEN, "open opencircuit noconnection broken offen unterbrechung"),
    **_meaning(SHORT, "short shorted shortcircuit kurzschluss"),
    **_meaning(MISWIRE, "miswire miswired crossed swapped vertauschung"),
    **_meaning(LEAK, "leak leakage lowinsulation lowir"),
    **_meaning(LOW, "low lo"),
    WIRED: WIRED,
}
STATUSES = {
    **dict.fromkeys(_FAULT_WORDS, FAIL),
    **_NOTHING,
    **_meaning(PASS, "p pass passed ok good go io accept accepted bestanden ✓ ✔"),
    **_meaning(FAIL, "f fail failed failure nok notok ng bad nogo nio ✗ ✘"),
    **_meaning(FAIL, "ko reject rejected defect defective faulty nichtbestanden"),
    **_meaning(FAIL, "high hi highresistance highres highr intermittent"),
    **_meaning(UNDECIDED, "skip skipped nt nottested untested notrun abort aborted err error"),
    **_meaning(UNDECIDED, "inconclusive notmeasured timeout"),
}
# What may stand in place of a value.
VERDICTS = _meaning(PASS, "pass passed ok good ✓ ✔") | _meaning(FAIL, "fail failed nok ng bad ✗ ✘")
LABELS = {
    **_NOTHING,
    **{header_key(label): label for label in classes.LABELS},
    **{header_key(classes.PLAIN_NAMES[label]): label for label in classes.LABELS},
    **{header_key(label + classes.PLAIN_NAMES[label]): label for label in classes.LABELS},
    "pass": classes.SUCCESS,
}
# In this order, since "insulation resistance" and "open check" hold a continuity word too.
_TESTS = {
    HIPOT: r"hi.?pot|high.?(?:pot|volt)|dielectric|\b(?:dwv|acw|dcw)\b|withstand",
    DIODE: r"diode",
    OTHER: r"capacit|induct|\bother\b",
    INSULATION: r"insul|megger|\b(?:ir|ins|riso)\b",
    ISOLATION: r"isol|short|\biso\b|non.?cont|discont|no.?conn",
    CONTINUITY: r"continu|durchgang|kelvin|bond|\b(?:cont|conn|[24].?wire|[24]w)\b",
}

PLAIN_FAILURE = r"(?i)\W*(?:fail(?:ed|ure)?|nok|not ok|no.?go|reject(?:ed)?)\W*"
# In any text, these tell of a failure. The second lot do so beside a pin, or at its start.
FAILURE = re.compile(
    r"(?i)\b(?:fail(?:ed|ures?|s)?|nok|not (?:ok|passed)|no.?go|reject(?:ed)?|errors?|fault[sy]?"
    r"|defect\w*|mis-?wire[ds]?|fehler\w*|n\.?i\.?o|nicht bestanden|out of (?:spec|tol|limit)\w*)\b"
)
FAULT = re.compile(
    r"(?i)\b(?:open|short(?:ed)?|leak\w*|broken|breakdown|arc|intermittent|reversed|crossed|swapped"
    r"|bad|wrong|missing|high res\w*|too (?:high|low)|O\.?L)\b"
)
_NO_FAILURE = re.compile(
    r"(?i)\b(?:no|0|zero|without) (?:errors?|faults?|fail\w*|defects?|opens?|shorts?)\b"
    r"|pass ?(?:/|or) ?fail|\b(?:errors|faults|failures|failed)\W+(?:0|none)\b(?![.,]\d)"
)
_PIN = re.compile(r"(?<![\w.:/-])[A-Za-z][\w+]*[0-9]\w*[-.:/]\w+")
RESISTANCE = re.compile(rf"\d ?{OHM_UNIT}(?!\w)")
_AMBIENT = re.compile(r"\b(?:temp(?:eratur\w*)?|hum(?:id\w*)?|rh|ambient)\b|feuchte|° ?[cf]\b|hpa")
REMARKS = re.compile(r"comment|remark|\bnotes?\b|message|\binfo|bemerkung|kommentar")
# What names or describes a reading or a run, and is never its result.
_FACT = re.compile(
    r"#|\b(?:no|nr|num|number|id|idx|index|seq\w*|step|line|row|item|name|label|desc\w*|title"
    r"|wire|cable|net|signal|circuit|function|harness|bundle|zone|area|side|group|loc\w*|part|pn"
    r"|plug|conn\w*|pin|cavity|contact|terminal|node|point|tp|addr\w*|channel|ch|port|device"
    r"|from|to|ref|equipment|adapter|fixture|zif|colou?r|gauge|awg|size|length|material|type|kind"
    r"|date|time\w*|duration|dwell|ramp|delay|temp\w*|humid\w*|rh|range|mode|method|freq\w*"
    r"|(?:test|source|set) current|stimulus|operator|user|by|tech\w*|inspector|shift|station|tester"
    r"|program\w*|file\w*|procedure|job|order|lot|batch|customer|project|model|aircraft|drawing"
    r"|rev\w*|version|serial|sn|s n|msn|dut|uut|units?|scale|run|cycle|effectivity|page)\b"
)


def plain_words(header: str) -> str:
    """`WireNo`, `wire_no` and `Wire no.` all give `wire no`."""
    parted = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", header[:200])
    return " ".join(re.findall(r"[^\W_]+|#", parted.lower()))


def names_a_fact(header: str) -> bool:
    words = plain_words(header)
    return _FACT.search(words) is not None and not REMARKS.search(words)


def is_ambient(header: str) -> bool:
    """Whether a column holds the air's temperature, humidity or pressure."""
    return _AMBIENT.search(f"{plain_words(header)} {header[:200].lower()}") is not None


def names_a_pin(text: str) -> bool:
    return _PIN.search(text[:2000]) is not None


def without_denials(text: str) -> str:
    return _NO_FAILURE.sub(" ", text)


def tells_of_a_fault(text: str) -> bool:
    text = without_denials(text)
    return bool(FAILURE.search(text) or FAULT.search(text))


def is_alarming(text: str) -> bool:
    """Whether free text may tell of a failure, or give a reading."""
    return tells_of_a_fault(text) or bool(RESISTANCE.search(text))


def _key(cell: str) -> str:
    return header_key(cell) or cell.strip("-–— ")


def translate(
    cells: pd.Series, words: Mapping[str, str], plain: Callable[[str], str] = str
) -> pd.Series:
    """Each cell's meaning: "" for a blank, and NaN for an unknown word."""
    meanings = {
        cell: words.get(key) if (key := _key(plain(cell))) else "" for cell in cells.unique()
    }
    return cells.map(meanings).astype("str")


def read_labels(columns: Columns) -> pd.Series:
    if "label" not in columns:
        return columns[""]
    labels = translate(columns["label"], LABELS)
    known = ", ".join(f"{label} ({classes.PLAIN_NAMES[label]})" for label in classes.LABELS)
    columns.refuse(labels.isna(), "label", f"{{}} isn't a label; use {known}, or leave it blank")
    return labels


def fault_word(status: str) -> str:
    """OPEN, SHORT, MISWIRE, LEAK, LOW or WIRED, also in `FAIL (open)`; "" for any other status."""
    return _FAULT_WORDS.get(re.sub(r"^fail(?:ed|ure)?", "", header_key(status)), "")


def kind_of_test(name: str) -> str:
    """The kind that a test type names, or "" where it names none, as in `Step 12`."""
    words = re.sub(r"[_\s]+", " ", name.lower())
    return next((kind for kind, pattern in _TESTS.items() if re.search(pattern, words)), "")


def kinds_named(text: str) -> set[str]:
    """All the kinds that a text such as `Continuity and hipot` names."""
    words = plain_words(text)
    return {kind for kind, pattern in _TESTS.items() if re.search(pattern, words)}


def read_tests(columns: Columns) -> pd.Series:
    cells = columns["test"]
    return cells.map({cell: kind_of_test(cell) for cell in cells.unique()}).astype("str")
