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
# A setting may be a label, a name or a condition, so each row shows it, up to so many characters
# for one and so many bytes for all. Past that it is given once, in the first row.
_LONGEST_NAME, _REPEATED_BYTES = 200, 20 * limits.MEGABYTE
# Samples share a row if they are less than this share of a step apart.
_JITTER = 0.25


@dataclass(frozen=True)
class Recorded:
    content: bytes
    file: str
    # What the user calls the columns of a matrix.
    names: Sequence[str] = ()
    # Its values come out of `content`, so they are held to what a file of that size may unpack to.
    is_packed: bool = True

    def refusal(self, problem: str, channel: str | None = None) -> InputError:
        return InputError(problem, file=self.file, column=channel)

    def cut_short(self, sign: str) -> InputError:
        return self.refusal(f"is cut short: {sign}. Copy it again once it is written whole")

    def check_bytes(self, size: int, limit: int = limits.MAX_TABLE_BYTES) -> None:
        if self.is_packed and size > (most := unpacked_limit(len(self.content), limit)):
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
    return {"": named_apart(groups, joint)}


def named_apart(groups: Mapping[str, list[Channel]], joint: str) -> list[Channel]:
    """All the channels, with its group's name before each whose own name another has too."""
    counts = Counter(it.name for group in groups.values() for it in group)
    return [
        replace(it, name=f"{name}{joint}{it.name}") if counts[it.name] > 1 and name else it
        for name, group in groups.items()
        for it in group
    ]


def in_rows(channels: Sequence[Channel], recorded: Recorded) -> pd.DataFrame:
    """Channels share a row where their clocks agree. One that is read less often has blanks."""
    for name, count in Counter(it.name for it in channels).items():
        if count > 1:
            raise recorded.refusal("two channels have this name; rename one", name)
    longest = max((len(it.values) for it in channels if it.values.ndim), default=1)
    channels = [_as_setting(it, longest) for it in channels]
    sampled = [it for it in channels if it.values.ndim]
    recorded.check_table(longest, len(sampled))
    clocks = [it.clock for it in sampled if it.clock is not None]
    columns: dict[str, object]
    if all(_agree(clock, clocks[0]) for clock in clocks):
        for it in (it for it in sampled if len(it.values) != longest):
            problem = f"has {len(it.values):,} values where another has {longest:,}"
            raise recorded.refusal(f"{problem}, and no clock lines them up", it.name)
        clock = clocks[0] if clocks else None
        columns = {it.header: it.values for it in sampled}
    else:
        clock, columns = _on_all_clocks(sampled, recorded)
    count = longest if clock is None else len(clock)
    check_size(count, len(channels), recorded.file)
    columns |= _settings([it for it in channels if not it.values.ndim], count)
    rows = pd.DataFrame({it.header: columns[it.header] for it in channels}, range(count))
    has_own = any(it.name.lower() == CLOCK for it in channels)
    return rows if clock is None or has_own else rows.assign(**{CLOCK: clock})


def _settings(settings: list[Channel], rows: int) -> dict[str, object]:
    columns: dict[str, object] = {}
    spent = 0
    for setting in settings:
        value = setting.values.item()
        size = len(value) if isinstance(value, str | bytes) else BYTES_PER_VALUE
        is_repeated = size <= _LONGEST_NAME and spent + size * rows <= _REPEATED_BYTES
        spent += size * rows if is_repeated else 0
        columns[setting.header] = value if is_repeated else pd.Series([value])
    return columns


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
    """The clock of the longest channel, with the times of the others that fall between its own."""
    times, clock, finest = {}, np.empty(0), np.inf
    for it in sorted(channels, key=lambda it: -len(it.values)):
        if it.clock is None:
            raise recorded.refusal("has no clock, and the others' clocks differ", it.name)
        own = it.clock.round(9)
        if not (np.diff(own) > 0).all():
            raise recorded.refusal("its clock doesn't always move forward", it.name)
        finest = min(finest, np.median(np.diff(own)) if len(own) > 1 else np.inf)
        times[it.name] = _snapped(own, clock, _JITTER * finest if finest < np.inf else 0)
        clock = np.union1d(clock, times[it.name])
        recorded.check_table(len(clock), len(channels))
    return clock, {
        it.header: pd.Series(it.values, clock.searchsorted(times[it.name])) for it in channels
    }


def _snapped(times: np.ndarray, clock: np.ndarray, tolerance: float) -> np.ndarray:
    """Each time, or the clock's where that is as good as the same. No two may come to one row."""
    nearest = pd.Index(clock).get_indexer(times, method="nearest", tolerance=tolerance)
    snapped = np.where(nearest < 0, times, np.append(clock, np.nan)[nearest])
    return snapped if (np.diff(snapped) > 0).all() else times


def as_text(values: np.ndarray) -> np.ndarray:
    """Bytes as text. As objects, each text takes its own length, and not that of the longest."""
    if not (values.size and isinstance(values.flat[0], bytes)):
        return values
    texts = [text.decode(errors="replace") for text in values.ravel().tolist()]
    return np.array(texts, dtype=object).reshape(values.shape)


def blanked(values: np.ndarray, is_blank: np.ndarray) -> np.ndarray:
    """The values, with no value where the recorder says that it has none."""
    if not is_blank.any():
        return values
    return np.where(
        is_blank, np.nan, values if values.dtype.kind in "biuf" else values.astype(object)
    )
