"""Runs that once had a false all-clear, or a false blame, through the store."""

from pathlib import Path

import pandas as pd
import pytest

from faultgraph_cypher.server import damage
from faultgraph_schema.errors import NotFoundError

CASES = Path(__file__).parents[2] / "cases" / "rig-runs" / "actuator"


def case(name, units=None):
    table = pd.read_csv(CASES / f"{name}.csv")
    return table if units is None else table[table["unit"].isin(units)]


@pytest.fixture
def rudder(workspace):
    rudder = workspace.rudder
    rudder.load("act", CASES / "rig.toml")
    rudder.add("act", case("training"))
    rudder.train("act")
    yield rudder
    stored = workspace.query("rudder-all-clears", {"rig": "act"})
    columns = ["run", "healthy", "why_not"]
    assert stored[columns].to_numpy().tolist() == rudder.runs("act")[columns].to_numpy().tolist()


def test_only_a_whole_test_of_its_own_unit_is_healthy(rudder):
    causes = {
        "aborted": "too short",
        "one-load": "at load 20, load 30",
        "frozen": "too short",
        "quiet": "backlash is far quieter",
    }
    for name, cause in causes.items():
        runs = rudder.diagnose("act", case(name)).runs
        assert set(runs["verdict"]) == {"inconclusive"} and cause in runs.at[0, "causes"][0]
    assert rudder.diagnose("act", case("load-between")).runs["healthy"].all()
    assert rudder.diagnose("act", case("copy")).runs["why_not"].tolist() == [[], ["copy"]]
    rudder.remove_run("act", "copy-0")
    assert rudder.verdict("act", "copy-1").healthy


def test_wrong_confirmations_blind_nothing_and_take_their_all_clears_with_them(rudder):
    rudder.diagnose("act", pd.concat([case("friction"), case("load-between")]))
    rudder.confirm("act", "fric-00", "ok")
    assert rudder.train("act").odd_runs == ["fric-00"]
    assert rudder.verdict("act", "between-00").why_not == ["outdated"]
    assert rudder.diagnose("act").runs.query("run.str.startswith('fric')")["healthy"].sum() == 1

    for run in ("fric-01", "fric-02", "fric-07"):
        rudder.confirm("act", run, "ok")
    blind = rudder.train("act")
    assert not blind.current and "healthy that were refused" in blind.objection
    rudder.use_model("act", blind.name)
    assert rudder.diagnose("act", runs=["fric-04", "between-00"]).runs["healthy"].all()
    rudder.withdraw("act", "fric-01")
    assert rudder.verdict("act", "fric-04").why_not == ["label withdrawn"]
    assert rudder.verdict("act", "between-00").healthy


def test_a_faulty_run_that_its_file_labels_healthy_is_as_if_it_were_not_there(workspace):
    rudder, known, cleared = workspace.rudder, case("training-one-mislabelled"), {}

    def train(rig, runs):
        rudder.load(rig, CASES / "rig.toml")
        rudder.add(rig, runs)
        odd = rudder.train(rig).odd_runs
        cleared[rig] = rudder.diagnose(rig, case("friction")).runs["healthy"].tolist()
        return odd

    (odd,) = train("wrong", known)
    assert train("right", known[known["run"] != odd]) == []
    assert cleared["wrong"] == cleared["right"] and sum(cleared["wrong"]) <= 1


def test_no_run_has_the_all_clear_until_a_loss_of_writes_is_acknowledged(rudder, workspace, cli):
    assert rudder.diagnose("act", case("load-between")).runs["healthy"].all()
    rudder.confirm("act", "between-01", "ok")
    workspace.query(damage._NOTE_LOSS, write=True)
    assert not workspace.query("rudder-all-clears", {"rig": "act"})["healthy"].any()
    for run in ("between-00", "between-01"):
        assert rudder.verdict("act", run).why_not == ["lost writes"]

    assert "for act" in cli("db", "acknowledge", "--by", "Max", "--reason", "Entered again").out
    assert rudder.verdict("act", "between-00").healthy
    assert rudder.events("act")[["kind", "withdrawn_by"]].to_numpy().tolist() == [
        ["lost writes", "Max"]
    ]
    cli("db", "acknowledge", code=2)


def test_a_reset_starts_a_new_baseline(rudder, cli):
    runs = rudder.diagnose("act", case("series", ["runin", "recal"])).runs.set_index("run")
    assert runs.loc["runin-00":"runin-14", "healthy"].all()
    assert runs.loc[["runin-19", "recal-15"], "why_not"].str[0].tolist() == ["wearing"] * 2
    reset = "rudder", "reset", "act", "--unit", "recal", "--date", "2026-03-08", "--parameter"
    cli(*reset, "travel", "--reason", "the wrong sensor")
    assert not rudder.verdict("act", "recal-15").healthy
    cli(*reset, "current", "--reason", "recalibrated")
    assert rudder.runs("act").query("unit == 'recal'")["healthy"].all()
    assert not rudder.verdict("act", "runin-19").healthy
    cli(*reset, "current", "--undo")
    assert rudder.verdict("act", "recal-15").changed == ["current"]
    assert "recalibrated" in cli("rudder", "history", "act").out
    with pytest.raises(NotFoundError, match="no parameter 'amps'"):
        rudder.reset("act", parameter="amps", date="2026-03-08", reason="slip")


def test_what_most_units_do_is_said_once_and_blames_none(rudder):
    done = rudder.diagnose("act", case("season"))
    [warning] = done.warnings
    assert "The stand has drifted" in warning and "motor_c" in warning
    last_weeks = done.runs["why_not"][-9:].tolist()
    assert last_weeks.count(["stand drifted"]) >= 8 and all(last_weeks)


def test_a_failure_stays_with_its_unit(rudder, cli):
    def failed():
        return rudder.runs("act").query("failed")["run"].tolist()

    runs = case("series", ["steady"])
    rudder.add("act", runs[runs["run"] < "steady-03"])
    rudder.failed("act", "steady")
    rudder.add("act", runs[runs["run"].between("steady-03", "steady-06")])
    rudder.failed("act", "steady")
    assert "now at the end of 'steady-05'" in cli("rudder", "remove", "act", "steady-06").err
    assert "'steady-04'" in cli("rudder", "move", "act", "steady-05", "--unit", "other").err
    rudder.rename_run("act", "steady-04", "last")
    assert failed() == ["steady-02", "last"]
    assert rudder.failed("act", "steady", undo=True) == ["last"]
    assert "--run" in cli("rudder", "failed", "act", "steady", "--undo", code=2).err
    assert failed() == ["steady-02"]
