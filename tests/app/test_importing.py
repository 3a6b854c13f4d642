"""From uploaded workbooks to a verdict, with nothing stored under the wrong name."""

import re

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import pick, press, rows, sees, type_in, unfold, upload


def write_log(file, serial, **faults):
    """A workbook as a tester saves it: a header block, and resistances shown with their unit."""
    readings = pd.read_csv(bench.write_run(file.with_suffix(".csv"), **faults), dtype=str)
    book = openpyxl.Workbook()
    for row in (["Serial:", serial], ["Date:", "2026-03-04 09:10"], [], ["node", "resistance"]):
        book.active.append(row)
    for node, ohms in readings.iloc[:, :2].to_numpy():
        book.active.append([node, ohms if ohms == "OL" else float(ohms)])
        book.active.cell(book.active.max_row, 2).number_format = '0.0 "Ω"'
    book.save(file)
    return file


def facts(page):
    return dict(row.split("\t") for row in page.locator(".fg-facts tr").all_inner_texts())


def test_a_second_aircraft_gets_its_own_logs_under_their_own_serials(wiring, page, tmp_path):
    with pd.ExcelWriter(tmp_path / "design.xlsx") as book:
        for table in sorted((tmp_path / "aircraft").iterdir()):
            pd.read_csv(table, dtype=str).to_excel(book, sheet_name=table.stem, index=False)
    page.goto("/import")
    type_in(page, "Aircraft", "second")
    upload(page, tmp_path / "design.xlsx")
    sees(page, "nodes: 192")
    press(page, "Store")
    page.get_by_role("link", name="Add its test runs").click()
    sees(page, "add the files")

    type_in(page, "Serial", "0099")
    bad = bench.write_run(tmp_path / "bad.csv", ohms={"P01-2": "soon"})
    upload(page, [bad, write_log(tmp_path / "monday.xlsx", "0017", opened=bench.BROKEN)])
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^bad\.csv, row 3, column 'resist"))
    sees(page, "The log says serial 0017, but “Serial” says 0099.")
    expect(page.get_by_role("button", name="Store and diagnose")).to_be_disabled()
    page.get_by_text("Store it under the serial that I typed").click()
    press(page, "Store and diagnose")
    sees(page, "monday (serial 0099) of second is stored and diagnosed")
    other = page.context.new_page()
    other.goto("/cypher")
    sees(other, "Read-only")
    expect(other.get_by_role("alert")).to_have_count(0)
    type_in(page, "Tester", "T2")
    expect(page.get_by_role("alert")).to_contain_text("bad.csv, row 3")

    # The serial that was typed for the last log is gone.
    upload(page, write_log(tmp_path / "tuesday.xlsx", "0018", opened=bench.BROKEN))
    sees(page, "a new run")
    assert facts(page) == {
        "Aircraft": "second, revision 1",
        "Serial": "0018",
        "Tested": "2026-03-04 09:10:00",
        "Name": "tuesday",
        "Hook-up": "the design's",
        "Program": "none is attached",
        "Stores": "a new run",
    }
    assert rows(page, "Readings") == [["continuity", "2", "190"]]
    press(page, "Store and diagnose")
    sees(page, "tuesday (serial 0018) of second is stored")
    page.get_by_role("link", name="Open its work list").click()
    run = wiring.run("second", "tuesday", "0018")
    sees(page, wiring.work_list(run)["action"].item())
    assert wiring.stored_runs("bench") == []

    page.goto("/import?what=runs&aircraft=second")
    upload(page, write_log(tmp_path / "tuesday.xlsx", "0018"))
    expect(page.get_by_role("alert")).to_have_text(
        re.compile("^(?!.*--).*“Replace what is stored”")
    )


@pytest.fixture
def small(workspace, tmp_path):
    """Two zones of two wires each, on tester connectors of their own."""
    files = {
        "design/wires.csv": "Wire,From,To\nW1,P1-1,P2-1\nW2,P1-2,P2-2\nW3,P3-1,P4-1\nW4,P3-2,P4-2",
        "design/hook-up.csv": "Tester connector,Plug\nZIF1,P1\nZIF2,P2\nZIF3,P3\nZIF4,P4",
        "nose.csv": "Tester connector,Plug\nZIF1,P1\nZIF2,P2",
        "none-failed.csv": "Serial: 40\nReport: errors only\nFrom,To,Result\nErrors: 0",
        "odd.csv": "Serial: 23\nQuelle;Senke;Grenze;Wert (ohm)\nP1-1;P2-1;1;0,2\nP1-2;P2-2;1;1,6",
    }
    (tmp_path / "design").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(f"{text}\n")
    workspace.wiring.load("small", tmp_path / "design")
    return workspace.wiring


def test_a_mistyped_field_loses_no_hook_up(small, page, tmp_path):
    page.goto("/import?what=runs")
    upload(page, tmp_path / "none-failed.csv")
    unfold(page, "Hook-up and program")
    page.locator("input[type=file]").nth(1).set_input_files(tmp_path / "nose.csv")
    unfold(page, "Name, retest")
    type_in(page, "Units", "Mohm")
    sees(page, "write one COLUMN=UNIT on each line")
    type_in(page, "Units", '--unit "insulation=Mohm"')
    sees(page, "a new run")
    assert facts(page)["Hook-up"] == "nose.csv"

    # Nor do fields that are out of sight for a while.
    pick(page, "Import", "Aircraft topology")
    pick(page, "Import", "Wiring test runs")
    sees(page, "Still attached: none-failed.csv")
    assert facts(page)["Hook-up"] == "nose.csv"
    press(page, "Store and diagnose")
    sees(page, "Its airframe is incomplete")
    assert small.run("small", "none-failed").hook_up


def test_each_odd_header_gets_a_choice_of_columns(small, page, tmp_path):
    page.goto("/import?what=runs")
    upload(page, tmp_path / "odd.csv")
    expect(page.get_by_role("alert")).to_contain_text("“What each column holds”")
    unfold(page, "What each column holds")
    ours = {"Quelle": "from", "Senke": "to", "Grenze": "max", "Wert": "resistance"}
    for header, column in ours.items():
        pick(page, re.compile(f"Column for {header}"), re.compile(f"^{column}$"), typing=column)
    assert rows(page, "Readings") == [["continuity", "1", "1"]]


def test_an_import_tells_each_verdict_and_release_that_it_changes(wiring, tested, page, tmp_path):
    wiring.release(tested("first", "02 09:00"), by="Ivo")
    logs = [
        bench.write_run(tmp_path / "bad.csv", header={"Serial": 17}, ohms={"P01-2": "soon"}),
        bench.write_run(tmp_path / "good.csv", header={"Serial": 18}),
    ]
    page.goto("/import?what=runs")
    upload(page, logs)
    sees(page, "Serial 17 can't be clear until that log is stored")
    press(page, "Store and diagnose")
    sees(page, "Serial 17 has turned from clear to incomplete. The release of serial 17 by Ivo has")
    page.get_by_role("link", name="Open its record").click()
    assert rows(page, "Unread logs")[0][3].startswith("bad.csv, row")
