"""Trained models live in the graph, so that all who share a server share them.

A scope is the set of models that compete to be current: `wiring`, or one rig's key.
"""

import datetime
import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import NotFoundError

_CYPHER = statements_beside(__file__)


@dataclass(frozen=True)
class StoredModel:
    key: str
    name: str
    created: datetime.datetime
    current: bool
    # Settings and held-out scores.
    details: dict[str, Any]
    # Why it was judged worse than the model that was current when it was trained.
    objection: str | None = None


def model_key(scope: str, weights: bytes) -> str:
    return f"model/{scope}/{hashlib.sha256(weights).hexdigest()[:16]}"


def save_model(
    tx: Transaction,
    scope: str,
    series: str,
    weights: bytes,
    details: Mapping[str, Any],
    trained_on: Sequence[str] = (),
) -> StoredModel:
    """Store a model as `series-N`, linked to its runs' keys. Equal weights are stored once."""
    key = model_key(scope, weights)
    _lock(tx)
    if not any(model.key == key for model in list_models(tx, scope)):
        tx.run(
            _CYPHER["create"],
            key=key,
            scope=scope,
            series=series,
            weights=weights,
            details=json.dumps(details),
            runs=list(trained_on),
        )
    return next(model for model in list_models(tx, scope) if model.key == key)


def list_models(tx: Transaction, scope: str) -> list[StoredModel]:
    """Oldest first."""
    return [
        StoredModel(
            row["key"],
            row["name"],
            row["created"].to_native(),
            row["current"],
            json.loads(row["details"]),
            row["objection"],
        )
        for row in tx.run(_CYPHER["list"], scope=scope)
    ]


def find_model(tx: Transaction, scope: str, name: str) -> StoredModel:
    models = {model.name: model for model in list_models(tx, scope)}
    if name not in models:
        raise NotFoundError(f"There is no model '{name}'. Stored: {', '.join(models) or 'none'}.")
    return models[name]


def current_model(tx: Transaction, scope: str) -> StoredModel | None:
    return next((model for model in list_models(tx, scope) if model.current), None)


def make_current(tx: Transaction, scope: str, key: str | None) -> None:
    """With None, no model is current."""
    _lock(tx)
    tx.run(_CYPHER["make_current"], scope=scope, key=key)


def record_objection(tx: Transaction, key: str, objection: str | None) -> None:
    tx.run(_CYPHER["object"], key=key, objection=objection)


def training_runs(tx: Transaction, key: str) -> dict[str, str]:
    """The names of the stored runs that a model was trained on, by their keys."""
    return {row["key"]: row["name"] for row in tx.run(_CYPHER["training_runs"], key=key)}


def read_weights(tx: Transaction, key: str) -> bytes:
    weights = tx.value(_CYPHER["weights"], key=key)
    if weights is None:
        raise NotFoundError("The model was removed meanwhile. Repeat the command.")
    return bytes(weights)


def delete_model(tx: Transaction, key: str) -> None:
    """Remove the model and its weights. What it diagnosed is the caller's to remove first."""
    tx.run(_CYPHER["delete"], key=key)


def _lock(tx: Transaction) -> None:
    tx.lock("store")
