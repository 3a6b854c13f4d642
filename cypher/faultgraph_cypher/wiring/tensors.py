"""The arrays that Cypher gave, as PyG's `HeteroData`. Only this module here needs torch."""

import numpy as np
import torch
from torch_geometric.data import HeteroData

from faultgraph_cypher.wiring.graph_arrays import Arrays


def hetero_data(arrays: Arrays) -> HeteroData:
    graph = HeteroData()
    for key, store in arrays.items():
        for name, value in vars(store).items():
            is_numbers = isinstance(value, np.ndarray) and value.dtype != object
            graph[key][name] = torch.tensor(value) if is_numbers else value
    return graph
