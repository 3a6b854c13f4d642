"""Our attention layers as a plain HAN on the ACM graph, against the published macro-F1."""

import sys
from pathlib import Path

import numpy as np
import torch
from scipy import sparse
from sklearn.metrics import f1_score
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import dropout

from faultgraph_models.rudder.network.attention import Neighbours, NodeAttention, SemanticAttention

PUBLISHED = 91.67
# The HAN paper's settings, but for a shorter patience.
WIDTH, DROPOUT, LEARNING_RATE, WEIGHT_DECAY = 64, 0.6, 0.005, 0.001
MOST_EPOCHS, PATIENCE = 200, 30


class Papers:
    """Some papers, with their paper-author-paper and paper-subject-paper neighbours."""

    def __init__(self, graph: dict[str, np.ndarray], split: str) -> None:
        rows, count = graph[f"{split}_idx"], len(graph["y"])
        self.rows, self.y = torch.tensor(rows), torch.tensor(graph["y"][rows]).long()
        self.paths = []
        for ends in (graph["edges_paper_author"], graph["edges_paper_subject"]):
            hop = sparse.csr_array((np.ones(ends.shape[1]), tuple(ends)))
            target, source = (hop @ hop.T + sparse.eye_array(count)).tocsr()[rows].nonzero()
            self.paths.append(
                Neighbours(
                    torch.tensor(source).long(), torch.tensor(target).long(), count, len(rows)
                )
            )


class Han(nn.Module):
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.projections = nn.ModuleList(nn.Linear(inputs, WIDTH, bias=False) for _ in range(2))
        self.node_attention = nn.ModuleList(NodeAttention(WIDTH) for _ in range(2))
        self.semantic_attention = SemanticAttention(WIDTH, 2)
        self.classify = nn.Linear(WIDTH, classes)

    def forward(self, x: Tensor, papers: Papers) -> Tensor:
        x, views = dropout(x, DROPOUT, self.training), []
        for project, attend, path in zip(
            self.projections, self.node_attention, papers.paths, strict=True
        ):
            h = project(x)
            views.append(attend(h, h[papers.rows], path)[0])
        if self.training:
            self.semantic_attention.freeze(views)
        return self.classify(self.semantic_attention(views))


def macro_f1(x: Tensor, train: Papers, validation: Papers, test: Papers, seed: int) -> float:
    torch.manual_seed(seed)
    network = Han(x.shape[1], int(train.y.max()) + 1)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, weight_decay=WEIGHT_DECAY)
    least, best_epoch, best = np.inf, 0, {}
    for epoch in range(MOST_EPOCHS):
        optimiser.zero_grad()
        functional.cross_entropy(network.train()(x, train), train.y).backward()
        optimiser.step()
        with torch.no_grad():
            loss = float(functional.cross_entropy(network.eval()(x, validation), validation.y))
        if loss < least:
            least, best_epoch = loss, epoch
            best = {name: value.clone() for name, value in network.state_dict().items()}
        if epoch - best_epoch >= PATIENCE:
            break
    network.load_state_dict(best)
    with torch.no_grad():
        return 100 * f1_score(test.y, network.eval()(x, test).argmax(dim=1), average="macro")


def main(data: Path) -> None:
    graph = dict(np.load(data / "acm" / "graph.npz"))
    x = torch.tensor(sparse.load_npz(data / "acm" / "x_paper.npz").toarray(), dtype=torch.float32)
    splits = [Papers(graph, split) for split in ("train", "val", "test")]
    scores = np.array([macro_f1(x, *splits, seed) for seed in range(5)])
    print(f"HAN on ACM, macro-F1 by seed: {scores.round(2).tolist()}")
    print(f"Mean {scores.mean():.2f} ± {scores.std(ddof=1):.2f}; published {PUBLISHED}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
