"""Rebuild the shipped wiring starter model: `python -m faultgraph.starter`."""

import json
from collections.abc import Iterator

from faultgraph.cli.console import TerminalProgress, say
from faultgraph_ingestion.wiring.simulator.run import simulate_fleet
from faultgraph_models.wiring.learning import evaluation, training
from faultgraph_models.wiring.learning.tensors import Examples, hetero_data
from faultgraph_models.wiring.learning.weighing import WEIGHTS
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import CIRCUIT_ALONE, STARTER_FILE
from faultgraph_schema.progress import Progress

_TRAINING_AIRCRAFT, _HELD_OUT_AIRCRAFT, _RUNS_EACH = 240, 40, 3
_BAD_DAYS = 0.3
# By whether a design has wires. Simulated labels tell the network nothing of a real line, so where
# the circuit has wires to go by, it decides alone until the line's own labels show better.
_WEIGHTS = {True: [CIRCUIT_ALONE], False: [one for one in WEIGHTS if one.overrules_above == 1]}
# So that the largest aircraft don't drown the rest.
_MOST_EXAMPLES_A_RUN = 300


def _fleet(aircraft: int, seed: int, progress: Progress) -> Iterator[training.LabelledRun]:
    for number, (topology, runs) in enumerate(
        simulate_fleet(aircraft, _RUNS_EACH, seed, _BAD_DAYS), 1
    ):
        for run in runs:
            graph = hetero_data(RunGraph(topology, run.readings, run.results().labels))
            yield training.labelled_run(graph, str(number), str(number), _MOST_EXAMPLES_A_RUN)
        progress(f"Simulating {aircraft} aircraft", number / aircraft)


def rebuild() -> None:
    progress = TerminalProgress()
    seen = Examples.joined([run.examples for run in _fleet(_TRAINING_AIRCRAFT, 0, progress)])
    unseen = list(_fleet(_HELD_OUT_AIRCRAFT, 1, progress))
    progress("Training")
    model, held_out = training.train_from_scratch(seen, unseen)
    scored = evaluation.judge_runs(
        held_out, unseen, most_runs=len(unseen), among=_WEIGHTS, progress=progress
    )
    model, record = model.with_network_weights(scored.weights), evaluation.report(scored)
    STARTER_FILE.write_bytes(model.to_bytes())
    STARTER_FILE.with_suffix(".json").write_text(json.dumps(record) + "\n", encoding="utf-8")
    say(f"Wrote {STARTER_FILE}. Mean F1 on held-out simulated aircraft: {record['mean_f1']:.3f}")


if __name__ == "__main__":
    rebuild()
