"""The model of healthy behaviour, with no classifier."""

from dataclasses import replace

import numpy as np
import pytest

from faultgraph_models.rudder.features import Scaler
from faultgraph_models.rudder.health.model import Health
from tests.models.rudder.toy import LAYOUT, campaign, moments_from, run_table


def learned(*tables, rate=0.05):
    moments = moments_from(*tables)
    health, held_out = Health.fit(moments, Scaler.fit(moments), rate)
    return health, np.isinf(held_out)


def marked(health, table):
    measured = health.measure(moments_from(table))
    return health.marked(measured.offsets, measured.usable)


def scores(health, table):
    moments = moments_from(table)
    return np.array([health.score(*run) for run in health.measure(moments).runs(moments.starts)])


@pytest.mark.parametrize("rate", [0.05, 0.2])
def test_new_healthy_runs_are_marked_at_about_the_rate_that_was_asked_for(rate):
    def differing(repeats, seed):
        table = campaign(["ok"], repeats, seed=seed)
        days = np.random.default_rng(seed).standard_t(4, (repeats, 7)).repeat(20, axis=0)
        return table.assign(**dict((table[LAYOUT.parameters] + days).items()))

    # The rate holds over trainings. One training's own lies some two points from it.
    new = differing(200, 9)
    marked = [scores(learned(differing(100, seed), rate=rate)[0], new) > 1 for seed in range(4)]
    assert rate / 3 < np.mean(marked) < rate * 1.5


def test_one_wild_reading_in_a_long_run_is_not_averaged_away():
    health, _ = learned(campaign(["ok"], repeats=20))
    run = run_table("r", ["ok"] * 5000, 1)
    assert not marked(health, run).any()
    run.loc[1234, "rise"] += 12
    assert np.flatnonzero(marked(health, run)).tolist() == [1234]


def test_gaps_in_training_excuse_no_dead_sensor():
    table = campaign(["ok"], repeats=8)
    health, _ = learned(table.assign(lag=table["lag"].where(table.index >= 110)))
    run = run_table("r", ["ok"] * 20, 1)
    for lag in (np.nan, run["lag"].where(run.index < 12), run["lag"].where(run.index % 2 == 0)):
        assert health.sensors.outages(moments_from(run.assign(lag=lag))).dead.sum() >= 8


def test_a_slow_sensor_is_alive_and_is_judged():
    def slow(table):
        return table.assign(lag=table["lag"].where(table.index % 5 == 0))

    health, _ = learned(slow(campaign(["ok"], repeats=20)))
    run = slow(run_table("r", ["ok"] * 20, 1))
    assert not health.sensors.outages(moments_from(run)).dead.any()
    assert scores(health, run) < 1 < scores(health, run.assign(lag=run["lag"] + 6))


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
    assert health.unchecked_subsystems == ["CS"]


def test_a_drift_that_training_showed_is_no_fault_but_a_jump_or_a_slight_shift_is():
    def warming(first, count, seed):
        run = run_table("r", ["ok"] * count, seed)
        return run.assign(lag=run["lag"] / 20 + np.arange(first, first + count) / 100)

    health, _ = learned(warming(0, 400, 0))
    later = warming(400, 700, 1)
    assert marked(health, later).mean() < 0.03
    assert marked(health, later.assign(lag=later["lag"] + 2 * (later.index >= 300)))[300]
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


def test_a_signal_that_swings_slowly_is_no_sign_of_a_model_that_notices_nothing():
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


def lacking(health, moments):
    [covered] = health.measure(moments).covered
    return " ".join(health.programme.missing(covered, ["load"]))


def test_a_run_must_be_sampled_as_fast_and_as_long_as_the_healthy_ones():
    def timed(table, step):
        moments = moments_from(table)
        return replace(moments, times=moments.position * step)

    known, run = timed(campaign(["ok"], repeats=8), 0.1), run_table("r", ["ok"] * 20, 1)
    health = Health.fit(known, Scaler.fit(known), 0.05)[0]
    assert lacking(health, timed(run, 0.1)) == ""
    assert "and the run has 2." in lacking(health, timed(run, 0.5))
    assert "too short" in lacking(health, timed(run, 0.02))
    assert "no times" in lacking(health, moments_from(run))


def test_one_aborted_training_run_excuses_no_other_and_a_stated_test_outranks_them():
    known = moments_from(campaign(["ok"], repeats=8), run_table("cut", ["ok"] * 3))
    short = moments_from(run_table("r", ["ok"] * 6, 1))
    assert "6 of the 16" in lacking(Health.fit(known, Scaler.fit(known), 0.05)[0], short)
    known = replace(
        known, layout=replace(LAYOUT, test={"moments": 5, "conditions": {"load": [20.0]}})
    )
    said = lacking(Health.fit(known, Scaler.fit(known), 0.05)[0], short)
    assert said == "The run has too few moments, or none, at load 20."


def test_parameters_that_follow_one_condition_do_not_follow_each_other():
    table = campaign(["ok"], repeats=12, length=50)
    load = np.random.default_rng(0).uniform(0, 30, len(table))
    bent = {name: table[name] + load**2 for name in ("torque", "lag")}
    assert (
        learned(table.assign(load=load, current=table["current"] - table["load"] / 2, **bent))[0]
        .relations()
        .empty
    )


def test_a_fault_is_marked_no_wider_than_it_is_on_a_day_that_is_a_little_off():
    health, _ = learned(campaign(["ok"], repeats=20))
    run = run_table("r", ["ok"] * 60 + ["jam"] * 30 + ["ok"] * 60, 1)
    marks = marked(health, run.assign(lag=run["lag"] + 1.5))
    assert marks[60:90].all() and marks.sum() < 34
