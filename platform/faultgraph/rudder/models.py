"""A rig's stored models."""

import datetime
from dataclasses import dataclass

import pandas as pd

from faultgraph.rudder.catalogue import Catalogue
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import rigs
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_models.scores import Scores
from faultgraph_schema.errors import NotFoundError

_LISTED = ["model", "current", "created", "macro_f1", "held_out", "classes", "runs", "trained_on"]


@dataclass(frozen=True, eq=False)
class ModelReport:
    name: str
    current: bool
    created: datetime.datetime
    classes: list[str]
    trained_on: list[str]
    window: int
    # For each meta-path, the distance and Pearson thresholds, and its weight β.
    thresholds: dict[str, list[float]]
    meta_path_weights: dict[str, float]
    # Each member's share in the blend.
    shares: dict[str, float]
    # The share of training moments with no neighbour.
    without_edge: float
    # `parameter`, `subsystem`, `low`, `median` and `high`, over all conditions.
    healthy_range: pd.DataFrame
    # From validation inside the training runs. None for a model of healthy runs alone.
    scores: Scores | None


def report_of(model: StoredModel) -> ModelReport:
    details = model.details
    tables = {
        "healthy_range": pd.DataFrame(details["healthy_range"]),
        "scores": details["scores"] and Scores.from_record(details["scores"]),
    }
    return ModelReport(model.name, model.current, model.created, **(details | tables))


def require_model(tx: Transaction, rig: Rig, name: str | None) -> StoredModel:
    """With no name, the current one."""
    if name is not None:
        return model_store.find_model(tx, rig.key, name)
    current = model_store.current_model(tx, rig.key)
    if current is None:
        raise NotFoundError(
            f"The rig '{rig.name}' has no model yet. Train one with `faultgraph rudder train`."
        )
    return current


class Models(Catalogue):
    def models(self, rig: str) -> pd.DataFrame:
        """Oldest first, each with its training runs and its validation score."""
        found = self._rig(rig)
        stored = self._database.read(lambda tx: model_store.list_models(tx, found.key))
        rows = [
            [
                *(it.name, it.current, f"{it.created:%Y-%m-%d}"),
                *((it.scores.macro_f1, it.scores.held_out) if it.scores else (None, None)),
                *(it.classes, len(it.trained_on), it.trained_on),
            ]
            for it in map(report_of, stored)
        ]
        return pd.DataFrame(rows, columns=_LISTED).astype({"macro_f1": float})

    def model(self, rig: str, name: str | None = None) -> ModelReport:
        """With no name, the current one."""
        found = self._rig(rig)
        return report_of(self._database.read(lambda tx: require_model(tx, found, name)))

    def use_model(self, rig: str, name: str) -> None:
        """Make it current. Runs that it has diagnosed show its diagnoses again."""

        def choose(tx: Transaction) -> None:
            found = rigs.lock_rig(tx, rig)
            model_store.make_current(tx, found.key, require_model(tx, found, name).key)

        self._database.write(choose)
