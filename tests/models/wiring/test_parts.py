"""Faults of parts, and the words that a technician gets."""

import pytest

from benchmarks.wiring_graphs import graph_of_log
from benchmarks.wiring_search import mesh
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.errors import FaultgraphError
from tests.designs import CASES, case, design, with_parts

STARTER = TnGtn.starter()


def findings(topology, log, method="both"):
    return diagnose(STARTER, graph_of_log(topology, CASES / log), method).findings


def of_rows(topology, folder, *rows):
    (folder / "run.csv").write_text("\n".join(["From,To,Test,Meas,Units", *rows]))
    return findings(topology, folder / "run.csv")


def test_each_faulty_part_is_named():
    assert findings(with_parts(), "line/parts-good.csv") == ()
    found = {one.where: one for one in findings(with_parts(), "line/parts-diode.csv")}
    assert {where: one.action.split(". ")[:2] for where, one in found.items()} == {
        "R1 or R2": ["R1 or R2 is missing or open", "It reads 120.5 Ω"],
        "K1": ["K1 is shorted", "It reads 12 Ω"],
        "CR1": ["CR1 is open or reversed", "It reads open"],
        "CB1": ["It reads open", "Check CB1: it must be closed for the test"],
        "B10": ["It reads open", "Check that P10 and J10 are mated"],
    }
    assert {one.cause for one in found.values()} == {"faulty part"}
    assert ("part", "CB1") in found["CB1"].places and "wire W9" in found["CB1"].action


def test_the_mate_comes_first_and_then_its_wires(tmp_path):
    (tmp_path / "parts.csv").write_text("Part,Kind,From,To\nB10,mate,P10,J10\n")
    (found,) = findings(case("line/break-wires.csv", tmp_path / "parts.csv"), "line/break-open.csv")
    assert (
        0
        < found.action.index("mated")
        < found.action.index("W2041-22")
        < found.action.index("W2042-22")
    )


def test_an_unmated_plug_is_one_fault_of_the_aircraft(tmp_path):
    wires = [
        f"{side}{n},{a}-{n},{b}-{n}"
        for n in range(1, 7)
        for side, a, b in (("A", "P1", "P5"), ("B", "J5", "P2"))
    ]
    wires += ["C,P1-7,P5-7", "D,J5-7,K1-1", "E,K1-2,P2-7"]
    topology = design(tmp_path, wires, ["B5,mate,P5,J5", "K1,coil,,,90"])
    (found,) = of_rows(
        topology, tmp_path, *(f"P1-{n},P2-{n},continuity,OPEN,ohm" for n in range(1, 8))
    )
    assert (found.where, found.diagnosis, len(found.explains)) == ("B5", "Fault4", 7)


@pytest.mark.parametrize(
    ("rows", "start"),
    [
        (["P1-7,P2-7,continuity,560,ohm"], "K1 is of the wrong value"),
        (["P1-7,P2-7,continuity,OPEN,ohm"], "K1 is missing or open"),
        (["P1-5,P1-6,continuity,OPEN,ohm"], "R1 or R2 is missing or open"),
        (["P1-4,P2-4,diode,0.01,V"], "CR1 is shorted"),
        (["P1-4,P2-4,diode,OPEN,V", "P2-4,P1-4,diode,0.6,V"], "CR1 is reversed"),
        (
            ["P1-5,P2-5,continuity,240,ohm", "P1-5,P1-6,continuity,120,ohm"],
            "It reads 240 Ω. Inspect wire CANH",
        ),
    ],
)
def test_one_fault_is_one_finding(tmp_path, rows, start):
    (found,) = of_rows(with_parts(), tmp_path, *rows)
    assert found.action.startswith(start) and len(found.explains) == len(rows)


def test_a_coil_to_ground_is_read_against_the_structure(tmp_path):
    topology = design(tmp_path, ["A,P1-1,K1-1", "B,K1-2,E1"], ["E1,ground", "K1,coil,,,90"])
    assert of_rows(topology, tmp_path, "P1-1,GND,continuity,91,ohm") == ()
    (found,) = of_rows(topology, tmp_path, "P1-1,GND,continuity,OPEN,ohm")
    assert found.where == "K1" and "the bond of E1" in found.action


def test_an_action_names_the_wire_its_gauge_and_the_reading(tmp_path):
    (found,) = of_rows(case("line/gauge-wires.csv"), tmp_path, "P1-1,P2-1,continuity,14,ohm")
    assert found.action == (
        "It reads 14 Ω. Inspect wire W1 (24 AWG) between P1 pin 1 and P2 pin 1 "
        "for a break or a bad crimp."
    )
    (found,) = of_rows(case("proof/eco-rev1.csv"), tmp_path, "P1-1,P1-2,isolation,0.3,ohm")
    assert found.action == (
        "Wires W1 and W2 are shorted. It reads 0.3 Ω. "
        "Look at P1 (pins 1, 2), then at P2 (pins 1, 2)."
    )


def test_two_absent_wires_are_no_sure_crossing():
    (found,) = findings(case("proof/eco-rev1.csv"), "line/deferred.csv")
    assert found.review and "not yet fitted" in found.action


def test_a_circuit_at_one_plug_suggests_equipment_and_stays_real():
    (found,) = findings(case("proof/eco-rev1.csv"), "line/lru.csv")
    assert (found.kind, found.diagnosis, len(found.explains)) == ("equipment connected", "Short", 3)
    assert "120 Ω, 4.7 kΩ" in found.action


def test_a_failed_hipot_row_is_a_real_finding():
    (found,) = findings(case("proof/bus-wires.csv"), "proof/hipot-fail.csv")
    assert (found.diagnosis, found.explains) == ("Fault4", (("P1-1", "", "hipot"),))
    assert "wire W3" in found.action


@pytest.mark.parametrize("method", ["tn-gtn", "circuit"])
def test_either_half_alone_accounts_for_every_failed_reading(method):
    def explained(method):
        found = findings(with_parts(), "line/parts-diode.csv", method)
        return sorted(reading for one in found for reading in one.explains)

    assert explained(method) == explained("both")


def test_the_network_alone_gives_its_own_classes():
    graph = graph_of_log(case("loom"), CASES / "miswires/plugs-swapped.csv")
    failed = diagnose(STARTER, graph, "tn-gtn").nodes.dropna()
    likeliest = failed.filter(like="p_fault").idxmax(axis=1).str.replace("p_fault", "Fault")
    assert len(failed) and failed["label"].equals(likeliest)
    with pytest.raises(FaultgraphError, match="The methods are"):
        diagnose(STARTER, graph, "gtn")


def test_one_missing_resistor_of_a_mesh_is_the_one_finding():
    (found,) = diagnose(STARTER, mesh(8)).findings
    assert found.action.startswith("R28 is missing") and len(found.explains) > 4
