"""Tables of parts, wires' sizes, effectivity, and designs that once were misread."""

import pytest

from faultgraph_ingestion.wiring.designs.hookup import read_hook_up
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.designs.wire_facts import effectivity, gauge
from faultgraph_rules.wiring.design.builds import for_serial
from faultgraph_rules.wiring.design.netlist import netlist_of, nets
from faultgraph_rules.wiring.design.proofs import part_checks, unprovable
from faultgraph_schema.errors import FaultgraphError, InputError
from tests.designs import CASES, case, design
from tests.ingestion.files import write


def wires(topology):
    return sorted(topology.wires.groupby("wire")["node"].agg(" ".join))


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("K1,relay", "isn't a kind of part"),
        ("K1,switch", "needs its resting state"),
        ("K1,coil", "needs its resistance"),
        ("K1,coil,,,280 V", "isn't a value"),
        ("K1,coil,,,280,5", "isn't a tolerance"),
        ("K1,coil,,,280,100%", "less than the part's value"),
        ("K1,diode", "its anode and cathode"),
        ("K1,fuse,K1-1,K1-9", "has no pin '9'"),
        ("TB9,terminal block", "no wire of the design ends at 'TB9'"),
        ("B1,mate,P1,P7", "like-named pins|no node 'P1'|pin is missing"),
    ],
)
def test_a_part_that_is_not_understood_is_refused_at_its_row(tmp_path, row, problem):
    with pytest.raises(InputError, match=f"row 2.*({problem})"):
        design(tmp_path, ["A,P1-1,K1-1", "B,K1-2,P2-1"], [row])


def test_parts_without_their_kinds_are_refused_and_not_skipped(tmp_path):
    wires = write(tmp_path, "wires.csv", "Wire,From,To\nA,P1-1,K1-1\nB,K1-2,P2-1\n")
    parts = write(tmp_path, "parts.csv", "Part,Sort,From,To,Value\nK1,coil,K1-1,K1-2,280 ohm\n")
    with pytest.raises(InputError, match="row 1: a table of parts needs a column named Kind"):
        read_topology([wires, parts])
    parts.write_text(parts.read_text().replace("Sort", "Kind"))
    assert read_topology([wires, parts])[0].parts["value"].tolist() == [280]


@pytest.mark.parametrize("row", ["RT1,resistor,10 kohm,,", "RT1,thermistor,10k,P1:3,P1:4"])
def test_a_bare_name_is_asked_about_and_the_advice_works(tmp_path, row):
    with pytest.raises(InputError, match=r"'RT1'.*a stud, a splice or a part"):
        case("line/part-without-pins.csv")
    parts = write(tmp_path, "parts.csv", f"Part,Kind,Value,From,To\n{row}\n")
    topology = case("line/part-without-pins.csv", parts)
    assert part_checks(netlist_of(topology)) == [("RT1", "P1-3", "P1-4", "continuity")]
    assert not unprovable(netlist_of(topology))


@pytest.mark.parametrize(("kind", "reached"), [("stud", True), ("splice", False)])
def test_a_bare_name_may_be_one_point(tmp_path, kind, reached):
    net = nets(
        case("line/part-without-pins.csv", write(tmp_path, "p.csv", f"Part,Kind\nRT1,{kind}\n"))
    )
    assert net["P1-3"] == net["P1-4"] and ("RT1-1" in net) == reached


def test_a_drawing_s_fuse_comes_with_advice_that_works(tmp_path):
    _, report = read_topology([CASES / "line/fuse.yml"])
    assert "Part,Kind and the row F1,fuse" in report.warnings()[0]
    net = nets(case("line/fuse.yml", write(tmp_path, "parts.csv", "Part,Kind\nF1,fuse\n")))
    assert net.to_dict() == {"A-1": 0, "B-1": 0}


def test_wireviz_gives_mates_gauges_and_lengths(tmp_path):
    text = """
connectors: {A: {pincount: 1}, P: {pincount: 1}, J: {pincount: 1}, B: {pincount: 1}}
cables:
  W1: {wirecount: 1, gauge: 0.25, length: 2}
  W2: {wirecount: 1, gauge: 22 AWG, length: 10 in}
connections: [[A: 1, W1: 1, P: 1], [P, ==>, J], [J: 1, W2: 1, B: 1]]
"""
    topology = case(write(tmp_path, "h.yml", text))
    assert nets(topology).to_dict() == {"A-1": 0, "B-1": 0}
    facts = topology.wires[["gauge", "length_metres"]].drop_duplicates().to_numpy().tolist()
    assert facts == [["0.25 mm²", 2], ["22 AWG", 0.254]]


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("AWG22", "22 AWG"),
        ("#8", "8 AWG"),
        ("00 awg", "2/0 AWG"),
        ("0,35 mm2", "0.35 mm²"),
        ("3.5E-01 mm²", "0.35 mm²"),
        ("RG58", None),
        ("22", None),
    ],
)
def test_gauges(text, read):
    assert gauge(text, None) == read


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("ALL", ""),
        ("0009", "9"),
        ("9, 1 - 4", "1-4,9"),
        ("MSN 15+", "15+"),
        ("20-10", None),
        ("Oct-20", None),
    ],
)
def test_effectivities(text, read):
    assert effectivity(text) == read


