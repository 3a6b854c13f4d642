"""A trained model of one rig."""

from dataclasses import dataclass, replace

import numpy as np

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.familiarity import Familiarity
from faultgraph_models.rudder.health.healthy_range import HealthyRange
from faultgraph_models.rudder.inputs.features import Features, Scaler
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.settings import HGANN, LDA, TREES

# A moment that lacks more than this share of a subsystem's parameters can't be vouched for.
_MOST_GAPS = 0.5


@dataclass(frozen=True)
class Members:
    networks: list[GraphModel]
    discriminant: Discriminant | None
    trees: Trees | None

    def logits(self, layout: Layout, features: Features, paths: MetaPaths) -> dict[str, np.ndarray]:
        logits = {}
        if self.networks:
            logits[HGANN] = np.mean([n.logits(layout, features, paths) for n in self.networks], 0)
        if self.discriminant:
            logits[LDA] = self.discriminant.logits(features)
        if self.trees:
            logits[TREES] = self.trees.logits(features)
        return logits


@dataclass(frozen=True)
class Prediction:
    # [moments, classes].
    probabilities: np.ndarray
    diagnosis: np.ndarray
    # Above 1, the parameters are unlike those of training.
    novelty: np.ndarray
    unfamiliar: np.ndarray


@dataclass(frozen=True)
class RigModel:
    classes: list[str]
    scaler: Scaler
    linker: Linker
    members: Members
    # None for a model of healthy runs alone, which answers healthy or unfamiliar.
    blend: Blend | None
    familiarity: Familiarity
    healthy_range: HealthyRange

    @property
    def layout(self) -> Layout:
        return self.linker.layout

    @property
    def voters(self) -> Members:
        """Trees that validation gave no weight aren't asked, which saves loading LightGBM."""
        has_say = self.blend and self.blend.weights.get(TREES)
        return self.members if has_say else replace(self.members, trees=None)

    @property
    def meta_path_weights(self) -> dict[str, float]:
        """β for each meta-path, as the mean over the networks."""
        if not self.members.networks:
            return {}
        weights = np.mean([network.meta_path_weights for network in self.members.networks], axis=0)
        return dict(zip(self.layout.others, weights.tolist(), strict=True))

    def predict(self, moments: Moments, paths: MetaPaths | None = None) -> Prediction:
        """Meta-paths come from the store, or are worked out here. Labels are never read."""
        features = self.scaler.features(moments)
        probabilities = np.ones((len(moments), 1))
        if self.blend:
            paths = paths or self.linker.meta_paths(features, moments.position)
            logits = self.voters.logits(self.layout, features, paths)
            probabilities = self.blend.probabilities(logits)
        novelty = self.familiarity.novelty(self.scaler.standardise(moments), features)
        unfamiliar = (
            (novelty > 1)
            | self.scaler.conditions.is_new(moments.conditions).any(axis=1)
            | self.is_blind(moments)
        )
        diagnosis = np.array(self.classes, dtype=object)[probabilities.argmax(axis=1)]
        return Prediction(probabilities, diagnosis, novelty, unfamiliar)

    def gaps(self, moments: Moments) -> np.ndarray:
        """[moments, parameters]: True for a missing reading that training usually had."""
        return np.isnan(moments.values) & self.scaler.usually_read

    def is_blind(self, moments: Moments) -> np.ndarray:
        gaps, expected = self.gaps(moments), self.scaler.usually_read
        by_subsystem = [
            gaps[:, columns].sum(axis=1) > _MOST_GAPS * expected[columns].sum()
            for columns in self.layout.columns.values()
        ]
        return np.any(by_subsystem, axis=0) | np.isnan(moments.values).all(axis=1)
