"""A store of format version 1, which every later release must open whole. Never make it anew.

It holds the aircraft of `tests.bench` with a confirmed run, a repair, a retest and a trained model,
and the toy rig with a blend, its diagnoses and a confirmation.
"""

from pathlib import Path

import pandas as pd
import pytest

from faultgraph import RunOptions
from tests import bench
from tests.models.rudder.toy import campaign


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-1.backup")
    return module_workspace


def test_its_wiring_is_whole(store):
    wiring = store.wiring
    first = wiring.run("bench", "first", "0017")
    work = wiring.work_list(first)
    assert work["where"].tolist()[:3] == ["Z01", "P09 and P10", "P17 pins 2 and 3"]
    assert work["state"].tolist() == ["cleared", "cleared", "open", "cleared"]
    assert work[["repair", "note"]].iloc[3].tolist() == ["New crimp", "At the bulkhead"]
    verdict = wiring.verdict("bench", "0017")
    assert (verdict.verdict, verdict.faults["where"].tolist()) == ("open", ["P17 pins 2 and 3"])
    assert wiring.history(first)["type"].tolist().count("repair") == 1
    assert len(wiring.readings(first)) == 2 * 192
    assert wiring.models()[["model", "current"]].to_numpy().tolist() == [
        ["starter-1", False],
        ["wiring-1", True],
    ]
    assert wiring.scores("wiring-1").real_faults == 6


def test_its_files_are_known_again_and_its_wiring_model_is_trained_anew(store, tmp_path):
    wiring = store.wiring
    assert not wiring.load("bench", bench.write_aircraft(tmp_path / "aircraft")).new
    file = bench.write_run(tmp_path / "first.csv", labels=bench.TRUTH, **bench.FOUR_FAULTS)
    assert not next(wiring.add_each("bench", file, RunOptions(serial="0017"))).new
    wiring.diagnose("bench", file, RunOptions(serial="0018"))
    then, now = (wiring.nodes(wiring.run("bench", "first", serial)) for serial in ("0017", "0018"))
    assert then["diagnosis"].equals(now["diagnosis"])
    assert (then["model"][0], now["model"][0]) == ("wiring-1", "wiring-2")
    assert wiring.current_model().details["succeeds"] == "wiring-1"

    before = wiring.faults(wiring.run("bench", "first", "0017"))[["fault", "state"]]
    wiring.diagnose("bench")
    assert wiring.faults(wiring.run("bench", "first", "0017"))[["fault", "state"]].equals(before)


def test_its_rig_is_whole_and_its_model_gives_what_it_gave(store, tmp_path):
    rudder = store.rudder
    runs = rudder.runs("toy")
    assert len(runs) == 12 and set(runs["model"]) == {"blend-1"}
    assert rudder.confirmations("toy")["note"].tolist() == ["Seen on the bench"]

    run = runs["run"].iloc[-1]
    campaign().query("run == @run").assign(run="again").to_csv(tmp_path / "again.csv", index=False)
    rudder.diagnose("toy", tmp_path / "again.csv")
    then, now = (
        rudder.timeline("toy", name).filter(regex="^(p_|state)") for name in (run, "again")
    )
    pd.testing.assert_frame_equal(then, now, atol=1e-3)
