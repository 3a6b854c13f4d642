"""Topologies in tables: our own three, wire lists and hook-ups."""

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import InputError
from tests.ingestion.files import write, write_workbook
from tests.ingestion.wiring.topologies import by_name, nets

OWN = {
    "equipment": "equipment,parent,type\nHOST,,controller\nZ1,HOST,zif\n",
    "plugs": "plug,type,x (mm),y (mm),z (mm)\nP1,D38999,1500,0,-250\nP2,D38999,,,\n",
    "nodes": "node,plug,pin,equipment,wire\nN1,P1,A,Z1,W1\nN2,P1,a,Z1,\nN3,P2,01,,W1\n",
}
WIRES = "From,To\nJ1-12,P3.A\nX5:7,J1-002\n"
NETS = ["J1-12 P3-A", "J1-2 X5-7"]


@pytest.fixture
def read(tmp_path):
    def read_folder(options=None, **texts):
        for name, text in texts.items():
            write(tmp_path, f"{name}.csv", text)
        return read_topology([tmp_path], options or ReadOptions())

    return read_folder


def test_our_own_tables_in_a_folder_or_a_workbook(read, tmp_path):
    topology, report = read(**OWN)
    assert by_name(topology.equipment, "parent") == {"Z1": "HOST"}
    assert by_name(topology.plugs, "x") == {"P1": 1.5}
    assert by_name(topology.nodes, "pin") == {"N1": "A", "N2": "a", "N3": "1"}
    assert nets(topology) == ["N1 N3"]
    assert report.warnings() == [
        "Tester faults can't be located for pins with no tester connector: N3."
    ]
    sheets = {name: [line.split(",") for line in text.splitlines()] for name, text in OWN.items()}
    workbook = write_workbook(tmp_path / "aircraft.xlsx", sheets)
    assert read_topology([workbook])[0].digest() == topology.digest()


@pytest.mark.parametrize(
    ("name", "row", "message"),
    [
        ("equipment", "A,B,hub\nB,A,hub", "row 5, column 'parent'.*cycle: A, B, A"),
        ("equipment", "A,B,hub", "row 4, column 'parent'.*'B' isn't listed"),
        ("plugs", "P1,other,0,0,0", "row 4, column 'plug'.*listed differently in row 2"),
        ("plugs", "P3,D38999,far,0,0", r"row 4, column 'x \(mm\)'.*isn't a position"),
        ("nodes", "N4,P9,1,Z1,", "row 5, column 'plug': plug 'P9' isn't in"),
        ("nodes", "N4,P2,2,Z9,", "row 5, column 'equipment': equipment 'Z9' isn't in"),
        ("nodes", "N1,P2,2,Z1,", "row 5, column 'node'.*on another pin in row 2"),
        ("nodes", "N4,P2,1,Z1,", "row 5, column 'pin'.*already node 'N3'"),
    ],
)
def test_our_own_tables_must_agree(read, name, row, message):
    with pytest.raises(InputError, match=rf"{name}\.csv, {message}"):
        read(**OWN | {name: f"{OWN[name]}{row}\n"})


@pytest.mark.parametrize(
    "text",
    [
        WIRES,
        "Wire list, rev C\n\nSOURCE;Gauge;DESTINATION\nP3 pin A;22;J1(12)\nJ1 - 2;22;X5/7\n",
        WIRES + "j1-12,P3-A\nNotes: all wires are twisted\n",
        *(
            f"{header}\nJ1,12,P3,A\nX5,7,J1,002\n"
            for header in (
                "From Connector,From Pin,To Connector,To Pin",
                "From,Pin,To,Pin",
                "Conn A,Cavity A,Conn B,Cavity B",
                "Connector,Pin,Connector,Pin",
                "From,,To,\nConnector,Pin,Connector,Pin",
                "From Device,From Terminal,To Device,To Terminal",
                "From Connector,From Connector Pin,To Connector,To Connector Pin",
            )
        ),
        "From Plug,From Pin,To Plug,To Pin\nJ1,J1-12,P3,P3-A\nX5,７,J1,2.0\n",
    ],
)
def test_a_wire_list_in_many_forms(read, text):
    assert nets(read(wires=text)[0]) == NETS


def test_unusual_headers_are_mapped(read):
    text = WIRES.replace("From,To", "Hier,Dort")
    with pytest.raises(InputError, match="--column from=HEADER"):
        read(wires=text)
    assert nets(read(ReadOptions({"from": "Hier", "to": "Dort"}), wires=text)[0]) == NETS


