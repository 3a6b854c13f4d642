"""One rate of false alarms for every way to lose the all-clear, tried on held-out units."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.trend import History, Repeats, in_half_ranges, summaries
from faultgraph_rules.rudder.states import too_much_lost
from faultgraph_rules.rudder.whole_test import lacks
from faultgraph_schema.rudder.moments import Moments, by_run

_TOLERANCES = (1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0)
# Of each unit, so many runs are followed.
_FOLDS, _MOST_REPLAYED = 10, 500


def learn_healthy(
    moments: Moments, scaler: Scaler, rate: float
) -> tuple[Health, Repeats, np.ndarray, np.ndarray]:
    """What is healthy, for the fleet and for one unit, within one rate of false alarms.

    Also gives each healthy moment its run's held-out score, and whether its run was refused: for
    that score, for what it lacks, or for its unit's history.
    """
    health, held_out = Health.fit(moments, scaler, rate)
    is_healthy = moments.labels == moments.layout.healthy
    measured, is_refused = health.measure(moments), held_out > 1
    for rows in by_run(np.arange(len(moments)), moments.starts):
        if is_healthy[rows].all():
            lacking = lacks(measured.covered[moments.run[rows[0]]], health.programme.least)
            is_lost = too_much_lost(measured.outages.dead[rows].any(axis=1))
            is_refused[rows] |= bool(lacking) or is_lost
    kept = is_healthy & ~np.isinf(held_out)
    healthy = moments.take(kept)
    is_marked = np.bincount(healthy.run, is_refused[kept]) > 0
    repeats, by_history = _learn_repeats(health, healthy, is_marked, rate)
    is_refused[kept] |= by_history[healthy.run]
    return health, repeats, held_out, is_refused


def _learn_repeats(
    health: Health, healthy: Moments, is_marked: np.ndarray, rate: float
) -> tuple[Repeats, np.ndarray]:
    """From the healthy runs, of which the score has marked some. Each unit is held out and followed
    as a new one would be, and each tolerance is the least that keeps all refusals in the rate.

    Also gives the runs that were refused all the same.
    """
    runs = summaries(health, healthy).assign(is_healthy=~is_marked)
    firsts, is_named = healthy.starts, healthy.units is not None
    runs["unit"] = 0 if healthy.units is None else healthy.units[firsts]
    runs["date"] = np.nan if healthy.dates is None else healthy.dates[firsts]
    runs["fold"] = pd.factorize(runs["unit"])[0] % _FOLDS
    runs = runs.sort_values("date", kind="stable")

    def repeats_of(known: pd.DataFrame) -> Repeats:
        return Repeats.of(in_half_ranges(health, known["offsets"]), known["unit"].to_numpy())

    repeats, folds, histories = repeats_of(runs), set(runs["fold"]), []
    # With no unit to hold out, the only one is followed by its own spread.
    unseen = {fold: repeats_of(runs[runs["fold"] != fold]) for fold in folds if len(folds) > 1}
    for _, its in runs.groupby("unit"):
        known = replace(unseen.get(its["fold"].iloc[0], repeats), units=repeats.units)
        its = its[:_MOST_REPLAYED]
        if len(its) > 1:
            histories.append((its.index, History.of(health, known, its, is_named=is_named)))

    def least_tolerance(name: str, **fixed: float) -> tuple[float, np.ndarray]:
        refused = np.zeros(len(runs), bool)
        for tolerance in _TOLERANCES:
            for rows, history in histories:
                # A unit that passed at a lower tolerance passes at this one.
                if tolerance == _TOLERANCES[0] or refused[rows].any():
                    tried: dict[str, Any] = {name: tolerance, **fixed}
                    unit = replace(history, repeats=replace(history.repeats, **tried))
                    refused[rows] = [
                        run.changed.any() for run in unit.wear(np.ones(len(rows), bool))
                    ]
            if (refused | is_marked).sum() <= max(rate * len(runs), is_marked.sum()):
                break
        return tolerance, refused

    broad, _ = least_tolerance("broad_tolerance", tolerance=np.inf)
    alone, refused = least_tolerance("tolerance", broad_tolerance=broad)
    return replace(repeats, tolerance=alone, broad_tolerance=broad), refused
