"""Every form of recording gives the same run."""

import numpy as np
import pandas as pd
import pytest
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from faultgraph_ingestion.rudder.reading import read_source
from faultgraph_ingestion.rudder.sources import find_sources
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import RecordingOptions
from faultgraph_schema.rudder.rig import RigDescription

RIG = {"label": "state", "healthy": "ok", "target": "a", "subsystems": {"a": "amps", "b": "angle"}}
RUN = pd.DataFrame({"amps": [2.013, 1.987, 2.0, 1e-7], "angle": [-1.01, 0.209, np.nan, 1234.5]})


def read(files, options=None, **settings):
    rig, options = RigDescription(**RIG | settings), RecordingOptions(**options or {})
    sources = find_sources(
        files, run_per_folder=rig.cycle_per_file, by_folder=options.label_from_folder
    )
    return [run for it in sources for run in read_source(it, rig, None, options).recordings]


def tdms(path, groups=("test",), steps=(0.1, 0.1)):
    with TdmsWriter(path) as writer:
        for group in groups:
            for (name, values), step in zip(RUN.items(), steps, strict=True):
                clock = {"wf_increment": step, "wf_start_offset": 0.0}
                writer.write_segment([ChannelObject(group, name, values.to_numpy(), clock)])


def lvm(path):
    head = "LabVIEW Measurement\t\nSeparator\tTab\nX_Columns\tMulti\n***End_of_Header***\t\n\t\n"
    head += "Channels\t2\t\t\t\n***End_of_Header***\nX_Value\tamps\tX_Value\tangle\tComment\n"
    rows = [f"{n / 10}\t{a}\t{n / 10}\t{b}\n" for n, a, b in RUN.itertuples()]
    path.write_text(head + "".join(rows), newline="\r\n")


WRITERS = {
    "run.parquet": RUN.to_parquet,
    "run.mat": lambda path: savemat(path, RUN.to_dict("list")),
    "run.MAT": lambda path: savemat(path, {"data": RUN.to_dict("list")}, appendmat=False),
    "run.tdms": tdms,
    "run.lvm": lvm,
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_is_found_in_a_folder_and_read_exactly(tmp_path, name):
    WRITERS[name](tmp_path / name)
    [run] = read(tmp_path)
    assert (run.name, run.file) == ("run", name)
    np.testing.assert_array_equal(run.parameters, RUN)
    assert len(list(tmp_path.iterdir())) == 1

    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:40])
    with pytest.raises(InputError, match=name):
        read(tmp_path)


def test_tdms_groups_are_runs_and_a_slow_channel_keeps_its_own_times(tmp_path):
    tdms(tmp_path / "day.tdms", ["first", "second"], (0.1, 0.2))
    first, second = read(tmp_path)
    assert (first.name, second.name) == ("day/first", "day/second")
    assert first.other["time"].tolist() == [0, 0.1, 0.2, 0.3, 0.4, 0.6]
    np.testing.assert_array_equal(first.parameters["angle"][:3], [-1.01, np.nan, 0.209])


def test_columns_with_no_header_can_be_named(tmp_path):
    RUN.to_csv(tmp_path / "bare.csv", header=False, index=False)
    savemat(tmp_path / "matrix.mat", {"data": RUN.to_numpy(), "rate": 25})
    with pytest.raises(InputError, match="--columns"):
        read(tmp_path / "bare.csv")
    for run in read(tmp_path, {"columns": ["amps", "angle"]}):
        np.testing.assert_array_equal(run.parameters, RUN)


def test_nested_folders_name_and_label_their_runs(tmp_path):
    for folder in ("ok", "worn"):
        (tmp_path / folder).mkdir()
        RUN.to_csv(tmp_path / folder / "1.csv", index=False)
    for given in (tmp_path, [tmp_path / "ok", tmp_path / "worn" / "1.csv"]):
        assert [run.name for run in read(given)] == ["ok/1", "worn/1"]
    [run] = read(tmp_path / "worn", {"label_from_folder": True})
    assert (run.name, set(run.labels)) == ("worn/1", {"worn"})


def test_one_file_can_be_one_cycle(tmp_path):
    for number in (1, 2, 10):
        RUN.assign(amps=number).to_csv(tmp_path / f"cycle{number}.csv", index=False)
    [run] = read(tmp_path, cycle_per_file=True)
    assert (run.name, run.parameters["amps_mean"].tolist()) == (tmp_path.name, [1, 2, 10])


@pytest.mark.parametrize(
    ("columns", "settings", "date"),
    [
        ({"Date": "31.03.2026"}, {}, "2026-03-31"),
        ({"day": "2026-03-31"}, {"date": "day"}, "2026-03-31"),
        (
            {"at": pd.date_range("2026-03-31", periods=4, freq="D")[::-1]},
            {"time": "at"},
            "2026-03-31",
        ),
        ({"date": "03/04/2026"}, {}, None),
    ],
)
def test_a_run_gets_its_date(columns, settings, date):
    [run] = read(RUN.assign(**columns), **settings)
    assert (run.date and f"{run.date:%F}") == date
