import numpy as np
import pytest

from faultgraph_models.rudder.edges.correlation import PairScores, score_pairs, stable_thresholds


def test_scores_follow_their_definitions_and_stay_inside_a_run():
    later, earlier = np.random.default_rng(0).normal(size=(2, 12, 4))
    position = np.array([*range(7), *range(5)])
    scores = score_pairs(later, earlier, position, window=4, reach=2.0)

    def r(t, lag):
        return np.corrcoef(later[t], earlier[t - lag])[0, 1]

    for t, lag in np.ndindex(12, 4):
        if lag > position[t]:
            assert not scores.passing((0, 0))[t, lag]
            continue
        distance = np.linalg.norm(later[t] - earlier[t - lag])
        before = r(t - 1, lag) if lag < position[t] else 0
        assert scores.similarity[t, lag] == pytest.approx(1 / (1 + distance / 2))
        assert scores.pearson_change[t, lag] == pytest.approx(abs(r(t, lag) - before))


def test_an_edge_needs_both_tests():
    scores = PairScores(np.array([0.7, 0.7, 0.6, 0.6]), np.array([0.6, 0.5, 0.6, 0.5]))
    assert scores.passing((0.63, 0.58)).tolist() == [True, False, False, False]


def test_thresholds_settle_in_the_gap_that_noise_cannot_cross():
    random = np.random.default_rng(0)
    is_near = random.permutation(5000).reshape(1000, 5) < 1500

    def noisy():
        similarity = np.where(is_near, 0.8, 0.2) + random.normal(0, 0.02, is_near.shape)
        return PairScores(similarity, np.where(is_near, 1, 0.1) + random.normal(0, 0.02, (1000, 5)))

    thresholds = stable_thresholds(noisy(), noisy())
    assert np.mean(noisy().passing(thresholds) == is_near) > 0.995
