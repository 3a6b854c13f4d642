"""A rig table's columns: which belong to which subsystem, and its labels, times and notes."""

import re
import warnings
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from faultgraph_ingestion.tables import Table, read_numbers, split_unit
from faultgraph_ingestion.tables.numbers import MISSING, to_floats
from faultgraph_schema.rudder.moments import UNLABELLED
from faultgraph_schema.rudder.rig import MAX_PARAMETERS, RigDescription, Signals, layout_of
from faultgraph_schema.rudder.verdicts import OWN_WORDS

# "none" and "-" are left out: they could well be the name of the healthy state.
_NO_LABEL = ("na", "n/a", "#n/a", "nan")
# Instruments write 9.9E+37 for a reading that is out of range.
_OVERLOAD = 1e30
_HOUR, _DAY = 3600, 86_400


def match_signals(description: RigDescription, table: Table) -> Signals:
    """Expand the names and patterns. A pattern never takes the label or its like."""
    special = {table.find(name) for name in (*description.bookkeeping, *description.conditions)}
    special |= {c for name in description.conditions for c in _matching(name, table.columns)}
    answers = {table.find(n) for n in (description.label, description.run, description.unit) if n}
    owners: dict[str, str] = {}
    for subsystem, patterns in description.subsystems.items():
        for pattern in patterns:
            if pattern in table.columns or not set(pattern) & set("*?["):
                columns = [table.require(pattern)]
            else:
                columns = _matching(pattern, [c for c in table.columns if c not in special])
            if not columns:
                raise table.error(
                    f"no column matches '{pattern}' of the subsystem '{subsystem}'. "
                    f"The header has: {table.list_columns()}",
                    table.header_row,
                )
            for column in columns:
                table.require(table.repeats.get(column, column))
                if column in answers:
                    raise table.error("is the label, run or unit, not a parameter", column=column)
                if owners.setdefault(column, subsystem) != subsystem:
                    problem = f"belongs to both '{owners[column]}' and '{subsystem}' in rig.toml"
                    raise table.error(problem, column=column)
    signals = {
        subsystem: [column for column, owner in owners.items() if owner == subsystem]
        for subsystem in description.subsystems
    }
    if len(layout_of(description, signals).parameters) > MAX_PARAMETERS:
        raise table.error(f"gives more than the limit of {MAX_PARAMETERS:,} parameters")
    return signals


def _matching(pattern: str, columns: list[str]) -> list[str]:
    """As written or, where that finds nothing, whatever the letter case and the spacing."""

    def loose(text: str) -> str:
        return text.casefold().replace(" ", "_")

    spellings = {column: (column, split_unit(column)[0]) for column in columns}
    exact = [c for c, its in spellings.items() if any(fnmatchcase(it, pattern) for it in its)]
    return exact or [
        c
        for c, its in spellings.items()
        if any(fnmatchcase(loose(it), loose(pattern)) for it in its)
    ]


def find_signals(table: Table, description: RigDescription, signals: Signals) -> dict[str, str]:
    """Some recorders put a file's number in its channels' names: `T11_in`, then `T12_in`.

    Where a pattern finds none of its settled names, it takes those that differ only by a number.
    """
    settled = [name for names in signals.values() for name in names]
    renumbered: dict[str, str] = {}
    for pattern in (it for patterns in description.subsystems.values() for it in patterns):
        names = _matching(pattern, settled) if "*" in pattern or "?" in pattern else []
        if any(table.matching(split_unit(name)[0]) for name in names):
            continue
        found = [column for column in _matching(pattern, table.columns) if column not in settled]
        for name in names:
            alike = [it for it in found if _without_number(it) == _without_number(name)]
            if len(alike) == 1:
                renumbered[name] = alike[0]
    return {name: renumbered.get(name) or find_signal(table, name) for name in settled}


def _without_number(name: str) -> str:
    return re.sub(r"\d+", "#", name, count=1)


def find_signal(table: Table, name: str) -> str:
    """A later file's column for a settled name, unless its header gives another unit."""
    bare, unit = split_unit(name)
    by_pattern = _matching(name, table.columns) if "*" in name else []
    column = (
        by_pattern[0] if len(by_pattern) == 1 else table.find(name, bare) or table.require(name)
    )
    given = split_unit(column)[1]
    if unit and given and unit != given:
        raise table.error(f"is in {given}, but this rig's runs are in {unit}", column=column)
    return column


def read_signal(table: Table, column: str) -> pd.Series:
    values = read_numbers(table, column)
    table.refuse(
        values.abs() >= _OVERLOAD, column, "{} is an overload mark, not a reading; leave it blank"
    )
    return values


