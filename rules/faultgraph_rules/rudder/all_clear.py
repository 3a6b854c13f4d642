"""The all-clear: the one answer that lets a unit go on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import Limit
from faultgraph_schema.rudder.verdicts import CORRECTED, HOLDS, WITHDRAWN


@dataclass(frozen=True)
class RunEvidence:
    """All that is known of one run."""

    moments: int
    # By a model of this release. None until there is one.
    verdict: str | None
    # What its file says, and each confirmation that holds, with its first and last moment.
    labels: Sequence[str]
    confirmed: Sequence[tuple[str, int, int]]
    outside_limits: bool = False
    # Whether its unit had a warning of wear as of this run.
    warned: bool = False


def all_clear(healthy: str, run: RunEvidence) -> bool:
    """Nobody clears a run that broke an acceptance limit, and no model clears a fault that a
    person or the file names. People clear a run by confirming all of it as healthy."""
    if run.outside_limits or any(label != healthy for label, _, _ in run.confirmed):
        return False
    checked = np.zeros(run.moments, bool)
    for _, first, last in run.confirmed:
        checked[first - 1 : last] = True
    by_model = run.verdict == healthy and set(run.labels) <= {healthy} and not run.warned
    return bool(checked.all() or by_model)


def outside_limit(name: str, limit: Limit, readings: pd.Series) -> tuple[int, str] | None:
    """The first moment at which a reading broke its acceptance limit, and a sentence on it.

    `readings` are indexed by moment. A limit with no reading at all isn't met.
    """
    if readings.isna().all():
        return 1, f"{name} has an acceptance limit, and no reading."
    for word, edge, outside, worst in (
        ("above", limit.high, readings > limit.high, readings.max()),
        ("below", limit.low, readings < limit.low, readings.min()),
    ):
        if outside.any():
            first = int(outside.idxmax())
            where = f"{word} its limit of {edge:.10g}, from moment {first}"
            return first, f"{name} is {where}. It reaches {worst:.10g}."
    return None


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
