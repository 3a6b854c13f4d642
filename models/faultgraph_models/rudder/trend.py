"""A unit against its own level: what has jumped or is moving, and when it leaves its range."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax, stdtrit

from faultgraph_models.rudder.health.model import Health
from faultgraph_rules.rudder import wear
from faultgraph_rules.rudder.wear import Movement, Shifts, Wear
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.tables import table

# A unit's first runs show its own level, and its latest ones where it is going.
_FIRST, _LATEST = 3, 27
# Running in ends within so many runs.
_RUNNING_IN = 10
# It takes so many repeated runs in training to know how far a unit's next may jump.
_FEWEST_REPEATS = 5
_FEWEST_UNITS = 3
# A spread is at most so many median steps. In normal noise it is 1.5 of them.
_OF_MEDIAN_STEP = 2
# The fleet's spread counts for so many of a unit's own steps.
_FLEET_STEPS = 10
# A quarter of the parameters have jumped where they lie so many spreads out.
_BROAD = 3.2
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
        # A run that is restless, as a failing unit's is, mustn't excuse its own change.
        error = np.minimum(error, np.sqrt(health.behaviour.alone.within / count.clip(1)))
        rows.append(
            [health.score(offsets, usable), (mean * scale).tolist(), (error * scale).tolist()]
        )
    return table(tables.SUMMARIES, pd.DataFrame(rows, columns=list(tables.SUMMARIES)))


@dataclass(frozen=True)
class Repeats:
    """How one healthy unit's runs differ among themselves. That doesn't grow with the fleet."""

    # For each parameter, in halves of its range, and the number of runs that showed it.
    spread: np.ndarray
    count: int
    # How many units were trained on. With one, or none named, the healthy level is its own.
    units: int
    # How many times further than normal noise a unit must move, as held-out units need: in one
    # parameter, and in a quarter of them at once.
    tolerance: float = 1.0
    broad_tolerance: float = 1.0

    @classmethod
    def of(cls, offsets: np.ndarray, units: np.ndarray) -> "Repeats":
        """From healthy runs [runs, parameters] in the order of their dates, and their units."""
        count = len(offsets) - len(set(units))
        if len(set(units)) < _FEWEST_UNITS:
            # With no units to hold out, all that healthy runs have shown is taken as usual.
            runs = pd.DataFrame(offsets)
            own = (runs - runs.groupby(units).transform("mean")).abs().fillna(0)
            by_farthest = own.max() / np.sqrt(2 * np.log(len(runs) + 1))
            usual = np.maximum(np.sqrt((own**2).sum() / max(count, 1)), by_farthest)
            return cls(usual.to_numpy(), count, len(set(units)))
        steps = pd.DataFrame(offsets).groupby(units).diff().abs() / np.sqrt(2)
        # One restless unit mustn't hide what the others do. The tolerance allows for it.
        usual = np.minimum((steps**2).mean() ** 0.5, _OF_MEDIAN_STEP * steps.median())
        return cls(usual.fillna(0).to_numpy(), count, len(set(units)))


def in_half_ranges(health: Health, summed: pd.Series) -> np.ndarray:
    """[runs, parameters], from a column of `tables.SUMMARIES`."""
    return np.stack(summed.tolist()) / (health.half_range * health.scaler.scale)


@dataclass(frozen=True)
class History:
    """One unit's runs, oldest first. Arrays are [runs, parameters], in halves of their range."""

    offsets: np.ndarray
    # The least that one run's offset scatters by.
    noise: np.ndarray
    repeats: Repeats
    is_healthy: np.ndarray
    # True at the first run after a reset.
    restarts: np.ndarray
    # Parameters that drift in healthy runs too show no wear.
    is_steady: np.ndarray
    half_range: np.ndarray
    # Whether these runs are known to be of one specimen.
    is_named: bool = True

    @classmethod
    def of(
        cls,
        health: Health,
        repeats: Repeats,
        runs: pd.DataFrame,
        restarts: np.ndarray | None = None,
        *,
        baseline: int = 0,
        is_named: bool = True,
    ) -> "History":
        """From summaries, each with `is_healthy`. With a `baseline`, offsets count from the mean
        of so many first runs."""
        offsets, errors = (in_half_ranges(health, runs[n]) for n in ("offsets", "offset_errors"))
        if baseline:
            offsets = offsets - pd.DataFrame(offsets[:baseline]).mean().fillna(0).to_numpy()
        return cls(
            offsets,
            np.maximum(errors, repeats.spread).clip(1e-3),
            repeats,
            runs["is_healthy"].to_numpy(),
            np.zeros(offsets.shape, bool) if restarts is None else restarts,
            health.drift == 0,
            health.half_range * health.scaler.scale,
            is_named,
        )

    @property
    def belief(self) -> int:
        """How many runs' worth the noise is known from."""
        return int(np.clip(self.repeats.count, 2, 30))

    @cached_property
    def since(self) -> np.ndarray:
        """The run at which each parameter's baseline begins."""
        return np.maximum.accumulate(self.restarts * np.arange(len(self.offsets))[:, None])

    def wear(self, is_placed: np.ndarray) -> list[Wear]:
        known = self.offsets, self.is_healthy, is_placed, self.restarts
        return list(wear.follow(*known, self._movements, self._jumps))

    def changes(self, between_units: np.ndarray) -> Shifts:
        """Each run against its unit's first ones. The very first is against the healthy level."""
        count = (np.arange(len(self.offsets))[:, None] - self.since).clip(0, _FIRST)
        sums = np.cumsum(np.nan_to_num(np.pad(self.offsets, [(1, 0), (0, 0)])), axis=0)
        before, after = (np.take_along_axis(sums, at, 0) for at in (self.since, self.since + count))
        own = self.noise * np.sqrt(1 + 1 / count.clip(1))
        level = (after - before) / count.clip(1)
        return Shifts(self.offsets - level, np.where(count > 0, own, between_units))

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
        self, rows: np.ndarray, values: np.ndarray, parameters: Any, speeding: np.ndarray
    ) -> tuple[np.ndarray, ...]:
        """Each course that wear may have taken, fitted by least squares: [courses, parameters] of
        the level before, the change since, its error, the scatter, and the misfit."""
        values = values[:, parameters]
        is_read = ~np.isnan(values)
        count = is_read.sum(axis=0).clip(1)
        since = (rows - rows[-1] + _BEGAN[:, None]).clip(0)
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

    def _series(self, runs: list[int]) -> tuple[np.ndarray, np.ndarray]:
        """The first and the latest of some runs, and their offsets as the last of them sees them:
        blank before a reset, and level while the unit was running in."""
        since = self.since[runs[-1]]
        begins = {bisect_left(runs, run) for run in set(since.tolist())}
        firsts = (run for begin in begins for run in runs[begin : begin + _RUNNING_IN])
        rows = np.array(sorted({*firsts, *runs[-_LATEST:]}))
        values = np.where(rows[:, None] >= since, self.offsets[rows], np.nan)
        return rows, _run_in(values, self.noise[runs[-1]])

    def _jumps(self, runs: list[int]) -> np.ndarray:
        """The last run against the mean of those before it, where 1 is the limit."""
        if len(runs) < 2 or not self.is_named or self.repeats.count < _FEWEST_REPEATS:
            return np.full(len(self.is_steady), np.nan)
        rows, values = self._series(runs)
        level, count = _mean_of_first(values[:-1], len(values))
        own, steps = _mean_of_first(np.diff(self.offsets[rows[:-1]], axis=0) ** 2 / 2, len(rows))
        variance = (_FLEET_STEPS * self.noise[runs[-1]] ** 2 + steps * own) / (_FLEET_STEPS + steps)
        spread = np.sqrt(variance * (1 + 1 / np.where(count, count, np.nan)))
        moved = np.abs(values[-1] - level) * self.is_steady
        needed = self.repeats.tolerance * _needed(self.belief, len(spread), 1) * spread
        sizes = moved / spread
        quarter = np.quantile(np.nan_to_num(sizes), 0.75, method="lower")
        broad = (sizes >= quarter) * quarter / (_BROAD * self.repeats.broad_tolerance)
        return np.maximum(moved / np.maximum(needed, _LEAST_MOVE), broad)

    def _movements(self, runs: list[int]) -> dict[int, Movement]:
        rows, values = self._series(runs)
        _, change, error, scatter, _ = self._fit(rows, values, slice(None), _SPEEDING[:1])
        best = np.abs(change / error).argmax(axis=0), np.arange(change.shape[1])
        change, error, scatter = change[best], error[best], scatter[best]
        needed = _needed(self.belief + len(rows) - 2, len(change), len(_BEGAN))
        is_moving = self.is_steady & (np.abs(change) > np.maximum(needed * error, _LEAST_MOVE))
        is_moving &= (~np.isnan(values)).sum(axis=0) >= wear.FEWEST_RUNS

        level, _ = _mean_of_first(values[:-1][self.is_healthy[rows[:-1]]])
        is_own = (self.repeats.units > 1) | (self.since[runs[-1]] > 0)
        level *= is_own
        now, before = ((values[at] - level) * np.sign(change) for at in (-1, -2))
        is_moving &= now > _LEAST_SPREADS * self.repeats.tolerance * self.noise[runs[-1]]
        if not self.is_healthy[runs[-1]]:  # a sudden fault isn't wear
            is_moving &= before > np.sqrt(scatter)
        moved = now * np.sign(change)
        # What has moved from the very first run never showed a level to come back to.
        first, _ = _mean_of_first(values, 1)
        at_once = (_mean_of_first(values)[0] - first) * np.sign(change)
        level[is_own & (at_once > np.maximum(now / 6, 2 * self.noise[runs[-1]]))] = np.nan
        return {int(n): Movement(level[n], moved[n]) for n in np.flatnonzero(is_moving)}

    def _forecast(self, runs: list[int], parameter: int, seen: Movement) -> dict[str, Any]:
        """Courses are drawn by how well they fit, and each is carried on to the range's edge."""
        start, change, error, scatter, misfit = (
            it[:, 0] for it in self._fit(*self._series(runs), [parameter], _SPEEDING)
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
            # A warning outlasts the movement that gave it, until the unit is back at its level.
            "per_run": way * np.median(pace) * half if np.median(moved) > 0 else 0.0,
            "offset": offset * half,
            "limit": half,
            **dict(zip(_RUNS_LEFT, found, strict=True)),
        }


