"""What a rig's "healthy" is worth: on every rig beside the plain method, and with a fault left out.

python -m benchmarks.rudder_health DATA [PART]...
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.covariance import LedoitWolf

from benchmarks.rudder_rigs import TASKS, read, show, simulated
from faultgraph_models.rudder.diagnosis import verdicts
from faultgraph_models.rudder.false_alarms import learn_healthy
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health import learning
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.training import train
from faultgraph_models.rudder.trend import History, summaries
from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_rules.rudder.states import states_by_label
from faultgraph_rules.rudder.verdicts import limit_for
from faultgraph_schema.rudder.moments import Moments, by_run
from faultgraph_schema.rudder.settings import FALSE_ALARMS, LDA, Settings

_TASKS = [task for task in TASKS if task.label != "state"]


@dataclass(frozen=True)
class Trial:
    """Healthy runs to learn from, and runs to judge, of which some are faulty and some sound."""

    rig: str
    healthy: Moments
    shown: Moments
    is_faulty: np.ndarray
    is_sound: np.ndarray


def is_healthy(moments: Moments) -> np.ndarray:
    return moments.labels == moments.layout.healthy


def called_healthy(model: RigModel, moments: Moments) -> np.ndarray:
    """Of each run."""
    return np.array([it.state == moments.layout.healthy for it in verdicts(model, moments)])


def sound_runs(moments: Moments) -> np.ndarray:
    return np.array([run.all() for run in by_run(is_healthy(moments), moments.starts)])


@cache
def seeded_faults(data: Path) -> list[Trial]:
    trials = []
    for task in _TASKS:
        moments, fold = task.read(data)
        for number in np.unique(fold):
            known, shown = (fold != number) & is_healthy(moments), moments.take(fold == number)
            sound = sound_runs(shown)
            trials.append(
                Trial(f"{task.rig}, {task.label}", moments.take(known), shown, ~sound, sound)
            )
    folder = data / "rigs" / "rotor"
    shown, runs = read(folder, "others.csv.gz")
    sound = np.array([run.name.startswith("healthy") for run in runs])
    return [*trials, Trial("rotor", read(folder, "healthy.csv.gz")[0], shown, ~sound, sound)]


def run_to_failure(data: Path) -> Iterator[Trial]:
    """A unit's last run is faulty, and the first quarter of its life is taken as sound."""
    bearings = [read(data / "rigs/bearings", f"{it}.csv.gz")[0] for it in ("failed", "others")]
    engines = read(data / "rigs/turbofan", "failed.csv.gz")[0]
    is_known = np.isin(engines.units, np.unique(engines.units)[:200])
    turbofans = [engines.take(is_known), engines.take(~is_known)]
    for rig, (known, shown) in {"bearings": bearings, "turbofans (simulated)": turbofans}.items():
        units = pd.Series(shown.units[shown.starts])
        age, life = units.groupby(units).cumcount() + 1, units.groupby(units).transform("size")
        is_last, is_early = (age == life).to_numpy(), (age <= life / 4).to_numpy()
        yield Trial(rig, known.take(known.labelled), shown, is_last, is_early)


def by_default(trial: Trial) -> np.ndarray:
    """The runs that have no all-clear, for their own readings or for their unit's."""
    health, repeats, *_ = learn_healthy(trial.healthy, Scaler.fit(trial.healthy), FALSE_ALARMS)
    shown, measured, refused = trial.shown, health.measure(trial.shown), []
    for rows in by_run(np.arange(len(shown)), shown.starts):
        observed, _ = health.observe(measured, rows)
        refused.append(states_by_label(observed, {"": None}, "")[""].counts.any())
    if shown.units is not None:
        runs = summaries(health, shown).eval("is_healthy = score <= 1")
        for _, its in runs.groupby(shown.units[shown.starts]):
            followed = History.of(health, repeats, its).wear(np.ones(len(its), bool))
            for run, wear in zip(its.index, followed, strict=True):
                refused[run] |= wear.changed.any()
    return np.array(refused)


