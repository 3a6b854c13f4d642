"""Rebuild the shipped wiring starter model: `python -m faultgraph.starter`."""

import json
from collections.abc import Iterator

from faultgraph.cli.console import TerminalProgress, say
from faultgraph_ingestion.wiring.simulator.run import simulate_fleet
from faultgraph_models.wiring.learning import evaluation, training
from faultgraph_models.wiring.learning.networks import Examples
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import STARTER_FILE
from faultgraph_schema.progress import Progress

_TRAINING_AIRCRAFT, _HELD_OUT_AIRCRAFT, _RUNS_EACH = 240, 40, 3
# So that the largest aircraft don't drown the rest.
_MOST_EXAMPLES_A_RUN = 300


def _fleet(aircraft: int, seed: int, progress: Progress) -> Iterator[training.LabelledRun]:
    for number, (topology, runs) in enumerate(simulate_fleet(aircraft, _RUNS_EACH, seed), 1):
        for run in runs:
            graph = RunGraph(topology, run.readings, run.results().labels)
            yield training.labelled_run(graph, str(number), str(number), _MOST_EXAMPLES_A_RUN)
        progress(f"Simulating {aircraft} aircraft", number / aircraft)


def rebuild() -> None:
    progress = TerminalProgress()
    seen = Examples.joined([run.examples for run in _fleet(_TRAINING_AIRCRAFT, 0, progress)])
    unseen = list(_fleet(_HELD_OUT_AIRCRAFT, 1, progress))
    progress("Training")
    model, held_out = training.train_from_scratch(seen, unseen)
    record = evaluation.report(evaluation.judge_runs(held_out, unseen, progress=progress))
    STARTER_FILE.write_bytes(model.to_bytes())
    STARTER_FILE.with_suffix(".json").write_text(json.dumps(record) + "\n", encoding="utf-8")
    say(f"Wrote {STARTER_FILE}. Mean F1 on held-out simulated aircraft: {record['mean_f1']:.3f}")


if __name__ == "__main__":
    rebuild()
