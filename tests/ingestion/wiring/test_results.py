import datetime

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs, run_files, run_name
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import FaultgraphError, InputError
from tests.ingestion.files import write, write_workbook

NODES = "node,plug,pin,wire\nN1,P10,A,W1\nN2,P10,a,W2\nN3,P11,3,W1\nN4,P11,4,W2\n"
LOG = "FROM_TP,TO_TP,MIN,MAX,MEAS,UNITS,STATUS\n"
GOOD_WIRE = "P10-A,P11-3,NA,1,0.26,Ohms,P\n"


@pytest.fixture(scope="module")
def topology(tmp_path_factory):
    return read_topology([write(tmp_path_factory.mktemp("aircraft"), "nodes.csv", NODES)])[0]


@pytest.fixture
def read(tmp_path, topology):
    def read_text(*texts, **options):
        paths = [write(tmp_path, f"run{n}.csv", text) for n, text in enumerate(texts, 1)]
        (run,) = find_runs(paths, ReadOptions(**options))
        return run.read(topology)

    return read_text


@pytest.fixture
def judged(read, topology):
    def judge_text(text, *columns, **options):
        readings = judge(read(text, **options)[0].readings, topology)
        return list(
            readings[list(columns)].astype(object).fillna("").itertuples(index=False, name=None)
        )

    return judge_text


def test_a_run_by_node(read, judged):
    text = """
        node,resistance (ohm),insulation (Mohm),retest,label
        N1,0.225,>5000,,Success
        N2,OL,12.5,FAIL,damaged wire
        N3,,>10,,
    """
    assert judged(text, "node", "kind", "qualifier", "ohms", "retest", "result") == [
        ("N1", "continuity", "=", 0.225, "", "pass"),
        ("N1", "insulation", ">", 5e9, "", "pass"),
        ("N2", "continuity", "open", "", "fail", "fail"),
        ("N2", "insulation", "=", 12.5e6, "fail", "fail"),
        ("N3", "continuity", "blank", "", "", "inconclusive"),
        ("N3", "insulation", ">", 1e7, "", "inconclusive"),
    ]
    assert read(text)[0].labels.to_numpy().tolist() == [["N1", "Success"], ["N2", "Fault4"]]


def test_a_testers_log(read, judged):
    rows = "P10-A,P11-4,OPEN,NA,9.9E+37,Ohms,P\nP11-003,P10-a,OPEN,NA,0.4,Ohms,F\n"
    text = f"Sequence: H-204\nDUT SN: 0017\nDate: 14.03.2026\n\n{LOG}{GOOD_WIRE}{rows}"
    assert judged(text, "node", "other", "kind", "max_ohms", "result") == [
        ("N1", "N3", "continuity", 1, "pass"),
        ("N1", "N4", "isolation", "", "pass"),
        ("N2", "N3", "isolation", "", "fail"),
    ]
    results, report = read(text)
    assert (results.serial, results.date) == ("0017", datetime.date(2026, 3, 14))
    assert results.header["Sequence"] == "H-204"
    assert "  'MEAS' is read as value, in Ω" in report.lines()
    assert report.warnings() == []


@pytest.mark.parametrize(
    "text",
    [
        "Connector,Pin,Ohms\nP11,003,0.35\n",
        "Pin,R [mΩ]\nP11.3,350\n",
        "Test point;Reading;Unit\nP11:3;0,00035;kOhm\n",
        "Resistance unit: mΩ\nnode,resistance\nN3,350\n",
        "Unit: left wing\nnode,resistance\nN3,0.35\n",
        "Insulation is in Mohm\nnode,resistance\nN3,0.35\n",
        "node,resistance (kohm)\nN3,350 mΩ\n",
        "node,resistance\nN3,0.35\nN3,350 mΩ\n",
        "node,resistance\nN3,0.35\n\nSummary\n1 passed, 0 failed\n*** TEST PASSED ***\n",
        "Reading no,node,resistance,Length (m),Measured at\n1,N3,0.35,2.5,2026-03-14 12:00\n",
        "Test point   Reading\nP11-3        350 mΩ\n",
    ],
)
def test_one_reading_in_many_forms(read, text):
    assert read(text)[0].digest() == read("node,resistance\nN3,0.35\n")[0].digest()


@pytest.mark.parametrize(
    "text",
    [
        "NODE,RESISTANCE (OHM),INSULATION (MOHM)\nN1,1.2,500\n",
        "node,resistance,unit,insulation,unit\nN1,1200,mΩ,0.5,GΩ\n",
        "node,resistance,insulation,unit\nN1,1.2,500,MΩ\n",
        "node,Continuity (Ω),IR @500V (MΩ)\nN1,1.2,500\n",
        "node,test,value,unit\nN1,CONT,1.2,Ω\nN1,Insulation resistance,500,MΩ\n",
        "Continuity test\nnode,value\nN1,1.2 Ω\n\n--- Insulation test ---\nN1,500 MΩ\n",
    ],
)
def test_continuity_and_insulation_in_many_forms(judged, text):
    assert judged(text, "kind", "ohms") == [("continuity", 1.2), ("insulation", 5e8)]


