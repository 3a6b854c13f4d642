"""What a diagnosis costs in transactions and statements. The counts are exact, unlike times."""

from collections import Counter

import neo4j
import pytest

from faultgraph.wiring.fleet import upkeep
from faultgraph_cypher.wiring import aircraft
from tests import bench


@pytest.fixture
def trips(monkeypatch):
    counts = Counter()

    def count(owner, method, *names):
        original = getattr(owner, method)

        def counted(*given, **more):
            counts.update(names)
            return original(*given, **more)

        monkeypatch.setattr(owner, method, counted)

    count(neo4j.Session, "execute_read", "transactions")
    count(neo4j.Session, "execute_write", "transactions")
    count(neo4j.Session, "run", "transactions", "statements")
    count(neo4j.ManagedTransaction, "run", "statements")
    return counts


def test_one_diagnosis_from_the_command_line(diagnosed, cli, tmp_path, trips):
    diagnosed("first", {"serial": "1"})
    log = bench.write_run(tmp_path / "second.csv", **bench.FOUR_FAULTS)
    aircraft._recent.clear()
    trips.clear()
    assert "Real faults: 2" in cli("wiring", "diagnose", "bench", log, "--serial", "2").out
    assert trips["transactions"] <= 8 and trips["statements"] <= 50


def test_the_next_diagnosis_analyses_a_fleet_that_was_cut_short(
    wiring, diagnosed, cli, monkeypatch
):
    def cut_short(*_):
        raise KeyboardInterrupt

    for serial in "12":
        diagnosed(serial, {"serial": serial}, **bench.FOUR_FAULTS)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(upkeep, "fleet", cut_short)
        diagnosed("3", {"serial": "3"}, **bench.FOUR_FAULTS)
    assert not wiring.verdict("bench", "3").faults["recurring"].any()
    assert "Recurring in the fleet" in cli("wiring", "diagnose", "bench", "--serial", "3").out
    assert not wiring.update_fleet("bench")
