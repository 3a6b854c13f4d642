"""A second store of format 1, whose serials are named for how that format had judged them.

It showed the faults of `relabelled`, `corrected`, `old-pass` and `channel-3` as cleared.
"""

from pathlib import Path

import pytest

from faultgraph_cypher.migrations import migrate
from tests import bench
from tests.snapshots import snapshot


@pytest.fixture(scope="module")
def store(module_workspace):
    module_workspace.restore(Path(__file__).parent / "stores" / "format-1-wrongly-cleared.backup")
    bench.leave_shorts_out(module_workspace.wiring, "bench")
    return module_workspace


@pytest.mark.parametrize(
    ("serial", "why"),
    [
        ("relabelled", "passed with no recorded repair"),
        ("corrected", "passed with no recorded repair"),
        ("channel-3", "passed with no recorded repair"),
        ("old-pass", "passed before its repair was recorded"),
        ("same-day", "needs a repair"),
    ],
)
def test_what_was_wrongly_cleared_is_open_again(store, serial, why):
    verdict = store.wiring.verdict("bench", serial)
    assert (verdict.verdict, verdict.faults["cause"].item()) == ("open", "damaged wire")
    assert verdict.faults["why"].item().startswith(why)


def test_what_was_rightly_cleared_stays_so(store):
    assert store.wiring.verdict("bench", "repaired").verdict == "clear"


def test_the_time_of_day_is_taken_from_the_stored_header(store):
    assert store.wiring.verdict("bench", "same-day").runs == ["morning", "first"]


def test_runs_with_no_serial_stand_apart(store):
    listed = store.wiring.airframes().query("serial.isna()")
    assert listed.set_index("run")["verdict"].to_dict() == {"broken": "open", "good": "clear"}


def test_a_migration_that_was_cut_short_is_finished_by_the_next_command(store):
    before = snapshot(store)
    store.query("MATCH (it:Store) SET it.version = 1", write=True)
    store.query("MATCH (it:Airframe {serial: 'repaired'}) REMOVE it.verdict", write=True)
    with store.database.session() as session:
        migrate(session, store.database.catch_up)
    assert snapshot(store) == before


def test_a_remembered_unit_no_longer_holds(store, tmp_path):
    (tmp_path / "new.csv").write_text("node,resistance\nP01-1,45\n")
    (run,) = store.wiring.add("bench", tmp_path / "new.csv")
    assert store.wiring.readings(run)["result"].item() == "fail"
