"""Accuracy on the real rigs and the simulated rudder, with the same settings for every rig.

python -m benchmarks.rudder_accuracy DATA [real | simulated | unfamiliar | seeds | ablations]...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import TASKS, simulated
from faultgraph_models.rudder import folds
from faultgraph_models.rudder.ablations import ablate
from faultgraph_models.rudder.evaluation import evaluate
from faultgraph_models.rudder.training import train
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import LDA, Settings


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


def real(data: Path, seed: int = 0) -> None:
    rows = {}
    for task in TASKS:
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
    for seed in (1, 2):
        real(data, seed)


def rudder(data: Path) -> None:
    moments = simulated()
    scores = evaluate(moments, folds.honest_folds(moments, 5, 0), Settings())
    show(f"Simulated rudder, holding out {scores.held_out}", scores.summary.set_index("model"))
    print(f"Calibration error {scores.calibration_error:.3f}.", *scores.notes, flush=True)


def ablations(data: Path) -> None:
    moments = simulated(runs=100)
    table = ablate(moments, folds.honest_folds(moments, 2, 0), Settings())
    show("Simulated rudder, 10,000 moments in two folds of whole units: one network", table)


def left_out(moments: Moments, is_test: np.ndarray) -> pd.DataFrame:
    """Each fault in turn is kept out of training. The limit for 5% is set on known test moments."""
    rows = {}
    for fault in sorted(set(moments.labels) - {moments.layout.healthy}):
        is_new = moments.labels == fault
        # Every kind of model judges familiarity alike, so the quickest stands for all.
        model = train(moments.take(~is_test & ~is_new), Settings(LDA))
        known, new = (model.predict(moments.take(rows)) for rows in (is_test & ~is_new, is_new))
        rows[fault] = {
            "marked at 5% false marks": np.mean(new.novelty > np.quantile(known.novelty, 0.95)),
            "marked by default": new.unfamiliar.mean(),
            "false marks by default": known.unfamiliar.mean(),
        }
    return pd.DataFrame(rows).T


def unfamiliar(data: Path) -> None:
    moments = simulated()
    by_fault = left_out(moments, folds.honest_folds(moments, 5, 0).fold == 0)
    show("Simulated rudder: a fault left out of training", by_fault)
    means = {"simulated rudder": by_fault.mean()}
    for task in TASKS:
        moments, fold = task.read(data)
        means[f"{task.rig}, {task.label}"] = left_out(moments, fold == 0).mean()
    show("A fault left out of training, mean over the faults", pd.DataFrame(means).T)


PARTS = {
    "real": real,
    "simulated": rudder,
    "unfamiliar": unfamiliar,
    "ablations": ablations,
    "seeds": seeds,
}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
