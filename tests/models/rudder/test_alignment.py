import numpy as np
import pytest
from scipy.stats import special_ortho_group

from faultgraph_models.rudder.edges.linking import Alignment

POINTS = np.random.default_rng(0).normal(size=(50, 4))


def test_it_recovers_rotation_scale_and_translation():
    rotation, shift = special_ortho_group.rvs(4, random_state=1), np.array([1, -2, 3, 0.5])
    moved = 2.5 * POINTS @ rotation.T + shift
    found = Alignment.fit(POINTS, moved)
    np.testing.assert_allclose(found.rotation, rotation, atol=1e-9)
    np.testing.assert_allclose(found.translation, shift, atol=1e-9)
    assert found.scale == pytest.approx(2.5)
    np.testing.assert_allclose(found(POINTS), moved, atol=1e-9)


def test_a_mirror_image_still_gets_a_rotation():
    found = Alignment.fit(POINTS, POINTS * [1, 1, 1, -1])
    assert np.linalg.det(found.rotation) == pytest.approx(1)
