"""A rig's units: what each run comes to, and each unit's outlook."""

import datetime
from collections.abc import Collection, Sequence

import pandas as pd

from faultgraph_cypher.keys import key
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun, run_key
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.verdicts import WhyNot

_CYPHER = statements_beside(__file__)


def read_summaries(tx: Transaction, runs: Sequence[RigRun], model: str) -> pd.DataFrame:
    """As `tables.SUMMARIES`, by the run's `key`: of those that the model has summed up."""
    return tx.frame(_CYPHER["summaries"], runs=[run.key for run in runs], model=model)


def keep_summaries(tx: Transaction, summaries: pd.DataFrame, model: str) -> None:
    """So that following a unit needn't read the moments of runs that aren't diagnosed."""
    tx.write_rows(_CYPHER["keep_summaries"], summaries, model=model)


def replace_units(
    tx: Transaction, rig: Rig, names: Collection[str] | None, latest: pd.DataFrame
) -> None:
    """Those that are named, or all. Runs with no unit are the unit ""."""
    tx.run(_CYPHER["forget"], rig=rig.key, units=None if names is None else list(names))
    rows = latest.rename(columns={"unit": "name"}).assign(
        key=[key("rig", rig.name, "unit", name) for name in latest["unit"].fillna("")],
        run=[run_key(rig, name) for name in latest["run"]],
    )
    tx.write_rows(_CYPHER["create"], rows, rig=rig.key)


def store_all_clears(tx: Transaction, runs: pd.DataFrame) -> None:
    """Each run's `key` and `why_not`, and when its unit `failed` at its end, and `failed_by`."""
    tx.write_rows(_CYPHER["all_clears"], runs)


def outdate(
    tx: Transaction, rig: Rig, changes: Sequence[tuple[str, datetime.datetime | None]]
) -> None:
    """Take away some units' all-clears, each from a date or wholly, until they are judged again."""
    tx.run(_CYPHER["outdate"], rig=rig.key, changes=list(changes), why_not=[WhyNot.OUTDATED.value])
