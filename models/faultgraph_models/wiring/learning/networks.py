"""TN-GTN in the form that is trained, and the plain ANN that it is compared with."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from faultgraph_models.wiring.learning.tensors import Examples
from faultgraph_models.wiring.meta_paths import LEAST_ROW_SUM, MetaPaths
from faultgraph_models.wiring.tn_gtn import (
    META_PATHS,
    OWN_FEATURES,
    SIGNALS,
    TnGtn,
)
from faultgraph_schema.wiring.classes import FAULTS
from faultgraph_schema.wiring.graph import READING_FEATURES

_CHANNELS, _CHANNEL_WIDTH, _HIDDEN = 10, 12, 100


class GraphTransformer(nn.Module):
    """From `path_table` to what `MetaPaths.walk` gives, with gradients for the selection."""

    _steps: Tensor
    _spelt: Tensor

    def __init__(self, meta_paths: MetaPaths, channels: int) -> None:
        super().__init__()
        shape = meta_paths.length, channels, len(meta_paths.edge_types) + 1
        self.selection = nn.Parameter(torch.randn(shape))
        self.register_buffer("_steps", torch.tensor(meta_paths.steps), persistent=False)
        self.register_buffer("_spelt", torch.tensor(meta_paths.spelt), persistent=False)

    def forward(self, table: Tensor) -> Tensor:
        """[rows, paths, features + 1] to [rows, channels, features]."""
        alphas = self.selection.softmax(-1)
        by_choice = alphas[torch.arange(len(alphas)), :, self._steps].prod(1)
        by_path = by_choice.new_zeros(table.shape[1], alphas.shape[1])
        h = torch.einsum("pc,npf->ncf", by_path.index_add(0, self._spelt, by_choice), table)
        return h[..., :-1] / h[..., -1:].clamp_min(LEAST_ROW_SUM)


class NodeClassifier(nn.Module):
    """Logits over FAULTS for failed nodes."""

    def __init__(self, features: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(features, _HIDDEN), nn.Linear(_HIDDEN, len(FAULTS))

    def features(self, examples: Examples) -> Tensor:
        raise NotImplementedError

    def forward(self, examples: Examples) -> Tensor:
        return self.output(self.hidden(self.features(examples)).tanh())

    @torch.no_grad()
    def logits(self, examples: Examples) -> np.ndarray:
        return self(examples).numpy()


class PlainAnn(NodeClassifier):
    """The paper's baseline: a node's own readings, and one hidden layer."""

    def __init__(self) -> None:
        super().__init__(len(READING_FEATURES))

    def features(self, examples: Examples) -> Tensor:
        return examples.own[:, : len(READING_FEATURES)]


class TnGtnNetwork(NodeClassifier):
    """`TnGtn` gives its equation."""

    def __init__(self) -> None:
        super().__init__(OWN_FEATURES + _CHANNELS * _CHANNEL_WIDTH)
        self.transformer = GraphTransformer(META_PATHS, _CHANNELS)
        self.convolution = nn.Parameter(torch.randn(_CHANNELS, 2 * len(SIGNALS), _CHANNEL_WIDTH))
        self.bias = nn.Parameter(torch.zeros(_CHANNELS, _CHANNEL_WIDTH))

    def features(self, examples: Examples) -> Tensor:
        around = self.transformer(examples.paths)
        own = examples.paths[:, META_PATHS.paths.index(()), None, :-1].expand_as(around)
        both = torch.cat([around, own], dim=2)
        channels = torch.einsum("ncs,csw->ncw", both, self.convolution) + self.bias
        return torch.cat([examples.own, channels.relu().flatten(1)], dim=1)

    def trained(self) -> TnGtn:
        weights = {name: value.numpy().copy() for name, value in self.state_dict().items()}
        return TnGtn(weights).with_temperature(1).with_network_weights({})

    @classmethod
    def of(cls, model: TnGtn) -> Self:
        network = cls()
        network.load_state_dict(
            {name: torch.tensor(model.weights[name]) for name in network.state_dict()}
        )
        return network
