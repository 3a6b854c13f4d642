"""The state of each moment of a run, and which moments count against it.

The score says whether a run is healthy, and the classifiers what else it may be. They can add to
what counts against a run, and never take from it.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, UNFAMILIAR

# The most that one moment's log-odds of a fault can count for, either way.
STRONGEST_EVIDENCE = 3.0
# A run may lose so much to dead sensors, but not at its end, and still be called healthy.
_MOST_LOST_SHARE, _MOST_LOST_MOMENTS = 0.03, 20


@dataclass(frozen=True)
class Observed:
    """What the model of healthy behaviour found in each moment of one run."""

    # It took the run's score past its limit.
    is_wrong: np.ndarray
    # Its operating condition is one that training never saw.
    is_new: np.ndarray
    has_dead_sensor: np.ndarray
    # Whether the run as a whole is enough to judge by.
    is_whole: bool


@dataclass(frozen=True)
class Naming:
    """What one label's classifier says of each moment of one run."""

    names: np.ndarray
    # The log-odds of that fault against healthy. Up to 0, it names none.
    evidence: np.ndarray
    # Whether the fault's training moments explain what is wrong.
    is_like: np.ndarray
    # The evidence that a spell needs, to count on the classifier's word alone.
    limit: float


@dataclass(frozen=True)
class MomentStates:
    """For each moment."""

    # A fault, or else healthy, unfamiliar or inconclusive.
    states: np.ndarray
    # Whether it counts against its run.
    counts: np.ndarray
    # Whether a classifier's word was taken.
    is_named: np.ndarray


def states_by_label(
    observed: Observed, namings: Mapping[str, Naming | None], healthy: str
) -> dict[str, MomentStates]:
    """Of one run. A label with no fault to name has no `Naming`."""
    in_doubt = observed.has_dead_sensor | (not observed.is_whole)
    is_lost = in_doubt & too_much_lost(in_doubt)
    unnamed = np.where(in_doubt, INCONCLUSIVE, healthy).astype(object)
    unnamed[observed.is_wrong | observed.is_new] = UNFAMILIAR
    counts = observed.is_wrong | observed.is_new | is_lost

    found, is_explained = {}, np.zeros_like(counts)
    for label, naming in namings.items():
        if naming is None:
            found[label] = MomentStates(unnamed.copy(), counts, np.zeros_like(counts))
            continue
        # Only live sensors can show that something is wrong.
        is_seen = ~observed.is_new & (observed.is_wrong | ~observed.has_dead_sensor)
        evidence = np.where(is_seen, naming.evidence, -np.abs(naming.evidence))
        on_its_word = named_by_classifier(evidence, naming.limit)
        is_named = (evidence > 0) & (on_its_word | observed.is_wrong | ~is_lost)
        names = np.where(naming.is_like, naming.names, UNFAMILIAR)
        states = np.where(is_named, names, unnamed)
        found[label] = MomentStates(states, counts | on_its_word, is_named)
        is_explained |= is_named & naming.is_like
    for its in found.values():
        # Another label's fault accounts for what is unlike healthy.
        its.states[is_explained & (its.states == UNFAMILIAR)] = healthy
    return found


def over_labels(each: list[MomentStates], healthy: str) -> MomentStates:
    """Of several labels' faults, a moment shows the first."""
    states = each[0].states
    for label in each[1:]:
        states = np.where(states == healthy, label.states, states)
    counts = np.any([label.counts for label in each], axis=0)
    return MomentStates(states, counts, np.any([label.is_named for label in each], axis=0))


def spells(evidence: np.ndarray, cost: float) -> np.ndarray:
    """The stretches that hold the most evidence, where each start or end inside the run costs."""
    lead = np.empty(len(evidence))
    before = 0.0
    for moment, weight in enumerate(evidence.tolist()):
        before = lead[moment] = min(max(before, -cost), cost) + weight
    # Where being inside leads or lags by less than the cost, the moment goes with the next.
    is_settled = np.append(np.abs(lead[:-1]) > cost, True)
    settled = np.flatnonzero(is_settled)
    return lead[settled[np.cumsum(is_settled) - is_settled]] > 0


def strongest_spell(evidence: np.ndarray) -> float:
    sums = np.append(0, np.cumsum(evidence))
    return float((sums - np.minimum.accumulate(sums)).max())


def named_by_classifier(evidence: np.ndarray, limit: float) -> np.ndarray:
    """The moments that count on the classifier's word alone: most of a run, or a strong spell."""
    named = evidence > 0
    if named.mean() > 0.5:
        return named
    return named & spells(evidence, limit / 2) & (strongest_spell(evidence) > limit)


def too_much_lost(lost: np.ndarray) -> bool:
    """`lost` marks the moments in which a sensor was dead."""
    return bool(lost[-1] or lost.sum() > min(_MOST_LOST_SHARE * len(lost), _MOST_LOST_MOMENTS))
