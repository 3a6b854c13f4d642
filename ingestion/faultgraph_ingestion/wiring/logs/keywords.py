"""The words of a run's status, test-type and label columns."""

import re
from collections.abc import Mapping

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_schema.wiring import classes
from faultgraph_schema.wiring.tables import CONTINUITY, FAIL, INSULATION, ISOLATION, OPEN, PASS

NOT_MEASURED = "not measured"
# A test of something else than resistance.
OTHER_TEST = "other"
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
    **_meaning(PASS, "p pass passed ok good go io ✓ ✔"),
    **_meaning(FAIL, "f fail failed failure nok notok ng bad nogo nio ✗ ✘"),
    **_meaning(FAIL, "high hi highresistance highres highr intermittent"),
    **_meaning(NOT_MEASURED, "skip skipped nt nottested untested notrun abort aborted err error"),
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
    OTHER_TEST: r"hi.?pot|dielectric|\bdwv\b|withstand|capacit|diode",
    INSULATION: r"insul|megger|\b(?:ir|ins|riso)\b",
    ISOLATION: r"isol|short|\biso\b|non.?cont|discont|no.?conn",
    CONTINUITY: r"continu|durchgang|kelvin|bond|\b(?:cont|conn|[24].?wire|[24]w)\b",
}


def _key(cell: str) -> str:
    return header_key(cell) or cell.strip("-–— ")


def translate(cells: pd.Series, words: Mapping[str, str]) -> pd.Series:
    """Each cell's meaning: "" for a blank, and NaN for an unknown word."""
    meanings = {cell: words.get(key) if (key := _key(cell)) else "" for cell in cells.unique()}
    return cells.map(meanings).astype("str")


def read_labels(columns: Columns) -> pd.Series:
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


def read_tests(columns: Columns) -> pd.Series:
    cells = columns["test"]
    return cells.map({cell: kind_of_test(cell) for cell in cells.unique()}).astype("str")
