"""The work list, the explorer and training, on the circuit simulator's data."""

import itertools
import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from faultgraph import RunOptions
from tests.app.steps import boxes, click_box, pick, press, rows, sees, type_in


@pytest.fixture(scope="module")
def wiring(module_workspace, tmp_path_factory):
    folder, wiring = tmp_path_factory.mktemp("simulated"), module_workspace.wiring
    files = wiring.simulate(folder, nodes=1500, runs=3, faults=3, seed=1)
    wiring.load("A1", folder / "aircraft")
    for serial, file in enumerate(files):
        wiring.diagnose("A1", file, RunOptions(serial=str(serial)))
    return wiring


def first_of(wiring, kind):
    found = (
        (run, wiring.work_list(run).query("kind == @kind", local_dict={"kind": kind}))
        for run in wiring.stored_runs()
    )
    return next((run, work.sort_values("nodes").iloc[-1]) for run, work in found if len(work))


def address(page, run, **more):
    return f"/{page}?{urlencode({'aircraft': 'A1', 'run': run.name, 'serial': run.serial, **more})}"


@pytest.mark.parametrize("kind", ["crossing", "plug swap"])
def test_moves_are_drawn_as_designed_and_as_found(wiring, page, kind):
    run, finding = first_of(wiring, kind)
    nodes = wiring.topology("A1").nodes.set_index("node")
    place = nodes["plug"] if kind == "plug swap" else nodes["plug"] + " pin " + nodes["pin"]
    page.goto(address("work-list", run, fault=finding.fault))
    designed, found = (
        dict(
            line.rsplit(" at ", 1)
            for line in picture.get_attribute("alt").split(": ")[1].split("; ")
        )
        for picture in (page.get_by_alt_text(title) for title in ("As designed", "As found"))
    )
    moves = wiring.moves(run).query("rank == @finding['rank']")
    stored = set(zip(moves["belongs_at"].map(place), moves["found_at"].map(place), strict=True))
    assert {(designed[what], found[what]) for what in designed} == stored != set()


def test_the_search_finds_a_plug_inside_a_connectors_finding(wiring, page):
    run, finding = first_of(wiring, "connector")
    pin = wiring.finding_pins(run, finding["rank"]).query("diagnosis == 'Fault1'").iloc[-1]
    assert pin.plug not in finding["where"]
    page.goto(address("work-list", run))
    type_in(page, "Search", f"{pin.plug} {pin.pin}")
    # Wait for the filtered table: the whole one holds that finding too.
    listed = page.get_by_test_id("stDataFrame").first.locator("tbody tr")
    expect(listed.first).to_be_attached()
    expect(listed.nth(4)).to_have_count(0)
    expect(page.locator("td", has_text=finding["where"]).first).to_be_attached()


def test_a_walk_pages_turns_and_is_shared_whole(wiring, page):
    run, finding = first_of(wiring, "connector")
    pins = wiring.finding_pins(run, finding["rank"]).query("diagnosis == 'Fault1'")
    failed = set(pins["plug"] + " pin " + pins["pin"])
    assert len(failed) > 28
    page.goto(address("explorer", run, kind="equipment", name=pins["holder"].iloc[0]))
    reached = {label for label, _ in boxes(page)}
    for number in range(1, -(-len(failed) // 14)):
        press(page, "Next")
        sees(page, f": {14 * number + 1} to ")
        reached |= {label for label, _ in boxes(page)}
    assert failed <= reached

    pin = pins.iloc[0]
    type_in(page, "Search", f"{pin.plug.lower()}-{pin.pin}")
    sees(page, f"1. From {pin.plug} pin {pin.pin}, direct links")
    pick(page, "Follow", "same connector")
    press(page, "Take this step")
    sees(page, "2. From")
    neighbour = boxes(page)[-1][0]
    click_box(page, neighbour)
    pick(page, "Follow", "its plug's connectors")
    press(page, "Take this step")
    sees(page, f"3. From {neighbour}, its plug's connectors")
    drawn = boxes(page)
    for (_, a), (_, b) in itertools.combinations(drawn, 2):
        assert a["x2"] <= b["x1"] or b["x2"] <= a["x1"] or a["y2"] <= b["y1"] or b["y2"] <= a["y1"]

    shared = page.context.new_page()
    shared.goto(page.url)
    sees(shared, f"3. From {neighbour}")
    assert [label for label, _ in boxes(shared)] == [label for label, _ in drawn]


def test_training_outlasts_its_page_and_scores_both_models_on_my_runs(wiring, page):
    page.goto("/models")
    sees(page, "on simulated faults, not on your runs")
    press(page, "Train on the confirmed runs")
    sees(page, "It goes on if you leave this page")
    page.goto("/cypher")
    page.get_by_role("link", name="See its scores").click(timeout=300_000)
    name = wiring.models()["model"].iloc[-1]
    scores = wiring.scores(name)
    means = scores.mean_f1_by_model
    rival = f"{scores.compared_with} has {means[scores.compared_with]:.3f}"
    sees(page, f"{scores.mean_f1:.3f} on your runs, where {rival}")
    assert {row[0]: row[1] for row in rows(page, "Scores")} == {
        m: f"{f1:.3f}" for m, f1 in means.items()
    }
    expect(page).to_have_url(re.compile(f"model={name}"))
    wiring.use_model(name)
    pick(page, "Model", "starter")
    press(page, "Make it current")
    sees(page, "starter-1 is the current model")
    expect(page.get_by_text(f"{name} is")).to_have_count(0)
