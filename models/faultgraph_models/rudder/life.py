"""How many runs a unit has left, by its age and, as far as they help, by its sensors.

A history is [runs, parameters] of offsets, oldest run first, in halves of their healthy range.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

FEWEST_FAILED = 3
_FOLDS, _MOST_CENTRES, _MOST_KNOTS = 5, 400, 60
# The number of directions of wear, and how closely the fit may bend, are chosen on the folds.
_DIRECTIONS, _BENDS = (1, 2, 4), (0.1, 0.5)
_RIDGE, _AGE_WEIGHT = 0.05, 3
# How fast the three running means forget, and how many runs show a unit's own level.
_FORGETTING, _FIRST = (0.8, 0.4, 0.15), 4
# The sensors' share of the forecast is one of these, and its gain must be so sure over the units:
# several ways to read them are tried, and one may gain by luck.
_SHARES, _SURE = (0.25, 0.5, 0.75, 1.0), 0.99
# A unit is like the failed ones within their span, and this share of it to either side.
_BEYOND = 0.25
# They wore in a parameter that usually moved by this much of half its range.
_WORN = 0.5
# A score that healthy runs hardly reach.
_CLEARLY_UNLIKE = 2


@dataclass(frozen=True)
class LifeByAge:
    """How long units live, in runs: Kaplan and Meier's estimate, as the chance of each life."""

    lives: np.ndarray
    chances: np.ndarray
    failures: int
    longest_failed: int

    @classmethod
    def fit(cls, failed: np.ndarray, running: np.ndarray) -> "LifeByAge":
        """A unit that is still running will live longer than it has so far."""
        lives, counts = np.unique(failed, return_counts=True)
        at_risk = (np.append(failed, running) >= lives[:, None]).sum(axis=1)
        alive = np.cumprod(1 - counts / at_risk)
        chances = -np.diff(alive, prepend=1)
        if alive[-1] > 0:
            lives, chances = np.append(lives, running.max()), np.append(chances, alive[-1])
        return cls(lives.astype(float), chances, len(failed), int(failed.max()))

    def likeliest(self, ages: np.ndarray) -> np.ndarray:
        """The mean of what was left to those that reached each age, or 0."""
        chances = self.chances * (self.lives >= ages[:, None])
        left = (chances * (self.lives - ages[:, None])).sum(axis=1)
        return left / np.maximum(chances.sum(axis=1), 1e-12)

    def interval(self, ages: np.ndarray) -> np.ndarray:
        """[2, ages]: the least and the most left (90%), by a log-normal life that few units fix."""
        logs, freedom = np.log(self.lives), self.failures - 1
        mean = self.chances @ logs
        variance = self.chances @ (logs - mean) ** 2 * (self.failures + 1) / freedom
        spread = np.sqrt(variance) + 1e-6
        alive = stdtr(freedom, (mean - np.log(ages - 0.5)) / spread).clip(1e-9)
        lives = np.exp(mean - spread * stdtrit(freedom, np.outer([0.95, 0.05], alive)).clip(-20))
        return np.stack([np.floor(lives[0]), np.ceil(lives[1])]) - ages


@dataclass(frozen=True)
class LifeBySensors:
    """A kernel ridge regression on where a unit began, where it is, its pace and its age."""

    # [parameters, directions]: along which the failed units moved most, against their noise.
    directions: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    # Half the usual life. Far beyond it, little shows how long a unit has.
    reach: float

    def _basis(self, inputs: np.ndarray) -> np.ndarray:
        x = (inputs - self.mean) / self.scale
        squares = (x**2).sum(1)[:, None] + (self.centres**2).sum(1) - 2 * x @ self.centres.T
        # The straight part carries on where a unit is worn past all that were seen.
        return np.column_stack([np.exp(-squares), x, np.ones(len(x))])

    def likeliest(self, inputs: np.ndarray) -> np.ndarray:
        return np.arctanh((self._basis(inputs) @ self.weights).clip(0, 0.98)) * self.reach


