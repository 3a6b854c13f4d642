"""Diagnosing runs with a rig's current model, and writing the answers back."""

from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import pandas as pd

from faultgraph.rudder.catalogue import (
    in_batches,
    load_model,
    stored_runs,
    with_probabilities,
)
from faultgraph.rudder.intake import Overwrite, Refused, StoredFiles, raise_first, store_files
from faultgraph.rudder.models import require_model
from faultgraph.rudder.training import rig_and_model
from faultgraph.rudder.trends import doubts_of, warning_of
from faultgraph.rudder.units import Followed, follow, record_units, units_of
from faultgraph.store import Store
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import diagnoses, rigs, tensors, views
from faultgraph_cypher.rudder import runs as run_store
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import RigRun
from faultgraph_cypher.transaction import Transaction
from faultgraph_ingestion.rudder.sources import Files
from faultgraph_models.rudder import diagnosis
from faultgraph_models.rudder.archive import Archive
from faultgraph_schema.errors import ConflictError, FaultgraphError
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.recording import Recording, RecordingOptions
from faultgraph_schema.rudder.verdicts import RigDiagnosis

_FIRST_COLUMNS = ["run", "diagnosis", "confidence", "unfamiliar", "state", "row", "moment"]


@dataclass(frozen=True, eq=False)
class Diagnosed:
    model: str
    # The runs that were asked for, as `Rudder.runs` lists them. With no file, that is every run.
    runs: pd.DataFrame
    # Those that this call diagnosed. The model had done the others before.
    new: list[str]
    # Sentences on the units of the runs that were named or, with none named, of the new ones: what
    # is wearing, and which runs can't be placed in time.
    warnings: list[str]
    doubts: list[str]
    _read_rows: Callable[[], pd.DataFrame]

    @cached_property
    def rows(self) -> pd.DataFrame:
        """One row for each input row, in the input's order. A sample has its cycle's diagnosis."""
        return self._read_rows()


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
    (found, model), names = rig_and_model(store, rig), [runs] if isinstance(runs, str) else [*runs]
    has_files = isinstance(files, pd.DataFrame) or bool(files)
    asked, stored, refused = [], StoredFiles([]), list[FaultgraphError]()
    if names:
        asked = store.database.read(lambda tx: run_store.require_runs(tx, found, names))
    elif not has_files:
        asked = stored_runs(store, found)
    if has_files:
        read_as, report = RecordingOptions(**options), on_refused or refused.append
        stored = store_files(store, found, files, read_as, Overwrite.of(replace), report)
    units = units_of(asked) | stored.units
    asked = list(dict.fromkeys([*(run_store.run_of(found, it.read) for it in stored.runs), *asked]))

    new = diagnose_pending(store, found, model, asked)
    followed = None
    if not (new or stored.files):
        followed = store.database.read(lambda tx: follow(tx, found, units))
    # All-clears are left to store where an earlier command was cut short.
    if followed is None or len(followed.new_all_clears):
        followed = store.database.write(lambda tx: record_units(tx, rigs.lock_rig(tx, rig), units))
    raise_first(refused)
    for run in asked:
        if run.name not in followed.stored:
            store.progress(f"The run '{run.name}' was removed meanwhile.")
    asked = [run for run in asked if run.name in followed.stored]
    table = followed.runs.set_index("run").loc[[run.name for run in asked]].reset_index()
    told = [run.name for run in asked] if names or has_files else new
    read = [[filing.read for filing in file] for file in stored.files]
    return Diagnosed(
        model.name,
        table,
        new,
        *_of_units(followed, told),
        lambda: _input_rows(store, found, model, asked, read),
    )


def _of_units(followed: Followed, told: list[str]) -> tuple[list[str], list[str]]:
    units = units_of([followed.stored[run] for run in told if run in followed.stored])
    services = [service for service in followed.latest_services if service.unit in units]
    warnings = [warning_of(parameter) for service in services for parameter in service.moving()]
    ordered = followed.ordered[followed.ordered["unit"].fillna("").isin(units)]
    return [*followed.drift.in_words(told), *warnings], doubts_of(ordered)


def diagnose_pending(store: Store, rig: Rig, model: StoredModel, asked: list[RigRun]) -> list[str]:
    """Diagnose those that the model hasn't done, and name them. Workers share several batches."""
    # Batches are cut from done runs too, so that every worker cuts the same ones.
    batches = {batch[0].key: batch for batch in in_batches(asked)}
    if len(batches) <= 1:
        return _diagnose_batch(store, rig, model, asked)
    waiting = set(store.database.read(lambda tx: diagnoses.pending(tx, asked, model.name)))
    keys = [key for key, batch in batches.items() if waiting.intersection(batch)]
    done: list[str] = []
    with closing(claim_each(store.database, keys, lambda key: True)) as claims:
        for key in claims:
            store.progress("Diagnosing", min(len(done) / len(waiting), 0.99))
            done += _diagnose_batch(store, rig, model, batches[key])
    if keys:
        store.progress("Diagnosing", 1)
    return done


def _diagnose_batch(store: Store, rig: Rig, model: StoredModel, batch: list[RigRun]) -> list[str]:
    """It is done anew where another command removes some of the runs meanwhile, or does some."""

    def read(tx: Transaction) -> tuple[list[RigRun], Moments, Archive] | None:
        # Under the rig's lock, since a reader would otherwise see a run half removed.
        _lock_unchanged(tx, rig)
        if waiting := diagnoses.pending(tx, batch, model.name):
            return waiting, tensors.read_moments(tx, rig, waiting), load_model(tx, model)
        return None

    def write_back(waiting: list[RigRun], said: RigDiagnosis, tx: Transaction) -> bool:
        _lock_unchanged(tx, rig)
        require_model(tx, rig, model.name)
        if diagnoses.pending(tx, waiting, model.name) != waiting:
            return False
        diagnoses.store_diagnosis(tx, rig, waiting, model, said)
        return True

    while found := store.database.read_with_locks(read):
        waiting, moments, archive = found
        if store.database.write(
            partial(write_back, waiting, diagnosis.diagnose(archive.model, moments))
        ):
            return [run.name for run in waiting]
    return []


def _lock_unchanged(tx: Transaction, rig: Rig) -> None:
    if not rigs.lock_rig(tx, rig.name).layout.matches(rig.layout):
        raise ConflictError(f"The rig '{rig.name}' changed meanwhile. Repeat the command.")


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
