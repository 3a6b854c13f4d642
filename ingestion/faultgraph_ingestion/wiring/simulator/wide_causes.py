"""Put one cause of many failures into a harness or its tester: a group, and how it fails."""

from dataclasses import dataclass

import numpy as np

from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.harness import NO_CAUSE, PlantedCause, SimulatedHarness
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, TESTER_CONNECTION
from faultgraph_schema.wiring.findings import Level, Symptom

_KINDS = {
    Level.TEST: kinds.WHOLE_TEST,
    Level.BOX: kinds.BOX,
    Level.CONNECTOR: kinds.CONNECTOR,
    Level.PLUG: kinds.PLUG,
    Level.NEAR_PLUGS: kinds.SPILL,
    Level.BUNDLE: kinds.BUNDLE,
}
# A smaller group would fail too few readings to be a wide cause.
_FEWEST_NETS = 8
_SPILL_METRES = (0.25, 0.6)


@dataclass(frozen=True)
class _Place:
    names: tuple[str, ...]
    pins: np.ndarray
    # A bundle's wires, as columns of the harness's `ends`.
    ends: np.ndarray | None = None


def put_in_wide_cause(
    harness: SimulatedHarness, given: RunConditions, rng: np.random.Generator
) -> None:
    """`given.wide`, at a random place. Nothing happens where the design has no such group."""
    if not given.wide or not (place := _choose(harness, given.wide[0], rng)):
        return
    level, symptom = given.wide
    kind, label = _KINDS[level], TESTER_CONNECTION
    if level == Level.PLUG and symptom == Symptom.OPEN:
        kind = kinds.CONNECTOR  # its lead is off
    elif level in (Level.PLUG, Level.NEAR_PLUGS, Level.BUNDLE):
        label = DAMAGED_WIRE
    # What shifts all of a tester's readings a little hides no fault of the aircraft.
    shifts = level in (Level.TEST, Level.BOX) and symptom != Symptom.OPEN
    hidden = () if shifts else tuple(place.pins.tolist())
    cause = harness.add(PlantedCause(label, kind, place.names, hidden))

    shifts |= level == Level.CONNECTOR and rng.random() < 0.4
    if symptom == Symptom.LEAKS:
        _leak(harness, given, place.pins, cause, shifts, rng)
    elif place.ends is not None:
        _damage_wires(harness, place.ends, cause, symptom, rng)
    elif symptom == Symptom.OPEN:
        harness.contact_ohms[place.pins], harness.contact_cause[place.pins] = np.inf, cause
    elif shifts:
        each_end = rng.uniform(0.6, 1.4) if level == Level.TEST else rng.uniform(1.2, 2.5)
        harness.offset_ohms[place.pins], harness.offset_cause[place.pins] = each_end, cause
    else:
        pins = _most_of(place.pins, rng)
        ohms = rng.lognormal(np.log(rng.uniform(3, 20)), rng.uniform(0.2, 0.7), len(pins))
        harness.offset_ohms[pins], harness.offset_cause[pins] = ohms, cause


def wear_probes(harness: SimulatedHarness, share: float, rng: np.random.Generator) -> None:
    """Each worn probe is a cause by itself."""
    for pin in harness.pins[rng.random(len(harness.pins)) < share / 2].tolist():
        at = (harness.names[pin],)
        cause = harness.add(PlantedCause(TESTER_CONNECTION, kinds.TESTER_CHANNEL, at, (pin,)))
        harness.offset_ohms[pin], harness.offset_cause[pin] = rng.uniform(2.6, 4.2), cause


def _choose(harness: SimulatedHarness, level: Level, rng: np.random.Generator) -> _Place | None:
    topology, pins = harness.topology, harness.pins
    if level == Level.TEST:
        return _Place((), pins)
    nodes = topology.nodes.iloc[pins]
    if level == Level.BUNDLE:
        wire = harness.netlist.conductor_names[harness.ends[1]]
        bundles = topology.bundles.groupby("bundle")["wire"]
        ends_of = {str(name): np.flatnonzero(np.isin(wire, wires)) for name, wires in bundles}
        places = [_Place((name,), harness.ends[0, ends], ends) for name, ends in ends_of.items()]
    elif level == Level.NEAR_PLUGS:
        plugs = topology.plugs[topology.plugs["plug"].isin(nodes["plug"])].dropna(subset="x")
        points, places = plugs[["x", "y", "z"]].to_numpy(), []
        for centre in points[rng.permutation(len(points))[:30]]:
            apart = np.linalg.norm(points - centre, axis=1)
            near = plugs["plug"][apart < rng.uniform(*_SPILL_METRES)]
            if 2 <= len(near) <= 8:
                places.append(_Place(tuple(near), pins[nodes["plug"].isin(near)]))
    else:
        box = nodes["equipment"].map(topology.equipment.set_index("equipment")["parent"].to_dict())
        owner = {Level.BOX: box, Level.CONNECTOR: nodes["equipment"], Level.PLUG: nodes["plug"]}
        rows_of = nodes.groupby(owner[level].to_numpy()).indices
        places = [_Place((str(name),), pins[rows]) for name, rows in rows_of.items()]
        places = [place for place in places if len(place.pins) < len(pins)]
    places = [place for place in places if len(set(harness.net[place.pins])) >= _FEWEST_NETS]
    return places[rng.integers(len(places))] if places else None


def _most_of(members: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return rng.permutation(members)[: round(len(members) * rng.uniform(0.55, 1.05))]


def _leak(
    harness: SimulatedHarness,
    given: RunConditions,
    pins: np.ndarray,
    cause: int,
    shifts: bool,
    rng: np.random.Generator,
) -> None:
    """Every net's insulation falls by one factor, or most fall to about one value."""
    nets = np.unique(harness.group[pins])
    if shifts:
        dampness = np.exp(rng.uniform(np.log(40), np.log(250))) / given.insulation_megohms
    else:
        nets, megohms = _most_of(nets, rng), np.exp(rng.uniform(np.log(2), np.log(50)))
        dampness = rng.lognormal(np.log(megohms / given.insulation_megohms), 0.4, len(nets))
    harness.dampness[nets], harness.damp_cause[nets] = dampness, cause


def _damage_wires(
    harness: SimulatedHarness,
    ends: np.ndarray,
    cause: int,
    symptom: Symptom,
    rng: np.random.Generator,
) -> None:
    wires, median = np.unique(harness.ends[1, ends]), rng.uniform(4, 20)
    if symptom != Symptom.OPEN or rng.random() < 0.5:
        wires = _most_of(wires, rng)
    for wire in wires:
        end = rng.choice(ends[harness.ends[1, ends] == wire])
        net = harness.net[harness.ends[0, end]]
        if harness.wire_cause[net] in (NO_CAUSE, cause):
            ohms = np.inf if symptom == Symptom.OPEN else rng.lognormal(np.log(median), 0.5)
            harness.end_ohms[end], harness.wire_cause[net] = ohms, cause
