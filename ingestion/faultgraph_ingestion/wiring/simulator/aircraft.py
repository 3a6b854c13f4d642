"""A made-up aircraft: plugs in bays, a tester hooked up to them, and wires in bundles."""

import string
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.parts import with_parts
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.tables import Topology

PAPER_NODES = 13_892

_INSERT_SIZES = np.array([2, 3, 4, 6, 8, 12, 19, 26, 37, 55])
_INSERT_SHARES = np.array([22, 18, 17, 14, 10, 8, 4, 2, 1, 0.3])
_FAMILIES = ("D38999", "EN2997", "MS3476", "EN3545")
_PIN_LETTERS = [
    *(letter for letter in string.ascii_uppercase if letter not in "IOQ"),
    *(letter for letter in string.ascii_lowercase if letter not in "lo"),
    *(letter * 2 for letter in "ABCDEFGH"),
]


@dataclass(frozen=True)
class AircraftLayout:
    """By default, the TN-GTN paper's 13,892 nodes, 2,016 plugs and 234 pieces of equipment."""

    nodes: int = PAPER_NODES
    pins_per_plug: float = PAPER_NODES / 2016
    channels_per_connector: float = PAPER_NODES / 208
    plugs_per_bay: float = 12
    bay_metres: float = 0.25
    # The share of plugs that repeat the type of the one beside them.
    twins: float = 0.2
    wired: bool = True
    # The mean number of wires that run together from one plug to another.
    bundle: float = 3
    # The share of bundles that stay near the plug where they start.
    local: float = 0.3
    # The share of wires that are spliced or daisy-chained to others, as supplies and grounds are.
    spliced: float = 0.05
    # The share of wires that run through parts. With any, all wires get a gauge and a length.
    parts: float = 0.0
    # Whether the design says which stretches of bundle each wire runs in.
    routed: bool = False


def simulate_aircraft(layout: AircraftLayout, rng: np.random.Generator) -> Topology:
    if layout.parts and layout.wired:
        # The parts' own pins count among the nodes.
        count = round(layout.nodes / 2 * layout.parts / (1 + layout.parts))
        bare = _bare_aircraft(replace(layout, nodes=layout.nodes - 2 * count), rng)
        built = with_parts(bare, count, rng)
    else:
        built = _bare_aircraft(layout, rng)
    return replace(built, bundles=_routes(built)) if layout.routed else built


