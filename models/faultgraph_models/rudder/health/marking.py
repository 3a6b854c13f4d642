"""Which moments took a run past its limit. This places a verdict, and never changes one."""

import numpy as np

from faultgraph_models.rudder.health.behaviour import (
    ALONE,
    LENGTHS,
    SPREAD,
    STEP,
    TOGETHER,
    Behaviour,
)
from faultgraph_rules.rudder.states import spells

# The log-likelihood that a spell must gain for each start and end, and the most spells sought.
_COST, _ROUNDS = 4.0, 5
# Beside a spell of so many moments, what scores under this share of the run is its background.
_SPELL, _BACKGROUND = 5, 1 / 3


def scores_of_moments(behaviour: Behaviour, limits: np.ndarray, run: np.ndarray) -> np.ndarray:
    """Each moment by itself, where 1 is the limit."""
    return _of_stretches(behaviour, limits, run, len(LENGTHS) - 1)


def marked(behaviour: Behaviour, limits: np.ndarray, run: np.ndarray) -> np.ndarray:
    """The worst spell is marked and taken out, until the rest is within its limits or is slight
    beside it: a day's small offset would otherwise stretch a fault over the whole run."""
    slight = max(_BACKGROUND * (behaviour.distances(run) / limits).max(), 1)
    marks = scores_of_moments(behaviour, limits, run) > 1
    for _ in range(_ROUNDS):
        if marks.all():
            break
        rest = np.flatnonzero(~marks)
        scores = behaviour.distances(run[rest]) / limits
        if scores.max() <= (slight if marks.sum() >= _SPELL else 1):
            break
        found = _worst_spells(behaviour, limits, run[rest], scores)
        marks[rest[found if found.any() else slice(None)]] = True
    return marks


def _of_stretches(
    behaviour: Behaviour, limits: np.ndarray, run: np.ndarray, which: int
) -> np.ndarray:
    own = [[limits[TOGETHER][which]], [limits[ALONE][which]]]
    return (behaviour.of_stretches(run, LENGTHS[which]) / own).max(axis=0)


def _worst_spells(
    behaviour: Behaviour, limits: np.ndarray, run: np.ndarray, scores: np.ndarray
) -> np.ndarray:
    along = run @ behaviour.together.axes
    of_means = np.maximum(scores[TOGETHER], scores[ALONE])
    if of_means.max() > 1:
        which = int(of_means.argmax())
        first = int(_of_stretches(behaviour, limits, run, which).argmax())
        found = np.isin(np.arange(len(run)), range(first, min(first + LENGTHS[which], len(run))))
        # The shift is known better once its spells are.
        for _ in range(4):
            shift = along[found].mean(axis=0)
            better = spells(along @ shift - shift @ shift / 2, _COST)
            found = better if better.any() else found
        return found
    if scores[SPREAD] > 1:
        change = behaviour.change_of_spread(run)
        squares = (along - along.mean(axis=0)) ** 2 / np.exp(behaviour.log_variance[0])
        return spells((squares * -np.expm1(-change) - change).sum(axis=1) / 2, _COST)
    return behaviour.steps(run) > limits[STEP]
