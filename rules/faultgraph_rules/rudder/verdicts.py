"""A run's verdict from its moments' states, and the limit that its score is held to."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from faultgraph_schema.rudder.verdicts import (
    INCONCLUSIVE,
    INTERMITTENT,
    LATE,
    PASSING,
    STEADY,
    UNFAMILIAR,
)

# A state lasts where it holds in four moments of five.
_SPAN, _NEEDED = 5, 4
# Past the highest score seen, the rate is taken to fall 32 times for each doubling of the limit.
_TAIL = 5


@dataclass(frozen=True)
class StretchVerdict:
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


def judge(states: np.ndarray, healthy: str, counts: np.ndarray) -> StretchVerdict:
    """Healthy moments never outvote those that `counts` marks. A window passes its part of them."""
    counts = counts & (states != healthy)
    if not counts.any():
        return StretchVerdict(healthy, float(np.mean(states == healthy)), None, [], [], None)
    tally = Counter(states[counts])
    # What was found comes before what couldn't be seen.
    state, *others = sorted(tally, key=lambda it: (it == INCONCLUSIVE, -tally[it]))
    also = [it for it in others if tally[it] >= tally[state] or _lasts(counts & (states == it))]
    onset, *onsets = (int((counts & (states == it)).argmax()) for it in (state, *also))
    # A fault's first moment or two may be unlike the rest of it.
    while onset and counts[onset - 1] and states[onset - 1] not in also:
        onset -= 1
    share = float(np.mean(states == state))
    return StretchVerdict(state, share, onset, also, onsets, _course(counts, onset))


def together(verdicts: list[StretchVerdict], healthy: str) -> StretchVerdict:
    """One verdict from those of several labels. The others' faults go in `also`."""
    last = {UNFAMILIAR: 1, INCONCLUSIVE: 2, healthy: 3}
    first, *others = sorted(verdicts, key=lambda it: (last.get(it.state, 0), -it.share))
    found = {
        it.state: it.onset for it in others if it.onset is not None and it.state != first.state
    }
    also = dict(zip(first.also, first.also_onsets, strict=True)) | found
    return replace(first, also=list(also), also_onsets=list(also.values()))


def _lasts(marked: np.ndarray) -> bool:
    return bool(np.convolve(marked, np.ones(_SPAN)).max() >= _NEEDED)


def _course(counts: np.ndarray, onset: int) -> str:
    since = counts[onset:]
    if since.mean() >= _NEEDED / _SPAN:
        return LATE if onset and len(since) < _SPAN else STEADY
    spell = since[: np.flatnonzero(since)[-1] + 1]
    return PASSING if spell.mean() >= _NEEDED / _SPAN else INTERMITTENT


def supported_rate(seen: int) -> float:
    """A new healthy run, or unit, scores higher than all of 19 others one time in 20."""
    return 1 / (seen + 1)


def widening(seen: int, rate: float) -> float:
    """How far beyond so many runs or units a limit must lie, where they are too few for a rate."""
    return max(supported_rate(seen) / rate, 1) ** (1 / _TAIL)


def limit_for(scores: np.ndarray, rate: float) -> np.ndarray:
    """The conformal limit, from the scores [runs, ...] of healthy runs that were held out.

    With too few runs for the rate, it lies beyond the highest score, by an assumption.
    """
    return np.quantile(scores, 1 - rate, axis=0, method="weibull") * widening(len(scores), rate)
