import numpy as np
import pytest
import torch
from torch_geometric.data import HeteroData

from faultgraph_models.wiring.learning.networks import GraphTransformer
from faultgraph_models.wiring.learning.tensors import path_table
from faultgraph_models.wiring.meta_paths import MetaPaths, mean_matrix
from faultgraph_schema.wiring import graph as g

SIZES = {g.NODE: 12, g.PLUG: 5, g.EQUIPMENT: 3}
STARTS = {g.NODE: 0, g.PLUG: 12, g.EQUIPMENT: 17}


def random_graph(seed):
    torch.manual_seed(seed)
    graph = HeteroData()
    for kind, size in SIZES.items():
        graph[kind].num_nodes = size
    for edge_type in g.EDGE_TYPES:
        linked = torch.rand(SIZES[edge_type[0]], SIZES[edge_type[2]]) < 0.3
        graph[edge_type].edge_index = linked.nonzero().T
    return graph


def explicit(selection, graph, x):
    """Equations 4 to 7 as written: mix the matrices, multiply them, and normalise the rows."""
    candidates = torch.zeros(len(g.EDGE_TYPES) + 1, 20, 20)
    for number, edge_type in enumerate(g.EDGE_TYPES):
        source, target = graph[edge_type].edge_index
        candidates[number, source + STARTS[edge_type[0]], target + STARTS[edge_type[2]]] = 1
    candidates[-1] = torch.eye(20)
    candidates /= candidates.sum(-1, keepdim=True).clamp_min(1)
    product = torch.eye(20)
    for alpha in selection.softmax(-1):
        product = product @ torch.einsum("ct,tij->cij", alpha, candidates)
    reached = product[:, :12, :12]
    return (reached @ x / reached.sum(-1, keepdim=True)).transpose(0, 1)


def with_gradient(output, selection):
    weights = torch.linspace(-1, 2, output.numel()).view(output.shape)
    return [output, *torch.autograd.grad((output * weights).sum(), selection)]


@pytest.mark.parametrize("length", [1, 2, 4])
def test_the_walk_and_the_table_both_equal_the_explicit_products(length):
    graph, rows = random_graph(length), np.array([1, 4, 11])
    paths = MetaPaths(g.EDGE_TYPES, g.NODE, length)
    layer, x = GraphTransformer(paths, 3), torch.randn(12, 2)
    matrices = {
        of: mean_matrix(graph[of].edge_index.numpy(), graph[of].size()) for of in g.EDGE_TYPES
    }
    expected = explicit(layer.selection, graph, x)

    walked = paths.walk(layer.selection.softmax(-1).detach().numpy(), x.numpy(), matrices)
    np.testing.assert_allclose(walked, expected.detach(), atol=1e-5)
    mixed = layer(path_table(paths, graph, {g.NODE: x}, torch.tensor(rows)))
    torch.testing.assert_close(
        with_gradient(mixed, layer.selection), with_gradient(expected[rows], layer.selection)
    )


def test_a_hard_selection_is_one_named_meta_path():
    paths, alphas = MetaPaths(g.EDGE_TYPES, g.NODE, 4), np.zeros((4, 1, len(g.EDGE_TYPES) + 1))
    for hop, edge_type in enumerate(g.NAMED_META_PATHS["NPEPN"]):
        alphas[hop, 0, g.EDGE_TYPES.index(edge_type)] = 1
    weights = paths.weights(alphas)[0]
    assert (g.meta_path_name(paths.paths[weights.argmax()]), weights.sum()) == ("NPEPN", 1)
