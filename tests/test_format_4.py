"""A store of format version 4, which every later release must open whole. Never make it anew.

`tests/stores/make_format_4.py` shows what it holds.
"""

from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-4.backup")
    return module_workspace


def test_its_releases_are_as_they_were_signed(store):
    wiring = store.wiring
    standing = wiring.verdict("swapped", "1")
    assert (standing.verdict, standing.released["by"]) == ("clear", "maker")
    assert "1 confirmed set-up fault" in standing.rests_on
    assert wiring.verdict("eco", "1").released["by"] == "maker"

    lapsed = wiring.verdict("breakers", "1")
    assert (lapsed.verdict, lapsed.released, lapsed.lapsed["by"]) == ("incomplete", None, "maker")
    report = wiring.release_report(wiring.airframe("breakers", "1"))
    assert "no longer stands" in report and ">pulled<" in report


def test_its_records_readings_and_models_are_whole(store):
    wiring = store.wiring
    assert len(wiring.airframes()) == 8
    assert not wiring.requirements("swapped").shorts
    assert "Changed" in wiring.history(wiring.airframe("breakers", "1")).to_csv()
    assert "CB1" in wiring.readings(wiring.run("breakers", "pulled")).to_csv()
    work = wiring.work_list(wiring.run("bench", "first", "0017"))
    # The swapped leads owe a person's word.
    assert work["state"].tolist() == ["cleared", "open", "intermittent", "cleared"]
    runs = store.rudder.runs("toy")
    assert len(runs) == 12 and runs["healthy"].any()
    assert runs["healthy"].tolist() == (runs["verdict"] == "ok").tolist()
