import numpy as np
import pandas as pd
import pytest

from faultgraph_ingestion.wiring.simulator.aircraft import Layout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import Conditions
from faultgraph_ingestion.wiring.simulator.fleet import simulate_fleet
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_schema.wiring.verdicts import judge


@pytest.fixture(scope="module")
def aircraft():
    return simulate_aircraft(Layout(), np.random.default_rng(0))


def simulated(aircraft, conditions):
    return simulate_run(aircraft, conditions, np.random.default_rng(1)).nodes


def test_the_default_is_the_paper_s_size_with_about_2000_failures(aircraft):
    assert (len(aircraft.nodes), len(aircraft.plugs), len(aircraft.equipment)) == (13892, 2016, 234)
    nodes = simulated(aircraft, Conditions())
    counts = nodes["label"].value_counts().drop("Success")
    assert 1700 < counts.sum() < 2400
    assert list(counts.index) == ["Fault1", "Fault3", "Fault2", "Fault4"]
    assert nodes["masked"].any() and (nodes["retest"] == "pass").any()


def test_an_open_wire_is_open_at_both_ends_and_a_seed_repeats(aircraft):
    nodes = simulated(aircraft, Conditions())
    ends = aircraft.wires.merge(nodes, on="node")
    assert (np.isinf(ends["ohms"]).groupby(ends["wire"]).nunique() == 1).all()
    pd.testing.assert_frame_equal(nodes, simulated(aircraft, Conditions()))


def test_with_no_faults_everything_passes(aircraft):
    assert set(simulated(aircraft, Conditions().scaled(0))["label"]) == {"Success"}


def test_labels_agree_with_the_limits_under_any_conditions():
    for topology, (run,) in simulate_fleet(8, 1, seed=5):
        results = run.results()
        judged = judge(results.readings, topology)
        labels = results.labels.set_index("node")["label"]
        failed = judged[judged["result"] == "fail"]
        assert set(failed["node"]) == set(labels[labels != "Success"].index)
        leaking = failed.loc[failed["kind"] == "insulation", "node"]
        assert set(labels[leaking]) <= {"Fault3", "Fault4"}
