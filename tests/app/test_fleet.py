"""The Fleet and Plan pages."""

import pandas as pd
from playwright.sync_api import expect

from tests import bench
from tests.app.steps import agree, download, leads_to, pick, press, rows, sees, unfold, upload


def test_a_pattern_leads_to_its_airframes_and_a_marginal_wire_to_the_explorer(
    wiring, page, tmp_path
):
    logs = [
        bench.write_run(
            tmp_path / f"sn{n}.csv",
            opened=bench.BROKEN * (n > 1),
            ohms={3: {"P20-1": "0.9"}, 4: {"P21-1": "1.5"}}.get(n, {}),
            header={"Serial": f"S{n}"},
        )
        for n in range(1, 7)
    ]
    wiring.diagnose("bench", logs)
    page.goto("/")
    shown = {row[0]: (row[2], row[4]) for row in rows(page, "Airframes")}
    assert shown == {f"S{n}": ("open", "1 real") for n in range(2, 7)} | {"S1": ("clear", "")}
    expect(page.get_by_test_id("stMetricValue")).to_have_text(["1 of 6", "5", "0", "17%"])
    page.get_by_text("Clear 1").click()
    expect(page.get_by_role("link", name="S2")).to_have_count(0)

    page.get_by_role("link", name="bench has 1").click()
    sees(page, "Lead: P22 pin 4")
    sees(page, "Too few airframes: bench has 6")
    assert pd.read_csv(download(page, "Patterns").path())["observed"].tolist() == [5]
    page.get_by_role("link", name="S3").click()
    assert rows(page, "Marginal wires")[0][:4] == ["P20-1", "continuity", "0.9", "0.4"]
    page.get_by_role("table", name="Marginal wires").get_by_role("link").click()
    sees(page, "Serial S3, P20-1")
    expect(page.locator(".js-plotly-plot .point")).to_have_count(6)
    assert "name=P20-1" in leads_to(page.get_by_text("On all serials:"), "P20-1")
    page.get_by_text("Explore on S3:").get_by_role("link", name="P20-1").click()
    expect(page.locator(".fg.heading")).to_have_text("P20 pin 1")
    page.go_back()
    pick(page, "Show", "Associations")
    assert rows(page, "Associations")[0][:2] == ["NPN", "1.000"]


def test_a_plan_is_downloaded_and_a_program_that_lacks_a_row_is_told(wiring, page, tmp_path):
    page.goto("/plan")
    sees(page, "A smallest program has 96 readings")
    header, first, *others = download(page, "Program").path().read_text().splitlines()
    (tmp_path / "ours.csv").write_text("\n".join([header, *others]))
    upload(page, tmp_path / "ours.csv")
    ((_, lacks),) = rows(page, "Audit")
    assert all(pin in lacks for pin in first.split(",")[:2])
    pin = first.split(",")[0]
    assert f"name={pin}" in leads_to(page.get_by_role("table", name="Audit"), pin)


def test_a_change_of_requirements_first_shows_the_verdicts_that_it_changes(wiring, tested, page):
    run = tested("first", "02 09:00")
    page.goto("/plan")
    unfold(page, "What every airframe needs")
    page.get_by_text("A test for shorts, in each hook-up").click()
    press(page, "Require them")
    assert rows(page, "Changed verdicts") == [["17", "clear", "incomplete"]]
    agree(page, "is owed")
    sees(page, "That changed 1 verdict.")
    assert wiring.verdict_of(run).verdict == "incomplete"
