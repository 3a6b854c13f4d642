"""Logs as a real line saves them: by step, with operated parts, spare pins, options and facts."""

import datetime
from itertools import combinations, product

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.facts import calibration_due, other_aircraft
from faultgraph_ingestion.wiring.logs.runs import find_runs, read_program
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.design.builds import as_operated, for_serial
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_schema.errors import InputError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import READINGS
from tests.ingestion.files import CASES, write

FILES = CASES / "files"
WIRES = "Wire,From,To\nW1,J1-1,P1-1\nW2,J1-2,P1-2\n"
LOG = "From,To,Test,Meas,Units\n"


@pytest.fixture
def design(tmp_path):
    def load(*texts):
        paths = [write(tmp_path, f"design{n}.csv", text) for n, text in enumerate(texts)]
        return read_topology(paths)[0]

    return load


@pytest.fixture
def read(tmp_path):
    def read_log(topology, text, **options):
        (run,) = find_runs([write(tmp_path, "log.txt", text)], ReadOptions(**options))
        return run.read(topology)

    return read_log


def outcomes(results, *more):
    rows = results.judged[["node", "other", "kind", "result", *more]]
    return [" ".join(map(str, row)).replace(" nan", "") for row in rows.to_numpy()]


def of_file(design, log, **columns):
    topology = read_topology([FILES / design])[0]
    runs = find_runs([FILES / log], ReadOptions(columns))
    return [outcomes(run.read(topology)[0]) for run in runs]


SOUND = ["J1-1 P1-1 continuity pass", "J1-1 P1-2 isolation pass", "J1-2 P1-2 continuity pass"]
SHORTED = [SOUND[0], "J1-1 P1-2 isolation fail", SOUND[2]]


def test_a_step_stands_for_its_pins_kind_and_limits():
    runs = of_file("named-steps-program.csv", "named-steps-log.csv", step="Check")
    assert runs == [SOUND, SHORTED]


def test_a_lines_log_of_steps_has_serials_retests_and_the_air(tmp_path):
    log = """
        Timestamp, Serial, Test, Resistance, Temperature, Humidity
        2026-03-04 09:00:01.25, 7, core, 50.1, 21.5, 40.5
        2026-03-04 09:00:02.25, 7, Screen, 19.9, 21.6, 40.5
        2026-03-04 09:00:03.25, 7, core-screen, 35.0, 21.9, 40.5
        2026-03-04 09:01:01.25, 8, core, 61.0, 22.0, 41.5
        2026-03-04 09:05:01.25, 7, core, 50.2, 22.0, 41.5
        2026-03-04 09:05:02.25, 7, screen, 20.0, 22.0, 41.5
        2026-03-04 09:05:03.25, 7, core-screen, inf, 22.0, 41.5
    """
    topology = read_topology([FILES / "named-steps-program.csv"])[0]
    runs = [run.read(topology)[0] for run in find_runs([write(tmp_path, "line.csv", log)])]
    assert [(run.serial, str(run.time), outcomes(run)) for run in runs] == [
        ("7", "09:00:01", SHORTED),
        ("8", "09:01:01", ["J1-1 P1-1 continuity fail"]),
        ("7", "09:05:01", SOUND),
    ]
    assert runs[0].facts.items() >= {"Temperature": "21.6", "Humidity": "40.5"}.items()


def test_the_steps_in_one_column_share_its_unit(read):
    topology = read_topology([FILES / "named-steps-program.csv"])[0]
    log = "Step,Value\ncore-screen,35\n"
    with pytest.raises(InputError, match="--unit value=ohm"):
        read(topology, log, units={"insulation": "Mohm"})
    named_otherwise = "Measurement,Resistance\ncore-screen,35\n"
    for text in (log, named_otherwise):
        assert outcomes(read(topology, text, units={"resistance": "ohm"})[0]) == [SHORTED[1]]


def test_a_serial_that_was_saved_as_a_number_is_the_same_airframe(tmp_path):
    log = write(tmp_path, "log.csv", "Serial,Step,Resistance\n17.0,core,50\n18.0,core,50\n")
    assert [run.header.serial for run in find_runs([log])] == ["17", "18"]


