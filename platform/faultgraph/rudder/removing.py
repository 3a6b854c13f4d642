"""Removing runs, models and rigs."""

from functools import partial

from faultgraph.rudder.batches import in_batches
from faultgraph.rudder.catalogue import Catalogue
from faultgraph.rudder.models import require_model
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.rudder import links, rigs, runs
from faultgraph_cypher.rudder.runs import Run
from faultgraph_schema.errors import ConflictError


class Removing(Catalogue):
    """Large removals go a few runs at a time. One that is cut short is finished by repeating it."""

    def remove_run(self, rig: str, run: str) -> None:
        """With its diagnoses and confirmations. Models that learned from it stay."""
        self._database.write(
            lambda tx: runs.delete_run(tx, runs.require_run(tx, rigs.lock_rig(tx, rig), run))
        )

    def remove_model(self, rig: str, name: str) -> None:
        """With its windows, edges and diagnoses. Runs and confirmations stay."""

        def forget(batch: list[Run], tx: Transaction) -> str:
            found = rigs.lock_rig(tx, rig)
            model = require_model(tx, found, name)
            if model.current and len(model_store.list_models(tx, found.key)) > 1:
                raise ConflictError(f"{name} is the current model. Choose another one first.")
            for run in batch:
                links.forget_model(tx, run, name)
            return model.key

        def remove(tx: Transaction) -> None:
            model_store.delete_model(tx, forget(runs.list_runs(tx, rigs.lock_rig(tx, rig)), tx))

        for batch in in_batches(self._stored_runs(self._rig(rig))):
            self._database.write(partial(forget, batch))
        self._database.write(remove)

    def remove_rig(self, rig: str) -> None:
        """With all its runs, models and confirmations."""

        def remove_some(tx: Transaction) -> bool:
            found = rigs.lock_rig(tx, rig)
            if stored := runs.list_runs(tx, found):
                for run in in_batches(stored)[0]:
                    runs.delete_run(tx, run)
                return True
            for model in model_store.list_models(tx, found.key):
                model_store.delete_model(tx, model.key)
            rigs.delete_rig(tx, found)
            return False

        while self._database.write(remove_some):
            pass
