"""All that a model says about some runs: what the models hand to the store."""

from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """The tables are declared in `faultgraph_schema.rudder.tables`."""

    classes: list[str]
    runs: pd.DataFrame
    windows: pd.DataFrame
    moments: pd.DataFrame
    broken_relations: pd.DataFrame
    correlations: pd.DataFrame
    associations: pd.DataFrame