def test_steps_of_every_kind_may_come_from_a_program_given_with_the_log(design, tmp_path):
    program = """
        Step,From,To,Test,Min,Max,Units,Volts
        1,J1-1,P1-1,continuity,,500,milliohm,
        2,J1-1,GND,insulation,200,,Mohm,500
        3,J1-1,ALL,hipot,,2,mA,1500
    """
    topology = design(WIRES)
    steps = read_program(write(tmp_path, "program.csv", program), topology)
    log = "Step;Value;Unit;Max\n01;0,4;ohm;0,3\n02;150;Mohm;\n03;2,5;mA;\n"
    (run,) = find_runs([write(tmp_path, "log.csv", log)])
    assert outcomes(run.read(topology, steps)[0], "volts") == [
        "J1-1 P1-1 continuity fail",
        "J1-1 hipot fail 1500.0",
        "J1-1 insulation fail 500.0",
    ]


@pytest.mark.parametrize(
    ("program", "log", "message"),
    [
        (WIRES, "Step,Resistance\ncore,1\n", "no program that has a column 'Step'"),
        (WIRES, "Check,Resistance\ncore,1\n", "step=HEADER"),
        ("Step,From,To\ncore,J1-1,P1-1\n", "Step,Resistance\nsheath,1\n", "no step.*has: core"),
        ("Step,From,To\na,J1-1,P1-1\na,J1-2,P1-2\n", "Step,Resistance\na,1\n", "several steps"),
        ("Step,From,To\na,J1-1,P1-1\n", "Step,Test,Resistance\na,isolation,1\n", "another kind"),
    ],
)
def test_a_step_that_stands_for_nothing_clear_is_refused(design, read, program, log, message):
    with pytest.raises(InputError, match=message):
        read(design(program), log)


@pytest.mark.parametrize("log", ["range-log-open-passes.csv", "two-test-columns.csv"])
def test_a_design_of_ranges_knows_which_pins_are_apart(log):
    assert of_file("range-program.csv", log) == [SOUND]


def test_continuity_between_two_ranges_is_a_short(read):
    topology = read_topology([FILES / "range-program.csv"])[0]
    results, _ = read(topology, f"{LOG}J1-1,J1-2,continuity,0.2,ohm\n")
    assert outcomes(results) == ["J1-1 J1-2 isolation fail"]


@pytest.mark.parametrize(
    ("log", "failed"),
    [
        ("cirris-two-line-open.txt", ["J1-2 P1-2 continuity fail"]),
        ("cirris-wires-missing.txt", ["J1-1 J1-3 isolation fail", "J1-2 P1-2 continuity fail"]),
    ],
)
def test_other_wordings_of_an_error_list(log, failed):
    [rows] = of_file("three-wires.csv", log)
    assert [row for row in rows if row.endswith("fail")] == failed


SWITCHED = (
    "From,To\nJ1-1,CB1-1\nCB1-2,P1-1\nJ1-2,K1-C\nK1-NC,P1-2\nK1-NO,P1-3\n",
    "Part,Kind,From,To\nCB1,breaker,,\nK1,closed contact,K1-C,K1-NC\nK1,open contact,K1-C,K1-NO\n",
)


def test_a_row_is_judged_in_the_circuit_that_its_operated_parts_make(design, read):
    log = """
        From,To,Operated,Resistance (ohm),Result
        J1-1,P1-1,,0.2,pass
        J1-1,P1-1,cb1 pulled,OPEN,pass
        J1-2,P1-3,K1 + CB1,0.2,pass
        J1-2,P1-2,K1,0.2,pass
    """
    assert outcomes(read(design(*SWITCHED), log)[0], "operated") == [
        "J1-1 P1-1 continuity pass",
        "J1-1 P1-1 isolation pass CB1",
        "J1-2 P1-2 isolation fail K1",
        "J1-2 P1-3 continuity pass CB1, K1",
    ]
    with pytest.raises(InputError, match=r"row 3.*'cb9' is no breaker.*CB1, K1"):
        read(design(*SWITCHED), log.replace("cb1", "CB9"))


