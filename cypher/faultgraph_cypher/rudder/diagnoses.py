"""What a model adds to a run's graph: its diagnosis, its windows, and edges between subsystems."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.verdicts import RigDiagnosis

_CYPHER = statements_beside(__file__)
_EDGES_AT_ONCE = 100_000


def pending(tx: Transaction, runs: Sequence[RigRun], model: str) -> list[RigRun]:
    """Those that are still stored as they were read, and that the model hasn't diagnosed."""
    asked = [{"key": run.key, "fingerprint": run.fingerprint} for run in runs]
    waiting = set(tx.value(_CYPHER["pending"], runs=asked, model=model))
    return [run for run in runs if run.key in waiting]


def store_diagnosis(
    tx: Transaction, rig: Rig, runs: Sequence[RigRun], model: StoredModel, diagnosis: RigDiagnosis
) -> None:
    """With its windows and edges, so that none of them is ever there without the rest."""
    store_links(tx, rig, runs, model.name, model.details["window"], diagnosis.correlations)
    keys = np.array([run.key for run in runs], object)
    tables = {
        "of_runs": diagnosis.runs,
        "of_windows": diagnosis.windows,
        "of_moments": diagnosis.moments,
        "of_relations": diagnosis.broken_relations,
    }
    for statement, table in tables.items():
        tx.write_rows(
            _CYPHER[statement],
            table.assign(run=keys[table["run"]]),
            model=model.name,
            model_key=model.key,
            classes=diagnosis.classes,
        )
    store_associations(tx, rig, runs, model.name, diagnosis.associations)


def store_links(
    tx: Transaction, rig: Rig, runs: Sequence[RigRun], model: str, window: int, edges: pd.DataFrame
) -> None:
    """Store the windows and correlation edges of those runs that lack them under this model.

    `edges` numbers the moments of all `runs` in a row.
    """
    keys = [run.key for run in runs]
    linked = set(tx.value(_CYPHER["linked"], runs=keys, model=model))
    fresh = [key for key in keys if key not in linked]
    tx.run(_CYPHER["create_windows"], runs=fresh, model=model, size=window)
    is_fresh = pd.Series([key not in linked for key in keys]).repeat([len(run) for run in runs])
    edges = edges[is_fresh.to_numpy()[edges["moment"]]]
    _write(tx, "correlate", rig, runs, model, edges, ["similarity", "pearson_change"])


def store_associations(
    tx: Transaction, rig: Rig, runs: Sequence[RigRun], model: str, edges: pd.DataFrame
) -> None:
    _write(tx, "associate", rig, runs, model, edges, ["meta_path", "score"])


def _write(
    tx: Transaction,
    statement: str,
    rig: Rig,
    runs: Sequence[RigRun],
    model: str,
    edges: pd.DataFrame,
    properties: list[str],
) -> None:
    place_of = {subsystem: place for place, subsystem in enumerate(rig.layout.subsystems)}
    for first in range(0, len(edges), _EDGES_AT_ONCE):
        some = edges.iloc[first : first + _EDGES_AT_ONCE].round(4)
        columns = [
            some["moment"] * len(place_of) + some["start"].map(place_of),
            some["earlier"] * len(place_of) + some["end"].map(place_of),
            *(some[name] for name in properties),
        ]
        tx.run(
            f"{_CYPHER['nodes']}\n{_CYPHER[statement]}",
            runs=[run.key for run in runs],
            place_of=place_of,
            model=model,
            rows=list(zip(*(column.tolist() for column in columns), strict=True)),
        )


def forget_model(tx: Transaction, run_key: str, model: str) -> None:
    """Remove all that a model added to a run, its diagnosis too."""
    tx.run(_CYPHER["delete"], run=run_key, model=model)
