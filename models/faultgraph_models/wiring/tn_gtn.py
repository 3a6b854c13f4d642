"""TN-GTN as diagnosis runs it: trained weights, applied with NumPy. `learning` trains them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import safetensors.numpy

from faultgraph_models.wiring.aircraft_graph import AircraftGraph, group_total
from faultgraph_models.wiring.association import score_sums
from faultgraph_models.wiring.meta_paths import Matrices, MetaPaths, mean_matrix
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.errors import StoreVersionError
from faultgraph_schema.wiring import graph as g

# Stored with the weights. A change to the inputs or the layers needs a new number. A model of an
# earlier number is then trained anew on its own runs.
FORMAT = 3

STARTER_FILE = Path(__file__).with_name("starter.safetensors")

META_PATHS = MetaPaths(g.EDGE_TYPES, g.NODE, length=4)
# The readings that the graph transformer carries along its meta-paths.
SIGNALS = (
    "continuity_tested",
    "continuity_failed",
    "open",
    "insulation_failed",
    "isolation_failed",
    "retest_passed",
)
# The centres of the bands of a failed value, in decades from its limit.
_BANDS = {
    ("resistance", "continuity_failed"): (0, 0.12, 0.25, 0.38, 0.52, 0.7, 1.0, 1.5, 2.2, 4),
    ("insulation", "insulation_failed"): (0, 0.25, 0.55, 1.0, 1.5, 2.2, 3),
}
# A node's plug (NPN), that plug's connectors (NPE), its box, its wires' bundles, and the test.
GROUPS = ("NPN", "NPE", "box", "bundle", "test")
OWN_FEATURES = len(g.READING_FEATURES) + 1 + sum(map(len, _BANDS.values())) + 3 * len(GROUPS)


def _counted() -> np.ndarray:
    """From READING_FEATURES to open, high and leaking, and to whether each was looked for."""
    one = dict(zip(g.READING_FEATURES, np.eye(len(g.READING_FEATURES)), strict=True))
    failed = one["open"], one["continuity_failed"] - one["open"], one["insulation_failed"]
    tested = one["continuity_tested"], one["continuity_tested"], one["insulation_tested"]
    return np.column_stack([*failed, *tested]).astype(np.float32)


COUNTED = _counted()


@lru_cache(maxsize=2)
def matrices_of(aircraft: AircraftGraph) -> Matrices:
    counts = aircraft.counts
    return {
        of: mean_matrix(edges, (counts[of[0]], counts[of[2]]))
        for of, edges in aircraft.edges.items()
    }


def signals(run: RunGraph) -> np.ndarray:
    return np.stack([run.feature[name] for name in SIGNALS], axis=1)


def partners_failing(run: RunGraph) -> np.ndarray:
    """Equation 2: the failing share of each node's partners, weighed by their scores."""
    failing, tested = (
        score_sums(run, run.feature[name].astype(float))
        for name in ("continuity_failed", "continuity_tested")
    )
    return (4 * failing / (tested + 1)).astype(np.float32)


def bands(run: RunGraph) -> np.ndarray:
    """How near each node's failed values lie to each of `_BANDS`.

    With these, a few labels can teach a range, such as "3 to 5 Ω is the adapter".
    """
    columns = [
        np.interp(run.feature[value], centres, one) * run.feature[failed]
        for (value, failed), centres in _BANDS.items()
        for one in np.eye(len(centres))
    ]
    return np.column_stack(columns).astype(np.float32)


def group_shares(run: RunGraph) -> np.ndarray:
    """[nodes, 3 for each of GROUPS]: the shares of its groups that are open, high and leaking.

    Training takes the same from PyG's edges, in `learning.tensors`. Here they are group totals.
    """
    aircraft, counted = run.aircraft, run.x @ COUNTED
    size = len(counted)

    def totals(groups: np.ndarray) -> np.ndarray:
        return np.column_stack([group_total(groups, column) for column in counted.T])

    def by_group(pairs: np.ndarray, count: int) -> np.ndarray:
        sums = [np.bincount(pairs[1], column[pairs[0]], count) for column in counted.T]
        return _shares(np.column_stack(sums))

    def worst(pairs: np.ndarray, shares: np.ndarray, count: int) -> np.ndarray:
        found = np.zeros((count, shares.shape[1]))
        np.maximum.at(found, pairs[0], shares[pairs[1]])
        return found

    connectors = by_group(aircraft.edges[g.NE], aircraft.counts[g.EQUIPMENT])
    bundles = by_group(aircraft.bundle_pins, len(aircraft.bundle_names))
    columns = [
        _shares(totals(aircraft.plug) - counted),
        worst(aircraft.edges[g.PE], connectors, aircraft.counts[g.PLUG])[aircraft.plug],
        _shares(totals(np.append(aircraft.parent, -1)[aircraft.connector])),
        worst(aircraft.bundle_pins, bundles, size),
        _shares(totals(np.zeros(size, int))),
    ]
    return np.hstack(columns).astype(np.float32)


