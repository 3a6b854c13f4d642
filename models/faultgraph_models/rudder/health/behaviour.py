"""Healthy behaviour, and how far a run is from it. It only scores: the limits are set apart."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, ndtri

from faultgraph_schema.rudder.moments import by_run

# A run is measured as a whole, and by its worst stretch of each other length.
WHOLE = 2**31
LENGTHS = (WHOLE, 25, 5, 1)
# The distances that `Behaviour.distances` gives, in order.
TOGETHER, ALONE = slice(0, len(LENGTHS)), slice(len(LENGTHS), 2 * len(LENGTHS))
SPREAD, STEP = 2 * len(LENGTHS), 2 * len(LENGTHS) + 1

# Spread is measured within blocks of so many moments, so that a slow drift isn't taken for it.
_BLOCK = 10
_RIDGE = 1e-6
# A moment is wild, as at a start-up, where it lies so many times as far out as the usual one.
WILD = 3
# A parameter follows so many partners at most. Each must explain so many times what chance would.
_MOST_PARTNERS, _LEAST_GAIN = 6, 10


@dataclass(frozen=True)
class Scatter:
    """How the mean of a healthy stretch varies along some axes."""

    # [parameters, axes].
    axes: np.ndarray
    # The variance of a usual run's mean, and of the moments about it.
    between: np.ndarray
    within: np.ndarray
    usual_length: float

    @classmethod
    def fit(cls, runs: list[np.ndarray], axes: np.ndarray, least: np.ndarray) -> "Scatter":
        """`least` is the variance that each parameter has on its own, whatever the runs show."""
        along = [run @ axes for run in runs]
        between = np.mean([run.mean(axis=0) ** 2 for run in along], axis=0)
        within = np.mean([run.var(axis=0) for run in along], axis=0)
        # A few runs can agree along an axis by luck, so each is drawn towards the usual axis.
        total, pull = between + within + 1e-12, 2 / (len(runs) + 2)
        usual = total * np.mean(between / total)
        between = (between + total / len(runs) ** 2) ** (1 - pull) * usual**pull
        return cls(axes, between + least @ axes**2, within, float(np.median([*map(len, runs)])))

    def spread(self, length: float) -> np.ndarray:
        return np.sqrt(self.between + self.within * max(1 / length - 1 / self.usual_length, 0))

    def sizes(self, means: np.ndarray, length: float) -> np.ndarray:
        """In standard deviations, for the mean offsets of stretches of that length."""
        return means @ self.axes / self.spread(length)


@dataclass(frozen=True)
class Behaviour:
    """All is in standardised parameters. An offset is from the level that conditions predict."""

    # [1 + columns of the design, parameters].
    levels: np.ndarray
    covariance: np.ndarray
    # Along the principal axes of all parameters but the details, and along each parameter.
    together: Scatter
    alone: Scatter
    # [2, axes]: the mean and the variance, over runs, of the log of the variance within a run.
    log_variance: np.ndarray
    # The usual step between moments of each parameter that drifts. Infinite for the others.
    step: np.ndarray

    @classmethod
    def fit(
        cls,
        values: np.ndarray,
        design: np.ndarray,
        starts: np.ndarray,
        resolution: np.ndarray,
        wander: np.ndarray,
        is_detail: np.ndarray,
    ) -> "Behaviour":
        """`wander` is how far each parameter may drift beyond what these runs show. Details are
        many and say little, so each is only judged alone."""
        run = np.cumsum(starts) - 1
        lengths = np.bincount(run)
        # A long run counts for no more than a usual one.
        weights = np.minimum(np.median(lengths) / lengths, 1)[run]
        weights /= weights.sum()
        centre, mean = weights @ design, weights @ values
        weighted = (design - centre).T * weights
        gram = weighted @ (design - centre) + 1e-7 * np.eye(len(centre))
        slopes = np.linalg.solve(gram, weighted @ (values - mean))
        offsets = values - mean - (design - centre) @ slopes

        covariance = offsets.T * weights @ offsets
        # With few moments for each parameter, the tightest relations are accidents.
        ridge = _RIDGE + min((~is_detail).sum() / len(values), 1) ** 8 / 10
        least = resolution**2 + wander**2 + ridge * np.diag(covariance)
        covariance += np.diag(least)
        scale, main = np.sqrt(np.diag(covariance)), np.flatnonzero(~is_detail)
        correlation = (covariance / scale / scale[:, None])[np.ix_(main, main)]
        variances, directions = np.linalg.eigh(correlation)
        axes = np.zeros((len(mean), len(main)))
        axes[main] = directions / np.sqrt(variances) / scale[main, None]

        runs = by_run(offsets, starts)
        logs = [_log_variance(it @ axes) for it in runs if len(it) > 2] or [np.zeros(len(main))]
        steps = np.diff(offsets, axis=0)[~starts[1:]] if (~starts).any() else scale[None]
        return cls(
            np.vstack([mean - centre @ slopes, slopes]),
            covariance,
            Scatter.fit(runs, axes, least),
            Scatter.fit(runs, np.eye(len(mean)), least),
            np.stack([np.mean(logs, axis=0), np.var(logs, axis=0)]),
            np.where(wander > 0, np.sqrt(np.mean(steps**2, axis=0) + resolution**2), np.inf),
        )

    def expected(self, design: np.ndarray) -> np.ndarray:
        return self.levels[0] + design @ self.levels[1:]

    def completed(self, offsets: np.ndarray, unread: np.ndarray) -> np.ndarray:
        """What wasn't read is put where the other readings predict, so it says nothing."""
        offsets = np.where(unread, 0, offsets)
        if len(rows := np.flatnonzero(unread.any(axis=1))):
            axes = self.together.axes
            precision = axes @ axes.T + np.diag(~axes.any(axis=1))
            patterns, which = np.unique(unread[rows], axis=0, return_inverse=True)
            groups = np.split(rows[np.argsort(which)], np.cumsum(np.bincount(which))[:-1])
            for pattern, its in zip(patterns, groups, strict=True):
                pull = precision[pattern] @ offsets[its].T
                offsets[np.ix_(its, pattern)] = -np.linalg.solve(
                    precision[np.ix_(pattern, pattern)], pull
                ).T
        return offsets

    def of_stretches(self, run: np.ndarray, length: int) -> np.ndarray:
        """[2, stretches]: each mean's Mahalanobis distance, and its farthest parameter."""
        means = (
            self._core_mean(run) if length == WHOLE else _stretch_means(run, min(length, len(run)))
        )
        length = min(length, len(run))
        together = np.sqrt(np.mean(self.together.sizes(means, length) ** 2, axis=1))
        return np.stack([together, np.abs(means / self.alone.spread(length)).max(axis=1)])

    def _core_mean(self, run: np.ndarray) -> np.ndarray:
        """[1, parameters]: without the run's wild moments, which the short stretches judge."""
        along = run @ self.together.axes
        apart = np.linalg.norm(along - np.median(along, axis=0), axis=1)
        return run[apart <= WILD * np.median(apart)].mean(axis=0, keepdims=True)

    def change_of_spread(self, run: np.ndarray) -> np.ndarray:
        """Along each axis, the log of the run's variance over the usual one."""
        return _log_variance(run @ self.together.axes) - self.log_variance[0]

    def steps(self, run: np.ndarray) -> np.ndarray:
        """[moments]: the largest step from the moment before, in usual steps."""
        return np.abs(np.diff(run, axis=0, prepend=run[:1]) / self.step).max(axis=1)

    def distances(self, run: np.ndarray) -> np.ndarray:
        """Of one run's offsets. The first, of its mean, is the one that most faults show in."""
        worst = np.array([self.of_stretches(run, length).max(axis=1) for length in LENGTHS])
        spread = 0.0
        if len(run) > 2:
            # The cube root of a variance is close to normal.
            change = 3 * np.expm1(self.change_of_spread(run) / 3)
            spread = np.abs(change / np.sqrt(self.log_variance[1].clip(2 / (len(run) - 2)))).max()
        return np.array([*worst.T.ravel(), spread, self.steps(run).max()])

    def noise_limits(self, rate: float) -> np.ndarray:
        """What normal noise alone gives each distance: the first at the rate, others never."""
        (count, axes), never = self.together.axes.shape, 1e-8
        limits = np.full(STEP + 1, -ndtri(never / count))
        limits[TOGETHER] = np.sqrt(chdtri(axes, never) / axes)
        limits[0] = np.sqrt(chdtri(axes, rate / 2) / axes)
        limits[[ALONE.start, SPREAD]] = -ndtri(rate / 100 / count)
        return limits


