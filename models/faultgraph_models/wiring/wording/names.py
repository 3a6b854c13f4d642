"""Pins, wires, places and readings, as a technician would say them."""

from collections.abc import Iterable

import numpy as np

from faultgraph_models.wiring.circuit.hypothesis import SMALL_NET, Cause, Place
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g

# Where, what to do, and how to tell the first place from the others.
Said = tuple[str, str, str]


def name_of(run: RunGraph, of: str, part: int) -> str:
    """Blank for a wire that only the log implies."""
    return run.names_of(of)[part]


def names_at(run: RunGraph, place: Place) -> list[str]:
    return [name_of(run, place.of, part) for part in place.parts]


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def listed(texts: Iterable[str]) -> str:
    *first, last = texts
    return f"{', '.join(first)} and {last}" if first else last


def either(run: RunGraph, cause: Cause) -> str:
    return " or ".join(listed(names_at(run, place)) for place in cause.places)


def on_box(run: RunGraph, connector: int) -> str:
    aircraft = run.aircraft
    name, box = aircraft.equipment_names[connector], aircraft.parent[connector]
    return f"{name} on {aircraft.equipment_names[box]}" if box >= 0 else name


def route(run: RunGraph, node: int) -> list[str]:
    """The bundles that a node's net runs in, in their order along each of its wires."""
    aircraft, netlist = run.aircraft, run.netlist
    if not len(aircraft.bundle_names):
        return []
    wires = np.flatnonzero(netlist.point_net[netlist.pin_count :] == netlist.net[node])
    if netlist.net_sizes[netlist.net[node]] > SMALL_NET:
        wires = np.array(netlist.links[node], int) - netlist.pin_count
    routed = wires[wires < len(aircraft.bundles_of)]
    bundles = dict.fromkeys(bundle for wire in routed for bundle in aircraft.bundles_of[wire])
    return [aircraft.bundle_names[bundle] for bundle in bundles]


def plug_of(run: RunGraph, node: int) -> str:
    aircraft = run.aircraft
    return aircraft.plug_names[aircraft.plug[node]]


def pin(run: RunGraph, node: int) -> str:
    return f"{plug_of(run, node)} pin {run.aircraft.pin_names[node]}"


def wire_number(run: RunGraph, wire: int) -> str:
    """Such as `W114 (22 AWG)`. Blank for a wire that its list gives no name."""
    aircraft = run.aircraft
    if not 0 <= wire < len(aircraft.gauges):
        return ""
    name, gauge = run.netlist.conductor_names[wire], aircraft.gauges[wire]
    # A nameless wire is called after its ends, and those of one cable have them in brackets.
    name = name.partition(" (")[0] if name.endswith(")") and " to " in name else name
    return "" if " to " in name else f"{name} ({gauge})" if gauge else name


def wires_at(run: RunGraph, nodes: Iterable[int]) -> list[str]:
    """The first wire at each node, if they all have numbers."""
    netlist = run.netlist
    firsts = (min(netlist.links[node], default=0) - netlist.pin_count for node in nodes)
    numbers = [wire_number(run, wire) for wire in dict.fromkeys(firsts)]
    return numbers if all(numbers) and len(set(numbers)) == len(numbers) else []


def reading(run: RunGraph, cause: Cause) -> str:
    """Such as "It reads 14 Ω. ", for the first of its readings that has something to say."""
    for row in sorted(cause.explains, key=lambda row: not run.conducting[row]):
        if run.outcome[row] == g.OPEN:
            return "It reads open. "
        if not np.isnan(value := run.value[row]) and (run.in_ohms[row] or run.of_diode[row]):
            return f"It reads {f'{value:g} V' if run.of_diode[row] else ohms(value)}. "
    return ""


def ohms(value: float) -> str:
    size, prefix = next(
        ((s, p) for s, p in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= s), (1, "")
    )
    return f"{value / size:.4g} {prefix}Ω"
