"""Plant a failure in each line and each cell of every layout. The result is never a pass."""

import re

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write, write_workbook

WIRES = read_topology([CASES / "logs/wires.csv"])[0]
PASSING = {
    "a row for each reading": """
        Bench 4
        Serial: 7
        Operator: ab
        Step,From,To,Signal,Test,Min,Max,Meas,Units,Volts,Status,Comment
        1,J1-1,P1-1,DOOR OPEN,continuity,NA,2,0.2,ohm,,P,second batch
        End of test
    """,
    "another kind of test": """
        From,To,Test,Max,Meas,Units
        J1-1,ALL,hipot,1,0.02,mA
    """,
    "two readings in a row": """
        node,resistance (ohm),insulation (Mohm),retest,found at,Result,Eval
        J1-1,0.2,5000,,,PASS,OK
        Total,1,,,,,
    """,
    "verdicts alone": """
        From,To,Continuity,Insulation,Status
        J1-1,P1-1,pass,pass,PASS
    """,
    "failures only": """
        Report: errors only
        From,To,Result
        Errors: 0
    """,
    "an error list": """
        Cable tester
        Program: LOOM-7
        Result: Passed
        No errors
    """,
    "two-line records": """
        ANALYZER Version 2.0
        SERIAL: 7
        : CC 00001 J1-1 SIG1
        : 00101 PASS 0.210 OHM P1-1 SIG1
        ; checked
    """,
    "a row for each unit": """
        No,Program,Verdict,Errors,Remark
        1,LOOM-7,pass,,
    """,
    "a column for each wire": """
        Serial,J1-1 to P1-1 (ohm),Operator,Result
        Limit,1,,
        7,0.21,ab,OK
    """,
}
IN_A_CELL = ["FAIL", "Open J1-2 P1-2"]
ON_A_LINE = [
    "FAIL",
    "Open J1-2 P1-2",
    "Transposed J1-2 P1-3",
    "Transposed: J1-2 P1-3",
    "# J1-2 is shorted",
    "Self test: failed",
    "Threshold: 0.1 ohm",
    "Wire: J1-3 transposed",
    "Result: Unsatisfactory",
]


def passes(path, **options):
    try:
        results = [run.read(WIRES)[0] for run in find_runs([path], ReadOptions(**options))]
    except InputError:
        return False
    return all(
        not it.says_failed and (judge(it.readings, WIRES)["result"] == "pass").all()
        for it in results
    )


def lines_of(layout):
    return [line.strip() for line in PASSING[layout].strip().splitlines()]


def with_a_failure(lines):
    for n in range(len(lines) + 1):
        # All of them in the last place, and two in turn in each other.
        failures = (
            ON_A_LINE if n == len(lines) else [ON_A_LINE[2 * n % 9], ON_A_LINE[(2 * n + 1) % 9]]
        )
        yield from ([*lines[:n], failure, *lines[n:]] for failure in failures)
    for n, line in enumerate(lines):
        # A header's cells are names, and a signal may be called anything.
        is_header = "," in line and not any("," in above for above in lines[:n])
        cells = re.split(r"(,|(?<=\w): )" if line[0] != ":" else "( )", line)
        for place in range(0, len(cells) * (not is_header), 2):
            for failure in IN_A_CELL[: 1 if re.search("DOOR|SIG", cells[place]) else 2]:
                planted = "".join([*cells[:place], failure, *cells[place + 1 :]])
                yield [*lines[:n], planted, *lines[n + 1 :]]


@pytest.mark.parametrize("layout", PASSING)
def test_no_planted_failure_passes(tmp_path, layout):
    def is_passed(lines):
        return passes(write(tmp_path, "log.txt", "\n".join(lines) + "\n"))

    assert is_passed(lines_of(layout))
    assert list(filter(is_passed, with_a_failure(lines_of(layout)))) == []


@pytest.mark.parametrize(
    "layout", ["verdicts alone", "a row for each unit", "a column for each wire"]
)
@pytest.mark.parametrize(
    "other",
    [
        [["Result", "FAIL"]],
        [["Pin", "Finding"], ["J1-2", "open"]],
        [["Where", "Wert"], ["J1-2", 55.5]],
        [["Max resistance", "0.1 ohm"]],
    ],
    ids=["verdict", "words", "reading", "limit"],
)
def test_no_failure_on_another_sheet_passes(tmp_path, layout, other):
    log = [line.split(",") for line in lines_of(layout)]
    harmless = [["Pin", "Signal"], ["J1-2", "PWR"]]
    assert passes(write_workbook(tmp_path / "a.xlsx", {"Log": log, "More": harmless}))
    path = write_workbook(tmp_path / "b.xlsx", {"Log": log, "More": other})
    assert not passes(path)
    assert passes(path, columns={"ignore": "More"})


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Eval", "P F"),
        ("Eval", "OK poor"),
        ("Bewertung", "J N"),
        ("Flag", "- *"),
        ("Hi Thr", "0.1 0.1"),
        ("Second probe", "0.2 55"),
        ("Leakage (mA)", "0.1 9"),
        ("Errors", "0 2"),
        ("Comment", "- intermittent"),
    ],
)
def test_no_unknown_column_passes_whatever_is_remembered(tmp_path, header, cells):
    one, two = cells.split()
    text = f"node,Ist (ohm),Now,{header}\nJ1-1,0.2,PASS,{one}\nJ1-2,0.2,PASS,{two}\n"
    path, columns = write(tmp_path, "log.csv", text), {"resistance": "Ist", "status": "Now"}
    remembered = frozenset(columns)
    assert not passes(path, columns=columns, remembered=remembered)
    assert passes(path, columns=columns | {"ignore": header}, remembered=remembered)


