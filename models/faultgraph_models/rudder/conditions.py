"""Operating conditions, such as load, as the one-hot vector c and as smooth curves."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.polynomial.chebyshev import chebvander

# A number with more values than this varies freely, and is cut into bands.
_MOST_LEVELS = 12
_BANDS = 6
_MOST_NAMES = 50
# Its curve gains a degree for so many distinct values, within these.
_VALUES_A_DEGREE, _DEGREES = 15, (2, 6)
# How far beyond what training saw, as a share of its range, a number may be and still be known.
_TOLERANCE = 0.05
# Or in its usual steps from one moment to the next, if that is more.
_JITTERS = 3


@dataclass(frozen=True)
class NamedCondition:
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    def level(self, column: pd.Series) -> np.ndarray:
        return pd.Index(self.names).get_indexer(column.astype("str"))

    def is_new(self, column: pd.Series) -> np.ndarray:
        return column.notna().to_numpy() & (self.level(column) < 0)

    def curves(self, column: pd.Series) -> np.ndarray:
        return self.level(column)[:, None] == np.arange(len(self))


@dataclass(frozen=True)
class NumericCondition:
    centres: np.ndarray
    # The least and the most that training saw.
    low: float
    high: float
    tolerance: float
    # Of its curve, where it varies freely. 0 where it is set to a few levels.
    degree: int

    def __len__(self) -> int:
        return len(self.centres)

    def level(self, column: pd.Series) -> np.ndarray:
        numbers = numbers_in(column)
        return np.where(np.isnan(numbers), -1, _nearest(self.centres, numbers))

    def is_new(self, column: pd.Series) -> np.ndarray:
        numbers = numbers_in(column)
        is_known = (numbers >= self.low - self.tolerance) & (numbers <= self.high + self.tolerance)
        return column.notna().to_numpy() & ~is_known

    def curves(self, column: pd.Series) -> np.ndarray:
        """A polynomial's terms, or straight lines from level to level. 0 where it is blank."""
        numbers = numbers_in(column)
        half = max(self.high - self.low, self.tolerance / _TOLERANCE) / 2 or 1
        place = (numbers - (self.low + self.high) / 2) / half
        if self.degree:
            return np.nan_to_num(chebvander(place.clip(-2, 2), self.degree)[:, 1:])
        peaks = [np.interp(numbers, self.centres, level) for level in np.eye(len(self))]
        # The slope is the cheaper to fit, so it stands in for a level that some runs lack.
        return np.nan_to_num(np.column_stack([*peaks, 10 * place]))


def numbers_in(column: pd.Series) -> np.ndarray:
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _nearest(ordered: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, numbers)


def _fit_condition(column: pd.Series) -> NamedCondition | NumericCondition:
    numbers = numbers_in(column.dropna())
    if not len(numbers) or np.isnan(numbers).any():
        commonest = column.dropna().astype("str").value_counts().index[:_MOST_NAMES]
        return NamedCondition(sorted(commonest))
    seen = centres = np.unique(numbers)
    size = float(np.abs(seen).max())
    # One setting that only jitters has no range to speak of, so its size stands in.
    span = np.ptp(seen) if np.ptp(seen) > 2 * _TOLERANCE * size else size
    tolerance, degree = span * _TOLERANCE, 0
    if len(seen) > _MOST_LEVELS:
        tolerance = max(tolerance, min(_JITTERS * np.median(np.abs(np.diff(numbers))), span / 5))
        levels = np.split(seen, np.flatnonzero(np.diff(seen) > span * _TOLERANCE) + 1)
        if len(levels) <= _MOST_LEVELS and max(map(np.ptp, levels)) <= 3 * span * _TOLERANCE:
            centres = np.array([np.median(level) for level in levels])
        else:
            centres = np.unique(np.quantile(numbers, (np.arange(_BANDS) + 0.5) / _BANDS))
            degree = int(np.clip(len(seen) // _VALUES_A_DEGREE, *_DEGREES))
    elif len(seen) > 1:
        tolerance = min(tolerance, np.ptp(seen) * _TOLERANCE) if _are_set(numbers) else tolerance
    return NumericCondition(centres, float(seen[0]), float(seen[-1]), float(tolerance), degree)


def _are_set(numbers: np.ndarray) -> bool:
    """Settings hold still from one moment to the next, where a measured value jitters."""
    return bool(np.mean(np.diff(numbers) == 0) >= 0.5)


@dataclass(frozen=True)
class Conditions:
    columns: list[NamedCondition | NumericCondition]

    @classmethod
    def fit(cls, conditions: np.ndarray) -> "Conditions":
        return cls([_fit_condition(pd.Series(column, dtype=object)) for column in conditions.T])

    def one_hot(self, conditions: np.ndarray) -> np.ndarray:
        """[moments, levels]. With no condition column, c is the constant 1."""
        parts = [
            condition.level(pd.Series(column, dtype=object))[:, None] == np.arange(len(condition))
            for condition, column in zip(self.columns, conditions.T, strict=True)
        ]
        return np.hstack(parts or [np.ones((len(conditions), 1))]).astype(float)

    def design(self, conditions: np.ndarray) -> np.ndarray:
        """[moments, terms], on which the healthy level is regressed."""
        parts = [
            condition.curves(pd.Series(column, dtype=object))
            for condition, column in zip(self.columns, conditions.T, strict=True)
        ]
        return np.hstack(parts or [np.ones((len(conditions), 1))]).astype(float)

    def is_new(self, conditions: np.ndarray) -> np.ndarray:
        """[moments, conditions]: True for a name or a number beyond those of training."""
        new = np.zeros(conditions.shape, bool)
        for index, condition in enumerate(self.columns):
            new[:, index] = condition.is_new(pd.Series(conditions[:, index], dtype=object))
        return new
