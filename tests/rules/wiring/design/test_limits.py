from dataclasses import replace

import numpy as np
import pytest

from faultgraph_rules.wiring.design.limits import far_above, with_limits, without_leads
from faultgraph_rules.wiring.design.resistances import Network
from faultgraph_schema.wiring import tables as t
from tests.designs import case, design, with_parts


def limited(topology, node, other=None, kind=t.CONTINUITY, **given):
    rows = t.table(t.READINGS, [{"node": node, "other": other, "kind": kind, **given}])
    return with_limits(rows, topology).iloc[0]


def test_the_strictest_stated_limit_holds():
    topology = case("proof/limit-wires.csv")
    assert limited(topology, "P3-A", "P4-A", max_ohms=5).max_ohms == 0.01
    assert limited(topology, "P1-2", "P2-2", max_ohms=0.3).max_ohms == 0.3
    assert limited(topology, "P3-A", kind=t.INSULATION, min_ohms=1e6).min_ohms == 500e6
    assert limited(replace(topology, max_resistance_ohms=0.4), "P1-2", "P2-2").max_ohms == 0.4


def test_only_our_defaults_give_way():
    topology = case("proof/eco-rev1.csv")
    assert limited(topology, "P1-1", "P2-1").max_ohms == 2
    assert limited(topology, "P1-1", "P2-1", max_ohms=5).max_ohms == 5
    assert limited(topology, "P1-1", kind=t.INSULATION, min_ohms=1e6).min_ohms == 1e6
    stated = replace(topology, stated_defaults=(t.CONTINUITY,))
    assert limited(stated, "P1-1", "P2-1", max_ohms=5).max_ohms == 2
    assert stated.digest() != topology.digest()


def test_a_scan_at_low_voltage_is_not_held_to_the_insulation_limit():
    topology, scan = case("proof/limit-wires.csv"), {"kind": t.ISOLATION, "min_ohms": 1e5}
    assert limited(topology, "P1-2", "P3-A", qualifier=t.ABOVE, **scan).min_ohms == 1e5
    assert limited(topology, "P1-2", "P3-A", qualifier=t.EXACT, **scan).min_ohms == 500e6


def test_a_programs_range_holds_both_ways():
    reading = limited(case("proof/term-program.csv"), "P1-7", "P2-7")
    assert (reading.min_ohms, reading.max_ohms, reading.joined) == (250, 310, True)


def test_a_long_wire_sets_its_own_limit_and_a_high_reading_is_marked():
    topology = case("line/gauge-wires.csv")
    rows = {"node": ["P1-1", "P1-2", "P3-A"], "ohms": [2.6, 0.16, 1.5]}
    judged = with_limits(t.table(t.READINGS, rows).assign(kind=t.CONTINUITY), topology)
    assert judged["expected"].tolist() == pytest.approx([2.526, 0.159, 0.00103], rel=0.01)
    assert judged["max_ohms"].tolist() == pytest.approx([3.526, 2, 2], rel=0.01)
    marked = far_above(judged.assign(qualifier=t.EXACT, result=t.PASS))
    assert marked.tolist() == [False, False, True]


def test_two_terminators_read_half_of_one():
    reading = limited(with_parts(), "P1-5", "P2-6")
    assert reading.joined
    assert (reading.expected, reading.min_ohms, reading.max_ohms) == pytest.approx((60, 57, 65))
    assert limited(with_parts(), "P1-5", "P1-6", min_ohms=54, max_ohms=62).max_ohms == 62


def test_a_wires_limit_does_not_apply_through_a_part(tmp_path):
    wires, header = ["A,P1-1,K1-1,0.5", "B,K1-2,P2-1,0.5"], "Wire,From,To,Max resistance (ohm)"
    topology = design(tmp_path, wires, ["K1,coil,,,280 ohm"], header)
    assert limited(topology, "P1-1", "P2-1").max_ohms == pytest.approx(310)
    assert limited(topology, "P1-1", "P2-1", min_ohms=200, max_ohms=400).min_ohms == 200


def test_a_diode_conducts_one_way():
    forwards = limited(with_parts(), "P1-4", "P2-4", t.DIODE)
    assert (forwards.min_value, forwards.max_value) == pytest.approx((0.5, 0.8))
    backwards = limited(with_parts(), "P2-4", "P1-4", t.DIODE, min_value=0.5, max_value=0.8)
    assert forwards.joined and not backwards.joined
    assert backwards.min_value > backwards.max_value
    assert limited(with_parts(), "P1-4", "P2-4", max_ohms=1000).min_ohms == 2


def test_joined_says_where_the_design_lets_current_pass():
    topology = with_parts()
    assert limited(topology, "P1-2", "P2-2").joined
    assert limited(topology, "P1-2", against=t.GROUND).joined
    assert not limited(topology, "P1-1", against=t.GROUND).joined
    assert not limited(topology, "P1-1", "P2-2").joined


def test_leads_come_off_continuity_alone():
    topology = case("proof/eco-rev1.csv")
    topology = replace(topology, nodes=topology.nodes.assign(lead_ohms=0.4))
    rows = {"node": "P1-1", "other": "P2-1", "kind": [t.CONTINUITY] * 2 + [t.ISOLATION]}
    readings = t.table(t.READINGS, rows).assign(ohms=[2.5, 0.5, 9.0])
    assert without_leads(readings, topology)["ohms"].tolist() == [1.7, 0, 9]


def test_a_network_agrees_with_the_pseudo_inverse_of_its_matrix():
    rng = np.random.default_rng(0)
    for _ in range(20):
        first = np.append(np.arange(1, 12), rng.integers(12, size=4))
        second = np.append([rng.integers(at) for at in range(1, 12)], rng.integers(12, size=4))
        ohms = rng.uniform(1, 100, len(first))
        incidence = np.eye(12)[first] - np.eye(12)[second]
        inverse = np.linalg.pinv(incidence.T / ohms @ incidence, hermitian=True, rcond=1e-10)
        one, other = rng.integers(12, size=(2, 30))
        right = inverse[one, one] + inverse[other, other] - 2 * inverse[one, other]
        network = Network(13, first, second, ohms)
        assert network.between(one, other) == pytest.approx(right, abs=1e-8)
        assert network.between(one, np.full(30, 12)).min() == np.inf
