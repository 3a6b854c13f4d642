import numpy as np
import pytest

from faultgraph_models.rudder.edges.correlation import meta_path


@pytest.mark.parametrize("count", [1, 3, 90])
@pytest.mark.parametrize("window", [1, 5, 8, 9, 16, 18, 32, 33, 64])
def test_it_is_the_product_of_the_two_adjacency_matrices(count, window):
    bands = np.random.default_rng(0).random((2, count, window)) < 0.3
    bands &= np.arange(count)[:, None] >= np.arange(window)
    matrices = np.zeros((2, count, count))
    for hop, moment, lag in zip(*np.nonzero(bands), strict=True):
        matrices[hop, moment, moment - lag] = 1
    reached = np.triu(np.tril(matrices[0] @ matrices[1], -1), 1 - window)
    later, earlier = np.nonzero(reached)
    np.testing.assert_array_equal(meta_path(*bands), [earlier, later])
