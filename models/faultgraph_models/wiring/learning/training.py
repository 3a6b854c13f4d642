"""Train on confirmed runs, and predict each label with models that didn't see it."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch.nn.functional import cross_entropy
from torch_geometric.data import HeteroData

from faultgraph_models.metrics import fit_temperature
from faultgraph_models.wiring.learning.networks import (
    NodeClassifier,
    PlainAnn,
    TnGtnNetwork,
)
from faultgraph_models.wiring.learning.tensors import Examples, examples_of
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.wiring.classes import FAULTS, REAL_FAULTS

Model = TypeVar("Model", bound=NodeClassifier)

_BATCH = 256
# Passing a real fault off as a pseudo-fault is the costlier mistake.
_REAL_FAULT_WEIGHT = 1.5


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    # How many labels' worth of pull holds the weights near where they started.
    anchor: float


FROM_SCRATCH = Schedule(steps=20_000, learning_rate=6e-3, anchor=1.0)
FINE_TUNING = Schedule(steps=400, learning_rate=3e-3, anchor=15.0)
BASELINE = Schedule(steps=400, learning_rate=2e-2, anchor=0.0)


def fit(
    start: Model, examples: Examples, schedule: Schedule, seed: int, device: torch.device
) -> Model:
    """A copy of `start`, trained on labelled examples."""
    model, examples = copy.deepcopy(start).to(device), examples.to(device)
    parameters = dict(model.named_parameters())
    # A softmax moves little for a step that suits the other weights.
    selection = [parameters.pop(name) for name in list(parameters) if name.endswith("selection")]
    held = list(parameters.values())
    anchors = [weight.detach().clone() for weight in held]
    rates = [schedule.learning_rate, 5 * schedule.learning_rate]
    optimiser = torch.optim.Adam([{"params": held}, {"params": selection}], fused=True)
    annealing = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, schedule.steps, pct_start=0.1)
    costs = [_REAL_FAULT_WEIGHT if fault in REAL_FAULTS else 1.0 for fault in FAULTS]
    weights = torch.tensor(costs, device=device)
    draws = torch.Generator().manual_seed(seed)

    for _ in range(schedule.steps):
        batch = examples
        if len(examples) > _BATCH:
            batch = examples[torch.randint(len(examples), (_BATCH,), generator=draws).to(device)]
        optimiser.zero_grad()
        cross_entropy(model(batch), batch.y, weights).backward()
        with torch.no_grad():
            for weight, anchor in zip(held, anchors, strict=True):
                assert weight.grad is not None
                weight.grad.add_(weight - anchor, alpha=2 * schedule.anchor / len(examples))
        optimiser.step()
        annealing.step()
    return model.cpu()


FOLDS, FEWER_LABELS = 4, 0.25
CPU = torch.device("cpu")


@dataclass(frozen=True, eq=False)
class LabelledRun:
    key: str
    # Shared by the runs of one airframe, which are held out together.
    family: str
    graph: RunGraph
    # The nodes that `examples` holds.
    rows: np.ndarray
    examples: Examples


@dataclass(frozen=True, eq=False)
class Fold:
    """Models that were trained without some of the labels."""

    model: TnGtn
    baseline: PlainAnn
    # How many labels they did see, and a model that saw only FEWER_LABELS of those.
    labels: int
    with_fewer: TnGtn | None = None


@dataclass(frozen=True, eq=False)
class HeldOut:
    method: str
    folds: list[Fold]
    # For each run, the fold whose models didn't see each of its nodes.
    fold_of: list[np.ndarray]
    temperature: float

    def probabilities(self, graph: RunGraph, number: int, *, fewer: bool = False) -> np.ndarray:
        """TN-GTN's, for every failed node of that run, by the models that didn't see it."""
        fold_of = self.fold_of[number][graph.failed]
        found = np.empty((len(fold_of), len(FAULTS)))
        for at in np.unique(fold_of):
            model = (fewer and self.folds[at].with_fewer) or self.folds[at].model
            tempered = model.with_temperature(self.temperature)
            found[fold_of == at] = tempered.probabilities(graph)[fold_of == at]
        return found

    def baseline_logits(self, graph: RunGraph, number: int) -> np.ndarray:
        """The plain ANN's, likewise."""
        fold_of = self.fold_of[number][graph.failed]
        found, nothing = np.empty((len(fold_of), len(FAULTS))), torch.empty(len(fold_of), 0)
        readings = Examples(torch.from_numpy(graph.x[graph.failed]), nothing, nothing)
        for at in np.unique(fold_of):
            found[fold_of == at] = self.folds[at].baseline.logits(readings[fold_of == at])
        return found


