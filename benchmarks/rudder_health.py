"""What a rig's "healthy" is worth: with healthy runs alone, with a fault left out, and over time.

python -m benchmarks.rudder_health DATA [PART]...
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.rudder_rigs import TASKS, show, simulated
from faultgraph_models.rudder.diagnosis import verdicts
from faultgraph_models.rudder.health.evidence import offsets_of_run
from faultgraph_models.rudder.health.series import by_run
from faultgraph_models.rudder.health.trend import follow
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.training import train
from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import LDA, Settings

# The best of three plain detectors on the same folds, as the data's README gives it.
_BEST = {"fault": 0.54, "valve": 0.37, "accumulator": 0.19, "pump_leak": 1.0, "FDD": 0.74}


def is_healthy(moments: Moments) -> np.ndarray:
    return moments.labels == moments.layout.healthy


def called_healthy(model: RigModel, moments: Moments) -> np.ndarray:
    """Of each run."""
    return np.array([it.state == moments.layout.healthy for it in verdicts(model, moments)])


def sound_runs(moments: Moments) -> np.ndarray:
    return np.array([run.all() for run in by_run(is_healthy(moments), moments.starts)])


def healthy_only(data: Path) -> None:
    rows = {}
    for task in (task for task in TASKS if task.label in _BEST):
        moments, fold = task.read(data)
        healthy, sound = is_healthy(moments), sound_runs(moments)
        novelty, marked = np.empty(len(moments)), np.empty(len(moments), bool)
        cleared = np.empty(len(sound), bool)
        for number in np.unique(fold):
            model = train(moments.take((fold != number) & healthy), Settings()).model
            shown = moments.take(fold == number)
            prediction = model.predict(shown)
            novelty[fold == number] = prediction.novelty
            marked[fold == number] = prediction.states != moments.layout.healthy
            cleared[fold[moments.starts] == number] = called_healthy(model, shown)
        rows[f"{task.rig}, {task.label}"] = {
            "best plain": _BEST[task.label],
            "at 5% false marks": np.mean(novelty[~healthy] > np.quantile(novelty[healthy], 0.95)),
            "by default": marked[~healthy].mean(),
            "false marks": marked[healthy].mean(),
            "healthy runs cleared": cleared[sound].mean(),
            "faulty runs cleared": cleared[~sound].mean(),
        }
    table = pd.DataFrame(rows).T
    table.loc["mean"] = table.mean()
    show("Trained on healthy runs alone: the share of faulty moments that is marked", table)


def leaks(data: Path) -> None:
    """Trained on the hydraulic rig's cycles in which cooler, valve and pump are all sound."""
    moments, _ = next(task for task in TASKS if task.label == "pump_leak").read(data)
    table = pd.read_csv(data / "rigs" / "hydraulic" / "cycles.csv")
    steady = table.eval("cooler == 100 and unstable == 0 and valve == 100").to_numpy()
    sound = steady & is_healthy(moments)
    model = train(moments.take(sound), Settings()).model
    rows = {}
    for name, among in (("all else sound", steady), ("all", np.ones_like(steady))):
        said = [it.state for it in verdicts(model, moments.take(among & ~is_healthy(moments)))]
        rows[name] = pd.Series(said).value_counts()
    rows["sound, each held out"] = pd.Series(
        verdicts(train(moments.take(sound & ~its), Settings()).model, moments.take(its))[0].state
        for its in (moments.run == run for run in np.unique(moments.run[sound]))
    ).value_counts()
    show("Verdicts of the leaking runs, where healthy is 0", pd.DataFrame(rows).T.fillna(0))


def left_out(data: Path) -> None:
    """Each fault in turn is kept out of training. The quick discriminant classifies."""
    rudder = simulated(100, 20)
    rigs = {"simulated rudder": (rudder, honest_folds(rudder, 5, 0).fold)}
    rigs |= {f"{it.rig}, {it.label}": it.read(data) for it in TASKS if it.label != "state"}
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


def simulated_units(data: Path) -> None:
    """Forty new units make ten healthy runs each, and thirty make one run in each state."""
    steady, mixed = simulated(400, 20, 11, faults=False), simulated(300, 20, 12)
    known = simulated(100, 20)
    sound = sound_runs(known)[known.run]
    trainings = {
        "3 healthy runs": known.take(sound & (known.run < 30)),
        "10 healthy runs": known.take(sound),
        "50 labelled runs": simulated(50, 20),
        "100 labelled runs": known,
    }
    rows = {}
    for name, moments in trainings.items():
        model = train(moments, Settings()).model
        rows[name] = {
            "healthy runs cleared": called_healthy(model, steady).mean(),
            "faulty runs cleared": called_healthy(model, mixed)[~sound_runs(mixed)].mean(),
            "steady units ever warned": warned(model, steady),
        }
    show("Simulated rudders, by what was trained on", pd.DataFrame(rows).T)


def warned(model: RigModel, moments: Moments) -> float:
    health, units = model.health, []
    for unit in np.unique(moments.units):
        its = moments.take(moments.units == unit)
        parts = health.offsets(its), health.usable(its, health.sensors.outages(its))
        means = [
            offsets_of_run(health, *run)
            for run in zip(*(by_run(it, its.starts) for it in parts), strict=True)
        ]
        offsets, errors = (np.array([it[n] for it in means]) for n in ("offsets", "offset_errors"))
        units.append(any(outlook["warning"] for outlook in follow(health, offsets, errors)[0]))
    return float(np.mean(units))


PARTS = {"healthy": healthy_only, "leaks": leaks, "left-out": left_out, "units": simulated_units}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
