"""TN-GTN, and the plain ANN that the paper compares it with."""

from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import safetensors.torch
import torch
from torch import Tensor, nn

from faultgraph_models.wiring.examples import PATH_LENGTH, Examples
from faultgraph_models.wiring.graph_transformer import GraphTransformer
from faultgraph_schema.errors import StoreVersionError
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, PSEUDO_FAULTS

# Stored with the weights. A change to the features or the layers needs a new number, and weights
# of the earlier numbers must still give their old results.
FORMAT = 1

STARTER_FILE = Path(__file__).with_name("starter.safetensors")

_CHANNELS, _CHANNEL_WIDTH, _HIDDEN = 4, 16, 100
_SIGNALS, _CONTEXT = 6, 35
# Low enough that the probability underflows to exactly 0, at any temperature.
_RULED_OUT = -1e4


class Classifier(nn.Module):
    """Logits over FAULTS for failed nodes. Passing nodes never reach a model."""

    temperature: Tensor
    _pseudo: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.head = nn.Sequential(
            nn.Linear(features, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, len(FAULTS))
        )
        self.register_buffer("temperature", torch.ones(()))
        pseudo = torch.tensor([fault in PSEUDO_FAULTS for fault in FAULTS])
        self.register_buffer("_pseudo", pseudo, persistent=False)

    def features(self, examples: Examples) -> Tensor:
        raise NotImplementedError

    def forward(self, examples: Examples) -> Tensor:
        logits = self.head(self.features(examples))
        # No fault of the set-up lowers a wire's insulation.
        return logits.masked_fill(examples.leaking[:, None] & self._pseudo, _RULED_OUT)

    @torch.no_grad()
    def logits(self, examples: Examples) -> np.ndarray:
        return self(examples.to(self.temperature.device)).cpu().numpy()

    def probabilities(self, examples: Examples) -> np.ndarray:
        logits = torch.from_numpy(self.logits(examples)).double()
        return (logits / self.temperature.item()).softmax(1).numpy()


class PlainAnn(Classifier):
    """The paper's baseline: a node's own readings, and one hidden layer."""

    def __init__(self) -> None:
        super().__init__(len(g.READING_FEATURES))

    def features(self, examples: Examples) -> Tensor:
        return examples.readings


class TnGtn(Classifier):
    """The same head, on readings enhanced by graph convolution over learned meta-paths.

    Channel c gives H_c = σ(½ (D⁻¹ A_c + I) X W_c), equation 8 with rows normalised.
    """

    def __init__(self) -> None:
        super().__init__(len(g.READING_FEATURES) + _CONTEXT + _CHANNELS * _CHANNEL_WIDTH)
        self.transformer = GraphTransformer(g.EDGE_TYPES, g.NODE, PATH_LENGTH, _CHANNELS)
        self.convolution = nn.Parameter(torch.randn(_CHANNELS, _SIGNALS, _CHANNEL_WIDTH))
        self.bias = nn.Parameter(torch.zeros(_CHANNELS, _CHANNEL_WIDTH))

    def features(self, examples: Examples) -> Tensor:
        own = examples.paths[:, self.transformer.paths.index(()), None, :-1]
        neighbourhood = (self.transformer.mix(examples.paths) + own) / 2
        channels = torch.einsum("ncs,csw->ncw", neighbourhood, self.convolution) + self.bias
        return torch.cat([examples.readings, examples.context, channels.relu().flatten(1)], dim=1)

    def meta_paths(self) -> pd.DataFrame:
        """Every meta-path's share of each channel, heaviest first: the paper's Table 4."""
        weights = self.transformer.path_weights().detach().cpu().double()
        names = [g.meta_path_name(path) for path in self.transformer.paths]
        shares = pd.DataFrame(
            (weights / weights.sum(1, keepdim=True)).numpy(),
            index=pd.RangeIndex(1, len(weights) + 1, name="channel"),
            columns=pd.Index(names, name="meta_path"),
        )
        listed = shares.stack().rename("weight").reset_index()
        return listed.sort_values(["channel", "weight"], ascending=[True, False], ignore_index=True)

    def to_bytes(self) -> bytes:
        weights = {name: value.cpu() for name, value in self.state_dict().items()}
        return safetensors.torch.save(weights | {"format": torch.tensor(FORMAT)})

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        weights = safetensors.torch.load(content)
        if weights.pop("format").item() > FORMAT:
            raise StoreVersionError("A newer Faultgraph trained this model. Upgrade to use it.")
        model = cls()
        model.load_state_dict(weights)
        return model

    @classmethod
    def starter(cls) -> Self:
        """The shipped model, trained on simulated faults alone."""
        return cls.from_bytes(STARTER_FILE.read_bytes())
