"""The circuit search's time, at the paper's size and at ten times that, on simulated aircraft."""

import sys
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.wiring_graphs import graph_of
from faultgraph_ingestion.wiring.simulator.aircraft import (
    PAPER_NODES,
    AircraftLayout,
    simulate_aircraft,
)
from faultgraph_ingestion.wiring.simulator.conditions import WAYS_OF_TESTING, RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import tables as t

GROUND_PINS = 2_000


def failing(readings: pd.DataFrame) -> pd.DataFrame:
    """Continuity reads open, and insulation a twentieth of its limit."""
    continuity = readings["kind"] == t.CONTINUITY
    return readings.assign(
        qualifier=np.where(continuity, t.OPEN, t.EXACT), ohms=np.where(continuity, np.nan, 5e6)
    )


def logs(scale: int) -> Iterator[tuple[str, RunGraph]]:
    rng = np.random.default_rng(0)
    topology = simulate_aircraft(AircraftLayout(scale * PAPER_NODES), rng)
    for way in WAYS_OF_TESTING:
        readings = simulate_run(topology, RunConditions().tested(way), rng).readings
        yield way, graph_of(topology, readings)
        if way in (t.CONTINUITY, t.INSULATION):
            yield f"{way}, every reading failed", graph_of(topology, failing(readings))


def with_and_without_a_ground(scale: int) -> Iterator[RunGraph]:
    """Scans of one aircraft, and of the same with many of its wires joined into one net."""
    plain = simulate_aircraft(AircraftLayout(scale * PAPER_NODES), rng := np.random.default_rng(0))
    wire = plain.wires["wire"]
    grounded = rng.choice(wire.unique(), scale * GROUND_PINS // 2, replace=False)
    wires = plain.wires.assign(wire=wire.mask(wire.isin(grounded), "GROUND")).drop_duplicates()
    for topology in (plain, replace(plain, wires=wires)):
        yield graph_of(topology, simulate_run(topology, RunConditions(), rng).readings)


def ground_net(scale: int) -> None:
    plain, grounded = map(seconds, with_and_without_a_ground(scale))
    print(
        f"{scale:>3}  a ground net of {scale * GROUND_PINS:,} pins: {grounded:.2f} s against "
        f"{plain:.2f} s without it, {grounded / plain:.1f} times"
    )


def hard_logs() -> None:
    """On 4,000 nodes and on twice that, each against an ordinary run of the same aircraft."""
    for nodes in (4_000, 8_000):
        topology = simulate_aircraft(AircraftLayout(nodes), rng := np.random.default_rng(0))
        readings = simulate_run(topology, RunConditions(), rng).readings
        continuity = readings["kind"] == t.CONTINUITY
        high = readings.assign(ohms=readings["ohms"] + 2 * continuity)
        pins = readings.loc[readings["kind"] == t.INSULATION, "node"].iloc[: nodes // 8 + 1]
        shorts = {"node": pins.iloc[0], "other": pins.iloc[1:], "kind": t.ISOLATION, "ohms": 0.4}
        star = table(t.READINGS, shorts).assign(qualifier=t.EXACT, min_ohms=np.inf)
        ordinary = seconds(graph_of(topology, readings))
        for name, log in (
            ("every reading 2 Ω high", high),
            (f"one pin shorted to {len(star)}", pd.concat([readings, star], ignore_index=True)),
        ):
            taken = seconds(graph_of(topology, table(t.READINGS, log)))
            print(f"{nodes:,} nodes, {name}: {taken:.2f} s, {taken / ordinary:.1f} times ordinary")


def mesh(side: int) -> RunGraph:
    """A square grid of resistors, each read across itself. One is missing."""
    pin = np.array([f"J{n // 20}-{n % 20}" for n in range(side**2)]).reshape(side, side)
    near = np.append(pin[:-1], pin[:, :-1])
    far = np.append(pin[1:], pin[:, 1:])
    plug, _, number = np.char.partition(pin.ravel(), "-").T
    parts = {"part": [f"R{n}" for n in range(len(near))], "kind": "resistor", "node": near}
    topology = t.Topology(
        table(t.EQUIPMENT),
        table(t.PLUGS, {"plug": np.unique(plug)}),
        table(t.NODES, {"node": pin.ravel(), "plug": plug, "pin": number}),
        table(t.WIRES),
        parts=table(t.PARTS, parts | {"other": far, "value": 1000.0, "tolerance": 10.0}),
    )
    built = netlist_of(replace(topology, parts=topology.parts.drop(index=len(near) // 4)))
    ohms = built.nominal.between(built.places(near), built.places(far))
    rows = {"node": near, "other": far, "kind": t.CONTINUITY, "ohms": ohms, "qualifier": t.EXACT}
    return graph_of(topology, table(t.READINGS, rows))


def seconds(graph: RunGraph) -> float:
    probabilities, start = TnGtn.starter().probabilities(graph), time.process_time()
    find_causes(graph, probabilities, 0)
    return time.process_time() - start


def meshes() -> None:
    for side in (16, 23, 32):
        graph = mesh(side)
        print(f"A mesh of {len(graph.netlist.parts.names):,} resistors: {seconds(graph):.2f} s")


def main(data: object = None, scales: tuple[int, ...] = (1, 10)) -> None:
    print("Processor seconds, by multiples of the paper's size")
    first: dict[str, float] = {}
    for scale in scales:
        for name, graph in logs(scale):
            taken = seconds(graph)
            ratio = taken / first.setdefault(name, taken)
            print(f"{scale:>3}  {name:<34}{taken:6.2f} s {ratio:5.1f} times", flush=True)
        ground_net(scale)
    hard_logs()
    meshes()


if __name__ == "__main__":
    main(None, tuple(map(int, sys.argv[1:])) or (1, 10))
