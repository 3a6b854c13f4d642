"""Comparing header names, and telling a table's header from the lines around it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, lru_cache

# A row's number in its file, counted from 1, and its cells.
Row = tuple[int, list[str]]

_BRACKETED_UNIT = re.compile(r"(.*?)[(\[]([^()\[\]]*)[)\]]")
_KEY_VALUE = re.compile(r"([^:=]+)[:=](.*)", re.DOTALL)
_NEXT_KEY = re.compile(r"[^\W\d_][^\d:=]{1,40}:(?: |$)")
_BEFORE_NEXT_KEY = re.compile(rf"(?<=[^\s:=])(?: {{2,}}|\t+)(?={_NEXT_KEY.pattern})")
# After a value and a single space, a key is one word, with one of a few before it.
_CLOSE_KEY = re.compile(
    r" (?=(?:(?i:test|dut|uut|start|end|serial|part|unit|run|work|tested|max|min) ){0,2}"
    r"[^\W\d_]{2,20}(?:/[Nn])?\.?: |[SP]/N: )"
)
# Joins the values of a key that is given more than once.
REPEATED_KEY = "; "
_UNIT = (
    r"(?:[-–%]|°[CF]?|[nµμucmhkKMG]?(?:Ω|(?i:ohms?)|[VAWNgmsl]|L|Hz|Pa|Nm|bar|rad)|min|rpm|psi|dB"
    r"|(?i:(?:milli|micro)?(?:unit|volt|amp|ampere|watt|second|sec|deg|degree|newton|count)s?"
    r"|deg ?[CF]|sequence|samples?))"
)
_PLAIN_UNIT = re.compile(rf"{_UNIT}(?:/{_UNIT}(?:\^?2)?)?")
_VALUE_START = re.compile(r"[^:=]+[:=] *\S")
_LONGEST_HEADER, _LONGEST_FACTS = 200, 10_000


@lru_cache(maxsize=10_000)
def header_key(name: str) -> str:
    """What is left of a name without its letter case, spaces and punctuation."""
    if name.isascii() and name.isalnum():
        return name.lower()
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def split_unit(header: str) -> tuple[str, str | None]:
    """`load (kN)` gives `load` and `kN`."""
    text = unicodedata.normalize("NFKC", header[:_LONGEST_HEADER]).strip()
    match = _BRACKETED_UNIT.fullmatch(text)
    return (match[1].strip(), match[2].strip()) if match else (header, None)


def filled(cells: Sequence[str]) -> list[str]:
    return [text for cell in cells if (text := cell.strip())]


def find_header(rows: Sequence[Row], expected: Collection[str]) -> tuple[int, int]:
    """The header's position among a file's first non-empty rows, and its count of expected names.

    It is the row with the most expected names or, failing that, the first as wide as the data.
    """
    widths = [len(filled(cells)) for _, cells in rows]
    usual_width = max(Counter(widths).items(), key=lambda item: item[0] * item[1])[0]

    @cache
    def is_expected(name: str) -> bool:
        return header_key(name) in expected or header_key(split_unit(name)[0]) in expected

    def fitness(position: int) -> tuple[int, bool]:
        names = filled(rows[position][1]) if expected else []
        known = [name for name in names if name[0] not in "0123456789+-" and is_expected(name)]
        # Lone letters could as well be a row's pins.
        count = len(known) if any(len(name) > 1 for name in known) else 0
        return count, widths[position] >= usual_width

    best = max(range(len(rows)), key=fitness)
    return best, fitness(best)[0]


def is_units_row(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether the row under a header holds only its columns' units. `below` is the next row."""
    units = [unicodedata.normalize("NFKC", cell) for cell in filled(cells)]
    # A lone letter could as well be a name, and a dash a missing value.
    over_numbers = re.fullmatch(r"[-+0-9.,eE ]+", "".join(below)) and any(map(str.isalpha, units))
    is_plain = bool(over_numbers) or any(len(unit) > 1 or unit == "Ω" for unit in units)
    return is_plain and all(_PLAIN_UNIT.fullmatch(it) or split_unit(it)[0] == "" for it in units)


def with_units(names: Sequence[str], units: Sequence[str]) -> list[str]:
    bare = [unit.strip("()[] -–") for unit in units] + [""] * len(names)
    return [f"{name} ({unit})" if unit else name for name, unit in zip(names, bare, strict=False)]


def with_groups(names: Sequence[str], above: Sequence[str]) -> list[str]:
    """Tell equal names apart by the group names over them, which span columns to the right."""
    counts = Counter(header_key(name) for name in names if name)
    if max(counts.values(), default=0) < 2 or len(filled(above)) < 2:
        return list(names)
    grouped, group = [], ""
    for name, over in zip(names, [*above, *[""] * len(names)], strict=False):
        group = over.strip() or group
        grouped.append(
            f"{group} {name}".strip() if counts[header_key(name)] > 1 else name or over.strip()
        )
    return grouped


def read_preamble(rows: Sequence[Row], separator: str) -> tuple[dict[str, str], list[str]]:
    """Split the lines above a header into `key: value` details and titles."""
    values: dict[str, dict[str, None]] = {}
    titles = []
    for _, cells in rows:
        pairs = _pairs(filled(cells), separator)
        if not pairs:
            titles.append(" ".join(filled(cells)))
        for key, value in pairs:
            values.setdefault(key.strip("#:;/ \t"), {})[value] = None
    return {key: REPEATED_KEY.join(given) for key, given in values.items()}, titles


def read_details(line: str) -> dict[str, str]:
    """The `key: value` facts on one line of free text."""
    return read_preamble([(0, [line])], "")[0]


def _facts(cell: str) -> list[str]:
    parts = []
    for part in _BEFORE_NEXT_KEY.split(cell):
        while (value := _VALUE_START.match(part)) and (key := _CLOSE_KEY.search(part, value.end())):
            parts.append(part[: key.start()])
            part = part[key.end() :]
        parts.append(part)
    return parts


def _pairs(cells: list[str], separator: str) -> list[tuple[str, str]]:
    """A line may hold several, as in `SN: 17   Date: 2026-03-14` and `SN,17,Date,2026-03-14`."""
    if not _KEY_VALUE.fullmatch(cells[0]):
        are_keys = len(cells) == 2 or not re.search("[0-9]", "".join(cells[::2]))
        is_paired = are_keys and len(cells) % 2 == 0
        return list(zip(cells[::2], cells[1::2], strict=True)) if is_paired else []
    pairs: list[tuple[str, list[str]]] = []
    for part in filled([part for cell in cells for part in _facts(cell[:_LONGEST_FACTS])]):
        if (not pairs or _NEXT_KEY.match(part)) and (match := _KEY_VALUE.fullmatch(part)):
            pairs.append((match[1], filled([match[2]])))
        elif pairs:
            pairs[-1][1].append(part)
    return [(key, f"{separator} ".join(parts)) for key, parts in pairs]
