import math

import pytest

from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.wiring import tables

TOPOLOGY = tables.Topology(
    tables.table(tables.EQUIPMENT),
    tables.table(tables.PLUGS),
    tables.table(tables.NODES, {"node": ["a", "strict"], "max_resistance_ohms": [None, 0.5]}),
    tables.table(tables.WIRES),
)


def result(kind, qualifier, ohms, **more):
    reading = {"node": "a", "kind": kind, "qualifier": qualifier, "ohms": ohms} | more
    return judge(tables.table(tables.READINGS, [reading]), TOPOLOGY)["result"].item()


@pytest.mark.parametrize(
    ("kind", "qualifier", "ohms", "expected"),
    [
        ("continuity", "=", 2.0, "pass"),
        ("continuity", "=", 2.001, "fail"),
        ("continuity", "<", 0.1, "pass"),
        ("continuity", "<", 5, "inconclusive"),
        ("continuity", ">", 2, "fail"),
        ("continuity", ">", 1, "inconclusive"),
        ("continuity", "open", None, "fail"),
        ("continuity", "blank", None, "inconclusive"),
        ("insulation", "=", 100e6, "pass"),
        ("insulation", "=", 99e6, "fail"),
        ("insulation", ">", 5000e6, "pass"),
        ("insulation", ">", 10e6, "inconclusive"),
        ("insulation", "<", 100e6, "fail"),
        ("insulation", "open", None, "pass"),
        ("insulation", "blank", None, "inconclusive"),
    ],
)
def test_a_reading_is_judged_by_the_default_limits(kind, qualifier, ohms, expected):
    assert result(kind, qualifier, ohms) == expected


def test_the_stricter_end_sets_the_limit_whatever_the_row_allows():
    assert result("continuity", "=", 1.0, other="strict") == "fail"
    assert result("continuity", "=", 1.0, other="strict", max_ohms=1.5) == "fail"


def test_an_isolation_check_that_asks_for_open_fails_on_any_value():
    assert result("isolation", "open", None, min_ohms=math.inf) == "pass"
    assert result("isolation", "=", 5e9, min_ohms=math.inf) == "fail"


def test_what_the_tester_failed_never_passes_and_its_pass_clears_nothing():
    assert result("continuity", "=", 0.3, status="fail") == "fail"
    assert result("continuity", "=", 0.3, status="inconclusive") == "inconclusive"
    assert result("continuity", "=", 9.0, status="pass", retest="pass") == "fail"


def test_a_bare_pass_by_a_looser_limit_than_the_designs_is_inconclusive():
    passed = {"other": "strict", "status": "pass"}
    assert result("continuity", "verdict", None, max_ohms=5, **passed) == "inconclusive"
    assert result("continuity", "verdict", None, max_ohms=0.5, **passed) == "pass"
