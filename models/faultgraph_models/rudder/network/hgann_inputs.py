"""The network's inputs: whitened parameters, their numeric embedding, and meta-path views."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import torch

from faultgraph_models.rudder.classifiers.discriminant import whitening
from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.network.hgann import Batch, MetaPathGraph, View
from faultgraph_models.rudder.network.relation_attention import Relations
from faultgraph_models.rudder.network.weights import CPU, tensor
from faultgraph_schema.rudder.moments import MetaPaths
from faultgraph_schema.rudder.rig import Layout

_BINS = 8
_RIDGE = 1e-3
# The many whitened axes are mostly noise, so they count for less than the parameters do.
_WHITE_SCALE = 0.5


@dataclass(frozen=True)
class Embedding:
    """Fitted on the labelled training moments alone."""

    # [parameters, columns]: whitened axes, then the axes that best part the classes.
    projection: np.ndarray
    # [inputs, bins + 1]: quantiles, between which each input is coded piecewise linearly.
    knots: np.ndarray
    # None in the paper's own model.
    relations: Relations | None

    @classmethod
    def fit(cls, features: Features, targets: np.ndarray, *, related: bool) -> "Embedding":
        white = whitening(features.own, targets, _RIDGE)
        means = pd.DataFrame(features.own @ white).groupby(targets).mean().to_numpy()
        axes = np.linalg.svd(means - means.mean(axis=0), full_matrices=False)[2][: len(means) - 1]
        projection = np.hstack([white, white @ axes.T])
        projection /= np.maximum((features.own @ projection).std(axis=0), 1)
        projection[:, : len(white)] *= _WHITE_SCALE
        inputs = _numbers(features, projection[:, len(white) :])
        knots = np.quantile(inputs, np.linspace(0, 1, _BINS + 1), axis=0).T
        healthy = features[targets == 0]
        relations = Relations.fit(healthy) if related and len(healthy) else None
        return cls(projection, knots, relations)


def _numbers(features: Features, axes: np.ndarray) -> np.ndarray:
    return np.hstack([features.own, features.context, features.own @ axes, features.context @ axes])


class Inputs:
    """Some moments as tensors, from which batches are cut."""

    def __init__(
        self,
        layout: Layout,
        embedding: Embedding,
        features: Features,
        paths: MetaPaths,
        device: torch.device = CPU,
    ) -> None:
        projection = embedding.projection
        whitened = [np.clip(x @ projection, -20, 20) for x in (features.own, features.context)]
        relations = embedding.relations
        residuals = [relations.sizes(features)] if relations else []
        self.plain = tensor(np.hstack([features.flat(), *whitened, *residuals]), device)
        self.partners = relations.partners if relations else None
        self._numbers = tensor(_numbers(features, projection[:, len(projection) :]), device)
        self._knots = tensor(embedding.knots[:, :-1].T, device)
        widths = np.diff(embedding.knots).T
        self._slopes = tensor(np.where(widths > 1e-6, 1 / np.maximum(widths, 1e-6), 0), device)
        self.graphs = {
            name: MetaPathGraph(tensor(features.own[:, layout.columns[name]], device), paths[name])
            for name in layout.others
        }
        subsystems = [len(layout.subsystems[name]) for name in layout.others]
        self.sizes = self.plain.shape[1], self._knots.numel(), subsystems

    def batch(self, moments: np.ndarray) -> Batch:
        rows = torch.as_tensor(moments, device=self.plain.device)
        filled = (self._numbers[rows].unsqueeze(1) - self._knots).mul_(self._slopes).clamp_(0, 1)
        return Batch(self.plain[rows], filled.sub_(0.5).flatten(1), self.views(moments))

    def views(self, moments: np.ndarray) -> list[View]:
        return [graph.view(moments) for graph in self.graphs.values()]
