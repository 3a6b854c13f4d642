"""A recorder's channels, and how they come to share the rows of one table."""

import datetime
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.files import check_size, too_large, unpacked_limit
from faultgraph_schema import limits
from faultgraph_schema.errors import InputError

# The column for the clock that a format keeps beside its channels, in seconds.
CLOCK = "time"
BYTES_PER_VALUE = 8
# A setting, such as a calibration's coefficients, has no more values than this.
_MOST_SETTINGS = 16


@dataclass(frozen=True)
class Recorded:
    content: bytes
    file: str
    # What the user calls the columns of a matrix.
    names: Sequence[str] = ()

    def refusal(self, problem: str, channel: str | None = None) -> InputError:
        return InputError(problem, file=self.file, column=channel)

    def cut_short(self, sign: str) -> InputError:
        return self.refusal(f"is cut short: {sign}. Copy it again once it is written whole")

    def check_bytes(self, size: int, limit: int = limits.MAX_TABLE_BYTES) -> None:
        if size > (most := unpacked_limit(len(self.content), limit)):
            raise too_large(self.file, most, packed=True)

    def check_table(self, rows: int, columns: int) -> None:
        check_size(rows, columns, self.file)
        self.check_bytes(rows * columns * BYTES_PER_VALUE)


@dataclass(frozen=True, eq=False)
class Channel:
    name: str
    # With no dimension, it is one value that holds for every row.
    values: np.ndarray
    unit: str = ""
    # Each sample's time, in seconds from one start for all channels.
    clock: np.ndarray | None = None

    @property
    def header(self) -> str:
        unit = self.unit.translate(str.maketrans("", "", "()[]")).strip()
        return f"{self.name} ({unit})" if unit and not self.name.endswith((")", "]")) else self.name


@dataclass(frozen=True, eq=False)
class RecordedTable:
    rows: pd.DataFrame
    date: datetime.datetime | None = None


Parts = dict[str, RecordedTable]


def runs_or_one(groups: Mapping[str, list[Channel]], joint: str) -> dict[str, list[Channel]]:
    """Groups with the same channels are runs. Otherwise they are parts of one."""
    if len({frozenset(it.name for it in group) for group in groups.values()}) == 1:
        return dict(groups)
    counts = Counter(it.name for group in groups.values() for it in group)
    named = [
        replace(it, name=f"{name}{joint}{it.name}") if counts[it.name] > 1 and name else it
        for name, group in groups.items()
        for it in group
    ]
    return {"": named}


def in_rows(channels: Sequence[Channel], recorded: Recorded) -> pd.DataFrame:
    """Channels share a row where their clocks agree. One that is read less often has blanks."""
    for name, count in Counter(it.name for it in channels).items():
        if count > 1:
            raise recorded.refusal("two channels have this name; rename one", name)
    longest = max((len(it.values) for it in channels if it.values.ndim), default=1)
    channels = [_as_setting(it, longest) for it in channels]
    sampled = [it for it in channels if it.values.ndim]
    recorded.check_table(longest, len(channels))
    clocks = [it.clock for it in sampled if it.clock is not None]
    if all(_agree(clock, clocks[0]) for clock in clocks):
        for it in (it for it in sampled if len(it.values) != longest):
            problem = f"has {len(it.values):,} values where another has {longest:,}"
            raise recorded.refusal(f"{problem}, and no clock lines them up", it.name)
        clock = clocks[0] if clocks else None
        columns = {it.header: it.values if it.values.ndim else it.values.item() for it in channels}
    else:
        clock, columns = _on_all_clocks(channels, recorded)
    rows = pd.DataFrame(columns, range(longest if clock is None else len(clock)))
    has_own = any(it.name.lower() == CLOCK for it in channels)
    return rows if clock is None or has_own else rows.assign(**{CLOCK: clock})


def _as_setting(channel: Channel, longest: int) -> Channel:
    values = channel.values
    if channel.clock is not None or not values.ndim or len(values) == longest:
        return channel
    if len(values) > max(1, min(_MOST_SETTINGS, longest // 10)):
        return channel
    return replace(
        channel, values=np.array(values[0] if len(values) == 1 else str(values.tolist()))
    )


def _agree(one: np.ndarray, other: np.ndarray) -> bool:
    """A recorder that reads its channels in turn takes less than one step to do so."""
    if len(one) != len(other):
        return False
    step = np.median(np.diff(other)) if len(other) > 1 else 0
    return bool(np.abs(one - other).max(initial=0) <= 0.9 * step)


def _on_all_clocks(
    channels: Sequence[Channel], recorded: Recorded
) -> tuple[np.ndarray, dict[str, object]]:
    times = {}
    for it in (it for it in channels if it.values.ndim):
        if it.clock is None:
            raise recorded.refusal("has no clock, and the others' clocks differ", it.name)
        times[it.name] = it.clock.round(9)
        if not (np.diff(times[it.name]) > 0).all():
            raise recorded.refusal("its clock doesn't always move forward", it.name)
    clock = np.unique(np.concatenate(list(times.values())))
    recorded.check_table(len(clock), len(channels))
    return clock, {
        it.header: pd.Series(it.values, clock.searchsorted(times[it.name]))
        if it.values.ndim
        else it.values.item()
        for it in channels
    }
