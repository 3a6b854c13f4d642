"""Learning healthy behaviour, and then its limits from runs that were held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.behaviour import WILD, Behaviour
from faultgraph_rules.rudder.verdicts import limit_for, widening
from faultgraph_schema.rudder.moments import Moments, by_run

_FOLDS = 20
# With fewer runs than this, each is cut into pieces that stand for runs.
_FEWEST_RUNS, _PIECES = 3, 5
# A run is odd where it lies so many times as far out as all the others: among ten, or fewer.
_APART, _APART_AMONG_FEW = 1.5, 8
# The other distances have long tails of their own, and a wild moment that recurs is usual.
_APART_IN_TAILS = 3
# The run's mean has nearly all of the rate of false alarms.
_OF_MEAN = 0.8
# It takes so many confirmed runs to make usual what ten or more others would refuse.
_FEWEST_CONFIRMED, _ENOUGH = 3, 10
# Several runs so many times as far out as the usual one hide each other from that test. They shape
# nothing, up to this share of the runs, and nor does a lone wild one.
_SUSPECT, _MOST_SUSPECT = 2, 0.1
# At most this share of the healthy moments is too wild to learn from.
_MOST_WILD = 0.05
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
    """A faulty run that was labelled healthy would hide its like. So the farthest runs are scored
    but shape nothing, and those that stand apart from all others are left out altogether."""
    behaviour, drift, distances, run = _fit(healthy, scaler, unread, np.ones(len(healthy), bool))
    of_mean = distances[:, 0]
    is_odd = _odd(of_mean, 2 * rate, _APART)
    usual, far = np.nanquantile(np.append(of_mean, 1), [0.5, 1 - _MOST_SUSPECT])
    is_suspect = (of_mean > max(_SUSPECT * usual, far)) & (len(of_mean) >= _ENOUGH)
    if is_suspect.sum() == 1:
        is_suspect &= of_mean > WILD * usual
    is_overruled = _confirmed_but_refused(healthy, scaler, unread, rate)
    if is_overruled.sum() >= _FEWEST_CONFIRMED:
        is_odd, is_suspect = is_odd & ~is_overruled, is_suspect & ~is_overruled
    else:
        is_odd |= is_overruled
    keep = ~is_odd[run]
    if (is_odd | is_suspect).any():
        is_trusted = ~is_suspect[run][keep]
        behaviour, drift, distances, run = _fit(
            healthy.take(keep), scaler, unread[keep], is_trusted
        )

    limits = behaviour.noise_limits(rate)
    for number, column in enumerate(distances.T):
        if len(scores := column[~np.isnan(column) & ~_odd(column, rate, _APART_IN_TAILS)]):
            limit = _tail_limit(scores, rate) if number else _mean_limit(scores, rate, healthy)
            limits[number] = max(limits[number], limit)
    held_out = np.full(len(healthy), np.inf)
    held_out[keep] = (distances / limits).max(axis=1)[run]
    return Learned(behaviour, limits, drift, held_out)


def _mean_limit(scores: np.ndarray, rate: float, healthy: Moments) -> float:
    """A unit's runs are alike, so a few units widen the limit however many runs they make."""
    units = 0 if healthy.units is None else len(set(healthy.units))
    seen = units if units >= _FEWEST_RUNS else len(scores)
    beyond = max(widening(seen, rate) / widening(len(scores), rate), 1)
    return float(limit_for(scores, _OF_MEAN * rate)) * beyond


def _tail_limit(scores: np.ndarray, rate: float) -> float:
    """The limit lies the further out, the longer the tail is."""
    return float(limit_for(scores, rate / 10) * (scores.max() / (np.median(scores) + 1e-9)) ** 0.25)


