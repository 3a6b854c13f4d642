"""Training a rig's model: validate inside the training runs, then learn from them all."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd
import torch

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.familiarity import Familiarity
from faultgraph_models.rudder.health.healthy_range import HealthyRange
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.network.graph_model import Examples, GraphModel
from faultgraph_models.rudder.network.weights import CPU
from faultgraph_models.rudder.rig_model import Members, RigModel
from faultgraph_models.rudder.validation.folds import Folds, honest_folds
from faultgraph_models.scores import Scores, score
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.limits import MAX_CLASSES
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.settings import HGANN, LDA, TREES, Settings

_FOLDS = 4
_TUNED_ON_THEM = (
    "These folds also chose the shares and when to stop training, so the scores are a little "
    "high. `faultgraph rudder evaluate` gives independent ones."
)
_RIDGES = (1e-6, 1e-3, 0.1)

# The moments that one fold learns from, and those that it holds out.
Split = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Draft:
    """A model that lacks only its last network, with what validation found."""

    model: RigModel
    examples: Examples
    settings: Settings
    folds: Folds
    # The moments that were held out, and each member's logits for them.
    held_out: np.ndarray
    logits: dict[str, np.ndarray]

    @property
    def validation(self) -> Scores | None:
        """None for a model of healthy runs alone."""
        if self.model.blend is None:
            return None
        classes = np.array(self.model.classes, object)
        probabilities = self.model.blend.probabilities(self.logits)
        opinions = {self.settings.model: probabilities} | self.logits
        return score(
            classes[self.examples.targets[self.held_out]],
            {name: classes[opinion.argmax(axis=1)] for name, opinion in opinions.items()},
            probabilities.max(axis=1),
            self.model.classes,
            self.folds.held_out,
            [*self.folds.notes, _TUNED_ON_THEM],
        )

    def finish(self, paths: MetaPaths | None = None, device: torch.device = CPU) -> RigModel:
        """Add a network that learns from every run, for as long as the folds' networks did."""
        networks = self.model.members.networks
        if not networks:
            return self.model
        examples = replace(self.examples, paths=paths or self.examples.paths)
        last = GraphModel.fit(
            examples,
            np.flatnonzero(examples.targets >= 0),
            self.settings.seed + len(networks),
            steps=int(np.mean([network.steps for network in networks]) * 1.25),
            device=device,
        )
        return replace(self.model, members=replace(self.model.members, networks=[*networks, last]))


def train(moments: Moments, settings: Settings, device: torch.device = CPU) -> RigModel:
    """All in memory, with no store."""
    return draft(moments, settings, device).finish(device=device)


def classes_of(moments: Moments) -> list[str]:
    """The healthy label first."""
    found, healthy = sorted(set(moments.labels[moments.labelled])), moments.layout.healthy
    if not found:
        raise FaultgraphError(
            "No stored moment has a label. Add files with the label column that rig.toml names, "
            "or confirm a run with `faultgraph rudder confirm`."
        )
    if len(found) > MAX_CLASSES:
        raise FaultgraphError(
            f"There are {len(found):,} different labels, past the limit of {MAX_CLASSES}. "
            "Check that `label` in rig.toml names the right column."
        )
    if healthy not in found:
        raise FaultgraphError(
            f"No moment has the healthy label '{healthy}'. The labels are: {', '.join(found)}. "
            "Add a healthy run, or correct `healthy` in rig.toml."
        )
    return [healthy, *(label for label in found if label != healthy)]


def examples_of(moments: Moments, scaler: Scaler, linker: Linker, classes: list[str]) -> Examples:
    features = scaler.features(moments)
    paths = linker.meta_paths(features, moments.position)
    targets = pd.Index(classes).get_indexer(moments.labels)
    return Examples(moments.layout, features, paths, targets, len(classes))


def draft(
    moments: Moments, settings: Settings, device: torch.device = CPU, progress: Progress = silent
) -> Draft:
    classes = classes_of(moments)
    folds = honest_folds(moments, _FOLDS, settings.seed)
    progress("Training", 0)
    scaler = Scaler.fit(moments)
    linker = Linker.fit(moments, scaler.features(moments), settings)
    examples = examples_of(moments, scaler, linker, classes)
    splits = [
        (np.flatnonzero(train & moments.labelled), np.flatnonzero(test & moments.labelled))
        for train, test in folds.splits()
    ]
    held_out = np.concatenate([test for _, test in splits])
    members, blend = Members([], None, None), None
    logits: dict[str, np.ndarray] = {}
    if len(classes) > 1:
        members, logits = _fit_members(examples, splits, settings, device, progress)
        blend = Blend.fit(logits, examples.targets[held_out])

    familiarity = Familiarity.fit(
        scaler.standardise(moments), examples.features, examples.targets, splits, settings.seed
    )
    healthy = examples.features[examples.targets == 0]
    healthy_range = HealthyRange.fit(healthy.own, healthy.condition)
    model = RigModel(classes, scaler, linker, members, blend, familiarity, healthy_range)
    progress("Training", 0.8)
    return Draft(model, examples, settings, folds, held_out, logits)


def _fit_members(
    examples: Examples,
    splits: list[Split],
    settings: Settings,
    device: torch.device,
    progress: Progress,
) -> tuple[Members, dict[str, np.ndarray]]:
    """Each member, and its logits for the moments that it hadn't seen."""
    networks: list[GraphModel] = []
    logits, discriminant, trees = {}, None, None
    # LightGBM lets go of the interpreter, so the trees grow while the networks learn.
    with ThreadPoolExecutor(1) as beside:
        growing = TREES in settings.members and beside.submit(
            _fit_trees, examples, splits, settings.seed
        )
        if HGANN in settings.members:
            parts = []
            for number, (train, test) in enumerate(splits):
                progress("Training", 0.1 + 0.6 * number / len(splits))
                seed = settings.seed + number
                networks.append(GraphModel.fit(examples, train, seed, held_out=test, device=device))
                everywhere = networks[-1].logits(examples.layout, examples.features, examples.paths)
                parts.append(everywhere[test])
            logits[HGANN] = np.vstack(parts)
        if LDA in settings.members:
            discriminant, logits[LDA] = _fit_discriminant(examples, splits)
        if growing:
            trees, logits[TREES] = growing.result()
    return Members(networks, discriminant, trees), logits


def _fit_trees(examples: Examples, splits: list[Split], seed: int) -> tuple[Trees, np.ndarray]:
    def fit(rows: np.ndarray) -> Trees:
        return Trees.fit(examples.features[rows], examples.targets[rows], examples.classes, seed)

    logits = [fit(train).logits(examples.features[test]) for train, test in splits]
    return fit(examples.targets >= 0), np.vstack(logits)


def _fit_discriminant(examples: Examples, splits: list[Split]) -> tuple[Discriminant, np.ndarray]:
    """The shrinkage, and whether context helps, are chosen on the folds."""
    features, targets = examples.features, examples.targets
    truth = np.concatenate([targets[test] for _, test in splits])

    def fit(rows: np.ndarray, choice: tuple[float, bool]) -> Discriminant:
        return Discriminant.fit(features[rows], targets[rows], examples.classes, *choice)

    held_out = {
        choice: np.vstack([fit(train, choice).logits(features[test]) for train, test in splits])
        for choice in product(_RIDGES, (False, True))
    }
    best = max(held_out, key=lambda choice: np.mean(held_out[choice].argmax(axis=1) == truth))
    return fit(targets >= 0, best), held_out[best]
