"""Diagnosis from the files that engineers have: a real harness, and a tester's own forms."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.wiring_graphs import graph_of, graph_of_log
from benchmarks.wiring_truth import labelled
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.simulator.conditions import WAYS_OF_TESTING, RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.metrics import class_scores
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.wiring.classes import FAULTS

BEETLE_RUNS = 20


def beetle(data: Path) -> pd.DataFrame:
    """Faults are simulated on the real topology, and the starter model diagnoses them."""
    topology, _ = read_topology([next((data / "harnesses" / "beetle-kbl").glob("*tab016120*"))])
    f1 = {}
    for way in WAYS_OF_TESTING:
        rng, conditions = np.random.default_rng(0), RunConditions().tested(way)
        runs = (simulate_run(topology, conditions, rng) for _ in range(BEETLE_RUNS))
        nodes = pd.concat(
            labelled(diagnose(TnGtn.starter(), graph_of(topology, run.readings)), run.nodes)
            for run in runs
        )
        scores = class_scores(nodes["label"], nodes["said"], FAULTS).query("support > 0")
        f1[way] = {**scores["f1"], "mean": scores["f1"].mean()}
    return pd.DataFrame(f1)


def rewrite(folder: Path, into: Path) -> pd.DataFrame:
    """Write the aircraft as a from-to list and a hook-up by pin, and run 5 as a tester's log."""
    nodes = pd.read_csv(folder / "aircraft" / "nodes.csv", dtype=str)
    run = pd.read_csv(folder / "run5.csv", dtype=str, keep_default_na=False)
    run.columns = ["node", "resistance", "insulation", "retest"]
    nodes = nodes.merge(run, on="node").assign(point=nodes["plug"] + "-" + nodes["pin"])
    ends = nodes.groupby("wire")
    wires = ends.nth(0).merge(ends.nth(1), on="wire", suffixes=("", "_far"))

    into.mkdir()
    listed = wires[["wire", "point", "point_far"]].set_axis(["Wire", "From", "To"], axis=1)
    listed.to_csv(into / "wire-list.csv", index=False)
    hook_up = nodes[["equipment", "plug", "pin"]].set_axis(["ZIF", "Plug", "Pin"], axis=1)
    hook_up.to_csv(into / "hook-up.csv", index=False)
    (into / "plugs.csv").write_bytes((folder / "aircraft" / "plugs.csv").read_bytes())

    ohms = pd.to_numeric(wires["resistance"], errors="coerce").fillna(np.inf)
    continuity = pd.DataFrame(
        {
            "FROM_TP": wires["point"],
            "TO_TP": wires["point_far"],
            "MIN": "NA",
            "MAX": 2,
            "MEAS": wires["resistance"].replace("OL", "9.9E+37"),
            "UNITS": "Ohms",
            "STATUS": np.where(ohms <= 2, "P", "F"),
            "RETEST": wires["retest"],
        }
    )
    megohms = nodes["insulation"].str.lstrip(">").astype(float)
    insulation = pd.DataFrame(
        {
            "FROM_TP": nodes["point"],
            "MIN": 100,
            "MAX": "NA",
            "MEAS": nodes["insulation"],
            "UNITS": "MOhms",
            "STATUS": np.where(megohms >= 100, "P", "F"),
        }
    )
    log = pd.concat([continuity, insulation]).to_csv(index=False, lineterminator="\n")
    into.with_name("run5.log").write_text(f"Sequence: H-204\nDUT SN: 0017\n\n{log}")
    return nodes


def same_classes(data: Path, scratch: Path) -> float:
    """The share of wires whose two ends get the same classes from both sets of files."""
    folder = data / "wiring" / "wired"
    nodes = rewrite(folder, scratch / "rewritten")
    for name, design, log in (
        ("tidy", folder / "aircraft", folder / "run5.csv"),
        ("rewritten", scratch / "rewritten", scratch / "run5.log"),
    ):
        topology, _ = read_topology([design])
        diagnosed = diagnose(TnGtn.starter(), graph_of_log(topology, log)).nodes
        diagnosed = diagnosed.merge(topology.nodes, on="node").rename(columns={"label": name})
        nodes = nodes.merge(diagnosed[["plug", "pin", name]], on=["plug", "pin"], how="left")
    return (nodes["tidy"] == nodes["rewritten"]).groupby(nodes["wire"]).all().mean()


def main(data: Path) -> None:
    print(f"F1 of the starter, {BEETLE_RUNS} simulated runs of the Beetle's main harness")
    print(beetle(data).round(3).to_string())
    with tempfile.TemporaryDirectory() as scratch:
        same = same_classes(data, Path(scratch))
    print(f"Wires with the same classes after rewriting: {same:.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
