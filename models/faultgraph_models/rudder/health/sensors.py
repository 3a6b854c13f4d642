"""Whether the sensors were alive: not blank, not stuck at one value, and the logger not frozen."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.health.series import by_run, repeats, streaks
from faultgraph_schema.rudder.moments import Moments

# The fewest moments in a row that show a sensor blank, a sensor stuck, and the logger frozen.
_BLANK, _STUCK, _FROZEN = 3, 5, 4
# A streak must also be this many times as long as healthy runs show, and this unlikely.
_MARGIN, _CHANCE = 3, 1e-7
# In a long run, even a live sensor may hold still for nearly so many moments.
_LULL = 30
# A moment that lacks more than this share of a subsystem's parameters can't be vouched for.
_MOST_GAPS = 0.5
NEVER = np.iinfo(np.int32).max


@dataclass(frozen=True)
class Outages:
    # [moments, parameters].
    blank: np.ndarray
    stuck: np.ndarray
    # [moments, conditions].
    blank_conditions: np.ndarray
    # [moments]: every reading repeats, or most of a subsystem's are missing.
    frozen: np.ndarray
    blind: np.ndarray

    @property
    def dead(self) -> np.ndarray:
        """[moments, parameters]: readings that are no evidence of anything."""
        return self.blank | self.stuck | (self.frozen | self.blank_conditions.any(axis=1))[:, None]


@dataclass(frozen=True)
class Sensors:
    """How long a streak must be, for each parameter. Coarse and slow sensors repeat themselves."""

    blank_after: np.ndarray
    stuck_after: np.ndarray
    # The value at which a parameter lay through whole healthy runs, as an idle pump's does; or NaN.
    rests_at: np.ndarray
    frozen_after: int
    # Which conditions healthy runs give.
    given: np.ndarray

    @classmethod
    def fit(cls, healthy: Moments) -> "Sensors":
        values, starts = healthy.values, healthy.starts
        is_blank, same = np.isnan(values), repeats(values, starts)
        gaps = streaks(repeats(is_blank, starts)) * is_blank
        blank_after = np.maximum(_MARGIN * _usual_longest(gaps, starts), _BLANK)

        held, length = streaks(same), np.bincount(healthy.run)[healthy.run, None]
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
        return cls(
            np.where(is_blank.all(axis=0), NEVER, blank_after).astype(int),
            np.where(moving.any(axis=0), np.maximum(stuck_after, _STUCK), NEVER).astype(int),
            rests_at,
            int(max(_MARGIN * frozen, _FROZEN)),
            np.not_equal(healthy.conditions, None).mean(axis=0) > 0.5,  # type: ignore[call-overload]
        )

    @classmethod
    def assumed(cls, is_read: np.ndarray, is_fine: np.ndarray, conditions: int) -> "Sensors":
        """For a model that kept no record of its sensors. `is_fine` marks those that vary."""
        return cls(
            np.where(is_read, _BLANK, NEVER),
            np.where(is_fine, _MARGIN * _STUCK, NEVER),
            np.full(len(is_read), np.nan),
            _MARGIN * _FROZEN,
            np.ones(conditions, bool),
        )

    def outages(self, moments: Moments) -> Outages:
        values, starts = moments.values, moments.starts
        length = np.bincount(moments.run)[moments.run, None]
        is_blank, expected = np.isnan(values), self.blank_after == _BLANK
        # A run that is shorter than the streak needs a reading all the same.
        needed = np.where(expected, np.minimum(self.blank_after, length), self.blank_after)
        blind = is_blank.all(axis=1) & expected.any()
        for columns in moments.layout.columns.values():
            missing = (is_blank & expected)[:, columns].sum(axis=1)
            blind |= missing > _MOST_GAPS * expected[columns].sum()
        held = np.maximum(self.stuck_after, np.minimum(length // 4, _LULL))
        is_long = streaks(repeats(is_blank, starts)) >= needed
        return Outages(
            is_blank & (is_long | (expected & blind[:, None])),
            (streaks(repeats(values, starts)) >= held) & (values != self.rests_at),
            np.equal(moments.conditions, None) & self.given,  # type: ignore[call-overload]
            _frozen_streaks(values, starts) >= self.frozen_after,
            blind,
        )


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