def test_rows_that_share_a_circuit_get_the_limits_of_their_own(design):
    topology = design(*SWITCHED)
    pairs = combinations(["J1-1", "J1-2", "P1-1", "P1-2", "P1-3"], 2)
    rows = [
        {"node": node, "other": other, "kind": kind}
        for (node, other), kind in product(pairs, ["continuity", "isolation"])
    ]
    for operated in ("CB1", "K1", "CB1, K1"):
        alone = with_limits(table(READINGS, rows), as_operated(topology, operated))
        together = with_limits(table(READINGS, rows).assign(operated=operated), topology)
        assert together.drop(columns="operated").equals(alone.drop(columns="operated"))


def test_an_operated_row_of_a_program_is_no_wire(design):
    topology = design(
        *SWITCHED, "From,To,Test,Operated\nJ1-1,P1-1,continuity,\nJ1-2,P1-3,continuity,K1\n"
    )
    assert topology.wires["wire"].nunique() == 5
    assert topology.program["operated"].dropna().tolist() == ["K1"]


@pytest.mark.parametrize(
    ("wire", "ohms", "lead", "result"),
    [
        ("22,2", -0.5, 0, "inconclusive"),
        ("22,2", -0.02, 0, "pass"),
        ("24,30", 0, 0, "inconclusive"),
        ("24,30", 2.0, 0, "pass"),
        ("8,0.5", 0.002, 0.9, "inconclusive"),
        ("8,0.5", 1.78, 0.9, "pass"),
    ],
)
def test_a_reading_that_no_wire_can_give_shows_nothing(design, read, wire, ohms, lead, result):
    topology = design(
        f"From,To,AWG,Length (m)\nJ1-1,P1-1,{wire}\n",
        f"Tester connector,Plug,Lead resistance (ohm)\nZ1,J1,{lead}\nZ2,P1,{lead}\n",
    )
    results, report = read(topology, f"{LOG}J1-1,P1-1,continuity,{ohms},ohm\n")
    assert results.judged["result"].item() == result
    assert ("less than its wire can" in str(report.warnings())) == (result != "pass")


@pytest.mark.parametrize(
    ("row", "kept"),
    [
        ("J1-9,GND,insulation,2000,Mohm", "J1-9 insulation pass"),
        ("J1-9,P1-9,isolation,2000,Mohm", "J1-9 P1-9 isolation pass"),
        ("J1-9,GND,insulation,1,Mohm", "J1-9 insulation fail"),
        ("J1-9,J1-2,isolation,0.2,ohm", "J1-2 J1-9 isolation fail"),
    ],
)
def test_a_test_of_a_spare_pin_is_kept(design, read, row, kept):
    results, report = read(design(WIRES), f"{LOG}J1-1,P1-1,continuity,0.2,ohm\n{row}\n")
    assert outcomes(results) == [SOUND[0], kept]
    assert "No wire of the design reaches" in str(report.warnings())


def test_a_spare_pins_row_may_leave_its_continuity_blank(design, read):
    log = "node,resistance (ohm),insulation (Mohm)\nJ1-1,0.2,2000\nJ1-9,,2000\n"
    assert outcomes(read(design(WIRES), log)[0])[2:] == ["J1-9 insulation pass"]


def test_a_remark_on_a_fault_fails_its_row(design, read):
    log = "From,To,Resistance,Remark\nJ1-1,P1-1,0.2,no errors\nJ1-2,P1-2,0.2,open when flexed\n"
    assert outcomes(read(design(WIRES), log)[0]) == [SOUND[0], "J1-2 P1-2 continuity fail"]


def test_continuity_on_a_spare_pin_is_a_slip(design, read):
    with pytest.raises(InputError, match=r"row 2.*plug 'P1' has no pin '11'"):
        read(design(WIRES), f"{LOG}J1-1,P1-11,continuity,0.2,ohm\n")