@dataclass(frozen=True)
class Life:
    by_age: LifeByAge
    by_sensors: LifeBySensors
    # How far the sensors move the forecast, from 0 to 1.
    share: float
    # [3, knots]: a forecast, and the least and most that was left after held-out ones near it.
    intervals: np.ndarray
    # [2, parameters]: the offsets within which a unit is like those that failed.
    span: np.ndarray
    # The most that a failed unit had left while it was out of its healthy range.
    most_left_out_of_range: float
    # The parameters in which the failed units wore.
    is_worn: np.ndarray

    def forecast(self, history: np.ndarray) -> np.ndarray:
        """[runs, 3]: as of each run, the runs left, and the least and the most (90%)."""
        ages = np.arange(len(history)) + 1
        left, (least, most) = self.by_age.likeliest(ages), self.by_age.interval(ages)
        if self.share:
            sensed = self.by_sensors.likeliest(_inputs(history, self.by_sensors.directions))
            left += self.share * (sensed - left)
            least, most = (np.interp(left, self.intervals[0], it) for it in self.intervals[1:])
        return np.column_stack([left, least.clip(0, left), np.maximum(most, left)]).round(1)

    @property
    def reads_sensors(self) -> bool:
        return self.share >= 0.5

    def is_like_failed(self, history: np.ndarray) -> np.ndarray:
        """As of each run. A unit that has outlived all others is like none."""
        is_within = ~((history < self.span[0]) | (history > self.span[1])).any(axis=1)
        ages = np.arange(len(history)) + 1
        return is_within & (ages <= self.by_age.longest_failed)

    def is_familiar(self, score: float) -> bool:
        """A forecast that reads the sensors isn't lost to a mere false alarm."""
        return score <= (_CLEARLY_UNLIKE if self.reads_sensors else 1)

    def knows_such_wear(self, left: float) -> bool:
        """Whether a forecast is one that failed units bore out while they were out of range."""
        return self.reads_sensors and left <= self.most_left_out_of_range


def learn_life(histories: Sequence[np.ndarray], running: Sequence[int] = ()) -> tuple[Life, float]:
    """From the failed units, and the ages of those still running. Also gives the held-out error
    in runs, over the second half of a usual life."""
    lives, still = np.array([*map(len, histories)]), np.array(running, int)
    unit, ages = np.repeat(np.arange(len(lives)), lives), np.hstack([*map(np.arange, lives)]) + 1
    truth, reach, fold = lives[unit] - ages, float(np.median(lives)) / 2, unit % _FOLDS

    def squares(said: np.ndarray) -> np.ndarray:
        """Each unit's mean squared error."""
        return np.bincount(unit, (said.clip(max=reach) - truth.clip(max=reach)) ** 2) / lives

    by_age = np.zeros(len(truth))
    for number in set(fold):
        known = lives[np.arange(len(lives)) % _FOLDS != number]
        by_age[fold == number] = LifeByAge.fit(known, still).likeliest(ages[fold == number])
    tried = _by_sensors(histories, truth, fold, reach, _DIRECTIONS)
    by_sensors, sensed = min(tried, key=lambda fit: np.average(squares(fit[1]), weights=lives))

    # The regression may gain by its own use of age, which is no merit of the sensors.
    blind = _by_sensors([0 * history[:, :1] for history in histories], truth, fold, reach, (1,))
    rivals = [by_age, *(said for _, said in blind)]

    def is_sure_gain(share: float) -> bool:
        """Towards the end of a life, at no cost over all of it."""
        said = by_age + share * (sensed - by_age)
        gains = np.array([squares(rival) - squares(said) for rival in rivals])
        error = gains.std(axis=1, ddof=1) / np.sqrt(len(lives))
        is_sure = (gains.mean(axis=1) > stdtrit(len(lives) - 1, _SURE) * error).all()
        return is_sure and np.mean((said - truth) ** 2) < np.mean((by_age - truth) ** 2)

    shares = {it: by_age + it * (sensed - by_age) for it in [0.0, *filter(is_sure_gain, _SHARES)]}
    errors = {it: np.average(squares(said), weights=lives) ** 0.5 for it, said in shares.items()}
    share = min(errors, key=errors.__getitem__)

    seen = np.nan_to_num(np.vstack(histories))
    beyond = np.maximum(_BEYOND * np.ptp(seen, axis=0), 0.5)
    life = Life(
        LifeByAge.fit(lives, still),
        by_sensors,
        share,
        _intervals(shares[share], truth, len(lives)),
        np.stack([seen.min(axis=0) - beyond, seen.max(axis=0) + beyond]),
        float(truth[np.abs(seen).max(axis=1) >= 1].max(initial=-1)),
        np.abs(np.median([it[-1] - it[0] for it in map(_filled, histories)], axis=0)) > _WORN,
    )
    return life, float(errors[share])


