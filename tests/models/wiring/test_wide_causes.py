"""One cause, one finding: any group can fail in any way."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.wiring_graphs import graph_of
from benchmarks.wiring_wide import is_wide, scored_day
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import WIDE_CAUSES, RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_schema.wiring.findings import Level, Symptom
from tests.models.wiring.test_cases import findings as findings_of_log

STARTER = TnGtn.starter()
AIRCRAFT = simulate_aircraft(AircraftLayout(1600, routed=True), np.random.default_rng(0))
QUIET = replace(RunConditions().scaled(0.5), tester_share=0, swapped_share=0)


def day(wide, seed=0):
    return simulate_run(AIRCRAFT, replace(QUIET, wide=wide), np.random.default_rng(seed))


def findings(readings):
    return diagnose(STARTER, graph_of(AIRCRAFT, readings)).findings


def widest(found):
    return max(found, key=lambda finding: len(finding.explains))


@pytest.mark.parametrize("wide", WIDE_CAUSES, ids=", ".join)
def test_a_wide_cause_is_one_finding_with_the_faults_beside_it(wide):
    run = day(wide)
    found = findings(run.readings)
    scored = scored_day(AIRCRAFT, run, found)
    assert scored["one finding"] and scored["found"] >= scored["beside"] - 1
    assert run.causes["label"].iloc[-1] in {one.diagnosis for one in found if len(one.nodes) > 4}


def test_an_ordinary_day_has_no_wide_finding():
    for seed in range(3):
        run = simulate_run(AIRCRAFT, RunConditions().scaled(1.5), np.random.default_rng(seed))
        assert not any(map(is_wide, findings(run.readings)))


def test_a_reading_far_outside_a_humid_day_s_spread_is_its_own_finding():
    readings = day((Level.TEST, Symptom.LEAKS)).readings
    humid = readings["cause"] == readings["cause"].max()
    row = readings.index[humid][0]
    readings.loc[row, "ohms"] = 1.5e6
    found = findings(readings)
    whole = widest(found)
    assert (whole.where, whole.diagnosis, whole.places) == ("the whole test", "Fault1", ())
    assert "Insulation reads about" in whole.action and "Dry the fixture" in whole.action
    reading = (readings.at[row, "node"], "", "insulation")
    assert [one.kind for one in found if reading in one.explains] == ["leak"]


def test_a_plug_that_reads_high_names_its_lead_too_and_stays_real():
    (found,) = [f for f in findings(day((Level.PLUG, Symptom.HIGH)).readings) if f.kind == "plug"]
    assert (found.diagnosis, found.runner_up, found.review) == ("Fault4", "Fault1", True)
    assert "corroded" in found.action and "Measure the lead by itself" in found.action


def test_many_like_findings_with_no_group_are_marked_for_review():
    readings = simulate_run(AIRCRAFT, QUIET.scaled(0), np.random.default_rng(0)).readings
    rows = readings[readings["kind"] == "insulation"].sample(30, random_state=0).index
    readings.loc[rows, ["ohms", "qualifier"]] = 3e6, "="
    leaks = [one for one in findings(readings) if one.kind == "leak"]
    assert len(leaks) > 20
    assert all(one.review and "no group explains" in one.evidence for one in leaks)


def written(tmp_path, wires, rows):
    columns = {"wires": ["Wire", "From", "To", "Bundle"], "run": ["From", "To", "Test", "Ohms"]}
    for name, table in (("wires", wires), ("run", rows)):
        pd.DataFrame(table, columns=columns[name]).to_csv(tmp_path / f"{name}.csv", index=False)
    return findings_of_log(tmp_path / "run.csv", [tmp_path / "wires.csv"])


def test_a_short_names_the_stretches_that_both_wires_share_and_a_leak_its_route(tmp_path):
    routes = ["A;B;C", "D;B;C;E", "F;G"]
    wires = [(f"W{n}", f"J{n}-1", f"P{n}-1", route) for n, route in enumerate(routes)]
    rows = [(near, far, "continuity", 0.2) for _, near, far, _ in wires]
    rows += [("J0-1", "J1-1", "isolation", 0.3), ("J2-1", "ALL", "insulation", 8e6)]
    short, leak = written(tmp_path, wires, rows)
    assert "They run together in B and C." in short.action
    assert "It runs through F and G." in leak.action


def test_stretches_with_the_same_wires_tie(tmp_path):
    wires = [(f"W{n}", f"J{n}-1", f"P{n}-1", "A;B;C" if n < 5 else "C") for n in range(20)]
    rows = [(w[1], w[2], "continuity", "OPEN" if w[3] != "C" else 0.2) for w in wires]
    (cut,) = written(tmp_path, wires, rows)
    assert (cut.kind, set(cut.places)) == ("bundle", {("bundle", "A"), ("bundle", "B")})
    assert cut.check and len(cut.explains) == 5


def test_one_pin_that_is_shorted_to_many_is_one_finding(tmp_path):
    wires = [(f"W{n}", f"J{n // 10}-{n % 10}", f"P{n // 10}-{n % 10}", "") for n in range(60)]
    rows = [(near, far, "continuity", 0.2) for _, near, far, _ in wires]
    rows += [("J0-0", near, "isolation", 0.4) for _, near, _, _ in wires[1:]]
    (found,) = written(tmp_path, wires, rows)
    assert (found.where, found.diagnosis, len(found.explains)) == ("J0 pin 0", "Short", 59)
