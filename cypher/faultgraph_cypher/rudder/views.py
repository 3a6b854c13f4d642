"""Reading diagnoses for people."""

from collections.abc import Sequence

import pandas as pd

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.rudder.properties import property_names
from faultgraph_cypher.rudder.runs import Run
from faultgraph_cypher.statements import statements_beside

_CYPHER = statements_beside(__file__)
_OF_MOMENT = (
    *("run", "moment", "time", "state", "diagnosis", "confidence", "unfamiliar", "novelty"),
    *("gaps", "drivers", "probabilities", "rows"),
)


def read_verdicts(tx: Transaction, runs: Sequence[Run], preferred: str | None) -> pd.DataFrame:
    """By the `preferred` model where it has diagnosed the run, and otherwise by the latest."""
    table = tx.frame(_CYPHER["runs"], runs=[run.key for run in runs], model=preferred)
    shares = dict.fromkeys(["share", "unfamiliar", "without_edge", "with_gaps"], float)
    return table.astype({"onset": "Int64", **shares})


def read_diagnosed_moments(tx: Transaction, runs: Sequence[Run], model: str) -> pd.DataFrame:
    return tx.table(_CYPHER["moments"], _OF_MOMENT, runs=[run.key for run in runs], model=model)


def read_column(tx: Transaction, runs: Sequence[Run], name: str) -> pd.Series:
    """A condition or a column that is only stored, for each moment."""
    keys, [stored_as] = [run.key for run in runs], property_names([name])
    return tx.table(_CYPHER["column"], [name], runs=keys, name=stored_as)[name]


def read_windows(tx: Transaction, run: Run, model: str) -> pd.DataFrame:
    return tx.frame(_CYPHER["windows"], run=run.key, model=model).astype({"onset": "Int64"})


def read_drivers(tx: Transaction, run: Run, model: str, window: int | None) -> pd.DataFrame:
    part = "diagnosis" if window is None else f"window/{window}"
    return tx.frame(_CYPHER["drivers"], key=f"{run.key}/{model}/{part}")


def read_window_edges(tx: Transaction, run: Run, model: str, window: int) -> pd.DataFrame:
    return tx.frame(_CYPHER["window_edges"], key=f"{run.key}/{model}/window/{window}", model=model)