def _routes(topology: Topology) -> pd.DataFrame:
    """Each wire leaves its bay by a branch, and follows one of a few lanes along the fuselage."""
    ends = topology.wires[["wire", "node"]].merge(topology.nodes).merge(topology.plugs)
    ends = ends.dropna(subset="x").assign(station=lambda at: (at["x"] // 1).astype(int))
    stops: dict[str, list[tuple[int, str, str]]] = defaultdict(list)
    for end in ends.itertuples():
        stops[end.wire].append((end.station, f"{'LR'[end.y > 0]}{'DU'[end.z > 1.75]}", end.plug))
    rows = []
    for wire, places in stops.items():
        (start, side, plug), (stop, far_side, _) = min(places), max(places)
        lane = f"{side}{sum(plug.encode()) % 3}"
        trunk = [f"T{station}{lane}" for station in range(start, stop)]
        route = dict.fromkeys([f"B{start}{side}", *trunk, f"B{stop}{far_side}"])
        rows += [(wire, bundle) for bundle in route]
    return tables.table(tables.BUNDLES, pd.DataFrame(rows, columns=["wire", "bundle"]))


def _bare_aircraft(layout: AircraftLayout, rng: np.random.Generator) -> Topology:
    plugs = _plugs(layout, rng)
    nodes = plugs.loc[plugs.index.repeat(plugs["pins"]), ["plug", "lettered"]]
    place = nodes.groupby("plug").cumcount()
    nodes["pin"] = [
        _PIN_LETTERS[at] if lettered and at < len(_PIN_LETTERS) else str(at + 1)
        for at, lettered in zip(place, nodes["lettered"], strict=True)
    ]
    nodes["node"] = [f"N{number:06}" for number in range(1, len(nodes) + 1)]

    connectors = max(1, round(layout.nodes / layout.channels_per_connector))
    slots = np.arange(len(nodes)) * connectors // len(nodes)
    nodes["equipment"] = [f"ZIF{slot:03}" for slot in slots]
    wires = _wires(nodes, layout, rng) if layout.wired else None
    return Topology(
        tables.table(tables.EQUIPMENT, _equipment(connectors, rng)),
        tables.table(tables.PLUGS, plugs),
        tables.table(tables.NODES, nodes),
        tables.table(tables.WIRES, wires),
    )


def _plugs(layout: AircraftLayout, rng: np.random.Generator) -> pd.DataFrame:
    count = max(2, round(layout.nodes / layout.pins_per_plug))
    sizes = _insert_sizes(count, layout.nodes, rng)
    family = rng.integers(len(_FAMILIES), size=count)
    bays = max(1, round(count / layout.plugs_per_bay))
    length = max(2, bays / 5)
    centres = rng.uniform([0, -1.8, 0], [length, 1.8, 3.5], size=(bays, 3))
    bay = rng.integers(bays, size=count)
    points = centres[bay] + rng.normal(0, layout.bay_metres, size=(count, 3))
    for plug in np.flatnonzero(rng.random(count) < layout.twins):
        twin = rng.choice(np.flatnonzero(sizes == sizes[plug]))
        family[plug], bay[plug] = family[twin], bay[twin]
        points[plug] = points[twin] + rng.normal(0, 0.07, size=3)
    plugs = pd.DataFrame(points.round(3), columns=["x", "y", "z"]).assign(
        plug=[f"P{number:04}" for number in range(1, count + 1)],
        type=[f"{_FAMILIES[kind]}-{size}" for kind, size in zip(family, sizes, strict=True)],
        pins=sizes,
        lettered=family == _FAMILIES.index("MS3476"),
        # A tester's leads reach the bays in order along the fuselage.
        station=centres[bay, 0],
    )
    return plugs.sort_values(["station", "x"], ignore_index=True)


def _insert_sizes(count: int, pins: int, rng: np.random.Generator) -> np.ndarray:
    """Standard inserts that add up to exactly that many pins."""
    grade = rng.choice(len(_INSERT_SIZES), size=count, p=_INSERT_SHARES / _INSERT_SHARES.sum())
    excess = _INSERT_SIZES[grade].sum() - pins
    for plug in rng.integers(count, size=50 * count):
        step = np.clip(grade[plug] - np.sign(excess), 0, len(_INSERT_SIZES) - 1)
        change = _INSERT_SIZES[step] - _INSERT_SIZES[grade[plug]]
        if abs(change) <= abs(excess):
            grade[plug], excess = step, excess + change
        if not excess:
            break
    sizes = _INSERT_SIZES[grade]
    sizes[sizes.argmax()] -= excess
    return sizes


def _equipment(connectors: int, rng: np.random.Generator) -> pd.DataFrame:
    boxes = max(1, round(connectors / 10.4))
    hubs = max(1, round(boxes / 4))
    makers = ["Maker A", "Maker B", "Maker C"]
    rows: list[tuple[str | None, ...]] = [("HOST", None, "controller", None, makers[0])]
    rows += [(f"HUB{hub}", "HOST", "hub", f"B{hub}", makers[0]) for hub in range(hubs)]
    for box in range(boxes):
        hub = box * hubs // boxes
        rows.append((f"BOX{box:02}", f"HUB{hub}", "switch box", f"B{hub}", rng.choice(makers)))
    for slot in range(connectors):
        box = slot * boxes // connectors
        branch = f"B{box * hubs // boxes}"
        rows.append((f"ZIF{slot:03}", f"BOX{box:02}", "ZIF connector", branch, rng.choice(makers)))
    return pd.DataFrame(rows, columns=list(tables.EQUIPMENT))


def _wires(nodes: pd.DataFrame, layout: AircraftLayout, rng: np.random.Generator) -> pd.DataFrame:
    free = [list(pins) for _, pins in nodes.groupby("plug", sort=False)["node"]]
    ends: list[str] = []
    while len(unfinished := [pins for pins in free if pins]) > 1:
        for start in rng.permutation(len(unfinished)):
            near = rng.random() < layout.local
            offset = rng.integers(1, min(40, len(unfinished)) if near else len(unfinished))
            here, there = unfinished[start], unfinished[(start + offset) % len(unfinished)]
            for _ in range(min(rng.geometric(1 / layout.bundle), len(here), len(there))):
                ends += [here.pop(0), there.pop(0)]
    nets = np.arange(len(ends) // 2)
    spliced = np.flatnonzero(rng.random(len(nets)) < layout.spliced)
    nets[spliced] = rng.choice(spliced[: len(spliced) // 3 + 1], len(spliced))
    pins_of: dict[int, list[str]] = defaultdict(list)
    for net, pin in zip(nets.repeat(2).tolist(), ends, strict=True):
        pins_of[net].append(pin)
    # A spliced net is one wire of many ends. A daisy chain has a wire from each pin to the next.
    wires = [
        wire
        for pins in pins_of.values()
        for wire in (pairwise(pins) if len(pins) > 2 and rng.random() < 0.3 else [pins])
    ]
    rows = [(f"W{number:05}", pin) for number, pins in enumerate(wires, 1) for pin in pins]
    return pd.DataFrame(rows, columns=["wire", "node"])
