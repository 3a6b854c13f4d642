import pytest

from faultgraph_rules.wiring.design import proofs
from faultgraph_rules.wiring.design.netlist import netlist_of, nets
from tests.designs import case, design, with_parts


def groups(numbers):
    return sorted(" ".join(sorted(pins)) for pins in numbers.groupby(numbers).groups.values())


def checks(topology):
    return [[cell or "ground" for cell in row] for row in proofs.part_checks(netlist_of(topology))]


def unprovable(topology):
    return list(proofs.unprovable(netlist_of(topology)))


def grounded(topology):
    netlist = netlist_of(topology)
    return netlist.pins[netlist.grounded & netlist.reachable].tolist()


def test_zero_ohm_parts_join_nets_and_their_pins_are_out_of_reach():
    joined = [group for group in groups(nets(with_parts())) if " " in group]
    assert joined == [
        "P1-1 P2-1",
        "P1-10 P2-10",
        "P1-11 P1-2 P2-2",
        "P1-5 P2-5",
        "P1-6 P2-6",
        "P1-9 P2-9",
    ]
    assert {pin[:2] for pin in nets(with_parts()).index} == {"P1", "P2"}
    netlist = netlist_of(with_parts())
    tied = groups(netlist.by_name(netlist.group))
    assert {"P1-4 P2-4", "P1-5 P1-6 P2-5 P2-6", "P1-7 P2-7"} < set(tied)


def test_grounds_are_known_by_their_parts_or_by_a_plain_name():
    for topology, pins in (
        (with_parts(), ["P1-11", "P1-2", "P2-2"]),
        (case("proof/bus-wires.csv"), ["GND-1", "P1-2"]),
    ):
        assert grounded(topology) == pins
        assert not unprovable(topology)
    assert not checks(case("proof/bus-wires.csv"))


def test_each_valued_part_has_its_reading():
    assert checks(with_parts()) == [
        ["CR1", "P1-4", "P2-4", "diode"],
        ["K1", "P1-7", "P2-7", "continuity"],
        ["R1", "P1-5", "P1-6", "continuity"],
        ["R2", "P1-5", "P1-6", "continuity"],
    ]


def test_a_lone_stud_and_a_coil_to_it_are_read_against_the_structure(tmp_path):
    assert checks(design(tmp_path, ["A,P1-1,E1", "B,P1-2,E1"], ["E1,ground"])) == [
        ["E1", "P1-1", "ground", "continuity"]
    ]
    topology = design(tmp_path, ["A,P1-1,K1-1", "B,K1-2,E1"], ["E1,ground", "K1,coil,,,90"])
    assert checks(topology) == [["K1", "P1-1", "ground", "continuity"]]
    assert not unprovable(topology) and grounded(topology) == ["P1-1"]


def test_two_diodes_into_one_net_must_be_apart_at_their_other_ends(tmp_path):
    parts = ["D1,diode,P1-1,P2-1", "D2,diode,P1-2,P2-1"]
    topology = design(tmp_path, ["A,P1-1,P3-1", "B,P1-2,P3-2", "C,P2-1,P3-3"], parts)
    assert checks(topology)[-1] == ["D1", "P1-1", "P1-2", "isolation"]


@pytest.mark.parametrize(
    ("wires", "parts", "items"),
    [
        (["A,P1-1,P2-1", "B,P1-1,P2-1", "C,P2-1,P3-1"], [], "A B"),
        (["A,P1-1,SP1", "B,P2-1,SP1", "C,SP1,SP2"], [], "C"),
        (["A,P1-1,P2-1", "SPARE,P1-2,"], [], ""),
        (["A,P1-1,S1-1", "B,S1-2,P2-1"], ["S1,open contact"], "A B"),
        (["A,P1-1,P2-1", "B,P1-2,P2-2"], ["P2-2,unreachable"], "B"),
        (["A,P1-1,E1", "B,P1-1,E2"], ["E1,ground", "E2,ground"], "A B"),
        (["A,P1-1,R1-1", "B,R1-2,R2-1", "C,R2-2,P2-1"], ["R1,resistor,,,100", "R2,lamp,,,90"], ""),
        (
            ["A,P1-1,R1-1", "B,R1-2,R2-1", "C,R2-2,P2-1"],
            ["R1,resistor,,,10k", "R2,lamp,,,9"],
            "B C R2",
        ),
        (
            ["A,P1-1,P2-1", "B,P1-2,P2-2"],
            ["R1,resistor,P1-1,P1-2,120", "R2,resistor,P2-1,P2-2,10k"],
            "R2",
        ),
        (["A,P1-1,K1-1", "B,K1-2,P2-1"], ["K1,coil,,,280", "D1,diode,K1-2,K1-1"], "D1"),
    ],
)
def test_what_no_reading_shows_is_named(tmp_path, wires, parts, items):
    assert unprovable(design(tmp_path, wires, parts)) == items.split()


def test_a_mate_that_is_also_listed_as_a_wire_is_one_link(tmp_path):
    (tmp_path / "parts.csv").write_text("Part,Kind,From,To\nB10,mate,P10,J10\n")
    topology = case("line/break-wires.csv", tmp_path / "parts.csv")
    assert groups(nets(topology)) == ["P1-1 P2-1", "P1-5 P2-5"]
    assert not unprovable(topology)
