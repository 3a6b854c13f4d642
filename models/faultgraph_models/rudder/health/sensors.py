"""Whether the sensors were alive: not blank, stuck or far too quiet, and the logger not frozen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtri

from faultgraph_models.rudder.conditions import Conditions
from faultgraph_models.rudder.features import CONTEXT
from faultgraph_schema.rudder.moments import Moments, by_run

# The fewest moments in a row that show a sensor blank, a sensor stuck, and the logger frozen.
_BLANK, _STUCK, _FROZEN = 3, 5, 4
# A streak must also be this many times as long as healthy runs show, and this unlikely.
_MARGIN, _CHANCE = 3, 1e-7
# In a long run, even a live sensor may hold still for nearly so many moments.
_LULL = 30
# A sensor needs this share of its usual readings.
LEAST_READ = 0.85
# Noise is measured over stretches of so many moments. A sensor is quiet under this share of its
# usual noise, if chance would hardly give that, and under a quarter of the least in healthy runs.
_STRETCH, _QUIET, _QUIET_BY_CHANCE = 20, 0.2, 1e-3
NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Outages:
    # [moments, parameters].
    blank: np.ndarray
    stuck: np.ndarray
    quiet: np.ndarray
    # [moments, conditions].
    blank_conditions: np.ndarray
    # [moments]: every reading repeats.
    frozen: np.ndarray

    @cached_property
    def dead(self) -> np.ndarray:
        """[moments, parameters]: readings that are no evidence of anything."""
        all_at_once = self.frozen | self.blank_conditions.any(axis=1)
        return self.blank | self.stuck | self.quiet | all_at_once[:, None]


@dataclass(frozen=True)
class Sensors:
    """How long a streak must be, for each parameter. Coarse and slow sensors repeat themselves."""

    # The share of a run's moments in which a parameter is read.
    usual_share: np.ndarray
    blank_after: np.ndarray
    stuck_after: np.ndarray
    # The value at which a parameter lay through whole healthy runs, as an idle pump's does; or NaN.
    rests_at: np.ndarray
    frozen_after: int
    # Which conditions healthy runs give.
    given: np.ndarray
    # Each parameter's usual noise in a healthy stretch, and the least.
    usual_noise: np.ndarray
    least_noise: np.ndarray
    conditions: Conditions

    @classmethod
    def fit(cls, healthy: Moments, conditions: Conditions) -> "Sensors":
        values, starts = healthy.values, healthy.starts
        is_blank, same = np.isnan(values), repeats(values, starts)
        # The fullest runs say what to expect, so that gaps in training excuse no dead sensor.
        shares = pd.DataFrame(~is_blank).groupby(healthy.run).mean()
        gaps = (
            pd.DataFrame(streaks(repeats(is_blank, starts)) * is_blank).groupby(healthy.run).max()
        )
        usual_gap = gaps.where(shares > 0).quantile(0.1, interpolation="lower").fillna(0)
        lengths = np.bincount(healthy.run)

        held, length = streaks(same), lengths[healthy.run, None]
        is_whole = (held == length) & (length >= _STUCK)
        rests_at = np.array([*map(_commonest, np.where(is_whole, values, np.nan)[starts].T)])
        moving = (values != rests_at) & ~is_blank
        steps = (moving & ~starts[:, None]).sum(axis=0)
        chance = ((same & moving).sum(axis=0) + 0.5) / (steps + 1)
        stuck_after = np.maximum(
            _MARGIN * _usual_longest(held * moving, starts), 1 + np.log(_CHANCE) / np.log(chance)
        )
        stuck_after = np.where((same & moving).any(axis=0), stuck_after, _STUCK)
        frozen = _usual_longest(_frozen_streaks(values, starts)[:, None], starts)[0]
        noise = pd.DataFrame(_noise(healthy, conditions)[0])
        quietest = np.sort(noise.groupby(healthy.run).min(), axis=0)
        return cls(
            shares.where(shares > 0).quantile(0.9, interpolation="higher").fillna(1).to_numpy(),
            np.maximum(_MARGIN * usual_gap.to_numpy(int), _BLANK),
            np.where(moving.any(axis=0), np.maximum(stuck_after, _STUCK), NEVER).astype(int),
            rests_at,
            int(max(_MARGIN * frozen, _FROZEN)),
            np.not_equal(healthy.conditions, None).mean(axis=0) > 0.5,  # type: ignore[call-overload]
            noise.median().fillna(0).to_numpy(),
            # Of three runs or more, the quietest is left out: its sensor may have been dead.
            np.nan_to_num(quietest[1 if len(quietest) > 2 else 0]),
            conditions,
        )

    def outages(self, moments: Moments) -> Outages:
        values, starts = moments.values, moments.starts
        is_blank, length = np.isnan(values), np.bincount(moments.run)[moments.run, None]
        read = pd.DataFrame(~is_blank).groupby(moments.run).transform("sum").to_numpy()
        is_sparse = read < np.maximum(np.floor(LEAST_READ * self.usual_share * length), 1)
        held = np.maximum(self.stuck_after, np.minimum(length // 4, _LULL))
        stuck = (streaks(repeats(values, starts)) >= held) & (values != self.rests_at)
        noise, steps = _noise(moments, self.conditions)
        # Neighbouring steps share a reading, so they count for less than one each.
        freedom = 0.7 * np.arange(1, 2 * _STRETCH + 1)
        by_chance = np.sqrt(chdtri(freedom, 1 - _QUIET_BY_CHANCE / values.shape[1]) / freedom)
        share = np.minimum(by_chance, _QUIET)[steps.clip(1) - 1]
        is_quiet = noise < np.minimum(share * self.usual_noise, self.least_noise / 4)
        return Outages(
            is_blank & (is_sparse | (streaks(repeats(is_blank, starts)) >= self.blank_after)),
            stuck,
            is_quiet & (noise > 0) & ~stuck & ~is_blank,
            np.equal(moments.conditions, None) & self.given,  # type: ignore[call-overload]
            _frozen_streaks(values, starts) >= self.frozen_after,
        )

    def unread(self, moments: Moments, outages: Outages) -> np.ndarray:
        """[moments, parameters]. A slow sensor's reading holds until its next."""
        is_blank = pd.DataFrame(moments.values).groupby(moments.run).ffill(limit=CONTEXT).isna()
        is_slow = self.usual_share <= 0.5
        return outages.dead | np.where(is_slow, is_blank, np.isnan(moments.values))


