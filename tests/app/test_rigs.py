"""A rig from its first table to a corrected run, with no terminal. The tests run in order."""

from urllib.parse import urlencode

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from faultgraph_app.views.rigs.window import singled_out
from tests.app.steps import pick, press, rows, sees, type_in, unfold, upload
from tests.faultgraph.rudder.test_units import worn
from tests.models.rudder.toy import DESCRIPTION, campaign, run_table

RIG = "**toy** <b>"
LABELS = '[labels]\nleak = "Oil leak"'


@pytest.fixture(scope="module")
def rudder(module_workspace):
    return module_workspace.rudder


def test_a_rig_is_described_by_picking_columns_and_labelled_before_any_model(
    rudder, page, tmp_path
):
    campaign().rename(columns={"state": "found"}).to_excel(tmp_path / "rig.xlsx", index=False)
    page.goto("/import?what=rig")
    type_in(page, "Rig", RIG)
    upload(page, tmp_path / "rig.xlsx")
    sees(page, "Describe the rig")
    pick(page, "Label column", "found")
    pick(page, "Healthy label", "ok")
    count = page.get_by_role("spinbutton", name="Subsystems")
    for subsystems, words in [("5", "would go unseen: travel, dead."), ("7", "How its columns")]:
        count.fill(subsystems)
        count.press("Enter")
        sees(page, words)
        expect(page.get_by_role("button", name="Store")).to_have_count(int(subsystems == "7"))
    pick(page, "Target subsystem", "rise")
    assert [row[0] for row in rows(page, "Runs")] == campaign()["run"].unique().tolist()
    press(page, "Store")
    sees(page, f"Runs stored for {RIG}: 12.")
    description = rudder.description(RIG)
    assert (description.label, description.healthy, description.target) == ("found", "ok", "rise")

    page.get_by_test_id("stTopNavLink").filter(has_text="Rudder").click()
    sees(page, "no healthy range in 20 of 20 moments")
    for label, first, note in [("slow", "1", "At first sight"), ("jam", "11", "Opened up")]:
        unfold(page, "Confirm or correct")
        pick(page, "What it was", label)
        page.get_by_role("spinbutton", name="From moment").fill(first)
        type_in(page, "Note", note)
        press(page, "Record")
        sees(page, f"Recorded: {label}")
    shown = [row[1:4] for row in rows(page, "Confirmations")]
    assert shown == [["slow", "1 to 20", "At first sight"], ["jam", "11 to 20", "Opened up"]]
    unfold(page, "Withdraw a confirmation")
    pick(page, "Confirmation", "1. slow")
    press(page, "Withdraw")
    sees(page, "Confirmed fault.")
    assert rudder.confirmations(RIG)["note"].tolist() == ["Opened up"]


def test_a_changed_description_is_shown_and_stored_with_its_tables(rudder, page, tmp_path):
    (tmp_path / "rig.toml").write_text(DESCRIPTION.replace('"state"', '"found"') + LABELS)
    new = pd.concat(
        [
            run_table("blank", ["ok"] * 20).assign(travel=np.nan),
            run_table("heavy", ["ok"] * 20, load=90.0),
            run_table("stiff", ["jam"] * 20),
        ]
    )
    new.drop(columns="state").to_csv(tmp_path / "new.csv", index=False)
    page.goto("/import?what=rig")
    type_in(page, "Rig", RIG)
    type_in(page, "Unit", "U7")
    upload(page, [tmp_path / "rig.toml", tmp_path / "new.csv"])
    sees(page, "'subsystems' changes.")
    press(page, "Store")
    sees(page, f"Runs stored for {RIG}: 3.")
    assert list(rudder.description(RIG).subsystems) == ["PTSS", "ER", "CS"]


