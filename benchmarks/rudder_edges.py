"""Whether attention over the parameters' relation graph would improve the graph model.

python -m benchmarks.rudder_edges DATA
"""

import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.rudder_rigs import TASKS, show
from faultgraph_models.metrics import class_scores
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.inputs.features import Scaler
from faultgraph_models.rudder.network import graph_model
from faultgraph_models.rudder.network.graph_model import Examples, GraphModel
from faultgraph_models.rudder.network.hgann import Batch, Hgann
from faultgraph_models.rudder.training import classes_of, examples_of
from faultgraph_schema.rudder.moments import Moments
from faultgraph_schema.rudder.settings import FALSE_ALARMS, Settings

_SEEDS, _STEPS, _WIDTH = (0, 1, 2), 300, 8


class WithRelations(Hgann):
    """Each parameter is a node that holds its residual and offset, and attends to its partners."""

    def __init__(self, is_partner: np.ndarray, first: int, *sizes: Any) -> None:
        super().__init__(*sizes)
        count = len(is_partner)
        self.columns, self.barred = slice(first, first + 2 * count), torch.tensor(~is_partner)
        self.project = nn.Parameter(torch.randn(2, count, _WIDTH) / 2)
        self.bias = nn.Parameter(torch.randn(count, _WIDTH) / 2)
        self.score = nn.Linear(_WIDTH, 2, bias=False)
        self.from_relations = nn.Linear(count * _WIDTH, self.hidden.in_features, bias=False)

    def forward(self, batch: Batch) -> Tensor:
        inputs = batch.plain[:, self.columns].unflatten(1, (2, -1, 1))
        nodes = (inputs * self.project).sum(dim=1) + self.bias
        own, other = self.score(nodes).unbind(dim=2)
        scores = functional.leaky_relu(own[:, :, None] + other[:, None], 0.2)
        attended = functional.elu(scores.masked_fill(self.barred, -1e9).softmax(dim=2) @ nodes)
        added = self.from_relations(attended.flatten(1))
        with self.from_plain.register_forward_hook(lambda layer, given, made: made + added):
            return super().forward(batch)


def with_residuals(examples: Examples, moments: Moments, health: Health) -> Examples:
    offsets = health.measure(moments).offsets
    sizes = [
        np.arcsinh(it.sizes(offsets, 1)) / 2 for it in (health.related, health.behaviour.alone)
    ]
    given = np.hstack([examples.features.condition, *sizes])
    return replace(examples, features=replace(examples.features, condition=given))


def compare(moments: Moments, fold: np.ndarray) -> pd.Series:
    """Folds 1 and 2 against 3 and 4, both ways. One network for each kind, seed and half."""
    classes, truth = classes_of(moments), []
    said: dict[tuple[str, int], list[np.ndarray]] = {}
    for halves in (((1, 2), (3, 4)), ((3, 4), (1, 2))):
        parts = [moments.take(np.isin(fold, half)) for half in halves]
        scaler = Scaler.fit(parts[0])
        linker = Linker.fit(parts[0], scaler.features(parts[0]), Settings())
        health, _ = Health.fit(parts[0], scaler, FALSE_ALARMS)
        plain = [examples_of(it, scaler, linker, classes) for it in parts]
        residual = [with_residuals(*pair, health) for pair in zip(plain, parts, strict=True)]
        first = plain[0].features.flat().shape[1]
        kinds = {
            "the paper's model": (plain, Hgann),
            "relation attention": (
                residual,
                partial(WithRelations, health.related.axes.T != 0, first),
            ),
        }
        for kind, ((train, test), network) in kinds.items():
            for seed in _SEEDS:
                with mock.patch.object(graph_model, "Hgann", network):
                    fitted = GraphModel.fit(train, np.arange(len(parts[0])), seed, steps=_STEPS)
                    logits = fitted.logits(moments.layout, test.features, test.paths)
                said.setdefault((kind, seed), []).append(logits.argmax(axis=1))
        truth.append(parts[1].labels)
    names, labels = np.array(classes, object), np.hstack(truth)
    return pd.Series(
        {
            kind: class_scores(labels, names[np.hstack(its)], classes)["f1"].mean()
            for kind, its in said.items()
        }
    )


def main(data: Path) -> None:
    table = pd.DataFrame({f"{it.rig}, {it.label}": compare(*it.read(data)) for it in TASKS}).T
    table.loc["mean"] = table.mean()
    show("Real rigs: macro-F1 of one network, by seed", table)
    show("The mean over the seeds", table.T.groupby(level=0).mean().T)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
