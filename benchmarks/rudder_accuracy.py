"""Accuracy on the real rigs and the simulated rudder, with the same settings for every rig.

python -m benchmarks.rudder_accuracy DATA [PART]...
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.rudder_rigs import TASKS, Task, show, simulated
from faultgraph_models.rudder.validation import folds
from faultgraph_models.rudder.validation.ablations import ablate
from faultgraph_models.rudder.validation.evaluation import evaluate
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import HGANN, Settings


def real(data: Path, seed: int = 0, tasks: tuple[Task, ...] = TASKS) -> None:
    rows = {}
    for task in tasks:
        moments, fold = task.read(data)
        split = folds.by_column(moments, fold, "the data's folds")
        scores = evaluate(moments, split, Settings(seed=seed), baselines={})
        f1 = scores.summary.set_index("model")["macro_f1"]
        rows[f"{task.rig}, {task.label}"] = {
            "best plain model": task.best,
            **f1,
            "calibration error": scores.calibration_error,
        }
        print(task.label, f1.round(4).to_dict(), *scores.notes[-2:], file=sys.stderr, flush=True)
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    show(f"Real rigs: macro-F1 of pooled held-out predictions, seed {seed}", table)


def seeds(data: Path) -> None:
    """On the row whose few long runs make it the least steady."""
    for seed in (1, 2):
        real(data, seed, tuple(task for task in TASKS if task.label == "accumulator"))


def rudder(data: Path) -> None:
    moments = simulated()
    beside_baselines(moments, folds.honest_folds(moments, 5, 0), Settings())


def paper(data: Path) -> None:
    """The paper's own model and random moments, in two folds where it has ten."""
    moments = simulated(100, 20)
    beside_baselines(moments, folds.at_random(moments, 2, 0), Settings(HGANN))


def beside_baselines(moments: Moments, split: folds.Folds, settings: Settings) -> None:
    scores = evaluate(moments, split, settings)
    title = f"Simulated rudder, {len(moments):,} moments, holding out {scores.held_out}"
    show(title, scores.summary.set_index("model"))
    print(f"Calibration error {scores.calibration_error:.3f}.", *scores.notes, flush=True)


def ablations(data: Path) -> None:
    moments = simulated(100, 20)
    table = ablate(moments, folds.honest_folds(moments, 2, 0), Settings())
    show("Simulated rudder, 2,000 moments in two folds of whole units: one network", table)


PARTS = {
    "real": real,
    "simulated": rudder,
    "paper": paper,
    "ablations": ablations,
    "seeds": seeds,
}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
