"""Seeded properties of the search, on random harnesses."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.wiring_graphs import graph_of, graph_of_log
from benchmarks.wiring_truth import matched
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import WAYS_OF_TESTING, RunConditions
from faultgraph_ingestion.wiring.simulator.faults import Faults
from faultgraph_ingestion.wiring.simulator.files import write_run
from faultgraph_ingestion.wiring.simulator.harness import SimulatedHarness
from faultgraph_ingestion.wiring.simulator.run import run_on, simulate_run
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.circuit.overruling import overruled
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import nets
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS

STARTER = TnGtn.starter()


def random_aircraft(seed, nodes=400):
    rng = np.random.default_rng(seed)
    return simulate_aircraft(
        AircraftLayout(nodes, channels_per_connector=32, spliced=0.15), rng
    ), rng


def findings(topology, run):
    return diagnose(STARTER, graph_of(topology, run.readings)).findings


def misplace(faults, rng):
    return faults.misplace(rng.integers(len(faults.adjacent)))


def loosen(faults, rng):
    return faults.loosen(f"ZIF{rng.integers(12):03}")


ONE_FAULT = {
    "break": ({"chafed": 0}, lambda faults, rng: faults.damage(rng.integers(400))),
    "leak": ({"chafed": 1, "chafed_only": 1}, lambda faults, rng: faults.damage(rng.integers(400))),
    "short": ({}, lambda faults, rng: faults.short(rng.integers(len(faults.adjacent)))),
    "neighbours": ({"miswire_modes": (1, 0, 0, 0)}, misplace),
    "any two": ({"miswire_modes": (0, 1, 0, 0)}, misplace),
    "three rolled": ({"miswire_modes": (0, 0, 1, 0)}, misplace),
    "whole plug": ({"miswire_modes": (0, 0, 0, 1)}, misplace),
    "leads": ({}, lambda faults, rng: faults.swap_leads(rng.integers(len(faults.alike)))),
    "off": ({"connector_modes": (1, 0, 0)}, loosen),
    "askew": ({"connector_modes": (0, 1, 0), "least_lifted": 0.5}, loosen),
    "dirty": ({"connector_modes": (0, 0, 1), "least_lifted": 0.5}, loosen),
    "connectors": ({}, lambda faults, _: faults.swap_connectors(["ZIF003", "ZIF004"])),
}


@pytest.mark.parametrize("fault", ONE_FAULT)
@pytest.mark.parametrize("seed", range(2))
def test_any_one_fault_in_a_random_harness_is_the_one_finding(fault, seed):
    topology, rng = random_aircraft(seed)
    changes, put_in = ONE_FAULT[fault]
    conditions, harness = replace(RunConditions(), **changes), SimulatedHarness(topology)
    faults = Faults(harness, conditions, rng)
    while not harness.causes:
        put_in(faults, rng)
    run = run_on(harness, conditions, rng)
    found, _ = matched(findings(topology, run), run.causes, nets(topology).to_dict())
    assert found["right"].tolist() == [True] * run.causes["visible"].sum()


@pytest.mark.parametrize("way", WAYS_OF_TESTING[:3])
def test_the_failed_rows_alone_give_the_same_findings(way, tmp_path):
    topology, rng = random_aircraft(10, 1200)
    run = simulate_run(topology, RunConditions().scaled(1.5).tested(way), rng)
    failed = replace(run, readings=run.readings[run.readings["result"] == "fail"])
    graph = graph_of_log(
        topology, write_run(failed, tmp_path, "run", confirmed=False), failures_only=True
    )
    whole, short = findings(topology, run), diagnose(STARTER, graph).findings
    assert len(whole) > 10
    assert [(f.where, set(f.explains)) for f in short] == [
        (f.where, set(f.explains)) for f in whole
    ]


@pytest.mark.parametrize("seed", range(4))
def test_a_sound_set_up_is_not_blamed(seed):
    topology, rng = random_aircraft(seed, 1200)
    run = simulate_run(topology, replace(RunConditions(), tester_share=0, swapped_share=0), rng)
    assert {f.diagnosis for f in findings(topology, run)} <= {"Fault3", "Fault4", "Short"}


@pytest.mark.parametrize("way", WAYS_OF_TESTING)
@pytest.mark.parametrize("favoured", range(4))
def test_no_network_can_drop_a_failed_reading_or_explain_a_leak_away(way, favoured):
    topology, rng = random_aircraft(favoured)
    run = simulate_run(topology, RunConditions().scaled(3).tested(way), rng)
    graph = graph_of(topology, run.readings)
    said = np.eye(4)[[favoured] * len(graph.failed)]
    causes = find_causes(graph, said, trust=1.2)
    moved = [row for cause in overruled(graph, causes, said, 0) for row in cause.explains]
    explained = sorted(row for cause in causes for row in cause.explains)
    assert explained == sorted(moved) == np.flatnonzero(graph.outcome > g.ASSUMED).tolist()
    set_up = [cause for cause in causes if cause.faults[0].diagnosis in PSEUDO_FAULTS]
    assert not any(g.LEAKY in graph.outcome[cause.explains] for cause in set_up)


def test_the_order_of_the_readings_has_no_say():
    topology, rng = random_aircraft(3, 1200)
    run = simulate_run(topology, RunConditions().scaled(2), rng)
    shuffled = replace(run, readings=run.readings.sample(frac=1, random_state=0))
    assert findings(topology, shuffled) == findings(topology, run)


@pytest.mark.parametrize("seed", range(2))
def test_any_faulty_parts_are_the_findings(seed):
    rng = np.random.default_rng(seed)
    topology = simulate_aircraft(AircraftLayout(800, parts=0.3), rng)
    run = simulate_run(topology, replace(RunConditions().scaled(0), part_share=0.3), rng)
    found, _ = matched(findings(topology, run), run.causes, nets(topology).to_dict())
    assert found["right"].tolist() == [True] * run.causes["visible"].sum() != []
