"""Wiring accuracy on run 5 of two simulated aircraft from a simulator that isn't ours."""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.scratch import empty, scratch_workspace
from benchmarks.wiring_truth import score
from faultgraph import Workspace

SEEDS = range(5)


def measure(workspace: Workspace, folder: Path) -> dict[str, dict[str, float]]:
    wiring = workspace.wiring
    empty(workspace)
    wiring.load("aircraft", folder / "aircraft")
    (run,) = wiring.add("aircraft", folder / "run5.csv")

    def scored() -> dict[str, float]:
        wiring.diagnose_runs([run])
        return score(wiring, run, folder / "truth")

    def trained(seed: int) -> dict[str, float]:
        """As a user's first training: the new model must win its place from the starter."""
        wiring.use_model("starter-1")
        return {"made current": wiring.train(seed=seed).current, **scored()}

    def over_seeds(rows: list[dict[str, float]]) -> dict[str, float]:
        f1 = pd.Series([row["mean F1"] for row in rows])
        return rows[0] | {"mean F1, least seed": f1.min(), "mean F1, best seed": f1.max()}

    figures = {"starter": scored()}
    first = pd.read_csv(folder / "run1-confirmed.csv", dtype=str, keep_default_na=False)
    few = []
    for seed in SEEDS:
        file = workspace.folder / "few-labels.csv"
        kept = first["label"].sample(frac=0.2, random_state=seed)
        first.assign(label=kept).to_csv(file, index=False)
        (partly_confirmed,) = wiring.add("aircraft", file)
        few.append(trained(seed))
        wiring.remove_run(partly_confirmed)
    figures["20% of a run"] = over_seeds(few)
    wiring.add("aircraft", sorted(folder.glob("run*-confirmed.csv")))
    figures["4 runs"] = over_seeds([trained(seed) for seed in SEEDS])
    return figures


def main(data: Path) -> None:
    with scratch_workspace() as workspace:
        for aircraft in ("paper", "wired"):
            figures = pd.DataFrame(measure(workspace, data / "wiring" / aircraft)).astype(float)
            print(f"\n{aircraft} (simulated), seed 0 unless said\n{figures.round(4).to_string()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
