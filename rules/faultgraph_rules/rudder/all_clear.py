"""The all-clear: the one answer that lets a unit go on."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import Limit
from faultgraph_schema.rudder.verdicts import (
    CORRECTED,
    HOLDS,
    INCONCLUSIVE,
    OUT_OF_LIMITS,
    OWN_WORDS,
    UNFAMILIAR,
    WITHDRAWN,
    WhyNot,
)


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
    # Its unit failed at its end.
    failed: bool = False
    # Its readings are those of an earlier run of another unit or date.
    is_copy: bool = False
    # The verdict isn't by the current model.
    is_outdated: bool = False
    # The model learned as healthy what people have since taken back, and no other cleared the run.
    rests_on_withdrawn: bool = False
    # Its unit has a warning of wear, or it is unlike the unit's earlier runs.
    is_wearing: bool = False
    has_jumped: bool = False
    # Most units moved as it did.
    stand_drifted: bool = False
    # The store has lost writes, one of which may have spoken against it.
    lost_writes: bool = False


def why_not(healthy: str, run: RunEvidence) -> list[WhyNot]:
    """All that withholds the all-clear, which a run has only where this is empty.

    People clear a run by confirming all of it as healthy. Nobody clears one that broke an
    acceptance limit, or in which its unit failed.
    """
    against = {
        WhyNot.CONFIRMED_FAULT: any(label != healthy for label, _, _ in run.confirmed),
        WhyNot.FAILED: run.failed,
        WhyNot.OUT_OF_LIMITS: run.outside_limits,
    }
    checked = np.zeros(run.moments, bool)
    for _, first, last in run.confirmed:
        checked[first - 1 : last] = True
    if not checked.all():
        against |= {
            WhyNot.LABELLED_FAULT: not set(run.labels) <= {healthy},
            WhyNot.NOT_DIAGNOSED: run.verdict is None,
            WhyNot.FAULT: run.verdict not in (None, healthy, *OWN_WORDS),
            WhyNot.UNFAMILIAR: run.verdict == UNFAMILIAR,
            WhyNot.COPY: run.is_copy,
            WhyNot.INCONCLUSIVE: run.verdict == INCONCLUSIVE
            and not (run.is_copy or run.stand_drifted),
            WhyNot.WEAR: run.is_wearing,
            WhyNot.JUMP: run.has_jumped,
            WhyNot.STAND: run.stand_drifted,
            WhyNot.OUTDATED: run.verdict is not None and run.is_outdated,
            WhyNot.LABEL_WITHDRAWN: run.verdict == healthy and run.rests_on_withdrawn,
            WhyNot.OUT_OF_LIMITS: run.outside_limits or run.verdict == OUT_OF_LIMITS,
        }
    against[WhyNot.LOST_WRITES] = run.lost_writes
    return [reason for reason, holds in against.items() if holds]


def is_faulty(reasons: Sequence[WhyNot]) -> bool:
    """Whether a fault was named or a limit broken, and the run isn't merely in doubt."""
    faults = WhyNot.CONFIRMED_FAULT, WhyNot.OUT_OF_LIMITS, WhyNot.LABELLED_FAULT, WhyNot.FAULT
    return any(reason in faults for reason in reasons)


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
    """Whether a run shows its unit's healthy level: a whole test of its own, within its limit, and
    with no fault named by people, or else by its file, or by the model."""
    by_people = [label for label, _, _ in run.confirmed] or run.labels
    return score <= 1 and not run.is_copy and {*by_people, run.verdict} <= {healthy, None}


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
