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
        (["train", "toy", "--thresholds", "1"], "--thresholds takes"),
        (["add", "toy", "absent.csv"], "absent.csv"),
        (["diagnose", "toy", "a.csv", "--out", "a.csv"], "would overwrite the input"),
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
