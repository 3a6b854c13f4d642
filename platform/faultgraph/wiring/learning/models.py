"""The stored wiring models: saving and listing them, their scores, choosing and removing one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import pandas as pd

from faultgraph import model_life
from faultgraph.wiring.catalogue import MODEL_SCOPE
from faultgraph.wiring.record.assessing import update_records
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_schema.tables import Columns, checked, table
from faultgraph_schema.wiring.classes import FAULTS, PLAIN_NAMES
from faultgraph_schema.wiring.scores import CLASS_SCORES, ENOUGH_FINDINGS, GAIN


@dataclass(frozen=True, eq=False)
class HeldOutScores:
    """Each failed node counts with the class of its finding. Every model saw the same runs."""

    method: str
    by_class: pd.DataFrame
    # Over Fault1 to Fault4: ours, and the paper's plain ANN's.
    mean_f1: float
    baseline_mean_f1: float
    real_faults: int
    real_faults_found: int
    confusion: pd.DataFrame
    reliability: pd.DataFrame
    calibration_error: float
    # Labels that call a passing node a fault or a failing one Success. They aren't trained on.
    labels_against_limits: int
    # A model of stored format 1 was scored on its network alone, and has none of the rest.
    mean_f1_by_model: dict[str, float] = field(default_factory=dict)
    # The model that was current, whose figures stand in the tables under its own name.
    compared_with: str | None = None
    # Those with confirmed nodes, and how many of them have the confirmed class.
    findings: int | None = None
    findings_right: int | None = None
    # What it does differently from `compared_with`, in sentences, and the table `GAIN`.
    learned: list[str] = field(default_factory=list)
    gain: pd.DataFrame = field(default_factory=lambda: table(GAIN))

    @property
    def too_few(self) -> bool:
        return (self.real_faults if self.findings is None else self.findings) < ENOUGH_FINDINGS


def scores_from(record: dict[str, Any]) -> HeldOutScores | None:
    if "scores" not in record:
        return None
    by_class = pd.DataFrame(record["scores"])
    names = [PLAIN_NAMES[fault] for fault in FAULTS]
    given = record | {
        "by_class": checked(CLASS_SCORES, by_class.assign(name=by_class["class"].map(PLAIN_NAMES))),
        "confusion": pd.DataFrame(record["confusion"], index=names, columns=names),
        "gain": table(GAIN, record.get("gain") or None),
        "reliability": pd.DataFrame(record["reliability"]),
    }
    return HeldOutScores(
        **{one.name: given[one.name] for one in fields(HeldOutScores) if one.name in given}
    )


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


def model_scores(store: WiringStore, model: str) -> HeldOutScores | None:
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
