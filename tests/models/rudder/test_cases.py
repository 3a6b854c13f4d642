"""Runs that were once given a false all-clear, or a false alarm."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from faultgraph.rudder.trends import warning_of
from faultgraph_ingestion.rudder import simulator
from faultgraph_ingestion.rudder.description import described, read_description
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import find_sources
from faultgraph_models.rudder.diagnosis import diagnose
from faultgraph_models.rudder.training import train
from faultgraph_models.rudder.trend import History
from faultgraph_schema.rudder.recording import RecordingOptions, moments_of
from faultgraph_schema.rudder.rig import layout_of
from faultgraph_schema.rudder.settings import Settings

CASES = Path(__file__).parents[2] / "cases" / "rig-runs"
RUDDER = described(simulator.description_text(), "rig.toml")


def read(recorded, description=RUDDER):
    found = read_source(find_sources(recorded)[0], description, None, RecordingOptions())
    names = [run.name for run in found.recordings]
    return moments_of(found.recordings, layout_of(description, found.signals)), names


@pytest.fixture(scope="module")
def model():
    return train(read(simulator.simulate(50, 20))[0], Settings("lda")).model


def said_of(model, file):
    moments, names = read(CASES / file)
    return diagnose(model, moments).runs.set_axis(names)


def test_a_jam_that_comes_and_goes_or_comes_last(model):
    said = said_of(model, "intermittent.csv")
    assert set(said["verdict"]) == {"F9"}
    assert said.loc["jam-3of10", ["onset", "course"]].tolist() == [5, "intermittent"]
    assert said.loc["jam-last3", ["onset", "course"]].tolist() == [18, "late"]


def test_dead_sensors_are_named_and_a_jittering_load_is_no_fault(model):
    said = said_of(model, "sensors.csv")
    dead = said.loc[["jam-blank-travel", "jam-stuck-travel", "all-frozen"]]
    assert set(dead["verdict"]) == {"inconclusive"}
    assert [causes[0].split(" in ")[0] for causes in dead["causes"]] == [
        "travel_outward_deg is blank",
        "travel_outward_deg is stuck at one value",
        "The logger is frozen: every sensor repeats",
    ]
    assert set(said.loc[["ok-load+0.2", "ok-load-jitter"], "verdict"]) == {"NOR"}


def outlooks(model, said):
    history = History.of(model.health, model.repeats, said.assign(is_healthy=said["score"] <= 1))
    wear = history.wear(np.ones(len(said), bool))
    found = [history.outlook(run, it) | {"outlook": it.outlook} for run, it in enumerate(wear)]
    return pd.DataFrame(found, said.index), history.forecasts(wear[-1])


def test_lost_travel_gives_a_warning_while_the_verdict_is_healthy(model):
    said = said_of(model, "wear.csv")[:"wear-05"]
    _, [moving] = outlooks(model, said)
    assert set(said["verdict"]) == {"NOR"}
    assert model.layout.parameters[moving["parameter"]] == "travel_outward_deg"
    assert moving["per_run"] == pytest.approx(-0.1, abs=0.04)


def test_a_warning_that_outlasts_its_movement_has_no_pace(model):
    worn = said_of(model, "wear.csv")[:"wear-05"]
    # Back at its level in runs that aren't healthy, which can't end a warning.
    back = worn.iloc[[0] * 8].assign(score=2.0)
    _, [moving] = outlooks(model, pd.concat([worn, back], ignore_index=True))
    assert moving["per_run"] == 0
    assert "has stopped" in warning_of(moving | {"unit": None})


@pytest.fixture(scope="module")
def drive():
    description = read_description(CASES / "drive" / "rig.toml")
    model = train(read(CASES / "drive" / "healthy.csv", description)[0], Settings()).model

    def said_of_drive(file):
        moments, names = read(CASES / "drive" / file, description)
        return model, diagnose(model, moments).runs.set_axis(names)

    return said_of_drive


def test_only_the_sound_run_is_healthy(drive):
    _, said = drive("new.csv")
    assert said["verdict"].to_dict() == {
        "sound": "ok",
        **dict.fromkeys(["spikes", "last-two", "hunting", "small-shift"], "unfamiliar"),
        **dict.fromkeys(["stuck-late", "mostly-blank", "logger-gap"], "inconclusive"),
    }
    drivers = said.loc[["spikes", "last-two", "hunting", "small-shift"], "drivers"].str[0]
    assert drivers.tolist() == ["current", "current", "travel", "travel"]
    assert said.at["last-two", "onset"] == 19


def test_wear_that_runs_away_keeps_its_warning(drive):
    found, _ = outlooks(*drive("runaway.csv"))
    assert found.loc[:"wear03", "outlook"].tolist() == ["too early to tell"] * 3
    assert set(found.loc["wear08":, "outlook"]) == {"warning"}
    assert found.loc["wear08", "runs_left_least"] <= 3 <= found.loc["wear08", "runs_left_most"]
    assert found.loc[found["distance"] >= 1, "runs_left_most"].tolist() == [0] * 4


def test_low_flow_shows_while_the_temperatures_go_on_rising():
    pump = read_description(CASES / "drifting" / "rig.toml")
    model = train(read(CASES / "drifting" / "healthy.csv", pump)[0], Settings()).model
    marked = model.predict(read(CASES / "drifting" / "new.csv", pump)[0]).states != "ok"
    is_low = np.isin(np.arange(400, 1100), range(750, 1000))
    assert marked[is_low].mean() >= 0.9
    assert marked[~is_low].mean() <= 0.1
