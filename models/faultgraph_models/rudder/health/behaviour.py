"""Healthy behaviour, and how far a moment is from it: in range, in relation, and in time."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.health.drift import Drift
from faultgraph_models.rudder.health.relations import Relations
from faultgraph_models.rudder.health.series import beyond, running_median

# Residuals are judged as a running median of so many moments.
SPAN = 5
# A lasting residual is a median of such medians. So many moments must lie before it.
SETTLED = SPAN * SPAN - 1
_WORST = 4
# How many half bands out a running median must lie to be marked, and a single reading.
_OUTSIDE, _SPIKE = 1.25, 1.75
# How many residuals' worth of belief there is that the rig as a whole is as usual.
_PRIOR = 10


@dataclass(frozen=True)
class Departure:
    """How far each moment is from healthy. In every array, 1 is the limit."""

    # [moments].
    distance: np.ndarray
    # [moments, parameters]: from its healthy band or its own past, and from its partners.
    alone: np.ndarray
    related: np.ndarray


@dataclass(frozen=True)
class Behaviour:
    relations: Relations
    drift: Drift
    # For each parameter: half the width of its healthy band, its spread between held-out runs,
    band: np.ndarray
    spread: np.ndarray
    # and the spread of its two residuals there.
    few_spread: np.ndarray
    all_spread: np.ndarray
    # The lasting residual from its partners that it may have. Infinite where runs were too short.
    lasting_limit: np.ndarray
    # The limit of a moment's four worst residuals of each kind. Infinite with no relations.
    few_limit: float
    all_limit: float
    # The strain that one held-out healthy moment in twenty has. Its distance is one half.
    usual_strain: float

    def offsets(self, values: np.ndarray, design: np.ndarray) -> np.ndarray:
        return values - self.relations.expected(design)

    def departure(
        self, offsets: np.ndarray, position: np.ndarray, dead: np.ndarray, recent: np.ndarray
    ) -> Departure:
        """Readings that are `dead` say nothing, and nor do the relations that they are in.

        `recent` is how many moments before each may be averaged with it.
        """
        allowance = self.drift.allowance(position)
        offsets = np.where(dead, 0, offsets)

        def residuals(matrix: np.ndarray) -> np.ndarray:
            found = np.where(dead.astype("f4") @ (matrix != 0), 0, offsets @ matrix)
            allowed = np.sqrt(allowance**2 @ matrix**2)
            return beyond(running_median(found, recent, SPAN), allowed)

        smooth = residuals(self.relations.few)
        few = np.abs(smooth) / self.few_spread
        strain = strain_of(np.abs(residuals(self.relations.all_others)) / self.all_spread)
        strain = np.where(dead.any(axis=1), worst(few) / self.few_limit, self._distance(strain))
        long = np.abs(lasting(smooth, recent)) / self.lasting_limit
        steps = np.where(_lately(dead, recent), 0, self.drift.steps(offsets, recent))
        outside = np.maximum(
            np.abs(running_median(offsets, recent, SPAN)) / _OUTSIDE, np.abs(offsets) / _SPIKE
        )
        alone = np.maximum(outside / (self.band + allowance), steps)
        farthest = np.maximum(alone, long).max(axis=1)
        # Past the limit all the same, but second to a relation that is broken as badly.
        distance = np.where(farthest > 1, np.maximum(strain, np.sqrt(farthest)), strain)
        return Departure(distance, alone, np.maximum(few / self.few_limit, long))

    def noticed_shifts(self) -> np.ndarray:
        """The smallest lasting shift of each parameter alone that takes the distance past 1."""
        allowance = self.drift.allowance(np.zeros(1))
        least = np.minimum(_OUTSIDE * (self.band + allowance[0]), self.drift.largest_step)
        own = np.sqrt(allowance[0] ** 2 @ self.relations.few**2) + self.lasting_limit
        least = np.minimum(least, own)
        matrix = self.relations.all_others
        allowed = np.sqrt(allowance**2 @ matrix**2)
        for _ in range(40):
            smaller = 0.85 * least
            sizes = np.abs(beyond(smaller[:, None] * matrix, allowed)) / self.all_spread
            if not (noticed := strain_of(sizes) > self.all_limit).any():
                break
            least = np.where(noticed, smaller, least)
        return least

    def _distance(self, strain: np.ndarray) -> np.ndarray:
        """On one scale for every model, however far its limit lies beyond what is usual."""
        if np.isinf(self.all_limit):
            return np.zeros_like(strain)
        inside = np.interp(strain, [0, self.usual_strain, self.all_limit], [0, 0.5, 1])
        return np.where(strain > self.all_limit, strain / self.all_limit, inside)


def lasting(smooth: np.ndarray, position: np.ndarray) -> np.ndarray:
    """With less noise in it, a smaller shift shows. It is 0 until a run has settled."""
    return running_median(smooth, position, SPAN, SPAN) * (position >= SETTLED)[:, None]


def worst(sizes: np.ndarray) -> np.ndarray:
    """The mean of each moment's four largest residuals."""
    return np.sort(sizes, axis=1)[:, -_WORST:].mean(axis=1)


def strain_of(sizes: np.ndarray) -> np.ndarray:
    """The worst residuals: half as they are, and half against the moment's smaller ones.

    An unusual but healthy state loosens all the tight relations at once, as under a multivariate
    t distribution, while many faults break a few.
    """
    rest = np.sort(sizes, axis=1)[:, : sizes.shape[1] * 3 // 4]
    # The smaller three quarters of normal residuals have a mean square of about a third.
    looseness = np.sqrt((_PRIOR + 3 * (rest**2).sum(axis=1)) / (_PRIOR + rest.shape[1]))
    return worst(sizes) * (1 + 1 / np.maximum(looseness, 1)) / 2


def _lately(dead: np.ndarray, position: np.ndarray) -> np.ndarray:
    """Dead within the moments that a step looks back over."""
    count = np.vstack([np.zeros_like(dead[:1], int), np.cumsum(dead, axis=0)])
    rows = np.arange(len(dead))
    return count[rows + 1] > count[rows - np.minimum(position, 3 * SPAN)]
