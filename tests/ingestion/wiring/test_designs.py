"""Net lists, CAD exports, test programs, WireViz projects and KBL, as their owners mean them."""

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write, write_workbook
from tests.ingestion.wiring.topologies import by_name, nets

TWO_NETS = ["J1-1 P1-1 P2-1", "J1-2 P1-2 P2-2"]
STRAIGHT = ["X1-1 X2-1", "X1-2 X2-2"]
CAD = ["-X1-1 -X7-1", "-X1-2 -X7-2", "-X2-1 -X8-1", "-X2-2 -X8-2"]


@pytest.fixture
def read(tmp_path):
    def read_folder(columns=None, **texts):
        for name, text in texts.items():
            write(tmp_path, name.replace("_", "."), text)
        return read_topology([tmp_path], ReadOptions(columns or {}))[0]

    return read_folder


def case(name):
    return read_topology([CASES / name])[0]


def results(topology, run):
    readings = find_runs([CASES / run])[0].read(topology)[0].readings
    return judge(readings, topology)["result"].tolist()


@pytest.mark.parametrize(
    ("name", "plugs", "wires"),
    [
        ("net-lists/net-column.csv", 3, TWO_NETS),
        ("net-lists/first-row-only.csv", 3, TWO_NETS),
        ("cad/location-and-device.csv", 4, CAD),
        ("cad/blank-location.csv", 4, [wire.replace("-X", "X") for wire in CAD]),
        ("cad/pin-left-right.csv", 2, ["J4-1 P9-A", "J4-2 P9-B"]),
        ("programs/program.csv", 2, ["J1-1 P1-1", "J1-2 P1-2", "J1-3 P1-3"]),
        ("wireviz/lamp.wv", 2, STRAIGHT),
        ("wireviz/prepend", 2, STRAIGHT),
        ("wireviz/split", 2, STRAIGHT),
        ("wireviz/colour-code.yml", 2, STRAIGHT),
        ("wireviz/dashed-pin-name.yml", 2, ["X1-3 X2-1", "X1-4 X2-2"]),
        ("wireviz/numeric-wirelabels.yml", 2, STRAIGHT),
        ("wireviz/unused-template.yml", 2, STRAIGHT[:1]),
        ("wireviz/trimmed-colours.yml", 2, STRAIGHT),
        ("kbl/mated.kbl", 4, ["J2-1 P3-1", "P1-1 P2-1"]),
        ("kbl/no-end.kbl", 2, ["P1-1 P2-1", "P1-2"]),
        ("kbl/inserts.kbl", 2, ["P1-A.1 P2-1", "P1-B.1 P2-2", "P1-B.3 P2-3"]),
    ],
)
def test_a_design_has_its_plugs_and_wires(name, plugs, wires):
    topology = case(name)
    assert (len(topology.plugs), nets(topology)) == (plugs, wires)
    assert set(topology.nodes["node"]) == set(" ".join(wires).split())


@pytest.mark.parametrize(
    ("design", "run", "failures"),
    [
        ("net-lists/net-column.csv", "net-lists/run.csv", 1),
        ("programs/program.csv", "programs/run.csv", 1),
        ("programs/log-only.csv", "programs/log-only.csv", 3),
        *((f"kbl/{name}.kbl", f"kbl/{name}-run.csv", 0) for name in ("mated", "no-end", "inserts")),
    ],
)
def test_a_designs_run_is_read_against_it(design, run, failures):
    assert [r for r in results(case(design), run) if r != "pass"] == ["fail"] * failures


