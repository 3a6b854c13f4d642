"""Recorders' files as they are saved. Every channel and sample is accounted for."""

import gzip

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from nptdms import ChannelObject, TdmsWriter
from pyarrow import parquet
from scipy.io import savemat

from faultgraph_ingestion.rudder.description import described
from faultgraph_ingestion.rudder.drafting import draft
from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import Source, open_tables
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import RecordingOptions
from tests.ingestion.files import CASES, write

FILES = CASES / "rig-files"


def table(path, names=()):
    (found,) = open_tables(FILES / path, (), names).values()
    return found


def drafted(path, *later, names=()):
    """As `describe`, `load` and `add` in turn."""
    rig, signals, runs = described(draft(table(path, names), {}), "draft"), None, []
    for file in (path, *later):
        read = read_source(
            Source([FILES / file], "run"), rig, signals, RecordingOptions(columns=names)
        )
        signals, runs = read.signals, runs + read.recordings
    return runs


@pytest.mark.parametrize(
    ("name", "names", "moments", "parameters"),
    [
        ("no-header-1.txt", "time,a,b,c", 30, "a,b,c"),
        ("settings-beside-data.csv", "key,setting,blank,a,b", 30, "a,b"),
        ("one-space.txt", "unit,cycle,a,b", 30, "a,b"),
        ("units-row.csv", "", 30, "1 (Volt),2 (Volt)"),
        ("units-row-with-clock.csv", "", 30, "CH1 (Volt),CH2 (Volt)"),
        ("v73.mat", "", 30, "angle,current"),
        ("two-channels.mf4", "", 30, "current (A),angle (deg)"),
        ("two-rates.tdms", "", 40, "acc,temp"),
        ("wide.mat", "", 3, "pos_1,pos_2,pos_3,pos_4,cur_1,cur_2,cur_3,cur_4"),
    ],
)
def test_a_file_that_is_drafted_is_read_whole(name, names, moments, parameters):
    runs = drafted(name, names=names.split(",") if names else ())
    assert (sum(map(len, runs)), ",".join(runs[0].parameters)) == (moments, parameters)


def test_an_oscilloscopes_clock():
    assert drafted("units-row-with-clock.csv")[0].times[:2] == [-0.005, -0.0049]


def test_a_pattern_follows_the_number_in_a_files_channels():
    first, second = drafted("numbered-11.mat", "numbered-12.mat")
    assert list(first.parameters) == list(second.parameters) == ["T11_in", "T11_out"]
    assert second.parameters["T11_in"].tolist() == table("numbered-12.mat").cells["T12_in"].tolist()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("no-header-2.txt", "--columns"),
        ("one-space.txt", "--columns"),
        ("settings-beside-data.csv", "--columns"),
        ("cut.tdms", "cut short"),
        ("cut.lvm", "cut short"),
        ("scale.tdms", "'pos'.*scale"),
        ("noclock.tdms", "'note'.*no clock"),
        ("twice.lvm", "'cur'.*two channels"),
        ("text.lvm", "row 20, column 'pos': 'OVERLOAD'"),
        ("short.mat", "'pos2': has 5 values"),
    ],
)
def test_what_would_lose_a_sample_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        table(name)


