"""From the diagnoses of moments to one verdict for a window or a run."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

UNFAMILIAR, INCONCLUSIVE = "unfamiliar", "inconclusive"
# States that only a model gives. No label may be one of them.
OWN_WORDS = (UNFAMILIAR, INCONCLUSIVE)
STEADY, INTERMITTENT, LATE, PASSING = "steady", "intermittent", "late", "passing"

# A stretch is sustained where four moments in five are not healthy. A run of five moments or
# fewer needs only more than half of them.
_SPAN, _NEEDED = 5, 4
# The fewest scattered moments that count, and the share of a run that they need if they are
# only far, or only sure.
_FEWEST, _FAR_SHARE, _SURE_SHARE = 3, 0.05, 0.15
# The share of a run that a stretch needs if it is only just unfamiliar, or inconclusive.
_STRETCH_SHARE = 0.1

# Okabe and Ito's colour-blind-safe palette, and then some of Paul Tol's.
_HEALTHY_COLOUR = "#009E73"
_OWN_COLOURS = {UNFAMILIAR: "#777777", INCONCLUSIVE: "#CCCCCC"}
_FAULT_COLOURS = (
    *("#D55E00", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442"),
    *("#332288", "#882255", "#999933", "#AA4499", "#661100", "#000000"),
)


@dataclass(frozen=True)
class Verdict:
    state: str
    # The share of the moments that are in that state.
    share: float
    # The moment, counted from 0, at which that state began.
    onset: int | None
    # The other states that count, commonest first, and the onset of each.
    also: list[str]
    also_onsets: list[int]
    # Steady, intermittent, late, or passing: one spell that ended. None if healthy.
    course: str | None


def sustained(marked: np.ndarray) -> np.ndarray:
    """Which of a run's marked moments belong to a sustained stretch."""
    if len(marked) <= _SPAN:
        return marked & (marked.mean() > 0.5)
    span = np.ones(_SPAN, int)
    is_dense = np.convolve(marked, span, "valid") >= _NEEDED
    return marked & (np.convolve(is_dense, span) > 0)


def counted(states: np.ndarray, healthy: str, sure: np.ndarray, far: np.ndarray) -> np.ndarray:
    """Which of a run's moments count against it. Healthy moments never outvote them.

    A moment is `sure` where the classifier is confident, and `far` where the model of healthy
    behaviour has no doubt that something is wrong. The more evidence, the fewer it takes.
    """
    unknown = states == INCONCLUSIVE
    wrong = (states != healthy) & ~unknown
    lasting = sustained(wrong) if wrong.mean() < 0.5 or sustained(wrong).any() else wrong
    named = wrong & (states != UNFAMILIAR)
    counts = lasting & (named | (lasting.mean() >= _STRETCH_SHARE) | sustained(wrong & far).any())
    strange = wrong & ~named & far
    counts |= _scattered(strange, _FAR_SHARE) | _ends_with(strange)
    for fault in set(states[named]):
        its = states == fault
        counts |= _scattered(its & sure, _SURE_SHARE) | _ends_with(its & sure)
        counts |= _scattered(its & far, _FAR_SHARE) | _ends_with(its & far)
        certain = its & far & sure
        counts |= its & far & (certain.sum() >= _FEWEST or certain[-1])
    return counts | (unknown & (unknown.mean() >= _STRETCH_SHARE or _ends_with(unknown).any()))


def _scattered(marked: np.ndarray, share: float) -> np.ndarray:
    return marked & (marked.sum() >= max(_FEWEST, share * len(marked)))


def _ends_with(marked: np.ndarray) -> np.ndarray:
    """The unbroken stretch that ends the run, if it is long enough to count."""
    last = np.logical_and.accumulate(marked[::-1])[::-1]
    return last & (last.sum() >= _FEWEST)


def judge(states: np.ndarray, healthy: str, counts: np.ndarray) -> Verdict:
    """A window passes its part of its run's `counts`, since a stretch may straddle two windows."""
    if not counts.any():
        return Verdict(healthy, float(np.mean(states == healthy)), None, [], [], None)
    tally = Counter(states[counts])
    # What was found comes before what couldn't be seen.
    state, *others = sorted(tally, key=lambda it: (it == INCONCLUSIVE, -tally[it]))
    also = [it for it in others if tally[it] >= min(_FEWEST, tally[state])]
    onset, *onsets = (int((counts & (states == it)).argmax()) for it in (state, *also))
    if UNFAMILIAR not in also:
        # A fault's first moment or two may be unlike the rest of it.
        while onset and counts[onset - 1] and states[onset - 1] == UNFAMILIAR:
            onset -= 1
    return Verdict(
        state,
        float(np.mean(states == state)),
        onset,
        also,
        onsets,
        _course(states, healthy, counts, onset),
    )


def _course(states: np.ndarray, healthy: str, counts: np.ndarray, onset: int) -> str:
    since = states[onset:] != healthy
    if since.mean() >= _NEEDED / _SPAN:
        return LATE if onset and len(since) < _SPAN else STEADY
    spell = since[: np.flatnonzero(counts)[-1] + 1 - onset]
    return PASSING if spell.mean() >= _NEEDED / _SPAN else INTERMITTENT


def colours(classes: Iterable[str], healthy: str) -> dict[str, str]:
    faults = sorted(set(classes) - {healthy, *OWN_WORDS})
    of_faults = {name: _FAULT_COLOURS[n % len(_FAULT_COLOURS)] for n, name in enumerate(faults)}
    return {healthy: _HEALTHY_COLOUR, **of_faults, **_OWN_COLOURS}
