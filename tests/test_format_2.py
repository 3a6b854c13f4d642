"""A store of format version 2, which every later release must open whole. Never make it anew.

`tests/stores/make_format_2.py` shows what it holds.
"""

from pathlib import Path

import pandas as pd
import pytest

from faultgraph import RunOptions
from tests import bench
from tests.models.rudder.toy import campaign


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-2.backup")
    return module_workspace


@pytest.mark.parametrize("assessed", ["as stored", "afresh"])
def test_its_records_are_whole(store, assessed):
    wiring = store.wiring
    if assessed == "afresh":
        wiring.require("bench", wiring.required("bench"))
    first = wiring.run("bench", "first", "0017")
    work = wiring.work_list(first)
    assert work["state"].tolist() == ["cleared", "cleared", "intermittent", "cleared"]
    assert work[["repair", "note"]].iloc[3].tolist() == ["New crimp", "At the bulkhead"]
    kinds = wiring.history(first)["type"].tolist()
    assert kinds == ["test", "repair", "repair", "test", "confirmation", "withdrawal"]
    moved = wiring.verdict("bench", "0018")
    assert (moved.verdict, moved.overrides["reason"].tolist()) == ("clear", ["The wrong file"])
    assert wiring.required("bench") == ["insulation"]


def test_its_wiring_model_gives_what_it_gave(store, tmp_path):
    wiring = store.wiring
    file = bench.write_run(tmp_path / "first.csv", **bench.FOUR_FAULTS)
    wiring.diagnose("bench", file, RunOptions(serial="0019"))
    then, now = (wiring.nodes(wiring.run("bench", "first", serial)) for serial in ("0017", "0019"))
    kept = "^(node|diagnosis|model|p_)"
    pd.testing.assert_frame_equal(then.filter(regex=kept), now.filter(regex=kept), atol=1e-3)


def test_its_rig_is_whole_and_its_model_gives_what_it_gave(store, tmp_path):
    rudder = store.rudder
    assert set(rudder.runs("toy")["model"]) == {"blend-1"}
    assert rudder.confirmations("toy")["note"].tolist() == ["Seen on the bench"]
    again = campaign().query("run == 'slow-3'").assign(run="again")
    again.to_csv(tmp_path / "again.csv", index=False)
    rudder.diagnose("toy", tmp_path / "again.csv")
    then, now = (
        rudder.timeline("toy", name).filter(regex="^(p_|state)") for name in ("slow-3", "again")
    )
    pd.testing.assert_frame_equal(then, now, atol=1e-3)