def test_splices_loose_ends_and_several_wires_on_a_pin(read):
    rows = "J1,1,SP1,\nSP1,-,J2,1\nJ1,1,J2,2\nJ1,2,NC,-\nJ1,3,GND4,n/a\n"
    topology, report = read(wires=f"From,Pin,To,Pin\n{rows}")
    assert nets(topology) == ["GND4-1 J1-3", "J1-1 J2-2", "J1-1 SP1-1", "J1-2", "J2-1 SP1-1"]
    assert by_name(topology.plugs, "type") == {"SP1": "splice"}
    assert (report.total("two-ended connections"), report.total("one-ended connections")) == (4, 1)


def test_devices_keep_their_plugs_of_one_name_apart(read, tmp_path):
    header = "From Device,From Connector,From Pin,To Device,To Connector,To Pin"
    topology, _ = read(wires=f"{header}\nA1,J1,1,A2,J1,1\nA1,J1,2,A2,J7,1\n")
    assert nets(topology) == ["A1-J1-1 A2-J1-1", "A1-J1-2 J7-1"]
    run = write(tmp_path, "run.txt", f"{header},Ohms\nA2,J7,1,A1,J1,2,0.3\n")
    readings = find_runs([run])[0].read(topology)[0].readings
    assert readings[["node", "other"]].to_numpy().tolist() == [["A1-J1-2", "J7-1"]]


def test_a_pin_gets_the_strictest_limit_of_its_wires(read):
    topology, _ = read(wires="From,To,Max resistance (mΩ)\nA-1,B-1,500\nA-1,B-2,800\nA-2,B-3,\n")
    assert by_name(topology.nodes, "max_resistance_ohms") == {"A-1": 0.5, "B-1": 0.5, "B-2": 0.8}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("J1,X5-1", "the pin of 'J1' is missing"),
        ("J1-,X5-1", "the pin of 'J1-' is missing"),
        ('"J1-1, J1-3",X5-1', "names several pins"),
        ("J1-1..4,X5-1", "names several pins"),
        ("#REF!,X5-1", "a spreadsheet's error"),
        ("ditto,X5-1", "stands for the cell above"),
        ("X5-1,X5-01", "starts and ends at X5-1"),
    ],
)
def test_an_unclear_wire_is_refused(read, row, message):
    with pytest.raises(InputError, match=f"wires.csv, row 4, column '(From|To)': .*{message}"):
        read(wires=f"{WIRES}{row}\n")


def test_a_hook_up_by_plug_and_by_pin(read):
    assert "tester faults can't be located" in read(wires=WIRES)[1].warnings()[0]
    topology, report = read(leads="Tester connector,Plug,Pin\nZ1,J1,\nZ2,J1,002\nZ2,P3,\nZ3,X5,7\n")
    served = {"J1-12": "Z1", "J1-2": "Z2", "P3-A": "Z2", "X5-7": "Z3"}
    assert by_name(topology.nodes, "equipment") == served
    assert report.warnings() == []


@pytest.mark.parametrize(
    ("rows", "message"),
    [("Z1,J1\nZ2,J1", "row 3.*already on 'Z1' in row 2"), ("Z1,J9", "row 2.*no plug 'J9'")],
)
def test_an_unclear_hook_up_is_refused(read, rows, message):
    with pytest.raises(InputError, match=message):
        read(wires=WIRES, hookup=f"ZIF,Plug\n{rows}\n")


def test_a_connector_beside_a_plug_in_a_hook_up_is_the_testers(read):
    topology, _ = read(wires=WIRES, hook_up_b="connector,plug,pin\nZ1,J1,12\n")
    assert by_name(topology.nodes, "equipment") == {"J1-12": "Z1"}


def test_a_hook_up_with_an_unknown_header_asks_for_its_plugs(read):
    with pytest.raises(InputError, match="--column plug=HEADER"):
        read(wires=WIRES, leads="Tester connector,Serves\nZ1,J1\n")


def test_a_hook_up_is_never_taken_for_a_wire_list(read):
    with pytest.raises(InputError, match="named as a hook-up"):
        read(wires=WIRES, hookup="From,To\nZ1-1,J1-12\n")


def test_a_log_is_never_taken_for_a_wire_list(read):
    log = "FROM_TP,TO_TP,MIN,MEAS,STATUS\nJ1-12,X5-7,OPEN,OL,P\n"
    with pytest.raises(InputError, match="holds no wiring"):
        read(log=log)
    topology, report = read(wires=WIRES)
    assert nets(topology) == NETS
    assert "holds a test run's readings" in report.warnings()[0]
