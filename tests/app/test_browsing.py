"""Every page, empty and full. None of this may make the app import torch."""

import re

import pytest
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import pick, press, sees, settled, type_in
from tests.models.rudder.toy import write_rig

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
        "Work list": "No wiring test is stored",
        "Graph explorer": "nothing to explore",
        "Rudder": "No rig's run is stored",
        "Models": "The starter model is stored with",
        "Import": "Name the aircraft",
        "Cypher": "Read-only",
    }.items():
        page.get_by_test_id("stTopNavLink").filter(has_text=title).click()
        sees(page, words)


def test_every_page_of_a_full_workspace(full, page, app, tmp_path):
    description, recording = write_rig(tmp_path)
    full.rudder.load(HOSTILE, description)
    full.rudder.add(HOSTILE, recording)
    full.rudder.train(HOSTILE, "hgann")
    full.rudder.diagnose(HOSTILE)

    page.goto("/")
    page.get_by_role("link", name=HOSTILE).click()
    sees(page, "Meta-path weights")
    for path, words in {
        "/work-list": "Re-seat Z01 on BOX1.",
        "/explorer": "Click a point",
        "/import?what=runs": "Add the files",
        "/cypher?query=work-list": "quick set-up fixes first",
        "/work-list?aircraft=bench&run=gone": "isn't stored",
        "/models": "where the plain ANN has",
    }.items():
        page.goto(path)
        sees(page, words)
    pick(page, "Models of", HOSTILE)
    sees(page, "Scores, beside the simple models")
    pick(page, "Models of", "Wiring")
    sees(page, "Learned meta-paths")
    assert not re.search(r"\| +torch$", app.log.read_text(), re.MULTILINE)


def test_a_shared_link_opens_a_finding_and_users_text_stays_text(full, page):
    page.goto("/work-list?aircraft=bench&run=monday&finding=2")
    sees(page, f"Swap the tester's leads back between {HOSTILE} and P10.")
    page.goto("/explorer?aircraft=bench&run=monday&kind=node&name=P09-1")
    expect(page.locator("svg text").filter(has_text=HOSTILE)).to_have_count(1)
    settled(page)
    assert page.locator("img[src='z'], b:text-is('y'), strong:text-is('x')").count() == 0


def test_a_table_offers_no_export_that_would_leave_a_formula_live(full, page):
    page.goto("/work-list")
    sees(page, "Re-seat Z01 on BOX1.")
    table = page.get_by_test_id("stDataFrame").first
    table.hover()
    expect(table.get_by_role("button", name="Search")).to_be_visible()
    expect(table.get_by_role("button", name=re.compile("Download|CSV"))).to_have_count(0)


def test_the_explorer_searches_inspects_and_expands(full, page):
    page.goto("/explorer")
    type_in(page, "Search", "z01")
    expect(page).to_have_url(re.compile("kind=equipment&name=Z01"))
    points = page.locator(".scatterlayer .point")
    expect(points).to_have_count(1 + 1 + 4 + 16)
    settled(page)
    page.locator(".trace", has_text="BOX1").locator(".point").last.click(force=True)
    press(page, "Expand")
    expect(points).to_have_count(22 + 1 + 3)


def test_the_editor_is_read_only(full, page):
    page.goto("/cypher")
    type_in(page, "Cypher", "MATCH (run:TestRun) DETACH DELETE run")
    press(page, "Run")
    sees(page, "queries are read-only")
    assert len(full.wiring.stored_runs()) == 1
    type_in(page, "Cypher", "MATCH p = (:TestNode)-[]-() RETURN p LIMIT 6000")
    press(page, "Run")
    page.get_by_role("tab", name="Graph").click()
    sees(page, "Showing 150 of")


def test_a_foreign_host_header_is_refused(app, page):
    assert page.request.get(app.url, headers={"Host": "elsewhere.invalid"}).status == 400
    assert page.request.get(app.url).status == 200


def test_the_page_says_when_the_database_stops_and_recovers(full, page):
    full.server.stop()
    try:
        page.goto("/work-list")
        sees(page, "will load again when the database is back")
    finally:
        full.server.start()
    sees(page, "Re-seat Z01 on BOX1.")
