"""Simulated test runs, of one aircraft or of many: the tester's readings, and the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.aircraft import simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import (
    BY_NODE,
    SCAN,
    WIDE_CAUSES,
    RunConditions,
    varied_conditions,
    varied_layout,
)
from faultgraph_ingestion.wiring.simulator.faults import Faults
from faultgraph_ingestion.wiring.simulator.harness import NO_CAUSE, SimulatedHarness
from faultgraph_ingestion.wiring.simulator.tester import measure
from faultgraph_ingestion.wiring.simulator.wide_causes import put_in_wide_cause, wear_probes
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.classes import LABELS, PSEUDO_FAULTS, SUCCESS
from faultgraph_schema.wiring.tables import Results, Topology

# The insulation meter's range, in multiples of the limit.
_FLOOR, _CEILING = 0.001, 50


@dataclass(frozen=True, eq=False)
class SimulatedRun:
    # As `tables.READINGS`, with their limits and `result`, and the `cause` of each that fails.
    readings: pd.DataFrame
    # For each tested node: `node`, `label`, `cause`, and `masked`: a real fault lies on its net,
    # and a set-up fault in front of that.
    nodes: pd.DataFrame
    # `cause`, `label`, `kind`, `where`, and `visible`: it fails a reading, and isn't masked.
    causes: pd.DataFrame

    def results(self) -> Results:
        """The run as a reader would give it, with its labels."""
        labelled = self.nodes[self.nodes["label"].isin(LABELS)]
        return Results(table(t.READINGS, self.readings), table(t.NODE_LABELS, labelled))

    def logged(self) -> pd.DataFrame:
        """Its readings as its from-to log gives them, where insulation is against all."""
        readings = table(t.READINGS, self.readings)
        unsaid = (readings["kind"] == t.INSULATION) & readings["against"].isna()
        return readings.assign(against=readings["against"].mask(unsaid, t.ALL))


def simulate_run(
    topology: Topology, conditions: RunConditions, rng: np.random.Generator
) -> SimulatedRun:
    harness = SimulatedHarness(topology)
    Faults(harness, conditions, rng).put_in()
    put_in_wide_cause(harness, conditions, rng)
    if conditions.worn_probes:
        wear_probes(harness, conditions.worn_probes, rng)
    return run_on(harness, conditions, rng)


def run_on(
    harness: SimulatedHarness, conditions: RunConditions, rng: np.random.Generator
) -> SimulatedRun:
    measured = measure(harness, conditions, rng)
    readings = _as_logged(measured, harness)
    cause = measured["cause"].where(readings["result"] == t.FAIL, NO_CAUSE)

    recovers = np.array([*(one.recovers for one in harness.causes), 0])[cause]
    tried = (readings["kind"] == t.CONTINUITY) & (cause != NO_CAUSE)
    tried &= rng.random(len(cause)) < conditions.second_tries
    # Where a wire is logged at both its ends, they share one second try.
    again = rng.random(harness.size)[harness.net[measured["node"]]] < recovers
    retest = pd.Series(np.where(again, t.PASS, t.FAIL)).where(tried)
    readings = readings.assign(cause=cause, retest=retest)
    return SimulatedRun(readings, *_truth(readings, harness))


def _as_logged(measured: pd.DataFrame, harness: SimulatedHarness) -> pd.DataFrame:
    """Each value is scaled to its own pins' limit, and held to the meter's range."""
    kind, value = measured["kind"], measured["value"]
    names = np.array([*harness.names, None])
    ends = {end: names[measured[end]] for end in ("node", "other")}
    rows = table(t.READINGS, {**ends, "kind": kind, "qualifier": t.BLANK})
    through = measured.get("through", pd.Series(index=measured.index)).notna()
    rows.loc[kind == t.ISOLATION, "min_ohms"] = np.inf
    rows.loc[through & (measured["other"] < 0), "against"] = t.GROUND
    limits = with_limits(rows, harness.topology)
    insulation = kind == t.INSULATION
    of_limit = (
        value / np.where(insulation, t.MIN_INSULATION_OHMS / 1e6, t.MAX_RESISTANCE_OHMS)
    ).round(4)
    # Where the wire's own resistance is known, a sound reading is that and its contacts.
    own = limits["expected"] + np.where(of_limit > 1, of_limit * limits["max_ohms"], value / 5)
    ohms = np.select(
        [insulation, (kind == t.CONTINUITY) & ~through],
        [
            of_limit.clip(_FLOOR, _CEILING) * limits["min_ohms"],
            own.round(4).fillna(of_limit * limits["max_ohms"]),
        ],
        value.round(3),
    )
    qualifier = np.select(
        [np.isinf(ohms), insulation & (of_limit < _FLOOR), insulation & (of_limit > _CEILING)],
        [t.OPEN, t.BELOW, t.ABOVE],
        t.EXACT,
    )
    shown, diode = pd.Series(ohms).where(np.isfinite(ohms)), kind == t.DIODE
    rows.loc[diode, "unit"] = "V"
    logged = rows.assign(ohms=shown.mask(diode), value=shown.where(diode), qualifier=qualifier)
    return judge(logged, harness.topology)


def _truth(readings: pd.DataFrame, harness: SimulatedHarness) -> tuple[pd.DataFrame, pd.DataFrame]:
    causes = pd.DataFrame(
        [(one.label, one.kind, " ".join(one.at)) for one in harness.causes],
        columns=["label", "kind", "where"],
    ).rename_axis("cause")
    real = ~causes["label"].isin(PSEUDO_FAULTS).to_numpy()
    nets = [set(harness.group[list(one.pins)].tolist()) for one in harness.causes]
    behind_set_up = set().union(
        *(of for of, is_real in zip(nets, real, strict=True) if not is_real)
    )
    masked = real & np.array([not of.isdisjoint(behind_set_up) for of in nets], dtype=bool)
    causes["visible"] = causes.index.isin(readings["cause"]) & ~masked

    ends = pd.concat([readings, readings.assign(node=readings["other"]).dropna(subset="node")])
    # A node takes the cause of a failed reading: a real fault's before the set-up's.
    ends["order"] = np.append(np.where(real, 0, 1), 2)[ends["cause"]]
    nodes = ends.sort_values(["node", "order", "kind"]).drop_duplicates("node")[["node", "cause"]]
    damaged = set().union(*(of for of, is_real in zip(nets, real, strict=True) if is_real))
    on_hidden_net = np.isin(harness.group, list(damaged & behind_set_up))
    nodes = nodes.assign(
        label=np.append(causes["label"], SUCCESS)[nodes["cause"]],
        masked=nodes["node"].isin(harness.names[on_hidden_net]),
    )
    return nodes[["node", "label", "cause", "masked"]].reset_index(drop=True), causes.reset_index()


def simulate_fleet(
    aircraft: int, runs_each: int, seed: int, bad_days: float = 0.0
) -> Iterator[tuple[Topology, list[SimulatedRun]]]:
    """Each topology is as a user might know it: some lack hook-up, positions or plug types.

    `bad_days` is the share of the runs that have a wide cause too.
    """
    for rng in np.random.default_rng(seed).spawn(aircraft):
        layout = varied_layout(rng)
        if bad_days:
            layout = replace(layout, routed=bool(rng.random() < 0.4))
        built = known = simulate_aircraft(layout, rng)
        if rng.random() < 0.12:
            nodes = tables.table(tables.NODES, built.nodes.drop(columns="equipment"))
            known = replace(known, nodes=nodes, equipment=tables.table(tables.EQUIPMENT))
            # Tester faults happen whether or not the hook-up is known, but not on every site.
            built = built if rng.random() < 0.5 else known
        if rng.random() < 0.15:
            unknown = ["x", "y", "z", *(["type"] if rng.random() < 0.4 else [])]
            plugs = tables.table(tables.PLUGS, known.plugs.drop(columns=unknown))
            known = replace(known, plugs=plugs)
            # Without positions, plugs are swapped with their neighbours in the hook-up.
            built = replace(built, plugs=plugs) if rng.random() < 0.7 else built
        days = [varied_conditions(rng, wired=len(built.wires) > 0) for _ in range(runs_each)]
        # A row for each node has no place for a reading through a part.
        days = [
            day.tested(SCAN) if day.way == BY_NODE and len(built.parts) else day for day in days
        ]
        for number in np.flatnonzero(rng.random(runs_each) < bad_days) if bad_days else ():
            wide = WIDE_CAUSES[rng.integers(len(WIDE_CAUSES))]
            days[number] = replace(days[number].scaled(0.3), wide=wide)
        yield known, [simulate_run(built, conditions, rng) for conditions in days]