@pytest.mark.parametrize(
    "text",
    [
        "Signal Name,Pin\nA,J1-1\nA,P1.1\nA,P2:1\nB,J1-2\nB,P1-2\nB,P2-2\nNC,J1-8\nNC,P1-8\n",
        "Connector,Pin,Net\nJ1,1,A\n,2,B\n,8,\nP1,1,A\n,2,B\nP2,1,A\n,2,B\n",
        "Net,Pin\npwr.,J1-1\nPWR,P1-1\nPWR,P2-1\nB,J1-2\nB,P1-2\nB,P2-2\n",
        "Net,Ref,Pin\nA,,\n,J1,1\n,P1,1\n,SP1,\n,P2,1\nB,,\n,J1,2\n,P1,2\n,P2,2\n",
        "Net,Pins\nA,J1-1 P1-1 P2-1\nB,J1-2 P1-2 P2-2\n",
        "Net,Connector,Pin,Connector,Pin,Connector,Pin\nA,J1,1,P1,1,P2,1\nB,J1,2,P1,2,P2,2\n",
        "Signal,J1 pin,P1 pin,P2 pin,Gauge\nGND,1,1,1,22\nGND,2,2,2,22\n",
        "J1,P1,P2\n1,1,1\n2,2,2\n",
        "Connector: J1\nPin,Net\n1,A\n2,B\nConnector: P1\n1,A\n2,B\nConnector P2\n1,A\n2,B\n",
    ],
)
def test_a_net_list_in_many_forms(read, text):
    assert nets(read(nets_csv=text)) == TWO_NETS


def test_a_sheet_for_each_plug(tmp_path):
    sheets = {plug: [["Pin", "Signal"], [1, "A"], [2, "B"]] for plug in ("J1", "P1", "P2")}
    assert nets(read_topology([write_workbook(tmp_path / "d.xlsx", sheets)])[0]) == TWO_NETS


@pytest.mark.parametrize(
    "text",
    [
        "From (X1),To (X2)\n1,1\n2,2\n",
        "From: X1\nTo: X2\nFrom pin,To pin\n1,1\n2,2\n",
        "Connector,Pin,To Connector,To Pin\nX1,1,X2,1\nX1,2,X2,2\n",
        "From,To,Spec,Function\nX1-1,X2-1,22 AWG,Short detect\nX1-2,X2-2,20 AWG,2-wire bus\n",
        "Wire,From,To\nW1,X1-1,\nW1,,X2-1\nW2,X1-2,X2-2\n",
        "From,To,Spec,Status\nX1-1,X2-1,M22759/16,OK\nX1-2,X2-2,M22759/16,OK\n",
    ],
)
def test_a_wire_list_in_less_usual_forms(read, text):
    assert nets(read(wires_csv=text)) == STRAIGHT


def test_locations_keep_devices_of_one_name_apart(read, tmp_path):
    header = "From Location,From Device Name,From Pin,To Location,To Device Name,To Pin"
    topology = read(wires_csv=f"{header}\n+A,-X1,1,+B,-X1,1\n+A,-X1,2,+B,-X7,1\n")
    assert nets(topology) == ["+A-X1-1 +B-X1-1", "+A-X1-2 -X7-1"]
    assert results(topology, write(tmp_path, "run", "node,resistance\nX7-1,1\n")) == ["pass"]


def test_devices_in_a_net_list_keep_their_plugs_apart(read):
    text = "Signal,Device,Connector,Pin\nA,U1,J1,1\nA,U2,J1,1\n"
    assert nets(read(nets_csv=text)) == ["U1-J1-1 U2-J1-1"]


def test_signal_names_beside_a_wire_list_join_nothing(read):
    pins = "Connector,Pin,Signal\nX1,1,GND\nX1,2,GND\nX2,1,GND\nX2,2,GND\n"
    assert nets(read(pins_csv=pins, wires_csv="From,To\nX1-1,X2-1\nX1-2,X2-2\n")) == STRAIGHT


@pytest.mark.parametrize(
    ("header", "cells", "ours"),
    [("Function", "A A B B", "net"), ("Goes", "X2-1 X1-1 X2-2 X1-2", "to")],
)
def test_a_design_that_a_column_could_join_is_refused_with_its_option(read, header, cells, ours):
    pins = ["X1,1", "X2,1", "X1,2", "X2,2"]
    rows = "".join(f"{pin},22,{cell}\n" for pin, cell in zip(pins, cells.split(), strict=True))
    with pytest.raises(InputError, match=f'no wires.*--column "{ours}={header}"'):
        read(pins_csv=f"Connector,Pin,Gauge,{header}\n{rows}")
    assert nets(read({ours: header})) == STRAIGHT
    assert read({"net": "none"}).wires.empty


def test_a_program_and_a_log_give_wires_with_their_limits():
    assert set(by_name(case("programs/program.csv").nodes, "max_resistance_ohms").values()) == {1}
    assert nets(case("programs/log-only.csv")) == nets(case("loom"))


