"""The stored wiring models: saving and listing them, choosing one, and removing them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from faultgraph import model_life
from faultgraph.wiring.catalogue import MODEL_SCOPE
from faultgraph.wiring.learning.scores import Scores, scores_from
from faultgraph.wiring.record.assessing import update_records
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_schema.tables import Columns

if TYPE_CHECKING:
    from faultgraph_models.wiring.tn_gtn import TnGtn

_LISTED: Columns = {
    "mean_f1": "float64",
    "ann_mean_f1": "float64",
    "scored_on": "str",
    "trained_on": "str",
}


def _lock(tx: Transaction) -> None:
    for aircraft in aircraft_store.list_aircraft(tx)["aircraft"]:
        aircraft_store.lock_aircraft(tx, aircraft)


def _forget(tx: Transaction, model: StoredModel, run_keys: Sequence[str]) -> None:
    diagnosed = [key for key in run_keys if diagnoses.is_diagnosed(tx, key, model.key)]
    for key in diagnosed:
        diagnoses.delete_diagnoses(tx, key, model.key)
    update_records(tx, diagnosed)


def _show_current(tx: Transaction) -> None:
    update_records(tx, diagnoses.point_to_current(tx, [run.key for run in runs.list_runs(tx)]))


SCOPE = model_life.Scope(
    MODEL_SCOPE,
    _lock,
    # A run at a time, since a fleet's diagnoses wouldn't fit in one transaction.
    batches=lambda tx: [[run.key] for run in runs.list_runs(tx)],
    forget=_forget,
    after_choosing=_show_current,
    before_removing=lambda tx, model: diagnoses.delete_meta_paths(tx, model.key),
)


def is_starter(model_name: str) -> bool:
    return model_name.startswith("starter-")


def list_models(store: WiringStore) -> pd.DataFrame:
    """Oldest first. Each was scored on its own runs, so compare two by the later one's `scores`."""

    def describe(model: StoredModel) -> dict[str, Any]:
        record = model.details
        scored = [record.get(name) for name in ("mean_f1", "baseline_mean_f1", "method")]
        trained_on = ", ".join(record.get("runs", ["simulated faults"]))
        return dict(zip(_LISTED, [*scored, trained_on], strict=True))

    return model_life.listed(store, SCOPE, _LISTED, describe)


def model_scores(store: WiringStore, model: str) -> Scores | None:
    """None where the model had too few labels for any to be held out."""
    return scores_from(model_life.find(store, SCOPE, model).details)


def meta_paths(store: WiringStore, model: str) -> pd.DataFrame:
    """The share of each meta-path in each channel, heaviest first."""
    key = model_life.find(store, SCOPE, model).key
    return store.database.read(lambda tx: diagnoses.read_meta_paths(tx, key))


def use_model(store: WiringStore, model: str) -> None:
    """Make it current. Runs that it has diagnosed show its diagnoses again."""
    model_life.use(store, SCOPE, model)


def remove_model(store: WiringStore, model: str) -> None:
    """Remove a model and the diagnoses that it made. Confirmed causes stay."""
    model_life.remove(store, SCOPE, model)


def save_model(
    tx: Transaction, series: str, model: "TnGtn", record: dict[str, Any], run_keys: list[str]
) -> StoredModel:
    # The aircraft come first in every order of locks.
    _lock(tx)
    stored = model_store.save_model(tx, MODEL_SCOPE, series, model.to_bytes(), record, run_keys)
    diagnoses.store_meta_paths(tx, stored.key, model.meta_paths())
    return stored
