import pytest
import torch
from torch_geometric.data import HeteroData

from faultgraph_models.wiring.graph_transformer import GraphTransformer, adjacencies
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


def explicit(layer, graph, x):
    """Equations 4 to 7 as written: mix the matrices, multiply them, and normalise the rows."""
    candidates = torch.zeros(len(g.EDGE_TYPES) + 1, 20, 20, dtype=torch.double)
    for number, edge_type in enumerate(g.EDGE_TYPES):
        source, target = graph[edge_type].edge_index
        candidates[number, source + STARTS[edge_type[0]], target + STARTS[edge_type[2]]] = 1
    candidates[-1] = torch.eye(20)
    candidates /= candidates.sum(-1, keepdim=True).clamp_min(1)
    product = torch.eye(20, dtype=torch.double)
    for alpha in layer.selection.softmax(-1):
        product = product @ torch.einsum("ct,tij->cij", alpha, candidates)
    columns = torch.cat([torch.arange(SIZES[kind]) + STARTS[kind] for kind in x])
    reached = product[:, :12, columns]
    return (reached @ torch.cat(list(x.values())) / reached.sum(-1, keepdim=True)).transpose(0, 1)


def outputs_and_gradients(output, inputs):
    weights = torch.linspace(-1, 2, output.numel(), dtype=torch.double).view(output.shape)
    return [output, *torch.autograd.grad((output * weights).sum(), inputs)]


@pytest.mark.parametrize("length", [1, 2, 4])
@pytest.mark.parametrize("kinds", [[g.NODE], list(SIZES)])
def test_factorised_outputs_and_gradients_equal_the_explicit_products(length, kinds):
    graph = random_graph(length)
    layer = GraphTransformer(g.EDGE_TYPES, g.NODE, length, channels=3).double()
    x = {kind: torch.randn(SIZES[kind], 2).double().requires_grad_() for kind in kinds}
    inputs = [layer.selection, *x.values()]
    factorised = layer(x, adjacencies(graph, g.EDGE_TYPES, torch.double))
    torch.testing.assert_close(
        outputs_and_gradients(factorised, inputs),
        outputs_and_gradients(explicit(layer, graph, x), inputs),
    )


def test_the_table_of_paths_gives_the_same_for_chosen_rows():
    graph, rows = random_graph(7), torch.tensor([1, 4, 11])
    layer = GraphTransformer(g.EDGE_TYPES, g.NODE, 4, channels=2).double()
    x = torch.randn(12, 3).double()
    table = layer.path_table(x, adjacencies(graph, g.EDGE_TYPES, torch.double), rows)
    torch.testing.assert_close(
        outputs_and_gradients(layer.mix(table), [layer.selection]),
        outputs_and_gradients(explicit(layer, graph, {g.NODE: x})[rows], [layer.selection]),
    )


def test_a_hard_selection_is_one_named_meta_path():
    layer = GraphTransformer(g.EDGE_TYPES, g.NODE, 4, channels=1)
    with torch.no_grad():
        for hop, edge_type in enumerate(g.NAMED_META_PATHS["NPEPN"]):
            layer.selection[hop, 0, g.EDGE_TYPES.index(edge_type)] = 50
    weights = layer.path_weights()[0]
    assert g.meta_path_name(layer.paths[weights.argmax()]) == "NPEPN"
    assert weights.max().item() == pytest.approx(1)
