import pandas as pd
import pytest

from faultgraph import RunOptions
from faultgraph_schema.errors import ConflictError, NotFoundError


@pytest.fixture
def simulated(workspace, tmp_path):
    """Three confirmed runs of a small simulated aircraft, and a fourth with no labels."""
    # Continuity alone leaves the circuit in doubt, so that the network has a say.
    size = {"nodes": 1000, "runs": 4, "faults": 1.5, "test": "continuity"}
    files = workspace.wiring.simulate(tmp_path / "small", **size, seed=2)
    workspace.wiring.load("small", tmp_path / "small" / "aircraft")
    return files


def test_training_beats_the_ann_moves_the_meta_paths_and_keeps_old_diagnoses(workspace, simulated):
    wiring = workspace.wiring
    assert wiring.diagnose("small", simulated[-1])["model"].item() == "starter-1"
    wiring.add("small", simulated[:-1])
    trained = wiring.train(force=True)
    assert trained.scores.method == "whole runs held out, 3 folds"
    assert trained.scores.mean_f1 > 0.85 > 0.7 > trained.scores.baseline_mean_f1

    assert trained.scores.learned and trained.scores.gain["labels"].is_monotonic_increasing
    assert set(trained.changes["run"]) <= {"run4"}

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


@pytest.mark.usefixtures("brief_training")
def test_a_model_that_shows_no_real_fault_found_does_not_take_over(workspace, simulated):
    for file in simulated[:2]:
        log = pd.read_csv(file, dtype=str, keep_default_na=False)
        log.replace({"label": {"Fault3": "", "Fault4": ""}}).to_csv(file, index=False)
    workspace.wiring.add("small", simulated[:2])
    trained = workspace.wiring.train()
    assert not trained.current and "no real faults" in trained.objection
    assert workspace.wiring.current_model().name == "starter-1"
    assert workspace.wiring.models()["objection"].iloc[-1] == trained.objection
    assert trained.scores.compared_with == "starter-1" in trained.scores.mean_f1_by_model


@pytest.mark.usefixtures("brief_training")
def test_a_run_is_held_out_together_with_its_retests(workspace, simulated):
    workspace.wiring.add("small", simulated[:2])
    workspace.wiring.add("small", simulated[2], RunOptions(retest_of="run1-confirmed"))
    assert workspace.wiring.evaluate().method == "whole runs held out, 2 folds"
    assert workspace.wiring.models().empty


@pytest.mark.usefixtures("brief_training")
def test_evaluate_prints_every_model_and_the_paper_s_table(workspace, simulated, cli):
    with pytest.raises(NotFoundError, match="No run is confirmed"):
        workspace.wiring.train()
    cli("wiring", "add", "small", simulated[0])
    printed = cli("wiring", "evaluate", "--paper-table").out
    rows = [line.split() for line in printed.splitlines()]
    assert "whole connectors held out" in printed
    scored = [row[0] for row in rows if row[1:2] == ["Fault3"]]
    assert scored == ["TN-GTN+circuit", "TN-GTN", "Circuit", "ANN", "starter"]
    assert {row[0] for row in rows if row and row[0].endswith("%")} == {"20%", "40%", "60%", "80%"}
