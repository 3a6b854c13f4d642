"""Cross-validation in which all that is fitted, scalers and thresholds too, is fitted anew."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch

from faultgraph_models.rudder.edges.linking import share_without_edge
from faultgraph_models.rudder.network.weights import CPU
from faultgraph_models.rudder.training import classes_of, examples_of, train
from faultgraph_models.rudder.validation.baselines import BASELINES, Baseline
from faultgraph_models.rudder.validation.folds import AT_RANDOM, Folds
from faultgraph_models.scores import Scores, score
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.progress import Progress, silent
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import BLEND, Settings


@dataclass(frozen=True)
class Trial:
    training: Moments
    # What is diagnosed, and which of those moments are scored.
    shown: Moments
    scored: np.ndarray


def trials(moments: Moments, folds: Folds) -> Iterator[Trial]:
    for known, test in folds.splits():
        if not (test & moments.labelled).any():
            continue
        learned = set(moments.labels[known & moments.labelled])
        if moments.layout.healthy not in learned or len(learned) < 2:
            raise FaultgraphError(
                "One fold holds all the healthy moments, or all the faulty ones, which leaves "
                "nothing to learn them from. Choose folds that share them out."
            )
        if folds.held_out == AT_RANDOM:
            # As in the paper, the graph stays whole, and only labels are hidden.
            yield Trial(moments.labelled_only(known), moments, test & moments.labelled)
        else:
            yield Trial(moments.take(known), moments.take(test), moments.labelled[test])


def require_faults(moments: Moments) -> list[str]:
    classes = classes_of(moments)
    if len(classes) < 2:
        raise FaultgraphError("Every labelled moment is healthy, so there is no fault to score.")
    return classes


def evaluate(
    moments: Moments,
    folds: Folds,
    settings: Settings,
    baselines: Mapping[str, Baseline] = BASELINES,
    device: torch.device = CPU,
    progress: Progress = silent,
) -> Scores:
    """Scores of the folds' pooled predictions: the model, a blend's members, the baselines."""
    classes = require_faults(moments)
    truth, confidence, unfamiliar, without_edge, shares = [], [], [], [], []
    predicted: dict[str, list[np.ndarray]] = {}
    for number, trial in enumerate(trials(moments, folds)):
        progress("Evaluating", number / len(folds.training))
        fitted = train(trial.training, settings, device)
        model, known = fitted.model, np.array(fitted.model.classes, object)
        test = examples_of(trial.shown, model.scaler, model.linker, model.classes)
        prediction = model.predict(trial.shown, test.paths)
        said = {settings.model: prediction.probabilities.argmax(axis=1)}
        if settings.model == BLEND:
            [classifier] = model.classifiers.values()
            shares.append(classifier.blend.shares)
            members = classifier.members.logits(model.layout, test.features, test.paths)
            said |= {f"{name} alone": logits.argmax(axis=1) for name, logits in members.items()}
        said |= {name: run(fitted.examples, test, settings.seed) for name, run in baselines.items()}
        for name, numbers in said.items():
            predicted.setdefault(name, []).append(known[numbers[trial.scored]])
        truth.append(trial.shown.labels[trial.scored])
        confidence.append(prediction.probabilities.max(axis=1)[trial.scored])
        unfamiliar.append(prediction.unfamiliar[trial.scored])
        without_edge.append(share_without_edge(test.paths, len(trial.shown)))
    progress("Evaluating", 1)

    notes = [
        *folds.notes,
        f"{np.hstack(unfamiliar).mean():.1%} of held-out moments were marked unfamiliar; they are "
        f"scored by their likeliest class. {np.mean(without_edge):.0%} had no edge.",
    ]
    if shares:
        means = (f"{name} {np.mean([fold[name] for fold in shares]):.0%}" for name in shares[0])
        notes.append(f"Mean shares in the blend: {', '.join(means)}.")
    pooled = {name: np.hstack(parts) for name, parts in predicted.items()}
    return score(np.hstack(truth), pooled, np.hstack(confidence), classes, folds.held_out, notes)
