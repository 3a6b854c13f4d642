"""Wear in the verdict, life left, acceptance limits and several labels, through the store."""

import json

import numpy as np
import pandas as pd
import pytest

from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError
from tests.models.rudder.toy import DESCRIPTION, campaign, run_table


def worn(unit, shifts, seed=0):
    runs = [run_table(f"{unit}-{n}", ["ok"] * 20, [seed, n]) for n in range(len(shifts))]
    days = pd.date_range("2026-03-01", periods=len(shifts)).astype(str)
    return pd.concat(
        run.assign(dead=run["dead"] + shift, unit=unit, date=day).drop(columns="state")
        for run, shift, day in zip(runs, shifts, days, strict=True)
    )


@pytest.fixture
def described(workspace, tmp_path):
    def load(text, rig="toy"):
        (tmp_path / "rig.toml").write_text(text)
        workspace.rudder.load(rig, tmp_path / "rig.toml")
        return workspace.rudder

    return load


@pytest.fixture
def fleet(described):
    """Six healthy units, which differ in `dead`."""
    rudder = described('unit = "unit"' + DESCRIPTION)
    units = [worn(f"k{n}", [own] * 4, n + 1) for n, own in enumerate([-5, -3, -1, 1, 3, 5])]
    rudder.add("toy", pd.concat(units).assign(state="ok"))
    rudder.train("toy")
    return rudder


def test_a_unit_with_a_warning_gets_no_all_clear_until_it_recovers(fleet, cli, tmp_path):
    fleet.add("toy", worn("U", [0, 0, 0, -0.5, -1.5, -2.5, -2.5, -2.5, 0])[::-1])
    said = json.loads(cli("rudder", "verdict", "toy", "U-7", "--format", "json", code=1).out)
    assert (said["verdict"], said["healthy"], said["outlook"]) == ("ok", False, "warning")
    assert said["warnings"][0].startswith("U: dead is falling")
    cli("rudder", "verdict", "toy", "U-8")

    printed = cli("rudder", "trend", "toy", "--unit", "U", "--out", tmp_path / "trend.csv").out
    assert "Up to the run U-7, these were moving: dead." in printed
    outlooks = pd.read_csv(tmp_path / "trend.csv")["outlook"].tolist()
    assert outlooks[2:4] == ["too early to tell", "no warning"]
    assert outlooks[5:] == ["warning"] * 3 + ["no warning"]


def test_half_a_test_or_a_replayed_file_ends_no_warning(fleet):
    table = worn("U", [0, 0, 0, -0.5, -1.5, -2.5, -2.5, 0])
    replayed = table[:20].assign(run="U-8", date="2026-03-09")
    fleet.diagnose("toy", pd.concat([table[:-12], replayed]))
    assert fleet.runs("toy")["outlook"][-3:].tolist() == ["warning"] * 3


@pytest.mark.parametrize("date", [None, "2099-01-01"])
def test_a_run_with_no_sure_date_hides_no_warning(fleet, date):
    table = worn("U", [0, 0, 0, 0, -1, -2, -3])
    fleet.diagnose("toy", table.assign(date=table["date"].mask(table["run"] == "U-1", date)))
    trend = fleet.trend("toy", "U")
    assert trend.warnings and "'U-1'" in trend.doubts[0]
    assert fleet.units("toy").set_index("unit").loc["U", ["healthy", "warning"]].tolist() == [0, 1]
    with pytest.raises(FaultgraphError, match="Give a past date to U-1"):
        fleet.failed("toy", "U")
    fleet.move_run("toy", "U-1", date="2026-03-02")
    assert fleet.verdict("toy", "U-1").healthy and not fleet.trend("toy", "U").doubts


def test_life_left_is_learned_from_failures_and_written_to_the_graph(fleet, workspace, cli):
    def wearing(unit, life, runs):
        return worn(unit, 12 * np.exp(0.3 * (np.arange(runs) - life + 1)), life)

    lives = {f"f{life}": life for life in range(9, 15)}
    fleet.add("toy", pd.concat(wearing(unit, life, life) for unit, life in lives.items()))
    fleet.add("toy", pd.concat([wearing("soon", 12, 10), wearing("later", 13, 5)]))
    assert "no unit 'f99'" in cli("rudder", "failed", "toy", "f9", "f99", code=2).err
    assert not fleet.runs("toy")["failed"].any()
    cli("rudder", "failed", "toy", *lives, "soon")
    assert fleet.failed("toy", "soon", undo=True) == ["soon-9"]
    assert fleet.trend("toy", "soon").runs["life_left"].isna().all()
    assert "from 6 failed units" in cli("rudder", "train", "toy").out

    soon = fleet.trend("toy", "soon").runs.iloc[-1]
    assert soon.life_left_least <= 2 <= soon.life_left_most and abs(soon.life_left - 2) < 1
    due = cli("query", "rudder-due-first", "--param", "rig=toy").out.splitlines()
    assert due[1].startswith("soon") and not any(line.startswith("f1") for line in due)
    odd = worn("odd", [0, 0, 0], 77)
    fleet.add("toy", odd.assign(lag=odd["lag"] - 30))
    due = workspace.query("rudder-due-first", {"rig": "toy"})
    assert due.loc[0, ["unit", "no_life"]].tolist() == ["odd", "out of range"]
    assert pd.isna(due.at[0, "life_left"])
    fleet.move_run("toy", "soon-9", "other")
    stored = workspace.query("MATCH (u:RigUnit {name: 'soon'}) RETURN u.life_left AS left")
    assert stored["left"].tolist() == [fleet.trend("toy", "soon").runs["life_left"].iloc[-1]]


