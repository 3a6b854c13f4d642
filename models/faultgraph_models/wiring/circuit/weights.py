"""How far each class of fault may explain each failed continuity check."""

import numpy as np

from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_schema.wiring.classes import FAULTS

# The network has read the same log as the circuit, so its odds count only to this power, and no
# further than this. Where the design has no wires, it has more to add.
_TRUST, _TRUST_WITHOUT_WIRES = 0.3, 0.6
_LEAST = 0.01

# By class: a pass on the tester's second try, and a wire that the tester found to arrive nowhere.
_RECOVERED = np.array([1, 0.03, 0.03, 0.6])
_NOWHERE = np.array([1, 0.003, 0.003, 1])


def check_weights(design: Design, checks: Checks, probabilities: np.ndarray) -> np.ndarray:
    """[continuity checks, FAULTS], from the network's `probabilities` for the failed nodes."""
    view, ends = design.view, checks.ends[:, : checks.first_pair]
    by_node = np.zeros((view.size, len(FAULTS)))
    by_node[view.failed] = probabilities
    # A pin with several checks, such as a net's reference, speaks for none of them.
    shared = (by_node / checks.times_read.clip(1)[:, None] ** 2)[ends].sum(axis=0) + 1e-12
    odds = shared / shared.max(axis=1, keepdims=True)

    # The failed pins of one plug are judged on much the same evidence, so they share one say.
    company = np.bincount(view.plug, checks.lost)[view.plug][ends].max(axis=0)
    trust = np.where(design.net_sizes[design.nets[ends[0]]] > 1, _TRUST, _TRUST_WITHOUT_WIRES)
    weights = (odds ** trust[:, None]).clip(_LEAST) ** (1 / np.sqrt((company / 2).clip(1)))[:, None]
    for said, by_class in ((view.recovered, _RECOVERED), (view.nowhere, _NOWHERE)):
        weights[checks.worst(said)[: checks.first_pair] > 0] *= by_class
    return weights
