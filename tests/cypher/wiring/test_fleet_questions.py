"""A reliability engineer's questions, on the example fleet. The answers come from its files."""

import datetime
import itertools
import re
from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import NotFoundError
from tests.graph_example import FOLDER, store_example

WIRES = pd.read_csv(FOLDER / "wires.csv").set_index("From")
# The two logs in which ZIF4 was off.
OFF = ["0004-final", "0006-final"]


def read_log(file):
    header = dict(re.findall(r"^(\w+): (.*)$", file.read_text(), re.MULTILINE))
    rows = pd.read_csv(file, skiprows=len(header), dtype=str).assign(run=file.stem, **header)
    ohms = pd.to_numeric(rows["Meas"], errors="coerce")
    failed = (rows["Test"] == "continuity") & ~(ohms <= 2)
    return rows.assign(wire=rows["From"].map(WIRES["Wire"]), ohms=ohms, failed=failed)


ROWS = pd.concat(map(read_log, sorted(FOLDER.glob("0*.csv"))), ignore_index=True)
BROKEN = ROWS[ROWS["failed"] & ~ROWS["run"].isin(OFF)]


@pytest.fixture(scope="module")
def workspace(module_workspace):
    store_example()
    return module_workspace


@pytest.fixture
def ask(workspace):
    def ask(name, columns, **parameters):
        rows = workspace.query(name, {"aircraft": "A7"} | parameters)[columns.split()]
        return rows.astype(object).where(rows.notna(), None).to_numpy().tolist()

    return ask


def test_faults_by_wire_over_both_revisions(ask):
    serials = BROKEN.groupby("wire")["Serial"].agg(list).to_dict()
    assert dict(ask("faults-by-wire", "wire serials")) == serials
    assert ask("faults-by-wire", "faults tied open repairs", wire="W3") == [
        [3, 0, 1, ["New contact at P2-3"]]
    ]


def test_time_to_repair_counts_whole_days(ask):
    first, second = (
        pd.Timestamp(when) for when in ROWS.loc[ROWS["Serial"] == "0002", "Date"].unique()
    )
    repaired, hour = pd.Timestamp("2026-03-11 14:00"), pd.Timedelta(hours=1)
    assert ask("time-to-repair", "hours_to_repair hours_to_clear hours_waiting", serial="0002") == [
        [(repaired - first) / hour, (second - first) / hour, None]
    ]
    waited = (datetime.datetime.now() - pd.Timestamp("2026-03-30 22:00")) / hour
    assert ask("time-to-repair", "hours_to_clear hours_waiting", serial="0005") == 2 * [
        [None, pytest.approx(waited, abs=15)]
    ]


def test_concessions(ask):
    conceded, deferred = ["0003", ["W6"], ["P1-6", "P3-2"], "C-1"], ["0006", ["W10"], [], "D-1"]
    columns = "serial wires pins reference"
    assert ask("concessions", columns) == [conceded, deferred]
    assert ask("concessions", columns, wire="W6") == [conceded]
    assert ask("concessions", columns, serial="0006") == [deferred]
    assert ask("concessions", columns, wire="W3") == []


def test_connector_use_follows_each_runs_own_hook_up(ask):
    pins = ROWS.melt("run", ["From", "To"]).drop_duplicates(["run", "value"])["value"]
    read = Counter(f"ZIF{pin[1]}" for pin in pins if pin != "ALL")
    assert dict(ask("connector-use", "connector pins_read")) == read
    assert ask("connector-use", "runs serials runs_at_fault", connector="ZIF4") == [
        [ROWS["run"].nunique(), sorted(set(ROWS["Serial"])), len(OFF)]
    ]


def test_a_connector_of_a_runs_own_hook_up_that_failed_twice(ask):
    assert ask("failing-connectors", "connector runs") == [["ZIF4", len(OFF)]]


def test_set_up_time_lost(ask):
    assert ask("set-up-time-lost", "airframes still_open hours") == [[2, 1, 2]]


