"""When a unit has a warning of wear. A warning stays until the unit recovers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from faultgraph_schema.rudder.verdicts import NO_WARNING, TOO_EARLY, WARNING

FEWEST_RUNS = 4


@dataclass(frozen=True)
class Movement:
    """One parameter's offset before it began to move, and how far it had moved when first seen."""

    start: float
    change: float

    def is_undone(self, offset: float) -> bool:
        return (offset - self.start) / self.change < 0.5


@dataclass(frozen=True)
class Wear:
    outlook: str
    # By the parameter's number.
    moving: dict[int, Movement]
    # The runs that showed it, up to this one.
    history: list[int]


def follow(
    offsets: np.ndarray,
    is_healthy: np.ndarray,
    is_placed: np.ndarray,
    find: Callable[[list[int]], dict[int, Movement]],
) -> Iterator[Wear]:
    """A unit's wear as of each of its runs, from that run and those before it.

    `offsets` are [runs, parameters], and `find` says what moves over some of the runs. A healthy
    run is compared with healthy ones only, so that a repair isn't taken for wear. Only a healthy
    run ends a warning, and only one that `is_placed` in time for certain.
    """
    moving: dict[int, Movement] = {}
    history: list[int] = []
    warned_from = 0
    for run, now in enumerate(offsets):
        if moving and is_healthy[run] and is_placed[run]:
            moving = {n: it for n, it in moving.items() if not it.is_undone(now[n])}
            history = history if moving else history[:warned_from]
        if not moving:
            warned_from = len(history)
        history.append(run)
        among = [it for it in history if is_healthy[it] or not is_healthy[run]]
        if is_enough := len(among) >= FEWEST_RUNS:
            moving = find(among) | moving
        yield Wear(WARNING if moving else NO_WARNING if is_enough else TOO_EARLY, moving, among)
