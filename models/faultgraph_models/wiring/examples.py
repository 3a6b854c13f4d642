"""The failed nodes of a run, as the network's input."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from torch import Tensor

from faultgraph_models.wiring.evidence import gather_evidence
from faultgraph_models.wiring.graph_transformer import GraphTransformer, adjacencies
from faultgraph_models.wiring.run_view import RunView
from faultgraph_schema.wiring import graph as g

PATH_LENGTH = 4


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each node. The sparse work is all done, so a training step is dense."""

    readings: Tensor
    context: Tensor
    # See `GraphTransformer.path_table`.
    paths: Tensor
    # The nodes that can't be pseudo-faults.
    leaking: Tensor
    # An index into FAULTS, or negative where no fault is confirmed.
    y: Tensor
    # A number shared by the nodes of a tester connector, or else of a plug.
    place: Tensor

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Tensor | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(getattr(self, field.name).to(device) for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(p, field.name) for p in parts]) for field in fields(cls)))


def failed_examples(view: RunView, rows: np.ndarray | None = None) -> Examples:
    """Examples of all the failed nodes, or of those in `rows`."""
    rows = view.failed if rows is None else rows
    evidence = gather_evidence(view)
    with torch.random.fork_rng(devices=[]):
        walker = GraphTransformer(g.EDGE_TYPES, g.NODE, PATH_LENGTH, channels=1)
    matrices = adjacencies(view.graph, g.EDGE_TYPES)
    place = np.where(view.connector >= 0, view.connector, -1 - view.plug)
    return Examples(
        readings=torch.from_numpy(view.x[rows]),
        context=torch.from_numpy(evidence.context[rows]),
        paths=walker.path_table(torch.from_numpy(evidence.signals), matrices, torch.tensor(rows)),
        leaking=torch.from_numpy(view.leaking[rows]),
        y=view.graph[g.NODE].y[rows] - 1,
        place=torch.from_numpy(place[rows]),
    )
