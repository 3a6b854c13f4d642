"""Train on confirmed runs, and score the result on labels that it didn't see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch_geometric.data import HeteroData

from faultgraph_models.calibration import fit_temperature
from faultgraph_models.wiring.examples import Examples, failed_examples
from faultgraph_models.wiring.fitting import BASELINE, FINE_TUNING, FROM_SCRATCH, fit
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tn_gtn import PlainAnn, TnGtn
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.wiring import graph as g

FOLDS = 4
_CPU = torch.device("cpu")


@dataclass(frozen=True, eq=False)
class LabelledRun:
    key: str
    # Shared by a run and its retests, which are held out together.
    family: str
    examples: Examples
    # Labels that the limits settle, right or wrong, before any model is asked.
    passes: int
    faults_inside_limits: int
    passes_outside_limits: int


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Predictions for labelled nodes, each from models that weren't trained on it."""

    method: str
    # Indexes into FAULTS, and into the runs.
    truth: np.ndarray
    run: np.ndarray
    logits: np.ndarray
    baseline: np.ndarray
    temperature: float


def labelled_run(graph: HeteroData, key: str, family: str, most: int | None = None) -> LabelledRun:
    """At most `most` failed nodes are kept, which bounds the memory that many runs take."""
    view = RunView(graph)
    y = graph[g.NODE].y.numpy()
    rows = view.failed[y[view.failed] > 0]
    if most is not None and len(rows) > most:
        rows = np.sort(np.random.default_rng(0).choice(rows, most, replace=False))
    passed = view.result == g.PASSED
    return LabelledRun(
        key,
        family,
        failed_examples(view, rows),
        passes=int((passed & (y == 0)).sum()),
        faults_inside_limits=int((passed & (y > 0)).sum()),
        passes_outside_limits=int(((view.result == g.FAILED) & (y == 0)).sum()),
    )


def learnable(examples: Examples) -> Examples:
    """Without low insulation labelled as a pseudo-fault, which no model may say."""
    return examples[~(examples.leaking & (examples.y < 2))]


def fine_tune(examples: Examples, seed: int, device: torch.device = _CPU) -> TnGtn:
    examples = learnable(examples)
    starter = TnGtn.starter()
    return fit(starter, examples, FINE_TUNING, seed, device) if len(examples) else starter


def fit_baseline(examples: Examples, seed: int, device: torch.device = _CPU) -> PlainAnn:
    examples = learnable(examples)
    torch.manual_seed(seed)
    return fit(PlainAnn(), examples, BASELINE, seed, device) if len(examples) else PlainAnn()


def cross_validate(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = _CPU,
    progress: Progress = silent,
) -> HeldOut | None:
    """Hold out whole runs or, with one run, whole connectors. None if there is one of those."""
    examples = Examples.joined([run.examples for run in runs])
    run_of = np.repeat(np.arange(len(runs)), [len(run.examples) for run in runs])
    groups = np.array([run.family for run in runs])[run_of]
    method = "whole runs held out"
    if len(set(groups)) < 2:
        groups, method = examples.place.numpy(), "one run, whole connectors held out"
    distinct, group_of = np.unique(groups, return_inverse=True)
    if len(distinct) < 2:
        return None

    folds = min(FOLDS, len(distinct))
    fold_of = np.random.default_rng(seed).permutation(len(distinct))[group_of] % folds
    logits, baseline = np.empty((2, len(examples), 4))
    for fold in range(folds):
        progress("Scoring on held-out labels", fold / folds)
        held = fold_of == fold
        seen, unseen = examples[~held], examples[held]
        logits[held] = fine_tune(seen, seed, device).logits(unseen)
        baseline[held] = fit_baseline(seen, seed, device).logits(unseen)
    progress("Scoring on held-out labels", 1)
    return _calibrated(f"{method}, {folds} folds", examples, run_of, logits, baseline)


def _calibrated(
    method: str, examples: Examples, run_of: np.ndarray, logits: np.ndarray, baseline: np.ndarray
) -> HeldOut:
    truth = examples.y.numpy()
    possible = ~(examples.leaking.numpy() & (truth < 2))
    temperature = fit_temperature(logits[possible], truth[possible])
    return HeldOut(method, truth, run_of, logits, baseline, temperature)


def train(
    runs: Sequence[LabelledRun],
    seed: int = 0,
    device: torch.device = _CPU,
    progress: Progress = silent,
) -> tuple[TnGtn, HeldOut | None]:
    """The starter model, tuned on every label and calibrated on the held-out predictions."""
    held_out = cross_validate(runs, seed, device, progress)
    model = fine_tune(Examples.joined([run.examples for run in runs]), seed, device)
    if held_out:
        model.temperature.fill_(held_out.temperature)
    return model, held_out


def train_from_scratch(
    runs: Sequence[LabelledRun], unseen: Sequence[LabelledRun], seed: int = 0
) -> tuple[TnGtn, HeldOut]:
    """How the starter model is made: trained on `runs`, calibrated and scored on `unseen`."""
    seen, held = (Examples.joined([run.examples for run in part]) for part in (runs, unseen))
    torch.manual_seed(seed)
    model = fit(TnGtn(), learnable(seen), FROM_SCRATCH, seed, _CPU)
    run_of = np.repeat(np.arange(len(unseen)), [len(run.examples) for run in unseen])
    baseline = fit_baseline(seen, seed).logits(held)
    method = "simulated faults, whole aircraft held out"
    held_out = _calibrated(method, held, run_of, model.logits(held), baseline)
    model.temperature.fill_(held_out.temperature)
    return model, held_out
