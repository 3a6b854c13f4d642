"""Training a rig's model on its stored runs."""

from typing import TYPE_CHECKING, Any

import numpy as np

from faultgraph.rudder.batches import in_batches
from faultgraph.rudder.models import ModelReport, Models
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import links, rigs, runs, tensors
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.rudder.limits import MAX_RUN_MOMENTS
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.settings import BLEND, Settings

if TYPE_CHECKING:
    from faultgraph_models.rudder.rig_model import RigModel
    from faultgraph_models.rudder.training import Draft


class _TrainedBefore(Exception):
    """Leaves the transaction, so that the same model's edges aren't stored twice."""

    def __init__(self, model: StoredModel) -> None:
        self.model = model


class Training(Models):
    def train(
        self,
        rig: str,
        model: str = BLEND,
        *,
        seed: int = 0,
        thresholds: tuple[float, float] | None = None,
        window: int | None = None,
        device: str = "auto",
    ) -> ModelReport:
        """Learn from every run that has labels or confirmations, and make the model current."""
        settings = Settings(model, seed, thresholds, window)
        found, stored, moments = self._labelled(rig)

        from faultgraph_models.devices import choose_device
        from faultgraph_models.rudder.archive import to_bytes
        from faultgraph_models.rudder.training import draft

        chosen = choose_device(device)
        drafted = draft(moments, settings, chosen, self._progress)

        # One transaction, so that a model and its edges are wholly there or wholly absent.
        def finish(tx: Transaction) -> StoredModel:
            if rigs.lock_rig(tx, rig) != found or runs.still_stored(tx, found, stored) != stored:
                raise ConflictError("A training run changed meanwhile. Repeat the command.")
            name = rigs.next_model_name(tx, found, model)
            trained = drafted.finish(_link(tx, found, stored, moments, drafted, name), chosen)
            details = _details(trained, drafted, stored)
            keys = [run.key for run in stored]
            saved = model_store.save_model(tx, found.key, model, to_bytes(trained), details, keys)
            if saved.name != name:
                raise _TrainedBefore(saved)
            rigs.describe_model(tx, found, saved.key, _readable(details))
            model_store.make_current(tx, found.key, saved.key)
            return saved

        try:
            saved = self._database.write(finish)
        except _TrainedBefore as before:
            saved = before.model
            self.use_model(rig, saved.name)
            self._progress(f"The same runs and settings gave {saved.name} again.")
        self._progress("Training", 1)
        return self.model(rig, saved.name)


def _link(
    tx: Transaction, rig: Rig, stored: list[Run], moments: Moments, drafted: "Draft", name: str
) -> MetaPaths:
    """Store the training runs' edges, and read their meta-paths back.

    Runs past what one transaction can hold keep theirs in memory, until they are diagnosed.
    """
    linker, done = drafted.model.linker, 0
    parts: list[MetaPaths] = []
    for batch in in_batches(in_batches(stored, MAX_RUN_MOMENTS)[0]):
        rows = slice(done, done + sum(map(len, batch)))
        edges = linker.edges(drafted.examples.features[rows], moments.position[rows])
        links.store_links(tx, rig, batch, name, linker.window, edges)
        paths = tensors.read_meta_paths(tx, rig, batch, name, linker.window)
        parts.append({subsystem: path + done for subsystem, path in paths.items()})
        done = rows.stop
    return {
        subsystem: np.hstack([*(part[subsystem] for part in parts), path[:, path[1] >= done]])
        for subsystem, path in drafted.examples.paths.items()
    }


def _details(model: "RigModel", drafted: "Draft", stored: list[Run]) -> dict[str, Any]:
    from faultgraph_models.rudder.edges.linking import share_without_edge

    layout, scores = model.layout, drafted.validation
    low, median, high = model.scaler.in_own_units(model.healthy_range.quantiles[-1]).tolist()
    return {
        "classes": model.classes,
        "trained_on": [run.name for run in stored],
        "window": model.linker.window,
        "thresholds": {layout.meta_path(s): t for s, t in model.linker.thresholds.items()},
        "meta_path_weights": {layout.meta_path(s): w for s, w in model.meta_path_weights.items()},
        "shares": model.blend.shares if model.blend else {},
        "without_edge": share_without_edge(drafted.examples.paths, sum(map(len, stored))),
        "healthy_range": {
            "parameter": layout.parameters,
            "subsystem": list(layout.subsystem_of.values()),
            "low": low,
            "median": median,
            "high": high,
        },
        "scores": scores and scores.to_record(),
    }


def _readable(details: dict[str, Any]) -> dict[str, Any]:
    """What Cypher should reach without parsing JSON."""
    return {
        "classes": details["classes"],
        "window": details["window"],
        "meta_paths": list(details["meta_path_weights"]),
        "meta_path_weights": list(details["meta_path_weights"].values()),
        "members": list(details["shares"]),
        "member_shares": list(details["shares"].values()),
    }
