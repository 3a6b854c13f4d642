"""The stored graph and the cookbook's answers, on one rig that is trained once."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import rigs, runs, tensors
from faultgraph_cypher.statements import cookbook_statement
from faultgraph_models.rudder.archive import Archive, to_bytes
from faultgraph_models.rudder.training import train
from faultgraph_schema.rudder.settings import Settings
from tests.models.rudder.toy import DESCRIPTION, campaign, moments_from, run_table

KNOWN = campaign()
# The lag follows the error.
KNOWN["lag"] += 2 * (KNOWN["error"] - 50)
LATE = run_table("late", ["ok"] * 25 + ["slow"] * 15, 1)
LATE["lag"] += 2 * (LATE["error"] - 50)


@pytest.fixture(scope="module")
def rig(module_workspace, tmp_path_factory):
    folder, rudder = tmp_path_factory.mktemp("rig"), module_workspace.rudder
    (folder / "rig.toml").write_text(DESCRIPTION)
    KNOWN.to_csv(folder / "known.csv", index=False)
    LATE.drop(columns="state").to_csv(folder / "late.csv", index=False)
    rudder.load("toy", folder / "rig.toml")
    rudder.add("toy", [folder / "known.csv", folder / "late.csv"])
    rudder.train("toy", "lda", thresholds=(0.3, 0.1))
    rudder.train("toy", force=True)
    rudder.diagnose("toy")
    read = module_workspace.database.read
    stored = read(lambda tx: rigs.require_rig(tx, "toy"))
    key = read(lambda tx: model_store.current_model(tx, stored.key)).key
    return SimpleNamespace(
        rudder=rudder,
        read=read,
        stored=stored,
        weights=read(lambda tx: model_store.read_weights(tx, key)),
        ask=lambda statement, **given: read(lambda tx: tx.frame(statement, **given)),
    )


def test_each_moment_has_one_readable_node_for_each_subsystem(rig):
    found = rig.ask(
        """MATCH (:RigRun {name: 'late'})-[:HAS_MOMENT]->(m:Moment)-[:HAS_SUBSYSTEM]->(er:ER)
        RETURN er.rise AS rise, m.load AS load ORDER BY m.moment"""
    )
    pd.testing.assert_frame_equal(found, LATE[["rise", "load"]])
    assert rig.ask("MATCH (n:Subsystem) RETURN count(n)").iat[0, 0] == 3 * (len(KNOWN) + len(LATE))


def test_edges_stay_in_a_run_look_back_and_pass_both_tests(rig):
    edges = rig.ask(
        """MATCH (a)-[e:CORRELATES {model: 'lda-1'}]->(b)
        MATCH (one)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(a)
        MATCH (two)-[:HAS_MOMENT]->()-[:HAS_SUBSYSTEM]->(b)
        RETURN one = two AND a.moment >= b.moment AND (a:ER XOR b:ER)
               AND e.similarity >= 0.3 AND e.pearson_change >= 0.1 AS right"""
    )
    assert len(edges) > 100
    assert edges["right"].all()


def test_training_through_the_graph_and_in_memory_give_the_same_model(rig):
    moments = rig.read(
        lambda tx: tensors.read_labelled(
            tx, rig.stored, runs.require_runs(tx, rig.stored, sorted(set(KNOWN["run"])))
        )
    )
    by_name = moments_from(KNOWN.sort_values("run", kind="stable"))
    np.testing.assert_array_equal(moments.values, by_name.values)
    assert to_bytes(train(moments, Settings()).model) == rig.weights


def test_the_stored_diagnosis_is_the_one_made_in_memory(rig):
    expected = Archive(rig.weights).model.predict(moments_from(LATE)).probabilities
    stored = rig.rudder.timeline("toy", "late")[["p_ok", "p_jam", "p_slow"]]
    np.testing.assert_allclose(stored, expected, atol=1e-4)


@pytest.mark.parametrize("subsystem", ["CS", "PTSS"])
def test_the_named_meta_paths_are_the_models_tensors(rig, subsystem):
    model, moments, name = (
        Archive(rig.weights).model,
        moments_from(LATE),
        f"{subsystem}-ER-{subsystem}",
    )
    expected = model.linker.meta_paths(model.scaler.features(moments), moments.position)[subsystem]
    assert expected.size
    for query in (name, "rudder-meta-path"):
        pairs = rig.ask(
            cookbook_statement(query), rig="toy", run="late", subsystem=subsystem, model=None
        )
        np.testing.assert_array_equal(pairs[["earlier_moment", "moment"]].T - 1, expected)
        assert pairs["score"].between(0, 1).all()
    graph = rig.rudder.hetero_data("toy", "late")
    assert graph["ER"].x.shape == (len(LATE), 3)
    np.testing.assert_array_equal(graph[subsystem, name, subsystem].edge_index, expected)


def test_which_subsystem_drives_each_fault(rig):
    table = rig.ask(cookbook_statement("rudder-fault-drivers"), rig="toy")
    top = table.drop_duplicates("fault").set_index("fault").loc[["slow", "jam"]]
    assert top["subsystem"].tolist() == ["ER", "CS"]
    assert [names[0] for names in top["parameters"]] == ["rise", "travel"]


def test_when_a_fault_began(rig):
    statement = cookbook_statement("rudder-fault-onset")
    [row] = rig.ask(statement, rig="toy", run="late").itertuples()
    assert (row.verdict, row.onset) == ("slow", 26)
    faulty = {"late", *KNOWN.loc[KNOWN["state"] != "ok", "run"]}
    assert set(rig.ask(statement, rig="toy", run=None)["run"]) == faulty


def test_windows_tile_the_run_and_show_their_evidence(rig):
    windows = rig.rudder.windows("toy", "late")
    assert [*windows["first"], len(LATE) + 1] == [1, *(windows["last"] + 1)]
    assert windows["verdict"].tolist() == ["ok" if n < 26 else "slow" for n in windows["last"]]
    view = rig.rudder.window("toy", "late", int((windows["first"] <= 30).sum()))
    assert view.correlations["moment"].between(view.first, view.last).all()
    assert len(view.associations)
    assert set(view.meta_path_weights) == {"CS-ER-CS", "PTSS-ER-PTSS"}
    driver = view.drivers.iloc[0]
    assert (driver["parameter"], driver["subsystem"]) == ("rise", "ER")
    assert driver["value"] > driver["healthy_high"]


def test_the_learned_relations_and_those_that_broke(rig):
    lag = rig.ask(cookbook_statement("rudder-relations"), rig="toy", parameter="lag").iloc[0]
    assert (lag["follows"], lag["slope"]) == ("error", pytest.approx(2, abs=0.3))
    between = rig.ask(cookbook_statement("rudder-subsystem-relations"), rig="toy")
    assert {("PTSS", "ER"), ("ER", "PTSS")} <= set(
        zip(between["subsystem"], between["follows"], strict=True)
    )
    broken = rig.ask(cookbook_statement("rudder-broken-relations"), rig="toy", run="late").iloc[0]
    assert broken[["parameter", "onset"]].tolist() == ["rise", 26]
    assert broken["residual"] == pytest.approx(12, abs=1)
    assert rig.rudder.broken_relations("toy", "late").at[0, "strain"] == broken["strain"]
    assert rig.rudder.broken_relations("toy", "ok-0").empty
