import json

import pandas as pd
import pytest

from tests.models.rudder.toy import campaign, run_table


def test_from_files_to_a_diagnosis(rudder, cli, save, tmp_path):
    cli("rudder", "load", "toy", tmp_path / "rig.toml")
    known = save(campaign(), "known.csv")
    assert "parameter of ER" in cli("rudder", "add", "toy", known, "--dry-run").out
    assert "240" in cli("rudder", "add", "toy", known).out
    trained = cli("rudder", "train", "toy", "--model", "lda", "--thresholds", "paper").out
    assert "CS-ER-CS: thresholds 0.63 and 0.58" in trained
    assert "known specimens only" in trained
    assert "5% of healthy runs were asked for" in trained and "only promise 20%" in trained

    new = save(run_table("=1+1", ["jam"] * 9, 1).drop(columns="state"))
    assert "travel" in cli("rudder", "diagnose", "toy", new, "--out", tmp_path / "out.csv").out
    out = pd.read_csv(tmp_path / "out.csv")
    assert list(out.columns[:4]) == ["run", "diagnosis", "confidence", "unfamiliar"]
    assert out[["run", "diagnosis"]].to_numpy().tolist() == [["'=1+1", "jam"]] * 9

    cli("rudder", "confirm", "toy", "=1+1", "jam", "--first", 2, "--note", "bent hinge")
    assert "bent hinge" in cli("rudder", "show", "toy", "=1+1").out
    assert "lda-1" in cli("rudder", "models", "list", "toy").out
    assert "=1+1" in cli("rudder", "list", "toy").out
    assert "--yes" in cli("rudder", "remove", "toy", code=2).err
    cli("rudder", "remove", "toy", "--yes")
    assert "toy" not in cli("rudder", "list").out


def test_evaluating_by_a_column(rudder, cli, save):
    table = campaign()
    rudder.add("toy", save(table.assign(half=table.index // 120, kind=table["state"] == "ok")))
    quick = "rudder", "evaluate", "toy", "--model", "lda", "--no-baselines", "--folds"
    printed = cli(*quick, "half").out
    assert "Held out: each value of 'half'" in printed
    assert printed.splitlines()[3].split()[:2] == ["lda", "1.000"]
    assert "no value in a stored column 'fold'" in cli(*quick, "fold", code=2).err
    assert "One fold holds all the healthy" in cli(*quick, "kind", code=2).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "toy"], "No run of 'toy' has a label"),
        (["train", "toy", "--model", "x"], "one of blend, hgann"),
        (["train", "toy", "--false-alarms", "5"], "lies from 0.01% to 50%"),
        (["train", "toy", "--thresholds", "1"], "--thresholds takes"),
        (["add", "toy", "absent.csv"], "absent.csv"),
        (["diagnose", "toy", "a.csv", "--out", "a.csv"], "would be overwritten"),
        (["models", "use", "toy", "blend-9"], "no model 'blend-9'"),
    ],
)
def test_a_mistake_exits_2_with_a_message(rudder, cli, arguments, message):
    assert message in cli("rudder", *arguments, code=2).err


def test_simulating_never_overwrites_unasked(cli, tmp_path):
    small = "rudder", "simulate", tmp_path, "--runs", 3, "--moments", 2
    cli(*small)
    assert len(pd.read_csv(tmp_path / "runs.csv")) == 6
    assert "--replace" in cli(*small, code=2).err


def test_verdicts_a_report_and_exit_codes(trained, cli, save, tmp_path):
    runs = [run_table(name, [state] * 20, 1) for name, state in (("<b>", "jam"), ("fine", "ok"))]
    new = save(pd.concat([*runs, runs[1].assign(run="dead", lag=None)]).drop(columns="state"))
    page, rows = tmp_path / "report.html", tmp_path / "verdicts.csv"
    printed = cli("rudder", "diagnose", "toy", new, "--report", page, "--verdicts", rows).out
    assert "dead: lag is blank" in printed
    assert pd.read_csv(rows)["verdict"].tolist() == ["jam", "ok", "inconclusive"]
    html = page.read_text(encoding="utf-8")
    assert "Healthy: 1 of 3" in html and "travel: above in 20" in html and "What broke" in html
    assert "<h2>&lt;b&gt;" in html and "src=" not in html

    said = json.loads(cli("rudder", "verdict", "toy", "<b>", "--format", "json", code=1).out)
    assert (said["verdict"], said["healthy"], said["model"]) == ("jam", False, "lda-1")
    assert said["drivers"][0]["parameter"] == "travel"
    cli("rudder", "verdict", "toy", "dead", code=1)
    cli("rudder", "verdict", "toy", "absent", code=2)
    cli("rudder", "verdict", "toy", "fine")
    cli("rudder", "confirm", "toy", "fine", "slow", "--by", "Kim")
    assert "Confirmed as slow" in cli("rudder", "verdict", "toy", "fine", code=1).out
    cli("rudder", "withdraw", "toy", "fine", 1)
    assert "withdrawn" in cli("rudder", "history", "toy").out.splitlines()[1]
    assert "no warning" in cli("rudder", "trend", "toy").out


def test_a_drafted_description_reads_its_own_table(workspace, cli, save, tmp_path):
    table, drafted = save(campaign().assign(fold=lambda it: it.index % 5)), tmp_path / "d.toml"
    cli("rudder", "describe", table, "--out", drafted)
    assert "exists" in cli("rudder", "describe", table, "--out", drafted, code=2).err
    assert len(workspace.rudder.preview("new", table, description=drafted).runs) == 12
    cli("rudder", "load", "new", drafted)
    cli("rudder", "add", "new", table)
    layout = workspace.rudder.layout("new")
    assert (layout.healthy, layout.conditions, len(layout.parameters)) == ("ok", ["load"], 7)
