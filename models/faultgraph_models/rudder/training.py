"""Training a rig's model: validate inside the training runs, then learn from them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.classifier import Classifier, alike_classes, choose
from faultgraph_models.rudder.classifiers.fitting import fit_members
from faultgraph_models.rudder.classifiers.signatures import Signatures, signature_of
from faultgraph_models.rudder.edges.cevae import fit_encoder
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.false_alarms import learn_healthy
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.network.graph_model import LabelledMoments
from faultgraph_models.rudder.network.weights import CPU
from faultgraph_models.rudder.rig_model import RigModel
from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_models.scores import Scores, score
from faultgraph_rules.rudder.states import (
    STRONGEST_EVIDENCE,
    named_by_classifier,
    strongest_spell,
)
from faultgraph_rules.rudder.verdicts import limit_for
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.moments import UNLABELLED, Moments, by_run
from faultgraph_schema.rudder.rig import MAX_CLASSES
from faultgraph_schema.rudder.settings import HGANN, Settings

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

_FOLDS = 4
_TUNED_ON_THEM = (
    "These folds also chose the shares and when to stop training, so the scores are a little "
    "high. `faultgraph rudder evaluate` gives independent ones."
)
# On the classifier's word alone, it takes more than two moments, however sure it is of them.
_LEAST_EVIDENCE = 2.5 * STRONGEST_EVIDENCE

# Takes the moments' correlation edges and the window, and gives the graph that Cypher finds.
Extract = Callable[[pd.DataFrame, int], "HeteroData"]


@dataclass(frozen=True)
class Validation:
    scores: Scores
    # For each moment: the class that it was given while it was held out, if it ever was,
    said: np.ndarray
    # and whether it was healthy, and counted against its run all the same.
    false_alarm: np.ndarray


@dataclass(frozen=True)
class Fitted:
    model: RigModel
    examples: LabelledMoments
    # For each healthy moment, its run's held-out score: infinite where it was left out as odd.
    held_out: np.ndarray
    # And whether its run had no all-clear then, for whatever reason.
    is_refused: np.ndarray
    # As `RigModel.classifiers`.
    validations: dict[str, Validation]

    def false_alarms(self, moments: Moments) -> tuple[int, int]:
        """How many healthy runs were marked while they were held out, and of how many."""
        marked = np.any([self.is_refused, *(it.false_alarm for it in self.validations.values())], 0)
        scored = ~np.isnan(self.held_out)
        return len(set(moments.run[marked & scored])), len(set(moments.run[scored]))


def train(
    moments: Moments,
    settings: Settings,
    device: torch.device = CPU,
    progress: Progress = silent,
    extract: Extract | None = None,
) -> Fitted:
    """Without `extract`, the meta-paths are worked out in memory."""
    labels = {it: moments.of_label(it) for it in moments.layout.label_columns or [""]}
    classes = {column: classes_of(its) for column, its in labels.items()}
    _require_healthy(moments)
    progress("Training", 0)
    scaler = Scaler.fit(moments)
    health, repeats, held_out, is_refused = learn_healthy(moments, scaler, settings.false_alarms)
    features = scaler.features(moments)
    linker = Linker.fit(moments, features, settings, fit_encoder)
    with_faults = [column for column in labels if len(classes[column]) > 1]
    if extract and HGANN in settings.members and with_faults:
        graph = extract(linker.edges(features, moments.position), linker.window)
        examples = _examples_in(graph, moments, scaler)
    else:
        examples = examples_of(moments, scaler, linker, [])

    classifiers, validations = {}, {}
    for column in with_faults:
        targets = pd.Index(classes[column]).get_indexer(labels[column].labels)
        examples = replace(examples, targets=targets, classes=len(classes[column]))
        classifiers[column], validations[column] = _fit_classifier(
            labels[column], examples, health, settings, device, progress
        )
    return Fitted(
        RigModel(health, repeats, linker, classifiers), examples, held_out, is_refused, validations
    )


def _fit_classifier(
    moments: Moments,
    examples: LabelledMoments,
    health: Health,
    settings: Settings,
    device: torch.device,
    progress: Progress,
) -> tuple[Classifier, Validation]:
    folds, classes = honest_folds(moments, _FOLDS, settings.seed), classes_of(moments)
    splits = [
        (np.flatnonzero(known & moments.labelled), np.flatnonzero(test & moments.labelled))
        for known, test in folds.splits()
    ]
    held_out, targets = np.concatenate([test for _, test in splits]), examples.targets
    members, logits = fit_members(examples, splits, settings, device, progress)
    blend = Blend.fit(logits, targets[held_out])
    probabilities, names = blend.probabilities(logits), np.array(classes, object)
    alike = alike_classes(probabilities, targets[held_out])

    evidence = np.full(len(moments), np.nan)
    evidence[held_out] = choose(probabilities, alike)[1]
    is_healthy, limit = (targets == 0) & ~np.isnan(evidence), _LEAST_EVIDENCE
    false_alarm = np.zeros(len(moments), bool)
    if is_healthy.any():
        runs = by_run(evidence[is_healthy], moments.take(is_healthy).starts)
        strongest = np.array([*map(strongest_spell, runs)])
        limit = max(float(limit_for(strongest, settings.false_alarms / 5)), limit)
        false_alarm[is_healthy] = np.hstack([named_by_classifier(run, limit) for run in runs])
    seen = signature_of(health, health.measure(moments).offsets, examples.features)
    signatures = Signatures.fit(seen, targets, splits)

    opinions = {settings.model: probabilities} | logits
    named = {name: names[opinion.argmax(axis=1)] for name, opinion in opinions.items()}
    said = np.full(len(moments), UNLABELLED, object)
    said[held_out] = names[probabilities.argmax(axis=1)]
    notes, confidence = [*folds.notes, _TUNED_ON_THEM], probabilities.max(axis=1)
    scores = score(names[targets[held_out]], named, confidence, classes, folds.held_out, notes)
    classifier = Classifier(classes, members, blend, signatures, alike, limit)
    return classifier, Validation(scores, said, false_alarm)


def _require_healthy(moments: Moments) -> None:
    if not (moments.labels == moments.layout.healthy).any():
        raise FaultgraphError("No moment is healthy in all its labels at once. Add a run that is.")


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


def examples_of(
    moments: Moments, scaler: Scaler, linker: Linker, classes: list[str]
) -> LabelledMoments:
    features = scaler.features(moments)
    paths = linker.meta_paths(features, moments.position)
    targets = pd.Index(classes).get_indexer(moments.labels)
    return LabelledMoments(moments.layout, features, paths, targets, len(classes))


def _examples_in(graph: "HeteroData", moments: Moments, scaler: Scaler) -> LabelledMoments:
    """With no targets yet."""
    layout = moments.layout
    values = np.hstack([graph[name].x.numpy() for name in layout.subsystems])
    paths = {s: graph[s, layout.meta_path(s), s].edge_index.numpy() for s in layout.others}
    features = scaler.features(replace(moments, values=values))
    return LabelledMoments(layout, features, paths, np.full(len(moments), -1), 0)
