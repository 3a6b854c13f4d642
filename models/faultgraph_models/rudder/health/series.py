"""Looking along runs, for arrays [moments, columns]. Nothing here reaches into another run."""

import numpy as np

_CELLS_AT_ONCE = 2_000_000


def running_median(
    values: np.ndarray, position: np.ndarray, span: int, stride: int = 1
) -> np.ndarray:
    """Of each moment and every `stride`-th one before it, `span` in all."""
    medians = np.empty_like(values)
    for rows in np.array_split(np.arange(len(values)), values.size // _CELLS_AT_ONCE + 1):
        count, place = np.minimum(position[rows] // stride + 1, span), np.arange(len(rows))
        recent = np.stack(
            [
                np.where((count > lag)[:, None], values[np.maximum(rows - lag * stride, 0)], np.inf)
                for lag in range(span)
            ]
        )
        recent.sort(axis=0)
        medians[rows] = (recent[(count - 1) // 2, place] + recent[count // 2, place]) / 2
    return medians


def streaks(goes_on: np.ndarray) -> np.ndarray:
    """The length of the streak that each cell is in. `goes_on` joins a cell to the one above."""
    streak = np.cumsum(~goes_on.T.ravel())
    return np.bincount(streak)[streak].reshape(goes_on.T.shape).T


def repeats(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where a value is the very same as one moment before."""
    return (values == np.roll(values, 1, axis=0)) & ~starts[:, None]


def by_run(values: np.ndarray, starts: np.ndarray) -> list[np.ndarray]:
    return np.split(values, np.flatnonzero(starts)[1:])


def beyond(values: np.ndarray, allowance: np.ndarray | float) -> np.ndarray:
    """What is left of each value once it has been moved towards 0 by the allowance."""
    return values - np.clip(values, -allowance, allowance)