def test_a_verdict_names_its_model_and_nothing_unread_is_within_range(rudder, page):
    old = rudder.train(RIG, "lda").name
    rudder.diagnose(RIG)
    page.goto("/")
    assert rows(page, "Rig units")[0][:4] == ["stiff", RIG, "U7", "jam"]
    new = rudder.train(RIG, "lda", seed=1, force=True).name
    page.get_by_role("link", name="stiff").click()
    sees(page, f"This verdict is by {old}, which isn't the current model.")
    press(page, "Diagnose again")
    sees(page, f"Diagnosed by {new}.", seconds=120)

    verdict = rudder.verdict(RIG, "stiff")
    sees(page, verdict.summary)
    assert rows(page, "Drivers")[0][:3] == [
        "travel",
        f"{verdict.drivers['value'][0]:.4g}",
        "▲ above",
    ]
    assert [row[0] for row in rows(page, "Broken relations")] == verdict.broken_relations[
        "parameter"
    ].tolist()
    sees(page, "travel: above in 20 of 20 moments")
    drawn = page.locator(".js-plotly-plot").first.evaluate(
        "plot => plot._fullData.map(t => [t.fill, t.y[0]])"
    )
    high = rudder.bands(RIG, "stiff").query("parameter == 'travel'")["high"].iloc[0]
    assert ["tonexty", pytest.approx(high)] in drawn
    sees(page, "Trend of unit U7")

    for run, words in {
        "blank": "travel: blank in 20 of 20",
        "heavy": "unseen condition in 20",
    }.items():
        page.goto(f"/rudder?{urlencode({'rig': RIG, 'run': run, 'window': 1})}")
        sees(page, words)
        expect(page.locator(".verdict.good")).to_have_count(0)
        expect(page.get_by_role("cell", name="within")).to_have_count(0)


def test_a_part_that_is_confirmed_healthy_clears_nothing(rudder, page):
    rudder.confirm(RIG, "stiff", "ok", last=5)
    page.goto("/rudder")
    sees(page, "Confirmed as ok in moments 1 to 5")
    expect(page.locator(".verdict.bad")).to_contain_text("Not healthy. The model said: jam")
    unfold(page, "Confirm or correct")
    pick(page, "What it was", "leak: Oil leak")
    press(page, "Record")
    sees(page, "Confirmed as leak")


def test_a_run_is_moved_renamed_and_removed_and_then_the_rig(rudder, page):
    page.goto("/rudder")
    for field, words, done in [("Unit", "U8", "is moved"), ("Name", "seized", "is now seized")]:
        unfold(page, "Move, rename or remove this run")
        page.get_by_role("textbox", name=field, exact=True).fill(words)
        page.keyboard.press("Enter")
        sees(page, done)
    assert rudder.runs(RIG).set_index("run").at["seized", "unit"] == "U8"
    unfold(page, "Move, rename or remove this run")
    press(page, "Remove the run")
    press(page, "Yes, remove it")
    sees(page, "seized is removed")
    assert len(rudder.runs(RIG)) == 14

    page.goto("/")
    unfold(page, "What is stored")
    pick(page, "Aircraft or rig", "toy")
    press(page, "Remove")
    press(page, "Yes, remove it")
    sees(page, "Load the demo")
    assert rudder.rigs().empty


def test_a_wearing_unit_shows_its_parameter_and_its_life_left(rudder, page, tmp_path):
    (tmp_path / "rig.toml").write_text('unit = "unit"' + DESCRIPTION)
    rudder.load("worn", tmp_path / "rig.toml")
    lives = [
        worn(f"f{life}", 9 * np.exp(0.5 * (np.arange(life) - life + 1)), life)
        for life in (9, 10, 11, 12)
    ]
    table = pd.concat([*lives[:3], lives[3][:-40]])
    rudder.add("worn", table.assign(state=np.where(table["date"] < "2026-03-04", "ok", "")))
    rudder.failed("worn", ["f9", "f10"])
    page.goto("/rudder?rig=worn&run=f11-10")
    unfold(page, "Record that the unit failed")
    press(page, "It failed")
    sees(page, "f11 failed.")
    rudder.train("worn")
    rudder.diagnose("worn", runs="f12-9")
    page.goto("/rudder?rig=worn&run=f12-9")
    for words in ("f12: dead is rising", "dead, against its healthy level", "Life left: "):
        sees(page, words)
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    sees(page, "dead: has moved")
    expect(page.get_by_role("combobox", name="Run")).not_to_have_value("f12-9: healthy")
    unfold(page, "Record an overhaul or a recalibration")
    type_in(page, "What was done", "New bush")
    press(page, "Start a new baseline")
    sees(page, "A new baseline starts on 2026-03-10.")
    assert rudder.events("worn")["reason"].iloc[-1] == "New bush"
    page.goto("/")
    assert rows(page, "Rig units")[0][-1]


def test_even_attention_is_not_drawn():
    edges = pd.DataFrame({"meta_path": "CS-ER-CS", "moment": 5, "to_moment": [1, 2, 3, 4]})
    assert singled_out(edges.assign(score=[0.2, 0.3, 0.25, 0.25])).empty
    assert singled_out(edges.assign(score=[0.1, 0.7, 0.1, 0.1]))["to_moment"].tolist() == [2]
