"""A first `rig.toml`, guessed from a table. Whatever the user picks overrules a guess."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.description import described
from faultgraph_ingestion.rudder.formats.channels import CLOCK
from faultgraph_ingestion.tables import Table
from faultgraph_ingestion.tables.numbers import MISSING, to_floats
from faultgraph_schema.graph import labels
from faultgraph_schema.rudder.rig import MAX_SUBSYSTEMS
from faultgraph_schema.rudder.tables import FOUND_COLUMNS
from faultgraph_schema.tables import table as table_with

_USUAL_NAMES = {
    "label": ("fault", "label", "state", "class", "status", "anomaly", "condition", "health"),
    "run": ("run", "run_id", "run_name", "test_id", "recording", "block", "stretch"),
    "unit": ("unit", "unit_id", "serial", "specimen"),
    "time": (
        "time",
        "time_s",
        "timestamp",
        "datetime",
        "t",
        "second",
        "seconds",
        "time_ms",
        "x-axis",
    ),
    "date": ("date",),
}
_HEALTHY = ("healthy", "normal", "nor", "ok", "good", "nominal", "none", "0", "f0")
_NO_LABEL = "# The table has no such label column. Name its own, or label runs as you add them."
_CONDITION = re.compile(
    r"load|speed|rpm|setpoint|setting|mode|altitude|mach|throttle", re.IGNORECASE
)
_COUNTER = re.compile(
    r"(fold|index|id|row|cycle|repetition|sample|changepoint)(_|$)", re.IGNORECASE
)
# A column of so few whole numbers is more likely a setting or another label than a reading.
_FEW, _MOST_SHOWN = 5, 30
# A condition has so many values at most, and they lie this share of its size or range apart.
_MOST_LEVELS, _APART = 12, 0.05


def found_columns(table: Table) -> pd.DataFrame:
    def row(name: str, cells: pd.Series) -> list[Any]:
        if table.holds_numbers(name):
            counts = cells.value_counts()
            shown = counts.index[:_MOST_SHOWN].astype("str").str.removesuffix(".0")
            return [name, bool(len(counts)), len(counts), shown.tolist()]
        given = cells[~cells.str.lower().isin(MISSING)]
        counts = cells[cells != ""].value_counts()
        is_numeric = bool(len(given)) and to_floats(given, table)[0].notna().mean() > 0.9
        return [name, is_numeric, len(counts), counts.index[:_MOST_SHOWN].tolist()]

    rows = [row(name, table.cells[name]) for name in table.columns]
    return table_with(FOUND_COLUMNS, pd.DataFrame(rows, columns=list(FOUND_COLUMNS)))


def draft(table: Table, picked: Mapping[str, Any]) -> str:
    """`picked` has settings as rig.toml names them. An empty one means that there is none."""
    found = found_columns(table).set_index("column")
    guessed = {role: _named(table, names) for role, names in _USUAL_NAMES.items()}
    settings: dict[str, Any] = {**guessed, **picked}
    settings["label"] = settings["label"] or "state"
    if not settings.get("healthy"):
        labels = found["values"].get(settings["label"], [])
        usual = [label for word in _HEALTHY for label in labels if label.casefold() == word]
        settings["healthy"] = [*usual, *labels, "healthy"][0]
    taken = {it for it in settings.values() if isinstance(it, str)}
    numbers = found[found["numeric"] & ~found.index.isin(taken)]
    if "conditions" not in settings:
        labels = table.cells.get(settings["label"])
        settings["conditions"] = [n for n in numbers.index if _is_set(table, n, labels)]
    readings = [
        it.Index
        for it in numbers.itertuples()
        if it.Index not in settings["conditions"]
        and not _COUNTER.match(it.Index)
        and not (1 < it.distinct <= _FEW and _is_whole_numbers(table, it.Index))
    ]
    subsystems = settings.pop("subsystems", None) or _grouped(readings, table)
    settings["target"] = settings.get("target") or max(subsystems, key=lambda s: len(subsystems[s]))
    used = {
        *taken,
        *settings["conditions"],
        *(c for columns in subsystems.values() for c in columns),
    }
    unused = [name for name in found.index if name not in used]
    settings["conditions"] = _for_any_file(settings["conditions"], table)
    lines = [
        "# A draft. Check the healthy label, and group the sensors by the part that they watch.",
        *([] if settings["label"] in found.index else [_NO_LABEL]),
        *(f"{name} = {_toml(value)}" for name, value in settings.items() if value),
        *([f"# Stored, but not learned from: {_toml(unused)}"] if unused else []),
        "\n[subsystems]",
        *(
            f"{_toml(name)} = {_toml(_for_any_file(columns, table))}"
            for name, columns in subsystems.items()
        ),
    ]
    text = "\n".join(lines) + "\n"
    described(text, f"The description of {table.file}")
    return text


def _is_whole_numbers(table: Table, column: str) -> bool:
    """Whole numbers in every row. A slow channel is blank in most."""
    text = table.text(column)
    return len(text) > _FEW and bool(text.str.isdigit().mean() > 0.5)


def _for_any_file(names: Sequence[str], table: Table) -> list[str]:
    """Where every name holds the number in its file's name, the next file's will hold another."""
    numbers = re.findall(r"[1-9]\d*", Path(table.file).stem)
    number = re.compile(rf"(?<=\D)0*{numbers[-1]}(?!\d)" if numbers else "$^")
    is_numbered = all(number.search(name) for name in table.columns if name != CLOCK)
    return [number.sub("*", name, count=1) if is_numbered else name for name in names]


def _is_set(table: Table, column: str, labels: pd.Series | None) -> bool:
    """Whether it takes a few set values. One that jitters about them needs a condition's name,
    since the sensors that follow a condition jitter about a few values too."""
    values = to_floats(table.cells[column], table)[0].dropna()
    distinct, most = np.unique(values), min(_MOST_LEVELS, len(values) // 2)
    if _COUNTER.match(column) or not len(distinct):
        return False
    if _CONDITION.search(column):
        span = np.ptp(distinct)
        levels = np.split(distinct, np.flatnonzero(np.diff(distinct) > _APART * span) + 1)
        is_tight = len(levels) <= most and max(map(np.ptp, levels)) <= _APART * span / 5
        return len(distinct) <= most or is_tight
    if not 1 < len(distinct) <= most:
        return False
    # A column that the label settles would give the answer away.
    is_label = labels is not None and values.groupby(labels).nunique().max() == 1
    # A coarse sensor has few values too, but it flickers between near ones.
    is_apart = np.diff(distinct).min() > _APART * np.abs(distinct).max() and distinct.min() > 1
    return not is_label and (is_apart or (values.diff() == 0).mean() > 0.9)


def _toml(value: Any) -> str:
    """JSON's strings and lists of strings are TOML's too."""
    return json.dumps(value, ensure_ascii=False)


def _named(table: Table, names: Sequence[str]) -> str | None:
    return next((column for name in names for column in table.matching(name)), None)


def _grouped(columns: list[str], table: Table) -> dict[str, list[str]]:
    """By the first word of their names or, where that gives too few or too many, all in one."""
    if not columns:
        raise table.error("has no column of readings")
    groups: dict[str, list[str]] = {}
    for column in columns:
        word = re.match(r"[^\W\d_]+", column)
        name = word[0] if word else "other"
        groups.setdefault(name.lower() if name in labels() else name, []).append(column)
    if 2 <= len(groups) <= MAX_SUBSYSTEMS:
        return groups
    return {"sensors": columns}
