"""Every page, empty and full. Users' text stays text, and old links keep working."""

import re

import pytest
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import boxes, click_box, press, sees, type_in

HOSTILE = "**x** <b>y</b> ![](z)"


@pytest.fixture
def full(workspace, tmp_path):
    workspace.wiring.load("bench", bench.write_aircraft(tmp_path / "aircraft", {"P09": HOSTILE}))
    workspace.wiring.diagnose(
        "bench", bench.write_run(tmp_path / "monday.csv", **bench.FOUR_FAULTS)
    )
    return workspace


def test_every_page_of_an_empty_workspace(workspace, page):
    page.goto("/")
    sees(page, "Load the demo")
    for title, words in {
        "Airframe": "No wiring test is stored",
        "Plan": "No aircraft is stored",
        "Fleet": "No wiring test is stored",
        "Explorer": "nothing to explore",
        "Work list": "No wiring test is stored",
        "Rudder": "No rig's run is stored",
        "Models": "The starter model is stored with",
        "Import": "Name the aircraft",
        "Cypher": "Read-only",
    }.items():
        page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        sees(page, words)


def test_old_links_open_and_users_text_stays_text(full, page):
    page.goto("/work-list?aircraft=bench&run=monday&finding=2")
    sees(page, f"Swap the tester's leads back between {HOSTILE} and P10.")
    page.get_by_role("link", name="its whole record").click()
    sees(page, f"{HOSTILE} and P10")
    assert page.locator("img[src='z'], b:text-is('y'), strong:text-is('x')").count() == 0
    page.goto("/explorer?aircraft=bench&run=monday&kind=node&name=P09-1&way=NPN")
    assert [label for label, _ in boxes(page)] == [f"{HOSTILE} pin {pin}" for pin in "1234"]
    click_box(page, f"{HOSTILE} pin 2")
    assert page.frame_locator("iframe").locator("b").count() == 0
    page.goto("/work-list?aircraft=bench&run=gone")
    sees(page, "isn't stored")


@pytest.mark.usefixtures("brief_training")
def test_a_model_of_one_finding_has_no_score_and_keeps_its_rejection(full, page):
    full.wiring.confirm(full.wiring.run("bench", "monday"), 1)
    trained = full.wiring.train()
    page.goto(f"/models?model={trained.model}")
    sees(page, f"It wasn't made current: {trained.objection}")
    expect(page.get_by_text("Mean F1")).to_have_count(0)
    press(page, "Make it current")
    sees(page, "It is current, although")
    assert full.wiring.current_model().name == trained.model


def test_a_table_offers_no_export_that_would_leave_a_formula_live(full, page):
    page.goto("/work-list")
    sees(page, "Re-seat Z01 on BOX1.")
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name=re.compile("Download|CSV"))).to_have_count(0)


def test_the_editor_reads_only_keeps_its_draft_and_is_in_the_address(full, page):
    page.goto("/cypher")
    for cypher, answer in {
        "MATCH (run:TestRun) DETACH DELETE run": re.compile("queries are read-only.$"),
        "RETURN nothing": re.compile(r'^(?!.*EXPLAIN).*line 1, column 8\)\s+"RETURN', re.DOTALL),
        "SHOW DATABASES": "Rows: 2",
        "MATCH p = (:Plug {name: 'P01'})<-[:ON_PLUG]-() RETURN p": "Rows: 4",
    }.items():
        type_in(page, "Cypher", cypher)
        press(page, "Run")
        sees(page, answer)
    assert len(full.wiring.stored_runs()) == 1
    page.reload()
    page.get_by_role("tab", name="Graph").click()
    assert {label for label, _ in boxes(page)} == {"P01", *bench.pins("P01")}

    type_in(page, "Cypher", "RETURN 'a draft'")
    page.get_by_role("combobox", name="Query").fill("work-list")
    page.get_by_role("option", name="work-list").click()
    sees(page, "Its Cypher")
    press(page, "Run")
    sees(page, "Rows: 4")
    page.reload()
    sees(page, "Rows: 4")
    page.get_by_role("combobox", name="Query").fill("Your own")
    page.get_by_role("option", name="Your own Cypher").click()
    expect(page.get_by_role("textbox", name="Cypher")).to_have_value("RETURN 'a draft'")
