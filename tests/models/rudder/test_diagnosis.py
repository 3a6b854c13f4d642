from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from faultgraph_models.rudder.archive import Archive, to_bytes
from faultgraph_models.rudder.diagnosis import diagnose
from faultgraph_models.rudder.training import train
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.settings import PAPER_THRESHOLDS, Settings
from tests.models.rudder.toy import LAYOUT, campaign, moments_from, run_table


@pytest.fixture(scope="module")
def model():
    return train(moments_from(campaign()), Settings()).model


def diagnosed(model, *tables):
    return diagnose(model, moments_from(*tables))


def test_new_runs_get_their_fault_onset_and_driver(model):
    found = diagnosed(
        model,
        run_table("a", ["ok"] * 30, 1),
        run_table("b", ["ok"] * 50 + ["slow"] * 8, 2),
        run_table("c", ["jam"] * 30, 3, load=20.0),
    ).runs
    assert found["verdict"].tolist() == ["ok", "slow", "jam"]
    assert found["onset"].tolist()[1:] == [51, 1]
    assert [drivers[:1] for drivers in found["drivers"]] == [[], ["rise"], ["travel"]]
    assert found.at[1, "driver_values"][0] == pytest.approx(62, abs=1)
    assert 41 < found.at[1, "healthy_lows"][0] < 47 < 53 < found.at[1, "healthy_highs"][0] < 59


def test_a_run_is_diagnosed_the_same_alone_in_a_batch_and_without_labels(model):
    run = run_table("r", ["ok"] * 10 + ["jam"] * 10, 4)
    alone = model.predict(moments_from(run.assign(state="")))
    among = model.predict(moments_from(campaign(seed=5), run))
    np.testing.assert_allclose(among.probabilities[-20:], alone.probabilities, atol=1e-6)
    np.testing.assert_allclose(among.novelty[-20:], alone.novelty)


def test_later_moments_never_change_the_class_of_earlier_ones(model):
    run = run_table("r", ["ok"] * 10 + ["jam"] * 10, 4)
    start, whole = (model.predict(moments_from(part)) for part in (run[:10], run))
    np.testing.assert_allclose(whole.probabilities[:10], start.probabilities, atol=1e-6)


def test_a_moment_with_no_neighbour_is_diagnosed(model):
    [run] = diagnosed(model, run_table("r", ["slow"], 6)).runs.itertuples()
    assert (run.verdict, run.without_edge) == ("slow", 1)


def test_attention_leaves_each_moment_a_share_for_itself(model):
    edges = diagnosed(model, campaign(seed=7)).associations
    assert set(edges["meta_path"]) == {"CS-ER-CS", "PTSS-ER-PTSS"}
    assert edges.groupby(["meta_path", "moment"])["score"].sum().between(0, 1, "neither").all()
    assert sum(model.meta_path_weights.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("run", "driver"),
    [
        (run_table("new fault", ["surge"] * 20, 8), "torque"),
        (run_table("new load", ["ok"] * 20, 8).assign(load=35.0), "load"),
    ],
    ids=["fault", "load"],
)
def test_what_training_never_saw_is_unfamiliar(model, run, driver):
    [found] = diagnosed(model, run).runs.itertuples()
    assert (found.verdict, found.unfamiliar, found.drivers[0]) == ("unfamiliar", 1, driver)


def test_known_states_are_seldom_unfamiliar(model):
    assert model.predict(moments_from(campaign(seed=9))).unfamiliar.mean() < 0.06


def test_healthy_runs_alone_give_healthy_or_unfamiliar():
    model = train(
        moments_from(campaign(["ok"], repeats=6)), Settings(thresholds=PAPER_THRESHOLDS)
    ).model
    said = diagnosed(model, run_table("a", ["ok"] * 20, 1), run_table("b", ["jam"] * 20, 2))
    found = said.runs
    assert said.moments["confidence"].isna().all()
    assert said.broken_relations[["run", "parameter"]].to_numpy().tolist() == [[1, "travel"]]
    assert found["verdict"].tolist() == ["ok", "unfamiliar"]
    assert found.at[1, "drivers"][0] == "travel"
    assert model.linker.thresholds["CS"] == (0.63, 0.58)


def test_a_stored_model_says_what_it_said(model):
    content = to_bytes(model)
    new = moments_from(campaign(seed=3))
    np.testing.assert_array_equal(
        Archive(content).model.predict(new).probabilities, model.predict(new).probabilities
    )


def test_the_graph_model_alone_learns_beside_unlabelled_rows():
    table = campaign()
    table.loc[::3, "state"] = ""
    model, new = train(moments_from(table), Settings("hgann")).model, moments_from(campaign(seed=1))
    assert model.classifiers[""].blend.shares == {"hgann": 1}
    assert np.mean(model.predict(new).diagnosis == new.labels) > 0.98


def test_training_without_the_healthy_label_is_refused():
    with pytest.raises(FaultgraphError, match="No moment has the healthy label 'ok'"):
        train(moments_from(campaign(["slow", "jam"])), Settings())


HEALTHY = run_table("r", ["ok"] * 20, 8)