def _confirmed_but_refused(
    healthy: Moments, scaler: Scaler, unread: np.ndarray, rate: float
) -> np.ndarray:
    """The runs that a person confirmed as healthy, and that a model of the others would refuse."""
    run = np.cumsum(_folds(healthy)[0]) - 1
    is_confirmed = np.zeros(run[-1] + 1, bool)
    if healthy.is_confirmed is not None:
        is_confirmed[run[healthy.is_confirmed]] = True
    if not is_confirmed.any() or (~is_confirmed).sum() < _ENOUGH:
        return np.zeros_like(is_confirmed)
    distances = _fit(healthy, scaler, unread, ~is_confirmed[run])[2][:, 0]
    others = distances[~is_confirmed & ~np.isnan(distances)]
    return is_confirmed & (distances > limit_for(others, _OF_MEAN * rate))


def _fit(
    healthy: Moments, scaler: Scaler, unread: np.ndarray, is_trusted: np.ndarray
) -> tuple[Behaviour, np.ndarray, np.ndarray, np.ndarray]:
    """The behaviour, the drift, each run's distances while held out, and each moment's run."""
    measured, design = scaler.standardise(healthy), scaler.design(healthy)
    values, resolution = np.clip(measured, scaler.low, scaler.high), _resolution(healthy, scaler)
    is_detail = np.isin(healthy.layout.parameters, healthy.layout.details)
    starts, fold = _folds(healthy)
    run = np.cumsum(starts) - 1

    def fit(rows: np.ndarray, wander: np.ndarray) -> Behaviour:
        begins = np.diff(run[rows], prepend=-1) > 0
        return Behaviour.fit(values[rows], design[rows], begins, resolution, wander, is_detail)

    is_tame = is_trusted
    behaviour = fit(is_tame, resolution)
    for _ in range(3):
        expected = behaviour.expected(design)
        values = expected + behaviour.completed(values - expected, unread)
        apart = np.linalg.norm((values - expected) @ behaviour.together.axes, axis=1)
        wild = max(WILD * np.median(apart), np.quantile(apart[is_trusted], 1 - _MOST_WILD))
        is_tame = is_trusted & (apart <= wild)
        behaviour = fit(is_tame, resolution)
    drift = _drift(by_run(values - behaviour.expected(design), healthy.starts))
    # Many runs show where a drift leads, and a few don't.
    wander = 2 * drift / healthy.starts.sum()

    distances = np.full((run[-1] + 1, len(behaviour.noise_limits(1))), np.nan)
    is_seen = np.ones(len(distances), bool)
    levels = scaler.conditions.one_hot(healthy.conditions) > 0
    for test in (fold == number for number in range(fold.max() + 1) if fold.any()):
        fitted = fit(~test & is_tame if (~test & is_tame).any() else ~test, wander)
        offsets = fitted.completed(measured[test] - fitted.expected(design[test]), unread[test])
        distances[run[test & starts]] = [*map(fitted.distances, by_run(offsets, starts[test]))]
        is_seen[run[test & levels[:, ~levels[~test].any(axis=0)].any(axis=1)]] = False
    # The only run under its condition shows what the condition does, not how healthy runs differ.
    if is_seen.mean() >= 0.5:
        distances[~is_seen] = np.nan
    return fit(is_tame, wander), drift, distances, run


def _folds(healthy: Moments) -> tuple[np.ndarray, np.ndarray]:
    """Where each run starts, and each moment's fold: whole units, or runs, or pieces of runs."""
    for groups in (healthy.units, healthy.groups):
        if groups is not None and len(set(groups)) >= _FEWEST_RUNS:
            return healthy.starts, pd.factorize(groups)[0] % _FOLDS
    piece = healthy.position * _PIECES // np.bincount(healthy.run)[healthy.run]
    starts = healthy.starts | (piece != np.roll(piece, 1))
    return starts, (np.cumsum(starts) - 1) % _FOLDS


def _odd(distances: np.ndarray, share: float, apart: float) -> np.ndarray:
    """The few runs that lie far beyond all the others. One would blind the limit to most faults."""
    ranked = np.sort(distances[~np.isnan(distances)])[::-1].clip(1)
    most = max(2, int(share * len(ranked)))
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
