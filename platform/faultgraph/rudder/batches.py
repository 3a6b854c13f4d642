"""Small runs are written and diagnosed several at a time, and a run is never split."""

from collections.abc import Iterable, Sized
from typing import TypeVar

AnyRun = TypeVar("AnyRun", bound=Sized)

BATCH_MOMENTS = 2500


def in_batches(runs: Iterable[AnyRun], most: int = BATCH_MOMENTS) -> list[list[AnyRun]]:
    batches: list[list[AnyRun]] = []
    room = 0
    for run in runs:
        if len(run) > room:
            batches.append([])
            room = most
        batches[-1].append(run)
        room -= len(run)
    return batches