@pytest.mark.parametrize("fact", ["Shift", "Humidity", "Operator"])
def test_failures_by_fact(ask, fact):
    expected = [
        [value, rows["run"].nunique(), (BROKEN[fact] == value).sum(), len({*rows["run"]} & {*OFF})]
        for value, rows in ROWS.groupby(fact)
    ]
    columns = "value runs real_faults set_up_faults"
    assert ask("failures-by-fact", columns, fact=fact.lower()) == expected


def test_no_operator_is_listed_unless_asked(ask):
    assert {fact for (fact,) in ask("failures-by-fact", "fact")} == {"Shift", "Humidity"}


def test_plugs_failing_together(ask):
    together = defaultdict(set)
    for serial, rows in BROKEN.groupby("Serial"):
        for one, other in itertools.combinations(rows[["From", "To"]].to_numpy().tolist(), 2):
            for a, b in itertools.product(one, other):
                if a[:2] != b[:2]:
                    together[tuple(sorted([a[:2], b[:2]]))].add(serial)
    listed = ask("plugs-failing-together", "plug other serials", times=1)
    assert {(plug, other): set(serials) for plug, other, serials in listed} == together


def test_release_evidence_is_the_history_up_to_the_release(ask, workspace):
    history = workspace.wiring.history(workspace.wiring.airframe("A7", "0003"))
    before = history.loc[history["type"] != "release", "event"]
    assert sorted(ask("release-evidence", "event lapsed", serial="0003")) == [
        [event, False] for event in sorted(before)
    ]
    assert ask("release-evidence", "event", serial="0002") == []


@pytest.mark.parametrize(
    ("name", "wrong"),
    [("faults-by-wire", "wire"), ("connector-use", "connector"), ("failures-by-fact", "fact")],
)
def test_a_mistyped_name_is_an_error(ask, name, wrong):
    with pytest.raises(NotFoundError, match=f"has no {wrong} 'P1'"):
        ask(name, "", **{wrong: "P1"})


def as_in_the_course(rows):
    def cell(value):
        if isinstance(value, list):
            return ", ".join(value)
        return "" if pd.isna(value) else f"{value:g}" if isinstance(value, float) else str(value)

    lines = [rows.columns, *(map(cell, row) for row in rows.astype(object).to_numpy())]
    heading, *body = (f"| {' | '.join(line)} |\n" for line in lines)
    return "".join([heading, "|---" * len(rows.columns) + "|\n", *body])


def test_the_courses_ten_results(workspace):
    course = (FOLDER.parent / "graph.md").read_text(encoding="utf-8")
    questions = re.findall(r"```cypher\n(.*?)```\n\n((?:\|[^\n]*\n)+)", course, re.DOTALL)
    assert len(questions) == 10
    for cypher, result in questions:
        assert as_in_the_course(workspace.query(cypher)) == result


def test_seen_before_in_the_work_list_the_report_and_the_terminal(workspace, cli):
    wiring, words = workspace.wiring, "W3 was also open on 0002 and 0003."
    run = wiring.latest_run("A7", "0005")
    assert wiring.work_list(run)["seen_before"].fillna("").tolist() == [
        f"{words} 'New contact at P2-3' cleared it.",
        "",
    ]
    assert words in wiring.report([run])
    assert words in cli("wiring", "verdict", "A7", "--serial", "0005", code=1).out
    assert words in cli("wiring", "diagnose", "A7", FOLDER / "0005-final.csv").out
    set_up = wiring.verdict("A7", "0006").faults["seen_before"]
    assert set_up.tolist() == ["ZIF4 was also at fault on 0004."]


def test_about_a_wire(workspace):
    item = workspace.wiring.about("A7", "W6")
    assert item.faults["serial"].tolist() == ["0003"]
    assert item.dispositions["reference"].tolist() == ["C-1"]
    assert item.neighbours["name"].tolist() == ["B1", "P1", "P3"]
    rows = ROWS[(ROWS["wire"] == "W6") & (ROWS["Test"] == "continuity")]
    ohms = rows.drop_duplicates("Serial")["ohms"].to_numpy()
    sigma = np.abs(np.diff(ohms)).mean() / 1.128
    worst = item.capability.iloc[0]
    assert (worst["node"], worst["other"], worst["failed"]) == ("P1-6", "P3-2", 1)
    assert worst[["cpk", "high"]].tolist() == pytest.approx(
        [(2 - ohms.mean()) / (3 * sigma), ohms.mean() + 3 * sigma]
    )


