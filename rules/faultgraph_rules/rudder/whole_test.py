"""Whether a run is a whole test. Half a test that looks healthy shows only half."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np


@dataclass(frozen=True)
class Coverage:
    """What one run covers, or the least that a whole test does."""

    moments: float
    # Samples for each unit of time or, with no times, for each moment. NaN where it isn't known.
    sample_rate: float
    # The moments spent at each of the settings that a test must visit.
    visits: np.ndarray


class Lack(Enum):
    LENGTH = auto()
    SAMPLE_RATE = auto()
    SETTINGS = auto()


def lacks(run: Coverage, least: Coverage) -> list[Lack]:
    """What a run lacks. A rate that is needed, and that the run doesn't show, is lacking."""
    found = {
        Lack.LENGTH: run.moments < least.moments,
        Lack.SAMPLE_RATE: least.sample_rate > 0 and not run.sample_rate >= least.sample_rate,
        Lack.SETTINGS: (run.visits < least.visits).any(),
    }
    return [lack for lack, is_lacking in found.items() if is_lacking]
