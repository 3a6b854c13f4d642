import numpy as np
import torch

from faultgraph_models.rudder.features import Features
from faultgraph_models.rudder.network.relation_attention import RelationAttention, Relations


def features(own):
    return Features(own, own, np.ones(len(own)), np.empty((len(own), 0)))


def test_a_broken_relation_shows_though_both_parameters_are_in_range():
    torque, noise, lag = np.random.default_rng(0).normal(size=(3, 500))
    relations = Relations.fit(features(np.column_stack([torque, torque + noise / 50, lag])))
    assert relations.partners.tolist() == [[0, 1], [0, 1], [2, -1]]
    residuals, offsets = np.sinh(2 * relations.sizes(features(np.array([[0.5, 1, 0]])))).reshape(
        2, 3
    )
    assert abs(offsets).max() < 1.2 and (abs(residuals) > 20).tolist() == [True, True, False]


def test_each_node_is_the_softmax_weighted_sum_of_its_partners():
    torch.manual_seed(0)
    layer, sizes = RelationAttention(np.array([[0, 2], [1, -1], [0, 2]]), 4), torch.randn(1, 6)
    nodes = (
        sizes[0, :3, None] * layer.project[0] + sizes[0, 3:, None] * layer.project[1] + layer.bias
    )
    own, other = layer.score(nodes).T
    attended = [
        torch.nn.functional.leaky_relu(own[n] + other[its], 0.2).softmax(0) @ nodes[its]
        for n, its in enumerate([[0, 2], [1], [0, 2]])
    ]
    expected = layer.combine(torch.nn.functional.elu(torch.cat(attended)))
    torch.testing.assert_close(layer(sizes)[0], expected)
