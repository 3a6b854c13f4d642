"""Accuracy on the real rigs and the simulated rudder, with the same settings for every rig.

python -m benchmarks.rudder_accuracy DATA [PART]...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import TASKS, Task, simulated
from faultgraph_models.rudder.health.familiarity import Familiarity
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.validation import folds
from faultgraph_models.rudder.validation.ablations import ablate
from faultgraph_models.rudder.validation.evaluation import evaluate
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import Settings


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}", flush=True)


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
    beside_baselines(moments, folds.honest_folds(moments, 5, 0))


def paper(data: Path) -> None:
    moments = simulated(moments=25)
    beside_baselines(moments, folds.at_random(moments, 10, 0))


def beside_baselines(moments: Moments, split: folds.Folds) -> None:
    scores = evaluate(moments, split, Settings())
    title = f"Simulated rudder, {len(moments):,} moments, holding out {scores.held_out}"
    show(title, scores.summary.set_index("model"))
    print(f"Calibration error {scores.calibration_error:.3f}.", *scores.notes, flush=True)


def ablations(data: Path) -> None:
    moments = simulated(moments=25)
    table = ablate(moments, folds.honest_folds(moments, 2, 0), Settings())
    show("Simulated rudder, 5,000 moments in two folds of whole units: one network", table)


def left_out(moments: Moments, fold: np.ndarray) -> pd.DataFrame:
    """Each fault in turn is kept out of every fold's training. Held-out moments are pooled."""
    rows = {}
    for fault in sorted(set(moments.labels) - {moments.layout.healthy}):
        is_new, novelty = moments.labels == fault, np.empty(len(moments))
        for number in np.unique(fold):
            known, shown = moments.take((fold != number) & ~is_new), moments.take(fold == number)
            novelty[fold == number] = novelty_of(shown, known)
        limit = np.quantile(novelty[~is_new], 0.95)
        rows[fault] = {
            "marked at 5% false marks": np.mean(novelty[is_new] > limit),
            "marked by default": np.mean(novelty[is_new] > 1),
            "false marks by default": np.mean(novelty[~is_new] > 1),
        }
    return pd.DataFrame(rows).T


def novelty_of(shown: Moments, known: Moments) -> np.ndarray:
    """As a trained model works it out. The classifiers play no part, so they aren't trained."""
    scaler, inner = Scaler.fit(known), folds.honest_folds(known, 4, 0)
    splits = [(np.flatnonzero(train), np.flatnonzero(test)) for train, test in inner.splits()]
    targets = pd.factorize(known.labels)[0]
    fitted = Familiarity.fit(scaler.standardise(known), scaler.features(known), targets, splits, 0)
    return fitted.novelty(scaler.standardise(shown), scaler.features(shown))


def unfamiliar(data: Path) -> None:
    moments = simulated(moments=25)
    by_fault = left_out(moments, folds.honest_folds(moments, 5, 0).fold)
    show("Simulated rudder, 5,000 moments: a fault left out of training", by_fault)
    means = {"simulated rudder": by_fault.mean()}
    for task in TASKS:
        means[f"{task.rig}, {task.label}"] = left_out(*task.read(data)).mean()
    show("A fault left out of training, mean over the faults", pd.DataFrame(means).T)


PARTS = {
    "real": real,
    "simulated": rudder,
    "paper": paper,
    "unfamiliar": unfamiliar,
    "ablations": ablations,
    "seeds": seeds,
}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
