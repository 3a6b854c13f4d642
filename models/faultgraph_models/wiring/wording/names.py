"""Pins, wires, places and readings, as a technician would say them."""

from collections.abc import Iterable

import numpy as np

from faultgraph_models.wiring.circuit.cause import Cause
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.circuit.fault import Place
from faultgraph_models.wiring.run_view import RunView
from faultgraph_rules.wiring.design.netlist import WIRE
from faultgraph_schema.wiring import graph as g

# Where, what to do, and how to tell the first place from the others.
Said = tuple[str, str, str]


def name_of(view: RunView, of: str, part: int) -> str:
    """Blank for a wire that only the log implies."""
    names = view.graph[of].name
    return names[part] if part < len(names) else ""


def names_at(view: RunView, place: Place) -> list[str]:
    return [name_of(view, place.of, part) for part in place.parts]


def count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def listed(texts: Iterable[str]) -> str:
    *first, last = texts
    return f"{', '.join(first)} and {last}" if first else last


def either(view: RunView, cause: Cause) -> str:
    return " or ".join(listed(names_at(view, place)) for place in cause.places)


def plug_of(view: RunView, node: int) -> str:
    return view.plug_names[view.plug[node]]


def pin(view: RunView, node: int) -> str:
    return f"{plug_of(view, node)} pin {view.pins[node]}"


def wire_number(view: RunView, wire: int) -> str:
    """Such as `W114 (22 AWG)`. Blank for a wire that its list gives no name."""
    if not 0 <= wire < len(view.wire_names) or view.wire_kinds[wire] != WIRE:
        return ""
    name, gauge = view.wire_names[wire], view.gauges[wire]
    # A nameless wire is called after its ends, and those of one cable have them in brackets.
    name = name.partition(" (")[0] if name.endswith(")") and " to " in name else name
    return "" if " to " in name else f"{name} ({gauge})" if gauge else name


def wires_at(design: Design, nodes: Iterable[int]) -> list[str]:
    """The first wire at each node, if they all have numbers."""
    view = design.view
    firsts = (min(design.links[node], default=0) - view.size for node in nodes)
    numbers = [wire_number(view, wire) for wire in dict.fromkeys(firsts)]
    return numbers if all(numbers) and len(set(numbers)) == len(numbers) else []


def reading(view: RunView, cause: Cause) -> str:
    """Such as "It reads 14 Ω. ", for the first of its readings that has something to say."""
    for row in sorted(cause.explains, key=lambda row: not view.conducting[row]):
        if view.outcome[row] == g.OPEN:
            return "It reads open. "
        if not np.isnan(value := view.value[row]) and (view.in_ohms[row] or view.of_diode[row]):
            return f"It reads {f'{value:g} V' if view.of_diode[row] else ohms(value)}. "
    return ""


def ohms(value: float) -> str:
    size, prefix = next(
        ((s, p) for s, p in ((1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= s), (1, "")
    )
    return f"{value / size:.4g} {prefix}Ω"
