import gzip

import numpy as np
import pandas as pd
import pytest

from faultgraph_ingestion.rudder.reading import read_rig_file
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.rig import RigDescription

RIG = {"label": "state", "healthy": "ok", "target": "a", "subsystems": {"a": "a*", "b": "b"}}
TABLE = "run,state,a1,a2,b,note\nr1,ok,1.5,2,3,x\nr2,bad,4.25,,6,y\nr1,,7.5,8,9,z\n"


@pytest.fixture
def read(tmp_path):
    def read(content, file="day.csv", signals=None, name=None, **settings):
        path = tmp_path / file
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_rig_file(path, RigDescription(**RIG | settings), signals, name)

    return read


def test_a_run_gathers_its_scattered_rows(read):
    found = read(TABLE, run="run")
    first, second = found.recordings
    assert found.signals == {"a": ["a1", "a2"], "b": ["b"]}
    assert (first.name, first.labels, first.rows) == ("r1", ["ok", ""], [[2], [4]])
    assert first.other["note"].tolist() == ["x", "z"]
    np.testing.assert_array_equal(second.parameters, [[4.25, np.nan, 6]])


def test_with_no_run_column_the_file_is_the_run(read):
    assert [(run.name, len(run)) for run in read(TABLE).recordings] == [("day", 3)]


def test_a_name_prefixes_several_runs(read):
    assert [run.name for run in read(TABLE, run="run", name="n").recordings] == ["n/r1", "n/r2"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("day.csv", TABLE.replace(",", ";").replace(".", ",").encode("cp1252")),
        ("day.txt", TABLE.replace(",", "\t").encode("utf-16")),
        ("day.csv", "Rig export\n\n" + TABLE.replace("\n", "\r\n\r\n")),
        ("day.csv", TABLE.replace("run,state,a1,a2,b", " Run ,STATE,A1,A2, B")),
        ("day.csv.gz", gzip.compress(TABLE.encode(), mtime=0)),
    ],
    ids=["semicolons", "utf-16", "titles", "case", "gzip"],
)
@pytest.mark.parametrize("first_file", [True, False])
def test_every_form_reads_the_same(read, file, content, first_file):
    plain = read(TABLE, run="run")
    other = read(content, file, None if first_file else plain.signals, run="run")
    assert [(r.name, r.labels, r.fingerprint) for r in other.recordings] == [
        (r.name, r.labels, r.fingerprint) for r in plain.recordings
    ]


def test_a_workbook_reads_the_same(read, tmp_path):
    plain = read(TABLE, run="run").recordings
    pd.read_csv(tmp_path / "day.csv").to_excel(tmp_path / "made.xlsx", index=False)
    other = read((tmp_path / "made.xlsx").read_bytes(), "day.xlsx", run="run").recordings
    assert [run.fingerprint for run in other] == [run.fingerprint for run in plain]


def test_a_pattern_never_takes_the_label(read):
    found = read("answer,a1,b\nok,1,2\n", label="answer")
    assert found.signals["a"] == ["a1"]


@pytest.mark.parametrize(
    ("times", "order"),
    [
        (["10", "9", "11"], [2, 1, 3]),
        (["2025-01-02 00:00:00", "2025-01-01 23:00:00", "2025-01-03 00:00:00"], [2, 1, 3]),
        (["02.01.2025 10:00", "01.02.2025 10:00", "03.01.2025 10:00"], [1, 3, 2]),
        (["2/1/2025 10:00", "1/13/2025 10:00", "3/1/2025 10:00"], [2, 1, 3]),
        (["2/1/2025 10:00", "13/1/2025 10:00", "3/1/2025 10:00"], [1, 3, 2]),
        (["14 Mar 2025 10:00", "2 Mar 2025 10:00", "1 Apr 2025 10:00"], [2, 1, 3]),
        (["23:59:58", "23:59:59", "00:00:00"], [1, 2, 3]),
    ],
)
def test_moments_follow_the_time_column(read, times, order):
    rows = "".join(f"{time},{n},0\n" for n, time in enumerate(times, 1))
    assert read("t,a1,b\n" + rows, time="t").recordings[0].parameters["a1"].tolist() == order


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4.25", "four", r"day.csv, row 3, column 'a1': 'four' isn't a number"),
        ("4.25", "9.9E+37", r"row 3, column 'a1': .* overload"),
        (",b,", ",c,", r"there is no column 'b'"),
        ("a1,a2", "x,y", r"no column matches 'a\*' of the subsystem 'a'"),
        ("r2,bad", ",bad", r"row 3, column 'run': is blank"),
        ("bad", "OK", r"row 3, column 'state': 'OK' would count as a fault"),
        ("bad", "unfamiliar", r"the model's own word"),
    ],
)
def test_bad_input_is_refused_with_its_place(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(TABLE.replace(old, new), run="run")


def test_a_later_file_must_have_the_settled_columns(read):
    with pytest.raises(InputError, match="there is no column 'a3'"):
        read(TABLE, signals={"a": ["a1", "a3"], "b": ["b"]})


def test_raw_samples_become_features_of_each_cycle(read):
    rows = [f"{cycle},ok,{cycle * n},1" for cycle in (1, 2) for n in range(8)]
    [run] = read("c,state,a1,b\n" + "\n".join(rows), cycle="c").recordings
    assert run.rows == [list(range(2, 10)), list(range(10, 18))]
    assert run.parameters["a1_mean"].tolist() == [3.5, 7]
    assert run.parameters["a1_roughness"].tolist() == [1, 2]
    assert run.parameters["a1_q2_max"].tolist() == [3, 6]
    assert run.other["a1"].iloc[0] == list(range(8))


def test_a_cycle_whose_samples_disagree_has_no_label(read):
    [run] = read("c,state,a1,b\n1,ok,1,1\n1,bad,1,1\n2,bad,1,1\n", cycle="c").recordings
    assert run.labels == ["", "bad"]


def test_a_date_that_reads_two_ways_is_refused(read):
    with pytest.raises(InputError, match="day or the month first"):
        read("t,a1,b\n1/2/2025 10:00,1,1\n", time="t")


def test_only_a_later_file_may_lack_the_run_column(read):
    with pytest.raises(InputError, match="there is no column 'trial'"):
        read(TABLE, run="trial")
    later = read(TABLE, signals={"a": ["a1"], "b": ["b"]}, run="trial")
    assert later.remarks == ["there is no column 'trial', so the run is named after the file"]
