import numpy as np
from scipy.special import softmax

from faultgraph_models.wiring.association import pair_scores, score_sums
from faultgraph_models.wiring.learning.networks import TnGtnNetwork
from faultgraph_models.wiring.learning.tensors import examples_of, hetero_data
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.wiring.graph import NPE, NPN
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


def test_tensors_from_the_cookbook_s_cypher_give_what_diagnosis_gives(wiring, diagnosed):
    queried, model = wiring.hetero_data(diagnosed(**bench.FOUR_FAULTS)), TnGtn.starter()
    run, model = queried.run, model.with_temperature(1)
    for path in (NPN, NPE):
        ours, theirs = (sorted(g[path].edge_index.T.tolist()) for g in (queried, hetero_data(run)))
        assert ours == theirs != []
    logits = TnGtnNetwork.of(model).logits(examples_of(queried, run.failed))
    np.testing.assert_allclose(model.probabilities(run), softmax(logits, 1), atol=1e-4)
