"""Keep the fleet's advice up to date as runs are diagnosed, at a cost that doesn't grow with it."""

import pandas as pd

from faultgraph.wiring.fleet.analysing import fleet, line_of, runs_and_faults, with_run_keys
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import fleets
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_schema.wiring.fleet import FEWEST_AIRFRAMES

# A whole analysis waits for this much growth, so each airframe's share of the cost stays level.
_GROWTH, _FEWEST_MORE = 1.25, 2


def update_fleet(store: WiringStore, aircraft: str) -> bool:
    """Take in the airframes that were diagnosed since the last call. False if there was no need.

    They stay marked until this has ended, so the next call does what one cut short has left.
    """
    now, analysed, airframes = store.database.read(lambda tx: fleets.read_growth(tx, aircraft))
    if now < FEWEST_AIRFRAMES or not airframes:
        return False
    runs, faults = runs_and_faults(store, aircraft, airframes)
    grown = now >= max(_GROWTH * analysed, analysed + _FEWEST_MORE)
    if len(runs) and (grown or 2 * len(airframes) > now):
        fleet(store, aircraft)
    elif len(runs):
        _compare(store, aircraft, runs, faults)
    store.database.write(lambda tx: fleets.mark_compared(tx, aircraft, airframes))
    return True


def _compare(store: WiringStore, aircraft: str, runs: pd.DataFrame, faults: pd.DataFrame) -> None:
    """Hold these airframes alone to the patterns and usual values of the last analysis."""
    known = store.database.read(lambda tx: fleets.read_known(tx, aircraft))
    if known.usual.empty and not known.scopes:
        return

    from faultgraph_models.wiring.fleet.resistances import Resistances

    line = line_of(store, aircraft, runs, faults, known.testers)
    wires = with_run_keys(Resistances(line, known.usual).marginal(), line)

    def write(tx: Transaction) -> None:
        lock_aircraft(tx, aircraft)
        fleets.store_marginal(tx, line.airframes.index.tolist(), wires)
        for key, scope in known.scopes.items():
            if its := line.faults["key"].iloc[line.belonging(scope)].tolist():
                fleets.join_pattern(tx, key, its)

    store.database.write(write)


def recurring(store: WiringStore, aircraft: str | None = None) -> pd.DataFrame:
    """Where real faults come more often than chance, as last analysed."""
    return store.database.read(lambda tx: fleets.read_recurring(tx, aircraft))
