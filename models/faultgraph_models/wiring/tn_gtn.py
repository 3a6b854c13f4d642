"""TN-GTN as diagnosis runs it: trained weights, applied with NumPy. `learning` trains them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import safetensors.numpy

from faultgraph_models.wiring.aircraft_graph import AircraftGraph
from faultgraph_models.wiring.association import score_sums
from faultgraph_models.wiring.meta_paths import Matrices, MetaPaths, mean_matrix
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.errors import StoreVersionError
from faultgraph_schema.wiring import graph as g

# Stored with the weights. A change to the inputs or the layers needs a new number. A model of an
# earlier number is then trained anew on its own runs.
FORMAT = 2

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


@lru_cache(maxsize=2)
def matrices_of(aircraft: AircraftGraph) -> Matrices:
    counts = aircraft.counts
    return {
        of: mean_matrix(edges, (counts[of[0]], counts[of[2]]))
        for of, edges in aircraft.edges.items()
    }


def signals(run: RunGraph) -> np.ndarray:
    return np.stack([run.feature[name] for name in SIGNALS], axis=1)


def own_features(run: RunGraph) -> np.ndarray:
    """A node's readings, and equation 2: the failing share of its partners, weighed by score."""
    failing, tested = (
        score_sums(run, run.feature[name].astype(float))
        for name in ("continuity_failed", "continuity_tested")
    )
    return np.column_stack([run.x, 4 * failing / (tested + 1)]).astype(np.float32)


def is_outdated(content: bytes) -> bool:
    """Whether these stored weights were trained on inputs that are no longer made."""
    return int(safetensors.numpy.load(content)["format"]) < FORMAT


@dataclass(frozen=True, eq=False)
class TnGtn:
    """An ANN on a node's readings, enhanced by graph convolution over learned meta-paths.

    Channel c gives H_c = σ([D⁻¹ A_c X, X] W_c): equation 8 with rows normalised, and with weights
    of its own for the self-loop.
    """

    # By the names of `learning.networks.TnGtnNetwork`'s parameters, and `temperature`.
    weights: Mapping[str, np.ndarray]

    def probabilities(self, run: RunGraph) -> np.ndarray:
        """[failed nodes, FAULTS]. Passing nodes never reach a model."""
        w, x, rows = self.weights, signals(run), run.failed
        around = META_PATHS.walk(self._alphas(), x, matrices_of(run.aircraft))[rows]
        both = np.concatenate([around, np.broadcast_to(x[rows, None], around.shape)], axis=2)
        channels = (both.swapaxes(0, 1) @ w["convolution"]).swapaxes(0, 1) + w["bias"]
        flat = channels.clip(0).reshape(len(rows), w["bias"].size)
        features = np.hstack([own_features(run)[rows], flat])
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
