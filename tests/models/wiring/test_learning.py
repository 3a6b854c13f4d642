"""What a line's own labels teach must reach the default diagnosis."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.wiring_graphs import graph_of
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.learning import evaluation, training
from faultgraph_models.wiring.learning.tensors import hetero_data
from faultgraph_models.wiring.tn_gtn import TnGtn


@pytest.fixture(scope="module")
def line():
    """Three confirmed runs with worn probes, what was learned from them, and one run more."""
    rng = np.random.default_rng(0)
    topology = simulate_aircraft(AircraftLayout(2000), rng)
    day = replace(
        RunConditions(), tester_share=0, swapped_share=0, second_tries=0, worn_probes=0.03
    )
    *confirmed, last = (simulate_run(topology, day, rng) for _ in range(4))
    graphs = [graph_of(topology, run.readings, run.results().labels) for run in confirmed]
    runs = [training.labelled_run(hetero_data(g), str(n), str(n)) for n, g in enumerate(graphs)]
    return *evaluation.learn(runs, TnGtn.starter()), last, graph_of(topology, last.readings)


def test_the_default_diagnosis_gives_a_lone_reading_to_the_set_up_once_it_is_taught(line):
    model, scored, last, graph = line

    def called(model):
        nodes = diagnose(model, graph).nodes.merge(last.nodes, on="node", suffixes=("", "_true"))
        return (nodes["label"] == "Fault1").groupby(nodes["label_true"]).mean()

    before, after = called(TnGtn.starter()), called(model)
    assert before["Fault1"] < 0.1 and after["Fault1"] > 0.85 and after["Fault3"] < 0.05
    assert evaluation.objection(scored, []) is None


def test_the_report_says_what_was_learned_and_what_the_labels_gained(line):
    record = evaluation.report(line[1], "starter-1")
    means = record["mean_f1_by_model"]
    assert means["TN-GTN+circuit"] >= max(means["TN-GTN"], means["Circuit"]) - 0.01
    assert (
        "are now 'tester connection', where starter-1 said 'damaged wire'" in record["learned"][0]
    )
    none, _, every = record["gain"]
    assert none["labels"] == 0 and every["TN-GTN+circuit"] > none["TN-GTN+circuit"] + 0.2
