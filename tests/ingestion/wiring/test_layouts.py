"""Logs as testers write them, against a loom of 36 wires on six plugs."""

import datetime

import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError
from tests.ingestion.files import CASES, write, write_workbook

LOOM = read_topology([CASES / "loom"])[0]
LOG = "FROM,TO,MIN,MAX,MEAS,UNITS,STATUS\n"
GOOD, BROKEN = "J1-1,P1-1,NA,1,0.2,Ohms,P\n", "J1-1,P1-1,NA,1,OL,Ohms,F\n"
THREE_OPENS = [f"continuity J1-{pin} P1-{pin}" for pin in (11, 3, 7)]


@pytest.fixture
def runs_in(tmp_path):
    def find(text, serial=None, **options):
        return find_runs([write(tmp_path, "log.txt", text)], ReadOptions(**options), serial=serial)

    return find


def case(name, **options):
    return find_runs([CASES / name], ReadOptions(**options))


def readings(run, retested=None):
    return judge(run.read(LOOM, retested)[0].readings, LOOM)


def failed(run):
    rows = readings(run).query("result != 'pass'")
    assert set(rows["result"]) <= {"fail"}
    words = rows[["kind", "node", "other", "found"]].fillna("").to_numpy()
    return sorted(" ".join(filter(None, row)) for row in words)


def unlisted(run, retested=None):
    rows = readings(run, retested).query("qualifier == 'unlisted'")
    return rows["kind"].value_counts().to_dict()


@pytest.mark.parametrize("name", ["verdicts-only.csv", "verdict-words.csv"])
def test_verdicts_with_no_ohms(name):
    (run,) = case(f"logs/{name}")
    assert readings(run)["qualifier"].tolist() == ["verdict"] * 36
    assert failed(run) == THREE_OPENS


@pytest.mark.parametrize(
    ("row", "failures"),
    [
        ("J1-1,P1-1,SHORT", ["insulation J1-1 P1-1"]),
        ("J1-1,J1-2,SHORT", ["isolation J1-1 J1-2"]),
        ("J1-1,J1-2,FAIL", ["isolation J1-1 J1-2"]),
        ("J1-1,P1-1,LOW", ["insulation J1-1 P1-1"]),
        ("J1-1,GND,FAIL", ["insulation J1-1"]),
        ("J1-1,P1-1,FAIL (open)", ["continuity J1-1 P1-1"]),
        ("J1-1,P1-1,MISWIRE", ["continuity J1-1 P1-1"]),
        ("J1-1,P1-2,MISWIRE", ["continuity J1-1 P1-1", "isolation J1-1 P1-2"]),
        ("P1-1,J1-1,Miswired to J1-2", ["continuity J1-1 P1-1", "isolation J1-2 P1-1"]),
        ("J1-1,P1-1,Found at P1-2", ["continuity J1-1 P1-1", "isolation J1-1 P1-2"]),
        ("J1-1,P1-1,Found nowhere", ["continuity J1-1 P1-1 nowhere"]),
    ],
)
def test_a_verdicts_word_tells_its_test(runs_in, row, failures):
    assert failed(*runs_in(f"From,To,Result\nJ2-1,P2-1,PASS\n{row}\n")) == failures


@pytest.mark.parametrize(
    ("row", "failures"),
    [
        ("J1-1,P1-2,NA,1,0.2,Ohms,MISWIRE", ["continuity J1-1 P1-1", "isolation J1-1 P1-2"]),
        ("J1-1,P1-1,NA,1,0.2,Ohms,MISWIRE", ["continuity J1-1 P1-1"]),
        ("J1-1,P1-1,NA,1,0.2,Ohms,SHORT", ["insulation J1-1 P1-1"]),
        ("J1-1,P1-1,NA,1,0.2,Ohms,Shorted to J1-2", ["isolation J1-1 J1-2"]),
        ("J1-1,J1-2,NA,1,,Ohms,SHORT", ["isolation J1-1 J1-2"]),
    ],
)
def test_a_faults_word_outranks_a_good_value(runs_in, row, failures):
    assert failed(*runs_in(f"{LOG}{row}\n")) == failures


