"""From uploaded workbooks to a verdict, with nothing stored under the wrong name."""

import re

import openpyxl
import pandas as pd
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import press, rows, sees, type_in, upload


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
