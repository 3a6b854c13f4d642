"""A cell's text under its number format: `1.5 kΩ`, pin `1.10`, serial `0017`.

Unlike a spreadsheet, this never rounds. 2.004 Ω shown as `2.00` is still over a limit of 2.
"""

import datetime
import operator
import re
from dataclasses import dataclass
from functools import lru_cache

from faultgraph_ingestion.tables.delimited import clean_text

_TOKEN = re.compile(r'"[^"]*"?|\\.|[_*].|\[[^\]]*\]|(?i:general|e[-+]0+)|.', re.DOTALL)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) *([-+]?[0-9]+\.?[0-9]*(?:[eE][-+]?[0-9]+)?)\]")
_COMPARISONS = {
    **{"<": operator.lt, "<=": operator.le, "=": operator.eq},
    **{">": operator.gt, ">=": operator.ge, "<>": operator.ne},
}
_NUMBER = re.compile(r"[0-9]+(?:[.,][0-9]+)?")
_DIGITS = ("0", "#", "?")


@dataclass(frozen=True)
class _Section:
    condition: tuple[str, float] | None
    before: str
    # The places of the number's whole part, with any text between them, and of its decimals.
    whole: tuple[str, ...]
    decimals: int
    # Each comma after the digits shows the number in thousands.
    thousands: int
    after: str

    def holds_for(self, number: float) -> bool:
        return self.condition is None or _COMPARISONS[self.condition[0]](number, self.condition[1])

    def show(self, number: float) -> str:
        # Fifteen digits are what a spreadsheet keeps, and pin 12 must not become "12.0".
        text = f"{abs(number) / 1000**self.thousands:.15g}"
        if "e" not in text:
            digits, _, decimals = text.partition(".")
            decimals = decimals.ljust(self.decimals, "0")
            text = self._whole(digits) + (f".{decimals}" if decimals else "")
        sign = "-" if number < 0 else ""
        return f"{self.before}{sign}{text}{self.after}".strip()

    def _whole(self, digits: str) -> str:
        shown = ""
        for place in reversed(self.whole):
            if place in _DIGITS:
                padding = "0" if place == "0" else ""
                shown, digits = (digits[-1:] or padding) + shown, digits[:-1]
            else:
                shown = _literal(place) + shown
        return digits + shown


def _literal(token: str) -> str:
    if token[0] in '"\\':
        return token[1:].removesuffix('"')
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    # Padding, colours, grouping, and a percent sign, which would change the number.
    return "" if token[0] in "_*[,%()" else token


def _section(tokens: list[str]) -> _Section | None:
    """None for one that shows no number, such as the dash that may stand for zero."""
    places = [n for n, t in enumerate(tokens) if t in _DIGITS or t.lower() in ("general", "@")]
    if not places:
        return None
    first, end = places[0], places[-1] + 1
    number, after = tokens[first:end], tokens[end:]
    if after[:1] == ["."] or (after and re.fullmatch("(?i)e[-+]0+", after[0])):
        number, after = number if after[0] == "." else [], after[1:]
    if tokens[first - 1 : first] == ["."]:
        first, number = first - 1, [".", *number]
    if "/" in number or not set(number) & set(_DIGITS):
        number = []
    point = number.index(".") if "." in number else len(number)
    condition = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
    return _Section(
        (condition[1], float(condition[2])) if condition else None,
        "".join(map(_literal, tokens[:first])),
        tuple(number[:point]),
        number[point:].count("0"),
        next((n for n, token in enumerate(after) if token != ","), len(after)),
        "".join(map(_literal, after)),
    )


@lru_cache(maxsize=1000)
def _parts(number_format: str) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(number_format[:255]):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


@lru_cache(maxsize=1000)
def _sections(number_format: str) -> list[_Section]:
    return [section for part in _parts(number_format) if (section := _section(part))]


def _words_instead(number: float, number_format: str) -> str | None:
    """A format may show `not tested` for a zero, or `OL` for a large number."""
    for position, part in enumerate(_parts(number_format)[:3]):
        if condition := next(filter(None, map(_CONDITION.fullmatch, part)), None):
            applies = _COMPARISONS[condition[1]](number, float(condition[2]))
        elif _CONDITION.search(number_format):
            applies = True
        else:
            applies = (number > 0, number < 0, number == 0)[position]
        if applies:
            words = "".join(map(_literal, part)).strip()
            has_number = any(token in ("0", "#") or token.lower() == "general" for token in part)
            return words if re.search(r"[^\W\d_]", words) and not has_number else None
    return None


def shown(value: object, number_format: str = "General") -> str:
    if isinstance(value, str):
        text = clean_text(value)
        # A number that was typed as text is still in the unit of its cell's format.
        units = {section.after for section in _sections(number_format)}
        return text + units.pop() if len(units) == 1 and _NUMBER.fullmatch(text) else text
    if isinstance(value, int | float) and not isinstance(value, bool):
        if number_format != "General":
            if words := _words_instead(value, number_format):
                return words
            for section in _sections(number_format):
                if section.holds_for(value):
                    return section.show(value)
        return f"{value:.15g}"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return str(value)
