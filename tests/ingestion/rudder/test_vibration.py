import numpy as np
import pandas as pd
import pytest

from faultgraph.rudder.description import describe
from faultgraph_ingestion.rudder.cycles import vibration_features
from faultgraph_ingestion.rudder.description import described
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import find_sources
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import RecordingOptions
from faultgraph_schema.rudder.rig import VIBRATION_FEATURES

BEARING = """
label = "state"
healthy = "ok"
cycle_length = 1024
vibration = ["acc*"]
[subsystems]
bearing = ["acc", "heat"]
"""
SAMPLES = np.arange(4096)


def features(samples):
    return pd.Series(vibration_features(samples), VIBRATION_FEATURES)


def test_a_sine_has_its_known_shape_and_all_its_energy_in_one_band():
    found = features(7 + 2 * np.sin(2 * np.pi * SAMPLES * 3 / 32))
    assert found[["rms", "kurtosis", "crest"]].tolist() == pytest.approx([2**0.5, 1.5, 2**0.5])
    assert found["band6"] == pytest.approx(10 * np.log10(2))
    assert found.filter(like="band").drop("band6").max() < -100


def test_the_envelope_shows_how_often_a_ringing_swells():
    found = features((1 + 0.6 * np.cos(2 * np.pi * SAMPLES * 50 / 4096)) * np.sin(SAMPLES * 2.0))
    assert found["envelope5"] == pytest.approx(0.6, abs=0.02)
    assert found.filter(like="envelope").drop("envelope5").max() < 0.02


def test_a_blank_sample_leaves_a_gap_and_silence_is_finite():
    assert features(np.append(np.ones(99), np.nan)).isna().all()
    assert np.isfinite(features(np.zeros(8))).all()


def test_a_long_recording_is_cut_into_cycles_and_loses_no_sample():
    def read(table):
        source = find_sources(table)[0]
        return read_source(
            source, described(BEARING, "rig.toml"), None, RecordingOptions()
        ).recordings

    table = pd.DataFrame({"acc": np.sin(SAMPLES[:3300]), "heat": SAMPLES[:3300] / 100})
    [run] = read(table)
    assert [*map(len, run.rows)] == [1024, 1024, 1252]
    assert run.parameters["acc_rms"].tolist() == pytest.approx([0.707] * 3, abs=0.01)
    assert run.parameters.at[0, "heat_mean"] == pytest.approx(5.115)
    with pytest.raises(InputError, match="shorter than a cycle of 1,024 samples"):
        read(table[:1000])


def test_columns_with_a_few_set_values_are_drafted_as_conditions():
    random = np.random.default_rng(0)
    setting, state = random.choice([0, 20, 42], 200), np.repeat(["ok", "worn"], 100)
    columns = {
        "altitude": setting + random.random(200).round(3) / 100,
        "lever": random.choice([60, 100], 200),
        "gear": np.tile(np.repeat([0, 1], 50), 2),
        "s2": (500 + 3 * setting + random.normal(0, 0.3, 200)).round(2),
        "s17": random.integers(390, 396, 200),
        "wear_level": (state == "worn") * 2,
        "state": state,
    }
    drafted = described(describe(pd.DataFrame(columns)), "rig.toml")
    assert drafted.conditions == ["altitude", "lever", "gear"]
    assert drafted.subsystems == {"sensors": ["s2", "s17"]}
