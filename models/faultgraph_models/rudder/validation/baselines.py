"""The plain models that ours is compared with. None is given a moment's context."""

import warnings
from collections.abc import Callable
from typing import Any

import lightgbm
import numpy as np
import torch
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv, GCNConv

from faultgraph_models.rudder.network.graph_model import LabelledMoments
from faultgraph_models.rudder.network.weights import seeded, tensor

# Given the examples to learn from, those to classify and a seed, it gives class numbers.
Baseline = Callable[[LabelledMoments, LabelledMoments, int], np.ndarray]

# An SVM's cost grows with the square of its rows.
_MOST_ROWS = 20_000
_CNN_STEPS, _CNN_BATCH = 1500, 128
_GRAPH_EPOCHS = 150


def _inputs(examples: LabelledMoments) -> np.ndarray:
    return examples.features.flat(context=False)


def _tabular(make: Callable[[int], Any]) -> Baseline:
    def classify(train: LabelledMoments, test: LabelledMoments, seed: int) -> np.ndarray:
        rows = np.flatnonzero(train.targets >= 0)
        rows = rows[:: -(-len(rows) // _MOST_ROWS)]
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            fitted = make(seed).fit(_inputs(train)[rows], train.targets[rows])
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return fitted.predict(_inputs(test))

    return classify


def _cnn(train: LabelledMoments, test: LabelledMoments, seed: int) -> np.ndarray:
    labelled = train.targets >= 0
    x, y = tensor(_inputs(train)[labelled]), torch.tensor(train.targets[labelled])
    with seeded(seed):
        network = nn.Sequential(
            nn.Unflatten(1, (1, -1)),
            *(nn.Conv1d(1, 16, 3, padding=1), nn.ReLU(), nn.Conv1d(16, 16, 3, padding=1)),
            *(nn.ReLU(), nn.Flatten(), nn.Linear(16 * x.shape[1], 64), nn.ReLU()),
            nn.Linear(64, train.classes),
        )
        optimiser = torch.optim.Adam(network.parameters(), 0.002, fused=True)
        for rows in torch.randint(len(x), (_CNN_STEPS, _CNN_BATCH)):
            optimiser.zero_grad()
            functional.cross_entropy(network(x[rows]), y[rows]).backward()
            optimiser.step()
        with torch.no_grad():
            return network(tensor(_inputs(test))).argmax(dim=1).numpy()


def _homogeneous(make: Callable[[int, int], nn.Module]) -> Baseline:
    """Two graph layers over one node for each moment, with the edges of all the meta-paths."""

    def graph(examples: LabelledMoments) -> tuple[Tensor, Tensor]:
        edges = np.unique(np.hstack([np.empty((2, 0), int), *examples.paths.values()]), axis=1)
        return tensor(_inputs(examples)), torch.tensor(edges)

    def classify(train: LabelledMoments, test: LabelledMoments, seed: int) -> np.ndarray:
        known, y = graph(train), torch.tensor(train.targets)
        with seeded(seed):
            layers = nn.ModuleList(
                [make(known[0].shape[1], 32), make(32, 32), nn.Linear(32, train.classes)]
            )

            def logits(x: Tensor, edges: Tensor) -> Tensor:
                return layers[2](layers[1](layers[0](x, edges).relu(), edges).relu())

            optimiser = torch.optim.Adam(layers.parameters(), 0.02, weight_decay=1e-4)
            for _ in range(_GRAPH_EPOCHS):
                optimiser.zero_grad()
                functional.cross_entropy(logits(*known), y, ignore_index=-1).backward()
                optimiser.step()
            with torch.no_grad():
                return logits(*graph(test)).argmax(dim=1).numpy()

    return classify


BASELINES: dict[str, Baseline] = {
    "BP": _tabular(lambda seed: MLPClassifier((64, 64), max_iter=200, random_state=seed)),
    "SVM": _tabular(lambda seed: SVC(C=10)),
    "CNN": _cnn,
    "GCN": _homogeneous(GCNConv),
    "GAT": _homogeneous(lambda inputs, outputs: GATConv(inputs, outputs // 4, heads=4)),
    "LDA": _tabular(lambda seed: LinearDiscriminantAnalysis()),
    "boosted trees": _tabular(
        lambda seed: lightgbm.LGBMClassifier(
            reg_lambda=0.1, random_state=seed, n_jobs=1, verbosity=-1
        )
    ),
}
