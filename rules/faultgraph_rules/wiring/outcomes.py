"""Whether a reading is inside its limits. No model has a say in this."""

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    FAIL,
    OPEN,
    PASS,
    UNDECIDED,
    UNLISTED,
    VERDICT,
    Topology,
)


def judge(readings: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """Fill in each reading's limits, and add its `result`: PASS, FAIL or UNDECIDED."""
    limited = with_limits(readings, topology)
    return limited.assign(result=pd.Series(_results(limited), index=readings.index, dtype="str"))


def _results(readings: pd.DataFrame) -> np.ndarray:
    qualifier, ohms = readings["qualifier"], readings["ohms"]
    above, below, is_open, blank = (qualifier == mark for mark in (ABOVE, BELOW, OPEN, BLANK))
    # The range in which the true value lies. A meter can read a little under zero.
    lowest = ohms.mask(below, -np.inf).mask(is_open, np.inf)
    highest = ohms.mask(above | is_open, np.inf)
    least, most = readings["min_ohms"].fillna(-np.inf), readings["max_ohms"].fillna(np.inf)
    least = least.mask(below & (least <= 0), -np.inf)

    outside = (lowest > most) | (highest < least)
    outside |= (above & (lowest == most)) | (below & (highest == least))
    inside = (lowest >= least) & (highest <= most)
    tester_failed = readings["status"] == FAIL
    # Where the tester's verdict contradicts a good value, neither is trusted.
    good = inside & ~tester_failed
    good |= qualifier.isin([VERDICT, UNLISTED]) & (readings["status"] == PASS)
    return np.select([outside | (tester_failed & (blank | ~inside)), good], [FAIL, PASS], UNDECIDED)
