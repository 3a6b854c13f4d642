"""What is stored: rigs, their runs and their models."""

from collections.abc import Collection, Iterable, Sized
from typing import TypeVar

import pandas as pd

from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import events, rigs, runs, tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_models.rudder.archive import FORMAT, Archive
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

# The model that was read last. Its key holds a digest of its weights, so it can't go stale.
_loaded: dict[str, Archive] = {}


def find_rig(store: Store, name: str) -> Rig:
    return store.database.read(lambda tx: rigs.require_rig(tx, name))


def find_run(store: Store, rig: str, name: str) -> tuple[Rig, RigRun]:
    def read(tx: Transaction) -> tuple[Rig, RigRun]:
        found = rigs.require_rig(tx, rig)
        return found, runs.require_run(tx, found, name)

    return store.database.read(read)


def stored_runs(store: Store, rig: Rig) -> list[RigRun]:
    return store.database.read(lambda tx: runs.list_runs(tx, rig))


def shown_verdicts(tx: Transaction, rig: Rig, stored: list[RigRun]) -> pd.DataFrame:
    """A run shows the current model's diagnosis or, until there is one, its latest."""
    current = model_store.current_model(tx, rig.key)
    return views.read_verdicts(
        tx, rig, stored, current.name if current else None, events.holding(tx, stored)
    )


def is_outdated(model: StoredModel) -> bool:
    """A model of an earlier release keeps its record, but isn't read, and gives no all-clear."""
    return model.details.get("format", 0) < FORMAT


def load_model(tx: Transaction, model: StoredModel) -> Archive:
    """A model's weights, which a command or a watch reads only once."""
    if (archive := _loaded.get(model.key)) is None:
        archive = Archive(model_store.read_weights(tx, model.key))
        _loaded.clear()
        _loaded[model.key] = archive
    return archive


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
    return store.database.read(lambda tx: known_classes(tx, rigs.require_rig(tx, rig)))


def known_classes(tx: Transaction, rig: Rig) -> list[str]:
    names, described = set(events.labels_in_use(tx, rig)), rig.description
    for model in model_store.list_models(tx, rig.key):
        names.update(model.details["classes"])
    if described.label_columns:
        parts = (part for name in names for part in name.split(BETWEEN_FAULTS))
        names = {part for part in parts if not part.endswith(f"={UNKNOWN}")}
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
        table = shown_verdicts(tx, found, stored)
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
        return found, stored, tensors.read_labelled(tx, found, stored)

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


def with_probabilities(moments: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """With one class there was nothing to choose, so its column is blank."""
    names = [f"p_{label}" for label in classes]
    given = moments["probabilities"].tolist() if len(classes) > 1 else None
    spread = pd.DataFrame(given, moments.index, names, float)
    return moments.drop(columns="probabilities").join(spread)
