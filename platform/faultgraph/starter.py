"""Rebuild the shipped wiring starter model: `python -m faultgraph.starter`."""

import json
import tempfile
from pathlib import Path

from faultgraph.cli.console import TerminalProgress, say
from faultgraph.wiring.api import Wiring
from faultgraph.wiring.importing import store_simulated
from faultgraph.workspace import cache_folder
from faultgraph_cypher.database import Database
from faultgraph_cypher.server.private import PrivateServer
from faultgraph_ingestion.wiring.simulator.fleet import simulate_fleet
from faultgraph_models.wiring import evaluation, training
from faultgraph_models.wiring.tn_gtn import STARTER_FILE

_TRAINING_AIRCRAFT, _HELD_OUT_AIRCRAFT, _RUNS_EACH = 220, 40, 4


class _Rehearsal(Wiring):
    """Simulated runs take the same way through Neo4j as users' runs do."""

    def fleet(self, aircraft: int, seed: int) -> list[training.LabelledRun]:
        labelled = []
        for number, (topology, runs) in enumerate(simulate_fleet(aircraft, _RUNS_EACH, seed), 1):
            named = {f"run{count}": run.results() for count, run in enumerate(runs)}
            for run in store_simulated(self, f"{seed}-{number}", topology, named):
                labelled.append(training.labelled_run(self.hetero_data(run), run.key, run.aircraft))
            self.progress(f"Simulating {aircraft} aircraft", number / aircraft)
        return labelled


def rebuild() -> None:
    progress = TerminalProgress()
    with tempfile.TemporaryDirectory() as folder:
        server = PrivateServer(Path(folder), cache_folder(), progress)
        database = Database(server.start)
        try:
            rehearsal = _Rehearsal(database, progress)
            seen = rehearsal.fleet(_TRAINING_AIRCRAFT, seed=0)
            unseen = rehearsal.fleet(_HELD_OUT_AIRCRAFT, seed=1)
        finally:
            database.close()
            server.stop()
    progress("Training")
    model, held_out = training.train_from_scratch(seen, unseen)
    record = evaluation.report(held_out, unseen)
    STARTER_FILE.write_bytes(model.to_bytes())
    STARTER_FILE.with_suffix(".json").write_text(json.dumps(record) + "\n", encoding="utf-8")
    say(f"Wrote {STARTER_FILE}. Mean F1 on held-out simulated aircraft: {record['mean_f1']:.3f}")


if __name__ == "__main__":
    rebuild()
