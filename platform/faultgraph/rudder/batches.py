"""Small runs are written and diagnosed several at a time, and a run is never split."""

from collections.abc import Iterable, Sized
from typing import TypeVar

AnyRun = TypeVar("AnyRun", bound=Sized)

BATCH_MOMENTS = 2500


def in_batches(runs: Iterable[AnyRun], most: int = BATCH_MOMENTS) -> list[list[AnyRun]]:
    batches: list[list[AnyRun]] = []
    spare = 0
    for run in runs:
        if len(run) > spare:
            batches.append([])
            spare = most
        batches[-1].append(run)
        spare -= len(run)
    return batches
