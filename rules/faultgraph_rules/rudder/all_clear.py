"""The all-clear: the one answer that lets a unit go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import Limit
from faultgraph_schema.rudder.verdicts import CORRECTED, HOLDS, INCONCLUSIVE, WITHDRAWN


@dataclass(frozen=True)
class RunEvidence:
    """All that is known of one run."""

    moments: int
    # None until a model has diagnosed it.
    verdict: str | None
    # What its file says, and each confirmation that holds, with its first and last moment.
    labels: Sequence[str]
    confirmed: Sequence[tuple[str, int, int]]
    outside_limits: bool = False
    # Whether its unit had a warning of wear as of this run.
    warned: bool = False
    # The verdict is by a model of an earlier release.
    is_outdated: bool = False


def all_clear(healthy: str, run: RunEvidence) -> bool:
    """Nobody clears a run that broke an acceptance limit, and no model clears a fault that a
    person or the file names. People clear a run by confirming all of it as healthy."""
    if run.outside_limits or any(label != healthy for label, _, _ in run.confirmed):
        return False
    checked = np.zeros(run.moments, bool)
    for _, first, last in run.confirmed:
        checked[first - 1 : last] = True
    by_model = run.verdict == healthy and set(run.labels) <= {healthy}
    return bool(checked.all() or (by_model and not run.warned and not run.is_outdated))


def confirmation_states(stretches: Sequence[tuple[int, int, bool]]) -> list[str]:
    """Of one run's confirmations, oldest first, each as its first and last moment and whether it
    was withdrawn."""
    ruling = np.full(max((last for _, last, _ in stretches), default=0), -1)
    for number, (first, last, is_withdrawn) in enumerate(stretches):
        if not is_withdrawn:
            ruling[first - 1 : last] = number
    return [
        WITHDRAWN if is_withdrawn else HOLDS if number in ruling else CORRECTED
        for number, (_, _, is_withdrawn) in enumerate(stretches)
    ]


def counts_as_healthy(healthy: str, run: RunEvidence, score: float) -> bool:
    """Whether a run shows its unit's healthy level: within its limit, and with no fault named by
    people, or else by its file, or by the model."""
    by_people = [label for label, _, _ in run.confirmed] or run.labels
    return score <= 1 and {*by_people, run.verdict} <= {healthy, INCONCLUSIVE, None}


class Breach(StrEnum):
    ABOVE = "above"
    BELOW = "below"
    UNREAD = "unread"


@dataclass(frozen=True)
class BrokenLimit:
    breach: Breach
    # The first moment past it, from 1.
    moment: int
    edge: float | None = None
    worst: float | None = None


def outside_limit(limit: Limit, readings: pd.Series) -> BrokenLimit | None:
    """How readings, indexed by moment, broke an acceptance limit. With none, it isn't met."""
    if readings.isna().all():
        return BrokenLimit(Breach.UNREAD, 1)
    if (above := readings > limit.high).any():
        return BrokenLimit(Breach.ABOVE, int(above.idxmax()), limit.high, readings.max())
    if (below := readings < limit.low).any():
        return BrokenLimit(Breach.BELOW, int(below.idxmax()), limit.low, readings.min())
    return None
