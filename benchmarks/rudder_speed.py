"""Speed on the simulated rudder: our graph code against PyG's."""

import time
import warnings
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.rudder_rigs import simulated
from faultgraph_models.rudder.edges.cevae import fit_encoder
from faultgraph_models.rudder.edges.correlation import meta_path
from faultgraph_models.rudder.edges.linking import Linker
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.network.attention import ATTENTION_DROPOUT, HEADS, SEMANTIC_WIDTH
from faultgraph_models.rudder.network.hgann import WIDTH, Hgann, MetaPathGraph
from faultgraph_models.rudder.network.weights import tensor
from faultgraph_schema.rudder.settings import Settings

# For each subsystem, its band of edges to the target and the band back.
Bands = dict[str, list[np.ndarray]]


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least processor time of a few calls, after one that warms up."""
    times = []
    for _ in range(repeats + 1):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times[1:])


def pyg_meta_paths(bands: Bands, count: int) -> Callable[[], object]:
    from torch_geometric.data import HeteroData
    from torch_geometric.transforms import AddMetaPaths

    graph = HeteroData()
    graph["ER"].num_nodes = count
    for name, hops in bands.items():
        graph[name].num_nodes = count
        for (start, end), band in zip([(name, "ER"), ("ER", name)], hops, strict=True):
            moment, lag = np.nonzero(band)
            graph[start, "to", end].edge_index = torch.tensor(np.stack([moment, moment - lag]))
    transform = AddMetaPaths([[(name, "ER"), ("ER", name)] for name in bands])
    return lambda: transform(graph)


def training_step(
    network: nn.Module, embed: Callable[[], Tensor], count: int
) -> Callable[[], None]:
    """Both sides end in the same classifier, over all the moments at once."""
    classify, targets = nn.Linear(WIDTH, 10), torch.arange(count) % 10
    optimiser = torch.optim.Adam([*network.parameters(), *classify.parameters()])

    def step() -> None:
        optimiser.zero_grad()
        functional.cross_entropy(classify(embed()), targets).backward()
        optimiser.step()

    return step


def compare(bands: Bands, x: dict[str, Tensor]) -> dict[str, float]:
    from torch_geometric.nn import HANConv

    count = len(x["ER"])
    moments = np.arange(count)
    graphs = {name: MetaPathGraph(x[name], meta_path(*hops)) for name, hops in bands.items()}
    views = [graph.view(moments) for graph in graphs.values()]
    ours = Hgann(1, 1, [x[name].shape[1] for name in bands], 10)
    edges = {
        (name, "to", "ER"): torch.tensor(np.stack(graph.edges_into(moments)))
        for name, graph in graphs.items()
    }
    sizes = {name: values.shape[1] for name, values in x.items()}
    theirs = HANConv(sizes, WIDTH, (list(x), list(edges)), HEADS, dropout=ATTENTION_DROPOUT)
    times = {
        "paths": seconds(lambda: [meta_path(*hops) for hops in bands.values()]),
        "AddMetaPaths": seconds(pyg_meta_paths(bands, count)),
        "step": seconds(
            training_step(ours, lambda: ours.semantic_attention(ours.attend(views)[0]), count)
        ),
        "HANConv": seconds(training_step(theirs, lambda: theirs(x, edges)["ER"], count)),
    }
    # HANConv's own semantic vector is half as long as the paper's, which ours has.
    theirs.k_lin = nn.Linear(WIDTH, SEMANTIC_WIDTH)
    theirs.q = nn.Parameter(torch.randn(1, SEMANTIC_WIDTH) / 10)
    same_size = seconds(training_step(theirs, lambda: theirs(x, edges)["ER"], count))
    return {
        "edges": sum(index.shape[1] for index in edges.values()),
        **times,
        "paths ratio": times["AddMetaPaths"] / times["paths"],
        "step ratio": times["HANConv"] / times["step"],
        "step ratio, q of 128": same_size / times["step"],
    }


def main(data: object = None) -> None:
    warnings.filterwarnings("ignore", "Sparse", UserWarning)
    moments = simulated()
    features = Scaler.fit(moments).features(moments)
    chosen = Linker.fit(moments, features, Settings(), fit_encoder)
    # Every pair in the window comes nearest to the paper's million edges.
    dense = replace(chosen, thresholds=dict.fromkeys(chosen.thresholds, (0.0, 0.0)))
    rows = {}
    for title, linker, times in [("chosen", chosen, 1), ("chosen", chosen, 10), ("all", dense, 1)]:
        bands = {
            name: [np.tile(hop.passing(linker.thresholds[name]), (times, 1)) for hop in hops]
            for name, hops in linker.hops(features, moments.position).items()
        }
        x = {
            name: tensor(np.tile(features.own[:, columns], (times, 1)))
            for name, columns in moments.layout.columns.items()
        }
        rows[f"{len(moments) * times:,} moments, {title} edges"] = compare(bands, x)
    print(f"\nProcessor seconds\n{pd.DataFrame(rows).T.round(4).to_string()}", flush=True)


if __name__ == "__main__":
    main()