@pytest.mark.parametrize(
    "line",
    [
        "Opens and shorts test",
        "Error report",
        "Program: OPEN_SHORT_V2",
        "Stop on fail: no",
        "Max errors: 50",
        "Comment: no faults found",
        "Pass/Fail: Pass",
        "Lead resistance: 0.05 ohm",
        "Test time: 12.3 s",
        "Temperature: 21.5 C",
        "# J1-1 was re-pinned",
        "1 passed, 0 failed",
    ],
)
def test_an_ordinary_line_is_no_failure(tmp_path, line):
    assert passes(write(tmp_path, "log.csv", f"{line}\nFrom,To,Meas (ohm)\nJ1-1,P1-1,0.2\n"))


@pytest.mark.parametrize("line", ["Units: Ohm", "# from here on in Ohm"])
def test_a_line_that_changes_the_headers_unit_is_not_passed_over(tmp_path, line):
    assert not passes(write(tmp_path, "log.csv", f"node,R (mOhm)\nJ1-1,200\n{line}\nJ1-2,200\n"))


def not_passed(name, **options):
    (run,) = find_runs([CASES / "logs" / name], ReadOptions(**options))
    judged = judge(run.read(WIRES)[0].readings, WIRES).query("result != 'pass'")
    return [f"{it.node} {it.kind} {it.result}" for it in judged.itertuples()]


@pytest.mark.parametrize(
    ("name", "options", "rows"),
    [
        ("status-fails.csv", {}, ["J1-3 continuity fail", "J1-3 insulation fail"]),
        ("unknown-columns.csv", {"columns": {"max": "Hi Thr"}}, ["J1-2 continuity fail"]),
        ("unknown-columns.csv", {"columns": {"ignore": "Hi Thr"}}, ["J1-2 continuity fail"]),
        ("second-unit.csv", {}, ["J1-3 continuity fail"]),
        ("zero.xlsx", {}, ["J1-1 continuity inconclusive"]),
        ("hidden.xlsx", {"hidden_rows": "read"}, ["J1-1 insulation fail"]),
        ("hidden.xlsx", {"hidden_rows": "skip"}, []),
        ("header-only.csv", {"failures_only": True}, []),
        ("two-errors-on-a-line.txt", {}, ["J1-1 isolation fail", "J1-3 continuity fail"]),
    ],
)
def test_logs_that_once_passed(name, options, rows):
    assert not_passed(name, **options) == rows


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("unknown-columns.csv", "'Hi Thr': looks like limits.*max=Hi Thr"),
        ("hidden.xlsx", "sheet 'Insulation'.*--hidden-rows"),
        ("header-only.csv", "no verdict or count"),
        ("unknown-error.txt", "row 5.*J1-2"),
        ("cp1251.csv", "save the file as UTF-8"),
    ],
)
def test_logs_that_are_asked_about(name, message):
    with pytest.raises(InputError, match=message):
        not_passed(name)


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("afternoon.csv", "14:30:05"),
        ("afternoon-narrow-space.csv", "14:30:05"),
        ("utc.csv", "16:30:05+00:00"),
    ],
)
def test_a_logs_time(name, time):
    results = find_runs([CASES / "logs" / name])[0].read(WIRES)[0]
    assert (str(results.time), results.unreadable_time) == (time, False)


@pytest.mark.parametrize(
    ("lines", "fact", "value"),
    [
        ("Date: 2026-03-04\nTime: half past two", "unreadable_time", True),
        ("Date: 2026-03-04\nTime (UTC): 14:30", "time", "14:30:00+00:00"),
        ("Lead compensation: on", "leads_compensated", True),
        ("Leads nulled", "leads_compensated", True),
        ("Lead compensation: off", "leads_compensated", False),
    ],
)
def test_what_a_header_says_of_its_run(tmp_path, lines, fact, value):
    (run,) = find_runs([write(tmp_path, "log.csv", f"{lines}\nnode,resistance\nJ1-1,0.2\n")])
    assert str(getattr(run.read(WIRES)[0], fact)) == str(value)
