"""The graph transformer layer, which learns meta-paths without ever building their matrices."""

import warnings
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch_geometric.data import HeteroData

from faultgraph_schema.wiring.graph import EdgeType

MetaPath = tuple[EdgeType, ...]


class Adjacency:
    """One edge type's row-normalised matrix: `A @ x` is the mean of x over a source's targets."""

    def __init__(self, edge_index: Tensor, size: tuple[int, int], dtype: torch.dtype) -> None:
        degree = torch.bincount(edge_index[0], minlength=size[0]).to(dtype)
        entries = torch.sparse_coo_tensor(
            edge_index, 1 / degree[edge_index[0]], size, check_invariants=True
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sparse CSR tensor support is in beta")
            self.matrix = entries.to_sparse_csr()
            self.transposed = entries.t().to_sparse_csr()

    def __matmul__(self, x: Tensor) -> Tensor:
        return _Product.apply(x.flatten(1), self).view(self.matrix.shape[0], *x.shape[1:])


class _Product(torch.autograd.Function):
    """Left to itself, torch would transpose the sparse matrix anew in every backward pass."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, adjacency: Adjacency) -> Tensor:
        ctx.adjacency = adjacency
        return adjacency.matrix @ x

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return ctx.adjacency.transposed @ gradient.contiguous(), None


def adjacencies(
    graph: HeteroData, edge_types: Sequence[EdgeType], dtype: torch.dtype = torch.float32
) -> dict[EdgeType, Adjacency]:
    def of(edge_type: EdgeType) -> Adjacency:
        size = graph[edge_type[0]].num_nodes, graph[edge_type[2]].num_nodes
        return Adjacency(graph[edge_type].edge_index, size, dtype)

    return {edge_type: of(edge_type) for edge_type in edge_types}


class GraphTransformer(nn.Module):
    """Soft selection of meta-paths that start at `target` nodes (TN-GTN, equations 4 to 7).

    Each channel has A_P = Q₁ ⋯ Q_L, where Q_l = Σₜ αₗₜ Aₜ over the edge types and the identity,
    and α is a softmax. The layer gives D⁻¹ A_P X, with shape [nodes, channels, features].

    `forward` computes Q₁(Q₂(… X)) ÷ Q₁(Q₂(… 1)) hop by hop. Where X is fixed and lies on the
    target nodes alone, `path_table` does the sparse work once and `mix` gives the same result.
    """

    _steps: Tensor
    _step_paths: Tensor

    def __init__(
        self, edge_types: Sequence[EdgeType], target: str, length: int, channels: int
    ) -> None:
        super().__init__()
        self.edge_types, self.target = tuple(edge_types), target
        # The last candidate is the identity, which lets a channel learn a shorter path.
        self.selection = nn.Parameter(torch.empty(length, channels, len(edge_types) + 1))

        walks: list[tuple[list[int], MetaPath, str]] = [([], (), target)]
        for _ in range(length):
            walks = [([*steps, len(edge_types)], path, at) for steps, path, at in walks] + [
                ([*steps, number], (*path, edge_type), edge_type[2])
                for steps, path, at in walks
                for number, edge_type in enumerate(edge_types)
                if edge_type[0] == at
            ]
        closed = [(steps, path) for steps, path, at in walks if at == target]
        self.paths = sorted({path for _, path in closed}, key=lambda path: path[::-1])
        numbers = [self.paths.index(path) for _, path in closed]
        self.register_buffer("_steps", torch.tensor([s for s, _ in closed]), persistent=False)
        self.register_buffer("_step_paths", torch.tensor(numbers), persistent=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.normal_(self.selection, std=1.0)

    def forward(self, x: Mapping[str, Tensor], matrices: Mapping[EdgeType, Adjacency]) -> Tensor:
        """`x` holds features [nodes, features] for the target and any other node types."""
        alphas = self.selection.softmax(-1).unsqueeze(-1)
        # A column of ones rides along, and ends as the row sums of A_P.
        state = {kind: _with_ones(features).unsqueeze(1) for kind, features in x.items()}
        for hops_left in reversed(range(len(alphas))):
            alpha, wanted = alphas[hops_left], self._reachable(hops_left)
            mixed = {kind: alpha[:, -1] * h for kind, h in state.items() if kind in wanted}
            for number, edge_type in enumerate(self.edge_types):
                source, _, target = edge_type
                if source in wanted and target in state:
                    message = _hop(matrices[edge_type], state[target], alpha[:, number])
                    mixed[source] = mixed[source] + message if source in mixed else message
            state = mixed
        return _normalised(state[self.target])

    def _reachable(self, hops: int) -> set[str]:
        kinds = {self.target}
        for _ in range(hops):
            kinds |= {target for source, _, target in self.edge_types if source in kinds}
        return kinds

    def path_weights(self) -> Tensor:
        """Each of `paths`' weight in A_P, as [channels, paths]: the product of its α."""
        alphas = self.selection.softmax(-1)
        weights = alphas[torch.arange(len(alphas)), :, self._steps].prod(1)
        by_path = weights.new_zeros(len(self.paths), weights.shape[1])
        return by_path.index_add(0, self._step_paths, weights).T

    @torch.no_grad()
    def path_table(self, x: Tensor, matrices: Mapping[EdgeType, Adjacency], rows: Tensor) -> Tensor:
        """[X, 1] carried along each of `paths` to `rows`, as [rows, paths, features + 1]."""
        table = x.new_empty(len(rows), len(self.paths), x.shape[1] + 1)

        def fill(carried: Tensor, depth: int, numbered: list[tuple[int, MetaPath]]) -> None:
            # Paths that end alike share their products.
            if len(numbered[0][1]) == depth:
                table[:, numbered.pop(0)[0]] = carried[rows]
            for edge_type, group in groupby(numbered, key=lambda entry: entry[1][-1 - depth]):
                fill(matrices[edge_type].matrix @ carried, depth + 1, list(group))

        fill(_with_ones(x), 0, list(enumerate(self.paths)))
        return table

    def mix(self, table: Tensor) -> Tensor:
        return _normalised(self.path_weights() @ table)


def _hop(matrix: Adjacency, h: Tensor, alpha: Tensor) -> Tensor:
    """α A h, with α applied on the side that has fewer rows."""
    rows, columns = matrix.matrix.shape
    return matrix @ (alpha * h) if columns < rows and h.shape[1] > 1 else alpha * (matrix @ h)


def _with_ones(x: Tensor) -> Tensor:
    return torch.cat([x, x.new_ones(len(x), 1)], dim=1)


def _normalised(h: Tensor) -> Tensor:
    # The identity always has some weight, so a row sum is zero only by underflow.
    return h[..., :-1] / h[..., -1:].clamp_min(1e-20)