@pytest.mark.parametrize(
    ("run", "cause"),
    [
        (HEALTHY.assign(travel=np.nan), "travel is blank in 20 of 20"),
        (HEALTHY.assign(travel=np.nan, dead=np.nan), "travel, dead are blank"),
        (HEALTHY.assign(travel=np.nan)[:1], "travel is blank in 1 of 1"),
        (HEALTHY.assign(load=None), "load is blank"),
        (HEALTHY.assign(travel=50.0), "travel is stuck"),
        (HEALTHY.assign(lag=HEALTHY["lag"].where(HEALTHY.index < 14).ffill()), "lag is stuck"),
        (HEALTHY.iloc[[3] * 20], "The logger is frozen"),
    ],
    ids=["blank", "subsystem", "one moment", "condition", "stuck", "stuck late", "frozen"],
)
def test_a_dead_sensor_is_never_healthy(model, run, cause):
    [found] = diagnosed(model, run).runs.itertuples()
    assert found.verdict == "inconclusive"
    assert found.causes[0].startswith(cause)


def test_one_lost_reading_or_a_jittering_load_is_still_healthy(model):
    run = HEALTHY.assign(load=10 + np.random.default_rng(0).normal(0, 0.15, 20))
    run.loc[7, "rise"] = np.nan
    [found] = diagnosed(model, run).runs.itertuples()
    assert (found.verdict, found.causes) == ("ok", [])


def test_a_fault_shows_past_another_sensor_that_is_dead(model):
    [found] = diagnosed(model, run_table("r", ["jam"] * 20, 8).assign(lag=np.nan)).runs.itertuples()
    assert found.verdict == "jam"
    assert found.causes[0].startswith("lag is blank")


@pytest.mark.parametrize(
    ("labels", "onset", "course"),
    [((["ok"] * 7 + ["jam"] * 2) * 3, 8, "intermittent"), (["ok"] * 40 + ["jam"] * 2, 41, "late")],
)
def test_a_fault_that_comes_and_goes_or_comes_last_is_found(model, labels, onset, course):
    [found] = diagnosed(model, run_table("r", labels, 3)).runs.itertuples()
    assert (found.verdict, found.onset, found.course, found.also) == ("jam", onset, course, [])


def test_a_fault_seen_once_does_not_take_the_blame_for_another():
    """Both faults raise the travel, and only the new one lowers the lag."""
    gear = run_table("gear", ["jam"] * 40, 5)
    gear["travel"] += np.linspace(0, 60, 40)
    model = train(moments_from(campaign(["ok"], repeats=6), gear), Settings("lda")).model
    again = run_table("again", ["jam"] * 20, 6)
    again["travel"] += 30
    leak = again.assign(run="leak", lag=again["lag"] - 25)
    assert diagnosed(model, again, leak).runs["verdict"].tolist() == ["jam", "unfamiliar"]


def named(table, model="lda"):
    return train(moments_from(table), Settings(model)).model


def test_a_fault_that_moves_no_mean_is_named():
    def hunting(table):
        swings = table["state"] == "hunt"
        return table.assign(dead=table["dead"].mask(swings, 50 + 3 * (table["dead"] - 50)))

    model = named(hunting(campaign(["ok", "hunt"], length=60)), "qda")
    new = hunting(campaign(["ok", "hunt"], repeats=2, length=60, seed=1))
    assert diagnosed(model, new).runs["verdict"].tolist() == ["ok", "hunt"] * 2


def test_a_fault_that_cannot_be_told_from_another_state_is_not_named():
    """`ghost` is just like healthy, and `stall` just like a jam."""
    stalls = campaign(["jam"], repeats=6, seed=4).assign(state="stall")
    stalls["run"] += " stalled"
    ghosts = campaign(["ok", "ghost", "jam"], repeats=6), campaign(["ghost"], repeats=9, seed=5)
    model = named(pd.concat([ghosts[0], stalls, ghosts[1].assign(run=ghosts[1]["run"] + "b")]))
    assert model.classifiers[""].alike_pairs == [["ok", "ghost"], ["jam", "stall"]]
    sound, jam = diagnosed(model, HEALTHY, run_table("j", ["jam"] * 60, 2)).runs.itertuples()
    assert (sound.verdict, sound.also, jam.also) == ("ok", [], [])
    assert {"jam", "stall"} == {jam.verdict, jam.causes[0].rstrip(".").split()[-1]}


def test_the_drivers_are_those_at_the_onset_and_not_its_consequences():
    model, run = named(campaign(["ok"], repeats=8)), run_table("r", ["ok"] * 60, 1)
    run.loc[20:, "lag"] += 9
    run.loc[28:, "torque"] += 40
    [found] = diagnosed(model, run).runs.itertuples()
    assert (found.onset, found.drivers[0]) == (21, "lag")


def test_a_rig_with_one_subsystem_has_a_graph_model_too():
    def as_one(table):
        layout = replace(LAYOUT, subsystems={"all": LAYOUT.parameters}, target="all")
        return replace(moments_from(table), layout=layout)

    model = Archive(to_bytes(train(as_one(campaign()), Settings("hgann")).model)).model
    said = diagnose(model, as_one(campaign(repeats=1, seed=1)))
    assert said.runs["verdict"].tolist() == ["ok", "slow", "jam"]
    assert said.correlations.empty and said.associations.empty
