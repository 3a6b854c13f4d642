import numpy as np

from faultgraph_models.wiring.association import pair_scores, score_sums
from tests import bench


def test_equation_2_in_linear_time_equals_the_sum_over_all_pairs(wiring, diagnosed):
    graph = wiring.hetero_data(diagnosed(**bench.FOUR_FAULTS)).run
    size = len(graph.result)
    first, second = np.indices((size, size))
    scores = pair_scores(graph, first, second)
    at = {name: number for number, name in enumerate(graph.aircraft.node_names)}
    partners = [at[name] for name in ("P09-2", "P10-1", "P01-1", "P30-1")]
    assert scores[at["P09-1"], partners].tolist() == [1, 1, 0.5, 0]

    np.fill_diagonal(scores, 0)
    values = np.random.default_rng(0).random(size)
    np.testing.assert_allclose(score_sums(graph, values), scores @ values)