@pytest.mark.parametrize(
    ("cell", "qualifier", "ohms"),
    [
        ("----", "open", ""),
        (">10 MΩ", ">", 1e7),
        ("<0.1", "<", 0.1),
        ('"1,2 kOhm"', "=", 1200),
        ("350 mΩ", "=", 0.35),
        ("2 GΩ", "=", 2e9),
    ],
)
def test_values_as_meters_and_people_write_them(judged, cell, qualifier, ohms):
    assert judged(f"node,resistance\nN1,{cell}\n", "qualifier", "ohms") == [(qualifier, ohms)]


@pytest.mark.parametrize(
    ("row", "kind", "result"),
    [
        ("P10-A,P11-3,NA,0.1,0.26,Ohms,P", "continuity", "fail"),
        ("P10-A,P11-3,NA,350,0.35 Ω,mOhms,", "continuity", "pass"),
        ("P10-A,P11-3,NA,1,0.26,Ohms,ERROR", "continuity", "inconclusive"),
        ("P10-A,P11-3,NA,1,,Ohms,F", "continuity", "fail"),
        ("P10-A,GND,100,NA,99,MOhms,", "insulation", "fail"),
        ("P10-A,P11-3,100,NA,101,MOhms,P", "insulation", "pass"),
        ("P10-A,P11-4,10,NA,0.3,MOhms,F", "isolation", "fail"),
        ("P10-A,P11-4,OPEN,NA,SHORT,Ohms,F", "isolation", "fail"),
        ("P10-A,P11-4,OPEN,NA,0.3,Ohms,P", "isolation", "fail"),
        ("P10-A,P11-4,OPEN,NA,>10,MOhms,P", "isolation", "pass"),
        ("P10-A,P11-4,OPEN,NA,>10,MOhms,", "isolation", "inconclusive"),
        ("P10-A,P11-4,OPEN,NA,5,GOhms,P", "isolation", "pass"),
        ("P10-A,P11-4,OPEN,NA,----,Ohms,", "isolation", "inconclusive"),
    ],
)
def test_a_logs_row_is_judged_by_its_own_limits(judged, row, kind, result):
    assert judged(f"{LOG}{row}\n", "kind", "result") == [(kind, result)]


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("Status", "F"),
        ("Status", "** FAIL - intermittent **"),
        ("Result", "NOK"),
        ("Pass?", "no"),
        ("Failed", "1"),
        ("Status,Result", "OK,FAIL"),
        ("Flex test state", "F"),
        ("Remark", "failed"),
    ],
)
def test_a_row_that_the_tester_failed_never_passes(judged, headers, cells):
    assert judged(f"node,resistance,{headers}\nN1,0.2,{cells}\n", "result") == [("fail",)]


def test_limits_above_the_header_hold_for_every_row(judged):
    limits = "Max resistance: 1 Ω\nInsulation limit: 200 MΩ at 500 V\n"
    text = f"{limits}node,resistance,insulation (MΩ)\nN1,1.5,150\n"
    assert judged(text, "min_ohms", "max_ohms", "result") == [("", 1, "fail"), (2e8, "", "fail")]


