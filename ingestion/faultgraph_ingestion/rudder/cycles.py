"""Per-cycle features of raw signals."""

import numpy as np
import pandas as pd

from faultgraph_ingestion.rudder.vibration import vibration_features
from faultgraph_schema.rudder.rig import (
    CYCLE_QUARTERS,
    QUARTER_STATISTICS,
    VIBRATION_FEATURES,
    RigDescription,
)


def cycle_features(
    signals: pd.DataFrame, cycle: np.ndarray, description: RigDescription
) -> pd.DataFrame:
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
    columns: dict[str, np.ndarray] = {}
    for signal in signals.columns:
        names = description.features(signal)
        if names == VIBRATION_FEATURES:
            cycles = np.split(signals[signal].to_numpy(float), np.flatnonzero(np.diff(cycle)) + 1)
            each = list(np.array([*map(vibration_features, cycles)]).T)
        else:
            each = [features[name][signal] for name in names]
        columns |= {f"{signal}_{name}": it for name, it in zip(names, each, strict=True)}
    return pd.DataFrame(columns).reset_index(drop=True)


def cut_by_length(run: pd.Series, length: int) -> pd.Series:
    """Each sample's cycle, over runs in a row. What is left at a run's end joins its last cycle."""
    by_run = run.groupby(run)
    place = np.minimum(by_run.cumcount() // length, by_run.transform("size") // length - 1)
    return place.groupby([run, place]).ngroup()
