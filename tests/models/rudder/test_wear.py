"""Following units over their runs, and the life that they have left."""

import numpy as np
import pytest

from faultgraph_models.rudder.false_alarms import learn_healthy
from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.life import LifeByAge, learn_life
from faultgraph_models.rudder.trend import History, Repeats, summaries
from tests.models.rudder.toy import moments_from, run_table


def history_of(offsets, noise=0.02):
    count = offsets.shape[1]
    is_healthy = np.abs(offsets).max(axis=1) < 1
    noises, ones = np.full_like(offsets, noise), np.ones(count)
    return History(
        offsets, noises, Repeats(noises[0], 2, 9), is_healthy, noises < 0, ones > 0, ones
    )


def wear_of(history):
    return history.wear(np.ones(len(history.offsets), bool))


@pytest.mark.parametrize("between_runs", [0.02, 0.05, 0.2])
def test_steady_units_are_seldom_warned_at_any_of_twelve_looks(between_runs):
    units = np.random.default_rng(1).normal(0, between_runs, (100, 12, 21))
    assert np.mean([any(it.moving for it in wear_of(history_of(unit))) for unit in units]) < 0.06


@pytest.mark.parametrize("speeding", [1e-6, 0.1, 0.4])
def test_the_interval_of_runs_left_holds_whether_or_not_wear_speeds_up(speeding):
    random, held = np.random.default_rng(0), []
    for _ in range(15):
        offsets = random.normal(0, 0.02, (30, 3))
        offsets[:, 1] -= np.expm1(speeding * np.arange(30)) / np.expm1(speeding * 15.5)
        history, out = history_of(offsets), (np.abs(offsets[:, 1]) >= 1).argmax()
        for run, wear in enumerate(wear_of(history)[:out]):
            if (said := history.outlook(run, wear))["moving"]:
                held.append(said["runs_left_least"] <= out - run <= (said["runs_left_most"] or 999))
    assert len(held) > 40 and np.mean(held) > 0.85


@pytest.mark.parametrize("units", [4, 40])
def test_a_change_within_a_unit_shows_however_much_the_units_differ(units):
    def unit(name, own, shifts):
        runs = [run_table(f"{name}-{n}", ["ok"] * 20, [name, n]) for n in range(len(shifts))]
        return [
            it.assign(unit=name, lag=it["lag"] + own + s)
            for it, s in zip(runs, shifts, strict=True)
        ]

    owns = np.random.default_rng(0).normal(0, 4, units)
    known = moments_from(*(run for n, own in enumerate(owns) for run in unit(n, own, [0] * 4)))
    health, repeats, *_ = learn_healthy(known, Scaler.fit(known), 0.05)
    runs = summaries(health, moments_from(*unit(99, owns.mean() + 1, [0, 0, 0, 0, -4])))
    wear = wear_of(History.of(health, repeats, runs.assign(is_healthy=True)))
    assert [list(it.moving) for it in wear] == [[], [], [], [], [1]]


def test_life_left_is_learned_from_units_that_failed():
    random = np.random.default_rng(0)

    def to_failure():
        life = random.integers(15, 35)
        wear = np.exp(0.2 * (np.arange(life) - life + 1))
        return np.outer(wear, [5, -3, 0]) + random.normal(0, 0.1, (life, 3))

    life, error = learn_life([to_failure() for _ in range(30)])
    others = [to_failure() for _ in range(40)]
    left, least, most = np.vstack([life.forecast(it) for it in others]).T
    truth = np.hstack([np.arange(len(it))[::-1] for it in others])
    assert error < 1 and np.abs(left - truth)[truth < 8].mean() < 0.6
    assert 0.85 < np.mean((least <= truth) & (truth <= most)) < 0.99
    np.testing.assert_array_equal(life.forecast(others[0][:9]), life.forecast(others[0])[:9])


def test_sensors_that_tell_nothing_leave_the_forecast_to_age():
    random, lives = np.random.default_rng(0), [12, 20, 25, 31, 44, 60]
    life, _ = learn_life([random.normal(0, 0.1, (runs, 4)) for runs in lives])
    history = random.normal(0, 0.1, (70, 4))
    assert life.share == 0
    assert life.forecast(history)[[0, 29], 0].tolist() == [31, 15]
    assert life.is_like_failed(history).tolist() == [True] * 60 + [False] * 10
    assert not life.is_like_failed(history + 3).any()


def test_units_that_are_still_running_lengthen_the_forecast():
    failed, age = np.array([10, 20, 30]), np.array([5])
    assert LifeByAge.fit(failed, np.array([], int)).likeliest(age) == pytest.approx(15)
    assert LifeByAge.fit(failed, np.array([3, 40])).likeliest(age) == pytest.approx(20)


@pytest.mark.parametrize("own", [0.2, 0.0, -0.25])
def test_running_in_is_no_wear_and_the_wear_after_it_is(own):
    offsets = np.random.default_rng(0).normal(0, 0.02, (20, 3))
    offsets[:, 0] += own + 0.5 * 0.6 ** np.arange(20) + 0.1 * (np.arange(20) - 14).clip(0)
    warned = [bool(run.moving) for run in wear_of(history_of(offsets))]
    assert not any(warned[:14]) and all(warned[17:])
