"""Naming the faults of one label: the blend, and what held-out runs showed that it can tell."""

from dataclasses import dataclass, replace
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.rudder.classifiers.discriminant import Discriminant, Quadratic
from faultgraph_models.rudder.classifiers.signatures import Signatures
from faultgraph_models.rudder.classifiers.trees import Trees
from faultgraph_models.rudder.features import Features
from faultgraph_rules.rudder.states import STRONGEST_EVIDENCE, Naming
from faultgraph_schema.rudder.moments import MetaPaths
from faultgraph_schema.rudder.rig import Layout
from faultgraph_schema.rudder.settings import HGANN

if TYPE_CHECKING:
    from faultgraph_models.rudder.network.graph_model import GraphModel

# Two classes are told apart where their held-out moments are ranked rightly so often.
_LEAST_AUC = 0.75


@dataclass(frozen=True)
class Members:
    """The classifiers that a blend is made of."""

    networks: list["GraphModel"]
    others: dict[str, Discriminant | Quadratic | Trees]

    def logits(self, layout: Layout, features: Features, paths: MetaPaths) -> dict[str, np.ndarray]:
        logits = {}
        if self.networks:
            logits[HGANN] = np.mean([n.logits(layout, features, paths) for n in self.networks], 0)
        return logits | {name: member.logits(features) for name, member in self.others.items()}


@dataclass(frozen=True)
class Classifier:
    # The healthy label first.
    classes: list[str]
    members: Members
    blend: Blend
    signatures: Signatures
    # [classes, classes]: the pairs that held-out runs didn't tell apart.
    alike: np.ndarray
    # The evidence that a spell needs, to count on the classifier's word alone.
    limit: float

    @property
    def voters(self) -> Members:
        """A member that validation gave no weight isn't asked, which may save loading LightGBM."""
        others = {n: it for n, it in self.members.others.items() if self.blend.weights[n]}
        return replace(self.members, others=others)

    @property
    def alike_pairs(self) -> list[list[str]]:
        return [[self.classes[a], self.classes[b]] for a, b in np.argwhere(np.triu(self.alike))]

    def name(self, probabilities: np.ndarray, signature: np.ndarray) -> tuple[Naming, np.ndarray]:
        """The fault in each moment of one run, and how unlike its training moments that is."""
        chosen, evidence = choose(probabilities, self.alike)
        unlike = self.signatures.unlikeness(signature, chosen)
        # Of faults that can't be told apart, a run is given only the commonest.
        for fault in np.argsort(-np.bincount(chosen), kind="stable"):
            if fault and fault in chosen:
                chosen[(chosen > 0) & self.alike[fault, chosen]] = fault
        names = np.array(self.classes, object)[chosen]
        return Naming(names, evidence, unlike <= 1, self.limit), unlike


def choose(probabilities: np.ndarray, alike: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each moment's class, and its log-odds against healthy. A fault that can't be told from
    healthy is never chosen, and counts for healthy."""
    of_faults = probabilities * ~alike[0]
    of_faults[:, 0] = 0
    healthy = (1 - of_faults.sum(axis=1)).clip(1e-9)
    evidence = np.log(of_faults.max(axis=1).clip(1e-9) / healthy)
    chosen = np.where(evidence > 0, of_faults.argmax(axis=1), 0)
    return chosen, evidence.clip(-STRONGEST_EVIDENCE, STRONGEST_EVIDENCE)


def alike_classes(probabilities: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """From held-out moments. Of a class that was never held out, nothing is known."""
    alike = np.zeros((probabilities.shape[1],) * 2, bool)
    logs = np.log(probabilities.clip(1e-300))
    for a, b in combinations(np.unique(truth), 2):
        rows = (truth == a) | (truth == b)
        ranks, is_b = pd.Series(logs[rows, b] - logs[rows, a]).rank(), truth[rows] == b
        auc = (ranks[is_b].mean() - (is_b.sum() + 1) / 2) / (~is_b).sum()
        alike[a, b] = alike[b, a] = auc < _LEAST_AUC
    return alike
