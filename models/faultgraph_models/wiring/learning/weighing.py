"""Fit how much say the network has in the findings, on labels that it wasn't trained on."""

from collections.abc import Sequence

import numpy as np

from faultgraph_models.gate import Performance
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.circuit.hypothesis import Cause
from faultgraph_models.wiring.circuit.overruling import overruled
from faultgraph_models.wiring.diagnosis import node_classes
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import CIRCUIT_ALONE, NetworkWeight
from faultgraph_schema.wiring.classes import LABELS, PSEUDO_FAULTS

_TRUSTS = (0.0, 0.3, 0.6, 1.2)
# From the least say to the most. The first is the circuit alone, and the last the network.
WEIGHTS = tuple(
    NetworkWeight(trust, above) for above in (1.0, 0.9, 0.7, 0.5, 0.0) for trust in _TRUSTS
)
# More say must gain this much mean F1, and may lose this share of the real faults for it.
_WORTH_MORE_SAY, MOST_REAL_FAULTS_LOST = 0.005, 0.05


class Predicted:
    """A confirmed run with one network's probabilities, which can be diagnosed at any weight."""

    def __init__(
        self, graph: RunGraph, probabilities: np.ndarray, alone: list[Cause] | None = None
    ) -> None:
        """`alone` are the circuit's own causes, where they are known already."""
        self.graph, self.probabilities = graph, probabilities
        self._labelled = graph.y[graph.failed] > 0
        self.nodes = graph.failed[self._labelled]
        self.truth = np.array(LABELS, dtype=object)[graph.y[self.nodes]]
        self._searched = {} if alone is None else {CIRCUIT_ALONE.trust: alone}

    def causes(self, weight: NetworkWeight) -> list[Cause]:
        if weight.trust not in self._searched:
            self._searched[weight.trust] = find_causes(self.graph, self.probabilities, weight.trust)
        found = self._searched[weight.trust]
        return overruled(self.graph, found, self.probabilities, weight.overrules_above)

    def said(self, weight: NetworkWeight) -> np.ndarray:
        """The class of each labelled node's finding."""
        return node_classes(self.graph, self.causes(weight))[0][self.nodes]

    def likeliest(self, scores: np.ndarray | None = None) -> np.ndarray:
        """The network's own class for each labelled node, or that of other scores."""
        scores = self.probabilities if scores is None else scores
        return np.array(LABELS[1:], dtype=object)[scores[self._labelled].argmax(axis=1)]


def fit_weight(runs: Sequence[Predicted], among: Sequence[NetworkWeight]) -> NetworkWeight:
    """The least say that scores about as well as any."""
    truth = np.concatenate([run.truth for run in runs])
    scored = {
        weight: Performance.of(truth, np.concatenate([r.said(weight) for r in runs]), PSEUDO_FAULTS)
        for weight in among
    }
    fewest_found = scored[among[0]].share_found - MOST_REAL_FAULTS_LOST
    safe = {
        weight: one.mean_f1 for weight, one in scored.items() if one.share_found >= fewest_found
    }
    return next(weight for weight, f1 in safe.items() if f1 >= max(safe.values()) - _WORTH_MORE_SAY)
