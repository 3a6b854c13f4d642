import pytest
import torch
from torch.nn import functional

from faultgraph_models.rudder.network.attention import Neighbours, NodeAttention, SemanticAttention


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def by_the_equations(layer, h, linked, age):
    heads = h.unflatten(1, (layer.heads, -1))
    scores = (heads * layer.of_target).sum(2)[:, None] + (heads * layer.of_source).sum(2)[None]
    scores = functional.leaky_relu(scores, 0.2) - age[..., None] * layer.log_decay.exp()
    alpha = scores.masked_fill(~linked[..., None], -torch.inf).softmax(dim=1)
    return functional.elu(torch.einsum("ijk,jkd->ikd", alpha, heads)).flatten(1), alpha


# The larger graph takes the path that keeps no message for each edge.
@pytest.mark.parametrize("nodes", [12, 140])
def test_node_attention_is_equations_9_to_11_with_decay(nodes):
    layer, h = NodeAttention(16).eval(), torch.randn(nodes, 16, requires_grad=True)
    linked = (torch.rand(nodes, nodes) < 0.4) | torch.eye(nodes, dtype=torch.bool)
    age = torch.rand(nodes, nodes) * 5
    edges = Neighbours.of(linked.nonzero().T.flip(0), nodes)
    z, alpha = layer(h, h, edges, age[edges.target, edges.source])
    expected_z, expected_alpha = by_the_equations(layer, h, linked, age)
    torch.testing.assert_close(z, expected_z)
    torch.testing.assert_close(alpha, expected_alpha[linked])

    inputs = [h, *layer.parameters()]
    ours, theirs = (torch.autograd.grad(out.square().sum(), inputs) for out in (z, expected_z))
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_semantic_attention_is_equations_12_to_14():
    layer, views = SemanticAttention(6, 2), [torch.randn(10, 6), torch.randn(10, 6)]
    assert layer.query.shape == (128,)
    w = torch.stack([(torch.tanh(layer.project(z)) @ layer.query).mean() for z in views])
    beta = w.exp() / w.exp().sum()
    torch.testing.assert_close(layer(views), beta[0] * views[0] + beta[1] * views[1])


def test_frozen_weights_make_a_node_independent_of_its_batch():
    layer, views = SemanticAttention(6, 2), [torch.randn(10, 6), torch.randn(10, 6)]
    trained = layer(views)
    layer.freeze(views)
    torch.testing.assert_close(layer.eval()([view[:1] for view in views]), trained[:1])
