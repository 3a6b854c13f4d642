"""An airframe's record on screen: what it owes, and every mistake mended."""

import datetime
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from faultgraph_cypher.server import damage
from tests import bench
from tests.app.steps import (
    agree,
    choose,
    download,
    entry,
    leads_to,
    pick,
    press,
    rows,
    sees,
    type_in,
    unfold,
)

MONDAY, TUESDAY = datetime.date(2026, 3, 2), datetime.date(2026, 3, 3)
REAL = "Real faults in the wiring"
TWO_BREAKS = ["P22-4", "P05-1"]


@pytest.fixture
def monday(diagnosed):
    return diagnosed("monday", {"serial": "0017", "date": MONDAY}, opened=TWO_BREAKS)


def test_removing_an_aircraft_asks_first(wiring, monday, page):
    page.goto("/")
    unfold(page, "What is stored")
    pick(page, "Aircraft or rig", "bench")
    press(page, "Remove")
    sees(page, "The aircraft bench goes")
    press(page, "Cancel")
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert len(wiring.stored_runs()) == 1
    press(page, "Remove")
    press(page, "Yes, remove it")
    sees(page, "bench is removed")
    assert wiring.aircraft().empty


def test_a_last_passing_retest_still_shows_what_is_owed(wiring, monday, diagnosed, page):
    diagnosed("spot", {"serial": "0017", "date": TUESDAY}, only=["P01-1"])
    owed = wiring.verdict("bench", "0017").faults
    page.goto("/work-list")
    sees(page, "Serial 0017: open.")
    assert [row[3] for row in rows(page, "Open from other runs")] == owed["where"].tolist()
    assert len(owed) == 2
    file = download(page, "Retest list")
    assert file.suggested_filename == "bench-0017-spot-retest.csv"
    assert len(file.path().read_text().splitlines()) == 1 + 4

    page.get_by_role("link", name="its whole record").click()
    assert [row[6] for row in rows(page, REAL)] == owed["why"].tolist()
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
    assert leads_to(plug, "P22").endswith("name=P22&kind=plug")
    page.get_by_role("tab", name="Readings").click()
    assert ["P22 pin 4", "continuity", "open", "fail"] in rows(page, "Readings")
    page.get_by_role("table", name="Readings", exact=True).get_by_text("P22 pin 4").first.click()
    sees(page, "Faults and repairs")


def test_of_two_tabs_the_second_is_refused_and_each_keeps_its_name(wiring, monday, page):
    second = page.context.new_page()
    for tab, repair in ((page, "New crimp"), (second, "New wire")):
        tab.goto("/work-list?finding=1")
        tab.get_by_role("tab", name="Confirm or correct").click()
        type_in(tab, "Repair", repair)
        type_in(tab, "Your name", repair[4:])
    press(page, "Record")
    agree(page, "would stay open")
    sees(page, "Confirmed by crimp: damaged wire. Repair: New crimp")
    press(second, "Record")
    expect(second.get_by_role("alert")).to_contain_text("has changed since it was shown")
    expect(second.get_by_role("textbox", name="Repair", exact=True)).to_have_value("New wire")
    assert wiring.history(monday)["by"].tolist()[1:] == ["crimp"]
    press(second, "Record")
    agree(second, "New wire")
    sees(second, "Confirmed by wire: damaged wire. Repair: New wire")

    second.get_by_role("link", name="its whole record").click()
    entry(second, "Defer")
    expect(second.get_by_role("textbox", name="Your name")).to_have_value("wire")


def test_a_wrong_confirmation_needs_a_reason_and_can_be_withdrawn(wiring, monday, page):
    page.goto("/airframe?aircraft=bench&serial=0017")
    entry(page, "Check or repair")
    pick(page, "Fault", "F1")
    pick(page, "What the check found", "tester connection")
    press(page, "Record")
    expect(page.get_by_role("alert")).to_have_text(re.compile("^(?!.*--).*“Reason”"))
    type_in(page, "Reason", "The lead was loose")
    press(page, "Record")
    agree(page, "would stay open")
    assert "The lead was loose" in rows(page, "Overrides")[0]
    assert [row[2] for row in rows(page, "First fix the test set-up")] == ["tester connection"]
    assert [row[2] for row in rows(page, REAL)] == ["damaged wire"]

    entry(page, "Withdraw", Reason="Wrong finding")
    pick(page, "Entry", "tester connection")
    press(page, "Withdraw")
    agree(page, "is withdrawn")
    sees(page, "is withdrawn. It stays in the history")
    assert wiring.faults(monday)["real"].all()


