"""The graph transformer's soft meta-paths, walked without ever building their matrices.

Each channel has A_P = Q₁ ⋯ Q_L, where Q_l = Σₜ αₗₜ Aₜ over the edge types and the identity, and α
is a softmax (TN-GTN, equations 4 to 7). The layer gives D⁻¹ A_P X.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from faultgraph_schema.wiring.graph import EdgeType

MetaPath = tuple[EdgeType, ...]
Matrices = Mapping[EdgeType, sparse.csr_array]

# The identity always has some weight, so a row sum is zero only by underflow.
LEAST_ROW_SUM = 1e-20


class MetaPaths:
    """Every walk of at most `length` edges from `target` nodes to those with features.

    Those are the targets themselves, and the types in `featured`.

    `alphas` is [length, channels, edge types + 1]. The last is the identity, which lets a channel
    learn a shorter path.
    """

    def __init__(
        self, edge_types: Sequence[EdgeType], target: str, length: int, featured: Sequence[str] = ()
    ) -> None:
        self.edge_types, self.target, self.length = tuple(edge_types), target, length
        walks: list[tuple[list[int], MetaPath, str]] = [([], (), target)]
        for _ in range(length):
            walks = [([*steps, len(edge_types)], path, at) for steps, path, at in walks] + [
                ([*steps, number], (*path, edge_type), edge_type[2])
                for steps, path, at in walks
                for number, edge_type in enumerate(edge_types)
                if edge_type[0] == at
            ]
        closed = [(steps, path) for steps, path, at in walks if at in (target, *featured)]
        self.paths = sorted({path for _, path in closed}, key=lambda path: path[::-1])
        # Each choice of a candidate at every hop, and the path that it spells.
        self.steps = np.array([steps for steps, _ in closed])
        self.spelt = np.array([self.paths.index(path) for _, path in closed])

    def weights(self, alphas: np.ndarray) -> np.ndarray:
        """Each of `paths`' weight in A_P, as [channels, paths]: the product of its α."""
        by_choice = alphas[np.arange(self.length), :, self.steps].prod(1)
        return np.array([np.bincount(self.spelt, channel) for channel in by_choice.T])

    def walk(self, alphas: np.ndarray, x: np.ndarray, matrices: Matrices) -> np.ndarray:
        """Q₁(Q₂(… X)) ÷ Q₁(Q₂(… 1)), hop by hop, as [nodes, channels, features]."""
        channels = []
        for channel in alphas.swapaxes(0, 1).tolist():
            state = {self.target: _with_ones(x)}
            for alpha in reversed(channel):
                mixed = {kind: alpha[-1] * h for kind, h in state.items()}
                for share, edge_type in zip(alpha, self.edge_types, strict=False):
                    source, _, target = edge_type
                    if target in state:
                        message = (share * matrices[edge_type]) @ state[target]
                        mixed[source] = mixed.get(source, 0) + message
                state = mixed
            h = state[self.target]
            channels.append(h[:, :-1] / h[:, -1:].clip(LEAST_ROW_SUM))
        return np.stack(channels, axis=1)


def mean_matrix(edges: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Row-normalised, so that `A @ x` is the mean of x over a source's targets."""
    source, target = edges
    share = 1 / np.bincount(source)[source].astype(np.float32)
    return sparse.csr_array((share, (source, target)), shape)


def _with_ones(x: np.ndarray) -> np.ndarray:
    """A column of ones rides along, and ends as the row sums of A_P."""
    return np.hstack([x, np.ones((len(x), 1), dtype=x.dtype)])