def test_verdicts_may_stand_in_place_of_values(runs_in):
    (run,) = runs_in("node,Continuity,Insulation,Status\nJ1-1,PASS,FAIL,FAIL\nJ1-2,0.2 Ω,OK,PASS\n")
    assert failed(run) == ["insulation J1-1"]


def test_a_pass_that_lacks_its_value_is_no_verdict(runs_in):
    (run,) = runs_in(f"{LOG}{GOOD}J1-2,P1-2,NA,1,,Ohms,P\n")
    assert readings(run)["result"].tolist() == ["pass", "inconclusive"]


@pytest.mark.parametrize(
    ("name", "failures"),
    [
        ("all-rows.csv", THREE_OPENS),
        ("failures-only.csv", THREE_OPENS),
        ("two-plain-opens.csv", [f"continuity J1-{n} P1-{n} nowhere" for n in (3, 4)]),
        (
            "found-at-column.csv",
            [
                *("continuity J1-2 P1-2", "continuity J1-9 P1-9"),
                *("isolation J1-2 P1-9", "isolation J1-9 P1-2"),
            ],
        ),
        (
            "open-and-found.csv",
            [
                *("continuity J1-3 P1-3", "continuity J1-4 P1-4"),
                *("isolation J1-3 P1-4", "isolation J1-4 P1-3"),
            ],
        ),
    ],
)
def test_miswires(name, failures):
    assert failed(*case(f"miswires/{name}")) == failures


def test_swapped_plugs_are_opens_and_shorts():
    kinds = [failure.split()[0] for failure in failed(*case("miswires/plugs-swapped.csv"))]
    assert (kinds.count("continuity"), kinds.count("isolation")) == (24, 24)


def test_an_error_list():
    (run,) = case("logs/error-list.txt")
    assert run.header.serial == "0042"
    assert failed(run) == [
        *("continuity J1-3 P1-3", "continuity J1-4 P1-4", "continuity J1-7 P1-7"),
        *("isolation J1-3 P1-4", "isolation J1-4 P1-3", "isolation J2-1 J2-2"),
    ]
    assert unlisted(run) == {"continuity": 33}


@pytest.mark.parametrize(
    ("line", "failures"),
    [
        ("1. OPEN: J1-1 to P1-1", ["continuity J1-1 P1-1"]),
        ("#1 High Resistance NET 3: J1-1, P1-1 1.5 Ohm", ["continuity J1-1 P1-1"]),
        ("Short between J1-1 and J1-2 and J1-3", ["isolation J1-1 J1-2", "isolation J1-1 J1-3"]),
        ("#1 Short J1-1 GND 3 Ohm", ["insulation J1-1"]),
        ("#1 Insulation failure J1-1 (4 MOhm)", ["insulation J1-1"]),
    ],
)
def test_errors_in_other_words(runs_in, line, failures):
    assert failed(*runs_in(f"Result: Failed\n{line}\n")) == failures


@pytest.mark.parametrize(
    "line", ["#2 Wobble J1-2 P1-2", "#2 Open NET 3", "J1-2 is open", "Wobble NET 3"]
)
def test_no_error_is_passed_over(runs_in, line):
    with pytest.raises(InputError, match="row 3"):
        runs_in(f"Result: Failed\n#1 Open J1-1 P1-1\n{line}\n")[0].read(LOOM)


def test_an_error_lists_second_page_is_no_retest(runs_in):
    top = "Serial: 7\nResult: Failed\n"
    pages = f"{top}#1 Open J1-1 P1-1\n{top}#2 Open J1-2 P1-2\n"
    first, retest = runs_in(f"{pages}Serial: 7\nResult: Passed\n")
    assert (len(failed(first)), failed(retest), retest.retests) == (2, [], "log")


def test_two_line_records():
    (run,) = case("logs/two-line.log")
    header = run.header
    assert (header.serial, str(header.date), str(header.time)) == ("0042", "2026-03-04", "09:10:00")
    assert failed(run) == ["continuity J1-3 P1-3", "insulation J1-5", "isolation J1-3 P1-4"]
    assert readings(run)["ohms"].tolist() == [0.21, 20e6, 0.22, 4.1e6]


