"""Operating conditions, such as load, as the one-hot vector c."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

# A number with more values than this varies freely, and is cut into bands.
_MOST_LEVELS = 12
_BANDS = 6
_MOST_NAMES = 50
# How far from what training saw, as a share of its range, a number may be and still be known.
_TOLERANCE = 0.05


@dataclass(frozen=True)
class NamedCondition:
    names: list[str]

    def __len__(self) -> int:
        return len(self.names)

    def level(self, column: pd.Series) -> np.ndarray:
        return pd.Index(self.names).get_indexer(column.astype("str"))

    def is_new(self, column: pd.Series) -> np.ndarray:
        return column.notna().to_numpy() & (self.level(column) < 0)


@dataclass(frozen=True)
class NumericCondition:
    centres: np.ndarray
    # Values that stand for all that training saw.
    seen: np.ndarray
    tolerance: float

    def __len__(self) -> int:
        return len(self.centres)

    def level(self, column: pd.Series) -> np.ndarray:
        numbers = _numbers(column)
        return np.where(np.isnan(numbers), -1, _nearest(self.centres, numbers))

    def is_new(self, column: pd.Series) -> np.ndarray:
        numbers = _numbers(column)
        is_near = np.abs(self.seen[_nearest(self.seen, numbers)] - numbers) <= self.tolerance
        return column.notna().to_numpy() & ~is_near


def _numbers(column: pd.Series) -> np.ndarray:
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _nearest(ordered: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, numbers)


def _fit_condition(column: pd.Series) -> NamedCondition | NumericCondition:
    numbers = _numbers(column.dropna())
    if not len(numbers) or np.isnan(numbers).any():
        commonest = column.dropna().astype("str").value_counts().index[:_MOST_NAMES]
        return NamedCondition(sorted(commonest))
    seen = centres = np.unique(numbers)
    span = np.ptp(seen) or abs(seen[0])
    if len(seen) > _MOST_LEVELS:
        centres = np.unique(np.quantile(numbers, (np.arange(_BANDS) + 0.5) / _BANDS))
        step = span * _TOLERANCE / 5
        seen = np.unique(np.round(seen / step)) * step
    return NumericCondition(centres, seen, float(span * _TOLERANCE))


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

    def is_new(self, conditions: np.ndarray) -> np.ndarray:
        """[moments, conditions]: True for a value that training never saw."""
        new = np.zeros(conditions.shape, bool)
        for index, condition in enumerate(self.columns):
            new[:, index] = condition.is_new(pd.Series(conditions[:, index], dtype=object))
        return new
