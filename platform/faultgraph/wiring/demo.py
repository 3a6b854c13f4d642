"""A simulated aircraft to try the product on."""

import datetime
from dataclasses import replace

import numpy as np

from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.intake.adding import store_simulated
from faultgraph.wiring.record.releasing import release
from faultgraph.wiring.record.verdicts import verdict_of
from faultgraph.wiring.simulating import store_demo_line
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wiring.tables import Results

AIRCRAFT = "demo-aircraft"

_FIRST_DAY = datetime.date(2026, 1, 12)
# Each airframe's serial, and its fault rates as a multiple of the TN-GTN paper's.
_AIRFRAMES = {"0001": 0, "0002": 1.1, "0003": 0.8, "0004": 1.0}


def demo(store: WiringStore) -> list[Run]:
    """Store and diagnose a run of four airframes, a retest of the third, and a small line.

    The first is sound, and is released. They carry no labels, so that no simulated fault gets into
    a user's own training.
    """
    store_demo_line(store)
    topology = simulate_aircraft(AircraftLayout(parts=0.1), np.random.default_rng(0))
    stored = []
    for number, (serial, scale) in enumerate(_AIRFRAMES.items()):
        conditions = RunConditions().scaled(scale)
        day = _FIRST_DAY + datetime.timedelta(weeks=2 * number)
        first = simulate_run(topology, conditions, np.random.default_rng(number)).results()
        results = Results(first.readings, serial=serial, date=day, tester="Tester 1")
        stored += store_simulated(store, AIRCRAFT, topology, {"final-test": results})
        if serial == "0003":
            # The same seed puts in the same real faults, now with a sound set-up.
            sound = replace(conditions, tester_share=0, swapped_share=0)
            again = simulate_run(topology, sound, np.random.default_rng(number)).results()
            next_day = day + datetime.timedelta(days=1)
            retest = replace(results, readings=again.readings, date=next_day)
            stored += store_simulated(store, AIRCRAFT, topology, {"retest": retest}, stored[-1])
        store.progress("Simulating wiring tests", (number + 1) / len(_AIRFRAMES))
    diagnose_runs(store, stored)
    said = verdict_of(store, stored[0])
    if said.verdict == AirframeState.CLEAR and not said.released:
        release(store, stored[0], by="simulator")
    return stored
