import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from faultgraph.rudder import simulation, training
from faultgraph_models.rudder import diagnosis
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError
from tests.graph_store import StoredGraph
from tests.models.rudder.toy import DESCRIPTION, campaign, run_table

NEW = pd.concat([run_table("a", ["ok"] * 12, 1), run_table("b", ["jam"] * 12, 2)])


def test_diagnosing_without_a_model_stores_nothing(rudder, save, count):
    with pytest.raises(NotFoundError, match="no model yet"):
        rudder.diagnose("toy", save(NEW))
    assert count("(:RigRun)") == 0


def test_rows_come_back_in_the_inputs_order(trained, save):
    mixed = NEW.sort_index(kind="stable")
    rows = trained.diagnose("toy", save(mixed.drop(columns="state"))).rows
    assert rows["run"].tolist() == mixed["run"].tolist()
    assert rows["diagnosis"].tolist() == mixed["state"].tolist()
    assert rows["row"].tolist() == list(range(2, 26))


def test_repeating_adds_nothing(trained, count):
    assert len(trained.diagnose("toy").new) == 12
    before = count("()"), count("()-->()")
    again = trained.diagnose("toy")
    assert (again.new, len(again.rows)) == ([], 240)
    assert trained.train("toy", "lda").name == "lda-1"
    assert (count("()"), count("()-->()")) == before


def test_workers_do_no_run_twice(trained, count):
    with ThreadPoolExecutor(3) as pool:
        done = [name for it in pool.map(trained.diagnose, ["toy"] * 3) for name in it.new]
    assert len(done) == len(set(done)) == count("(:RigDiagnosis)") == 12


def test_a_new_model_keeps_old_diagnoses_and_one_can_go_back(trained, save, count):
    file = save(NEW.drop(columns="state"))
    trained.diagnose("toy", file)
    trained.train("toy", "trees", force=True)
    assert trained.runs("toy")["model"].iloc[-1] == "lda-1"
    trained.diagnose("toy", file)
    assert trained.runs("toy")["model"].iloc[-1] == "trees-1"
    trained.use_model("toy", "lda-1")
    assert trained.runs("toy")["model"].iloc[-1] == "lda-1"
    assert trained.models("toy")["current"].tolist() == [True, False]
    with pytest.raises(ConflictError, match="current model"):
        trained.remove_model("toy", "lda-1")
    trained.remove_model("toy", "trees-1")
    assert count("({model: 'trees-1'})") == count("()-[{model: 'trees-1'}]->()") == 0
    assert count("(:RigDiagnosis)") == 2


def test_a_confirmed_stretch_teaches_a_new_fault(trained, save):
    odd = run_table("odd", ["ok"] * 10 + ["surge"] * 30, 3).drop(columns="state")
    assert trained.diagnose("toy", save(odd)).runs["verdict"].tolist() == ["unfamiliar"]
    trained.confirm("toy", "odd", "jam", first=11)
    trained.confirm("toy", "odd", "surge", first=11, note="=loose cable")
    report = trained.train("toy", "lda")
    assert report.classes == ["ok", "jam", "slow", "surge"]
    assert "odd" in report.trained_on
    assert report.changes.to_numpy().tolist() == [["odd", "unfamiliar", "lda-1", "surge"]]
    assert trained.diagnose("toy", save(odd)).runs.loc[0, ["verdict", "onset"]].tolist() == [
        "surge",
        11,
    ]
    assert trained.confirmations("toy")["note"].tolist() == ["", "=loose cable"]
    assert trained.runs("toy")["labels"].iloc[-1] == []


@pytest.mark.parametrize(
    ("label", "stretch", "message"),
    [("jam", {"last": 13}, "has moments 1 to 12"), ("OK", {}, "writes that label 'ok'")],
)
def test_a_wrong_confirmation_is_refused(rudder, save, label, stretch, message):
    rudder.add("toy", save(NEW))
    with pytest.raises(FaultgraphError, match=message):
        rudder.confirm("toy", "a", label, **stretch)


def test_runs_past_one_transactions_worth_are_linked_when_diagnosed(trained, monkeypatch, count):
    monkeypatch.setattr(training, "MAX_RUN_MOMENTS", 100)
    trained.train("toy", "lda", window=20)
    assert count("(:Window {model: 'lda-2'})") == 5
    trained.diagnose("toy")
    assert count("(:Window {model: 'lda-2'})") == 12


def test_removing_leaves_nothing_behind(trained, count):
    trained.diagnose("toy")
    trained.confirm("toy", "ok-0", "ok")
    trained.remove_run("toy", "ok-0")
    assert count("(n) WHERE n.key STARTS WITH 'rig/toy/run/ok-0'") == 0
    trained.remove_rig("toy")
    assert count("(n) WHERE NOT n.key IN ['store', 'claims']") == 0


