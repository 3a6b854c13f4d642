"""An airframe's record on screen: what it owes, and every mistake mended."""

import datetime
import re

import pytest
from playwright.sync_api import expect

from faultgraph import RunOptions
from tests import bench
from tests.app.steps import download, pick, press, rows, sees, type_in, unfold

MONDAY, TUESDAY = datetime.date(2026, 3, 2), datetime.date(2026, 3, 3)
TWO_BREAKS = ["P22-4", "P05-1"]


@pytest.fixture
def monday(diagnosed):
    return diagnosed("monday", {"serial": "0017", "date": MONDAY}, opened=TWO_BREAKS)


def test_the_overview_counts_every_airframe(wiring, page, tmp_path):
    for serial in range(12):
        file = bench.write_run(tmp_path / "final.csv", opened=["P22-4"] if serial < 9 else [])
        wiring.diagnose_runs(wiring.add("bench", file, RunOptions(serial=f"S{serial}")))
    page.goto("/")
    stored = wiring.airframes()
    shown = {row[0]: (row[2], int(row[3])) for row in rows(page, "Airframes")}
    assert shown == {it.serial: (it.verdict, it.open_real) for it in stored.itertuples()}
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["3 of 12", "9", "0", "25%"])
    assert [row[3] for row in rows(page, "Recurring faults")] == ["9"]

    unfold(page, "What is stored")
    pick(page, "Aircraft or rig", "bench")
    press(page, "Remove")
    sees(page, "goes with its 12 runs")
    press(page, "Keep it")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(wiring.stored_runs()) == 12
    press(page, "Remove")
    press(page, "Yes, remove it")
    sees(page, "bench is removed")
    assert wiring.aircraft().empty


def test_a_last_passing_retest_still_shows_what_is_owed(wiring, monday, diagnosed, page):
    diagnosed("spot", {"serial": "0017", "date": TUESDAY}, only=["P01-1"])
    owed = wiring.verdict("bench", "0017").faults
    page.goto("/work-list")
    sees(page, "Serial 0017: open.")
    assert [row[2] for row in rows(page, "Open from other runs")] == owed["where"].tolist()
    assert len(owed) == 2
    file = download(page, "Retest list")
    assert file.suggested_filename == "bench-0017-spot-retest.csv"
    assert len(file.path().read_text().splitlines()) == 1 + 4

    page.get_by_role("link", name="its whole record").click()
    assert [row[4] for row in rows(page, "Open faults")] == owed["why"].tolist()
    assert [row[2] for row in rows(page, "History")] == ["monday", "spot"]
    page.get_by_role("link", name=owed["fault"].iloc[1]).click()
    sees(page, owed["action"].iloc[1])
    expect(page.get_by_role("link", name="spot")).to_be_visible()


def test_a_damaged_wire_shows_its_failed_pin_and_reading(wiring, monday, page):
    work = wiring.work_list(monday)
    page.goto("/work-list?aircraft=bench&run=monday&serial=0017")
    sees(page, work["action"].iloc[0])
    # The table is a canvas, whose rows are 31 pixels high.
    page.get_by_test_id("stDataFrame").click(position={"x": 100, "y": 31 * 2 + 15})
    expect(page).to_have_url(re.compile(f"fault={work['fault'].iloc[1]}"))
    plug = page.locator(".fg-pins", has_text="P22")
    expect(plug.locator("span")).to_have_text(["1", "2", "3", "4"])
    expect(plug.locator(".named")).to_have_attribute(
        "title", re.compile("pin 4: damaged wire, continuity open")
    )
    page.get_by_role("tab", name="Readings").click()
    assert ["P22 pin 4", "continuity", "open", "fail"] in rows(page, "Readings")


def test_of_two_tabs_the_second_is_refused_and_keeps_its_text(wiring, monday, page):
    second = page.context.new_page()
    for tab, repair in ((page, "New crimp"), (second, "New wire")):
        tab.goto("/work-list?finding=1")
        tab.get_by_role("tab", name="Confirm or correct").click()
        type_in(tab, "Repair", repair)
        type_in(tab, "Your name", repair[4:])
    press(page, "Record")
    sees(page, "Confirmed by crimp: damaged wire. Repair: New crimp")
    press(second, "Record")
    expect(second.get_by_role("alert")).to_contain_text("has changed since it was shown")
    expect(second.get_by_role("textbox", name="Repair", exact=True)).to_have_value("New wire")
    assert wiring.history(monday)["by"].tolist()[1:] == ["crimp"]
    press(second, "Record")
    sees(second, "Confirmed by wire: damaged wire. Repair: New wire")
    assert wiring.work_list(monday)["repair"].iloc[0] == "New wire"


def test_a_wrong_confirmation_needs_a_reason_and_can_be_withdrawn(wiring, monday, page):
    fault = wiring.faults(monday)["fault"].iloc[0]
    page.goto("/airframe?aircraft=bench&serial=0017")
    unfold(page, "Record a check or a repair")
    pick(page, "Fault", fault)
    pick(page, "What the check found", "tester connection")
    press(page, "Record")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^(?!.*--).*“Reason”"))
    type_in(page, "Reason", "The lead was loose")
    press(page, "Record")
    assert "The lead was loose" in rows(page, "Overrides")[0]

    unfold(page, "Withdraw an entry")
    pick(page, "Entry", "tester connection")
    page.get_by_role("textbox", name="Reason").last.fill("Wrong finding")
    press(page, "Withdraw")
    sees(page, "is withdrawn. It stays in the history")
    assert wiring.faults(monday)["real"].all()
    assert [row[1] for row in rows(page, "Open faults")] == ["damaged wire"] * 2


def test_a_run_is_moved_renamed_and_removed(wiring, monday, page):
    page.goto("/work-list")
    for field, words, button, stored in [
        ("Serial", "0018", "Move", "monday (serial 0018)"),
        ("Name", "final", "Rename", "final (serial 0018)"),
    ]:
        unfold(page, "Move, rename or remove this run")
        type_in(page, field, words)
        press(page, button)
        sees(page, f"is now {stored}")
        assert list(map(str, wiring.stored_runs())) == [stored]
    unfold(page, "Move, rename or remove this run")
    type_in(page, "Reason for the change", "A trial")
    press(page, "Remove the run")
    press(page, "Yes, remove it")
    sees(page, "No wiring test is stored")
    assert wiring.stored_runs() == []
