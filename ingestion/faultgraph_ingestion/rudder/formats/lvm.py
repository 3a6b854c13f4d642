"""LabVIEW's measurement files. LabVIEW writes a header for each segment of samples."""

import datetime
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.formats.channels import (
    CLOCK,
    Channel,
    Parts,
    Recorded,
    RecordedTable,
    in_rows,
)
from faultgraph_ingestion.tables.files import decode
from faultgraph_ingestion.times import parse_moment
from faultgraph_schema.errors import FaultgraphError, InputError

_X, _COMMENT = "X_Value", "Comment"
_NUMBER = re.compile(r"(?i)\s*(?:[-+]?(?:[\d.,]+(?:e[-+]?\d+)?|inf|nan))?\s*")


def read(recorded: Recorded) -> Parts:
    import lvm_read

    text = decode(recorded.content, recorded.file).replace("\r\n", "\n")
    # LabVIEW writes each number of a column with as many decimals.
    above, last = (re.sub(r"(?<![\d.,])-?\d+", "", row) for row in f"\n{text}".rsplit("\n", 2)[1:])
    if last and len(last) < len(above.rstrip()):
        raise recorded.cut_short("it ends in the middle of a row")
    _check_cells(text, recorded)
    # Not `read`, which keeps a pickle beside the file.
    file = lvm_read.read_str(text.rstrip("\n") + "\n")
    segments = [file[number] for number in range(file["Segments"])]
    first = _start(segments[0], 0) or _moment(file.get("Date"), file.get("Time"))
    tables: list[pd.DataFrame] = []
    for segment in segments:
        rows = in_rows(list(_channels(segment, file, recorded)), recorded)
        if tables and CLOCK in rows and CLOCK in tables[-1]:
            rows[CLOCK] += _delay(tables[-1][CLOCK], rows[CLOCK], first, _start(segment, 0))
        tables.append(rows)
    recorded.check_table(sum(map(len, tables)), len({name for it in tables for name in it}))
    return {"": RecordedTable(pd.concat(tables, ignore_index=True), first)}


def _check_cells(text: str, recorded: Recorded) -> None:
    """The library takes any text for a blank."""
    names: list[str] = []
    separator = "\t"
    for row, line in enumerate(text.split("\n"), 1):
        if line.startswith(_X):
            separator = line[len(_X)]
            names = [name for name in line.split(separator) if name != _COMMENT]
        elif line in ("", separator):
            names = []
        for name, cell in zip(names, line.split(separator), strict=False):
            if cell != name and not _NUMBER.fullmatch(cell):
                problem = f"'{cell[:60]}' isn't a number"
                raise InputError(problem, file=recorded.file, row=row, column=name)


def _channels(
    segment: dict[str, Any], file: dict[str, Any], recorded: Recorded
) -> Iterator[Channel]:
    """A segment's header gives each channel's facts over its column, or over its own X_Value."""
    data, names = segment["data"], segment["Channel names"]
    promised = np.nanmax([0, *segment.get("Samples", [])])
    if len(data) < promised:
        raise recorded.cut_short(f"a segment of {promised:,.0f} samples has {len(data):,}")
    data = np.pad(data, [(0, 0), (0, max(0, len(names) - data.shape[1]))], constant_values=np.nan)
    columns = [n for n, name in enumerate(names) if name and name not in (_X, _COMMENT)]
    if len(columns) != segment["Channels"]:
        raise recorded.refusal(f"counts {segment['Channels']} channels, and names {len(columns)}")
    places = [column - (names[0] == _X) for column in columns]
    zeros, steps = ([_fact(segment, key, place) for place in places] for key in ("X0", "Delta_X"))
    starts = [_start(segment, place) for place in places]
    earliest = min(filter(None, starts), default=None)
    are_alike = len(set(zeros)) == 1 == len(set(steps))
    for n, column in enumerate(columns):
        values, clock = data[:, column], None
        own = [x for x in range(column) if names[x] == _X]
        if own and not np.isnan(data[:, own[-1]]).all() and (are_alike or names.count(_X) > 1):
            clock = data[:, own[-1]]
        elif steps[n]:
            clock = (zeros[n] or 0) + np.arange(len(values)) * steps[n]
        if clock is not None:
            if earliest and (start := starts[n]) and len(set(zeros)) == 1:
                clock = clock + (start - earliest).total_seconds()
            # A slower channel ends early.
            is_timed = ~np.isnan(clock) & (are_alike or ~np.isnan(values))
            if (~is_timed & ~np.isnan(values)).any():
                raise recorded.refusal("has a sample with no time", names[column])
            values, clock = values[is_timed], clock[is_timed]
        yield Channel(names[column], values, _fact(segment, "Y_Unit_Label", places[n]) or "", clock)


def _fact(segment: dict[str, Any], key: str, place: int) -> Any:
    value = next(iter(segment.get(key, [])[place:]), None)
    return None if pd.isna(value) else value


def _start(segment: dict[str, Any], place: int) -> datetime.datetime | None:
    return _moment(_fact(segment, "Date", place), _fact(segment, "Time", place))


def _moment(date: str | None, time: str | None) -> datetime.datetime | None:
    try:
        day = parse_moment(date or "")[0]
        clock = datetime.time.fromisoformat(time or "00:00")
    except (FaultgraphError, ValueError):
        return None
    # LabVIEW writes a day of 1904 where a time is only relative.
    return datetime.datetime.combine(day, clock) if day and day.year > 1970 else None


def _delay(
    before: pd.Series,
    clock: pd.Series,
    first: datetime.datetime | None,
    start: datetime.datetime | None,
) -> float:
    """A segment whose clock starts again is placed by its time of day, or else straight after."""
    stated = (start - first).total_seconds() if start and first else 0
    step = before.diff().median() if len(before) > 1 else 1
    after = before.iloc[-1] - clock.iloc[0]
    return 0 if after < 0 else stated if stated > after else after + step
