"""Training a rig's model: validate inside the training runs, then learn from them all."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.familiarity import Familiarity
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.signatures import Signatures, signature_of
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.network.graph_model import Examples, GraphModel
from faultgraph_models.rudder.network.weights import CPU
from faultgraph_models.rudder.rig_model import Members, RigModel
from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_models.scores import Scores, score
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.limits import MAX_CLASSES
from faultgraph_schema.rudder.moments import UNLABELLED, Moments
from faultgraph_schema.rudder.settings import HGANN, LDA, TREES, Settings

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

_FOLDS = 4
_TUNED_ON_THEM = (
    "These folds also chose the shares and when to stop training, so the scores are a little "
    "high. `faultgraph rudder evaluate` gives independent ones."
)
_RIDGES = (1e-6, 1e-3, 0.1)

# The moments that one fold learns from, and those that it holds out.
Split = tuple[np.ndarray, np.ndarray]

# Takes the moments' correlation edges and the window, and gives the graph that Cypher finds.
Extract = Callable[[pd.DataFrame, int], "HeteroData"]


@dataclass(frozen=True)
class Fitted:
    model: RigModel
    examples: Examples
    # For each moment: whether its run was left out of the healthy ones as odd,
    odd: np.ndarray
    # and the class that it was given while it was held out, if it ever was.
    held_out: np.ndarray
    # None for a model of healthy runs alone.
    validation: Scores | None


def train(
    moments: Moments,
    settings: Settings,
    device: torch.device = CPU,
    progress: Progress = silent,
    extract: Extract | None = None,
) -> Fitted:
    """Without `extract`, the meta-paths are worked out in memory."""
    classes = classes_of(moments)
    folds = honest_folds(moments, _FOLDS, settings.seed)
    progress("Training", 0)
    scaler = Scaler.fit(moments)
    health, odd = Health.fit(moments, scaler)
    features = scaler.features(moments)
    linker = Linker.fit(moments, features, settings)
    model = RigModel(classes, health, linker, Members([], None, None), None, None, None)
    said = np.full(len(moments), UNLABELLED, object)
    if extract and HGANN in settings.members and len(classes) > 1:
        graph = extract(linker.edges(features, moments.position), linker.window)
        examples = _examples_in(graph, moments, scaler, classes)
    else:
        examples = examples_of(moments, scaler, linker, classes)
    if len(classes) == 1:
        return Fitted(model, examples, odd, said, None)

    splits = [
        (np.flatnonzero(known & moments.labelled), np.flatnonzero(test & moments.labelled))
        for known, test in folds.splits()
    ]
    held_out, targets = np.concatenate([test for _, test in splits]), examples.targets
    members, logits = _fit_members(examples, splits, settings, device, progress)
    blend = Blend.fit(logits, targets[held_out])
    values = scaler.standardise(moments)
    signatures = signature_of(health.behaviour, health.offsets(moments), features)
    model = replace(
        model,
        members=members,
        blend=blend,
        familiarity=Familiarity.fit(values, features, targets, splits, settings.seed),
        signatures=Signatures.fit(signatures, targets, splits),
    )

    probabilities, names = blend.probabilities(logits), np.array(classes, object)
    opinions = {settings.model: probabilities} | logits
    named = {name: names[opinion.argmax(axis=1)] for name, opinion in opinions.items()}
    said[held_out] = names[probabilities.argmax(axis=1)]
    notes = [*folds.notes, _TUNED_ON_THEM]
    confidence = probabilities.max(axis=1)
    scores = score(names[targets[held_out]], named, confidence, classes, folds.held_out, notes)
    return Fitted(model, examples, odd, said, scores)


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


def _examples_in(
    graph: "HeteroData", moments: Moments, scaler: Scaler, classes: list[str]
) -> Examples:
    layout = moments.layout
    values = np.hstack([graph[name].x.numpy() for name in layout.subsystems])
    paths = {s: graph[s, layout.meta_path(s), s].edge_index.numpy() for s in layout.others}
    targets = pd.Index(classes).get_indexer(graph[layout.target].label)
    features = scaler.features(replace(moments, values=values))
    return Examples(layout, features, paths, targets, len(classes))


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
            for number, (known, test) in enumerate(splits):
                progress("Training", 0.1 + 0.6 * number / len(splits))
                seed = settings.seed + number
                networks.append(GraphModel.fit(examples, known, seed, held_out=test, device=device))
                everywhere = networks[-1].logits(examples.layout, examples.features, examples.paths)
                parts.append(everywhere[test])
            logits[HGANN] = np.vstack(parts)
            # The last learns from every run, for about as long as the folds' networks did.
            progress("Training", 0.7)
            steps = int(np.mean([network.steps for network in networks]) * 1.25)
            rows, seed = np.flatnonzero(examples.targets >= 0), settings.seed + len(networks)
            networks.append(GraphModel.fit(examples, rows, seed, steps=steps, device=device))
        if LDA in settings.members:
            discriminant, logits[LDA] = _fit_discriminant(examples, splits)
        if growing:
            trees, logits[TREES] = growing.result()
    return Members(networks, discriminant, trees), logits


def _fit_trees(examples: Examples, splits: list[Split], seed: int) -> tuple[Trees, np.ndarray]:
    def fit(rows: np.ndarray) -> Trees:
        return Trees.fit(examples.features[rows], examples.targets[rows], examples.classes, seed)

    logits = [fit(known).logits(examples.features[test]) for known, test in splits]
    return fit(examples.targets >= 0), np.vstack(logits)


def _fit_discriminant(examples: Examples, splits: list[Split]) -> tuple[Discriminant, np.ndarray]:
    """The shrinkage, and whether context helps, are chosen on the folds."""
    features, targets = examples.features, examples.targets
    truth = np.concatenate([targets[test] for _, test in splits])

    def fit(rows: np.ndarray, choice: tuple[float, bool]) -> Discriminant:
        return Discriminant.fit(features[rows], targets[rows], examples.classes, *choice)

    held_out = {
        choice: np.vstack([fit(known, choice).logits(features[test]) for known, test in splits])
        for choice in product(_RIDGES, (False, True))
    }
    best = max(held_out, key=lambda choice: np.mean(held_out[choice].argmax(axis=1) == truth))
    return fit(targets >= 0, best), held_out[best]
