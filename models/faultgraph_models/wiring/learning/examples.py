"""The failed nodes of a run, as the network's input."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch
from torch import Tensor

from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tn_gtn import META_PATHS, own_features, signals


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each node. The sparse work is all done, so a training step is dense."""

    own: Tensor
    # See `MetaPaths.table`.
    paths: Tensor
    # An index into FAULTS, or negative where no fault is confirmed.
    y: Tensor

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Tensor | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(getattr(self, field.name).to(device) for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(p, field.name) for p in parts]) for field in fields(cls)))


def examples_of(view: RunView, rows: np.ndarray) -> Examples:
    paths = META_PATHS.table(signals(view), META_PATHS.matrices(view.graph), rows)
    return Examples(*map(torch.from_numpy, (own_features(view)[rows], paths, view.y[rows] - 1)))
