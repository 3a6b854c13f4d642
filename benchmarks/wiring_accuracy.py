"""Wiring accuracy on run 5 of two aircraft that fail as the paper says, and what each part adds."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import wiring_truth as truth
from benchmarks.wiring_graphs import graph_of_log
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.learning import evaluation, training
from faultgraph_models.wiring.learning.tensors import Examples, examples_of, hetero_data
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import nets
from faultgraph_schema.wiring.classes import CROSSED_PINS, FAULTS
from faultgraph_schema.wiring.tables import Topology

SEEDS = range(3)


def read_causes(file: Path, topology: Topology) -> pd.DataFrame:
    """With a crossing's plug and pins as its nodes."""
    node = topology.nodes.set_index(["plug", "pin"])["node"]
    causes = pd.read_csv(file).assign(kind="", visible=True)
    crossed = causes["label"] == CROSSED_PINS
    causes.loc[crossed, "where"] = [
        " ".join(node[plug, pin] for pin in pins)
        for plug, *pins in causes.loc[crossed, "where"].str.split()
    ]
    return causes


def measure(folder: Path) -> dict[str, dict[str, float]]:
    topology, _ = read_topology([folder / "aircraft"])
    graph = graph_of_log(topology, folder / "run5.csv")
    nodes = pd.read_csv(folder / "truth" / "run5-nodes.csv")
    causes = read_causes(folder / "truth" / "run5-causes.csv", topology)
    labels = nodes.set_index("node")["label"][graph.aircraft.node_names[graph.failed]]

    def of_network(scores: np.ndarray) -> float:
        return truth.mean_f1(labels, np.array(FAULTS)[scores.argmax(1)])

    def scored(model: TnGtn, method: str = "both") -> dict[str, float]:
        diagnosis = diagnose(model, graph, method)
        matches = truth.matched(diagnosis.findings, causes, nets(topology).to_dict())
        return truth.node_figures(truth.labelled(diagnosis, nodes)) | truth.finding_figures(
            *matches
        )

    def trained(runs: list[training.LabelledRun], seed: int) -> dict[str, float]:
        model, _ = evaluation.learn(runs, seed=seed)
        ann = training.fit_baseline(Examples.joined([run.examples for run in runs]), seed)
        return scored(model) | {
            "mean F1, TN-GTN alone": of_network(model.probabilities(graph)),
            "mean F1, ANN": of_network(ann.logits(examples_of(hetero_data(graph), graph.failed))),
        }

    def over_seeds(rows: list[dict[str, float]]) -> dict[str, float]:
        f1 = [row["mean F1"] for row in rows]
        return rows[0] | {"mean F1, least seed": min(f1), "mean F1, best seed": max(f1)}

    def a_fifth(seed: int) -> list[training.LabelledRun]:
        partly = graph_of_log(topology, files[0])
        partly.y[np.random.default_rng(seed).random(len(graph.y)) > 0.2] = -1
        return [training.labelled_run(hetero_data(partly), "run1", "run1")]

    files = sorted(folder.glob("run*-confirmed.csv"))
    confirmed = [graph_of_log(topology, file) for file in files]
    four = [
        training.labelled_run(hetero_data(one), str(n), str(n)) for n, one in enumerate(confirmed)
    ]
    starter = TnGtn.starter()
    return {
        "circuit alone": scored(starter, "circuit"),
        "starter": scored(starter)
        | {"mean F1, TN-GTN alone": of_network(starter.probabilities(graph))},
        "20% of a run": over_seeds([trained(a_fifth(seed), seed) for seed in SEEDS]),
        "4 runs": over_seeds([trained(four, seed) for seed in SEEDS]),
    }


def main(data: Path) -> None:
    for aircraft in ("paper", "wired"):
        figures = pd.DataFrame(measure(data / "wiring" / aircraft)).astype(float)
        print(f"\n{aircraft} (simulated), seed 0 unless said\n{figures.round(4).to_string()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
