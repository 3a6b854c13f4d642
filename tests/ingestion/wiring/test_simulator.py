from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from faultgraph_ingestion.wiring.designs.topology import read_topology
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import WAYS_OF_TESTING, RunConditions
from faultgraph_ingestion.wiring.simulator.files import write_run, write_topology
from faultgraph_ingestion.wiring.simulator.harness import SimulatedHarness
from faultgraph_ingestion.wiring.simulator.run import run_on, simulate_fleet, simulate_run
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.outcomes import judge
from tests.ingestion.files import CASES


@pytest.fixture(scope="module")
def aircraft():
    return simulate_aircraft(AircraftLayout(), np.random.default_rng(0))


def simulated(aircraft, conditions):
    return simulate_run(aircraft, conditions, np.random.default_rng(1))


def test_the_default_is_the_paper_s_size_with_about_2000_failures(aircraft):
    assert (len(aircraft.nodes), len(aircraft.plugs), len(aircraft.equipment)) == (13892, 2016, 234)
    run = simulated(aircraft, RunConditions())
    counts = run.nodes["label"].value_counts().drop("Success")
    assert 1700 < counts.sum() < 2400
    assert list(counts.index) == ["Fault1", "Fault3", "Fault2", "Fault4", "Short"]
    assert run.nodes["masked"].any() and (run.readings["retest"] == "pass").any()
    pd.testing.assert_frame_equal(run.readings, simulated(aircraft, RunConditions()).readings)


def test_two_crossed_wires_read_open_and_joined_to_each_other_s_ends(tmp_path):
    topology, _ = read_topology([CASES / "loom"])
    harness, rng = SimulatedHarness(topology), np.random.default_rng(0)
    three, four = np.flatnonzero(np.isin(harness.names, ["P1-3", "P1-4"]))
    harness.held[[three, four]] = four, three
    readings = run_on(harness, RunConditions(), rng).readings.fillna({"other": ""})
    failed = readings[readings["result"] == "fail"]
    assert {(kind, *sorted(ends)) for kind, *ends in failed[["kind", "node", "other"]].values} == {
        ("continuity", "J1-3", "P1-3"),
        ("continuity", "J1-4", "P1-4"),
        ("insulation", "", "J1-3"),
        ("insulation", "", "J1-4"),
        ("isolation", "J1-3", "P1-4"),
    }


def test_with_no_faults_everything_passes(aircraft):
    assert set(simulated(aircraft, RunConditions().scaled(0)).readings["result"]) == {"pass"}


def test_every_failed_reading_has_a_cause_under_any_conditions():
    for _, (run,) in simulate_fleet(8, 1, seed=5):
        assert ((run.readings["result"] == "fail") == (run.readings["cause"] >= 0)).all()


@pytest.mark.parametrize("way", WAYS_OF_TESTING)
def test_its_files_are_read_back_as_they_were_simulated(way, tmp_path):
    built = simulate_aircraft(AircraftLayout(nodes=600, spliced=0.2), np.random.default_rng(0))
    run = simulated(built, RunConditions().scaled(2).tested(way))
    write_topology(built, tmp_path / "aircraft")
    topology, _ = read_topology([tmp_path / "aircraft"])
    results, _ = find_runs([write_run(run, tmp_path, "run", confirmed=True)])[0].read(topology)
    assert topology.digest() == built.digest()
    read = judge(results.readings, topology).value_counts(["kind", "result"]).to_dict()
    assert read == run.readings.value_counts(["kind", "result"]).to_dict()


def test_an_aircraft_with_parts_and_its_run_come_back_from_their_files(tmp_path):
    rng = np.random.default_rng(1)
    topology = simulate_aircraft(AircraftLayout(600, parts=0.3), rng)
    assert len(topology.nodes) == 600 and topology.parts["kind"].nunique() > 6
    write_topology(topology, tmp_path / "aircraft")
    read, _ = read_topology([tmp_path / "aircraft"])
    assert read.digest() == topology.digest() and not unprovable(netlist_of(read))

    sound = simulate_run(topology, RunConditions().scaled(0), rng)
    assert set(sound.readings["result"]) == {"pass"}
    run = simulate_run(topology, replace(RunConditions(), part_share=0.5), rng)
    results, _ = find_runs([write_run(run, tmp_path, "run", confirmed=False)], ReadOptions())[
        0
    ].read(read)
    outcomes = (
        rows.value_counts(["kind", "result"])
        for rows in (judge(results.readings, read), run.readings)
    )
    assert next(outcomes).to_dict() == next(outcomes).to_dict()