def test_two_line_records_with_a_retest(runs_in):
    top = "NETS(R) Version 1.7\n{} MAR 26 09:10:00\nREV.B\nSERIAL N0: 7\n: CC 00001 J1-1 A\n"
    scan = ": XS 00001 J1-1 A\n: ISOLATED >30M OHM J1-1 A\n"
    resistor = ": HH 00002 J1-2 B\n: 00003 PASS 7.9K OHM J1-3 C\n"
    first, retest = runs_in(
        f"{top.format(4)}: 00101 HIGH >30M OHM P1-1 A\n{scan}{resistor}"
        f"{top.format(5)}: 00101 PASS 0.2 OHM P1-1 A\n"
    )
    assert (failed(first), failed(retest)) == (["continuity J1-1 P1-1 nowhere"], [])
    assert (retest.retests, retest.header.revision) == ("log", "B")


def test_a_row_for_each_unit():
    good, bad = case("logs/row-per-unit.csv")
    assert [(run.name, run.retests, str(run.header.time)) for run in (good, bad)] == [
        ("row-per-unit", None, "09:10:00"),
        ("row-per-unit#2", None, "09:14:00"),
    ]
    assert (failed(good), unlisted(good)) == ([], {"continuity": 36})
    assert failed(bad) == ["continuity J2-4 P2-4", "isolation J1-1 J1-2"]


def test_one_bad_unit_spoils_no_other_and_never_passes(runs_in):
    rows = "1,fail,\n2,fail,smoke\n3,aborted,\n4,fail,OPEN J9-1 P1-1\n5,pass,\n"
    *bad, good = runs_in(f"Serial,Verdict,Errors\n{rows}")
    for row, run in enumerate(bad, 2):
        with pytest.raises(InputError, match=f"row {row}"):
            run.read(LOOM)
    assert failed(good) == []


def test_a_column_for_each_wire():
    good, bad = case("logs/column-per-wire.csv")
    assert (good.header.serial, bad.header.serial, bad.retests) == ("101", "102", None)
    assert (failed(good), failed(bad)) == ([], ["continuity J1-2 P1-2"])


def test_columns_may_name_wires_and_a_row_their_limits(runs_in):
    (run,) = runs_in("S/N;W1 (mΩ);J1-2 -> P1-2 (Ω);J1-3 (MΩ)\nLimit;300;1;50\n7;350;0,4;60\n")
    assert failed(run) == ["continuity J1-1 P1-1"]
    with pytest.raises(InputError, match=r"row 2, column 'W1 \(Ω\)': 'x' isn't"):
        failed(*runs_in("Serial,W1 (Ω)\n7,x\n"))


def test_an_appended_retest():
    first, retest = case("logs/appended-retest.csv")
    assert (first.name, first.retests) == ("appended-retest", None)
    assert (retest.name, retest.retests) == ("appended-retest#2", "appended-retest")
    assert (failed(first), failed(retest), len(readings(retest))) == (THREE_OPENS, [], 36)


@pytest.mark.parametrize(
    "between", [LOG, f"Result: FAIL\nBench 4\nSN,7\n{LOG}", "Retest after repair\n"]
)
def test_a_first_run_stays_as_it_was_when_its_log_grows(runs_in, between):
    log = f"Bench 4\nSN,7\n{LOG}{BROKEN}J1-2,P1-2,NA,1,0.2,Ohms,P\n"
    (alone,) = runs_in(log)
    first, retest = runs_in(log + between + GOOD)
    assert first.read(LOOM)[0].digest() == alone.read(LOOM)[0].digest()
    assert (retest.header.serial, retest.retests, retest.header.says_failed) == ("7", "log", False)


def test_the_newest_run_may_come_first(runs_in):
    top = "SN: 7\nDate: 2026-03-04 {}\n" + LOG
    first, retest = runs_in(top.format("2:00 PM") + BROKEN + top.format("9:00 AM") + GOOD)
    assert (failed(first), len(failed(retest)), retest.header.time) == ([], 1, datetime.time(14))


@pytest.mark.parametrize("failures_only", [False, True])
def test_a_second_page_is_no_retest(runs_in, failures_only):
    pages = [f"SN: 7\n{LOG}J1-{pin},P1-{pin},NA,1,OL,Ohms,F\n" for pin in (1, 2)]
    assert len(failed(*runs_in("".join(pages), failures_only=failures_only))) == 2


