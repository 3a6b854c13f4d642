"""Readings that aren't plain continuity or insulation, and programs that have no readings."""

import datetime

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs, read_program
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write

WIRES = read_topology([CASES / "logs/wires.csv"])[0]
LOG = "From,To,Test,Min,Max,Meas,Units,Status\nJ1-3,P1-3,continuity,NA,2,0.2,ohm,PASS\n"
PLAN = """from,to,test,min_ohms,max_ohms,serial,fault,min_volts,max_volts,volts
J1-1,P1-1,continuity,,2.0,7,F3ee5a1f1,,,
J1-1,J1-2,isolation,inf,,7,,,,
J1-1,ALL,insulation,100000000.0,,7,,,,500.0
J1-2,GND,insulation,100000000.0,,7,,,,500.0
J1-3,,insulation,100000000.0,,7,,,,
J1-1,ALL,hipot,,,7,,,,1500.0
P1-2,J1-2,diode,,,7,,0.5,0.8,
"""


def rows(table, *columns):
    return [tuple(row) for row in table[list(columns)].astype(object).fillna("").to_numpy()]


@pytest.fixture
def read(tmp_path):
    def read_text(text, topology=WIRES):
        (run,) = find_runs([write(tmp_path, "log.csv", text)])
        return run.read(topology)[0]

    return read_text


@pytest.fixture
def last(read):
    def last_row(text, *columns):
        judged = judge(read(text).readings, WIRES)
        (row,) = rows(judged[judged["node"] != "J1-3"], *columns)
        return row

    return last_row


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("J1-1,ALL,hipot,NA,1,0.02,mA,PASS", ("hipot", 2e-5, 1e-3, "A", "pass")),
        ("J1-1,ALL,hipot,NA,1,5.0,mA,PASS", ("hipot", 5e-3, 1e-3, "A", "fail")),
        ("J1-1,ALL,DWV,,1 mA,20 µA,,", ("hipot", 2e-5, 1e-3, "A", "pass")),
        ("J1-1,ALL,hipot,,,0.02,mA,", ("hipot", 2e-5, "", "A", "inconclusive")),
        ("J1-1,ALL,hipot,,,,,PASS", ("hipot", "", "", "", "pass")),
        ("J1-1,ALL,hipot,,,ARC,,FAIL", ("hipot", "", "", "", "fail")),
        ("J1-1,ALL,hipot,,,,,BREAKDOWN", ("hipot", "", "", "", "fail")),
        ("J1-1,ALL,hipot,,,ARC,,PASS", ("hipot", "", "", "", "inconclusive")),
        ("J1-1,P1-1,diode,500,800,620,mV,", ("diode", 0.62, 0.8, "V", "pass")),
        ("J1-1,P1-1,diode,0.5,0.8,OL,V,", ("diode", "", 0.8, "V", "fail")),
        ("J1-1,J1-2,capacitance,NA,2,3,nF,FAIL", ("other", 3e-9, 2e-9, "F", "fail")),
        ("J1-1,P1-1,pull,20,NA,12,N,FAIL", ("other", 12, "", "N", "fail")),
        ("J1-1,P1-1,visual,,,,,PASS", ("other", "", "", "", "pass")),
    ],
)
def test_a_test_of_another_kind_is_stored(last, row, expected):
    assert last(f"{LOG}{row}\n", "kind", "value", "max_value", "unit", "result") == expected


def test_a_failed_test_of_no_pin_fails_the_run(read):
    assert read(f"{LOG},,supply,4.9,5.1,3,V,FAIL\n").says_failed
    assert not read(f"{LOG},,supply,4.9,5.1,5,V,PASS\n").says_failed


def test_a_range_is_continuity_with_both_limits(last):
    row = "J1-1,P1-1,resistance,9.5,10.5,0.001,kohm,"
    assert last(f"{LOG}{row}\n", "kind", "min_ohms", "result") == ("continuity", 9500, "fail")


@pytest.mark.parametrize(
    ("cells", "result"),
    [("0.2,ohm,PASS", "fail"), (",,PASS", "inconclusive"), ("OL,ohm,FAIL", "inconclusive")],
)
def test_continuity_between_two_nets_never_passes(last, cells, result):
    text = f"{LOG}J1-1,P1-2,continuity,NA,2 ohm,{cells}\n"
    assert last(text, "kind", "result") == ("isolation", result)


@pytest.mark.parametrize(
    ("row", "result"),
    [
        ("J1-1,GND,continuity,NA,2,0.1,ohm,PASS", "inconclusive"),
        ("J1-1,J1-2,diode,0.5,0.8,0.6,V,PASS", "fail"),
        ("J1-1,J1-2,diode,2,NA,OL,V,PASS", "pass"),
    ],
)
def test_current_where_the_design_has_no_way_for_it_never_passes(last, row, result):
    assert last(f"{LOG}{row}\n", "result") == (result,)


