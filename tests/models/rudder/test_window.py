import numpy as np
import pytest

from faultgraph_models.rudder.edges.linking import choose_window, moving_distance


def test_the_distance_is_of_moving_averages_from_their_mean():
    values = np.random.default_rng(0).normal(size=(30, 1))
    averages = np.convolve(values[:, 0], np.ones(4) / 4, "valid")
    expected = np.abs(averages - averages.mean()).mean()
    assert moving_distance(values, np.zeros(30, int), 4) == pytest.approx(expected)


@pytest.mark.parametrize("period", [7, 18, 25])
def test_the_first_valley_is_the_period(period):
    wave = np.sin(2 * np.pi * np.arange(600) / period)[:, None]
    noise = np.random.default_rng(0).normal(0, 0.1, wave.shape)
    assert choose_window(wave + noise, np.arange(600) // 200) == period


def test_short_runs_cap_the_window():
    assert choose_window(np.random.default_rng(0).normal(size=(50, 2)), np.arange(50) // 5) == 5
