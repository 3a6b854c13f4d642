"""Runs that were once given a false all-clear, or a false alarm."""

from pathlib import Path

import numpy as np
import pytest

from faultgraph_ingestion.rudder import simulator
from faultgraph_ingestion.rudder.description import described, read_description
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import find_sources
from faultgraph_models.rudder.diagnosis import diagnose
from faultgraph_models.rudder.health.trend import follow
from faultgraph_models.rudder.training import train
from faultgraph_schema.rudder.reading import ReadOptions
from faultgraph_schema.rudder.recording import moments_of
from faultgraph_schema.rudder.rig import layout_of
from faultgraph_schema.rudder.settings import Settings

CASES = Path(__file__).parents[2] / "cases" / "rig-runs"
RUDDER = described(simulator.description_text(), "rig.toml")


def read(recorded, description=RUDDER):
    found = read_source(find_sources(recorded)[0], description, None, ReadOptions())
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


def test_lost_travel_gives_a_warning_while_the_verdict_is_healthy(model):
    said = said_of(model, "wear.csv")[:"wear-05"]
    outlooks, [moving] = follow(
        model.health, *(np.stack(said[n]) for n in ("offsets", "offset_errors"))
    )
    assert set(said["verdict"]) == {"NOR"}
    assert outlooks[-1]["moving"] == ["travel_outward_deg"]
    assert moving["per_run"] == pytest.approx(-0.1, abs=0.01)


def test_low_flow_shows_while_the_temperatures_go_on_rising():
    pump = read_description(CASES / "drifting" / "rig.toml")
    model = train(read(CASES / "drifting" / "healthy.csv", pump)[0], Settings()).model
    marked = model.predict(read(CASES / "drifting" / "new.csv", pump)[0]).states != "ok"
    is_low = np.isin(np.arange(400, 1100), range(750, 1000))
    assert marked[is_low].mean() >= 0.9
    assert marked[~is_low].mean() <= 0.1
