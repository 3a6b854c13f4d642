"""Weighted sums over a node's neighbours, without a message tensor for each edge."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

# Edges whose gathered values stay in the processor's cache.
_BLOCK = 4096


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

    @cached_property
    def by_target(self) -> tuple[Tensor, Tensor]:
        """Each edge's source, and where each target's edges start."""
        return self.source, _starts(self.target, self.targets)

    @cached_property
    def by_source(self) -> tuple[Tensor, Tensor, Tensor]:
        """The same for the reversed edges, with the order that sorts them."""
        order = torch.argsort(self.source, stable=True)
        return self.target[order], _starts(self.source, self.sources), order

    def weighted_sum(self, weights: Tensor, values: Tensor) -> Tensor:
        """Σⱼ wᵢⱼ · vⱼ for each head: [edges, heads] and [sources, heads, width] in."""
        if len(self.source) <= _BLOCK:
            messages = values.index_select(0, self.source) * weights.unsqueeze(2)
            empty = values.new_zeros(self.targets, *values.shape[1:])
            return empty.index_add(0, self.target, messages)
        return _WeightedSum.apply(weights, values, self)


def _starts(nodes: Tensor, count: int) -> Tensor:
    degrees = torch.bincount(nodes, minlength=count)
    return degrees.cumsum(0) - degrees


def _bag_sums(weights: Tensor, values: Tensor, members: Tensor, starts: Tensor) -> Tensor:
    heads = zip(weights.T.contiguous(), values.transpose(0, 1).contiguous(), strict=True)
    sums = [
        embedding_bag(members, table, starts, mode="sum", per_sample_weights=weight)
        for weight, table in heads
    ]
    return torch.stack(sums, dim=1)


class _WeightedSum(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, values: Tensor, edges: Neighbours) -> Tensor:
        context.save_for_backward(weights, values)
        context.edges = edges
        return _bag_sums(weights.detach(), values.detach(), *edges.by_target)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        weights, values = (saved.detach() for saved in context.saved_tensors)
        edges: Neighbours = context.edges
        heads, width = values.shape[1:]
        # A product with this matrix sums each head's columns far faster than `sum` does.
        add_up = torch.eye(heads).to(values).repeat_interleave(width, dim=0)
        flat_values, flat_gradient = values.flatten(1), gradient.flatten(1).contiguous()
        of_weights = torch.empty_like(weights)
        for start in range(0, len(weights), _BLOCK):
            block = slice(start, start + _BLOCK)
            products = flat_values.index_select(0, edges.source[block])
            products *= flat_gradient.index_select(0, edges.target[block])
            torch.mm(products, add_up, out=of_weights[block])
        members, starts, order = edges.by_source
        return (
            of_weights,
            _bag_sums(weights.index_select(0, order), gradient, members, starts),
            None,
        )
