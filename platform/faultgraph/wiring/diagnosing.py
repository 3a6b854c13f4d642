"""Neo4j to tensors, tensors to a diagnosis, and the diagnosis back to Neo4j."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.graphs import Graphs
from faultgraph.wiring.importing import Importing, Paths, RunOptions
from faultgraph.wiring.models import Models
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError

if TYPE_CHECKING:
    from faultgraph_models.wiring.tn_gtn import TnGtn

# How many other airframes are searched for a tester channel that keeps failing.
_AIRFRAMES = 4


class Diagnosing(Importing, Models, Graphs):
    def diagnose(
        self, aircraft: str, paths: Paths = (), options: RunOptions | None = None
    ) -> pd.DataFrame:
        """Store and diagnose these files or, with none, all the aircraft's runs. Summarise them."""
        asked = self.add(aircraft, paths, options) if paths else self.stored_runs(aircraft)
        self.diagnose_runs(asked)
        return self.summaries(asked)

    def diagnose_runs(self, asked: Sequence[Run]) -> list[Run]:
        """Diagnose those that the current model hasn't, and return the ones that this call did.

        Each run is written back whole as it is done, so an interrupted batch resumes.
        """
        current = self.current_model()
        pending = {r.key: r for r in asked if not (current and self._is_done(r.key, current.key))}
        if not pending:
            return []
        stored, model = self._load_current()
        done = []
        claims = claim_each(
            self._database, list(pending), lambda k: not self._is_done(k, stored.key)
        )
        with closing(claims):
            for run_key in claims:
                self._diagnose_run(pending[run_key], model, stored.key)
                done.append(pending[run_key])
                self._progress(f"Diagnosed run {done[-1]}: {len(done)} of {len(pending)}")
        return done

    def _is_done(self, run_key: str, model_key: str) -> bool:
        return self._database.read(lambda tx: diagnoses.is_diagnosed(tx, run_key, model_key))

    def _diagnose_run(self, run: Run, model: "TnGtn", model_key: str) -> None:
        from faultgraph_models.wiring.diagnosis import diagnose

        def failures_elsewhere(tx: Transaction) -> list[list[int]]:
            others = runs.other_airframes(tx, run, _AIRFRAMES)
            return [runs.read_discontinuous(tx, other) for other in others]

        revision = self._revision(run.aircraft, run.revision)
        diagnosis = diagnose(model, self.hetero_data(run), self._database.read(failures_elsewhere))

        def write_back(tx: Transaction) -> None:
            lock_aircraft(tx, run.aircraft)
            if diagnoses.is_diagnosed(tx, run.key, model_key):
                return
            unchanged = runs.get_run(tx, run.key) == run
            if not (
                unchanged and diagnoses.write_diagnosis(tx, revision, run.key, model_key, diagnosis)
            ):
                raise ConflictError(
                    f"{run} or the model was replaced or removed meanwhile. Repeat the command."
                )

        self._database.write(write_back)