def labelled_run(data: HeteroData, key: str, family: str, most: int | None = None) -> LabelledRun:
    """At most `most` failed nodes become examples, which bounds the memory that many runs take."""
    graph: RunGraph = data.run
    rows = graph.failed[graph.y[graph.failed] > 0]
    if most is not None and len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    return LabelledRun(key, family, graph, rows, examples_of(data, rows))


def fine_tune(examples: Examples, seed: int, device: torch.device = CPU) -> TnGtnNetwork:
    starter = TnGtnNetwork.of(TnGtn.starter())
    return fit(starter, examples, FINE_TUNING, seed, device) if len(examples) else starter


def fit_baseline(examples: Examples, seed: int, device: torch.device = CPU) -> PlainAnn:
    torch.manual_seed(seed)
    # It reads no paths, and copying them for each batch would be most of its work.
    examples = Examples(examples.own, examples.paths[:, :0], examples.y)
    return fit(PlainAnn(), examples, BASELINE, seed, device) if len(examples) else PlainAnn()


def cross_validate(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> HeldOut | None:
    """Hold out whole runs or, with one run, whole connectors. None if there is one of those."""
    families = sorted({run.family for run in runs if len(run.rows)})
    if len(families) > 1:
        method = "whole runs held out"
        groups = [np.full(run.graph.y.size, np.searchsorted(families, run.family)) for run in runs]
    else:
        method = "one run, whole connectors held out"
        graphs = [run.graph for run in runs]
        groups = [
            np.where(
                graph.aircraft.connector >= 0, graph.aircraft.connector, -1 - graph.aircraft.plug
            )
            for graph in graphs
        ]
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
        fewer = np.random.default_rng(seed).permutation(len(seen))[
            : round(FEWER_LABELS * len(seen))
        ]
        with_fewer = fine_tune(seen[fewer], seed, device).trained()
        folds.append(
            Fold(network.trained(), fit_baseline(seen, seed, device), len(seen), with_fewer)
        )
    progress("Training without each part of the labels", 1)
    temperature = fit_temperature(logits, examples.y.numpy())
    return HeldOut(f"{method}, {count} folds", folds, list(map(fold_of, groups)), temperature)


def train(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> tuple[TnGtn, HeldOut | None]:
    """The starter's network, tuned on every label and calibrated on the held-out predictions.

    It keeps the starter's weight in the findings, until `evaluation.learn` has fitted its own.
    """
    held_out = cross_validate(runs, seed, device, progress)
    model = fine_tune(Examples.joined([run.examples for run in runs]), seed, device).trained()
    model = model.with_network_weights(TnGtn.starter().network_weights)
    return model.with_temperature(held_out.temperature if held_out else 1), held_out


def train_from_scratch(
    examples: Examples, unseen: Sequence[LabelledRun], seed: int = 0
) -> tuple[TnGtn, HeldOut]:
    """How the starter model is made: trained on `examples`, and calibrated on `unseen`."""
    torch.manual_seed(seed)
    network = fit(TnGtnNetwork(), examples, FROM_SCRATCH, seed, CPU)
    held = Examples.joined([run.examples for run in unseen])
    temperature = fit_temperature(network.logits(held), held.y.numpy())
    model = network.trained().with_temperature(temperature)
    fold_of = [np.zeros(run.graph.y.size, dtype=int) for run in unseen]
    fold = Fold(model, fit_baseline(examples, seed), len(examples))
    return model, HeldOut("simulated faults, whole aircraft held out", [fold], fold_of, temperature)
