"""Reading diagnoses for people."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun, property_names
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder import tables
from faultgraph_schema.rudder.verdicts import OUT_OF_LIMITS
from faultgraph_schema.tables import checked

_CYPHER = statements_beside(__file__)


def read_verdicts(
    tx: Transaction, rig: Rig, runs: Sequence[RigRun], preferred: str | None, holding: pd.DataFrame
) -> pd.DataFrame:
    """By the `preferred` model where it has diagnosed the run, and otherwise by the latest.

    `holding` are the runs' confirmations. No run has an `outlook` or is `healthy` yet: those depend
    on its unit's other runs. `why_not` is as it was last stored.
    """
    found = tx.frame(_CYPHER["runs"], runs=[run.key for run in runs], model=preferred)
    confirmed: dict[str, list[str]] = {}
    for it in holding.itertuples():
        confirmed.setdefault(it.run, []).append(it.label)
    for name in ("also", "also_onsets", "causes", "drivers", "label_verdicts", "outside_limits"):
        found[name] = [it or [] for it in found[name]]
    outside_from = found.pop("outside_from")
    is_out = outside_from.notna() & (found["verdict"] == rig.description.healthy)
    found["verdict"] = found["verdict"].mask(is_out, OUT_OF_LIMITS)
    found["onset"], found["share"] = (
        found["onset"].mask(is_out, outside_from),
        found["share"].mask(is_out),
    )
    found = found.assign(
        name=found["verdict"].map(lambda it: rig.description.meaning(it).name, na_action="ignore"),
        label_verdicts=[
            [f"{n}={it}" for n, it in zip(rig.description.label_columns, its, strict=False)]
            for its in found["label_verdicts"]
        ],
        confirmed=[list(dict.fromkeys(confirmed.get(name, []))) for name in found["run"]],
        outlook=None,
        healthy=False,
        own_score=None,
        **{name: pd.to_datetime(found[name], utc=True) for name in ("date", "added")},
    )
    return checked(tables.RUNS, found)


def cleared_by(tx: Transaction, rig: Rig, runs: Sequence[RigRun], models: list[str]) -> list[str]:
    """The names of the runs that any of these models found healthy."""
    keys, healthy = [run.key for run in runs], rig.description.healthy
    return tx.value(_CYPHER["cleared_by"], runs=keys, healthy=healthy, models=models)


def read_diagnosed_moments(tx: Transaction, runs: Sequence[RigRun], model: str) -> pd.DataFrame:
    keys = [run.key for run in runs]
    found = tx.table(_CYPHER["moments"], tables.MOMENTS, runs=keys, model=model)
    return checked(tables.MOMENTS, found).infer_objects()


def read_column(tx: Transaction, runs: Sequence[RigRun], name: str) -> pd.Series:
    """A condition or a column that is only stored, for each moment."""
    keys, [stored_as] = [run.key for run in runs], property_names([name])
    return tx.table(_CYPHER["column"], [name], runs=keys, name=stored_as)[name]


def read_windows(tx: Transaction, run: RigRun, model: str) -> pd.DataFrame:
    return checked(tables.WINDOWS, tx.frame(_CYPHER["windows"], run=run.key, model=model))


def read_drivers(tx: Transaction, run: RigRun, model: str, window: int | None) -> pd.DataFrame:
    part = "diagnosis" if window is None else f"window/{window}"
    found = tx.frame(_CYPHER["drivers"], key=f"{run.key}/{model}/{part}")
    value, low, high = (found[n].astype(float) for n in ("value", "healthy_low", "healthy_high"))
    cases = {
        tables.UNSEEN: found["subsystem"] == tables.CONDITIONS,
        tables.BLANK: value.isna(),
        tables.UNJUDGED: low.isna(),
        tables.ABOVE: value > high,
        tables.BELOW: value < low,
    }
    status = np.select([*cases.values()], [*cases], tables.WITHIN)
    return checked(tables.DRIVERS, found.assign(status=status))


def read_window_edges(tx: Transaction, run: RigRun, model: str, window: int) -> pd.DataFrame:
    key = f"{run.key}/{model}/window/{window}"
    return checked(tables.WINDOW_EDGES, tx.frame(_CYPHER["window_edges"], key=key, model=model))


def read_broken(tx: Transaction, run: RigRun, model: str) -> pd.DataFrame:
    found = tx.frame(_CYPHER["broken"], diagnosis=f"{run.key}/{model}/diagnosis")
    return checked(tables.BROKEN_RELATIONS, found)