@pytest.mark.parametrize(
    ("text", "volts"),
    [
        ("Test voltage: 0.5 kV\nnode,insulation (Mohm)\nJ1-1,900\n", 500),
        ("Insulation voltage (V): 250\nnode,insulation (Mohm)\nJ1-1,900\n", 250),
        ("Hipot voltage: 1500 V\nnode,insulation (Mohm)\nJ1-1,900\n", ""),
        ("Min insulation: 200 MΩ at 500 V\nnode,insulation (Mohm)\nJ1-1,900\n", 500),
        ("node,IR @500VDC (Mohm)\nJ1-1,900\n", 500),
        ("Volts: 500\nnode,insulation (Mohm),Volts\nJ1-1,900,5\n", 5),
        ("Volts: 500\nnode,insulation (Mohm)\nJ1-3,900\nVolts: 50\nJ1-1,900\n", 50),
    ],
)
def test_the_test_voltage(last, text, volts):
    assert last(text, "volts") == (volts,)


def test_a_pin_named_gnd_is_a_pin_but_insulation_is_from_the_structure(read, tmp_path):
    wires = write(tmp_path, "wires.csv", "From,To\nJ1-1,GND\nJ1-2,P1-2\n")
    text = "From,To,Test,Meas\nJ1-1,GND,continuity,0.1 ohm\nJ1-2,GND,insulation,900 Mohm\n"
    readings = read(text, read_topology([wires])[0]).readings
    assert rows(readings, "node", "other", "against") == [
        ("GND-1", "J1-1", ""),
        ("J1-2", "", "ground"),
    ]


def test_our_own_program_is_read_with_or_without_readings(read, tmp_path):
    program = read_program(write(tmp_path, "plan.csv", PLAN), WIRES)
    what = "node", "other", "kind", "against", "volts", "min_ohms", "max_ohms", "max_value"
    assert sorted(rows(program, *what)) == [
        ("J1-1", "", "hipot", "all", 1500, "", "", ""),
        ("J1-1", "", "insulation", "all", 500, 1e8, "", ""),
        ("J1-1", "J1-2", "isolation", "", "", float("inf"), "", ""),
        ("J1-1", "P1-1", "continuity", "", "", "", 2, ""),
        ("J1-2", "", "insulation", "ground", 500, 1e8, "", ""),
        ("J1-3", "", "insulation", "", "", 1e8, "", ""),
        ("P1-2", "J1-2", "diode", "", "", "", "", 0.8),
    ]
    for header in ("measured", "resistance", "reading (ohm)"):
        cells = [header, "0.2", "OL", "5e9", "5e9", "5 Gohm", "PASS", "0.62"]
        log = "".join(f"{row},{cell}\n" for row, cell in zip(PLAN.split(), cells, strict=True))
        readings = read(log).readings
        assert set(judge(readings, WIRES)["result"]) == {"pass"}
        assert rows(readings, *what) == rows(program, *what)
        assert read_program(tmp_path / "log.csv", WIRES).equals(program.assign(program="log"))


def test_a_list_of_failures_is_no_program():
    with pytest.raises(InputError, match="lists failures only"):
        read_program(CASES / "logs/two-errors-on-a-line.txt", WIRES)


@pytest.mark.parametrize(
    ("text", "serials"),
    [
        (f"Serial: 7\nDate: 2026-03-04\n{LOG}J1-1,P1-1,a,b,c,d,e,f,g,h\n", ("7",)),
        (f"Serial: 7\nDate: 2026-03-04\n{LOG}J9-1,P1-1,,,2,0.2,ohm,PASS\n", ("7",)),
        ("Serial,Date,Foo,Bar\n7,2026-03-04,a,b\n8,2026-03-04,a,b\n", ("7", "8")),
    ],
)
def test_a_log_that_cannot_be_read_still_names_its_serials(read, text, serials):
    with pytest.raises(InputError) as raised:
        read(text)
    assert raised.value.serials == serials
    assert raised.value.headers[0] == ("7", datetime.date(2026, 3, 4), None)


def test_a_run_keeps_its_fingerprint_when_its_log_grows(tmp_path):
    def fingerprints(text):
        return [run.fingerprint for run in find_runs([write(tmp_path, "log.csv", text)])]

    one, two = (f"Serial: {serial}\n{LOG}" for serial in (7, 8))
    assert fingerprints(one + two)[0] == fingerprints(one)[0] != fingerprints(one + two)[1]
    assert fingerprints(one.replace("0.2", "0.3")) != fingerprints(one)


def test_a_programs_named_steps_read_nothing(tmp_path):
    text = "from,to,max,units\nAskSerial\nJ1-1,P1-1,1,ohm\n"
    assert read_program(write(tmp_path, "program.csv", text), WIRES)["node"].tolist() == ["J1-1"]
