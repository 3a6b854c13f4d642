"""Per-cycle features of raw signals."""

import numpy as np
import pandas as pd

from faultgraph_schema.rudder.rig import CYCLE_FEATURES, CYCLE_QUARTERS, QUARTER_STATISTICS


def cycle_features(signals: pd.DataFrame, cycle: np.ndarray) -> pd.DataFrame:
    """One row for each cycle number. Samples come cycle by cycle, each in time order.

    Roughness is the root mean square of the step between samples. A stroke's phases differ more
    than its faults do, so each quarter of the cycle is also summed up apart.
    """
    whole = signals.groupby(cycle)
    features = {
        "mean": whole.mean(),
        "std": whole.std(ddof=0),
        "roughness": (whole.diff() ** 2).groupby(cycle).mean() ** 0.5,
    }
    quarter = whole.cumcount().to_numpy() * CYCLE_QUARTERS // np.bincount(cycle)[cycle]
    for part in range(CYCLE_QUARTERS):
        samples = signals[quarter == part].groupby(cycle[quarter == part])
        found = samples.mean(), samples.std(ddof=0), samples.min(), samples.max()
        for name, table in zip(QUARTER_STATISTICS, found, strict=True):
            features[f"q{part + 1}_{name}"] = table
    return pd.DataFrame(
        {f"{s}_{name}": features[name][s] for s in signals.columns for name in CYCLE_FEATURES}
    ).reset_index(drop=True)