def test_several_serials_in_one_file(runs_in, tmp_path):
    sheets = {name: [["SN:", name], ["node", "resistance"], ["J1-1", 1]] for name in "78"}
    for runs in (
        runs_in(f"SN: 7\n{LOG}{BROKEN}SN: 8\n{LOG}{GOOD}"),
        runs_in("Serial,node,resistance\n7,J1-1,OL\n,J1-2,1\n8,J1-1,1\n"),
        find_runs([write_workbook(tmp_path / "log.xlsx", sheets)]),
    ):
        named = [(run.name, run.header.serial, run.retests) for run in runs]
        assert named == [("log", "7", None), ("log", "8", None)]
    with pytest.raises(InputError, match="serials 7, 8"):
        runs_in(f"SN: 7\n{LOG}{BROKEN}SN: 8\n{LOG}{GOOD}", serial="9")


def test_a_column_of_times_shows_a_retest_and_row_numbers_are_no_serials(runs_in):
    rows = "7,2026-03-04 09:00,J1-1,OL\n7,2026-03-04 09:01,J1-2,1\n7,2026-03-05 08:00,J1-1,1\n"
    first, retest = runs_in(f"Serial,Timestamp,node,resistance\n{rows}")
    assert (len(readings(first)), retest.retests, retest.header.date.day) == (2, "log", 5)
    with pytest.raises(InputError, match="--column serial=none"):
        runs_in("Serial,node,resistance\n1,J1-1,1\n2,J1-2,1\n")


def test_a_log_that_lists_a_pass_is_not_one_of_failures_only(runs_in):
    assert unlisted(*runs_in(f"Report: errors only\n{LOG}{GOOD}")) == {}


def test_several_facts_on_a_line():
    results = case("logs/several-facts-on-a-line.txt")[0].read(LOOM)[0]
    assert (results.serial, str(results.date), str(results.time)) == (
        "42",
        "2026-03-04",
        "09:10:00",
    )


def test_what_a_log_of_failures_leaves_out_has_passed(runs_in):
    (run,) = case("miswires/failures-only.csv")
    assert run.read(LOOM)[0].failures_only
    assert unlisted(run) == {"continuity": 33}
    leak = runs_in(f"{LOG}J1-1,ALL,100,NA,3,MOhms,F\n", failures_only=True)
    assert unlisted(*leak) == {"continuity": 36, "insulation": 70}
    assert unlisted(*runs_in(LOG, failures_only=True)) == {"continuity": 36}


@pytest.mark.parametrize("top", ["", "Errors only: no\n"])
def test_without_that_word_the_rest_is_untested(runs_in, top):
    results, report = runs_in(top + LOG + BROKEN)[0].read(LOOM)
    assert (len(results.readings), results.failures_only) == (1, False)
    assert "--failures-only" in report.warnings()[-1]
    with pytest.raises(InputError, match="--failures-only"):
        runs_in(LOG)[0].read(LOOM)


@pytest.mark.parametrize(
    "text",
    [f"Result: FAIL\n{LOG}", f"{LOG}TEST FAILED\n", f"Errors: 2\n{LOG}", "SN: 7\nResult: Failed\n"],
)
def test_a_failed_test_that_lists_nothing_is_no_pass(runs_in, text):
    with pytest.raises(InputError, match="lists no failure"):
        runs_in(text, failures_only=True)[0].read(LOOM)


@pytest.mark.parametrize(
    "top",
    [
        "Status: aborted",
        "Partial retest",
        "Retest: failures only",
        "Stop on first error: yes",
        "Errors: 5",
    ],
)
def test_a_test_that_was_cut_short_passes_nothing(runs_in, top):
    assert unlisted(*runs_in(f"{top}\n{LOG}{BROKEN}", failures_only=True)) == {}


def test_a_retest_passes_no_more_than_its_first_run_read(runs_in):
    first = readings(*runs_in(f"{LOG}{BROKEN}J1-2,J1-3,OPEN,NA,0.2,Ohms,F\n"))
    (retest,) = runs_in(LOG, failures_only=True)
    assert unlisted(retest, first) == {"continuity": 1, "isolation": 1}
