"""Learning healthy behaviour. Every spread and limit comes from runs that were held out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_models.rudder.health.behaviour import (
    SETTLED,
    SPAN,
    Behaviour,
    lasting,
    strain_of,
    worst,
)
from faultgraph_models.rudder.health.drift import Drift
from faultgraph_models.rudder.health.relations import Relations
from faultgraph_models.rudder.health.series import running_median
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.validation.folds import at_random, honest_folds
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.moments import Moments

_FOLDS = 5
# Half a band is so many spreads, or more where healthy readings have long tails.
_BAND = 4.0
# Runs are odd where they lie so many usual spreads out, and so many times as far as all others.
_ODD, _APART = 8, 3


@dataclass(frozen=True)
class Learned:
    behaviour: Behaviour
    # Which of the moments were left out, because their runs are unlike the other healthy ones.
    odd: np.ndarray
    resolution: np.ndarray


def learn(healthy: Moments, scaler: Scaler) -> Learned:
    values = np.clip(scaler.standardise(healthy), scaler.low, scaler.high)
    design, floor = scaler.design(healthy), _resolution(healthy, scaler)
    odd = _odd_runs(healthy, values, scaler, floor)
    healthy, values, design = healthy.take(~odd), values[~odd], design[~odd]

    plain = Relations.fit(values, design, np.zeros(len(floor)))
    drift = Drift.fit(values - plain.expected(design), healthy.position, floor)
    wander = drift.allowance(np.zeros(1))[0]
    offsets, few, others = _held_out(healthy, values, design, wander)
    few, others = (running_median(it, healthy.position, SPAN) for it in (few, others))
    # A long run counts for no more than a usual one.
    lengths = np.bincount(healthy.run)
    weights = np.minimum(np.median(lengths) / lengths, 1)[healthy.run]
    spread = np.maximum(np.sqrt(np.average(offsets**2, 0, weights)), floor)
    few_spread, all_spread = (np.maximum(_tail_spread(it, weights), floor) for it in (few, others))
    # A few runs understate how much the next one may differ.
    runs = max(len(set(healthy.groups)), 3)
    caution = 1 + 1.5 / runs
    _, few_limit = _limits(worst(np.abs(few) / few_spread), weights)
    usual, all_limit = _limits(strain_of(np.abs(others) / all_spread), weights)
    limits = few_limit * caution, all_limit * caution, usual
    band = _half_width(offsets, floor) * caution

    is_settled, lasting_limit = healthy.position >= SETTLED, np.full(len(floor), np.inf)
    if np.median(lengths) >= 2 * SETTLED and is_settled.sum() >= 4 * SETTLED:
        settled = lasting(few, healthy.position)[is_settled]
        # With the noise gone, what is left is mostly how runs differ, and that is least known.
        between = pd.DataFrame(settled).groupby(healthy.run[is_settled]).mean().std().fillna(0)
        lasting_limit = (
            _half_width(settled, floor) + _BAND * 4 / runs * between.to_numpy()
        ) * caution
    relations = Relations.fit(values, design, wander)
    spreads = spread, few_spread, all_spread
    behaviour = Behaviour(relations, drift, band, *spreads, lasting_limit, *limits)
    return Learned(behaviour, odd, floor)


def _tail_spread(residuals: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The standard deviation, if they are normal. A relation with long tails counts for less."""
    return (
        np.quantile(np.abs(residuals), 0.99, axis=0, weights=weights, method="inverted_cdf") / 2.58
    )


def _limits(strains: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """The 95th percentile, and a limit that lies the farther beyond it the longer the tail is."""
    median, usual = np.quantile(strains, [0.5, 0.95], weights=weights, method="inverted_cdf")
    tail = np.clip((usual / max(median, 1e-9)) ** 2 / 1.8, 1.25, 3)
    usual = max(float(usual), 1)
    return usual, float(max(usual * tail, np.quantile(strains, 0.99)))


def _half_width(offsets: np.ndarray, floor: np.ndarray) -> np.ndarray:
    spread = np.maximum(np.sqrt(np.mean(offsets**2, axis=0)), floor)
    usual, rare = np.maximum(np.quantile(np.abs(offsets), [0.9, 0.998], axis=0), floor)
    return np.maximum(_BAND * spread, rare * np.minimum(rare / usual / 1.4, 5))


def _resolution(healthy: Moments, scaler: Scaler) -> np.ndarray:
    """The least spread that is believed: a coarse sensor may flicker by a step at any time."""
    steps = np.diff(np.sort(healthy.values, axis=0), axis=0)
    smallest = np.where(steps > 0, steps, np.inf).min(axis=0, initial=np.inf)
    constant = np.maximum(np.abs(scaler.median) * 1e-3, 1e-6)
    return np.maximum(np.where(np.isfinite(smallest), smallest / 3, constant) / scaler.scale, 1e-5)


def _held_out(
    healthy: Moments, values: np.ndarray, design: np.ndarray, wander: np.ndarray
) -> np.ndarray:
    """[3, moments, parameters]: offsets and both residuals, from fits that never saw them."""
    try:
        folds = honest_folds(healthy, _FOLDS, 0)
    except FaultgraphError:  # one short run, among runs with faults
        folds = at_random(healthy, _FOLDS, 0)
    # The first fit is for any moment that is never held out.
    everything = np.ones(len(values), bool)
    splits = [(everything, everything), *(it for it in folds.splits() if it[0].any())]
    found = np.empty((3, *values.shape))
    for train, test in splits:
        fitted = Relations.fit(values[train], design[train], wander)
        offsets = values[test] - fitted.expected(design[test])
        found[:, test] = offsets, offsets @ fitted.few, offsets @ fitted.all_others
    return found


def _odd_runs(
    healthy: Moments, values: np.ndarray, scaler: Scaler, floor: np.ndarray
) -> np.ndarray:
    """A faulty run that was labelled healthy would widen every limit, and hide its like.

    Only a run that shares its condition with another can be seen to be odd.
    """
    levels = scaler.conditions.one_hot(healthy.conditions)
    cell = np.unique(levels, axis=0, return_inverse=True)[1]
    medians = pd.DataFrame(values).groupby([cell, healthy.run]).median()
    is_shared = (medians.groupby(level=0).size() > 1).to_numpy()[cell]
    runs = np.unique(healthy.run[is_shared])
    if len(runs) < 3:
        return np.zeros(len(healthy), bool)

    def sizes(centres: np.ndarray) -> np.ndarray:
        squares = pd.DataFrame((values - centres)[is_shared] ** 2)
        return np.sqrt(squares.groupby(healthy.run[is_shared]).mean().to_numpy())

    # Of two runs under one condition, neither is the odd one, unless the condition has no effect.
    overall = sizes(medians.median().to_numpy())
    within = sizes(medians.groupby(level=0).median().to_numpy()[cell])
    found = np.where(np.median(overall, axis=0) > 2 * np.median(within, axis=0), within, overall)
    oddness = (found / np.maximum(np.median(found, axis=0), floor)).max(axis=1)
    ranked = np.sort(oddness)[::-1]
    # Several runs that lie apart are another healthy state, such as a second pump switched on.
    for count in (2, 1) if len(runs) >= 10 else (1,):
        if ranked[count - 1] > max(_ODD, _APART * ranked[count]):
            return np.isin(healthy.run, runs[oddness > ranked[count]])
    return np.zeros(len(healthy), bool)