@pytest.mark.parametrize(
    "name", ["start.tdms", "rates.lvm", "v73.mat", "wide.mat", "two-channels.mf4"]
)
def test_no_cut_gives_other_readings(tmp_path, name):
    content, whole = (FILES / name).read_bytes(), table(name).cells
    for size in range(len(content) // 2, len(content), len(content) // 30):
        (tmp_path / name).write_bytes(content[:size])
        try:
            cut = table(tmp_path / name).cells
        except InputError:
            continue
        # A cut between two variables leaves a whole file, which lacks a column.
        assert cut.equals(whole[cut.columns]), size


@pytest.mark.parametrize(
    ("name", "times", "times_of_cur"),
    [
        ("start.tdms", [0, 1, 2, 3, 4, 100, 101, 102, 103, 104], [100, 101, 102, 103, 104]),
        ("rates.lvm", [0, 1, 2, 3, 4, 5], [0, 2, 4]),
        ("segments.lvm", [0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5]),
    ],
)
def test_channels_are_lined_up_by_their_own_clocks(name, times, times_of_cur):
    cells = table(name).cells
    assert cells["time"].tolist() == times
    assert cells.dropna(subset="cur")["time"].tolist() == times_of_cur


@pytest.mark.parametrize("name", ["start.tdms", "segments.lvm"])
def test_a_run_gets_its_date_from_its_file(name):
    rig = described('label="s"\nhealthy="ok"\ntarget="a"\n[subsystems]\na=["pos"]\nb=["cur"]', "")
    (run,) = read_source(Source([FILES / name], "run"), rig, None, RecordingOptions()).recordings
    assert str(run.date) == "2026-03-04 09:00:00+00:00"


def test_hdf5_groups_are_runs_or_have_their_own_clocks(tmp_path):
    with h5py.File(tmp_path / "runs.h5", "w") as file:
        for name in ("mon/a", "mon/b", "tue/a", "tue/b"):
            file.create_dataset(name, data=[1.5, 2.5]).attrs["units"] = "mm"
    runs = open_tables(tmp_path / "runs.h5", (), ())
    assert (list(runs), runs["tue"].columns) == (["mon", "tue"], ["a (mm)", "b (mm)"])
    with h5py.File(tmp_path / "clocks.h5", "w") as file:
        file["a/time"], file["a/value"] = [0.0, 1.0], [5.0, 6.0]
        file["b/time"], file["b/value"] = [1.0, 2.0], [7.0, 8.0]
    cells = table(tmp_path / "clocks.h5").cells.fillna(0)
    assert (cells["a_value"].tolist(), cells["b_value"].tolist()) == ([5, 6, 0], [0, 7, 8])


def test_numbers_are_not_parsed_again(tmp_path):
    frame = pd.DataFrame({"a": [1.234, 2.345], "b": [0.1 + 0.2, 7.0], "note": ["1,5", "2,25 V"]})
    frame.to_parquet(tmp_path / "run.parquet")
    (run,) = drafted(tmp_path / "run.parquet")
    assert run.parameters.to_dict("list") == frame[["a", "b"]].to_dict("list")


@pytest.mark.parametrize("day", ["2026-10-25 ", ""])
def test_the_repeated_hour_in_autumn_keeps_its_order(tmp_path, day):
    clock = ["01:40", "02:00", "02:20", "02:40", "02:00", "02:20", "02:40", "03:00"]
    rows = "".join(f"{day}{time}:00,{n}.5,{n}.25\n" for n, time in enumerate(clock))
    (run,) = drafted(write(tmp_path, "run.csv", f"time,a,b\n{rows}"))
    assert run.parameters["a"].is_monotonic_increasing


def clocks_of_their_own(path):
    with TdmsWriter(path) as writer:
        about = [{"wf_increment": 1.0, "wf_start_offset": n * 250.0} for n in range(500)]
        writer.write_segment(
            [ChannelObject("g", f"c{n}", np.ones(250), it) for n, it in enumerate(about)]
        )


def one_text_repeated(path):
    column = pa.DictionaryArray.from_arrays(np.zeros(50_000, "i4"), ["x" * 100_000])
    parquet.write_table(pa.table({"a": column}), path, store_schema=False)


def never_written(path):
    with h5py.File(path, "w") as file:
        file.create_dataset("a", (400_000_000,), "f8", chunks=True)


SMALL_FILES = {
    "text.parquet": one_text_repeated,
    "rows.parquet": lambda path: pd.DataFrame(np.zeros((300_000, 19))).to_parquet(path),
    "clocks.tdms": clocks_of_their_own,
    "struct.mat": lambda path: savemat(
        path, {"s": {"a": np.zeros(3_000_000)}}, do_compression=True
    ),
    "empty.h5": never_written,
    "wide.csv.gz": lambda path: path.write_bytes(
        gzip.compress(b",".join(b"c%d" % n for n in range(5000)) + b"\n1" * 10_000)
    ),
}


@pytest.mark.parametrize("name", SMALL_FILES)
def test_a_small_file_that_stands_for_a_huge_table_is_refused(tmp_path, name):
    SMALL_FILES[name](tmp_path / name)
    with pytest.raises(InputError, match="limit"):
        open_tables(tmp_path / name, ["c0", "c1"], ())


def test_what_is_no_table_of_values_is_named(tmp_path):
    pd.DataFrame({"a": [[1, 2]]}).to_parquet(tmp_path / "lists.parquet")
    savemat(tmp_path / "cube.mat", {"a": np.ones((2, 2, 2))})
    np.save(tmp_path / "array.npy", np.ones(3))
    for name, what in (("lists.parquet", "'a'"), ("cube.mat", "'a'"), ("array.npy", "NumPy")):
        with pytest.raises(InputError, match=what):
            table(tmp_path / name)
