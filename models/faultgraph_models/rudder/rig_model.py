"""A trained model of one rig."""

from dataclasses import dataclass

import numpy as np

from faultgraph_models.rudder.classifiers.classifier import Classifier, choose
from faultgraph_models.rudder.classifiers.signatures import signature_of
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.marking import scores_of_moments
from faultgraph_models.rudder.health.model import Health, Measured
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_rules.rudder.verdicts import named_by_classifier, too_much_lost
from faultgraph_schema.rudder.moments import MetaPaths, Moments, by_run
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, UNFAMILIAR


@dataclass(frozen=True)
class Opinion:
    """What one classifier says of each moment."""

    # [moments, its classes].
    probabilities: np.ndarray
    # The fault that it names there, or else healthy, unfamiliar or inconclusive.
    states: np.ndarray
    # Whether the moment counts against its run.
    counts: np.ndarray


@dataclass(frozen=True)
class Prediction:
    # For each run. Above 1, it is unlike the healthy runs.
    scores: np.ndarray
    # For each label, by its column, or by "" where a rig has only one.
    opinions: dict[str, Opinion]
    # [moments, classes], and the likeliest of them.
    probabilities: np.ndarray
    diagnosis: np.ndarray
    # Above 1, the moment is unlike healthy or, where a fault is named, unlike that fault.
    novelty: np.ndarray
    # As in an `Opinion`. Of several labels' faults, a moment shows the first.
    states: np.ndarray
    counts: np.ndarray
    measured: Measured

    @property
    def unfamiliar(self) -> np.ndarray:
        return self.states == UNFAMILIAR


@dataclass(frozen=True)
class RigModel:
    health: Health
    linker: Linker
    # For each label that has faults to name, as in `Prediction.opinions`.
    classifiers: dict[str, Classifier]

    @property
    def layout(self) -> Layout:
        return self.health.layout

    @property
    def scaler(self) -> Scaler:
        return self.health.scaler

    @property
    def classes(self) -> list[str]:
        faults = (fault for it in self.classifiers.values() for fault in it.classes[1:])
        return [self.layout.healthy, *faults]

    @property
    def networks(self) -> list[GraphModel]:
        return [network for it in self.classifiers.values() for network in it.members.networks]

    @property
    def meta_path_weights(self) -> dict[str, float]:
        """β for each meta-path, as the mean over the networks."""
        if not self.networks:
            return {}
        weights = np.mean([network.meta_path_weights for network in self.networks], axis=0)
        return dict(zip(self.layout.others, weights.tolist(), strict=True))

    def predict(self, moments: Moments, paths: MetaPaths | None = None) -> Prediction:
        """The score says whether a run is healthy, and the classifiers what else it may be. They
        can add to what counts against a run, and never take from it. Labels are never read."""
        health, healthy, starts = self.health, self.layout.healthy, moments.starts
        features, measured = self.scaler.features(moments), health.measure(moments)
        runs = measured.runs(starts)
        scores = np.array([health.score(*run) for run in runs])
        is_wrong = np.hstack([health.marked(*run) for run in runs])
        alone = np.hstack(
            [scores_of_moments(health.behaviour, health.limits, it) for it, _ in runs]
        )
        novelty = np.where(is_wrong, np.maximum(alone, scores[moments.run]), alone)
        is_new, is_dead = measured.new_conditions.any(axis=1), measured.outages.dead.any(axis=1)
        in_doubt = is_dead | measured.outages.too_short | bool(health.unchecked_subsystems)
        is_lost = np.array([*map(too_much_lost, by_run(in_doubt, starts))])[moments.run] & in_doubt
        states = np.where(in_doubt, INCONCLUSIVE, healthy).astype(object)
        states[is_wrong | is_new] = UNFAMILIAR
        counts = is_wrong | is_new | is_lost

        if paths is None and self.networks:
            paths = self.linker.meta_paths(features, moments.position)
        signature = signature_of(health, measured.offsets, features) * measured.usable
        opinions = {
            column: Opinion(np.ones((len(moments), 1)), states.copy(), counts)
            for column in self.layout.label_columns or [""]
        }
        is_explained = np.zeros(len(moments), bool)
        for column, classifier in self.classifiers.items():
            logits = classifier.voters.logits(self.layout, features, paths or {})
            probabilities = classifier.blend.probabilities(logits)
            chosen, evidence = choose(probabilities, classifier.alike)
            # Only live sensors can show that something is wrong.
            is_named = (chosen > 0) & ~is_new & (is_wrong | ~is_dead)
            each_run = by_run(np.where(is_named, evidence, -np.abs(evidence)), starts)
            on_its_word = np.hstack([named_by_classifier(it, classifier.limit) for it in each_run])
            unlike = classifier.signatures.unlikeness(signature, chosen)
            names = np.array(classifier.classes, object)[_one_of_alike(chosen, classifier, starts)]
            is_named &= on_its_word | is_wrong | ~is_lost
            said = np.where(is_named, np.where(unlike > 1, UNFAMILIAR, names), states)
            opinions[column] = Opinion(probabilities, said, counts | on_its_word)
            novelty = np.where(is_named, unlike, novelty)
            is_explained |= is_named & (unlike <= 1)

        for opinion in reversed(opinions.values()):
            # Another label's fault accounts for what is unlike healthy.
            opinion.states[is_explained & (opinion.states == UNFAMILIAR)] = healthy
            states = np.where(opinion.states == healthy, states, opinion.states)
            counts = counts | opinion.counts
        each = [it.probabilities for it in opinions.values()]
        all_healthy = np.prod([it[:, 0] for it in each], axis=0)
        probabilities = np.column_stack([all_healthy, *(it[:, 1:] for it in each)])
        diagnosis = np.array(self.classes, object)[probabilities.argmax(axis=1)]
        return Prediction(
            scores, opinions, probabilities, diagnosis, novelty, states, counts, measured
        )


def _one_of_alike(chosen: np.ndarray, classifier: Classifier, starts: np.ndarray) -> np.ndarray:
    """Of faults that can't be told apart, a run is given only the commonest."""
    runs = by_run(chosen.copy(), starts)
    for run in runs if classifier.alike[1:, 1:].any() else ():
        for fault in np.argsort(-np.bincount(run), kind="stable"):
            if fault and fault in run:
                run[(run > 0) & classifier.alike[fault, run]] = fault
    return np.hstack(runs)
