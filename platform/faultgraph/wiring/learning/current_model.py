"""The model that diagnoses: the user's choice, the starter, or an outdated one's successor."""

import json
from functools import partial
from typing import Any

from faultgraph import model_life
from faultgraph.wiring.catalogue import MODEL_SCOPE, current_model
from faultgraph.wiring.learning.labelled import (
    confirmed_runs,
    read_labelled,
    run_names,
)
from faultgraph.wiring.learning.models import SCOPE, save_model
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.wiring.tn_gtn import STARTER_FILE, TnGtn, is_outdated

# A series, a model, its record, and the keys of its runs.
_Made = tuple[str, TnGtn, dict[str, Any], list[str]]


def read_current(tx: Transaction, stored: StoredModel) -> TnGtn | None:
    """That model's network, unless it is from an earlier release."""
    weights = model_store.read_weights(tx, stored.key)
    return None if is_outdated(weights) else TnGtn.from_bytes(weights)


def load_current(store: WiringStore) -> tuple[StoredModel, TnGtn]:
    stored = current_model(store) or _adopt(store, None, _starter())
    while not (model := store.database.read(partial(read_current, stored=stored))):
        outdated, stored = stored, _adopt(store, stored, _trained_anew(store, stored))
        store.progress(
            f"{outdated.name} is from an earlier release. It keeps its scores and diagnoses, and "
            f"{stored.name} takes its place."
        )
    return stored, model


def _starter() -> _Made:
    record = json.loads(STARTER_FILE.with_suffix(".json").read_text(encoding="utf-8"))
    return "starter", TnGtn.starter(), record, []


def _trained_anew(store: WiringStore, outdated: StoredModel) -> _Made:
    """On the runs that it was trained on. With none of those left, the starter stands in."""
    keys = store.database.read(lambda tx: model_store.training_runs(tx, outdated.key))
    confirmed = confirmed_runs(store, keys)
    if not confirmed or not (labelled := read_labelled(store, confirmed)):
        return _starter()

    from faultgraph_models.wiring.learning import evaluation

    seed = outdated.details.get("seed", 0)
    model, scored = evaluation.learn(labelled, seed=seed, progress=store.progress)
    record = {"seed": seed, "runs": run_names(confirmed), "succeeds": outdated.name}
    record |= evaluation.report(scored) if scored else {}
    return "wiring", model, record, [run.key for run in confirmed]


def _adopt(store: WiringStore, before: StoredModel | None, made: _Made) -> StoredModel:
    """Store the model and make it current, unless another has been chosen meanwhile."""

    def adopt(tx: Transaction) -> StoredModel:
        saved = save_model(tx, *made)
        current = model_store.current_model(tx, MODEL_SCOPE)
        if current and (before is None or current.key != before.key):
            return current
        return model_life.admit(tx, SCOPE, saved, None, force=True)

    return store.database.write(adopt)