def read_labels(table: Table, column: str, healthy: str) -> pd.Series:
    labels = table.text(column)
    labels = labels.mask(labels.str.lower().isin(_NO_LABEL) & (labels != healthy), UNLABELLED)
    # A column of whole numbers with a blank in it comes out of pandas as 100.0.
    if healthy.isdigit() and labels.str.fullmatch(r"(\d+\.0)?").all():
        labels = labels.str.removesuffix(".0")
    plain = labels.str.normalize("NFKC").str.casefold().str.rstrip(".")
    table.refuse(
        (plain == healthy.casefold().rstrip(".")) & (labels != healthy),
        column,
        f"{{}} would count as a fault, since the healthy label is written '{healthy}'",
    )
    table.refuse(labels.isin(OWN_WORDS), column, "{} is the model's own word; use another label")
    return labels


def read_names(table: Table, column: str) -> pd.Series:
    names = table.text(column)
    table.refuse(names == "", column, "is blank, and every row needs one")
    table.refuse(names.str.len() > 200, column, "{} is longer than 200 characters")
    return names


def read_times(table: Table, column: str, runs: pd.Series) -> pd.Series:
    """Numbers, or timestamps in UTC."""
    numbers = to_floats(table.cells[column], table)[0]
    if table.holds_numbers(column):
        table.refuse(~np.isfinite(numbers), column, "is blank, and every row needs one")
        return numbers
    text = read_names(table, column)
    if numbers.notna().mean() > 0.5:
        table.refuse(numbers.isna(), column, "{} isn't a number, as the other times are")
        return numbers
    if text.str.fullmatch(r"\d+:\d\d:\d\d([.,]\d+)?").all():
        seconds = pd.to_timedelta(text.str.replace(",", ".")).dt.total_seconds()
        # A clock that falls back by over half a day has passed midnight.
        seconds += (seconds.diff() < -_DAY / 2).cumsum() * _DAY
        return seconds + _hour_repeated(seconds, runs)
    stamps = _stamps(table, column)
    table.refuse(
        stamps.isna(), column, "{} isn't a number, a time of day or a time like 2025-03-31 14:05:00"
    )
    seconds = (stamps - stamps.min().normalize()).dt.total_seconds()
    return stamps + pd.to_timedelta(_hour_repeated(seconds, runs), unit="s")


def _hour_repeated(seconds: pd.Series, runs: pd.Series) -> pd.Series:
    """An hour for each row after the clocks went back, at night, in a run that is else in order."""
    steps = seconds.groupby(runs).diff()
    is_back = steps < 0
    is_only = is_back & (is_back.groupby(runs).transform("sum") == 1)
    goes_on = (steps + _HOUR).between(0, 2 * steps.groupby(runs).transform("max"), "right")
    at_night = (seconds + _HOUR) % _DAY < 5 * _HOUR
    return (is_only & goes_on & at_night).groupby(runs).cumsum() * _HOUR


def read_dates(table: Table, column: str) -> pd.Series:
    """Timestamps in UTC. A cell may be blank."""
    stamps = _stamps(table, column)
    table.refuse(
        stamps.isna() & (table.text(column) != ""), column, "{} isn't a date like 2025-03-31"
    )
    return stamps


def _stamps(table: Table, column: str) -> pd.Series:
    stamps = pd.to_datetime(table.text(column), format="ISO8601", errors="coerce", utc=True)
    return _local_stamps(table, column) if stamps.isna().all() else stamps


def _local_stamps(table: Table, column: str) -> pd.Series:
    """Dates with the day or the month first, where the column shows which."""
    text = table.text(column)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        forms = {guess_datetime_format(text.iloc[0], dayfirst=first) for first in (True, False)}
    # Nobody writes the month first with points.
    usable = sorted(form for form in forms if form and not form.startswith("%m."))
    readings = [pd.to_datetime(text, format=form, errors="coerce", utc=True) for form in usable]
    whole = [stamps for stamps in readings if stamps.notna().all()]
    if len(whole) == 2:
        problem = "{} could have the day or the month first; write it like 2025-03-31 14:05:00"
        table.refuse(whole[0] != whole[1], column, problem)
    return max(readings, key=pd.Series.count, default=pd.Series(pd.NaT, text.index))


def read_condition(table: Table, column: str) -> pd.Series:
    """Numbers or names, with None in a gap. Each cell stands alone, whatever the file's others."""
    text = table.text(column)
    numbers, ambiguous = to_floats(table.cells[column], table)
    if ambiguous.any():
        read_numbers(table, column)
    values = numbers.astype(object).where(np.isfinite(numbers), text.astype(object))
    return values.mask(text.str.lower().isin(MISSING) & (text.str.lower() != "none"), None)


def read_note(table: Table, column: str) -> pd.Series:
    """A column that is only stored: as numbers where that loses nothing, and otherwise as text."""
    numbers = to_floats(table.cells[column], table)[0]
    if table.holds_numbers(column) and not (numbers.abs() >= 1e15).any():
        return numbers
    text = table.text(column)
    is_code = text.str.contains(r"^0\d|^\d{16}")
    if (np.isfinite(numbers) | (text == "")).all() and not is_code.any():
        return numbers
    return text.mask(text == "")