def _mean_of_first(values: np.ndarray, most: int = _FIRST) -> tuple[np.ndarray, np.ndarray]:
    """Of each column's first readings, or 0; and how many there were."""
    is_read = ~np.isnan(values)
    is_read &= np.cumsum(is_read, axis=0) <= most
    count = is_read.sum(axis=0)
    return np.where(is_read, values, 0).sum(axis=0) / count.clip(1), count


def _run_in(values: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """Offsets [runs, parameters], with those of running in put at the level where it ended.

    Running in begins at once. It ends nearer to the healthy level, or dies away step by step.
    """
    is_read, columns = ~np.isnan(values), np.arange(values.shape[1])
    age, begin = np.cumsum(is_read, axis=0), is_read.argmax(axis=0)
    first, place = values[begin, columns], np.arange(len(values))[:, None]
    gained = np.where(is_read & (age <= _RUNNING_IN), (first - values) * np.sign(first), 0)
    end = gained.argmax(axis=0)
    # The farthest run owes some of that to noise, so the next ones help to show the level.
    is_settled = (place == end) | ((place > end) & (place < len(values) - 1))
    settled, _ = _mean_of_first(np.where(is_settled, values, np.nan))
    whole, so_far = gained[end, columns], np.maximum.accumulate(gained)
    at_once = so_far[np.minimum(begin + 1, end), columns]
    by_half = so_far[(begin + end + 1) // 2, columns]
    is_nearer = (whole < 1.5 * np.abs(first)) & (by_half >= whole / 4)
    dies_away = (end - begin >= _FIRST) & (by_half >= 0.7 * whole) & (at_once <= 0.7 * whole)
    is_running_in = (whole > 2 * noise) & (is_nearer | (dies_away & (at_once >= whole / 5)))
    return np.where(is_running_in & is_read & (place < end), settled, values)


@cache
def _needed(freedom: int, parameters: int, courses: int) -> float:
    """The t statistic at which a change is more than chance."""
    return float(stdtrit(freedom, 1 - _CHANCE / (2 * courses * parameters)))