def test_a_concession_and_deferred_work_go_with_the_release(wiring, tested, page):
    high = dict.fromkeys(bench.both_ends(["P22-4"]), "3")
    tested("first", "02 09:00", ohms=high, opened=["P05-1"])
    page.goto("/airframe")
    entry(page, "Concede", Reference="C-7", Reason="Within the load's margin")
    pick(page, "Fault", "P22-4")
    page.get_by_role("spinbutton", name="Accepted up to").fill("4")
    press(page, "Concede")
    expect(page.get_by_role("dialog")).to_contain_text("up to 4 ohm")
    expect(page.get_by_role("dialog")).to_contain_text("Within the load's margin")
    agree(page, "would stay open")
    entry(page, "Defer", Reference="D-2")
    choose(page, "Wires", "wp05-1")
    press(page, "Defer")
    agree(page, "would turn from open to incomplete")
    sees(page, "Not yet shown, of revision 1")
    assert "P05-1" in rows(page, "Owed")[0][1]
    for table, name in [
        ("Owed", "P05-1"),
        ("Deferrals", "WP05-1"),
        ("History", "WP05-1"),
        ("Concessions", "P22-4"),
    ]:
        assert f"name={name}&" in leads_to(page.get_by_role("table", name=table), name)
    entry(page, "Release")
    page.get_by_text("Release it with its deferred work").click()
    press(page, "Release")
    agree(page, "Released by")
    assert "C-7" in rows(page, "Concessions")[0]
    unfold(page, "Cleared faults")
    assert {"conceded", "C-7"} < set(rows(page, "Cleared faults")[0])
    page.get_by_test_id("stTopNavLink").filter(has_text="Overview").click()
    assert re.match(r"incomplete, released\s.*concession", rows(page, "Airframes")[0][2])


def test_under_a_filter_the_row_that_takes_a_place_is_its_own_fault(wiring, monday, page):
    first, second = wiring.work_list(monday).itertuples()
    page.goto("/work-list")
    page.get_by_text("Real", exact=True).click()
    table, top_row = page.get_by_test_id("stDataFrame"), {"x": 100, "y": 31 + 15}
    sees(page, first.action)
    table.click(position=top_row)
    page.get_by_role("tab", name="Confirm or correct").click()
    pick(page, "What the check found", "tester connection")
    type_in(page, "Reason", "The lead was loose")
    press(page, "Record")
    agree(page, "would stay open")
    sees(page, "The model had said damaged wire")
    table.click(position=top_row)
    sees(page, second.action)
    page.go_back()
    sees(page, "The model had said damaged wire")


def test_a_search_for_a_faults_number_finds_that_fault_alone(wiring, diagnosed, page, tmp_path):
    wiring.load("bench", bench.write_aircraft(tmp_path / "renamed", {"Z01": "ZIF2"}))
    run = diagnosed("run", {"revision": 2}, opened=bench.LOOSE + bench.BROKEN)
    first, second = wiring.work_list(run).sort_values("number").itertuples()
    assert "ZIF2" in first.where
    page.goto("/work-list")
    sees(page, first.action)
    type_in(page, "Search", "f2")
    sees(page, second.action)


def test_a_run_is_moved_renamed_and_removed(wiring, monday, diagnosed, page):
    diagnosed("sunday", {"serial": "0018", "date": MONDAY - datetime.timedelta(1)})
    page.goto("/work-list")
    for field, words, foreseen, stored in [
        ("Serial", "0018", "0018 would turn from clear to open", "monday (serial 0018)"),
        ("Name", "final", "would stay open", "final (serial 0018)"),
    ]:
        unfold(page, "Move, rename or remove this run")
        box = page.get_by_role("textbox", name=field, exact=True)
        box.fill(words)
        box.press("Enter")
        agree(page, foreseen)
        sees(page, f"is now {stored}")
    unfold(page, "Move, rename or remove this run")
    type_in(page, "Reason for the change", "A trial")
    press(page, "Remove the run")
    agree(page, "would turn from open to clear")
    assert [run.name for run in wiring.stored_runs()] == ["sunday"]