def _log_variance(run: np.ndarray) -> np.ndarray:
    firsts = np.arange(0, len(run), _BLOCK)
    sizes = np.diff(firsts, append=len(run))
    means = np.repeat(np.add.reduceat(run, firsts) / sizes[:, None], sizes, axis=0)
    return np.log(((run - means) ** 2).sum(axis=0) / (len(run) - len(firsts)) + 1e-3)


def _stretch_means(run: np.ndarray, length: int) -> np.ndarray:
    """The mean of every stretch of so many moments in one run."""
    sums = np.vstack([np.zeros_like(run[:1]), np.cumsum(run, axis=0)])
    return (sums[length:] - sums[:-length]) / length


def residuals_from_partners(covariance: np.ndarray, moments: float) -> np.ndarray:
    """[parameters, parameters]: each column is a parameter less what its partners predict.

    By forward selection: each step takes the partner that explains most of what is left.
    """
    residuals = np.eye(len(covariance))
    for parameter, row in enumerate(covariance):
        shared, own = row.copy(), np.diag(covariance).copy()
        partners: list[int] = []
        axes: list[np.ndarray] = []
        for _ in range(_MOST_PARTNERS):
            gain = shared**2 / np.maximum(own, 1e-12)
            gain[[parameter, *partners]] = 0
            best = int(gain.argmax())
            if gain[best] <= own[parameter] * min(_LEAST_GAIN / moments, 0.5):
                break
            axis = (covariance[best] - sum(it * it[best] for it in axes)) / np.sqrt(own[best])
            shared, own = shared - axis * axis[parameter], own - axis**2
            partners.append(best)
            axes.append(axis)
        among = covariance[np.ix_(partners, partners)]
        residuals[partners, parameter] = -np.linalg.solve(among, row[partners])
    return residuals
