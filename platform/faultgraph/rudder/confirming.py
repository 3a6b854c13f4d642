"""Recording what a run really was."""

import pandas as pd

from faultgraph.rudder.catalogue import Catalogue
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.rudder import confirmations, rigs, runs
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.rig import check_name
from faultgraph_schema.rudder.verdicts import UNFAMILIAR


class Confirming(Catalogue):
    def confirm(
        self,
        rig: str,
        run: str,
        label: str,
        *,
        first: int | None = None,
        last: int | None = None,
        note: str = "",
    ) -> None:
        """Label a run, or its moments `first` to `last` (from 1), for the next training."""
        label, known = check_name(label, "A label"), self.classes(rig)
        if label.casefold() == UNFAMILIAR:
            raise FaultgraphError(f"'{UNFAMILIAR}' is the model's own word. Name what was found.")
        if label not in known:
            for other in known:
                if other.casefold() == label.casefold():
                    raise FaultgraphError(f"This rig writes that label '{other}', not '{label}'.")

        def record(tx: Transaction) -> None:
            stored = runs.require_run(tx, rigs.lock_rig(tx, rig), run)
            start, end = 1 if first is None else first, len(stored) if last is None else last
            if not 1 <= start <= end <= len(stored):
                raise FaultgraphError(
                    f"The run '{run}' has moments 1 to {len(stored)}, so {start} to {end} "
                    "isn't a stretch of it."
                )
            confirmations.confirm(tx, stored, label, int(start), int(end), note)

        self._database.write(record)
        if label not in known:
            self._progress(f"'{label}' is a new class for this rig.")

    def confirmations(self, rig: str, run: str | None = None) -> pd.DataFrame:
        """`run`, `label`, `first`, `last`, `note` and `confirmed`. Of two, the later one holds."""
        stored = self._stored_runs(self._rig(rig)) if run is None else [self._run(rig, run)[1]]
        return self._database.read(lambda tx: confirmations.list_confirmations(tx, stored))

    def withdraw(self, rig: str, run: str) -> int:
        """Remove a run's confirmations, and say how many there were."""
        return self._database.write(
            lambda tx: confirmations.withdraw(tx, runs.require_run(tx, rigs.lock_rig(tx, rig), run))
        )
