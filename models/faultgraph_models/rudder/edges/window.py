"""The size of the time window, from the first valley of the moving-average distance."""

import numpy as np

PAPER_WINDOW = 18
_SMALLEST, _LARGEST = 3, 32
# A valley's far side must rise by this much, or noise would make one.
_RISE = 1.02


def moving_distance(values: np.ndarray, run: np.ndarray, size: int) -> float:
    """The mean absolute distance of each run's moving averages from their own average."""
    sums = np.vstack([np.zeros_like(values[:1]), np.cumsum(values, axis=0)])
    inside_a_run = run[size - 1 :] == run[: len(run) - size + 1]
    averages = ((sums[size:] - sums[:-size]) / size)[inside_a_run]
    _, firsts, counts = np.unique(
        run[size - 1 :][inside_a_run], return_index=True, return_counts=True
    )
    centres = np.add.reduceat(averages, firsts) / counts[:, None]
    return float(np.abs(averages - np.repeat(centres, counts, axis=0)).mean())


def choose_window(values: np.ndarray, run: np.ndarray) -> int:
    """With no valley it is the paper's 18, capped at the length of the usual moment's run."""
    lengths = np.bincount(run)[run]
    usual_length = int(np.median(lengths))
    largest = min(_LARGEST, usual_length // 2 - 1)
    if largest >= _SMALLEST:
        # The same runs at every size, or the curve would step where a short one drops out.
        long = lengths >= 2 * largest
        sizes = range(_SMALLEST - 1, largest + 2)
        curve = [moving_distance(values[long], run[long], size) for size in sizes]
        for index in range(1, len(curve) - 1):
            is_valley = curve[index - 1] > curve[index] < curve[index + 1]
            if is_valley and max(curve[index + 1 : index + 4]) > curve[index] * _RISE:
                return sizes[index]
    return min(PAPER_WINDOW, usual_length)
