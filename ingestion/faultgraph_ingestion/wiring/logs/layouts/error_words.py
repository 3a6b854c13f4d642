"""An error as a tester words it: `Open J1-7 P1-7`, `Short J2-1 to J2-2 0.2 Ohm`."""

import re

from faultgraph_ingestion.wiring.cells.units import OHM_UNIT
from faultgraph_ingestion.wiring.logs.keywords import is_alarming
from faultgraph_ingestion.wiring.logs.layouts.logged import Entry
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, FAIL, HIPOT, INSULATION, OTHER

# An error's words, and the status and the kind of test that they stand for.
_ERRORS = {
    r"open(?: circuit)?|no connection|missing(?: connection)?|broken|break": ("open", CONTINUITY),
    r"(?:high |bad )?resistance|high(?: res\.?| r)?|continuity": (FAIL, CONTINUITY),
    r"intermittent(?: open)?": (FAIL, CONTINUITY),
    r"(?:intermittent )?short(?:ed|[ -]circuit)?|extra connection|isolation": ("short", ""),
    r"mis-?wired?|crossed|swapped": ("miswire", ""),
    r"(?:low )?(?:insulation(?: resistance)?|ir)|(?:hv )?leak(?:age)?": (FAIL, INSULATION),
    r"hi-?pot|dielectric|dwv|overcurrent|breakdown": (FAIL, HIPOT),
    r"(?:bad |missing |reversed )?diode": (FAIL, DIODE),
    r"(?:bad |missing |wrong )?(?:capacit(?:or|ance)|resistor|component)": (FAIL, OTHER),
}
_STARTS = {
    re.compile(
        rf"(?:error:? )?(?:{words})(?: (?:error|fail(?:ure|ed)?))?(?=[\s:,(])", re.I
    ): meaning
    for words, meaning in _ERRORS.items()
}
_VALUE = re.compile(
    r"(?<![\w.:/-])[<>]?=? ?[0-9][0-9.,]*(?:E[-+]?[0-9]+)? ?"
    rf"(?:(?P<ohms>{OHM_UNIT})|[pnuµμmk]?[VAF](?:[AD]C)?)(?!\w)"
)
_LIMIT_BEFORE = re.compile(r"(?:limit|max\w*|min\w*|expected|spec)\W*$", re.I)
_FILLER = re.compile(
    r"(?<![\w.:/-])(?:net ?#?\d+:?|to|and|from|between|at|on|in|with|pins?|found|detected|measured"
    r"|<?[-=]+>?|→|&|:)(?![\w.:/-])|[(),]",
    re.I,
)
_LONGEST_ERROR = 2000


def starts_an_error(text: str) -> bool:
    return any(start.match(text[:100] + " ") for start in _STARTS)


def split_errors(cell: str) -> list[str]:
    """A comma may part two errors, or two pins of one."""
    errors: list[str] = []
    for part in re.split(r"[;|\n]", cell):
        first, *others = part.split(",")
        errors.append(first.strip())
        for other in others:
            if starts_an_error(other.strip()):
                errors.append(other.strip())
            else:
                errors[-1] += f",{other}"
    return [error for error in errors if error]


def read_error(text: str, file: str, row: int, column: str | None = None) -> list[Entry]:
    """The failed readings that one error stands for. No error is ever passed over."""

    def refusal(why: str) -> InputError:
        return InputError(f"the error '{text[:80]}' {why}", file=file, row=row, column=column)

    words = " ".join(text[:_LONGEST_ERROR].split())
    starts = ((match, meaning) for s, meaning in _STARTS.items() if (match := s.match(words + " ")))
    start, (status, test) = max(starts, key=lambda found: found[0].end(), default=(None, ("", "")))
    if start is None or len(text) > _LONGEST_ERROR:
        raise refusal("isn't of a known kind, such as Open, Short or Miswire")
    rest, value = words[start.end() :], ""
    if measured := _VALUE.search(rest):
        rest, after = rest[: measured.start()], _VALUE.sub("", rest[measured.end() :])
        if re.search(r"\d", after) or is_alarming(after):
            raise refusal("goes on after its value; give each error a line of its own")
        if limit := _LIMIT_BEFORE.search(rest):
            rest = rest[: limit.start()]
        elif measured["ohms"] or test not in ("", CONTINUITY, INSULATION):
            value = measured[0].strip()
    pins = _FILLER.sub(" ", rest.removeprefix(":")).split()
    if not pins:
        raise refusal("names no pin")
    if len(pins) > 2 and status != "short":
        raise refusal("names more than two pins, so which of them were measured is unclear")
    return [
        Entry(row, pins[0], other, status, value, test, column=column) for other in pins[1:] or [""]
    ]
