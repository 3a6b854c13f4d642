import pandas as pd
import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import ConflictError, NotFoundError


@pytest.fixture
def simulated(workspace, tmp_path):
    """Three confirmed runs of a small simulated aircraft, and a fourth with no labels."""
    files = workspace.wiring.simulate(tmp_path / "small", nodes=1500, runs=4, faults=1.5, seed=2)
    workspace.wiring.load("small", tmp_path / "small" / "aircraft")
    return files


def test_training_beats_the_ann_moves_the_meta_paths_and_keeps_old_diagnoses(workspace, simulated):
    wiring = workspace.wiring
    assert wiring.diagnose("small", simulated[-1])["model"].item() == "starter-1"
    wiring.add("small", simulated[:-1])
    trained = wiring.train(force=True)
    assert trained.scores.method == "whole runs held out, 3 folds"
    assert trained.scores.mean_f1 > 0.85 > 0.7 > trained.scores.baseline_mean_f1

    before, after = (
        wiring.meta_paths(name).set_index(["channel", "meta_path"])["weight"]
        for name in ("starter-1", trained.model)
    )
    assert (after - before).abs().max() > 0.01

    assert set(wiring.diagnose("small")["model"]) == {trained.model}
    run = wiring.run("small", "run4")
    wiring.use_model("starter-1")
    assert wiring.summaries([run])["model"].item() == "starter-1"
    assert wiring.diagnose_runs([run]) == []
    assert "small: run1-confirmed" in wiring.models()["trained_on"].iloc[-1]

    assert wiring.train(force=True).model == trained.model, "the same seed gives the same model"
    with pytest.raises(ConflictError, match="current"):
        wiring.remove_model(trained.model)
    wiring.remove_model("starter-1")
    assert (
        workspace.query("MATCH (d:Diagnosis) RETURN DISTINCT d.model").iloc[:, 0].item()
        == trained.model
    )


def test_a_model_that_finds_fewer_real_faults_does_not_take_over(workspace, simulated):
    # One run teaches that real faults are the tester's; the other holds the truth.
    wrong = pd.read_csv(simulated[0], dtype=str).drop(columns="insulation (Mohm)")
    wrong["label"] = wrong["label"].replace(["Fault3", "Fault4"], "Fault1")
    wrong.to_csv(simulated[0], index=False)
    workspace.wiring.add("small", simulated[:2])
    trained = workspace.wiring.train()
    assert not trained.current and "real faults" in trained.objection
    assert workspace.wiring.current_model().name == "starter-1"


def test_a_run_is_held_out_together_with_its_retests(workspace, simulated):
    workspace.wiring.add("small", simulated[:2])
    workspace.wiring.add("small", simulated[2], RunOptions(retest_of="run1-confirmed"))
    assert workspace.wiring.evaluate().method == "whole runs held out, 2 folds"
    assert workspace.wiring.models().empty


def test_evaluate_prints_both_models_and_the_paper_s_table(workspace, simulated, cli):
    with pytest.raises(NotFoundError, match="No run is confirmed"):
        workspace.wiring.train()
    cli("wiring", "add", "small", simulated[0])
    printed = cli("wiring", "evaluate", "--paper-table").out
    rows = [line.split() for line in printed.splitlines()]
    assert "whole connectors held out" in printed
    assert {(row[0], row[1]) for row in rows if row[1:2] == ["Fault3"]} == {
        ("TN-GTN", "Fault3"),
        ("ANN", "Fault3"),
    }
    assert {row[0] for row in rows if row and row[0].endswith("%")} == {"20%", "40%", "60%", "80%"}
