"""Where each parameter lies when the rig is healthy, under each operating condition."""

from dataclasses import dataclass

import numpy as np

_QUANTILES = (0.01, 0.5, 0.99)
_FEWEST_MOMENTS = 10


@dataclass(frozen=True)
class HealthyRange:
    # [conditions, levels]: the one-hot conditions that have enough healthy moments.
    conditions: np.ndarray
    # [conditions + 1, 3, parameters], standardised. The last is over all conditions.
    quantiles: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, condition: np.ndarray) -> "HealthyRange":
        distinct, cell, counts = np.unique(
            condition, axis=0, return_inverse=True, return_counts=True
        )
        common = np.flatnonzero(counts >= _FEWEST_MOMENTS)
        parts = [*(values[cell == number] for number in common), values]
        return cls(distinct[common], np.stack([np.quantile(p, _QUANTILES, axis=0) for p in parts]))

    def under(self, condition: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The low end, the median and the high end, each [moments, parameters]."""
        cell = np.full(len(condition), -1)
        for number, known in enumerate(self.conditions):
            cell[(condition == known).all(axis=1)] = number
        low, median, high = self.quantiles[cell].transpose(1, 0, 2)
        return low, median, high

    def deviation(self, values: np.ndarray, condition: np.ndarray) -> np.ndarray:
        """The distance from the median, in halves of the healthy range."""
        low, median, high = self.under(condition)
        return np.abs(values - median) / np.maximum((high - low) / 2, 1e-3)
