"""An engineer's way through the app, with no terminal."""

import re

from playwright.sync_api import expect

from tests import bench
from tests.app.steps import pick, press, sees, type_in, upload
from tests.models.rudder.toy import write_rig


def test_upload_diagnose_open_a_finding_confirm_and_query(workspace, page, tmp_path):
    page.goto("/import")
    type_in(page, "Aircraft", "bench")
    upload(page, sorted(bench.write_aircraft(tmp_path / "aircraft").iterdir()))
    sees(page, "nodes: 192")
    press(page, "Store")
    page.get_by_role("link", name="Add its test runs").click()
    sees(page, "Add the files")

    bad = bench.write_run(tmp_path / "bad.csv", ohms={"P01-2": "soon"})
    upload(page, [bad, bench.write_run(tmp_path / "monday.csv", **bench.FOUR_FAULTS)])
    expect(page.get_by_role("alert")).to_have_text(re.compile(r"^bad\.csv, row 3, column 'resist"))
    sees(page, "is read as insulation")
    press(page, "Store and diagnose")
    page.get_by_role("link", name="Open its work list").click()
    sees(page, "Re-seat Z01 on BOX1.")

    # The table is a canvas, whose rows are 31 pixels high.
    page.get_by_test_id("stDataFrame").first.click(position={"x": 200, "y": 31 * 4 + 15})
    sees(page, "Inspect the wire between P22 pin 4")
    expect(page).to_have_url(re.compile("finding=4"))
    page.get_by_role("tab", name="Confirm or correct").click()
    pick(page, "What the check found", "crossed pins")
    type_in(page, "Note", "seen at the bulkhead")
    press(page, "Record")
    sees(page, "Confirmed: crossed pins.")
    with page.expect_download() as download:
        press(page, "Retest list")
    assert len(download.value.path().read_text().splitlines()) == 1 + len(bench.TRUTH)

    page.goto("/cypher?query=model-disagreements")
    press(page, "Run")
    sees(page, "Rows: 2")
    expect(page.locator("td", has_text="seen at the bulkhead")).to_have_count(2)

    page.goto("/models")
    press(page, "Train on the confirmed runs")
    sees(page, "wiring-1 is the current model")
    pick(page, "Model", "starter-1")
    press(page, "Make it current")
    expect(page.get_by_role("button", name="Make it current")).to_be_disabled()
    assert workspace.wiring.current_model().name == "starter-1"


def test_upload_a_rig_train_and_diagnose(workspace, page, tmp_path):
    description, recording = write_rig(tmp_path)
    page.goto("/import?what=rig")
    type_in(page, "Rig", "toy")
    upload(page, [description, recording])
    expect(page.get_by_test_id("stFileChip")).to_have_count(2)
    press(page, "Store the description")
    page.get_by_role("button", name="Store", exact=True).click()
    page.get_by_role("link", name="Train a model").click()
    press(page, "Train on the confirmed runs")
    sees(page, "is the current model")
    page.goto("/")
    sees(page, "not diagnosed")
    page.goto("/rudder")
    press(page, "Diagnose the rig's runs")
    sees(page, "Meta-path weights")
    assert workspace.rudder.runs("toy")["verdict"].notna().all()
