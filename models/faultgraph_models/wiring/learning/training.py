"""Train on confirmed runs, and predict each label with models that didn't see it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from faultgraph_models.calibration import fit_temperature
from faultgraph_models.wiring.learning.examples import Examples, examples_of
from faultgraph_models.wiring.learning.fitting import BASELINE, FINE_TUNING, FROM_SCRATCH, fit
from faultgraph_models.wiring.learning.networks import PlainAnn, TnGtnNetwork
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS

FOLDS = 4
_CPU = torch.device("cpu")


@dataclass(frozen=True, eq=False)
class LabelledRun:
    key: str
    # Shared by the runs of one airframe, which are held out together.
    family: str
    view: RunView
    # The nodes that `examples` holds.
    rows: np.ndarray
    examples: Examples


@dataclass(frozen=True, eq=False)
class Fold:
    """Models that were trained without some of the labels."""

    model: TnGtn
    baseline: PlainAnn


@dataclass(frozen=True, eq=False)
class HeldOut:
    method: str
    folds: list[Fold]
    # For each run, the fold whose models didn't see each of its nodes.
    fold_of: list[np.ndarray]
    temperature: float

    def predictions(self, run: LabelledRun, number: int) -> tuple[np.ndarray, np.ndarray]:
        """TN-GTN's probabilities and the ANN's logits, for every failed node of that run."""
        view = run.view
        fold_of = self.fold_of[number][view.failed]
        ours, baseline = np.empty((2, len(fold_of), len(FAULTS)))
        nothing = torch.empty(len(fold_of), 0)
        readings = Examples(torch.from_numpy(view.x[view.failed]), nothing, nothing)
        for at in np.unique(fold_of):
            fold, held = self.folds[at], fold_of == at
            ours[held] = fold.model.with_temperature(self.temperature).probabilities(view)[held]
            baseline[held] = fold.baseline.logits(readings[held])
        return ours, baseline


def labelled_run(graph: g.Graph, key: str, family: str, most: int | None = None) -> LabelledRun:
    """At most `most` failed nodes become examples, which bounds the memory that many runs take."""
    view = RunView(graph)
    rows = view.failed[view.y[view.failed] > 0]
    if most is not None and len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    return LabelledRun(key, family, view, rows, examples_of(view, rows))


def fine_tune(examples: Examples, seed: int, device: torch.device = _CPU) -> TnGtnNetwork:
    starter = TnGtnNetwork.of(TnGtn.starter())
    return fit(starter, examples, FINE_TUNING, seed, device) if len(examples) else starter


def fit_baseline(examples: Examples, seed: int, device: torch.device = _CPU) -> PlainAnn:
    torch.manual_seed(seed)
    # It reads no paths, and copying them for each batch would be most of its work.
    examples = Examples(examples.own, examples.paths[:, :0], examples.y)
    return fit(PlainAnn(), examples, BASELINE, seed, device) if len(examples) else PlainAnn()


def cross_validate(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = _CPU,
    progress: Progress = silent,
) -> HeldOut | None:
    """Hold out whole runs or, with one run, whole connectors. None if there is one of those."""
    families = sorted({run.family for run in runs if len(run.rows)})
    if len(families) > 1:
        method = "whole runs held out"
        groups = [np.full(run.view.size, np.searchsorted(families, run.family)) for run in runs]
    else:
        method = "one run, whole connectors held out"
        views = [run.view for run in runs]
        groups = [np.where(view.connector >= 0, view.connector, -1 - view.plug) for view in views]
    labelled = np.concatenate([of[run.rows] for of, run in zip(groups, runs, strict=True)])
    distinct = np.unique(labelled)
    if len(distinct) < 2:
        return None

    count = min(FOLDS, len(distinct))
    dealt = np.random.default_rng(seed).permutation(len(distinct)) % count

    def fold_of(of: np.ndarray) -> np.ndarray:
        # No model saw a group that has no label, so any fold will do for it.
        return dealt[np.searchsorted(distinct, of).clip(max=len(distinct) - 1)]

    examples = Examples.joined([run.examples for run in runs])
    folds, logits = [], np.empty((len(examples), len(FAULTS)))
    for number in range(count):
        progress("Training without each part of the labels", number / count)
        held = fold_of(labelled) == number
        seen = examples[~held]
        network = fine_tune(seen, seed, device)
        logits[held] = network.logits(examples[held])
        folds.append(Fold(network.trained(), fit_baseline(seen, seed, device)))
    progress("Training without each part of the labels", 1)
    temperature = fit_temperature(logits, examples.y.numpy())
    return HeldOut(f"{method}, {count} folds", folds, list(map(fold_of, groups)), temperature)


def train(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = _CPU,
    progress: Progress = silent,
) -> tuple[TnGtn, HeldOut | None]:
    """The starter model, tuned on every label and calibrated on the held-out predictions."""
    held_out = cross_validate(runs, seed, device, progress)
    model = fine_tune(Examples.joined([run.examples for run in runs]), seed, device).trained()
    return model.with_temperature(held_out.temperature if held_out else 1), held_out


def train_from_scratch(
    examples: Examples, unseen: Sequence[LabelledRun], seed: int = 0
) -> tuple[TnGtn, HeldOut]:
    """How the starter model is made: trained on `examples`, and calibrated on `unseen`."""
    torch.manual_seed(seed)
    network = fit(TnGtnNetwork(), examples, FROM_SCRATCH, seed, _CPU)
    held = Examples.joined([run.examples for run in unseen])
    temperature = fit_temperature(network.logits(held), held.y.numpy())
    model = network.trained().with_temperature(temperature)
    fold_of = [np.zeros(run.view.size, dtype=int) for run in unseen]
    fold = Fold(model, fit_baseline(examples, seed))
    return model, HeldOut("simulated faults, whole aircraft held out", [fold], fold_of, temperature)
