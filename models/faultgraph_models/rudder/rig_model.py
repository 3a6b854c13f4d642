"""A trained model of one rig."""

from dataclasses import dataclass, replace

import numpy as np

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.behaviour import Departure
from faultgraph_models.rudder.health.familiarity import Familiarity
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.sensors import Outages
from faultgraph_models.rudder.health.signatures import Signatures, signature_of
from faultgraph_models.rudder.inputs.features import Features, Scaler
from faultgraph_models.rudder.network.graph_model import GraphModel
from faultgraph_schema.rudder.moments import MetaPaths, Moments
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.settings import HGANN, LDA, TREES
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, UNFAMILIAR

# A moment is sure at this confidence, and an unfamiliar one is far at this distance.
_SURE, _FAR = 0.75, 1.5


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
    # Above 1, the moment is unlike healthy or, where a fault is named, unlike that fault.
    novelty: np.ndarray
    # The diagnosis, or else unfamiliar or inconclusive.
    states: np.ndarray
    # As `faultgraph_schema.rudder.verdicts.counted` takes them.
    sure: np.ndarray
    far: np.ndarray
    outages: Outages
    offsets: np.ndarray
    departure: Departure

    @property
    def unfamiliar(self) -> np.ndarray:
        return self.states == UNFAMILIAR


@dataclass(frozen=True)
class RigModel:
    classes: list[str]
    health: Health
    linker: Linker
    members: Members
    # These three are None for a model of healthy runs alone.
    blend: Blend | None
    familiarity: Familiarity | None
    signatures: Signatures | None

    @property
    def layout(self) -> Layout:
        return self.health.layout

    @property
    def scaler(self) -> Scaler:
        return self.health.scaler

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
        """The classifier chooses among the states that it was taught, and its choice stands only
        with evidence. Labels are never read."""
        features, health = self.scaler.features(moments), self.health
        probabilities = np.ones((len(moments), 1))
        if self.blend:
            paths = paths or self.linker.meta_paths(features, moments.position)
            logits = self.voters.logits(self.layout, features, paths)
            probabilities = self.blend.probabilities(logits)
        chosen = probabilities.argmax(axis=1)
        is_fault = chosen > 0

        outages, offsets = health.sensors.outages(moments), health.offsets(moments)
        dead = outages.dead
        # A spell of a named fault is no evidence against the moments that follow it.
        position = _since_change(is_fault, moments.starts)
        departure = health.behaviour.departure(offsets, moments.position, dead, position)
        novelty = np.where(is_fault, 0, departure.distance)
        if self.familiarity:
            known = self.familiarity.novelty(self.scaler.standardise(moments), features)
            # A model of format 1 has no relations, so this speaks for its healthy moments too.
            novelty = np.maximum(novelty, known * (is_fault | (self.signatures is None)))
        if self.signatures:
            seen = np.where(dead, 0, signature_of(health.behaviour, offsets, features))
            novelty = np.maximum(novelty, self.signatures.unlikeness(seen, chosen))

        is_new = self.scaler.conditions.is_new(moments.conditions).any(axis=1)
        is_wrong = departure.distance > 1
        in_doubt = dead.any(axis=1) | bool(health.blunt_subsystems)
        diagnosis = np.array(self.classes, dtype=object)[chosen]
        states = np.where((novelty > 1) | is_new, UNFAMILIAR, diagnosis)
        # Only live sensors can show that something is wrong, and only all of them that nothing is.
        states[dead.any(axis=1) & ~is_wrong & ~is_new] = INCONCLUSIVE
        states[outages.blind | (in_doubt & (states == self.layout.healthy))] = INCONCLUSIVE
        sure = probabilities.max(axis=1) >= _SURE
        reach = np.maximum(departure.distance, departure.alone.max(axis=1))
        far = is_new | (reach > np.where(states == UNFAMILIAR, _FAR, 1))
        return Prediction(
            probabilities, diagnosis, novelty, states, sure, far, outages, offsets, departure
        )


def _since_change(marks: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """How many moments come before each since a spell of marked moments last began or ended."""
    rows = np.arange(len(marks))
    return rows - np.maximum.accumulate(rows * (starts | (marks != np.roll(marks, 1))))
