"""Attention over the parameters' relation graph, with each one's residual as its input."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.health.behaviour import residuals_from_partners

_WIDTH = 8
# Of a standardised parameter. It keeps one that never moved from giving an endless residual.
_LEAST_VARIANCE = 1e-6


@dataclass(frozen=True)
class Relations:
    """How the parameters follow each other in healthy moments."""

    # [1 + conditions, parameters]: the healthy level.
    levels: np.ndarray
    # [parameters, 2 * parameters]: from offsets to residuals and offsets, in healthy spreads.
    axes: np.ndarray

    @classmethod
    def fit(cls, healthy: Features) -> "Relations":
        design = _design(healthy)
        levels = np.linalg.lstsq(design, healthy.own, rcond=None)[0]
        offsets, unit = healthy.own - design @ levels, np.eye(levels.shape[1])
        covariance = offsets.T @ offsets / len(offsets) + _LEAST_VARIANCE * unit
        axes = np.hstack([residuals_from_partners(covariance, len(offsets)), unit])
        return cls(levels, axes / np.sqrt(np.sum(covariance @ axes * axes, axis=0)))

    @property
    def partners(self) -> np.ndarray:
        """[parameters, most]: each one and those that it follows, filled up with -1."""
        follows = self.axes[:, : len(self.axes)].T != 0
        first = np.argsort(~follows, axis=1, kind="stable")[:, : follows.sum(axis=1).max()]
        return np.where(np.take_along_axis(follows, first, axis=1), first, -1)

    def sizes(self, features: Features) -> np.ndarray:
        return np.arcsinh((features.own - _design(features) @ self.levels) @ self.axes) / 2


def _design(features: Features) -> np.ndarray:
    return np.hstack([np.ones((len(features), 1)), features.condition])


class RelationAttention(nn.Module):
    """Each parameter is a node that holds its residual and offset, and attends to its partners."""

    partners: Tensor

    def __init__(self, partners: np.ndarray, outputs: int) -> None:
        super().__init__()
        count = len(partners)
        self.register_buffer("partners", torch.as_tensor(partners), persistent=False)
        self.project = nn.Parameter(torch.randn(2, count, _WIDTH) / 2)
        self.bias = nn.Parameter(torch.randn(count, _WIDTH) / 2)
        self.score = nn.Linear(_WIDTH, 2, bias=False)
        self.combine = nn.Linear(count * _WIDTH, outputs, bias=False)

    def forward(self, sizes: Tensor) -> Tensor:
        """From `Relations.sizes` to [moments, outputs]."""
        # Moments come last, so that each step works on long rows.
        nodes = (sizes.T.unflatten(0, (2, -1, 1)) * self.project[..., None]).sum(dim=0)
        nodes = nodes + self.bias[..., None]
        own, other = (self.score.weight @ nodes).unbind(dim=1)
        scores = functional.leaky_relu(own[:, None] + self._of_partners(other), 0.2)
        weights = scores.masked_fill(self.partners[..., None] < 0, -torch.inf).softmax(dim=1)
        attended = (weights[:, :, None] * self._of_partners(nodes)).sum(dim=1)
        return self.combine(functional.elu(attended).flatten(0, 1).T)

    def _of_partners(self, values: Tensor) -> Tensor:
        rows = values.index_select(0, self.partners.clamp(min=0).flatten())
        return rows.unflatten(0, self.partners.shape)
