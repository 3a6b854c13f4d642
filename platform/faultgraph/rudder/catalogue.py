"""What is stored: rigs, their runs and their models."""

from collections.abc import Collection, Iterable, Sized
from typing import TypeVar

import pandas as pd

from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import rigs, runs, tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.rudder.archive import FORMAT, health_from_bytes
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.life import Life
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.rig import (
    BETWEEN_FAULTS,
    MAX_TRAINING_MOMENTS,
    UNKNOWN,
    Layout,
    RigDescription,
)
from faultgraph_schema.rudder.verdicts import OWN_WORDS, colours

AnyRun = TypeVar("AnyRun", bound=Sized)

BATCH_MOMENTS = 2500


def find_rig(store: Store, name: str) -> Rig:
    return store.database.read(lambda tx: rigs.require_rig(tx, name))


def find_run(store: Store, rig: str, name: str) -> tuple[Rig, RigRun]:
    found = find_rig(store, rig)
    return found, store.database.read(lambda tx: runs.require_run(tx, found, name))


def stored_runs(store: Store, rig: Rig) -> list[RigRun]:
    return store.database.read(lambda tx: runs.list_runs(tx, rig))


def shown_verdicts(tx: Transaction, rig: Rig, stored: list[RigRun]) -> pd.DataFrame:
    """A run shows the current model's diagnosis or, until there is one, its latest."""
    current = model_store.current_model(tx, rig.key)
    return views.read_verdicts(tx, rig, stored, current.name if current else None)


def is_outdated(model: StoredModel) -> bool:
    """A model of an earlier release keeps its record, but isn't read, and gives no all-clear."""
    return model.details.get("format", 0) < FORMAT


def read_health(tx: Transaction, model: StoredModel) -> tuple[Health, Life | None]:
    return health_from_bytes(model_store.read_weights(tx, model.key))


def list_rigs(store: Store) -> pd.DataFrame:
    """As `tables.RIGS`, with each rig's current `model`."""
    return store.database.read(rigs.list_rigs)


def description(store: Store, rig: str) -> RigDescription:
    return find_rig(store, rig).description


def layout(store: Store, rig: str) -> Layout:
    """Each subsystem's parameters. They are known once the rig has a run."""
    return find_rig(store, rig).layout


def classes(store: Store, rig: str) -> list[str]:
    """The healthy label, and every other that rig.toml, a file, a person or a model has used."""
    found = find_rig(store, rig)
    table = store.database.read(lambda tx: shown_verdicts(tx, found, runs.list_runs(tx, found)))
    models = store.database.read(lambda tx: model_store.list_models(tx, found.key))
    used = [*table["labels"], *table["confirmed"], *(m.details["classes"] for m in models)]
    names, described = {label for labels in used for label in labels}, found.description
    if described.label_columns:
        parts = (it for name in names for it in name.split(BETWEEN_FAULTS))
        names = {it for it in parts if not it.endswith(f"={UNKNOWN}")}
    faults = {*names, *described.labels} - {described.healthy, *OWN_WORDS}
    return [described.healthy, *sorted(faults)]


def class_colours(store: Store, rig: str) -> dict[str, str]:
    """One colour-blind-safe colour for each class, and for `unfamiliar` and `inconclusive`."""
    known = classes(store, rig)
    return colours(known, known[0])


def labelled(
    store: Store, rig: str, among: Collection[str] = ()
) -> tuple[Rig, list[RigRun], Moments]:
    """The runs that have a label or a confirmation, and their moments. Where any of them has a
    key `among` those given, just those."""
    found = find_rig(store, rig)

    def read(tx: Transaction) -> tuple[Rig, list[RigRun], Moments]:
        stored = runs.list_runs(tx, found)
        table = views.read_verdicts(tx, found, stored, None)
        known = {row.run for row in table.itertuples() if row.labels or row.confirmed}
        # By name, so that the order in which files were added doesn't change the model.
        stored = sorted((run for run in stored if run.name in known), key=lambda run: run.name)
        stored = [run for run in stored if run.key in among] or stored
        if not stored:
            raise NotFoundError(
                f"No run of '{rig}' has a label. Add files with the column "
                f"'{found.description.label}', add them with a label, or confirm what a run was."
            )
        if sum(map(len, stored)) > MAX_TRAINING_MOMENTS:
            raise FaultgraphError(
                f"The labelled runs hold over the limit of {MAX_TRAINING_MOMENTS:,} moments. "
                "Remove some, or name a cycle column in rig.toml."
            )
        return found, stored, tensors.read_moments(tx, found, stored)

    return store.database.read(read)


def in_batches(runs: Iterable[AnyRun], most: int = BATCH_MOMENTS) -> list[list[AnyRun]]:
    """Small runs are written and diagnosed several at a time, and a run is never split."""
    batches: list[list[AnyRun]] = []
    spare = 0
    for run in runs:
        if len(run) > spare:
            batches.append([])
            spare = most
        batches[-1].append(run)
        spare -= len(run)
    return batches
