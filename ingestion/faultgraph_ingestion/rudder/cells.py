"""The columns of a rig's table that aren't parameters: labels, times, conditions and notes."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from faultgraph_ingestion.tables import Table, read_numbers
from faultgraph_ingestion.tables.numbers import MISSING, to_floats
from faultgraph_schema.rudder.moments import UNLABELLED
from faultgraph_schema.rudder.verdicts import OWN_WORDS

# "none" and "-" are left out: they could well be the name of the healthy state.
_NO_LABEL = ("na", "n/a", "#n/a", "nan")
# Instruments write 9.9E+37 for a reading that is out of range.
_OVERLOAD = 1e30
_HOUR, _DAY = 3600, 86_400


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
