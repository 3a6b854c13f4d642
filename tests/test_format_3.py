"""A store of format version 3, which every later release must open whole. Never make it anew.

`tests/stores/make_format_3.py` shows what it holds.
"""

from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-3.backup")
    return module_workspace


def test_what_it_released_stays_released_and_the_rest_owes_a_test_for_shorts(store):
    wiring = store.wiring
    released = wiring.verdict("eco", "1")
    assert released.released["by"] == "maker" and released.owes_only_deferred_work
    assert "Evidence: continuity" in wiring.release_report(wiring.airframe("eco", "1"))
    owes = wiring.verdict("bench", "0018")
    assert (owes.verdict, set(owes.owed["requirement"])) == ("incomplete", {"isolation"})


def test_its_records_are_whole(store):
    wiring = store.wiring
    for aircraft in wiring.aircraft()["aircraft"]:
        wiring.require(aircraft, drop=["shorts"])
    wiring.inspect(wiring.airframe("parts", "1"))
    assert wiring.airframes().set_index(["aircraft", "serial"])["verdict"].to_dict() == {
        ("bench", "0017"): "open",
        ("bench", "0018"): "clear",
        ("parts", "1"): "clear",
        ("zones", "1"): "incomplete",
        ("eco", "1"): "incomplete",
        ("eco", "2"): "incomplete",
    }
    work = wiring.work_list(wiring.run("bench", "first", "0017"))
    # The swapped leads owe a person's word.
    assert work["state"].tolist() == ["cleared", "open", "intermittent", "cleared"]
    assert work[["repair", "note"]].iloc[3].tolist() == ["New crimp", "At the bulkhead"]
    released = wiring.verdict("eco", "1")
    assert released.released["by"] == "maker"
    assert [*released.concessions["reference"], *released.deferrals["reference"]] == ["C-1", "D-1"]
    assert wiring.run("eco", "s1").time.isoformat() == "09:00:00+01:00"
    assert wiring.verdict("eco", "2").unread["file"].tolist() == ["s2.csv"]
    assert "R1" in set(wiring.topology("parts").parts["part"])
    assert wiring.run("zones", "zone-nose").hook_up


def test_its_rig_and_its_models_are_whole(store):
    assert store.wiring.current_model().name == "wiring-1"
    before = store.rudder.runs("toy")
    assert len(before) == 12 and before.at[0, "why_not"] == ["outdated"]
    assert not store.query("rudder-all-clears", {"rig": "toy"})["healthy"].any()
    after = store.rudder.diagnose("toy").runs
    assert after["verdict"].tolist() == before["verdict"].tolist()
    assert after["healthy"].tolist() == (before["verdict"] == "ok").tolist()
