"""What is said of a rig's runs: the words of the verdicts, their colours, and a diagnosis."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

UNFAMILIAR, INCONCLUSIVE, OUT_OF_LIMITS = "unfamiliar", "inconclusive", "out of limits"
# States that only Faultgraph gives. No label may be one of them.
OWN_WORDS = (UNFAMILIAR, INCONCLUSIVE, OUT_OF_LIMITS)
STEADY, INTERMITTENT, LATE, PASSING = "steady", "intermittent", "late", "passing"
# What is said of a unit's wear, as of one of its runs.
WARNING, NO_WARNING, TOO_EARLY = "warning", "no warning", "too early to tell"
# What became of a confirmation. None is ever deleted: a later one overrules it.
HOLDS, CORRECTED, WITHDRAWN = "holds", "corrected", "withdrawn"


class WhyNot(StrEnum):
    """Why a run has no all-clear, the weightiest first."""

    CONFIRMED_FAULT = "confirmed fault"
    FAILED = "failed"
    OUT_OF_LIMITS = OUT_OF_LIMITS
    LABELLED_FAULT = "labelled fault"
    NOT_DIAGNOSED = "not diagnosed"
    FAULT = "fault"
    UNFAMILIAR = UNFAMILIAR
    COPY = "copy"
    INCONCLUSIVE = INCONCLUSIVE
    WEAR = "wearing"
    JUMP = "unlike its unit"
    STAND = "stand drifted"
    OUTDATED = "outdated"
    LABEL_WITHDRAWN = "label withdrawn"
    LOST_WRITES = "lost writes"


class RigEventKind(StrEnum):
    FAILURE = "failure"
    RESET = "reset"
    # It stands until someone withdraws it, by acknowledging the loss.
    LOST_WRITES = "lost writes"


class NoLife(StrEnum):
    """Why a unit is given no life left."""

    FAULTY = "faulty"
    OUT_OF_RANGE = "out of range"
    UNFAMILIAR = UNFAMILIAR
    UNLIKE = "unlike any that failed"


# Okabe and Ito's colour-blind-safe palette, and then some of Paul Tol's.
_HEALTHY_COLOUR = "#009E73"
_OWN_COLOURS = {UNFAMILIAR: "#777777", INCONCLUSIVE: "#CCCCCC", OUT_OF_LIMITS: "#AA0000"}
_FAULT_COLOURS = (
    *("#D55E00", "#0072B2", "#E69F00", "#CC79A7", "#56B4E9", "#F0E442"),
    *("#332288", "#882255", "#999933", "#AA4499", "#661100", "#000000"),
)


def colours(classes: Iterable[str], healthy: str) -> dict[str, str]:
    faults = sorted(set(classes) - {healthy, *OWN_WORDS})
    of_faults = {name: _FAULT_COLOURS[n % len(_FAULT_COLOURS)] for n, name in enumerate(faults)}
    return {healthy: _HEALTHY_COLOUR, **of_faults, **_OWN_COLOURS}


@dataclass(frozen=True, eq=False)
class RigDiagnosis:
    """All that a model says about some runs, as the `SAID_OF` tables and the edges."""

    classes: list[str]
    runs: "pd.DataFrame"
    windows: "pd.DataFrame"
    moments: "pd.DataFrame"
    broken_relations: "pd.DataFrame"
    correlations: "pd.DataFrame"
    associations: "pd.DataFrame"