def test_an_acceptance_limit_fails_a_run_whatever_the_model_says(trained, described, cli, tmp_path):
    run = run_table("r", ["ok"] * 20, 1).drop(columns="state")
    assert trained.diagnose("toy", run).runs.at[0, "healthy"]
    highest = run["lag"].max()
    described(f"{DESCRIPTION}[limits]\nlag = {{ high = {highest - 0.01} }}\nrise = [0, 99]")
    said = trained.verdict("toy", "r")
    assert (said.verdict, said.onset) == ("out of limits", run["lag"].argmax() + 1)
    trained.confirm("toy", "r", "ok")
    assert f"It reaches {highest}" in cli("rudder", "verdict", "toy", "r", code=1).out
    assert trained.diagnose("toy", run.assign(run="again")).runs.at[0, "verdict"] == "out of limits"
    with pytest.raises(InputError, match="no column 'lagg'"):
        described(f"{DESCRIPTION}[limits]\nlagg = [0, 1]")
    (tmp_path / "bare.toml").write_text(DESCRIPTION)
    lifted = " ".join(trained.changes("toy", tmp_path / "bare.toml"))
    assert "rise was 0 to 99, and is now none" in lifted and "no longer out of limits" in lifted
    assert "out of limits" in set(trained.bands("toy", "r").query("parameter == 'lag'")["status"])
    described(f"{DESCRIPTION}[limits]\nlag = {{ high = {highest} }}")
    assert trained.verdict("toy", "again").healthy


def test_each_of_several_labels_has_its_own_verdict(described):
    def labelled(table):
        return table.assign(motor=np.where(table["state"] == "slow", "weak", "fine"), hinge=0)

    def jammed(table):
        return table.assign(run=table["run"] + "j", travel=table["travel"] + 12, hinge=2)

    several = (
        'label = ["motor", "hinge"]\nhealthy = ["fine", 0]\nrun' + DESCRIPTION.split("run", 1)[1]
    )
    rudder, known = described(several), labelled(campaign(["ok", "slow"], repeats=6))
    rudder.add("toy", pd.concat([known, jammed(labelled(campaign(["ok", "slow"], seed=2)))]))
    assert list(rudder.train("toy", "lda").scores_by_label) == ["motor", "hinge"]
    new = labelled(campaign(["ok", "slow"], repeats=1, seed=1))
    new = pd.concat([new, jammed(new)]).drop(columns=["motor", "hinge"])
    done = rudder.diagnose("toy", new, name="new")
    assert done.runs["label_verdicts"].tolist() == [
        [f"motor={motor}", f"hinge={hinge}"] for hinge in (0, 2) for motor in ("fine", "weak")
    ]
    assert done.runs["healthy"].tolist() == [True, False, False, False]
    assert {done.runs.at[3, "verdict"], *done.runs.at[3, "also"]} == {"motor=weak", "hinge=2"}

    rudder.confirm("toy", "slow-0j", "hinge=2")
    assert rudder.confirmations("toy").at[0, "label"] == "motor=?; hinge=2"
    with pytest.raises(FaultgraphError, match="several labels"):
        rudder.confirm("toy", "slow-0j", "jam")
    assert rudder.evaluate("toy", "lda", label="hinge", baselines=False).macro_f1 > 0.95


def test_a_preview_tells_a_known_run_a_changed_one_and_a_future_date(rudder):
    run = run_table("r", ["ok"] * 5)
    assert rudder.preview("toy", run).runs.at[0, "status"] == "new"
    rudder.add("toy", run)
    assert rudder.preview("toy", run).runs.at[0, "status"] == "already stored"
    with pytest.raises(ConflictError, match="other measurements"):
        rudder.preview("toy", run.assign(lag=1))
    assert rudder.preview("toy", run.assign(lag=1), replace=True).runs.at[0, "status"] == "replaced"
    assert "in the future" in rudder.preview("toy", run, date="2099-01-01").remarks[0]


def test_a_label_that_means_healthy_is_no_new_fault(described):
    rudder = described(DESCRIPTION + '[labels]\njam = "Jammed"')
    for number, label in enumerate(["Healthy", "OK", "jammed"]):
        rudder.add("toy", run_table(label, ["ok"] * 5, number).drop(columns="state"), label=label)
    rudder.confirm("toy", "jammed", "Healthy")
    assert rudder.runs("toy")["labels"].tolist() == [["ok"], ["ok"], ["jam"]]
    assert rudder.classes("toy") == ["ok", "jam"]


def test_two_units_promise_nothing(described):
    rudder = described('unit = "unit"' + DESCRIPTION)
    rudder.add("toy", pd.concat([worn("a", [0] * 6, 1), worn("b", [1] * 6, 2)]).assign(state="ok"))
    assert "can promise nothing" in rudder.train("toy").remarks[0]
