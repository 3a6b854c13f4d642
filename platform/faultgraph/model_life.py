"""The life of a stored model, for wiring and rigs alike: admitted, listed, chosen, removed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.tables import Columns, table

# What every list of models has. Each side puts its own scores before `objection`.
MODELS: Columns = {"model": "str", "current": "bool", "created": "str", "objection": "str"}


def _nothing(*_: object) -> None:
    pass


@dataclass(frozen=True)
class Scope:
    """Models that compete to be current, and what their side of the graph does about them."""

    key: str
    # Makes the side's other writers wait.
    lock: Callable[[Transaction], object]
    # The keys of the runs on which a model may have left something, a transaction's worth each.
    batches: Callable[[Transaction], Sequence[Sequence[str]]]
    # Removes what the model left on those runs.
    forget: Callable[[Transaction, StoredModel, Sequence[str]], object]
    after_choosing: Callable[[Transaction], object] = _nothing
    before_removing: Callable[[Transaction, StoredModel], object] = _nothing
    # Whether the current model may go when it is the only one.
    may_be_empty: bool = False


def admit(
    tx: Transaction, scope: Scope, model: StoredModel, objection: str | None, *, force: bool
) -> StoredModel:
    """Make a model that was just saved current, unless it is worse. The objection stays with it."""
    if model.current:
        return model
    model_store.record_objection(tx, model.key, objection)
    if chosen := force or objection is None:
        _choose(tx, scope, model)
    return replace(model, current=chosen, objection=objection)


def find(store: Store, scope: Scope, name: str) -> StoredModel:
    return store.database.read(lambda tx: model_store.find_model(tx, scope.key, name))


def listed(
    store: Store,
    scope: Scope,
    columns: Columns,
    describe: Callable[[StoredModel], Mapping[str, Any]],
) -> pd.DataFrame:
    """Oldest first, with the side's own `columns` as `describe` gives them."""
    rows = [
        {"model": it.name, "current": it.current, "created": f"{it.created:%Y-%m-%d}"}
        | {"objection": it.objection, **describe(it)}
        for it in store.database.read(lambda tx: model_store.list_models(tx, scope.key))
    ]
    *first, last = MODELS.items()
    return table(dict([*first, *columns.items(), last]), rows)


def use(store: Store, scope: Scope, name: str) -> None:
    def choose(tx: Transaction) -> None:
        scope.lock(tx)
        _choose(tx, scope, model_store.find_model(tx, scope.key, name))

    store.database.write(choose)


def remove(store: Store, scope: Scope, name: str) -> None:
    """A few runs at a time. A removal that is cut short is finished by repeating it."""

    def forget(batch: Sequence[str], tx: Transaction) -> StoredModel:
        scope.lock(tx)
        model = model_store.find_model(tx, scope.key, name)
        is_last = len(model_store.list_models(tx, scope.key)) == 1
        if model.current and not (is_last and scope.may_be_empty):
            raise ConflictError(f"{name} is the current model. Choose another one first.")
        scope.forget(tx, model, batch)
        return model

    def finish(tx: Transaction) -> None:
        scope.lock(tx)
        # A run may have been diagnosed since its batch was done.
        model = forget([key for batch in scope.batches(tx) for key in batch], tx)
        scope.before_removing(tx, model)
        model_store.delete_model(tx, model.key)

    for batch in store.database.read(scope.batches):
        store.database.write(partial(forget, batch))
    store.database.write(finish)


def _choose(tx: Transaction, scope: Scope, model: StoredModel) -> None:
    scope.lock(tx)
    model_store.make_current(tx, scope.key, model.key)
    scope.after_choosing(tx)
