"""Which of a unit's parameters are moving, and when they will leave their healthy range."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtrit

from faultgraph_models.rudder.health.model import Health
from faultgraph_rules.rudder import wear
from faultgraph_rules.rudder.wear import Movement, Wear
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.tables import table

# A unit's first runs show its own level, and its latest ones where it is going.
_FIRST, _LATEST = 3, 27
# Wear may have begun so many runs ago, and may speed up by so much a run.
_BEGAN = np.array([1, 2, 3, 5, 8, 13, 20, 30])
_SPEEDING = np.array([1e-6, 0.05, 0.1, 0.15, 0.2, 0.3, 0.45, 0.7])
# The chance, at one look, that noise gives a steady unit a warning.
_CHANCE = 0.002
# It must have moved by this share of half its healthy range, and so many spreads of a run.
_LEAST_MOVE, _LEAST_SPREADS = 0.15, 4
_DRAWS, _HORIZON, _MOST_FORECAST = 200, 200, 3
_RUNS_LEFT = ("runs_left", "runs_left_least", "runs_left_most")


def summaries(health: Health, moments: Moments) -> pd.DataFrame:
    """As `tables.SUMMARIES`: all that following a unit needs of each run."""
    measured, scale, rows = health.measure(moments), health.scaler.scale, []
    for offsets, usable in measured.runs(moments.starts):
        count = usable.sum(axis=0)
        mean = (offsets * usable).sum(axis=0) / np.where(count, count, np.nan)
        squares = np.where(usable, offsets - mean, 0) ** 2
        error = np.sqrt(squares.sum(axis=0) / np.maximum(count * (count - 1), 1))
        rows.append(
            [health.score(offsets, usable), (mean * scale).tolist(), (error * scale).tolist()]
        )
    return table(tables.SUMMARIES, pd.DataFrame(rows, columns=list(tables.SUMMARIES)))


@dataclass(frozen=True)
class History:
    """One unit's runs, oldest first. Arrays are [runs, parameters], in halves of their range."""

    offsets: np.ndarray
    # The least that one run's offset scatters by, and how many runs' worth that is known from.
    noise: np.ndarray
    belief: int
    is_healthy: np.ndarray
    # Parameters that drift in healthy runs too show no wear.
    is_steady: np.ndarray
    half_range: np.ndarray
    # Whether units differ, so that this one's first healthy runs show its level.
    has_own_level: bool

    @classmethod
    def of(cls, health: Health, runs: pd.DataFrame, baseline: int = 0) -> "History":
        """From summaries, each with `is_healthy`. With a `baseline`, offsets count from the mean
        of so many first runs."""
        half = health.half_range * health.scaler.scale
        offsets, errors = (np.stack(runs[n].tolist()) / half for n in ("offsets", "offset_errors"))
        if baseline:
            offsets = offsets - pd.DataFrame(offsets[:baseline]).mean().fillna(0).to_numpy()
        noise = np.maximum(errors, health.within_unit / health.half_range).clip(1e-3)
        belief, is_healthy = int(np.clip(health.repeats, 2, 30)), runs["is_healthy"].to_numpy()
        return cls(offsets, noise, belief, is_healthy, health.drift == 0, half, health.units > 1)

    def wear(self, is_placed: np.ndarray) -> list[Wear]:
        return list(wear.follow(self.offsets, self.is_healthy, is_placed, self._movements))

    def outlook(self, run: int, found: Wear) -> dict[str, Any]:
        """The run's distance, its moving parameters with the farthest out first, and runs left."""
        sizes = np.abs(self.offsets[run])
        moving, distance = sorted(found.moving, key=lambda n: -sizes[n]), np.fmax.reduce(sizes)
        left = dict.fromkeys(_RUNS_LEFT, 0 if distance >= 1 else None)
        if moving and not distance >= 1:
            soonest = self.forecasts(found, moving[:_MOST_FORECAST])[0]
            left = {name: soonest[name] for name in _RUNS_LEFT}
        return {"distance": round(float(distance), 3), "moving": moving, **left}

    def forecasts(self, found: Wear, among: list[int] | None = None) -> list[dict[str, Any]]:
        """Of each moving parameter, the soonest to leave its range first."""
        each = [self._forecast(found.history, n, found.moving[n]) for n in among or found.moving]
        return sorted(each, key=lambda it: (it["runs_left"], -abs(it["offset"] / it["limit"])))

    def _fit(
        self, runs: list[int], parameters: Any, speeding: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Each course that wear may have taken, fitted by least squares: [courses, parameters] of
        the level before, the change since, its error, the scatter, and the misfit."""
        rows = runs[:_FIRST] + runs[_FIRST:][-_LATEST:]
        values = self.offsets[rows][:, parameters]
        is_read = ~np.isnan(values)
        count = is_read.sum(axis=0).clip(1)
        since = (np.array(rows) - rows[-1] + _BEGAN[:, None]).clip(0)
        grown = np.expm1(speeding[:, None, None] * since).reshape(-1, len(rows))
        courses = grown / grown[:, -1:]
        mean, middle = np.nansum(values, axis=0) / count, courses @ is_read / count
        centred = np.where(is_read, values - mean, 0)
        squares = (courses**2 @ is_read - count * middle**2).clip(1e-9)
        change = courses @ centred / squares
        misfit = (centred**2).sum(axis=0) - change**2 * squares
        least = np.mean(self.noise[rows][:, parameters] ** 2, axis=0)
        # Where most parameters scatter by more than that, this one may too.
        least = least * max(np.median(misfit.min(axis=0) / least) / max(len(rows) - 2, 1), 1)
        scatter = np.maximum((self.belief * least + misfit) / (self.belief + len(rows) - 2), least)
        return mean - change * middle, change, np.sqrt(scatter / squares), scatter, misfit

    def _movements(self, runs: list[int]) -> dict[int, Movement]:
        _, change, error, scatter, _ = self._fit(runs, slice(None), _SPEEDING[:1])
        best = np.abs(change / error).argmax(axis=0), np.arange(change.shape[1])
        change, error, scatter = change[best], error[best], scatter[best]
        needed = _needed(self.belief + min(len(runs), _FIRST + _LATEST) - 2, len(change))
        is_moving = self.is_steady & (np.abs(change) > np.maximum(needed * error, _LEAST_MOVE))

        first = [run for run in runs[:-1] if self.is_healthy[run] and self.has_own_level][:_FIRST]
        level = np.nansum(self.offsets[first], axis=0) / max(len(first), 1)
        now, before = ((self.offsets[runs[at]] - level) * np.sign(change) for at in (-1, -2))
        is_moving &= now > _LEAST_SPREADS * self.noise[runs[-1]]
        if not self.is_healthy[runs[-1]]:  # a sudden fault isn't wear
            is_moving &= before > np.sqrt(scatter)
        moved = now * np.sign(change)
        return {int(n): Movement(level[n], moved[n]) for n in np.flatnonzero(is_moving)}

    def _forecast(self, runs: list[int], parameter: int, seen: Movement) -> dict[str, Any]:
        """Courses are drawn by how well they fit, and each is carried on to the range's edge."""
        start, change, error, scatter, misfit = (
            it[:, 0] for it in self._fit(runs, [parameter], _SPEEDING)
        )
        way, random = np.sign(seen.change), np.random.default_rng(0)
        course = random.choice(len(start), _DRAWS, p=softmax(-misfit / scatter.min() / 2))
        speeding, began = _SPEEDING[course // len(_BEGAN)], _BEGAN[course % len(_BEGAN)]
        moved = way * change[course] + error[course] * random.normal(size=_DRAWS)
        pace = moved.clip(1e-9) * speeding / -np.expm1(-speeding * began)
        now = (start + change)[course] + np.sqrt(scatter[course]) * random.normal(size=_DRAWS)
        left = np.log1p((1 - way * now).clip(0) * speeding / pace) / speeding
        likeliest, least, most = np.ceil(np.quantile(left, [0.5, 0.05, 0.95])).clip(1, _HORIZON)
        offset, half = self.offsets[runs[-1], parameter], self.half_range[parameter]
        found = (0, 0, 0) if abs(offset) >= 1 else (likeliest, least, most % _HORIZON or None)
        return {
            "parameter": parameter,
            "per_run": way * np.median(pace) * half,
            "offset": offset * half,
            "limit": half,
            **dict(zip(_RUNS_LEFT, found, strict=True)),
        }


@cache
def _needed(freedom: int, parameters: int) -> float:
    """The t statistic at which a change is more than chance."""
    return float(stdtrit(freedom, 1 - _CHANCE / (2 * len(_BEGAN) * parameters)))
