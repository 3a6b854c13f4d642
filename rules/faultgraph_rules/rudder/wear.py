"""A unit against its own earlier runs: warnings of wear, the stand's drift, and life left."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from faultgraph_schema.rudder.verdicts import NO_WARNING, TOO_EARLY, WARNING, NoLife

FEWEST_RUNS = 4
# The stand has drifted where this share of at least so many units has moved together.
_FEWEST_UNITS, _MOST_UNITS = 3, 2 / 3
# In spreads of a run: each has moved so far, and lies so near the common shift, or within this
# share of it.
_MOVED, _NEAR, _NEAR_SHARE = 1.5, 2.5, 0.25


@dataclass(frozen=True)
class Movement:
    """One parameter's offset before it began to move, and how far it had moved when first seen."""

    # NaN where it moved from its very first run. Only a reset ends such a warning.
    start: float
    change: float

    def is_undone(self, offset: float) -> bool:
        """Back to within half of the change. Going on past the start isn't coming back."""
        return abs(offset - self.start) < abs(self.change) / 2


@dataclass(frozen=True)
class Wear:
    """A unit as of one of its runs."""

    outlook: str
    # By the parameter's number.
    moving: dict[int, Movement]
    # The runs that showed it, up to this one.
    history: list[int]
    # How far each parameter is from the unit's own level, where 1 is the limit; or NaN.
    jumps: np.ndarray

    @property
    def own_score(self) -> float:
        return float(np.fmax.reduce(self.jumps))

    @property
    def changed(self) -> np.ndarray:
        """Which parameters are moving, or have jumped."""
        return (self.jumps > 1) | np.isin(np.arange(len(self.jumps)), list(self.moving))

    def without(self, parameters: np.ndarray) -> "Wear":
        """What is left to blame on the unit, where these parameters are the stand's doing."""
        moving = {n: movement for n, movement in self.moving.items() if not parameters[n]}
        outlook = NO_WARNING if self.moving and not moving else self.outlook
        return Wear(outlook, moving, self.history, np.where(parameters, 0, self.jumps))


@dataclass(frozen=True)
class Shifts:
    """How far each parameter has moved, and how far it would by chance."""

    sizes: np.ndarray
    spreads: np.ndarray


def follow(
    offsets: np.ndarray,
    is_healthy: np.ndarray,
    is_placed: np.ndarray,
    restarts: np.ndarray,
    find: Callable[[list[int]], dict[int, Movement]],
    jumps_of: Callable[[list[int]], np.ndarray],
) -> Iterator[Wear]:
    """A unit's wear as of each of its runs, from that run and those before it.

    `offsets` are [runs, parameters], and so is `restarts`, which marks the first run after a reset.
    Of some runs, `find` says what moves, and `jumps_of` how far the last is from the others.

    A healthy run is compared with healthy ones only, so that a repair isn't taken for wear. A
    warning ends at a reset, or at a healthy run that is back at the unit's own level and
    `is_placed` in time for certain.
    """
    moving: dict[int, Movement] = {}
    history: list[int] = []
    # Those that show the unit's own level.
    level: list[int] = []
    warned_from = 0
    for run, now in enumerate(offsets):
        moving = {n: movement for n, movement in moving.items() if not restarts[run, n]}
        if restarts[run].all():
            history, level = [], []
        jumps = jumps_of([*level, run])
        is_usual = is_healthy[run] and not (jumps > 1).any()
        if moving and is_usual and is_placed[run]:
            moving = {
                n: movement for n, movement in moving.items() if not movement.is_undone(now[n])
            }
            history = history if moving else history[:warned_from]
        if not moving:
            warned_from = len(history)
        history.append(run)
        among = [earlier for earlier in history if is_healthy[earlier] or not is_healthy[run]]
        outlook = TOO_EARLY
        if len(among) >= FEWEST_RUNS:
            moving, outlook = find(among) | moving, NO_WARNING
        if is_usual and not moving:
            level.append(run)
        yield Wear(WARNING if moving else outlook, moving, among, jumps)


def moved_with_the_stand(own: Shifts, units: Shifts) -> np.ndarray:
    """The parameters in which most units have moved together, and one run has moved with them.

    `units` has a row for each unit that was tested at about the run's date, its own included.
    """
    common = np.median(np.nan_to_num(units.sizes), axis=0)

    def is_near(shifts: Shifts) -> np.ndarray:
        room = np.maximum(_NEAR * shifts.spreads, _NEAR_SHARE * np.abs(common))
        return np.abs(shifts.sizes - common) <= room

    has_moved = units.sizes * np.sign(common) > _MOVED * units.spreads
    together = (has_moved & is_near(units)).sum(axis=0)
    return is_near(own) & (together >= max(_FEWEST_UNITS, _MOST_UNITS * len(units.sizes)))


def why_no_life(
    *,
    is_faulty: bool,
    is_in_range: bool,
    is_familiar: bool,
    is_like_failed: bool,
    is_wear_known: bool,
) -> NoLife | None:
    """A figure is only for a unit on a path that failed units took. Out of its healthy range, it
    takes a forecast that knows such wear: the unit's age alone would promise it a long life."""
    if is_faulty:
        return NoLife.FAULTY
    if not (is_in_range or is_wear_known):
        return NoLife.OUT_OF_RANGE
    if not (is_familiar or is_wear_known):
        return NoLife.UNFAMILIAR
    return None if is_like_failed else NoLife.UNLIKE
