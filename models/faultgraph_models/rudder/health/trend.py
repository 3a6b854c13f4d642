"""Following one unit over its runs: which parameters are moving, and when they will leave."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from faultgraph_models.rudder.health.model import Health

# A line is fitted to the last so many runs, since wear may have begun at any time.
_LENGTHS = (4, 6, 9, 14, 20, 30)
# The chance, at one look, that noise gives a steady unit a moving parameter.
_CHANCE = 0.004
# A parameter must have moved by this share of its band, and be due to leave within so many runs.
_LEAST_MOVE, _HORIZON = 0.15, 50
_CONFIDENCE = 0.9
_NOISE_FREEDOM = 2
_RUNS_LEFT = ("runs_left", "runs_left_least", "runs_left_most")
LONGEST = _LENGTHS[-1]


@dataclass(frozen=True)
class Movement:
    parameter: int
    # In halves of the healthy band.
    per_run: float
    offset: float
    # Until the band is left: the likeliest number of runs, the least and the most.
    runs_left: tuple[int, int, int | None]


def movements(offsets: np.ndarray, errors: np.ndarray) -> list[Movement]:
    """Soonest first. Both arrays are [runs, parameters] in halves of the band, oldest run first."""
    found: dict[int, tuple[float, Movement]] = {}
    lengths = {min(length, len(offsets)) for length in _LENGTHS if len(offsets) >= _LENGTHS[0]}
    for length in sorted(lengths):
        chance = _CHANCE / (2 * len(lengths) * offsets.shape[1])
        for certainty, movement in _lines(offsets[-length:], errors[-length:], chance):
            if certainty > found.get(movement.parameter, (0,))[0]:
                found[movement.parameter] = certainty, movement
    return sorted((movement for _, movement in found.values()), key=lambda it: it.runs_left[0])


def _lines(offsets: np.ndarray, errors: np.ndarray, chance: float) -> list[tuple[float, Movement]]:
    """Least-squares lines whose slope noise doesn't explain, and by what factor."""
    known = np.isfinite(offsets)
    count = known.sum(axis=0)
    enough = count >= _LENGTHS[0]
    count = np.maximum(count, _LENGTHS[0])
    ago = np.arange(1 - len(offsets), 1)[:, None] * known
    mean, middle = np.nansum(offsets, axis=0) / count, ago.sum(axis=0) / count
    x, y = (ago - middle) * known, np.where(known, offsets - mean, 0)
    squares = np.maximum((x**2).sum(axis=0), 1e-9)
    slope = (x * y).sum(axis=0) / squares
    own = ((y - slope * x) ** 2).sum(axis=0) / (count - 2)
    noise = np.where(known, errors**2, 0).sum(axis=0) / count
    if (is_noisy := enough & (noise > 0)).any():
        # Where most parameters differ from run to run by more than that, this one may too.
        noise = noise * max(float(np.median(own[is_noisy] / noise[is_noisy])), 1)
    # Four runs can lie on a line by luck, but no closer than each run's own noise allows. Where
    # that noise explains the scatter, the scatter is known better than a few runs could tell.
    scatter = np.maximum(own, noise)
    freedom = count - 2 + _NOISE_FREEDOM * (own <= 2 * noise)
    error = np.sqrt(scatter / squares) + 1e-9
    certainty = np.abs(slope) / error / stdtrit(freedom, 1 - chance)
    now, speed = mean - slope * middle, np.abs(slope)
    room = 1 - now * np.sign(slope)
    is_moving = enough & (certainty > 1) & (speed * (count - 1) >= _LEAST_MOVE)
    reach = stdtrit(freedom, (1 + _CONFIDENCE) / 2)
    doubt = reach * np.sqrt(scatter * (1 + 1 / count + middle**2 / squares))

    def runs(way: float, pace: float) -> int:
        return int(np.ceil(max(way, 0) / pace))

    lines = []
    for n in np.flatnonzero(is_moving & (room < _HORIZON * speed)):
        fastest, slowest = speed[n] + reach[n] * error[n], speed[n] - reach[n] * error[n]
        most = runs(room[n] + doubt[n], slowest) if slowest > 0 else None
        left = runs(room[n], speed[n]), runs(room[n] - doubt[n], fastest), most
        lines.append((certainty[n], Movement(int(n), slope[n], now[n], left)))
    return lines


def follow(
    health: Health, offsets: np.ndarray, errors: np.ndarray, baseline: int = 0
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The outlook after each of a unit's runs, and the parameters that are moving after its last.

    Both arrays are [runs, parameters] in the parameters' own units, oldest run first. With a
    `baseline`, offsets count from the mean of so many first runs.
    """
    behaviour, layout = health.behaviour, health.layout
    limit = (behaviour.band + behaviour.drift.allowance(np.zeros(1))[0]) * health.scaler.scale
    if baseline:
        offsets = offsets - pd.DataFrame(offsets[:baseline]).mean().fillna(0).to_numpy()
    distances = pd.DataFrame(np.abs(offsets) / limit).max(axis=1).round(3)
    # What drifts in healthy runs too is no sign of wear.
    steady = np.where(np.isfinite(behaviour.drift.largest_step), np.nan, offsets / limit)
    outlooks, moving = [], []
    for end, distance in enumerate(distances, 1):
        recent = slice(max(end - LONGEST, 0), end)
        moving = [
            {
                "parameter": (name := layout.parameters[it.parameter]),
                "subsystem": layout.subsystem_of[name],
                "per_run": it.per_run * limit[it.parameter],
                "offset": it.offset * limit[it.parameter],
                "limit": limit[it.parameter],
                **dict(zip(_RUNS_LEFT, it.runs_left, strict=True)),
            }
            for it in movements(steady[recent], errors[recent] / limit)
        ]
        names = [it["parameter"] for it in moving]
        soonest = {name: moving[0][name] for name in _RUNS_LEFT} if moving else {}
        outlooks.append({"distance": distance, "warning": bool(names), "moving": names, **soonest})
    return outlooks, moving