def test_a_wire_that_a_revision_lengthens_starts_anew(workspace):
    continuity = workspace.wiring.about("A7", "W1").capability.query("kind == 'continuity'")
    assert continuity[["airframes", "values"]].to_numpy().tolist() == [[6, 3]]
    assert continuity["cpk"].isna().all()


@pytest.mark.parametrize(
    ("name", "faults", "wires"),
    [
        ("P3", ["0003", "0005"], {"W5", "W6", "W9", "W10"}),
        # All of B2 runs through ZIF4, so the readings can't tell the two apart.
        ("B2", ["0004", "0006"], {"W7", "W8", "W9", "W10"}),
        ("ZIF4", ["0004", "0006"], {"W7", "W8", "W9", "W10"}),
    ],
)
def test_about_a_plug_a_bundle_and_a_connector(workspace, name, faults, wires):
    item = workspace.wiring.about("A7", name)
    assert item.faults["serial"].tolist() == faults
    readings = item.readings[item.readings["kind"] == "continuity"]
    theirs = ROWS[ROWS["wire"].isin(wires) & (ROWS["Test"] == "continuity")]
    assert sorted(zip(readings["run"], readings["node"], strict=True)) == sorted(
        zip(theirs["run"], theirs["From"], strict=True)
    )


def test_about_at_the_command_line(workspace, cli, tmp_path):
    report, out = tmp_path / "w3.html", tmp_path / "w3.csv"
    printed = cli("wiring", "about", "A7", "W3", "--report", report, "--out", out).out
    assert "faults: 3; still open: 1; repairs: 2" in printed
    assert "Control limits" in report.read_text(encoding="utf-8")
    assert len(pd.read_csv(out)) == (ROWS["wire"] == "W3").sum()
    assert "Did you mean W3?" in cli("wiring", "about", "A7", "w3", code=2).err


def test_the_second_day(workspace, ask, tmp_path):
    """It changes the fleet, so it comes last."""
    wiring = workspace.wiring
    # The break in W3 was the tester's after all.
    run = wiring.latest_run("A7", "0005")
    wiring.confirm(run, 1, "tester connection", reason="A bent pin", by="Inspector")
    assert ask("faults-by-wire", "serials", wire="W3") == [[["0002", "0003"]]]
    assert wiring.work_list(run)["seen_before"].isna().all()

    # The repair on 0002 didn't hold, and the log comes with another hook-up and a column of facts.
    (tmp_path / "hook-up.csv").write_text("Tester connector,Plug\nX1,P1\nX2,P2\n")
    log = tmp_path / "again.csv"
    rows = "From,To,Test,Meas,Units,Fixture\nP1-3,P2-3,continuity,OPEN,ohm,{}\n"
    options = {
        "serial": "0002",
        "date": datetime.date(2026, 4, 2),
        "hook_up": tmp_path / "hook-up.csv",
    }
    for fixture in ("A", "B"):
        log.write_text(
            rows.format(fixture) + f"P1-4,P2-4,continuity,0.3{ord(fixture)},ohm,{fixture}\n"
        )
        wiring.diagnose("A7", log, RunOptions(**options, replace=True))
    assert ask("failures-by-fact", "value runs", fact="Fixture") == [["B", 1]]
    assert ask("connector-use", "serials pins_read", connector="X1") == [[["0002"], 2]]
    seen = wiring.faults(wiring.airframe("A7", "0003"))["seen_before"].dropna()
    assert seen.tolist() == ["W3 was also open on 0002."]

    (deferral,) = wiring.verdict("A7", "0006").deferrals["event"]
    wiring.withdraw("A7", deferral, reason="The wrong serial", by="Inspector")
    assert ask("concessions", "withdrawn", wire="W10") == [[True]]

    wiring.remove_aircraft("A7")
    assert workspace.query("MATCH (n:Fact|Equipment|Fault|Disposition) RETURN n").empty