def test_the_technicians_pages_fit_a_phone(monday, page):
    page.set_viewport_size({"width": 400, "height": 800})
    too_wide = """[...document.querySelectorAll('[data-testid=stMain], .fg-scroll')]
        .filter(box => box.scrollWidth > box.clientWidth + 1).length"""
    for link, shown in [("/", "2 real"), ("/airframe", "History"), ("/work-list", "Pins and")]:
        page.goto(link)
        sees(page, shown)
        assert page.evaluate(too_wide) == 0


def test_a_retest_names_what_it_cleared_and_later_work_ends_the_release(wiring, tested, page):
    first = tested("first", "02 09:00", opened=bench.SWAPPED)
    (fault,) = wiring.faults(first).itertuples()
    page.goto("/work-list")
    press(page, "Confirm 1 set-up fault")
    agree(page, fault.where)
    sees(page, "Confirmed: 1 set-up fault.")
    assert set(wiring.retest_list(first)["short"]) == {"F1"}

    wiring.release(tested("retest", "03 09:00"), by="Ivo")
    page.goto("/work-list")
    assert [row[0] for row in rows(page, "Cleared by this run")] == ["F1"]
    cleared = pd.read_excel(download(page, "Workbook").path(), "Cleared faults")
    assert cleared[["number", "cleared_by"]].to_numpy().tolist() == [[1, "retest"]]

    page.get_by_role("link", name="its whole record").click()
    entry(page, "Work", **{"What was done": "New backshell"})
    choose(page, "Disturbed", "p07")
    press(page, "Record the work")
    agree(page, "Its release by Ivo has lapsed")
    assert "no longer stands" in download(page, "Lapsed release").path().read_text("utf-8")


def test_a_repair_names_what_else_it_disturbed_and_a_release_its_revision(
    wiring, tested, page, tmp_path
):
    first = tested("first", "02 09:00", opened=bench.BROKEN)
    page.goto("/work-list")
    page.get_by_role("tab", name="Confirm or correct").click()
    type_in(page, "Repair", "New crimp")
    type_in(page, "Disturbed", "P07")
    press(page, "Record")
    agree(page, "P07")
    sees(page, "Repair: New crimp")
    assert "P07-1" in set(wiring.plan("bench", "17")[["from", "to"]].stack())

    wiring.remove_run(first, reason="A trial")
    sound = tested("sound", "03 09:00", serial="18")
    wiring.load("bench", bench.write_aircraft(tmp_path / "changed", {"WP22-4": ""}))
    page.goto("/airframe?aircraft=bench&serial=18")
    entry(page, "Release")
    press(page, "Release")
    expect(page.get_by_role("alert")).to_contain_text("“Built to revision”")
    pick(page, "Built to revision", "1")
    press(page, "Release")
    agree(page, "Released by")
    assert "to revision 1" in wiring.verdict_of(sound).released["what"]


def test_wires_are_deferred_before_the_first_test(wiring, page):
    page.goto("/airframe")
    unfold(page, "Defer wires of a serial with no test yet")
    type_in(page, "Serial", "0050")
    choose(page, "Wires", "wp05-1")
    page.get_by_role("textbox", name="Reference").fill("D-9")
    press(page, "Defer")
    agree(page, "serial 0050 would be incomplete")
    assert "D-9" in rows(page, "Deferrals")[0]


def test_a_loss_of_writes_is_acknowledged(workspace, wiring, tested, page):
    run = tested("first", "02 09:00")
    workspace.query(damage._NOTE_LOSS, write=True)
    page.goto("/")
    sees(page, "nothing of bench is clear")
    press(page, "Acknowledge")
    agree(page, "entered again")
    sees(page, "The loss is acknowledged")
    assert wiring.verdict_of(run).verdict == "clear" and wiring.lost_writes() == []