def test_naming_the_status_column_silences_the_others(judged):
    text = "node,resistance,Last result,Now\nN1,0.2,FAIL,PASS\n"
    assert judged(text, "result", columns={"status": "Now"}) == [("pass",)]
    other_file = text.replace("Now", "Status")
    assert judged(other_file, "result", columns={"status": "Now"}) == [("fail",)]
    remembered = {"columns": {"status": "Now"}, "remembered": frozenset(["status"])}
    assert judged(text, "result", **remembered) == [("fail",)]
    assert judged(text, "result", columns={"ignore": "Last result"}) == [("pass",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,resistance\nN9,1\n", "row 2, column 'node': the topology has no node 'N9'"),
        ("plug,pin,resistance\nP11,A,1\n", "row 2, column 'pin': plug 'P11' has no pin 'A'"),
        ("node,plug,pin,resistance\nN1,P11,3,1\n", "row 2, column 'node'.*another plug or pin"),
        ("node,resistance\nN1,1\nN2,x\n", "row 3, column 'resistance': 'x' isn't a resistance"),
        ("node,resistance\nN1,-999\n", "row 2, column 'resistance'.*negative"),
        ("node,resistance\nN1,1\nN1,OL\n", "row 3, column 'resistance'.*given twice.*row 2"),
        (LOG + GOOD_WIRE + "P11-3,P10-A,NA,1,0.26,Ohms,F\n", "row 3.*twice, with another status"),
        (LOG + GOOD_WIRE + "P10-a,P11-4,NA,1,0.2", "row 3: the file ends in the middle"),
        (LOG + GOOD_WIRE.replace(",P\n", ",X\n"), "row 2, column 'STATUS'.*isn't a status"),
        (LOG + GOOD_WIRE + "Error: P10-a shorted to P11-3\n", "row 3.*report on N2 in words"),
        (f"SN: 17\n{LOG}{GOOD_WIRE}Serial: 18\n", "row 4.*both serial '17' and serial '18'"),
        ("node,value (Mohm)\nN1,0\n", "row 2.*its kind is unclear"),
        ("node,resistance\nN1,1\nnode,insulation\n", "row 3.*another header starts here"),
        ("node,resistance,label\nN1,1,Fault9\n", "row 2, column 'label'.*isn't a label"),
        ("node,resistance,IR 1min (Mohm)\nN1,1,5\n", "looks like readings"),
        ("node,resistance,resistance when flexed\nN1,1,OL\n", "looks like readings"),
        ("node,resistance,Max R allowed\nN1,1.5,1\n", "looks like limits"),
        ("node,resistance\n", "no readings"),
    ],
)
def test_a_run_that_could_be_misread_is_refused(read, text, message):
    with pytest.raises(InputError, match=rf"run1\.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "name", "unit", "ohms"),
    [
        ("node,insulation\nN1,500\n", "insulation", "Mohm", 5e8),
        ("node,value\nN1,500\n", "resistance", "mohm", 0.5),
        ("node,resistance (k?)\nN1,1.5\n", "resistance", "kohm", 1500),
        ("node,resistance\nN1,5 MOHM\n", "resistance", "Mohm", 5e6),
        ("All values in kohm\nnode,resistance\nN1,1.5\n", "resistance", "kohm", 1500),
        ("node,resistance,scale\nN1,1.5,kohm\n", "resistance", "kohm", 1500),
    ],
)
def test_an_unknown_unit_is_asked_for_by_name(judged, text, name, unit, ohms):
    with pytest.raises(InputError, match=f"--unit {name}="):
        judged(text)
    assert judged(text, "ohms", units={name: unit}) == [(ohms,)]


def test_a_unit_in_the_file_outranks_the_option(judged):
    text = "node,resistance (kohm)\nN1,1.5\n"
    assert judged(text, "ohms", units={"resistance": "ohm"}) == [(1500,)]


def test_unusual_headers_are_mapped(judged):
    text = "SN: 17\nMesspunkt,Istwert (Ohm)\nN1,5\n"
    with pytest.raises(InputError, match="--column node=HEADER"):
        judged(text)
    columns = {"node": "messpunkt", "resistance": "Istwert"}
    assert judged(text, "node", "result", columns=columns) == [("N1", "fail")]


@pytest.mark.parametrize("options", [{"columns": {"pinn": "P"}}, {"units": {"value": "MOHM"}}])
def test_a_mistyped_option_is_refused(options):
    with pytest.raises(FaultgraphError, match=r"pinn|MOHM"):
        ReadOptions(**options)


def test_a_retest_value_is_judged_but_clears_nothing(judged):
    text = "node,resistance,retest\nN1,5,0.3\nN2,5,OL\n"
    assert judged(text, "retest", "result") == [("pass", "fail"), ("fail", "fail")]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (f"{LOG}{GOOD_WIRE}\nResult: FAIL\n", "says that the test failed, yet no reading"),
        (f"{LOG}{GOOD_WIRE}** TEST FAILED **\n", "says that the test failed, yet no reading"),
        (f"Date: 01/02/2026\n{LOG}{GOOD_WIRE}", "could have its day or its month first"),
        ("node,resistance,insulation\nN1,1,\n", "'insulation' is empty"),
        ("node,resistance,Nominal (ohm)\nN1,1,0.9\n", "'Nominal (ohm)' aren't used"),
    ],
)
def test_what_is_left_out_is_said(read, text, warning):
    results, report = read(text)
    assert len(results.readings) == 1
    assert warning in "\n".join(report.warnings())


def test_a_run_may_come_in_several_files_or_sheets(read, tmp_path, topology):
    whole = read("node,resistance,insulation (Mohm)\nN1,1.5,500\n")[0].digest()
    files = read("node,resistance\nN1,1.5\n", "node,insulation (Mohm)\nN1,500\n")[0]
    sheets = {"R": [["node", "resistance"], ["N1", 1.5]], "IR": [["node", "IR (MΩ)"], ["N1", 500]]}
    workbook = find_runs([write_workbook(tmp_path / "run.xlsx", sheets)])[0].read(topology)[0]
    assert files.digest() == workbook.digest() == whole


def test_a_folder_of_runs(tmp_path):
    with pytest.raises(InputError, match="holds no test runs"):
        run_files(tmp_path)
    for name in ("b.log", "a.csv.gz", "photo.jpg"):
        (tmp_path / name).touch()
    assert [run_name(path) for path in run_files(tmp_path)] == ["a", "b"]
