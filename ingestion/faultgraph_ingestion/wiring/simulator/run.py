"""A simulated test run: the tester's readings, and the truth behind them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.conditions import Conditions
from faultgraph_ingestion.wiring.simulator.faults import Harness
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.tables import Results, Topology

# Where the insulation meter's range ends, in multiples of the limit.
_RANGE = 50


@dataclass(frozen=True, eq=False)
class SimulatedRun:
    # For each tested node: `node`, `ohms` (infinite where open), `insulation_ohms` (NaN where not
    # measured), `over_range`, `retest`, `label`, `cause`, and `masked`: a hidden real fault.
    nodes: pd.DataFrame
    # The causes that show in the readings: `cause`, `label` and `where`.
    causes: pd.DataFrame

    def results(self) -> Results:
        """The run as a reader would give it, with its labels."""
        nodes = self.nodes
        is_open = np.isinf(nodes["ohms"])
        continuity = nodes[["node", "retest"]].assign(
            kind=tables.CONTINUITY,
            ohms=nodes["ohms"].mask(is_open),
            qualifier=np.where(is_open, tables.OPEN, tables.EXACT),
        )
        insulation = nodes[["node"]].assign(
            kind=tables.INSULATION,
            ohms=nodes["insulation_ohms"],
            qualifier=np.where(nodes["over_range"], tables.ABOVE, tables.EXACT),
        )
        readings = pd.concat([continuity, insulation.dropna()])
        return Results(
            tables.table(tables.READINGS, readings), tables.table(tables.NODE_LABELS, nodes)
        )


def simulate_run(
    topology: Topology, conditions: Conditions, rng: np.random.Generator
) -> SimulatedRun:
    harness = Harness(topology, conditions, rng)
    harness.inject()
    count = len(harness.nodes)
    ohms = harness.ohms * rng.lognormal(0, 0.008, count)
    megohms, recovers = harness.megohms, harness.recovers
    if conditions.one_reading_a_wire:
        for pin, ends in harness.far_ends.items():
            if len(ends) == 1 and harness.cause[pin] == harness.cause[ends[0]]:
                ohms[pin], recovers[pin] = ohms[ends[0]], recovers[ends[0]]
    if not conditions.measures_insulation:
        megohms = np.full(count, np.nan)

    relative_ohms = (ohms / tables.MAX_RESISTANCE_OHMS).round(4)
    relative_insulation = (megohms * 1e6 / tables.MIN_INSULATION_OHMS).round(4)
    discontinuous = relative_ohms > 1
    failed = discontinuous | (relative_insulation < 1)
    cause = np.where(failed, harness.cause, -1)
    causes = harness.cause_table()
    label = pd.Series(cause).map(causes["label"]).where(failed, SUCCESS)
    tried_again = discontinuous & (rng.random(count) < conditions.second_tries)
    nodes = pd.DataFrame(
        {
            "node": harness.nodes["node"],
            "ohms": relative_ohms * harness.max_ohms,
            "insulation_ohms": np.minimum(relative_insulation, _RANGE) * harness.min_ohms,
            "over_range": relative_insulation > _RANGE,
            "retest": pd.Series(np.where(recovers, tables.PASS, tables.FAIL)).where(tried_again),
            "label": label,
            "cause": cause,
            "masked": harness.masked,
        }
    )
    nodes = nodes[_covered(harness, conditions.coverage, rng)].reset_index(drop=True)
    return SimulatedRun(nodes, causes[causes.index.isin(nodes["cause"])].reset_index())


def _covered(harness: Harness, coverage: float, rng: np.random.Generator) -> np.ndarray:
    """A partial test takes whole plugs, and the far ends of their wires."""
    plug, plugs = pd.factorize(harness.nodes["plug"])
    covered = (rng.random(len(plugs)) < coverage)[plug]
    for pin in np.flatnonzero(covered).tolist():
        covered[harness.far_ends.get(pin, [])] = True
    return covered