def by_plain_method(trial: Trial) -> np.ndarray:
    """Mahalanobis on each moment, less a quadratic in the conditions. A run is its upper quartile,
    and the limit is from ten folds of the healthy runs. Spreads are on a log scale."""
    healthy, layout = trial.healthy, trial.healthy.layout
    names = [name for name in layout.parameters if name not in layout.details]

    def inputs(moments: Moments) -> tuple[np.ndarray, np.ndarray]:
        values = pd.DataFrame(moments.values, columns=layout.parameters)[names]
        spreads = [name for name in names if name.endswith(("_std", "_roughness", "_rms"))]
        values[spreads] = np.log(values[spreads] + 1e-3)
        terms = [np.ones(len(moments))]
        for known, given in zip(healthy.conditions.T, moments.conditions.T, strict=True):
            if isinstance(known[0], str):
                terms += [given == name for name in set(known)]
            else:
                terms += [given, given**2]
        return values.to_numpy(), np.column_stack(terms).astype(float)

    def scores(known: Moments, shown: Moments) -> np.ndarray:
        (values, terms), (new, new_terms) = inputs(known), inputs(shown)
        slopes = np.linalg.lstsq(terms, values)[0]
        scale = (values - terms @ slopes).std(axis=0) + 1e-9
        fitted = LedoitWolf().fit((values - terms @ slopes) / scale)
        distances = fitted.mahalanobis((new - new_terms @ slopes) / scale) ** 0.5
        return np.array([np.quantile(run, 0.75) for run in by_run(distances, shown.starts)])

    groups = healthy.groups if healthy.units is None else healthy.units
    fold = pd.factorize(groups)[0] % 10
    held_out = [scores(healthy.take(fold != n), healthy.take(fold == n)) for n in set(fold)]
    return scores(healthy, trial.shown) > limit_for(np.hstack(held_out), FALSE_ALARMS)


def counted(trials: list[Trial], method=by_default) -> pd.DataFrame:
    rows = []
    for trial in trials:
        refused, faulty, sound = method(trial), trial.is_faulty, trial.is_sound
        rows.append(
            [trial.rig, faulty.sum(), refused[faulty].sum(), sound.sum(), refused[sound].sum()]
        )
    table = pd.DataFrame(rows, columns=["rig", "faulty", "caught", "healthy", "marked"])
    return table.groupby("rig", sort=False).sum()


def every_rig(data: Path) -> None:
    trials = [*seeded_faults(data), *run_to_failure(data)]
    plain = counted(trials, by_plain_method)[["caught", "marked"]]
    table = counted(trials).join(plain.add_suffix(" by the plain method"))
    table.loc["the first five, pooled"] = table[: len(_TASKS)].sum()
    show("Trained on healthy runs alone: held-out runs", table)


def settings(data: Path) -> None:
    """Each rig is scored under the settings that do best on the others: by the share caught, less
    twice the share marked, as a mean over their tasks."""
    tried = {}
    for apart, suspect in product((1.5, 3), (2, 3, np.inf)):
        with patch.multiple(learning, _APART=apart, _SUSPECT=suspect):
            tried[apart, suspect] = counted(seeded_faults(data))
    table = pd.concat(tried, names=["apart", "suspect"])
    worth = table.eval("caught / faulty - 2 * marked / healthy").unstack("rig")
    chosen = []
    for task in worth.columns:
        others = [it for it in worth.columns if it.split(",")[0] != task.split(",")[0]]
        chosen.append((*worth[others].mean(axis=1).idxmax(), task))
    show("Every setting", table[["caught", "marked"]].unstack("rig").T)
    show("Each rig under the settings that the others chose", table.loc[chosen])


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


PARTS = {"healthy": every_rig, "settings": settings, "left-out": left_out}


def main(data: Path, parts: tuple[str, ...] = ()) -> None:
    for part in parts or PARTS:
        PARTS[part](data)


if __name__ == "__main__":
    main(Path(sys.argv[1]), tuple(sys.argv[2:]))
