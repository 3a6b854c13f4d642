"""A scale, fill value, rate, link or flag of a recording is applied or refused."""

import tracemalloc

import h5py
import numpy as np
import pytest
from scipy.io import savemat

from faultgraph_ingestion.rudder.description import described
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import find_sources, one_table, open_tables
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import RecordingOptions
from tests.ingestion.files import CASES

FILES = CASES / "files"
RAMP = np.arange(20) / 10


def cells(path):
    (table,) = open_tables(FILES / path, (), ()).values()
    return table.cells


def hdf5(tmp_path, values, attributes=None, of_file=None, **storage):
    with h5py.File(tmp_path / "run.h5", "w") as file:
        file.create_dataset("current", data=values, **storage).attrs.update(attributes or {})
        file.attrs.update(of_file or {})
    return tmp_path / "run.h5"


def test_counts_are_scaled_and_a_fill_value_is_blank():
    expected = np.where(np.arange(20) == 5, np.nan, RAMP)
    np.testing.assert_allclose(cells("h5-scaled.h5")["current (A)"], expected)


@pytest.mark.parametrize(
    ("attributes", "storage", "read"),
    [
        ({"scale_factor": np.float32(0.1), "add_offset": 1}, {}, [1.1, 1.2, 0.9]),
        ({"missing_value": [2, -1], "gain": 1, "offset": 0}, {}, [1, np.nan, np.nan]),
        ({"_Unsigned": "true"}, {}, [1, 2, 65535]),
        ({}, {"fillvalue": -1}, [1, 2, np.nan]),
    ],
)
def test_what_a_dataset_says_of_its_values_is_applied(tmp_path, attributes, storage, read):
    path = hdf5(tmp_path, np.array([1, 2, -1], "i2"), attributes, **storage)
    np.testing.assert_array_equal(cells(path)["current"], read)


@pytest.mark.parametrize(
    "attributes",
    [
        {"gain": 2},
        {"Scale": "0.01"},
        {"zero_offset": -3},
        {"calibration": [0, 2.5]},
        {"scale_factor": [1, 2]},
        {"valid": False},
        {"valid_range": [0, 1]},
        {"sample_rate": "fast"},
    ],
)
@pytest.mark.parametrize("owner", ["attributes", "of_file"])
def test_what_is_unclear_is_refused_by_name(tmp_path, attributes, owner):
    with pytest.raises(InputError, match="column 'current'"):
        cells(hdf5(tmp_path, RAMP, **{owner: attributes}))


@pytest.mark.parametrize("rate", [{"fs": 10}, {"dt_ms": 100}, {"Sampling rate": "0.01 kHz"}])
def test_a_rate_is_a_clock(tmp_path, rate):
    np.testing.assert_allclose(cells(hdf5(tmp_path, RAMP, of_file=rate))["time"], RAMP)


@pytest.mark.parametrize(
    ("name", "rows", "whole_rows", "columns"),
    [
        ("h5-rates.h5", 38, 2, "position,temp,time"),
        ("mdf-jitter.mf4", 100, 99, "cur,pos,time"),
        ("mdf-all-invalid.mf4", 5, 0, "cur (A),pos,time"),
        ("mdf-invalid.mf4", 20, 19, "position,mode,time"),
        ("mdf3-inca.dat", 20, 20, "position,current,time"),
        ("simulink-two-signals.mat", 20, 20, "position,current,time"),
        ("simulink-one-signal.mat", 40, 0, "pos,cur,time"),
    ],
)
def test_samples_share_a_row_only_where_they_were_taken_together(name, rows, whole_rows, columns):
    found = cells(name)
    assert (len(found), len(found.dropna()), ",".join(found)) == (rows, whole_rows, columns)


def test_groups_keep_their_own_signals_of_one_name():
    last = cells("mdf-same-name.mf4").iloc[-1]
    positions = last[["servo1/position (deg)", "servo2/position (deg)"]]
    assert positions.tolist() == pytest.approx([1.9, 3.8])


@pytest.mark.parametrize(
    ("name", "runs"), [("h5-shared-clock.h5", 2), ("h5-channel-with-raw.h5", 1)]
)
def test_groups_are_runs_or_channels(name, runs):
    assert len(open_tables(FILES / name, (), ())) == runs


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("h5-unwritten.h5", "column 'cur': .* never written"),
        ("h5-linked.h5", "column 'temp': is a link"),
        ("mdf-angle.mf4", "column 'crank': isn't a time"),
        ("mdf-unfinalized.mf4", "Finalise it"),
        ("appended.tdms", "'wf_start_time' changes partway"),
    ],
)
def test_what_cannot_be_applied_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        cells(name)


def test_a_group_that_holds_itself_is_refused(tmp_path):
    with h5py.File(hdf5(tmp_path, RAMP), "a") as file:
        file["again"] = file
    with pytest.raises(InputError, match="nested deeper"):
        cells(tmp_path / "run.h5")


def test_a_folders_mdf_files_are_found_by_their_start(tmp_path):
    (tmp_path / "inca.dat").write_bytes((FILES / "mdf3-inca.dat").read_bytes())
    (tmp_path / "other.dat").write_bytes(b"settings")
    assert [source.name for source in find_sources(tmp_path)] == ["inca"]


@pytest.mark.parametrize("kind", ["setting in MAT", "setting in HDF5", "remarks in HDF5"])
def test_a_long_text_takes_memory_once(tmp_path, kind):
    text, values = "x" * 20_000, np.zeros(5000)
    if kind == "setting in MAT":
        savemat(path := tmp_path / "run.mat", {"current": values, "note": text, "load": 5})
    else:
        with h5py.File(path := hdf5(tmp_path, values), "a") as file:
            file["note"] = text if kind.startswith("setting") else [text, *[""] * 4999]
            file["load"] = 5
    tracemalloc.start()
    found = cells(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["note"].tolist() == [text, *[""] * 4999]
    assert set(found["load"]) == {5}
    assert peak < 20 * 2**20


def test_chunks_of_one_value_are_read_in_order(tmp_path):
    values = np.arange(4500.0)
    assert cells(hdf5(tmp_path, values, chunks=(1,)))["current"].tolist() == values.tolist()


def test_the_files_of_a_folder_may_be_one_run():
    rig = 'label = "state"\nhealthy = "ok"\ntime = "time"\n[subsystems]\nservos = ["servo_*"]'
    [source] = find_sources(FILES / "one-run-in-two-files", run_per_folder=True)
    read = read_source(source, described(rig, "rig"), None, RecordingOptions(side_by_side=True))
    [run] = read.recordings
    assert (run.name, run.times) == ("one-run-in-two-files", [0, 1, 2])
    assert run.parameters["servo_1/temperature"].tolist() == [30, 30, 31]
    assert run.parameters["servo_2/temperature"].tolist() == [30, 38, 45]


def test_such_files_may_each_repeat_the_label(tmp_path):
    for name, start in (("left", 0), ("right", 1)):
        rows = "".join(f"2026-03-04 09:00:0{n},worn,{n}\n" for n in (start, start + 1))
        (tmp_path / f"{name}.csv").write_text(f"time,state,angle\n{rows}")
    cells = one_table(*find_sources(tmp_path, run_per_folder=True), (), (), "time").cells
    assert list(cells) == ["state", "left/angle", "right/angle", "time"]
    assert cells["state"].tolist() == ["worn"] * 3
    assert cells.dropna()["time"].tolist() == [1]
