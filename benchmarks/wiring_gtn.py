"""One GTN training step, factorised against explicit sparse products, on a simulated aircraft.

Both sides have the paper's four edge types and the identity, path length 4 and two channels.
"""

import multiprocessing
import resource
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
import psutil
import torch
from torch import Tensor, nn
from torch_geometric.data import HeteroData

from faultgraph_ingestion.wiring.simulator.aircraft import (
    PAPER_NODES,
    AircraftLayout,
    simulate_aircraft,
)
from faultgraph_models.wiring.learning.networks import GraphTransformer
from faultgraph_models.wiring.learning.tensors import path_table
from faultgraph_models.wiring.meta_paths import MetaPaths, mean_matrix
from faultgraph_schema.wiring import graph as g

EDGE_TYPES, LENGTH, CHANNELS, FEATURES = (g.NP, g.PN, g.NE, g.EN), 4, 2, 6
PATHS = MetaPaths(EDGE_TYPES, g.NODE, LENGTH)


def aircraft(nodes: int) -> HeteroData:
    table = simulate_aircraft(AircraftLayout(nodes, wired=False), np.random.default_rng(0)).nodes
    graph = HeteroData()
    graph[g.NODE].num_nodes = nodes
    for forth, back in ((g.NP, g.PN), (g.NE, g.EN)):
        targets, names = pd.factorize(table[forth[2]])
        graph[forth[2]].num_nodes = len(names)
        graph[forth].edge_index = torch.tensor(np.stack([np.arange(nodes), targets]))
        graph[back].edge_index = graph[forth].edge_index.flip(0)
    return graph


def factorised(layer: GraphTransformer, graph: HeteroData, x: Tensor) -> Callable[[], Tensor]:
    """As the product trains: the table of paths once, and then dense steps."""
    table = path_table(PATHS, graph, {g.NODE: x}, torch.arange(len(x)))
    return lambda: layer(table)


def explicit(layer: GraphTransformer, graph: HeteroData, x: Tensor) -> Callable[[], Tensor]:
    sizes = {kind: graph[kind].num_nodes for kind in graph.node_types}
    starts = dict(zip(sizes, np.cumsum([0, *sizes.values()]).tolist(), strict=False))
    size, places, values = sum(sizes.values()), [], []
    for source, relation, target in PATHS.edge_types:
        edges = graph[source, relation, target]
        entries = mean_matrix(edges.edge_index.numpy(), edges.size()).tocoo()
        places.append(
            torch.tensor(np.array([entries.row + starts[source], entries.col + starts[target]]))
        )
        values.append(torch.tensor(entries.data))
    places.append(torch.arange(size).expand(2, -1))
    values.append(torch.ones(size))
    padded = nn.functional.pad(nn.functional.pad(x, (0, 1), value=1), (0, 0, 0, size - len(x)))

    def mixed(alpha: Tensor) -> Tensor:
        weighted = torch.cat([weight * value for weight, value in zip(alpha, values, strict=True)])
        return torch.sparse_coo_tensor(torch.cat(places, 1), weighted, (size, size)).coalesce()

    def channel(alphas: Tensor) -> Tensor:
        product = mixed(alphas[0])
        for alpha in alphas[1:]:
            product = torch.sparse.mm(product, mixed(alpha))
        # Entry by entry, since the gradient of torch.sparse.mm with a dense matrix is dense.
        product = product.coalesce()
        row, column = product.indices()
        h = torch.zeros_like(padded).index_add(0, row, product.values()[:, None] * padded[column])
        return h[: len(x), :-1] / h[: len(x), -1:]

    return lambda: torch.stack([channel(a) for a in layer.selection.softmax(-1).unbind(1)], 1)


def measure(form: Callable[..., Callable[[], Tensor]], nodes: int, steps: int) -> dict[str, float]:
    warnings.filterwarnings("ignore", "Sparse")
    torch.manual_seed(0)
    graph, x, y = aircraft(nodes), torch.rand(nodes, FEATURES), torch.randint(4, (nodes,))
    layer = GraphTransformer(PATHS, CHANNELS)
    head = nn.Sequential(
        nn.Flatten(), nn.Linear(CHANNELS * FEATURES, 16), nn.ReLU(), nn.Linear(16, 4)
    )
    optimiser = torch.optim.Adam([*layer.parameters(), *head.parameters()])
    before = psutil.Process().memory_info().rss
    start = time.process_time()
    propagate, times, losses = form(layer, graph, x), [], []
    prepared = time.process_time() - start
    for _ in range(steps):
        start = time.process_time()
        optimiser.zero_grad()
        loss = nn.functional.cross_entropy(head(propagate()), y)
        loss.backward()
        optimiser.step()
        times.append(time.process_time() - start)
        losses.append(loss.item())
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {
        "processor seconds, once": prepared,
        "processor seconds, a step": min(times),
        "MB": (peak - before) / 1e6,
        "first loss": losses[0],
    }


def main(data: object = None) -> None:
    # A fresh process each time, so that its peak memory is its own.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for nodes, slow_steps in ((PAPER_NODES, 2), (10 * PAPER_NODES, 1)):
            table = pd.DataFrame(
                {
                    "factorised": pool.apply(measure, (factorised, nodes, 10)),
                    "explicit": pool.apply(measure, (explicit, nodes, slow_steps)),
                }
            )
            table["ratio"] = table["explicit"] / table["factorised"]
            print(f"\n{nodes:,} nodes\n{table.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
