"""What is stored: rigs and their runs."""

import pandas as pd

from faultgraph_cypher import model_store
from faultgraph_cypher.database import Database, Transaction
from faultgraph_cypher.rudder import rigs, runs, tensors, views
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.limits import MAX_TRAINING_MOMENTS
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.rig import Layout, RigDescription
from faultgraph_schema.rudder.verdicts import colours


def verdicts(tx: Transaction, rig: Rig, stored: list[Run]) -> pd.DataFrame:
    current = model_store.current_model(tx, rig.key)
    return views.read_verdicts(tx, stored, current.name if current else None)


class Catalogue:
    def __init__(self, database: Database, progress: Progress = silent) -> None:
        self._database = database
        self._progress = progress

    def rigs(self) -> pd.DataFrame:
        """`rig`, `target`, `healthy`, `subsystems`, `runs`, `moments` and the current `model`."""
        return self._database.read(rigs.list_rigs)

    def description(self, rig: str) -> RigDescription:
        return self._rig(rig).description

    def layout(self, rig: str) -> Layout:
        """Each subsystem's parameters. They are known once the rig has a run."""
        return self._rig(rig).layout

    def runs(self, rig: str) -> pd.DataFrame:
        """A row for each run, oldest first, with its `verdict` where it has been diagnosed.

        `share` is of the moments in that state, `onset` is the moment at which it began, and
        `also` lists other sustained states. `unfamiliar`, `without_edge` and `with_gaps` are
        shares of the moments. `labels` come from the file and `confirmed` from people.
        """
        found = self._rig(rig)
        return self._database.read(lambda tx: verdicts(tx, found, runs.list_runs(tx, found)))

    def classes(self, rig: str) -> list[str]:
        """The healthy label, and then every other that a file, a person or a model has used."""
        found, table = self._rig(rig), self.runs(rig)
        models = self._database.read(lambda tx: model_store.list_models(tx, found.key))
        used = [*table["labels"], *table["confirmed"], *(m.details["classes"] for m in models)]
        healthy = found.description.healthy
        return [healthy, *sorted({label for labels in used for label in labels} - {healthy})]

    def colours(self, rig: str) -> dict[str, str]:
        """One colour-blind-safe colour for each class, and for `unfamiliar`."""
        classes = self.classes(rig)
        return colours(classes, classes[0])

    def _rig(self, name: str) -> Rig:
        return self._database.read(lambda tx: rigs.require_rig(tx, name))

    def _run(self, rig: str, name: str) -> tuple[Rig, Run]:
        found = self._rig(rig)
        return found, self._database.read(lambda tx: runs.require_run(tx, found, name))

    def _stored_runs(self, rig: Rig) -> list[Run]:
        return self._database.read(lambda tx: runs.list_runs(tx, rig))

    def _labelled(self, rig: str) -> tuple[Rig, list[Run], Moments]:
        found = self._rig(rig)

        def read(tx: Transaction) -> tuple[Rig, list[Run], Moments]:
            stored = runs.list_runs(tx, found)
            table = views.read_verdicts(tx, stored, None)
            known = {row.run for row in table.itertuples() if row.labels or row.confirmed}
            # By name, so that the order in which files were added doesn't change the model.
            stored = sorted((run for run in stored if run.name in known), key=lambda run: run.name)
            if not stored:
                raise NotFoundError(
                    f"No run of '{rig}' has a label. Add files with the column "
                    f"'{found.description.label}', or say what a run was with "
                    "`faultgraph rudder confirm`."
                )
            if sum(map(len, stored)) > MAX_TRAINING_MOMENTS:
                raise FaultgraphError(
                    f"The labelled runs hold over the limit of {MAX_TRAINING_MOMENTS:,} moments. "
                    "Remove some, or name a cycle column in rig.toml."
                )
            return found, stored, tensors.read_moments(tx, found, stored)

        return self._database.read(read)
