"""A trained model of one rig."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from faultgraph_models.rudder.classifiers.classifier import Classifier
from faultgraph_models.rudder.classifiers.signatures import signature_of
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.model import Health, Measured
from faultgraph_models.rudder.trend import Repeats
from faultgraph_rules.rudder.states import MomentStates, Naming, over_labels, states_by_label
from faultgraph_schema.rudder.moments import MetaPaths, Moments, by_run
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.verdicts import UNFAMILIAR

if TYPE_CHECKING:
    from faultgraph_models.rudder.network.graph_model import GraphModel


@dataclass(frozen=True)
class Prediction:
    """What a model makes of some runs. The arrays have a row for each moment."""

    # For each run: the states of each label, by its column, or by "" where a rig has only one.
    runs: list[dict[str, MomentStates]]
    # [moments, classes]: of each label, of all of them, and the likeliest class.
    probabilities_by_label: dict[str, np.ndarray]
    probabilities: np.ndarray
    diagnosis: np.ndarray
    # Above 1, the moment is unlike healthy or, where a fault is named, unlike that fault.
    novelty: np.ndarray
    # As in `MomentStates`, over all labels.
    states: np.ndarray
    counts: np.ndarray
    measured: Measured

    @property
    def unfamiliar(self) -> np.ndarray:
        return self.states == UNFAMILIAR


@dataclass(frozen=True)
class RigModel:
    health: Health
    repeats: Repeats
    linker: Linker
    # For each label that has faults to name, as in `Prediction.runs`.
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
    def networks(self) -> list["GraphModel"]:
        return [network for it in self.classifiers.values() for network in it.members.networks]

    @property
    def meta_path_weights(self) -> dict[str, float]:
        """β for each meta-path, as the mean over the networks."""
        if not self.networks:
            return {}
        weights = np.mean([network.meta_path_weights for network in self.networks], axis=0)
        return dict(zip(self.layout.others, weights.tolist(), strict=True))

    def predict(self, moments: Moments, paths: MetaPaths | None = None) -> Prediction:
        """Score and classify some runs, and let the rules give each moment its state. Labels are
        never read."""
        health, healthy = self.health, self.layout.healthy
        features, measured = self.scaler.features(moments), health.measure(moments)
        if paths is None:
            paths = self.linker.meta_paths(features, moments.position) if self.networks else {}
        signature = signature_of(health, measured.offsets, features) * measured.usable
        labels = self.layout.label_columns or [""]
        by_label = {label: np.ones((len(moments), 1)) for label in labels}
        for label, classifier in self.classifiers.items():
            logits = classifier.voters.logits(self.layout, features, paths)
            by_label[label] = classifier.blend.probabilities(logits)

        runs, novelty = [], np.empty(len(moments))
        for rows in by_run(np.arange(len(moments)), moments.starts):
            observed, novelty[rows] = health.observe(measured, rows)
            namings: dict[str, Naming | None] = dict.fromkeys(labels)
            unlike = {}
            for label, classifier in self.classifiers.items():
                said = classifier.name(by_label[label][rows], signature[rows])
                namings[label], unlike[label] = said
            runs.append(states_by_label(observed, namings, healthy))
            for label, unlikeness in unlike.items():
                novelty[rows] = np.where(runs[-1][label].is_named, unlikeness, novelty[rows])

        shown = [over_labels(list(run.values()), healthy) for run in runs]
        all_healthy = np.prod([label[:, 0] for label in by_label.values()], axis=0)
        probabilities = np.column_stack([all_healthy, *(it[:, 1:] for it in by_label.values())])
        return Prediction(
            runs,
            by_label,
            probabilities,
            np.array(self.classes, object)[probabilities.argmax(axis=1)],
            novelty,
            np.hstack([run.states for run in shown]),
            np.hstack([run.counts for run in shown]),
            measured,
        )
