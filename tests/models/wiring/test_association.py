import numpy as np

from faultgraph_models.wiring.association import pair_scores, score_sums
from faultgraph_models.wiring.run_view import RunView
from tests import bench


def test_equation_2_in_linear_time_equals_the_sum_over_all_pairs(wiring, diagnosed):
    view = RunView(wiring.hetero_data(diagnosed(**bench.FOUR_FAULTS)))
    first, second = np.indices((view.size, view.size))
    scores = pair_scores(view, first, second)
    at = {name: number for number, name in enumerate(view.names)}
    partners = [at[name] for name in ("P09-2", "P10-1", "P01-1", "P30-1")]
    assert scores[at["P09-1"], partners].tolist() == [1, 1, 0.5, 0]

    np.fill_diagonal(scores, 0)
    values = np.random.default_rng(0).random(view.size)
    np.testing.assert_allclose(score_sums(view, values), scores @ values)