@pytest.mark.parametrize(
    "text",
    [
        "From,To,Test\nX1-1,X2-1,Continuity\nX1-2,X2-2,CONT\nX1-1,X2-2,Isolation\n",
        "From,To,Limit\nX1-1,X2-1,<1 Ω\nX1-2,X2-2,<1 Ω\nX1-1,X2-2,OPEN\nX1-1,GND,>50 MΩ\n",
        "Continuity\nFrom,To\nX1-1,X2-1\nX1-2,X2-2\nIsolation test\nX1-1,X2-2\n",
        "From,To,Measured (Ω),Status\nX1-1,X2-1,0.2,P\nX1-2,X2-2,OL,F\nX1-1,X2-2,OL,P\n",
        "From,To,Result\nX1-1,X2-1,PASS\nX1-2,X2-2,OPEN\nX1-1,X2-2,SHORT\n",
        "//from,to,min,max,units\nname= A,,,,\nX1-1,X2-1,NA,1,Ohms\nX1-2,X2-2,0,900,mΩ\n"
        "X1-1,X2-2,10,NA,MOhms\nX1-1,X1-2,1,2,uF\n",
    ],
)
def test_what_must_be_open_is_never_a_wire(read, text):
    topology = read(program_csv=text)
    assert (nets(topology), len(topology.nodes)) == (STRAIGHT, 4)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("logs/verdicts-only.csv", "row 4: this row could be a wire or a check for shorts"),
        ("miswires/failures-only.csv", "lists failures only"),
        ("wireviz/numeric-pinlabels.yml", "'1' is ambiguous"),
        ("wireviz/prepend/lamp.yml", "row 2: .*if a library holds its anchor, load that file too"),
        ("wireviz/split/connections.yml", "if another file defines it, load that too"),
    ],
)
def test_a_design_that_could_be_misread_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        case(name)


LIBRARY = "connectors:\n  X1: &two {pincount: 2}\n  X2: *two\ncables:\n  W1: {wirecount: 2}\n"


@pytest.mark.parametrize(
    "files",
    [
        {
            "a_yml": "connections: [[X1: [1-2], W1: [1-2]]]\n",
            "b_yml": "connections: [[W1: [1-2], X2: [1-2]]]\n",
            "parts_yml": LIBRARY,
        },
        {
            "a_yml": "---\nconnectors: {X1: *two, X2: *also}\ncables: {W: {wirecount: 2}}\n"
            "connections: [[X1: [1-2], W: [1-2], X2: [1-2]]]\n",
            "more_yml": "templates: [&also {<<: *two}]\n",
            "parts_yml": LIBRARY,
        },
        {
            "a_yml": "  X2: {pincount: 2}\ncables: {W: {wirecount: 2}}\n"
            "connections: [[X1: [1-2], W: [1-2], X2: [1-2]]]\n",
            "parts_yml": "connectors:\n  X1: {pincount: 2}\n",
        },
        {
            "a_yml": 'connectors: {X1: {pinlabels: ["2", "1"]}, X2: {pincount: 2}}\n'
            'cables: {W: {wirecount: 2, color_code: T568B, wirelabels: ["2", "1"]}}\n'
            "connections: [[X1: [1-2], W: [1-2]], [W: [WHOG, OG], X2: [1-2]]]\n"
        },
    ],
    ids=["a cable over two sheets", "libraries of libraries", "an open section", "quoted labels"],
)
def test_a_wireviz_project_in_many_forms(read, files):
    assert nets(read(**files)) == STRAIGHT


def test_cables_that_share_a_librarys_connector_stay_apart(read):
    cable = "connections: [[X1: 1, W1: 1, X2: 1]]\n"
    assert nets(read(a_yml=cable, b_yml=cable, parts_yml=LIBRARY)) == [
        "a/X1-1 a/X2-1",
        "b/X1-1 b/X2-1",
    ]


def test_mated_slots_join_their_cavities_by_number(read):
    lines = (CASES / "kbl/mated.kbl").read_text().replace("Mated_cavities", "Remark")
    assert read(h_kbl=lines).parts[["kind", "node", "other"]].to_numpy().tolist() == [
        ["mate", "J2-1", "P2-1"]
    ]
