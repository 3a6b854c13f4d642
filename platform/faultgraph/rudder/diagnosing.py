"""Diagnosing runs with a rig's current model, and writing the answers back."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, cast

import pandas as pd

from faultgraph.rudder.batches import in_batches
from faultgraph.rudder.importing import Importing, Paths
from faultgraph.rudder.models import require_model
from faultgraph_cypher import model_store
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.rudder import diagnoses, links, rigs, runs, tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_ingestion.rudder.recordings import RigFile
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.rudder.moments import MetaPaths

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
    names = [f"p_{label}" for label in classes]
    spread = pd.DataFrame(moments["probabilities"].tolist(), moments.index, names)
    return moments.drop(columns="probabilities").join(spread)


class Diagnosing(Importing):
    def diagnose(
        self, rig: str, files: Paths = (), *, name: str | None = None, replace: bool = False
    ) -> Diagnosed:
        """Store the files and diagnose their runs; with no file, every run that still needs it."""
        found = self._rig(rig)
        model = self._database.read(lambda tx: require_model(tx, found, None))
        read = self._add(rig, files, name, replace)[0] if files else []
        if read:
            names = [recording.name for file in read for recording in file.recordings]
            asked = self._database.read(lambda tx: runs.require_runs(tx, found, names))
        else:
            asked = self._stored_runs(found)
        new = self._diagnose_pending(found, model, asked)
        table = self._database.read(lambda tx: views.read_verdicts(tx, asked, model.name))
        return Diagnosed(model.name, table, new, lambda: self._input_rows(model, asked, read))

    def _diagnose_pending(self, rig: Rig, model: StoredModel, asked: list[Run]) -> list[str]:
        def pending(among: list[Run]) -> list[Run]:
            return self._database.read(
                lambda tx: diagnoses.pending(tx, runs.still_stored(tx, rig, among), model.name)
            )

        @cache
        def load() -> "RigModel":
            from faultgraph_models.rudder.archive import from_bytes

            return from_bytes(
                self._database.read(lambda tx: model_store.read_weights(tx, model.key))
            )

        # Batches are cut from done runs too, so that every worker cuts the same ones.
        waiting = set(pending(asked))
        batches = {b[0].key: b for b in in_batches(asked) if waiting.intersection(b)}
        claims = claim_each(self._database, list(batches), lambda key: bool(pending(batches[key])))
        done: list[str] = []
        with closing(cast(Any, claims)):
            for key in claims:
                self._progress("Diagnosing", min(len(done) / len(waiting), 0.99))
                done += self._diagnose_batch(rig, model, load(), pending(batches[key]))
        if batches:
            self._progress("Diagnosing", 1)
        return done

    def _diagnose_batch(
        self, rig: Rig, stored: StoredModel, model: "RigModel", batch: list[Run]
    ) -> list[str]:
        from faultgraph_models.rudder.diagnosis import diagnose

        if not batch:
            return []
        moments = self._database.read(lambda tx: tensors.read_moments(tx, rig, batch))
        edges = model.linker.edges(model.scaler.features(moments), moments.position)

        def lock(tx: Transaction) -> None:
            rigs.lock_rig(tx, rig.name)
            require_model(tx, rig, stored.name)
            if runs.still_stored(tx, rig, batch) != batch:
                raise ConflictError("A run was changed while it was diagnosed. Repeat the command.")

        def link(tx: Transaction) -> MetaPaths:
            lock(tx)
            links.store_links(tx, rig, batch, stored.name, model.linker.window, edges)
            return tensors.read_meta_paths(tx, rig, batch, stored.name, model.linker.window)

        diagnosis = diagnose(model, moments, self._database.write(link))

        def write_back(tx: Transaction) -> list[Run]:
            lock(tx)
            left = diagnoses.pending(tx, batch, stored.name)
            if left == batch:
                diagnoses.store_diagnosis(tx, rig, batch, stored, diagnosis)
            return left

        left = self._database.write(write_back)
        if left != batch:  # another command, given other files, did some of them first
            return self._diagnose_batch(rig, stored, model, left)
        return [run.name for run in batch]

    def _input_rows(
        self, model: StoredModel, asked: list[Run], read: list[RigFile]
    ) -> pd.DataFrame:
        table = self._database.read(lambda tx: views.read_diagnosed_moments(tx, asked, model.name))
        if read:
            # These files may order their rows otherwise than those that the runs first came in.
            source = {run.name: n for n, file in enumerate(read) for run in file.recordings}
            table["rows"] = [rows for file in read for run in file.recordings for rows in run.rows]
        else:
            files = list(dict.fromkeys(run.file for run in asked))
            source = {run.name: files.index(run.file) for run in asked}
        table = with_probabilities(table, model.details["classes"])
        table = table.assign(drivers=table["drivers"].map(", ".join), model=model.name)
        table = table.explode("rows").rename(columns={"rows": "row"}).astype({"row": int})
        table = table.assign(source=table["run"].map(source)).sort_values(["source", "row"])
        rest = table.columns.difference([*_FIRST_COLUMNS, "source"], sort=False)
        return table[[*_FIRST_COLUMNS, *rest]].reset_index(drop=True)
