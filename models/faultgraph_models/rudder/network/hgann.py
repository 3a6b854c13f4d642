"""The heterogeneous graph attention network that classifies a rig's moments."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from faultgraph_models.rudder.network.attention import Neighbours, NodeAttention, SemanticAttention
from faultgraph_models.rudder.network.relation_attention import RelationAttention

WIDTH = 64

_HIDDEN = 128
_DROPOUT = 0.1


@dataclass(frozen=True)
class View:
    """What some moments see along one meta-path. Each is the last of its own neighbours."""

    # The subsystem's parameters at the neighbouring moments [sources, parameters].
    values: Tensor
    edges: Neighbours
    # How many moments back each edge reaches.
    age: Tensor
    # Where each moment itself lies among the sources.
    own: Tensor


@dataclass(frozen=True)
class Batch:
    # The moments' own parameters and context: as measured, whitened, and in bins. With
    # relations, `plain` ends with their sizes.
    plain: Tensor
    embedded: Tensor
    views: list[View]


class Hgann(nn.Module):
    """Attention over each meta-path, fused with the moment's own features by a skip path."""

    def __init__(
        self,
        plain: int,
        embedded: int,
        subsystems: list[int],
        classes: int,
        partners: np.ndarray | None = None,
    ) -> None:
        super().__init__()
        # Equation 8: each type of node has its own projection into one space.
        self.projections = nn.ModuleList(nn.Linear(size, WIDTH) for size in subsystems)
        self.node_attention = nn.ModuleList(NodeAttention(WIDTH) for _ in subsystems)
        self.semantic_attention = SemanticAttention(WIDTH, len(subsystems))
        self.from_graph = nn.Linear(WIDTH, _HIDDEN, bias=False)
        self.from_plain = nn.Linear(plain, _HIDDEN)
        self.from_embedded = nn.Linear(embedded, _HIDDEN, bias=False)
        self.hidden = nn.Linear(_HIDDEN, _HIDDEN)
        self.classify = nn.Linear(_HIDDEN, classes)
        self.shortcut = nn.Linear(plain, classes, bias=False)
        nn.init.zeros_(self.shortcut.weight)
        self.relations = None if partners is None else RelationAttention(partners, _HIDDEN)

    def attend(self, views: list[View]) -> tuple[list[Tensor], list[Tensor]]:
        """For each meta-path, the moments' embeddings and the attention on its edges."""
        embeddings, attention = [], []
        for view, project, layer in zip(views, self.projections, self.node_attention, strict=True):
            sources = project(view.values)
            targets = sources.index_select(0, view.own)
            embedding, weights = layer(sources, targets, view.edges, view.age)
            embeddings.append(embedding)
            attention.append(weights)
        return embeddings, attention

    def forward(self, batch: Batch) -> Tensor:
        """Logits [moments, classes]."""
        x = self.from_plain(batch.plain) + self.from_embedded(batch.embedded)
        if self.relations:
            x = x + self.relations(batch.plain[:, -2 * len(self.relations.partners) :])
        if batch.views:  # a rig with one subsystem has no meta-path
            x = x + self.from_graph(self.semantic_attention(self.attend(batch.views)[0]))
        x = functional.dropout(functional.silu(x), _DROPOUT, self.training)
        x = functional.dropout(functional.silu(self.hidden(x)), _DROPOUT, self.training)
        return self.classify(x) + self.shortcut(batch.plain)


class MetaPathGraph:
    """One subsystem's nodes and meta-path, from which any moments' view can be cut."""

    def __init__(self, values: Tensor, edge_index: np.ndarray) -> None:
        nodes = np.arange(len(values))
        source, target = np.hstack([edge_index, [nodes, nodes]])
        self._values = values
        self._source = source[np.lexsort((source, target))]
        self._degree = np.bincount(target, minlength=len(values))
        self._end = np.cumsum(self._degree)

    def edges_into(self, moments: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each edge's source moment, and the place of its target in `moments`."""
        degree = self._degree[moments]
        target = np.repeat(np.arange(len(moments)), degree)
        offset = self._end[moments] - np.cumsum(degree)
        return self._source[np.arange(len(target)) + offset[target]], target

    def view(self, moments: np.ndarray) -> View:
        source, target = self.edges_into(moments)
        needed, local = np.unique(source, return_inverse=True)

        def on_device(indices: np.ndarray) -> Tensor:
            return torch.as_tensor(indices, device=self._values.device)

        return View(
            self._values[on_device(needed)],
            Neighbours(on_device(local), on_device(target), len(needed), len(moments)),
            on_device(moments[target] - source).float(),
            on_device(np.searchsorted(needed, moments)),
        )
