"""From the diagnoses of moments to one verdict for a window or a run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

UNFAMILIAR = "unfamiliar"

# A stretch is sustained where four moments in five are not healthy. A run of five moments or
# fewer needs only more than half of them.
_SPAN, _NEEDED = 5, 4

# Okabe and Ito's colour-blind-safe palette, and then some of Paul Tol's.
_HEALTHY_COLOUR, _UNFAMILIAR_COLOUR = "#009E73", "#999999"
_FAULT_COLOURS = (
    *("#D55E00", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442"),
    *("#332288", "#882255", "#999933", "#AA4499", "#661100", "#000000"),
)


@dataclass(frozen=True)
class Verdict:
    state: str
    # The share of the moments that are in that state.
    share: float
    # The first moment, counted from 0, of the first sustained stretch.
    onset: int | None
    # The other states that hold a sustained stretch of their own, commonest first.
    also: list[str]


def shown_states(diagnoses: np.ndarray, unfamiliar: np.ndarray) -> np.ndarray:
    """What people see: an unfamiliar moment as that, not as its likeliest class."""
    return np.where(unfamiliar, UNFAMILIAR, diagnoses)


def sustained(marked: np.ndarray) -> np.ndarray:
    """Which of a run's marked moments belong to a sustained stretch."""
    if len(marked) <= _SPAN:
        return marked & (marked.mean() > 0.5)
    span = np.ones(_SPAN, int)
    is_dense = np.convolve(marked, span, "valid") >= _NEEDED
    return marked & (np.convolve(is_dense, span) > 0)


def judge(states: np.ndarray, healthy: str, lasting: np.ndarray | None = None) -> Verdict:
    """Healthy moments never outvote a sustained stretch, however many they are.

    A window passes its part of its run's sustained moments as `lasting`, since a stretch may
    straddle two windows.
    """
    abnormal = states != healthy
    lasting = sustained(abnormal) if lasting is None else lasting
    if not lasting.any():
        if abnormal.mean() < 0.5:
            return Verdict(healthy, float(1 - abnormal.mean()), None, [])
        lasting = abnormal
    commonest, *others = (state for state, _ in Counter(states[lasting]).most_common())
    also = [state for state in others if sustained(states == state).any()]
    return Verdict(commonest, float((states == commonest).mean()), int(lasting.argmax()), also)


def colours(classes: Iterable[str], healthy: str) -> dict[str, str]:
    faults = sorted(set(classes) - {healthy, UNFAMILIAR})
    of_faults = {name: _FAULT_COLOURS[n % len(_FAULT_COLOURS)] for n, name in enumerate(faults)}
    return {healthy: _HEALTHY_COLOUR, **of_faults, UNFAMILIAR: _UNFAMILIAR_COLOUR}
