"""Comparing header names, and telling a table's header from the lines around it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

# A row's number in its file, counted from 1, and its cells.
Row = tuple[int, list[str]]

_BRACKETED_UNIT = re.compile(r"(.*?)[(\[]([^()\[\]]*)[)\]]")
_KEY_VALUE = re.compile(r"([^:=]+)[:=](.*)", re.DOTALL)
_PLAIN_UNIT = re.compile(
    r"[-–%]|°[CF]?|units?|[µμumkKMG]?(?:Ω|(?i:ohms?)|[VAWNgms]|Hz|Pa|Nm|bar)|cm|rpm|deg|min"
)
_LONGEST_HEADER = 200


def header_key(name: str) -> str:
    """What is left of a name without its letter case, spaces and punctuation."""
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

    def fitness(position: int) -> tuple[int, bool]:
        names = [name for name in filled(rows[position][1]) if not name[0].isdigit()]
        known = sum(
            header_key(name) in expected or header_key(split_unit(name)[0]) in expected
            for name in names
        )
        return known, widths[position] >= usual_width

    best = max(range(len(rows)), key=fitness)
    return best, fitness(best)[0]


def is_units_row(cells: Sequence[str]) -> bool:
    """Whether the row under a header holds only its columns' units."""
    units = [unicodedata.normalize("NFKC", cell) for cell in filled(cells)]
    # A lone letter could as well be a name, and a dash a missing value.
    return any(len(unit) > 1 or unit == "Ω" for unit in units) and all(
        _PLAIN_UNIT.fullmatch(unit) or split_unit(unit)[0] == "" for unit in units
    )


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
    details: dict[str, str] = {}
    titles = []
    for _, cells in rows:
        parts = filled(cells)
        if len(parts) % 2 == 0 and all(key.endswith(":") for key in parts[::2]):
            pairs = list(zip(parts[::2], parts[1::2], strict=True))
        elif match := _KEY_VALUE.fullmatch(parts[0]):
            pairs = [(match[1], f"{separator} ".join(filled([match[2], *parts[1:]])))]
        elif len(parts) == 2:
            pairs = [(parts[0], parts[1])]
        else:
            titles.append(" ".join(parts))
            continue
        for key, value in pairs:
            key = key.strip("#:; \t")
            repeated = details.get(key, value) != value
            details[key] = f"{details[key]}; {value}" if repeated else value
    return details, titles
