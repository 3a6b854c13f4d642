"""What the workspace holds of aircraft, runs and models. The other workflows build on this."""

from functools import lru_cache

import pandas as pd

from faultgraph_cypher import model_store
from faultgraph_cypher.database import Database, Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.progress import Progress
from faultgraph_schema.wiring.tables import Topology

MODEL_SCOPE = "wiring"

_COUNTS = [
    "passed",
    "inconclusive",
    "pseudo_nodes",
    "real_nodes",
    "pseudo_findings",
    "real_findings",
]


class Catalogue:
    def __init__(self, database: Database, progress: Progress) -> None:
        self._database, self._progress = database, progress
        # A revision never changes, and its key holds a digest of its content.
        self._topology = lru_cache(maxsize=4)(self._read_topology)

    def aircraft(self) -> pd.DataFrame:
        """Each aircraft, with the size of its latest revision."""
        return self._database.read(aircraft_store.list_aircraft)

    def topology(self, aircraft: str, revision: int | None = None) -> Topology:
        """The tables of that revision, or of the latest."""
        return self._topology(self._revision(aircraft, revision))

    def run(self, aircraft: str, name: str, serial: str | None = None) -> Run:
        return self._database.read(lambda tx: runs.find_run(tx, aircraft, name, serial))

    def stored_runs(self, aircraft: str | None = None) -> list[Run]:
        """An aircraft's runs, or all, oldest first."""
        if aircraft is not None:
            self._revision(aircraft)
        return self._database.read(lambda tx: runs.list_runs(tx, aircraft))

    def runs(self, aircraft: str | None = None) -> pd.DataFrame:
        """A row for each run, with the counts of its diagnosis if it has one."""
        return self.summaries(self.stored_runs(aircraft))

    def summaries(self, of: list[Run]) -> pd.DataFrame:
        rows = self._database.read(lambda tx: diagnoses.read_summaries(tx, [r.key for r in of]))
        return rows.astype(dict.fromkeys(_COUNTS, "Int64")).assign(
            tests=[", ".join(tests) for tests in rows["tests"]]
        )

    def remove_run(self, run: Run) -> None:
        """Remove a run with its diagnoses and confirmed causes."""

        def remove(tx: Transaction) -> None:
            aircraft_store.lock_aircraft(tx, run.aircraft)
            if later := runs.retests(tx, run):
                raise ConflictError(f"Remove the retests of {run} first: {later[0]}.")
            runs.delete_run(tx, run)

        self._database.write(remove)

    def remove_aircraft(self, aircraft: str) -> None:
        """Remove an aircraft and all its runs. Each run goes whole, one after another."""
        retests_first = sorted(self.stored_runs(aircraft), key=lambda run: run.retest_of is None)
        for done, run in enumerate(retests_first, 1):
            self.remove_run(run)
            self._progress("Removing runs", done / len(retests_first))

        def remove(tx: Transaction) -> None:
            aircraft_store.lock_aircraft(tx, aircraft)
            for added_meanwhile in runs.list_runs(tx, aircraft):
                runs.delete_run(tx, added_meanwhile)
            aircraft_store.delete_aircraft(tx, aircraft)

        self._database.write(remove)

    def current_model(self) -> model_store.StoredModel | None:
        """None until something has been diagnosed or trained, when the starter model is stored."""
        return self._database.read(lambda tx: model_store.current_model(tx, MODEL_SCOPE))

    def _revision(self, aircraft: str, number: int | None = None) -> Revision:
        return self._database.read(lambda tx: aircraft_store.find_revision(tx, aircraft, number))

    def _read_topology(self, revision: Revision) -> Topology:
        return self._database.read(lambda tx: aircraft_store.read_topology(tx, revision))
