"""A store of format version 2, which every later release must open whole. Never make it anew.

It holds what `fill_wiring` and `fill_rudder` in `tests/stores/make_format_3.py` store.
"""

from pathlib import Path

import pandas as pd
import pytest

from faultgraph import RunOptions
from tests import bench
from tests.graph_store import check_facts_of_bench


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-2.backup")
    return module_workspace


def test_its_records_are_whole(store):
    wiring = store.wiring
    assert wiring.required("bench") == ["insulation"]
    assert wiring.verdict("bench", "0018").verdict == "incomplete"
    bench.leave_shorts_out(wiring, "bench")
    first = wiring.run("bench", "first", "0017")
    work = wiring.work_list(first)
    # The swapped leads owe a person's word.
    assert work["state"].tolist() == ["cleared", "open", "intermittent", "cleared"]
    assert work[["repair", "note"]].iloc[3].tolist() == ["New crimp", "At the bulkhead"]
    kinds = wiring.history(first)["type"].tolist()
    assert kinds == ["test", "repair", "repair", "test", "confirmation", "withdrawal"]
    moved = wiring.verdict("bench", "0018")
    assert (moved.verdict, moved.overrides["reason"].dropna().tolist()) == (
        "clear",
        ["The wrong file"],
    )


def test_it_has_gained_the_facts(store):
    check_facts_of_bench(store)


def test_its_wiring_model_s_successor_gives_the_classes_that_it_gave(store, tmp_path):
    wiring = store.wiring
    file = bench.write_run(tmp_path / "first.csv", **bench.FOUR_FAULTS)
    wiring.diagnose("bench", file, RunOptions(serial="0019"))
    then, now = (wiring.nodes(wiring.run("bench", "first", serial)) for serial in ("0017", "0019"))
    pd.testing.assert_frame_equal(then[["node", "diagnosis"]], now[["node", "diagnosis"]])


def test_its_rig_is_whole_and_only_its_models_successor_gives_an_all_clear(store):
    rudder = store.rudder
    before = rudder.runs("toy")
    assert len(before) == 12 and set(before["model"]) == {"blend-1"}
    assert rudder.confirmations("toy")["note"].tolist() == ["Seen on the bench"]
    by_model = before["confirmed"].map(len) == 0
    assert "ok" in set(before["verdict"][by_model]) and not before["healthy"][by_model].any()
    assert "earlier release" in rudder.verdict("toy", "ok-3").summary
    assert "Healthy: " in rudder.report("toy") and len(rudder.timeline("toy", "ok-3")) == 20

    after = rudder.diagnose("toy").runs
    assert set(after["model"]) == {"blend-2"}
    assert after["verdict"].tolist() == before["verdict"].tolist()
    assert after["healthy"][by_model].tolist() == (after["verdict"][by_model] == "ok").tolist()
