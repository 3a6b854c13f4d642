"""The model of healthy behaviour, with no classifier."""

import numpy as np
import pytest

from faultgraph_models.rudder.health.model import Health
from faultgraph_models.rudder.health.trend import movements
from faultgraph_models.rudder.inputs.features import Scaler
from tests.models.rudder.toy import LAYOUT, campaign, moments_from, run_table


def learned(*tables):
    moments = moments_from(*tables)
    return Health.fit(moments, Scaler.fit(moments))


def marked(health, table):
    moments = moments_from(table)
    dead, position = health.sensors.outages(moments).dead, moments.position
    return (
        health.behaviour.departure(health.offsets(moments), position, dead, position).distance > 1
    )


def geared(table):
    """The torque and the current swing widely, and together."""
    swing = np.random.default_rng(len(table)).normal(0, 20, len(table))
    return table.assign(torque=table["torque"] + swing, current=table["current"] + 2 * swing)


def test_a_broken_relation_shows_while_every_reading_is_in_range():
    health, _ = learned(geared(campaign(["ok"], repeats=8)))
    [relation] = health.relations().query("parameter == 'current'").head(1).itertuples()
    assert (relation.follows, relation.slope) == ("torque", pytest.approx(2, abs=0.05))
    run = geared(run_table("r", ["ok"] * 40, 1))
    broken = run.assign(current=run["current"] + 15)
    assert set(health.bands(moments_from(broken))["status"]) == {"within"}
    assert marked(health, run).mean() < 0.05
    assert marked(health, broken).mean() > 0.9


@pytest.mark.parametrize("parameter", ["current", "lag"])
def test_the_shift_that_is_said_to_be_noticed_is(parameter):
    health, _ = learned(geared(campaign(["ok"], repeats=8)))
    shift = health.parameters().set_index("parameter").at[parameter, "noticed_shift"]
    run = geared(run_table("r", ["ok"] * 60, 1))
    little, much = (run.assign(**{parameter: run[parameter] + k * shift}) for k in (0.3, 1.5))
    assert marked(health, little).mean() < 0.1
    assert marked(health, much).mean() > 0.9


def test_one_faulty_run_labelled_healthy_does_not_hide_its_like():
    wrong = run_table("wrong", ["jam"] * 20, 7).assign(state="ok")
    wrong["travel"] += 10
    health, odd = learned(campaign(["ok"]), wrong)
    assert odd.tolist() == [False] * 80 + [True] * 20
    assert marked(health, run_table("r", ["jam"] * 20, 8)).all()


def test_healthy_runs_that_disagree_widely_cannot_vouch_for_their_subsystem():
    runs = [run_table(f"r{n}", ["ok"] * 20, n) for n in range(4)]
    moved = zip(runs, (0, 90, -70, 40), (0, 60, 80, -90), strict=True)
    health, _ = learned(
        *(r.assign(travel=r["travel"] + a, dead=r["dead"] + b) for r, a, b in moved)
    )
    assert health.blunt_subsystems == ["CS"]


def test_a_drift_that_training_showed_is_no_fault_but_a_jump_or_a_slight_shift_is():
    def warming(first, count, seed):
        run = run_table("r", ["ok"] * count, seed)
        return run.assign(lag=run["lag"] / 20 + np.arange(first, first + count) / 100)

    health, _ = learned(warming(0, 400, 0))
    later = warming(400, 700, 1)
    assert marked(health, later).mean() < 0.03
    assert marked(health, later.assign(lag=later["lag"] + 2 * (later.index >= 300)))[303:309].all()
    assert (
        marked(health, later.assign(rise=later["rise"] - 3 * (later.index >= 300)))[330:].mean()
        > 0.9
    )


def test_a_coarse_or_idle_sensor_is_not_stuck():
    def coarse(table):
        return table.assign(
            lag=(table["lag"] / 3).round(), dead=table["dead"] * (table["load"] > 15)
        )

    health, _ = learned(coarse(campaign(["ok"], repeats=8)))
    assert not health.sensors.outages(moments_from(coarse(campaign(["ok"], seed=1)))).dead.any()


def test_no_reading_is_within_a_band_that_does_not_apply():
    health, _ = learned(campaign(["ok"]))
    run = run_table("r", ["ok"] * 8, 1).assign(lag=np.nan, rise=50.0)
    status = health.bands(moments_from(run)).groupby("parameter")["status"].first()
    assert status[["lag", "rise", "travel"]].tolist() == ["blank", "stuck", "within"]
    unseen = health.bands(moments_from(run_table("r", ["ok"] * 8, 1, load=35.0)))
    assert set(unseen["status"]) == {"unseen condition"}
    assert unseen["low"].isna().all()


def test_wear_is_seen_early_with_the_runs_that_are_left():
    offsets = np.random.default_rng(0).normal(0, 0.015, (6, len(LAYOUT.parameters)))
    offsets[:, 2] -= 0.1 * np.arange(6)
    [found] = movements(offsets, np.full_like(offsets, 0.015))
    likeliest, least, most = found.runs_left
    assert (found.parameter, found.per_run) == (2, pytest.approx(-0.1, abs=0.01))
    assert least <= 5 <= most <= 8 and least <= likeliest <= most


@pytest.mark.parametrize("between_runs", [0.02, 0.05, 0.2])
def test_steady_units_are_seldom_warned_at_any_of_twelve_looks(between_runs):
    units = np.random.default_rng(1).normal(0, between_runs, (100, 12, 21))
    errors = np.full((12, 21), 0.02)
    warned = [any(movements(it[:end], errors[:end]) for end in range(4, 13)) for it in units]
    assert np.mean(warned) < 0.05


def test_a_signal_that_swings_slowly_is_no_sign_of_a_blunt_model():
    table = campaign(["ok"], length=200)
    wave = 40 * np.sin(table.index / 15)
    health, _ = learned(
        table.assign(travel=wave + table["travel"] / 9, dead=np.roll(wave, 20) + table["dead"] / 9)
    )
    assert health.useful.all()


@pytest.mark.parametrize("length", [1, 2, 6])
def test_even_one_short_healthy_run_gives_finite_limits(length):
    health, _ = learned(run_table("r", ["ok"] * length), campaign(["jam"]))
    assert np.isfinite(health.noticed).all()
