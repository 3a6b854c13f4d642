import json
import os

import pandas as pd
import pytest

from tests.models.rudder.toy import run_table


@pytest.fixture
def once(trained, cli, tmp_path):
    """Save these tables in the watched folder, watch it, and say which outputs are healthy."""
    (folder := tmp_path / "line").mkdir()

    def watch(code=0, **tables):
        for name, table in tables.items():
            table.drop(columns="state").to_csv(folder / f"{name}.csv", index=False)
        cli("rudder", "watch", "toy", folder, "--once", "--settle", 0, code=code)
        outputs = sorted((folder / "verdicts").glob("*.json"))
        assert all(file.with_suffix(".html").exists() for file in outputs)
        return {file.stem: json.loads(file.read_text())["healthy"] for file in outputs}

    return watch


def test_each_run_gets_a_verdict_and_an_all_clear_that_ends_is_rewritten(trained, once):
    sound = run_table("a", ["ok"] * 20, 1)
    two = pd.concat([run_table("b", ["ok"] * 20, 2), run_table("c", ["jam"] * 20, 3)])
    assert once(one=sound, two=two) == {"one.csv": True, "two.csv.b": True, "two.csv.c": False}
    trained.train("toy", "lda", window=20)
    assert once()["one.csv"] is True
    trained.confirm("toy", "a", "slow")
    assert once()["one.csv"] is False
    trained.remove_run("toy", "b")
    assert "two.csv.b" not in once()


def test_a_run_that_grows_is_stored_anew_and_one_that_is_written_over_is_refused(once, tmp_path):
    whole = run_table("a", ["ok"] * 20 + ["jam"] * 20, 1)
    assert once(one=whole[:20]) == {"one.csv": True}
    assert once(one=whole) == {"one.csv": False}
    assert once(2, one=run_table("a", ["ok"] * 60, 2)) == {}
    assert "other measurements" in (tmp_path / "line/verdicts/one.csv.error.txt").read_text()


def test_a_name_that_is_no_text_stops_nothing(once):
    name = os.fsdecode(b"pr\xfcfung")
    assert once(**{name: run_table("a", ["ok"] * 20, 1)}) == {f"{name}.csv": True}


def test_a_removed_rig_leaves_no_trace_of_what_was_watched(trained, once, count):
    once(one=run_table("a", ["ok"] * 20, 1))
    assert count("(:WatchedLog)") == 1
    trained.remove_rig("toy")
    assert count("(:WatchedLog)") == 0