def _shares(counted: np.ndarray) -> np.ndarray:
    return counted[:, :3] / (counted[:, 3:] + 1)


class NetworkWeight(NamedTuple):
    """How much say the network has in the findings. Training fits it on held-out labels."""

    # The power to which its odds count in the circuit's search.
    trust: float
    # Where it is surer than this, it may give a small finding to the set-up or to plain damage.
    # At 1 it never does. At 0 it has the last word on every class.
    overrules_above: float


CIRCUIT_ALONE = NetworkWeight(trust=0.0, overrules_above=1.0)


def is_outdated(content: bytes) -> bool:
    """Whether these stored weights were trained on inputs that are no longer made."""
    return int(safetensors.numpy.load(content)["format"]) < FORMAT


@dataclass(frozen=True, eq=False)
class TnGtn:
    """An ANN on a node's readings, enhanced by graph convolution over learned meta-paths.

    Channel c gives H_c = σ([D⁻¹ A_c X, X] W_c): equation 8 with rows normalised, and with weights
    of its own for the self-loop.
    """

    # By the names of `learning.networks.TnGtnNetwork`'s parameters, with `temperature` and
    # `network_weight`.
    weights: Mapping[str, np.ndarray]

    def probabilities(self, run: RunGraph) -> np.ndarray:
        """[failed nodes, FAULTS]. Passing nodes never reach a model."""
        w, x, rows = self.weights, signals(run), run.failed
        around = META_PATHS.walk(self._alphas(), x, matrices_of(run.aircraft))[rows]
        both = np.concatenate([around, np.broadcast_to(x[rows, None], around.shape)], axis=2)
        channels = (both.swapaxes(0, 1) @ w["convolution"]).swapaxes(0, 1) + w["bias"]
        flat = channels.clip(0).reshape(len(rows), w["bias"].size)
        own = np.column_stack([run.x, partners_failing(run), bands(run), group_shares(run)])
        features = np.hstack([own[rows], flat])
        hidden = np.tanh(features @ w["hidden.weight"].T + w["hidden.bias"])
        logits = (hidden @ w["output.weight"].T + w["output.bias"]).astype(float)
        return _softmax(logits / w["temperature"])

    def meta_paths(self) -> pd.DataFrame:
        """Every meta-path's share of each channel, heaviest first: the paper's Table 4."""
        weights = META_PATHS.weights(self._alphas())
        shares = pd.DataFrame(
            weights / weights.sum(1, keepdims=True),
            index=pd.RangeIndex(1, len(weights) + 1, name="channel"),
            columns=pd.Index(map(g.meta_path_name, META_PATHS.paths), name="meta_path"),
        )
        listed = shares.stack().rename("weight").reset_index()
        return listed.sort_values(["channel", "weight"], ascending=[True, False], ignore_index=True)

    @cached_property
    def path_weights(self) -> dict[str, float]:
        """Each meta-path's largest share of any channel, by its name."""
        weights = META_PATHS.weights(self._alphas())
        shares = (weights / weights.sum(1, keepdims=True)).max(axis=0)
        return dict(zip(map(g.meta_path_name, META_PATHS.paths), shares.tolist(), strict=True))

    def with_temperature(self, temperature: float) -> Self:
        return type(self)({**self.weights, "temperature": np.array(temperature, np.float32)})

    @property
    def network_weights(self) -> dict[bool, NetworkWeight]:
        """By whether a design has wires. Without them, the circuit knows less."""
        rows = self.weights["network_weight"].tolist()
        return {bool(has_wires): NetworkWeight(*row) for has_wires, row in enumerate(rows)}

    def with_network_weights(self, fitted: Mapping[bool, NetworkWeight]) -> Self:
        """By whether a design has wires. What isn't given stays as it is."""
        both = np.array(self.weights.get("network_weight", [CIRCUIT_ALONE] * 2))
        for has_wires, weight in fitted.items():
            both[int(has_wires)] = weight
        return type(self)({**self.weights, "network_weight": both})

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save({**self.weights, "format": np.array(FORMAT)})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        weights = safetensors.numpy.load(content)
        if weights.pop("format") > FORMAT:
            raise StoreVersionError("A newer Faultgraph trained this model. Upgrade to use it.")
        return cls(weights)

    @classmethod
    def starter(cls) -> Self:
        """The shipped model, trained on simulated faults alone."""
        return cls.from_bytes(STARTER_FILE.read_bytes())

    def _alphas(self) -> np.ndarray:
        return _softmax(self.weights["transformer.selection"].astype(float))


def _softmax(logits: np.ndarray) -> np.ndarray:
    raised = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)
