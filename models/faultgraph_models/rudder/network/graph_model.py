"""Training one HGANN, with early stopping, and asking it for logits and attention."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from faultgraph_models.rudder.classifiers.trees import class_weights
from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.network.hgann import Hgann
from faultgraph_models.rudder.network.hgann_inputs import Embedding, Inputs
from faultgraph_models.rudder.network.weights import (
    CPU,
    Weights,
    one_thread,
    seeded,
    tensor,
    weights_of,
    with_weights,
)
from faultgraph_schema.rudder.moments import MetaPaths
from faultgraph_schema.rudder.rig import Layout

_BATCH = 128
_LEARNING_RATE, _WEIGHT_DECAY = 0.004, 0.1
_MOST_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 80, 150, 1500
# Held-out moments are scored this often, and training stops after so many checks with no gain.
_CHECK_EVERY, _PATIENCE = 50, 4
_CHUNK = 4096
# Attention over relations holds some 200 numbers for each parameter of each moment.
_MOST_READINGS = 200_000


@dataclass(frozen=True)
class LabelledMoments:
    """A graph of moments. `targets` holds class numbers, and -1 where there is no label."""

    layout: Layout
    features: Features
    paths: MetaPaths
    targets: np.ndarray
    classes: int


@dataclass(frozen=True)
class GraphModel:
    embedding: Embedding
    weights: Weights
    steps: int

    @classmethod
    def fit(
        cls,
        examples: LabelledMoments,
        train: np.ndarray,
        seed: int,
        *,
        held_out: np.ndarray | None = None,
        steps: int | None = None,
        related: bool = False,
        device: torch.device = CPU,
    ) -> "GraphModel":
        """Learn from the moments `train`, for `steps` or until `held_out` stops gaining."""
        embedding = Embedding.fit(
            examples.features[train], examples.targets[train], related=related
        )
        inputs = Inputs(examples.layout, embedding, examples.features, examples.paths, device)
        targets = torch.as_tensor(examples.targets, device=device)
        balance = class_weights(examples.targets[train], examples.classes)
        most = np.clip(_MOST_EPOCHS * len(train) // _BATCH, _FEWEST_STEPS, _MOST_STEPS)
        best, least_error = None, np.inf
        with seeded(seed, device):
            network = Hgann(*inputs.sizes, examples.classes, inputs.partners).to(device)
            checks = _descend(network, inputs, targets, train, balance)
            for step, averaged in islice(checks, (steps or most) // _CHECK_EVERY):
                if held_out is not None and step >= _FEWEST_STEPS:
                    rows = _spread(held_out, _CHUNK // 2)
                    error = _brier(averaged, inputs, rows, targets[rows])
                    if best and error > least_error - 1e-4:
                        if step - best.steps >= _PATIENCE * _CHECK_EVERY:
                            break
                        continue
                    least_error = error
                best = cls(embedding, weights_of(averaged), step)
        assert best is not None
        return best

    @property
    def meta_path_weights(self) -> np.ndarray:
        return self.weights["semantic_attention.frozen"]

    def logits(self, layout: Layout, features: Features, paths: MetaPaths) -> np.ndarray:
        inputs = Inputs(layout, self.embedding, features, paths)
        network = self._network(inputs)
        with torch.no_grad(), one_thread():
            parts = [network(inputs.batch(rows)) for rows in _chunks(features)]
        return torch.cat(parts).double().numpy()

    def attention(
        self, layout: Layout, features: Features, paths: MetaPaths
    ) -> dict[str, np.ndarray]:
        """The heads' mean α on each edge of each meta-path."""
        inputs = Inputs(layout, self.embedding, features, paths)
        network = self._network(inputs)
        parts = []
        with torch.no_grad(), one_thread():
            for rows in _chunks(features):
                views = inputs.views(rows)
                weights = zip(network.attend(views)[1], views, strict=True)
                parts.append([alpha[view.age > 0].mean(dim=1) for alpha, view in weights])
        by_path = (torch.cat(path).double().numpy() for path in zip(*parts, strict=True))
        return dict(zip(layout.others, by_path, strict=True))

    def _network(self, inputs: Inputs) -> Hgann:
        classes = len(self.weights["classify.bias"])
        return with_weights(Hgann(*inputs.sizes, classes, inputs.partners), self.weights)


def _descend(
    network: Hgann, inputs: Inputs, targets: Tensor, train: np.ndarray, balance: np.ndarray
) -> Iterator[tuple[int, Hgann]]:
    """At each check, yield the step count and the running average of the network's weights."""
    averaged = copy.deepcopy(network).eval().requires_grad_(False)
    optimiser = torch.optim.AdamW(
        network.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True
    )
    weight = tensor(balance, targets.device)
    sample = inputs.views(_spread(train, 1024))
    for step, rows in enumerate(_batches(train), 1):
        optimiser.zero_grad()
        logits = network(inputs.batch(rows))
        functional.cross_entropy(logits, targets[rows], weight, label_smoothing=0.01).backward()
        optimiser.step()
        if step % 5 == 0:
            for mean, latest in zip(averaged.parameters(), network.parameters(), strict=True):
                mean.lerp_(latest.detach(), min(1, max(15 / step, 0.03)))
        if step % _CHECK_EVERY == 0:
            averaged.semantic_attention.freeze(averaged.attend(sample)[0])
            yield step, averaged


def _batches(train: np.ndarray) -> Iterator[np.ndarray]:
    while True:
        shuffled = train[torch.randperm(len(train)).numpy()]
        yield from np.array_split(shuffled, -(-len(train) // _BATCH))


def _brier(network: Hgann, inputs: Inputs, rows: np.ndarray, targets: Tensor) -> float:
    """Unlike the log loss, it isn't ruled by the one held-out run that the network gets wrong."""
    probabilities = network(inputs.batch(rows)).softmax(dim=1)
    truth = functional.one_hot(targets, probabilities.shape[1])
    return float(((probabilities - truth) ** 2).sum(dim=1).mean())


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[:: len(rows) // most + 1]


def _chunks(features: Features) -> list[np.ndarray]:
    count = max(len(features) // _CHUNK, features.own.size // _MOST_READINGS) + 1
    return np.array_split(np.arange(len(features)), count)
