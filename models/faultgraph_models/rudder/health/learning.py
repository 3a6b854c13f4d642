"""Learning healthy behaviour, and then its limits from runs that were held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.behaviour import Behaviour
from faultgraph_rules.rudder.verdicts import limit_for
from faultgraph_schema.rudder.moments import Moments, by_run

_FOLDS = 20
# With fewer runs than this, each is cut into pieces that stand for runs.
_FEWEST_RUNS, _PIECES = 3, 5
# A run is odd where it lies so many times as far out as all the others: among ten, or fewer.
_APART, _APART_AMONG_FEW = 3, 8
_SHORTEST_DRIFT = 20


@dataclass(frozen=True)
class Learned:
    behaviour: Behaviour
    # The limit of each of its distances.
    limits: np.ndarray
    # How far each parameter drifts in a usual healthy run.
    drift: np.ndarray
    # For each moment, its run's score while held out; infinite where it was left out as odd.
    held_out: np.ndarray


def learn(healthy: Moments, scaler: Scaler, unread: np.ndarray, rate: float) -> Learned:
    """A faulty run that was labelled healthy would hide its like, so odd runs are left out."""
    behaviour, drift, distances, run = _fit(healthy, scaler, unread)
    odd = _odd(distances[:, 0], rate)
    keep = ~odd[run]
    if odd.any():
        behaviour, drift, distances, run = _fit(healthy.take(keep), scaler, unread[keep])
    limits = behaviour.noise_limits(rate)
    for number, column in enumerate(distances.T):
        if len(scores := column[~np.isnan(column) & ~_odd(column, rate)]):
            limits[number] = max(limits[number], _limit(scores, rate, is_main=number == 0))
    held_out = np.full(len(healthy), np.inf)
    held_out[keep] = (distances / limits).max(axis=1)[run]
    return Learned(behaviour, limits, drift, held_out)


def _fit(
    healthy: Moments, scaler: Scaler, unread: np.ndarray
) -> tuple[Behaviour, np.ndarray, np.ndarray, np.ndarray]:
    """The behaviour, the drift, each run's distances while held out, and each moment's run."""
    measured, design = scaler.standardise(healthy), scaler.design(healthy)
    values, resolution = np.clip(measured, scaler.low, scaler.high), _resolution(healthy, scaler)
    starts, fold = _folds(healthy)
    behaviour = Behaviour.fit(values, design, starts, resolution, resolution)
    expected = behaviour.expected(design)
    for _ in range(3 * bool(unread.any())):
        values = expected + behaviour.completed(values - expected, unread)
        behaviour = Behaviour.fit(values, design, starts, resolution, resolution)
        expected = behaviour.expected(design)
    drift = _drift(by_run(values - expected, healthy.starts))
    # Many runs show where a drift leads, and a few don't.
    wander = 2 * drift / healthy.starts.sum()

    run = np.cumsum(starts) - 1
    distances = np.full((run[-1] + 1, len(behaviour.noise_limits(1))), np.nan)
    is_seen = np.ones(len(distances), bool)
    levels = scaler.conditions.one_hot(healthy.conditions) > 0
    for test in (fold == number for number in range(fold.max() + 1) if fold.any()):
        fitted = Behaviour.fit(values[~test], design[~test], starts[~test], resolution, wander)
        offsets = fitted.completed(measured[test] - fitted.expected(design[test]), unread[test])
        distances[run[test & starts]] = [*map(fitted.distances, by_run(offsets, starts[test]))]
        is_seen[run[test & levels[:, ~levels[~test].any(axis=0)].any(axis=1)]] = False
    # The only run under its condition shows what the condition does, not how healthy runs differ.
    if is_seen.mean() >= 0.5:
        distances[~is_seen] = np.nan
    return Behaviour.fit(values, design, starts, resolution, wander), drift, distances, run


def _folds(healthy: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Where each run starts, and each moment's fold: whole units, or runs, or pieces of runs."""
    for groups in (healthy.units, healthy.groups):
        if groups is not None and len(set(groups)) >= _FEWEST_RUNS:
            return healthy.starts, pd.factorize(groups)[0] % _FOLDS
    piece = healthy.position * _PIECES // np.bincount(healthy.run)[healthy.run]
    starts = healthy.starts | (piece != np.roll(piece, 1))
    return starts, (np.cumsum(starts) - 1) % _FOLDS


def _limit(scores: np.ndarray, rate: float, *, is_main: bool) -> float:
    """The run's mean has the rate nearly to itself. The other distances have long tails, and
    their limits lie the further out the longer those are."""
    if is_main:
        return float(limit_for(scores, 0.8 * rate))
    return float(limit_for(scores, rate / 10) * (scores.max() / (np.median(scores) + 1e-9)) ** 0.25)


def _odd(distances: np.ndarray, rate: float) -> np.ndarray:
    """The few runs that lie far beyond all the others. One would blind the limit to most faults."""
    ranked = np.sort(distances[~np.isnan(distances)])[::-1].clip(1)
    most, apart = max(2, int(2 * rate * len(ranked))), _APART
    if len(ranked) < 10:
        most, apart = int(len(ranked) > 4), _APART_AMONG_FEW
    most = min(most, len(ranked) // 5)
    gaps = np.flatnonzero(ranked[:most] > apart * ranked[1 : most + 1])
    return distances >= (ranked[gaps[-1]] if len(gaps) else np.inf)


def _resolution(healthy: Moments, scaler: Scaler) -> np.ndarray:
    """The least spread that is believed: a coarse sensor may flicker by a step at any time."""
    steps = np.diff(np.sort(healthy.values, axis=0), axis=0)
    smallest = np.where(steps > 0, steps, np.inf).min(axis=0, initial=np.inf)
    constant = np.maximum(np.abs(scaler.median) * 1e-3, 1e-6)
    return np.maximum(np.where(np.isfinite(smallest), smallest / 5, constant) / scaler.scale, 1e-5)


def _drift(runs: list[np.ndarray]) -> np.ndarray:
    """How far each parameter moves in a usual run, where that is well beyond its noise."""
    long = [run for run in runs if len(run) >= _SHORTEST_DRIFT]
    if len(long) < len(runs) / 2:
        return np.zeros(runs[0].shape[1])
    noise = np.median([np.diff(run, axis=0).std(axis=0) for run in long], axis=0) / 2**0.5
    quarters = np.array([[it.mean(axis=0) for it in np.array_split(run, 4)] for run in long])
    # The first and last quarters lie three quarters of a run apart.
    moved = np.median(np.abs(quarters[:, -1] - quarters[:, 0]), axis=0) * 4 / 3
    return np.where(moved > 3 * noise, moved, 0)
