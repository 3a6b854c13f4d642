"""Looking along runs, for arrays [moments, columns]. Nothing here reaches into another run."""

import numpy as np


def by_run(values: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    return np.split(values, np.flatnonzero(starts)[1:])


def stretch_means(run: np.ndarray, length: int) -> np.ndarray:
    """The mean of every stretch of so many moments in one run."""
    sums = np.vstack([np.zeros_like(run[:1]), np.cumsum(run, axis=0)])
    return (sums[length:] - sums[:-length]) / length


def streaks(goes_on: np.ndarray) -> np.ndarray:
    """The length of the streak that each cell is in. `goes_on` joins a cell to the one above."""
    streak = np.cumsum(~goes_on.T.ravel())
    return np.bincount(streak)[streak].reshape(goes_on.T.shape).T


def repeats(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where a value is the very same as one moment before."""
    return (values == np.roll(values, 1, axis=0)) & ~starts[:, None]
