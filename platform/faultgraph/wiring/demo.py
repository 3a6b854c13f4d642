"""A simulated production line and a full-size test, to try the product on."""

import datetime
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from faultgraph.wiring.catalogue import DEMO_AIRCRAFT, DEMO_LINE
from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.diagnosis.results import finding_nodes
from faultgraph.wiring.fleet.upkeep import update_fleet
from faultgraph.wiring.intake.adding import store_simulated
from faultgraph.wiring.learning.training import train_on_demo
from faultgraph.wiring.record.confirming import confirm
from faultgraph.wiring.record.releasing import release
from faultgraph.wiring.record.verdicts import verdict_of
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.line import SimulatedAirframe, SimulatedLine
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_schema.wiring import fleet
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, TESTER_CONNECTION
from faultgraph_schema.wiring.findings import Level, Symptom
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wiring.tables import ISOLATION, OPEN, Results, Topology

_LINE_NODES, _AIRFRAMES = 1000, 12
_IN_WORK = ("0010", "0012")
_STANDING_CAUSES = (fleet.PINS, fleet.PLUG_TYPE, fleet.DRIFT)
_QUIET_DAY = replace(RunConditions().scaled(0.03), tester_share=0, swapped_share=0)
# On the first airframes, worn probes read as damaged wires do. Training learns to tell them apart.
_WORN_DAY, _WORN_AIRFRAMES = replace(_QUIET_DAY, worn_probes=0.02), 4
_HUMID_DAY = replace(RunConditions().scaled(0.1), wide=(Level.TEST, Symptom.LEAKS))
_TECHNICIAN, _INSPECTOR = "simulated technician", "simulated inspector"
_DAY = datetime.timedelta(days=1)


def demo(store: WiringStore) -> list[Run]:
    """Store a line whose airframes are mostly released, and a full-size test on a humid day.

    Return their first tests, the full-size one last. Repeating it adds nothing.
    """
    rng = np.random.default_rng(0)
    topology = simulate_aircraft(AircraftLayout(nodes=_LINE_NODES), rng)
    line = SimulatedLine(topology, _AIRFRAMES, rng, _STANDING_CAUSES)
    airframes = list(line.airframes([_WORN_DAY] * _WORN_AIRFRAMES, _QUIET_DAY))
    tests = []
    for airframe in airframes:
        results = Results(airframe.run.logged(), serial=airframe.serial, date=airframe.date)
        (test,) = store_simulated(store, DEMO_LINE, topology, {"final-test": results})
        diagnose_runs(store, [test], fleet=False)
        if airframe.serial not in _IN_WORK:
            _see_through(store, topology, airframe, test)
        tests.append(test)
        store.progress("Simulating a production line", len(tests) / _AIRFRAMES)
    update_fleet(store, DEMO_LINE)
    train_on_demo(store)
    return [*tests, _humid_day(store, airframes[-1].date + _DAY)]


def _see_through(
    store: WiringStore, topology: Topology, airframe: SimulatedAirframe, test: Run
) -> None:
    """Check and repair what failed, retest it, and release the airframe."""
    verdict = verdict_of(store, test)
    if len(verdict.faults):
        for fault in verdict.faults[verdict.faults["confirmed"].isna()].itertuples():
            _check(store, airframe, test, fault)
        readings = _sound_retest(topology, airframe)
        results = Results(readings, serial=airframe.serial, date=airframe.date + 2 * _DAY)
        retests = store_simulated(store, DEMO_LINE, topology, {"retest": results}, test)
        diagnose_runs(store, retests, fleet=False)
        verdict = verdict_of(store, test)
    if verdict.verdict == AirframeState.CLEAR and not (verdict.released or verdict.lapsed):
        release(store, test, by=_INSPECTOR)


def _sound_retest(topology: Topology, airframe: SimulatedAirframe) -> pd.DataFrame:
    """The whole program again, and a reading between each two nets that had been joined."""
    rng = np.random.default_rng(int(airframe.serial))
    sound = simulate_run(topology, RunConditions().scaled(0), rng).logged()
    first = airframe.run.logged()
    apart = first[first["kind"] == ISOLATION].assign(qualifier=OPEN, ohms=np.nan)
    return pd.concat([sound, apart], ignore_index=True)


def _check(store: WiringStore, airframe: SimulatedAirframe, test: Run, fault: Any) -> None:
    """Record what a technician would find, which the simulator knows."""
    labels = airframe.run.nodes.set_index("node")["label"]
    is_set_up = (labels[finding_nodes(store, test, fault.rank)] == TESTER_CONNECTION).all()
    if not fault.real:
        confirm(store, test, fault.fault, by=_TECHNICIAN)
    elif is_set_up:
        confirm(store, test, fault.fault, TESTER_CONNECTION, reason="A worn probe", by=_TECHNICIAN)
    else:
        repair = "New contact" if fault.diagnosis == DAMAGED_WIRE else "Rewired to the drawing"
        day = airframe.date + _DAY
        confirm(store, test, fault.fault, repair=repair, repaired_on=day, by=_TECHNICIAN)


def _humid_day(store: WiringStore, day: datetime.date) -> Run:
    topology = simulate_aircraft(AircraftLayout(parts=0.1), np.random.default_rng(0))
    readings = simulate_run(topology, _HUMID_DAY, np.random.default_rng(1)).logged()
    results = Results(readings, serial="0001", date=day, tester="Tester 1")
    (test,) = store_simulated(store, DEMO_AIRCRAFT, topology, {"humid-day": results})
    diagnose_runs(store, [test])
    return test
