"""Diagnosing runs with a rig's current model, and writing the answers back."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from faultgraph.rudder.catalogue import find_rig, in_batches, stored_runs
from faultgraph.rudder.intake import Overwrite, Refused, raise_first, store_files
from faultgraph.rudder.models import read_model, require_model
from faultgraph.rudder.training import up_to_date_model
from faultgraph.rudder.units import follow, record_units, units_of
from faultgraph.store import Store
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import diagnoses, rigs, tensors, views
from faultgraph_cypher.rudder import runs as run_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_ingestion.rudder.sources import Files
from faultgraph_schema.errors import ConflictError, FaultgraphError
from faultgraph_schema.rudder.recording import Recording, RecordingOptions

if TYPE_CHECKING:
    from faultgraph_models.rudder.rig_model import RigModel

_FIRST_COLUMNS = ["run", "diagnosis", "confidence", "unfamiliar", "state", "row", "moment"]


@dataclass(frozen=True, eq=False)
class Diagnosed:
    model: str
    # The runs that were asked for, as `Rudder.runs` lists them. With no file, that is every run.
    runs: pd.DataFrame
    # Those that this call diagnosed. The model had done the others before.
    new: list[str]
    _read_rows: Callable[[], pd.DataFrame]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """One row for each input row, in the input's order. A sample has its cycle's diagnosis."""
        return self._read_rows()


def with_probabilities(moments: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """With one class there was nothing to choose, so its column is blank."""
    names = [f"p_{label}" for label in classes]
    given = moments["probabilities"].tolist() if len(classes) > 1 else None
    spread = pd.DataFrame(given, moments.index, names, float)
    return moments.drop(columns="probabilities").join(spread)


def diagnose(
    store: Store,
    rig: str,
    files: Files = (),
    *,
    runs: Iterable[str] = (),
    replace: bool = False,
    on_refused: Refused | None = None,
    **options: Any,
) -> Diagnosed:
    """Store the files as `add` does, and diagnose their runs and the stored `runs` named. With
    neither, every run that the current model hasn't done."""
    found, names = find_rig(store, rig), [runs] if isinstance(runs, str) else list(runs)
    model = up_to_date_model(store, found)
    asked = store.database.read(lambda tx: run_store.require_runs(tx, found, names))
    read: list[list[Recording]] = []
    refused: list[FaultgraphError] = []
    if isinstance(files, pd.DataFrame) or files:
        report = on_refused or refused.append
        stored = store_files(
            store, rig, files, RecordingOptions(**options), Overwrite.of(replace), report
        )
        read = [[recording for recording, _ in file] for file in stored]
        asked = [*(run_store.run_of(found, it) for file in read for it in file), *asked]
        asked = _still_stored(store, found, list({run.key: run for run in asked}.values()))
    elif not names:
        asked = stored_runs(store, found)
    new = _diagnose_pending(store, found, model, asked)
    units = units_of(_still_stored(store, found, asked))
    if new:
        store.database.write(lambda tx: record_units(tx, rigs.lock_rig(tx, rig), units))
    raise_first(refused)
    table = store.database.read(lambda tx: follow(tx, found, units)).runs
    place = table["run"].map({run.name: number for number, run in enumerate(asked)})
    table = table.loc[place.dropna().sort_values().index].reset_index(drop=True)
    for name in sorted({run.name for run in asked} - set(table["run"])):
        store.progress(f"The run '{name}' was removed meanwhile.")
    return Diagnosed(model.name, table, new, lambda: _input_rows(store, found, model, asked, read))


def _still_stored(store: Store, rig: Rig, among: list[RigRun]) -> list[RigRun]:
    return store.database.read(lambda tx: run_store.still_stored(tx, rig, among))


def _pending(tx: Transaction, rig: Rig, model: StoredModel, among: list[RigRun]) -> list[RigRun]:
    return diagnoses.pending(tx, run_store.still_stored(tx, rig, among), model.name)


def _diagnose_pending(store: Store, rig: Rig, model: StoredModel, asked: list[RigRun]) -> list[str]:
    def pending(among: list[RigRun]) -> list[RigRun]:
        return store.database.read(lambda tx: _pending(tx, rig, model, among))

    load = cache(lambda: store.database.read(lambda tx: read_model(tx, model)))
    # Batches are cut from done runs too, so that every worker cuts the same ones.
    waiting = set(pending(asked))
    batches = {b[0].key: b for b in in_batches(asked) if waiting.intersection(b)}
    claims = claim_each(store.database, list(batches), lambda key: bool(pending(batches[key])))
    done: list[str] = []
    with closing(claims):
        for key in claims:
            store.progress("Diagnosing", min(len(done) / len(waiting), 0.99))
            # Another command may remove some of the runs meanwhile, or do some of them first.
            while batch := pending(batches[key]):
                if _diagnose_batch(store, rig, model, load(), batch):
                    done += [run.name for run in batch]
                    break
    if batches:
        store.progress("Diagnosing", 1)
    return done


def _diagnose_batch(
    store: Store, rig: Rig, stored: StoredModel, model: "RigModel", batch: list[RigRun]
) -> bool:
    """False where the batch changed meanwhile, and nothing was stored."""
    from faultgraph_models.rudder.diagnosis import diagnose

    def check(tx: Transaction) -> bool:
        if not rigs.lock_rig(tx, rig.name).layout.matches(model.layout):
            raise ConflictError(f"The rig '{rig.name}' changed meanwhile. Repeat the command.")
        return _pending(tx, rig, require_model(tx, rig, stored.name), batch) == batch

    # Under the rig's lock, since a reader would otherwise see a run half removed.
    moments = store.database.write(
        lambda tx: tensors.read_moments(tx, rig, batch) if check(tx) else None
    )
    if moments is None:
        return False
    diagnosis = diagnose(model, moments)

    def write_back(tx: Transaction) -> bool:
        if is_unchanged := check(tx):
            diagnoses.store_diagnosis(tx, rig, batch, stored, diagnosis)
        return is_unchanged

    return store.database.write(write_back)


def _input_rows(
    store: Store, rig: Rig, model: StoredModel, asked: list[RigRun], read: list[list[Recording]]
) -> pd.DataFrame:
    table = store.database.read(lambda tx: views.read_diagnosed_moments(tx, asked, model.name))
    files = list(dict.fromkeys(run.file for run in asked))
    source = {run.name: len(read) + files.index(run.file) for run in asked}
    source |= {run.name: number for number, file in enumerate(read) for run in file}
    # These files may order their rows otherwise than those that the runs first came in.
    given = {run.name: run.rows for file in read for run in file}
    table["rows"] = [
        given[run][moment - 1] if run in given else rows
        for run, moment, rows in zip(table["run"], table["moment"], table["rows"], strict=True)
    ]
    table = with_probabilities(table, model.details["classes"])
    table = table.assign(drivers=table["drivers"].map(", ".join), model=model.name)
    table = table.explode("rows").rename(columns={"rows": "row"}).astype({"row": int})
    # Where each cycle is a file, rows start anew in each.
    order = ["source", *(["moment"] if rig.description.cycle_per_file else []), "row"]
    table = table.assign(source=table["run"].map(source)).sort_values(order, kind="stable")
    rest = table.columns.difference([*_FIRST_COLUMNS, "source"], sort=False)
    return table[[*_FIRST_COLUMNS, *rest]].reset_index(drop=True)
