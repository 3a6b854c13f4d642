"""The limit on a run's score, for a stated rate of false alarms."""

import numpy as np

# Past the highest score seen, the rate is taken to fall 32 times for each doubling of the limit.
_TAIL = 5


def supported_rate(runs: int) -> float:
    """A new healthy run scores higher than all of 19 others one time in 20."""
    return 1 / (runs + 1)


def limit_for(scores: np.ndarray, rate: float) -> np.ndarray:
    """The conformal limit, from the scores [runs, ...] of healthy runs that were held out.

    With too few runs for the rate, it lies beyond the highest score, by an assumption.
    """
    beyond = max(supported_rate(len(scores)) / rate, 1) ** (1 / _TAIL)
    return np.quantile(scores, 1 - rate, axis=0, method="weibull") * beyond
