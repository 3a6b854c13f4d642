"""The graph transformer's soft meta-paths, walked without ever building their matrices.

Each channel has A_P = Q₁ ⋯ Q_L, where Q_l = Σₜ αₗₜ Aₜ over the edge types and the identity, and α
is a softmax (TN-GTN, equations 4 to 7). The layer gives D⁻¹ A_P X.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from faultgraph_schema.wiring.graph import EdgeType

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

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

    def matrices(self, graph: "HeteroData") -> Matrices:
        """The `mean_matrix` of each edge type."""
        return {
            of: mean_matrix(graph[of].edge_index.numpy(), graph[of].size())
            for of in self.edge_types
        }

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

    def table(
        self, x: np.ndarray, matrices: Matrices, rows: np.ndarray, **featured: np.ndarray
    ) -> np.ndarray:
        """[X, 1] carried along each of `paths` to `rows`, as [rows, paths, features + 1].

        A_P X is linear in these, so training does its sparse work once.
        """
        table = np.empty((len(rows), len(self.paths), x.shape[1] + 1), dtype=x.dtype)
        last_hops = {of: matrix[rows] for of, matrix in matrices.items() if of[0] == self.target}

        def fill(carried: np.ndarray, depth: int, numbered: list[tuple[int, MetaPath]]) -> None:
            # Paths that end alike share their products.
            if len(numbered[0][1]) == depth:
                table[:, numbered.pop(0)[0]] = carried[rows]
            for edge_type, group in groupby(numbered, key=lambda entry: entry[1][-1 - depth]):
                if depth + 1 == self.length:
                    table[:, next(group)[0]] = last_hops[edge_type] @ carried
                else:
                    fill(matrices[edge_type] @ carried, depth + 1, list(group))

        ends = [path[-1][2] if path else self.target for path in self.paths]
        for kind, features in {self.target: x, **featured}.items():
            ending_there = [entry for entry in enumerate(self.paths) if ends[entry[0]] == kind]
            fill(_with_ones(features), 0, ending_there)
        return table


def mean_matrix(edges: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    """Row-normalised, so that `A @ x` is the mean of x over a source's targets."""
    source, target = edges
    share = 1 / np.bincount(source)[source].astype(np.float32)
    return sparse.csr_array((share, (source, target)), shape)


def _with_ones(x: np.ndarray) -> np.ndarray:
    """A column of ones rides along, and ends as the row sums of A_P."""
    return np.hstack([x, np.ones((len(x), 1), dtype=x.dtype)])