def test_a_wire_that_is_listed_for_two_ranges_of_serials_has_both(tmp_path):
    rows = ["W1,P1-1,P2-1,1-4", "W1,P1-1,P2-1,9", "W2,P1-2,P2-2,ALL"]
    topology = design(tmp_path, rows, header="Wire,From,To,Effectivity")
    assert [len(wires(for_serial(topology, serial))) for serial in "459"] == [2, 1, 2]


def test_a_length_without_a_unit_is_not_guessed(tmp_path):
    file = write(tmp_path, "w.csv", "From,To,Gauge,Length\nP1-1,P2-1,22,300\nP1-2,P2-2,22,2 ft\n")
    topology, report = read_topology([file])
    assert topology.wires["length_metres"].dropna().unique().tolist() == [0.6096]
    assert "--unit length=m" in report.warnings()[0]


def test_a_hook_up_gives_its_leads_and_goes_on_the_design_by_itself(tmp_path):
    before = case("proof/zone-wires.csv")
    file = write(tmp_path, "day2.csv", "Tester connector,Plug,Lead resistance (mΩ)\nZIF1,T1,350\n")
    assert read_hook_up(file, before).pins["lead_ohms"].tolist() == [0.35] * 6
    after, _ = read_topology([file], before=before)
    assert after.nodes["equipment"].count() == 6 and after.wires is before.wires
    with pytest.raises(InputError, match="isn't a lead's resistance"):
        read_hook_up(write(tmp_path, "h.csv", "ZIF,Plug,Lead resistance (ohm)\nZ,T1,350\n"), before)


def kbl(*configurations):
    return read_topology([CASES / "line/variants.kbl"], configurations=configurations)[0]


def test_exclusive_modules_are_chosen_or_tied_to_serials():
    straight, crossed = ["J1-1 P1-1", "J1-2 P1-2"], ["J1-1 P1-2", "J1-2 P1-1"]
    assert wires(kbl("a")) == straight
    both = kbl("a=1-9", "b=10+")
    assert (wires(for_serial(both, "9")), wires(for_serial(both, "10"))) == (straight, crossed)
    with pytest.raises(FaultgraphError, match="No wire of this design"):
        for_serial(kbl("a=1-9"), "10")


@pytest.mark.parametrize(
    ("asked", "problem"),
    [
        ((), "exclude each other: a or b"),
        (("a,b",), "a, b exclude"),
        (("a", "c"), "is called c"),
        (("a=1-9", "b=9+"), "serial 9"),
    ],
)
def test_exclusive_modules_are_never_merged(asked, problem):
    with pytest.raises(InputError, match=problem):
        kbl(*asked)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("split", ["BAT-1 SW-1", "LAMP-1 SW-2", "LAMP-2 SW-3"]),
        ("program-with-steps.csv", ["J1-1 P1-1", "J1-2 P1-2"]),
        ("bare-points.csv", ["1 33", "2 34", "3 35"]),
        ("lead-named-minus.csv", ["P1-1 SENSE+-1", "P1-2 SENSE--1"]),
    ],
)
def test_designs_as_people_save_them(name, expected):
    assert wires(case(f"designs/{name}")) == expected


def test_skipped_steps_are_listed():
    _, report = read_topology([CASES / "designs/program-with-steps.csv"])
    assert any("AskSerial, FitJumpers" in warning for warning in report.warnings())


@pytest.mark.parametrize(
    ("name", "advice"), [("pair-in-one-cell", "two columns"), ("cp1251", "UTF-8")]
)
def test_a_refusal_names_its_cause(name, advice):
    with pytest.raises(InputError, match=advice):
        case(f"designs/{name}.csv")


def test_a_program_that_reads_every_pair_of_a_net_makes_no_loop(tmp_path):
    rows = "".join(f"{pair},2,ohm\n" for pair in ("A-1,B-1", "B-1,C-1", "A-1,C-1"))
    topology = case(write(tmp_path, "program.csv", f"From,To,Max,Units\n{rows}"))
    assert nets(topology).nunique() == 1 and not unprovable(netlist_of(topology))
