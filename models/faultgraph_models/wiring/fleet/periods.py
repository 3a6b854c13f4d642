"""The stretches of a line in which a cause is looked for, and the one in which it held."""

from itertools import combinations

import numpy as np
from scipy.special import xlogy

from faultgraph_schema.wiring.fleet import FEWEST_AIRFRAMES

# How much likelier, as a logarithm, a beginning or an end must make the counts.
_WORTH_A_CHANGE = 3.5


def periods(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each one's start and stop, and its share of the false alarms. The whole line has half."""
    lengths = {round(size * 0.75**step) for step in range(1, 30)}
    fifths = {round(size * fifth / 5) for fifth in range(1, 5)}
    parts = {(size - n, size) for n in lengths} | {(0, n) for n in lengths}
    parts |= set(combinations(sorted(fifths), 2))
    kept = sorted(p for p in parts if FEWEST_AIRFRAMES <= p[1] - p[0] < size)
    start, stop = np.array([(0, size), *kept]).T
    share = np.append(len(kept) or 1, np.ones(len(kept)))
    return start, stop, share / share.sum()


def running(values: np.ndarray) -> np.ndarray:
    """Sums such that `sums[stop] - sums[start]` is a period's."""
    return np.insert(values.cumsum(axis=0), 0, 0, axis=0)


def likeliest_period(observed: np.ndarray, share: np.ndarray) -> slice:
    """Where the rate was raised. It is the whole line, unless the counts show otherwise."""
    start, stop = np.triu_indices(len(observed) + 1, FEWEST_AIRFRAMES)
    seen, due, hit = (
        running(one)[stop] - running(one)[start] for one in (observed, share, observed > 0)
    )
    rest, rest_due = observed.sum() - seen, share.sum() - due
    changes = (start > 0) * 1 + (stop < len(observed))
    fit = xlogy(seen, seen / due.clip(1e-9)) + xlogy(rest, rest / rest_due.clip(1e-9))
    raised = (seen * rest_due >= rest * due) & (hit >= FEWEST_AIRFRAMES) | (changes == 0)
    best = np.where(raised, fit - _WORTH_A_CHANGE * changes, -np.inf).argmax()
    return slice(start[best], stop[best])
