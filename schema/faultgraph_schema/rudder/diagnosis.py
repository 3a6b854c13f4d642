"""All that a model says about some runs: what the models hand to the store."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`run` counts the runs from 0. The other columns of the first three are stored as they are."""

    classes: list[str]
    runs: pd.DataFrame
    windows: pd.DataFrame
    moments: pd.DataFrame
    # Attention from the subsystem `start` at `moment` to `end` at `earlier`. Both count the
    # moments of all the runs in a row, from 0.
    associations: pd.DataFrame