def _noise(moments: Moments, conditions: Conditions) -> tuple[np.ndarray, np.ndarray]:
    """[moments, parameters]: the usual step in each one's stretch, and how many steps showed it.

    A step to another condition isn't noise. It takes three steps to show anything.
    """
    levels = conditions.one_hot(moments.conditions)
    steps = moments.values - np.roll(moments.values, 1, axis=0)
    steps[~repeats(levels, moments.starts).all(axis=1)] = np.nan
    # What is left at a run's end joins its last stretch.
    left = np.bincount(moments.run)[moments.run] - moments.position
    begins = moments.starts | ((moments.position % _STRETCH == 0) & (left >= _STRETCH))
    firsts, stretch = np.flatnonzero(begins), np.cumsum(begins) - 1
    counts = np.add.reduceat(~np.isnan(steps), firsts, dtype=int)
    squares = np.add.reduceat(np.nan_to_num(steps) ** 2, firsts)
    return np.sqrt(squares / np.where(counts >= 3, counts, np.nan))[stretch], counts[stretch]


def _commonest(values: np.ndarray) -> float:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return distinct[counts.argmax()] if len(distinct) else np.nan


def _frozen_streaks(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    same, is_blank = repeats(values, starts), np.isnan(values)
    return streaks(((same | is_blank).all(axis=1) & same.any(axis=1))[:, None])[:, 0]


def _usual_longest(lengths: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of three runs or more, the worst is left out: its sensor may have been dead."""
    longest = np.sort([run.max(axis=0) for run in by_run(lengths, starts)], axis=0)
    return longest[-2 if len(longest) > 2 else -1]


def streaks(goes_on: np.ndarray) -> np.ndarray:
    """The length of the streak that each cell is in. `goes_on` joins a cell to the one above."""
    streak = np.cumsum(~goes_on.T.ravel())
    return np.bincount(streak)[streak].reshape(goes_on.T.shape).T


def repeats(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where a value is the very same as one moment before."""
    return (values == np.roll(values, 1, axis=0)) & ~starts[:, None]
