"""One run of a rig as read from a file, and what a user may say of it where the file doesn't."""

import datetime
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.rudder.moments import Moments, as_numbers
from faultgraph_schema.rudder.rig import Layout, check_name


@dataclass(frozen=True, eq=False)
class Recording:
    """Every table and list here has one row for each moment, in time order."""

    name: str
    file: str
    unit: str | None
    # In the layout's order, with NaN in a gap.
    parameters: pd.DataFrame
    conditions: pd.DataFrame
    labels: list[str]
    times: list[float | str | None]
    # The file's rows that make up each moment, as an editor numbers them: one, or a cycle's.
    rows: list[list[int]]
    # Columns that are stored but are never features. For a cycle, its raw signals too.
    other: pd.DataFrame
    date: datetime.datetime | None = None

    def __len__(self) -> int:
        return len(self.parameters)

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same measurements, whatever the file's format, labels and notes."""
        return self.fingerprint_until(len(self))

    def fingerprint_until(self, moments: int) -> str:
        values = np.nan_to_num(self.parameters[:moments].to_numpy("<f4") + 0.0, nan=np.inf)
        conditions = self.conditions[:moments].to_csv(
            index=False, header=False, lineterminator="\n"
        )
        return hashlib.sha256(values.tobytes() + conditions.encode()).hexdigest()[:32]


def moments_of(recordings: Sequence[Recording], layout: Layout) -> Moments:
    """For using the models with no store."""
    lengths = [len(recording) for recording in recordings]
    units = [recording.unit or "" for recording in recordings]
    return Moments(
        layout,
        np.vstack([recording.parameters.to_numpy(float) for recording in recordings]),
        np.vstack([recording.conditions.to_numpy(object) for recording in recordings]),
        np.array([label for recording in recordings for label in recording.labels], object),
        np.concatenate([np.arange(length) == 0 for length in lengths]),
        np.repeat([recording.fingerprint for recording in recordings], lengths),
        np.repeat(units, lengths) if all(units) else None,
        as_numbers([time for recording in recordings for time in recording.times]),
        np.array([len(rows) for recording in recordings for rows in recording.rows]),
        np.repeat(as_numbers([recording.date for recording in recordings]), lengths),
    )


@dataclass(frozen=True)
class RecordingOptions:
    """What a user says of runs, where their files don't."""

    # Names a file's run, or prefixes its runs.
    name: str | None = None
    label: str | None = None
    # The label is the name of the folder that each file lies in.
    label_from_folder: bool = False
    unit: str | None = None
    # Like 2025-03-31, or 2025-03-31 14:05.
    date: str | datetime.date | None = None
    # For a table with no header row, or a MAT file's matrix.
    columns: Sequence[str] = ()
    # A folder's files are one run, each with some of its columns.
    side_by_side: bool = False

    def __post_init__(self) -> None:
        for what, text in (
            ("A run's name", self.name),
            ("A label", self.label),
            ("A unit", self.unit),
        ):
            if text is not None:
                check_name(text, what)
        if self.label and self.label_from_folder:
            raise FaultgraphError("Give a label, or take labels from folders, but not both.")
        if self.date is not None:
            date_of(self.date)


def date_of(given: str | datetime.date) -> datetime.datetime:
    """With no zone it is taken as UTC, as a file's times are."""
    try:
        date = datetime.datetime.fromisoformat(str(given))
    except ValueError:
        advice = Remedy("Write it like 2025-03-31 or 2025-03-31 14:05", "date")
        raise FaultgraphError(f"'{given}' isn't a date.", advice) from None
    return date.astimezone(datetime.UTC) if date.tzinfo else date.replace(tzinfo=datetime.UTC)