def _by_sensors(
    histories: Sequence[np.ndarray],
    truth: np.ndarray,
    fold: np.ndarray,
    reach: float,
    counts: Sequence[int],
) -> Iterator[tuple[LifeBySensors, np.ndarray]]:
    """Each way to fit the sensors: from all the units, and what it said of held-out ones."""
    for count in counts:
        directions = _directions(histories, count)
        inputs = np.vstack([_inputs(history, directions) for history in histories])
        for bend in _BENDS:
            said = np.zeros(len(truth))
            for test in (fold == number for number in set(fold)):
                fitted = _fit(inputs[~test], truth[~test], directions, bend, reach)
                said[test] = fitted.likeliest(inputs[test])
            yield _fit(inputs, truth, directions, bend, reach), said


def _directions(histories: Sequence[np.ndarray], count: int) -> np.ndarray:
    filled = [_filled(it) for it in histories]
    steps = np.vstack([np.diff(it, axis=0, prepend=it[:1]) for it in filled])
    noise = np.sqrt(np.mean(steps**2, axis=0)) + 1e-9
    moved = np.vstack([it - it[:_FIRST].mean(axis=0) for it in filled]) / noise
    return np.linalg.eigh(moved.T @ moved)[1][:, ::-1][:, :count] / noise[:, None]


def _filled(history: np.ndarray) -> np.ndarray:
    return pd.DataFrame(history).ffill().fillna(0).to_numpy()


def _inputs(history: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """As of each run: where the unit began, where it is, how fast it moves, and its age."""
    along, age = pd.DataFrame(_filled(history) @ directions), np.arange(len(history)) + 1
    first = along.expanding().mean().to_numpy()[np.minimum(age, _FIRST) - 1]
    now, *slower = (along.ewm(alpha=it).mean().to_numpy() for it in _FORGETTING)
    return np.column_stack([first, now, *(now - it for it in slower), np.log(age)])


def _fit(
    inputs: np.ndarray, left: np.ndarray, directions: np.ndarray, bend: float, reach: float
) -> LifeBySensors:
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    # The lesser directions count for less.
    grouped = spread[:-1].reshape(-1, directions.shape[1])
    scale = np.append(np.sqrt(grouped * grouped.max(1, keepdims=True)), spread[-1] / _AGE_WEIGHT)
    scale *= np.sqrt(len(scale) / bend)
    kept = inputs[:: len(inputs) // _MOST_CENTRES + 1]
    life = LifeBySensors(directions, mean, scale, (kept - mean) / scale, np.empty(0), reach)
    basis = life._basis(inputs)
    penalty = 1e-4 * np.eye(basis.shape[1])
    penalty[: len(kept), : len(kept)] += _RIDGE * life._basis(kept)[:, : len(kept)]
    weights = np.linalg.solve(basis.T @ basis + penalty, basis.T @ np.tanh(left / reach))
    return replace(life, weights=weights)


def _intervals(said: np.ndarray, truth: np.ndarray, units: int) -> np.ndarray:
    """A few failed units understate how much the next may differ, so they widen the interval."""
    knots = np.unique(np.quantile(said, np.linspace(0, 1, _MOST_KNOTS)))
    near = np.argsort(np.abs(said - knots[:, None]), axis=1)[:, : max(len(said) // 20, 20)]
    errors = np.quantile((truth - said)[near], [0.05, 0.95], axis=1) * (1 + 4 / units)
    return np.vstack([knots, (knots + errors).clip(0)])
