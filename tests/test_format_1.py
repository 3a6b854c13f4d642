"""A store of format version 1, which every later release must open whole. Never make it anew.

It holds the aircraft of `tests.bench` with a confirmed run, a repair, a retest and a trained model,
and the toy rig with a blend, its diagnoses and a confirmation.
"""

from pathlib import Path

import pytest

from faultgraph import RunOptions
from tests import bench
from tests.graph_store import check_facts_of_bench


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-1.backup")
    return module_workspace


def test_its_wiring_is_whole(store):
    wiring = store.wiring
    first = wiring.run("bench", "first", "0017")
    work = wiring.work_list(first)
    assert work["where"].tolist()[:3] == ["Z01", "P09 and P10", "P17 pins 2 and 3"]
    # The swapped leads owe a person's word.
    assert work["state"].tolist() == ["cleared", "open", "open", "cleared"]
    assert work[["repair", "note"]].iloc[3].tolist() == ["New crimp", "At the bulkhead"]
    verdict = wiring.verdict("bench", "0017")
    assert (verdict.verdict, verdict.faults["where"].tolist()) == (
        "open",
        ["P09 and P10", "P17 pins 2 and 3"],
    )
    assert wiring.history(first)["type"].tolist().count("repair") == 1
    assert len(wiring.readings(first)) == 2 * 192
    assert wiring.models()[["model", "current"]].to_numpy().tolist() == [
        ["starter-1", False],
        ["wiring-1", True],
    ]
    assert wiring.scores("wiring-1").real_faults == 6


def test_it_has_gained_the_facts(store):
    check_facts_of_bench(store)


@pytest.mark.usefixtures("brief_training")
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
