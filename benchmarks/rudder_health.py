"""What a rig's "healthy" is worth: with healthy runs alone, and with a fault left out.

python -m benchmarks.rudder_health DATA [PART]...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import TASKS, show, simulated
from faultgraph_models.rudder.diagnosis import verdicts
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.training import train
from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_schema.rudder.moments import Moments, by_run
from faultgraph_schema.rudder.settings import LDA, Settings

_TASKS = [task for task in TASKS if task.label != "state"]


def is_healthy(moments: Moments) -> np.ndarray:
    return moments.labels == moments.layout.healthy


def called_healthy(model: RigModel, moments: Moments) -> np.ndarray:
    """Of each run."""
    return np.array([it.state == moments.layout.healthy for it in verdicts(model, moments)])


def sound_runs(moments: Moments) -> np.ndarray:
    return np.array([run.all() for run in by_run(is_healthy(moments), moments.starts)])


def healthy_only(data: Path) -> None:
    rows = {}
    for task in _TASKS:
        moments, fold = task.read(data)
        sound, fold_of_run = sound_runs(moments), fold[moments.starts]
        marked = np.empty(len(sound), bool)
        for number in np.unique(fold):
            model = train(moments.take((fold != number) & is_healthy(moments)), Settings()).model
            marked[fold_of_run == number] = ~called_healthy(model, moments.take(fold == number))
        rows[f"{task.rig}, {task.label}"] = {
            "faulty runs": (~sound).sum(),
            "caught": marked[~sound].mean(),
            "healthy runs": sound.sum(),
            "marked": marked[sound].mean(),
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    show("Trained on healthy runs alone: shares of held-out runs", table)


def left_out(data: Path) -> None:
    """Each fault in turn is kept out of training. The quick discriminant classifies."""
    rudder = simulated(100, 20)
    rigs = {"simulated rudder": (rudder, honest_folds(rudder, 5, 0).fold)}
    rigs |= {f"{it.rig}, {it.label}": it.read(data) for it in _TASKS}
    rows = {}
    for name, (moments, fold) in rigs.items():
        missed, cleared = [], []
        for turn, fault in enumerate(sorted(set(moments.labels) - {moments.layout.healthy})):
            its = np.isin(moments.run, moments.run[moments.labels == fault])
            held_out = fold == turn % 5
            model = train(moments.take(~its & ~held_out), Settings(LDA)).model
            missed.append(called_healthy(model, moments.take(its)).mean())
            sound = held_out & sound_runs(moments)[moments.run]
            cleared += called_healthy(model, moments.take(sound)).tolist()
        rows[name] = {"its runs cleared": np.mean(missed), "healthy runs cleared": np.mean(cleared)}
    show("A fault left out of training, mean over the faults", pd.DataFrame(rows).T)


PARTS = {"healthy": healthy_only, "left-out": left_out}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
