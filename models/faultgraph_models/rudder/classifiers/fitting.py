"""Fitting the members of a blend, each in folds and then on every run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import torch

from faultgraph_models.rudder.classifiers.classifier import Members
from faultgraph_models.rudder.classifiers.discriminant import Discriminant, Quadratic, over_context
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.network.graph_model import GraphModel, LabelledMoments
from faultgraph_schema.progress import Progress
from faultgraph_schema.rudder.settings import HGANN, LDA, QDA, TREES, Settings

_RIDGES, _POOLED = (1e-6, 1e-3, 0.1), (0.01, 0.1, 0.5)

# The moments that one fold learns from, and those that it holds out.
Split = tuple[np.ndarray, np.ndarray]


def fit_members(
    examples: LabelledMoments,
    splits: list[Split],
    settings: Settings,
    device: torch.device,
    progress: Progress,
) -> tuple[Members, dict[str, np.ndarray]]:
    """Each member, and its logits for the moments that it hadn't seen."""
    trees = partial(_trees, seed=settings.seed)
    fits: dict[str, Callable[..., Any]] = {LDA: _linear, QDA: _quadratic, TREES: trees}
    members, logits = Members([], {}), {}
    # LightGBM lets go of the interpreter, so the trees grow while the networks learn.
    with ThreadPoolExecutor(1) as beside:
        fitting = {
            n: beside.submit(fits[n], examples, splits) for n in settings.members if n in fits
        }
        if HGANN in settings.members:
            members.networks[:], logits[HGANN] = _networks(
                examples, splits, settings, device, progress
            )
        for name, fitted in fitting.items():
            members.others[name], logits[name] = fitted.result()
    return members, logits


def _networks(
    examples: LabelledMoments,
    splits: list[Split],
    settings: Settings,
    device: torch.device,
    progress: Progress,
) -> tuple[list[GraphModel], np.ndarray]:
    """Chosen by itself, the graph model is the paper's, with no attention over relations."""
    fit = partial(GraphModel.fit, examples, related=settings.model != HGANN, device=device)
    networks, logits = [], []
    for number, (known, test) in enumerate(splits):
        progress("Training", 0.1 + 0.6 * number / len(splits))
        networks.append(fit(known, settings.seed + number, held_out=test))
        logits.append(networks[-1].logits(examples.layout, examples.features, examples.paths)[test])
    # The last learns from every run, for about as long as the folds' networks did.
    progress("Training", 0.7)
    steps = int(np.mean([network.steps for network in networks]) * 1.25)
    rows = np.flatnonzero(examples.targets >= 0)
    last = fit(rows, settings.seed + len(splits), steps=steps)
    return [*networks, last], np.vstack(logits)


def _trees(examples: LabelledMoments, splits: list[Split], seed: int) -> tuple[Trees, np.ndarray]:
    def fit(rows: np.ndarray) -> Trees:
        return Trees.fit(examples.features[rows], examples.targets[rows], examples.classes, seed)

    logits = [fit(known).logits(examples.features[test]) for known, test in splits]
    return fit(examples.targets >= 0), np.vstack(logits)


def _best(
    held_out: dict[tuple[float, bool], np.ndarray], examples: LabelledMoments, splits: list[Split]
) -> tuple[float, bool]:
    """The shrinkage, and whether context helps, are chosen on the folds."""
    truth = np.concatenate([examples.targets[test] for _, test in splits])
    return max(held_out, key=lambda choice: np.mean(held_out[choice].argmax(axis=1) == truth))


def _linear(examples: LabelledMoments, splits: list[Split]) -> tuple[Discriminant, np.ndarray]:
    features, targets = examples.features, examples.targets

    def fit(rows: np.ndarray, choice: tuple[float, bool]) -> Discriminant:
        return Discriminant.fit(features[rows], targets[rows], examples.classes, *choice)

    held_out = {
        choice: np.vstack([fit(known, choice).logits(features[test]) for known, test in splits])
        for choice in product(_RIDGES, (False, True))
    }
    best = _best(held_out, examples, splits)
    return fit(targets >= 0, best), held_out[best]


def _quadratic(examples: LabelledMoments, splits: list[Split]) -> tuple[Quadratic, np.ndarray]:
    features, targets, held_out = examples.features, examples.targets, {}

    def fit(rows: np.ndarray, pooled: float) -> Quadratic:
        return Quadratic.fit(features[rows], targets[rows], examples.classes, pooled)

    for pooled in _POOLED:
        folds = [(fit(known, pooled).logits(features), test) for known, test in splits]
        held_out[pooled, False] = np.vstack([it[test] for it, test in folds])
        held_out[pooled, True] = np.vstack([over_context(it, features)[test] for it, test in folds])
    best = _best(held_out, examples, splits)
    return replace(fit(targets >= 0, best[0]), uses_context=best[1]), held_out[best]
