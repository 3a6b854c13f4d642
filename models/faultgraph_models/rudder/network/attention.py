"""The two attention layers of a heterogeneous graph attention network, for any graph."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 8
SEMANTIC_WIDTH = 128
ATTENTION_DROPOUT = 0.6
# Up to so many edges, as in a training batch, a message for each is the quickest way to sum them.
_FEW_EDGES = 4096


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Edges from `sources` nodes to `targets` nodes, ordered by target."""

    source: Tensor
    target: Tensor
    sources: int
    targets: int

    @classmethod
    def of(cls, edge_index: Tensor, nodes: int) -> "Neighbours":
        """From PyG's `edge_index` [2, edges] among one type of node, in any order."""
        source, target = edge_index[:, torch.argsort(edge_index[1], stable=True)]
        return cls(source.contiguous(), target.contiguous(), nodes, nodes)

    def weighted_sum(self, weights: Tensor, values: Tensor) -> Tensor:
        """Σⱼ wᵢⱼ · vⱼ for each head: [edges, heads] and [sources, heads, width] in."""
        if len(self.source) <= _FEW_EDGES:
            messages = values.index_select(0, self.source) * weights.unsqueeze(2)
            empty = values.new_zeros(self.targets, *values.shape[1:])
            return empty.index_add(0, self.target, messages)
        degrees = torch.bincount(self.target, minlength=self.targets)
        starts = degrees.cumsum(0) - degrees
        heads = zip(weights.T.contiguous(), values.transpose(0, 1).contiguous(), strict=True)
        sums = [
            functional.embedding_bag(
                self.source, head, starts, mode="sum", per_sample_weights=weight
            )
            for weight, head in heads
        ]
        return torch.stack(sums, dim=1)


class NodeAttention(nn.Module):
    """Equations 9 to 11 on one meta-path, with an optional decay in time.

    αᵢⱼ = softmaxⱼ(LeakyReLU(aᵀ[hᵢ ‖ hⱼ]) − λ · ageᵢⱼ) and zᵢ = ELU(Σⱼ αᵢⱼ hⱼ), for each head.
    """

    def __init__(self, width: int, heads: int = HEADS, rate: float = ATTENTION_DROPOUT) -> None:
        super().__init__()
        self.heads, self.rate = heads, rate
        self.of_target = nn.Parameter(torch.empty(heads, width // heads))
        self.of_source = nn.Parameter(torch.empty(heads, width // heads))
        self.log_decay = nn.Parameter(torch.empty(heads))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        nn.init.xavier_uniform_(self.of_target)
        nn.init.xavier_uniform_(self.of_source)
        # The heads start with memories from about fifty moments long to one.
        self.log_decay.data = torch.linspace(-4, 0, self.heads)

    def forward(
        self, sources: Tensor, targets: Tensor, edges: Neighbours, age: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """From projected nodes [nodes, width], give z [targets, width] and α [edges, heads]."""
        from_source = sources @ torch.block_diag(*self.of_source).T
        from_target = targets @ torch.block_diag(*self.of_target).T
        scores = from_source.index_select(0, edges.source)
        scores += from_target.index_select(0, edges.target)
        scores = functional.leaky_relu_(scores, 0.2)
        if age is not None:
            scores = torch.addmm(scores, age.unsqueeze(1), self.log_decay.exp()[None], alpha=-1)

        rows = edges.target.unsqueeze(1).expand_as(scores)
        empty = torch.zeros_like(from_target)
        peaks = empty.scatter_reduce(0, rows, scores.detach(), "amax", include_self=False)
        weights = (scores - peaks.index_select(0, edges.target)).exp_()
        # Dividing each node's sum costs less than dividing each edge's weight.
        totals = empty.scatter_add(0, rows, weights).clamp_min(1)
        values = sources.unflatten(1, (self.heads, -1))
        sums = edges.weighted_sum(functional.dropout(weights, self.rate, self.training), values)
        with torch.no_grad():
            attention = weights / totals.index_select(0, edges.target)
        return functional.elu((sums / totals.unsqueeze(2)).flatten(1)), attention


class SemanticAttention(nn.Module):
    """Equations 12 to 14: β = softmax(meanᵢ qᵀ tanh(W zᵢ + b)) and Z = Σ β z.

    That mean is over all nodes, so one node's answer would depend on the rest of its batch.
    Outside training, the β that `freeze` kept is used instead.
    """

    frozen: Tensor

    def __init__(self, width: int, meta_paths: int) -> None:
        super().__init__()
        self.project = nn.Linear(width, SEMANTIC_WIDTH)
        self.query = nn.Parameter(torch.empty(SEMANTIC_WIDTH))
        self.register_buffer("frozen", torch.empty(meta_paths))
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self.project.reset_parameters()
        nn.init.normal_(self.query, std=0.1)
        self.frozen.fill_(1 / max(len(self.frozen), 1))

    def importance(self, views: list[Tensor]) -> Tensor:
        scores = [self.project(view).tanh_().mean(dim=0) @ self.query for view in views]
        return torch.stack(scores).softmax(dim=0)

    def freeze(self, views: list[Tensor]) -> None:
        if views:
            self.frozen = self.importance(views).detach()

    def forward(self, views: list[Tensor]) -> Tensor:
        """One view [nodes, width] for each meta-path, fused into one."""
        if len(views) == 1:
            return views[0]
        shares = self.importance(views) if self.training else self.frozen
        fused = shares[0] * views[0]
        for share, view in zip(shares[1:], views[1:], strict=True):
            fused = torch.addcmul(fused, share, view)
        return fused
