"""How many runs a unit has left, learned from the histories of units that failed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

FEWEST_FAILED = 3
_FOLDS, _MOST_CENTRES, _MOST_KNOTS = 5, 400, 60
# The number of directions of wear, and how closely the fit may bend, are chosen on the folds.
_DIRECTIONS, _BENDS = (1, 2, 4), (0.1, 0.5)
_RIDGE, _AGE_WEIGHT = 0.05, 3
# How fast the three running means forget, and how many runs show a unit's own level.
_FORGETTING, _FIRST = (0.8, 0.4, 0.15), 4


@dataclass(frozen=True)
class Life:
    """A kernel ridge regression. A history is [runs, parameters] of offsets, oldest run first."""

    # [parameters, directions]: along which the failed units moved most, against their noise.
    directions: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    # Half the usual life. Far beyond it, little shows how long a unit has.
    reach: float
    # [3, knots]: a forecast, and the least and most that was left after held-out ones near it.
    intervals: np.ndarray

    def forecast(self, history: np.ndarray) -> np.ndarray:
        """[runs, 3]: as of each run, the runs left, and the least and the most (90%)."""
        left = self._likeliest(_inputs(history, self.directions))
        least, most = (np.interp(left, self.intervals[0], it) for it in self.intervals[1:])
        return np.column_stack([left, np.minimum(least, left), np.maximum(most, left)]).round(1)

    def _basis(self, inputs: np.ndarray) -> np.ndarray:
        x = (inputs - self.mean) / self.scale
        squares = (x**2).sum(1)[:, None] + (self.centres**2).sum(1) - 2 * x @ self.centres.T
        # The straight part carries on where a unit is worn past all that were seen.
        return np.column_stack([np.exp(-squares), x, np.ones(len(x))])

    def _likeliest(self, inputs: np.ndarray) -> np.ndarray:
        return np.arctanh((self._basis(inputs) @ self.weights).clip(0, 0.98)) * self.reach


def learn_life(histories: Sequence[np.ndarray]) -> tuple[Life, float]:
    """Also gives the held-out error in runs, over the second half of a usual life."""
    left = [np.arange(len(it))[::-1] for it in histories]
    reach, truth = float(np.median([*map(len, histories)])) / 2, np.hstack(left)
    fold = np.repeat(np.arange(len(histories)) % _FOLDS, [*map(len, histories)])
    fits: dict[tuple[int, float], Life] = {}
    held_out: dict[tuple[int, float], np.ndarray] = {}
    for count in _DIRECTIONS:
        directions = _directions(histories, count)
        inputs = np.vstack([_inputs(it, directions) for it in histories])
        for bend, number in product(_BENDS, range(-1, fold.max() + 1)):
            test = fold == number
            fitted = _fit(inputs[~test], truth[~test], directions, bend, reach)
            fits.setdefault((count, bend), fitted)
            said = held_out.setdefault((count, bend), np.zeros(len(truth)))
            said[test] = fitted._likeliest(inputs[test])
    errors = {
        choice: float(np.sqrt(np.mean((said.clip(max=reach) - truth.clip(max=reach)) ** 2)))
        for choice, said in held_out.items()
    }
    best = min(errors, key=errors.__getitem__)
    intervals = _intervals(held_out[best], truth, len(histories))
    return replace(fits[best], intervals=intervals), errors[best]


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
) -> Life:
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0) + 1e-9
    # The lesser directions count for less.
    grouped = spread[:-1].reshape(-1, directions.shape[1])
    scale = np.append(np.sqrt(grouped * grouped.max(1, keepdims=True)), spread[-1] / _AGE_WEIGHT)
    scale *= np.sqrt(len(scale) / bend)
    kept = inputs[:: len(inputs) // _MOST_CENTRES + 1]
    life = Life(directions, mean, scale, (kept - mean) / scale, np.empty(0), reach, np.empty(0))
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