def test_raw_samples_are_diagnosed_by_cycle(workspace, tmp_path, save):
    rudder, samples = workspace.rudder, campaign(length=64)
    (tmp_path / "raw.toml").write_text('cycle = "cycle"' + DESCRIPTION)
    rudder.load("raw", tmp_path / "raw.toml")
    rudder.add("raw", save(samples.assign(cycle=samples.index // 8), "known.csv"))
    rudder.train("raw", "trees")
    new = run_table("new", ["slow"] * 24, 1).assign(cycle=lambda table: table.index // 8)
    rows = rudder.diagnose("raw", save(new)).rows
    assert rows["moment"].tolist() == [1] * 8 + [2] * 8 + [3] * 8
    assert set(rows["diagnosis"]) == {"slow"}


def test_browsing_imports_no_model_library(trained):
    trained.diagnose("toy")
    script = """
import sys
from faultgraph.workspace import Workspace
r = Workspace().rudder
r.rigs(), r.runs("toy"), r.models("toy"), r.model("toy").scores.summary, r.colours("toy")
r.timeline("toy", "jam-0"), r.signals("toy", "jam-0"), r.window("toy", "jam-0", 1)
r.verdict("toy", "jam-0"), r.bands("toy", "jam-0"), r.units(), r.trend("toy"), r.report("toy")
print({"torch", "sklearn", "lightgbm"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_the_demo_diagnoses_a_new_unit_and_can_be_repeated(workspace):
    first = simulation.demo(workspace.rudder, runs=40, moments=8)
    expected = ["NOR", *(f"F{n}" for n in range(1, 10))]
    assert (first.rows.groupby("run")["diagnosis"].last() == expected).sum() >= 8
    units = workspace.rudder.units().set_index("unit")
    assert units["verdict"].notna().all()
    assert units.at["worn0-unit06", "warning"] and units.at["worn0-unit06", "life_left"] > 0
    assert simulation.demo(workspace.rudder, runs=40, moments=8).new == []

    stored = StoredGraph(workspace)
    assert stored.undeclared() == set()
    # The demo has no limits, dates, resets or confirmations, and takes nothing back.
    occasional = """
        RigConfirmation HAS_CONFIRMATION Model.labels_withdrawn RigEvent.date RigEvent.parameter
        RigEvent.reason RigEvent.withdrawn RigEvent.withdrawn_by RigRun.date
        RigRun.outside_limits_from
    """
    assert stored.lacking("rudder") - set(occasional.split()) == set()


def test_a_worse_model_does_not_become_current_and_its_rejection_is_kept(trained):
    for run in ("slow-0", "jam-1"):
        trained.confirm("toy", run, "ok")
    report = trained.train("toy", "lda")
    assert not report.current
    assert trained.models("toy")["current"].tolist() == [True, False]
    assert trained.models("toy").at[1, "objection"] == report.objection
    assert trained.train("toy", "lda", force=True).current
    assert trained.model("toy").objection == report.objection


def test_confirmations_keep_who_when_and_their_history(trained):
    trained.confirm("toy", "ok-0", "slow", by="Kim")
    trained.confirm("toy", "ok-0", "jam", note="on second look", by="Lee")
    assert trained.runs("toy").at[0, "confirmed"] == ["jam"]
    assert trained.withdraw("toy", "ok-0", 2, reason="wrong run", by="Kim") == 1
    assert trained.runs("toy").at[0, "confirmed"] == ["slow"]
    history = trained.confirmations("toy", "ok-0", history=True)
    assert history[["by", "state"]].to_numpy().tolist() == [["Kim", "holds"], ["Lee", "withdrawn"]]
    assert history.loc[1, ["withdrawn_by", "reason"]].tolist() == ["Kim", "wrong run"]
    assert history.at[1, "confirmed"] <= history.at[1, "withdrawn"]
    with pytest.raises(NotFoundError, match="no confirmation 2"):
        trained.withdraw("toy", "ok-0", 2)


def test_a_run_removed_while_it_is_diagnosed_is_left_out(trained, monkeypatch, count):
    def removing(model, moments, diagnose=diagnosis.diagnose):
        if len(moments) == len(NEW):
            trained.remove_run("toy", "a")
        return diagnose(model, moments)

    monkeypatch.setattr(diagnosis, "diagnose", removing)
    done = trained.diagnose("toy", NEW)
    assert done.new == done.runs["run"].tolist() == done.rows["run"].unique().tolist() == ["b"]
    assert count("(n) WHERE n.key STARTS WITH 'rig/toy/run/a/'") == 0


def test_a_run_with_no_model_shows_its_values_and_no_band(rudder):
    assert rudder.units().empty
    rudder.add("toy", NEW)
    bands = rudder.bands("toy", "a")
    assert bands.query("parameter == 'rise'")["value"].tolist() == NEW["rise"][:12].tolist()
    assert set(bands["status"]) == {"no healthy range"}
    assert rudder.units()[["run", "healthy", "runs"]].to_numpy().tolist() == [["b", False, 2]]
    assert "not diagnosed" in rudder.report("toy")


def test_one_diagnosis_takes_few_round_trips_and_no_torch(trained, save):
    script = """
import sys, neo4j
from faultgraph.cli.main import main
statements, transactions, run = [], set(), neo4j.ManagedTransaction.run
def counted(self, statement, *given):
    statements.append(statement), transactions.add(self)
    return run(self, statement, *given)
neo4j.ManagedTransaction.run = counted
try:
    main(["rudder", "diagnose", "toy", sys.argv[1]])
finally:
    reads = [sum(part in it for it in statements) for part in ("weights.data", "summed_up_by = $")]
    print(len(transactions), len(statements), *reads, int("torch" in sys.modules))
"""
    printed = subprocess.check_output([sys.executable, "-c", script, save(NEW)], text=True)
    transactions, statements, *others = map(int, printed.splitlines()[-1].split())
    assert transactions <= 8 and statements <= 50
    # The weights are read once, the unit is followed once, and torch isn't imported.
    assert others == [1, 1, 0]