@pytest.mark.parametrize(
    ("serial", "value", "second"),
    [
        ("5", "OPEN", []),
        ("5", "0.2", ["J1-2 P1-2 isolation fail"]),
        ("15", "OPEN", ["J1-2 P1-2 continuity fail"]),
    ],
)
def test_an_option_that_a_serial_lacks_may_read_open(design, read, serial, value, second):
    topology = design("From,To,Effectivity\nJ1-1,P1-1,\nJ1-2,P1-2,10+\nJ1-2,P2-2,1-9\n")
    log = f"Result: FAIL\n{LOG}J1-1,P1-1,continuity,0.2,ohm\nJ1-2,P1-2,continuity,{value},ohm\n"
    results, _ = read(for_serial(topology, serial), log)
    assert outcomes(results) == [SOUND[0], *second]
    assert results.says_failed == bool(second)


@pytest.mark.parametrize(
    ("lines", "kinds"),
    [
        ("Tester: T1", {"continuity"}),
        ("Test: Hipot\nHipot voltage: 1500 V", {"hipot 1500.0"}),
        ("Test: Continuity and insulation", {"continuity", "insulation"}),
        ("Program: NOSE_INSULATION\nInsulation voltage: 500 V", {"insulation 500.0"}),
    ],
)
def test_a_log_with_no_errors_shows_only_what_it_tested(design, read, lines, kinds):
    judged = read(design(WIRES), f"{lines}\nResult: Passed\nErrors: 0\n")[0].judged
    shown = judged["kind"] + " " + judged["volts"].map(str)
    assert set(shown.str.removesuffix(" nan")) == kinds


@pytest.mark.parametrize("line", ["Program: IR_SENSOR", "Hipot test report"])
def test_a_name_alone_proves_no_test(design, read, line):
    with pytest.raises(InputError, match="doesn't show what was tested"):
        read(design(WIRES), f"{line}\nResult: Passed\nErrors: 0\n")


@pytest.mark.parametrize(("line", "count"), [("Tester: T1", 3), ("Program: TAIL", 2)])
def test_the_designs_program_serves_a_log_that_names_no_other(design, read, line, count):
    topology = design(
        "From,To,Test\nJ1-1,P1-1,continuity\nJ1-2,P1-2,continuity\nJ1-1,P1-2,isolation\n"
    )
    results, _ = read(topology, f"{line}\nResult: Passed\nErrors: 0\n")
    assert set(outcomes(results)) <= set(SOUND)
    assert len(results.judged) == count


def test_a_logs_facts_are_its_header_and_its_constant_columns(design, read):
    log = "Shift: B\nFrom,To,Resistance,Station,Signal\nJ1-1,P1-1,0.2,S4,A\nJ1-2,P1-2,0.2,S4,B\n"
    assert read(design(WIRES), log)[0].facts == {"Shift": "B", "Station": "S4"}


@pytest.mark.parametrize(
    ("name", "known", "other"),
    [
        ("B7", "", "B7"),
        ("A10", "", "A10"),
        ("a-1", "", None),
        ("MSN 17", "", None),
        ("B7", "X,B7", None),
    ],
)
def test_another_aircrafts_name_is_noticed(name, known, other):
    assert other_aircraft({"Aircraft": name}, "A1", "17", ReadOptions({"aircraft": known})) == other


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("2024-01-01", datetime.date(2024, 1, 1)),
        ("01/02/2027", datetime.date(2027, 1, 2)),
        ("02/2028", datetime.date(2028, 2, 29)),
        ("expired", datetime.date.min),
    ],
)
def test_calibration_is_due_on_the_earliest_day_that_could_be_meant(text, day):
    assert calibration_due({"Cal. due": text}, ReadOptions()) == ("Cal. due", day)


def test_a_log_with_no_header_loses_no_row_to_the_advice(design, read):
    columns = {"from": "J1-1", "to": "P1-1", "resistance": "OPEN"}
    log = "J1-1,P1-1,OPEN\nJ1-2,P1-2,0.2\n"
    results, _ = read(design(WIRES), log, columns=columns, units={"resistance": "ohm"})
    assert outcomes(results) == ["J1-1 P1-1 continuity fail", SOUND[2]]
