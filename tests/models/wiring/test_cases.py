"""Small logs as testers write them, each with the one work list that is right."""

import pytest

from benchmarks.wiring_graphs import graph_of_log
from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from tests.ingestion.files import CASES

THREE_BREAKS = [("wire", f"J1-{pin} to P1-{pin}") for pin in (11, 3, 7)]
CROSSED = ("crossing", "J1 pins 3 and 4 or P1 pins 3 and 4")


def findings(log, design=(CASES / "loom",), **options):
    topology, _ = read_topology(design)
    return diagnose(TnGtn.starter(), graph_of_log(topology, log, **options)).findings


def listed(found):
    return [(finding.kind, finding.where) for finding in found]


def written(tmp_path, wires, rows):
    (tmp_path / "wires.csv").write_text("From,To\n" + "\n".join(wires))
    (tmp_path / "run.csv").write_text("FROM,TO,MIN,MAX,MEAS,UNITS\n" + "\n".join(rows))
    return findings(tmp_path / "run.csv", [tmp_path / "wires.csv"])


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("miswires/plugs-swapped.csv", [("plug swap", "J1 and J2 or P1 and P2")]),
        ("miswires/open-and-found.csv", [CROSSED]),
        ("miswires/found-at-column.csv", [("crossing", "J1 pins 2 and 9 or P1 pins 2 and 9")]),
        ("miswires/two-plain-opens.csv", [("wire", "J1-3 to P1-3"), ("wire", "J1-4 to P1-4")]),
        ("miswires/all-rows.csv", THREE_BREAKS),
        ("miswires/failures-only.csv", THREE_BREAKS),
        ("logs/verdicts-only.csv", THREE_BREAKS),
        ("logs/verdict-words.csv", THREE_BREAKS),
        ("logs/appended-retest.csv", THREE_BREAKS),
        ("logs/two-line.log", [CROSSED, ("leak", "J1-5 to P1-5")]),
        (
            "logs/error-list.txt",
            [
                ("short", "J2 pin 1 and J2 pin 2 or P2 pin 1 and P2 pin 2"),
                CROSSED,
                ("wire", "J1-7 to P1-7"),
            ],
        ),
    ],
)
def test_the_loom_s_logs(log, expected):
    assert listed(findings(CASES / log)) == expected


def test_tied_places_come_with_their_check_their_moves_and_their_readings():
    (found,) = findings(CASES / "miswires/open-and-found.csv")
    assert found.confidence > 0.95 and "J1 pin 3" in found.check
    assert found.moves == (("J1-3", "J1-4"), ("J1-4", "J1-3"))
    assert set(found.explains) == {
        ("J1-3", "P1-3", "continuity"),
        ("J1-4", "P1-4", "continuity"),
        ("J1-3", "P1-4", "isolation"),
        ("J1-4", "P1-3", "isolation"),
    }


def case(name):
    folder = CASES / "miswires" / name
    return findings(folder / "run.csv", [folder / "wires.csv", folder / "hook.csv"])


def test_a_cut_cable_is_never_its_two_ends_swapped():
    assert {finding.diagnosis for finding in case("cut-cable")} <= {"Fault3", "Fault4"}


def test_an_open_reference_pin_is_one_fault():
    assert listed(case("ground-star")) == [("wire", "P0-1")]


def test_failed_rows_alone_never_blame_the_set_up_for_pins_that_were_not_read(tmp_path):
    log = tmp_path / "run.csv"
    log.write_text("From,To,Result\n" + "".join(f"J1-{n},P1-{n},OPEN\n" for n in (1, 3, 5, 7, 9)))
    assert [finding.kind for finding in findings(log)] == ["wire"] * 5


def test_a_daisy_chain_that_reads_open_is_one_break_in_either_wire(tmp_path):
    (found,) = written(tmp_path, ["J1-4,J2-4", "J2-4,J3-4"], ["J1-4,J3-4,NA,1,OL,Ohms"])
    assert set(found.where.split(" or ")) == {"J1-4 to J2-4", "J2-4 to J3-4"}
    assert found.confidence > 0.95 and found.check.startswith("Measure the wire between")


def test_a_break_in_a_long_chain_is_placed_by_what_passes(tmp_path):
    wires = [f"J{n}-1,J{n + 1}-1" for n in range(1, 40)]
    rows = [f"J1-1,J{n}-1,NA,1,{0.3 if n <= 25 else 'OL'},Ohms" for n in range(2, 41)]
    assert listed(written(tmp_path, wires, rows)) == [("wire", "J25-1 to J26-1")]


def test_a_reading_that_speaks_against_a_finding_is_named(tmp_path):
    log = tmp_path / "run.csv"
    rows = (CASES / "miswires/plugs-swapped.csv").read_text().splitlines()
    log.write_text("\n".join([rows[0], "J1-1,P1-1,NA,1,0.2,Ohms,P", *rows[2:]]))
    (found,) = findings(log)
    assert found.contradicted_by == (("J1-1", "P1-1", "continuity"),)
    assert {"J1-1", "P1-1"} <= set(found.retest)


def test_a_leak_that_swapped_leads_do_not_predict_is_real(tmp_path):
    log = tmp_path / "run.csv"
    rows = [f"J{plug}-{pin},ALL,100,NA,<0.1,MOhms,F" for plug in (1, 2) for pin in range(1, 13)]
    rows[4], swapped = "J1-5,ALL,100,NA,8,MOhms,F", CASES / "miswires/plugs-swapped.csv"
    log.write_text("\n".join([*swapped.read_text().splitlines(), *rows]))
    swap, leak = findings(log)
    assert "labels" in swap.action
    assert (swap.kind, len(swap.explains)) == ("plug swap", 24 + 24 + 23)
    assert (leak.diagnosis, leak.explains) == ("Fault4", (("J1-5", "", "insulation"),))


def test_a_failure_that_no_fault_gives_is_real_and_marked_for_review(tmp_path):
    (found,) = written(tmp_path, ["J1-1,P1-1"], ["J1-1,P1-1,100,140,0.2,Ohms"])
    assert (found.kind, found.diagnosis, found.review) == ("unexplained", "Fault4", True)


@pytest.mark.parametrize(
    ("log", "design"),
    [("two-of-three-open-not-crossed", "three-wires"), ("both-open-not-crossed", "range-program")],
)
def test_two_opens_are_not_crossed_where_the_crossed_readings_are_open_too(log, design):
    found = findings(CASES / f"files/{log}.csv", [CASES / f"files/{design}.csv"])
    assert [finding.diagnosis for finding in found] == ["Fault4", "Fault4"]


def test_a_reading_that_fails_with_a_part_operated_names_that_part():
    folder = CASES / "verdict/breakers"
    found = findings(folder / "pulled-bad.csv", [folder / "wires.csv", folder / "parts.csv"])
    assert [(one.kind, one.places) for one in found] == [
        ("part", (("part", "CB1"),)),
        ("part", (("part", "CB2"),)),
    ]
    assert "With CB1 operated" in found[0].action


def test_two_nets_that_an_open_contact_would_join_name_its_relay(tmp_path):
    log = tmp_path / "run.csv"
    log.write_text("From,To,Test,Meas,Units\nN3-C,N4-3,isolation,0.3,ohm\n")
    design = [CASES / "graph/wires.csv", CASES / "graph/parts.csv"]
    assert listed(findings(log, design)) == [("part", "K1")]
    assert listed(findings(CASES / "graph/relay.csv", design)) == [("part", "K1")]
