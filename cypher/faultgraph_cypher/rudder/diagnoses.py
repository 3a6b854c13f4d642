"""Writing a model's diagnoses back to the graph."""

from collections.abc import Sequence

import numpy as np

from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder.links import store_associations, store_links
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.rudder.diagnosis import Diagnosis

_CYPHER = statements_beside(__file__)


def pending(tx: Transaction, runs: Sequence[Run], model: str) -> list[Run]:
    """Those that the model hasn't diagnosed."""
    done = set(tx.value(_CYPHER["diagnosed"], runs=[run.key for run in runs], model=model))
    return [run for run in runs if run.key not in done]


def store_diagnosis(
    tx: Transaction, rig: Rig, runs: Sequence[Run], model: StoredModel, diagnosis: Diagnosis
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
