"""The graph transformer that the product trains, as a plain GTN on the ACM graph."""

import sys
from copy import deepcopy
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch_geometric.data import HeteroData

from faultgraph_models.wiring.learning.networks import GraphTransformer
from faultgraph_models.wiring.learning.tensors import path_table
from faultgraph_models.wiring.meta_paths import MetaPaths

PUBLISHED = 91.91
# The GTN paper's settings for this graph.
WIDTH, CHANNELS, LENGTH, EPOCHS = 64, 2, 3, 40
LEARNING_RATE, SELECTION_RATE, WEIGHT_DECAY = 0.005, 0.5, 0.001
KINDS = ("paper", "author", "subject")


class Gtn(nn.Module):
    def __init__(self, graph: HeteroData, classes: int) -> None:
        super().__init__()
        paths, self.x = MetaPaths(graph.edge_types, "paper", LENGTH, KINDS[1:]), graph["paper"].x
        features = {kind: graph[kind].x for kind in KINDS}
        self.table = path_table(paths, graph, features, torch.arange(len(self.x)))
        self.transformer = GraphTransformer(paths, CHANNELS)
        nn.init.normal_(self.transformer.selection, std=0.1)
        self.project = nn.Linear(graph["paper"].x.shape[1], WIDTH, bias=False)
        self.head = nn.Sequential(
            nn.Linear(CHANNELS * WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, classes)
        )

    def forward(self, rows: np.ndarray) -> Tensor:
        convolved = self.project(self.transformer(self.table[rows]) + self.x[rows, None]) / 2
        return self.head(convolved.relu().flatten(1))


def macro_f1(graph: HeteroData, given: dict[str, np.ndarray], seed: int) -> float:
    """On the test papers, at the epoch of the least validation loss."""
    torch.manual_seed(seed)
    y = torch.tensor(given["y"]).long()
    train, validation, test = (given[f"{part}_idx"] for part in ("train", "val", "test"))
    network = Gtn(graph, int(y.max()) + 1)
    groups = [
        {"params": [*network.project.parameters(), *network.head.parameters()]},
        {"params": network.transformer.parameters(), "lr": SELECTION_RATE},
    ]
    optimiser = torch.optim.Adam(groups, LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    epochs = []
    for _ in range(EPOCHS):
        with torch.no_grad():
            loss = cross_entropy(network(validation), y[validation]).item()
        epochs.append((loss, deepcopy(network.state_dict())))
        optimiser.zero_grad()
        cross_entropy(network(train), y[train]).backward()
        optimiser.step()
    network.load_state_dict(min(epochs, key=lambda epoch: epoch[0])[1])
    return 100 * f1_score(y[test], network(test).argmax(1), average="macro")


def read_graph(folder: Path) -> tuple[HeteroData, dict[str, np.ndarray]]:
    given, graph = dict(np.load(folder / "graph.npz")), HeteroData()
    for kind in KINDS:
        graph[kind].x = torch.tensor(sparse.load_npz(folder / f"x_{kind}.npz").toarray()).float()
    for kind in KINDS[1:]:
        edges = torch.tensor(given[f"edges_paper_{kind}"]).long()
        graph["paper", "to", kind].edge_index = edges
        graph[kind, "to", "paper"].edge_index = edges.flip(0)
    return graph, given


def main(data: Path) -> None:
    graph, given = read_graph(data / "acm")
    scores = np.array([macro_f1(graph, given, seed) for seed in range(5)])
    print(f"GTN on ACM, macro-F1 by seed: {scores.round(2).tolist()}")
    print(f"Mean {scores.mean():.2f} ± {scores.std(ddof=1):.2f}; published {PUBLISHED}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
