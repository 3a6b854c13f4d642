"""Diagnosis from the files that engineers have: a real harness, and a tester's own forms."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.scratch import scratch_workspace
from faultgraph import RunOptions, Workspace
from faultgraph_models.metrics import class_scores
from faultgraph_schema.wiring.classes import FAULTS

BEETLE_RUNS = 20


def beetle(workspace: Workspace, data: Path) -> pd.DataFrame:
    """Faults are simulated on the real topology, and the starter model diagnoses them."""
    wiring, folder = workspace.wiring, workspace.folder / "beetle"
    wiring.load("beetle", next((data / "harnesses" / "beetle-kbl").glob("*tab016120*")))
    files = wiring.simulate(folder, aircraft="beetle", runs=BEETLE_RUNS + 1)[:-1]
    runs = wiring.add("beetle", files)
    wiring.diagnose_runs(runs)
    nodes = pd.concat(
        wiring.nodes(run).merge(pd.read_csv(file, dtype=str)[["node", "label"]], on="node")
        for run, file in zip(runs, files, strict=True)
    )
    return class_scores(nodes["label"], nodes["diagnosis"], FAULTS)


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


def same_classes(workspace: Workspace, data: Path) -> float:
    """The share of wires whose two ends get the same classes from both sets of files."""
    wiring, folder = workspace.wiring, data / "wiring" / "wired"
    nodes = rewrite(folder, workspace.folder / "rewritten")
    for name, topology, results in (
        ("tidy", folder / "aircraft", folder / "run5.csv"),
        ("rewritten", workspace.folder / "rewritten", workspace.folder / "run5.log"),
    ):
        wiring.load(name, topology)
        wiring.diagnose(name, results, RunOptions(name="run5"))
        diagnosed = wiring.nodes(wiring.run(name, "run5")).rename(columns={"diagnosis": name})
        nodes = nodes.merge(diagnosed[["plug", "pin", name]], on=["plug", "pin"], how="left")
    return (nodes["tidy"] == nodes["rewritten"]).groupby(nodes["wire"]).all().mean()


def main(data: Path) -> None:
    with scratch_workspace() as workspace:
        scores = beetle(workspace, data)
        print(f"Starter model, {BEETLE_RUNS} simulated runs of the Beetle's main harness")
        print(scores.round(3).to_string())
        print(
            f"Mean F1 over the faults that occur: {scores['f1'][scores['support'] > 0].mean():.3f}"
        )
        print(f"Wires with the same classes after rewriting: {same_classes(workspace, data):.2%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
