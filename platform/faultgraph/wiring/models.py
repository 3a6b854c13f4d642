"""The stored wiring models: listing them, choosing the current one, and removing them."""

import json
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from faultgraph.wiring.catalogue import MODEL_SCOPE, current_model, stored_runs
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.records import update_records
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.wiring.classes import FAULTS, PLAIN_NAMES

if TYPE_CHECKING:
    from faultgraph_models.wiring.tn_gtn import TnGtn

_LISTED = ["model", "current", "created", "mean_f1", "ann_mean_f1", "scored_on", "trained_on"]


@dataclass(frozen=True, eq=False)
class Scores:
    """A model's figures on held-out labels, beside the paper's plain ANN."""

    method: str
    # `model`, `class`, `name`, `precision`, `recall`, `f1` and `support`.
    by_class: pd.DataFrame
    # Over Fault1 to Fault4.
    mean_f1: float
    baseline_mean_f1: float
    real_faults: int
    real_faults_found: int
    confusion: pd.DataFrame
    reliability: pd.DataFrame
    calibration_error: float
    # Labels that call a passing node a fault or a failing one Success. They aren't trained on.
    labels_against_limits: int


def scores_from(record: dict[str, Any]) -> Scores | None:
    if "scores" not in record:
        return None
    by_class = pd.DataFrame(record["scores"])
    by_class = by_class.assign(name=by_class["class"].map(PLAIN_NAMES)).astype(
        dict.fromkeys(["precision", "recall", "f1"], float)
    )
    names = [PLAIN_NAMES[fault] for fault in FAULTS]
    tables = {
        "by_class": by_class[["model", "class", "name", "precision", "recall", "f1", "support"]],
        "confusion": pd.DataFrame(record["confusion"], index=names, columns=names),
        "reliability": pd.DataFrame(record["reliability"]),
    }
    return Scores(**{name: (record | tables)[name] for name in Scores.__annotations__})


def is_starter(model_name: str) -> bool:
    return model_name.startswith("starter-")


def list_models(store: WiringStore) -> pd.DataFrame:
    def row(tx: Transaction, model: StoredModel) -> list[Any]:
        record = model.details
        scored = [record.get(name) for name in ("mean_f1", "baseline_mean_f1", "method")]
        trained_on = ", ".join(record.get("runs", ["simulated faults"]))
        return [model.name, model.current, f"{model.created:%Y-%m-%d}", *scored, trained_on]

    rows = store.database.read(
        lambda tx: [row(tx, model) for model in model_store.list_models(tx, MODEL_SCOPE)]
    )
    return pd.DataFrame(rows, columns=_LISTED).astype({"mean_f1": float, "ann_mean_f1": float})


def model_scores(store: WiringStore, model: str) -> Scores | None:
    """None where the model had too few labels for any to be held out."""
    return scores_from(_find_model(store, model).details)


def meta_paths(store: WiringStore, model: str) -> pd.DataFrame:
    """The share of each meta-path in each channel, heaviest first."""
    key = _find_model(store, model).key
    return store.database.read(lambda tx: diagnoses.read_meta_paths(tx, key))


def use_model(store: WiringStore, model: str) -> None:
    """Make it current. Runs that it has diagnosed show its diagnoses again."""
    key = _find_model(store, model).key
    store.database.write(lambda tx: _make_current(tx, key))


def remove_model(store: WiringStore, model: str) -> None:
    """Remove a model and the diagnoses that it made. Confirmed causes stay."""

    def refuse_current(tx: Transaction) -> str:
        stored = model_store.find_model(tx, MODEL_SCOPE, model)
        if stored.current:
            raise ConflictError(f"{model} is the current model. Choose another one first.")
        return stored.key

    def forget(tx: Transaction, run: runs.Run) -> None:
        aircraft_store.lock_aircraft(tx, run.aircraft)
        diagnoses.delete_diagnoses(tx, run.key, refuse_current(tx))
        update_records(tx, [run.key])

    def remove(tx: Transaction) -> None:
        key = refuse_current(tx)
        for run in runs.list_runs(tx):
            if diagnoses.is_diagnosed(tx, run.key, key):
                forget(tx, run)
        diagnoses.delete_meta_paths(tx, key)
        model_store.delete_model(tx, key)

    # A run at a time, since a fleet's diagnoses wouldn't fit in one transaction.
    for run in stored_runs(store):
        store.database.write(lambda tx, run=run: forget(tx, run))  # type: ignore[misc]
    store.database.write(remove)


def _find_model(store: WiringStore, name: str) -> StoredModel:
    return store.database.read(lambda tx: model_store.find_model(tx, MODEL_SCOPE, name))


def load_current(store: WiringStore) -> tuple[StoredModel, "TnGtn"]:
    """The current model, which is the shipped starter until the user has a better one."""
    from faultgraph_models.wiring.tn_gtn import STARTER_FILE, TnGtn

    def adopt_starter(tx: Transaction) -> StoredModel:
        record = json.loads(STARTER_FILE.with_suffix(".json").read_text(encoding="utf-8"))
        starter = save_model(tx, "starter", TnGtn.starter(), record, [])
        if model_store.current_model(tx, MODEL_SCOPE) is None:
            model_store.make_current(tx, MODEL_SCOPE, starter.key)
        return model_store.current_model(tx, MODEL_SCOPE) or starter

    stored = current_model(store) or store.database.write(adopt_starter)
    weights = store.database.read(lambda tx: model_store.read_weights(tx, stored.key))
    return stored, TnGtn.from_bytes(weights)


def save_model(
    tx: Transaction,
    series: str,
    model: "TnGtn",
    record: dict[str, Any],
    run_keys: list[str],
    *,
    current: bool = False,
) -> StoredModel:
    stored = model_store.save_model(tx, MODEL_SCOPE, series, model.to_bytes(), record, run_keys)
    diagnoses.store_meta_paths(tx, stored.key, model.meta_paths())
    if current:
        _make_current(tx, stored.key)
    return stored


def _make_current(tx: Transaction, key: str) -> None:
    for aircraft in aircraft_store.list_aircraft(tx)["aircraft"]:
        aircraft_store.lock_aircraft(tx, aircraft)
    model_store.make_current(tx, MODEL_SCOPE, key)
    run_keys = [run.key for run in runs.list_runs(tx)]
    diagnoses.point_to_current(tx, run_keys)
    update_records(tx, run_keys)
