"""A rig's moments as arrays: what the store hands to the models."""

from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import BETWEEN_FAULTS, UNKNOWN, Layout

UNLABELLED = ""

# For each subsystem beside the target, PyG's `edge_index` of its meta-path among the moments.
MetaPaths = dict[str, np.ndarray]


def starts_of(runs: Sequence[Sized]) -> list[int]:
    """Where each run begins, when their moments are numbered in a row."""
    return [0, *accumulate(map(len, runs))][:-1]


@dataclass(frozen=True, eq=False)
class Moments:
    """One row for each moment, run after run, and each run in time order."""

    layout: Layout
    # [moments, parameters], NaN in a gap.
    values: np.ndarray
    # [moments, conditions] of objects: a number, a text or None.
    conditions: np.ndarray
    labels: np.ndarray
    # True at each run's first moment.
    starts: np.ndarray
    # What validation keeps whole. Runs with the very same measurements are one group.
    groups: np.ndarray
    # The specimen that each moment tested, where every run names one.
    units: np.ndarray | None = None
    # [moments], or None where they aren't known: each one's time, or NaN; how many samples it sums
    # up; and its run's date in seconds, or NaN.
    times: np.ndarray | None = None
    samples: np.ndarray | None = None
    dates: np.ndarray | None = None
    # [moments]: whether its label is a confirmation's.
    is_confirmed: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def run(self) -> np.ndarray:
        """The number of each moment's run, from 0."""
        return np.cumsum(self.starts) - 1

    @cached_property
    def position(self) -> np.ndarray:
        """How many moments of its run come before each moment."""
        return np.arange(len(self)) - np.flatnonzero(self.starts)[self.run]

    @property
    def labelled(self) -> np.ndarray:
        return self.labels != UNLABELLED

    def labelled_only(self, keep: np.ndarray) -> "Moments":
        """The same moments, with the labels outside a mask hidden."""
        return replace(self, labels=np.where(keep, self.labels, UNLABELLED))

    def of_label(self, column: str) -> "Moments":
        """The same moments, with the states of just one of several labels."""

        def state(label: str) -> str:
            its = (it for it in label.split(BETWEEN_FAULTS) if it.startswith(f"{column}="))
            found = next(its, label and self.layout.healthy)
            return UNLABELLED if found == f"{column}={UNKNOWN}" else found

        if not column:
            return self
        return replace(self, labels=np.array([*map(state, self.labels)], object))

    def take(self, keep: np.ndarray) -> "Moments":
        """The moments that a mask keeps. A run is split where moments are left out of it."""
        after_a_cut = np.concatenate([[True], ~keep[:-1]])
        beside = self.units, self.times, self.samples, self.dates, self.is_confirmed
        return Moments(
            self.layout,
            self.values[keep],
            self.conditions[keep],
            self.labels[keep],
            (self.starts | after_a_cut)[keep],
            self.groups[keep],
            *(None if known is None else known[keep] for known in beside),
        )


def by_run(values: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    """An array with a row for each moment, cut into its runs."""
    return np.split(values, np.flatnonzero(starts)[1:])


def as_numbers(times: Sequence[object]) -> np.ndarray:
    """Times or dates, with NaN for a blank. A time of day counts in seconds."""
    given = pd.Series(times, dtype=object)
    numbers = pd.to_numeric(given, errors="coerce").astype(float)
    if (is_clock := numbers.isna() & given.notna()).any():
        clock = pd.to_datetime(given[is_clock], utc=True, format="ISO8601")
        numbers[is_clock] = (clock - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return numbers.to_numpy()
