"""A cause in a technician's words: where it is, what to do, and why."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit import miswires, set_up
from faultgraph_models.wiring.circuit.causes import Cause
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.circuit.fault import Place
from faultgraph_models.wiring.run_view import RunView
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g

_OUTCOMES = {
    g.OPEN: "open",
    g.BAD: "failed continuity",
    g.HIGH: "with high resistance",
    g.LOW: "under the least resistance",
    g.SHORTED: "shorted",
    g.LEAKY: "with low insulation",
}
# Longer lists are cut short here. The finding's moves and places hold them whole.
_MOST_LISTED = 6


@dataclass(frozen=True)
class Words:
    where: str
    action: str
    evidence: str
    check: str | None
    places: tuple[tuple[str, str], ...]


# Where, what to do, and how to tell the first place from the others.
_Said = tuple[str, str, str]


def describe(design: Design, cause: Cause) -> Words:
    view, fault = design.view, cause.faults[0]
    where, action, check = _BY_KIND[fault.kind](design, cause)
    tied = len(cause.places) > 1 or len({one.moves for one in cause.faults}) > 1
    evidence = [_symptoms(design, cause)]
    if recovered := int(view.recovered[cause.explains].sum()):
        evidence.append(f"{_count(recovered, 'reading')} passed on the second try")
    if against := len(cause.contradicted_by):
        evidence.append(f"{_count(against, 'reading')} passed that it should have failed")
    if tied:
        evidence.append("the readings can't tell these apart")
    parts = [(place.of, part) for place in cause.places for part in place.parts]
    parts += [(g.NODE, cavity) for one in cause.faults for cavity, _ in one.moves]
    places = tuple(
        (of, name) for of, part in dict.fromkeys(parts) if (name := _name(view, of, part))
    )
    return Words(where, action, "; ".join(evidence), check if tied else None, places)


def _name(view: RunView, of: str, part: int) -> str:
    """Blank for a wire that only the log implies."""
    names = view.graph[of].name
    return names[part] if part < len(names) else ""


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def _listed(texts: Iterable[str]) -> str:
    *first, last = texts
    if len(first) >= _MOST_LISTED:
        first, last = first[:_MOST_LISTED], f"{len(first) + 1 - _MOST_LISTED} more"
    return f"{', '.join(first)} and {last}" if first else last


def _names(view: RunView, place: Place) -> list[str]:
    return [_name(view, place.of, part) for part in place.parts]


def _either(view: RunView, cause: Cause) -> str:
    return " or ".join(_listed(_names(view, place)) for place in cause.places)


def _pin(view: RunView, node: int) -> str:
    return f"{view.plug_names[view.plug[node]]} pin {view.pins[node]}"


def _symptoms(design: Design, cause: Cause) -> str:
    view, fault = design.view, cause.faults[0]
    outcomes = Counter(view.outcome[cause.explains].tolist())
    listed = ", ".join(f"{outcomes[o]} {said}" for o, said in _OUTCOMES.items() if outcomes[o])
    readings = f"{_count(len(cause.explains), 'reading')} failed: {listed}"
    if not (fault.loose or fault.leads):
        return readings
    pins = np.array(fault.pins)
    failed = pins[np.isin(pins, view.read[:, cause.explains])]
    read = int(view.feature["continuity_tested"][pins].sum())
    if fault.leads:
        return (
            f"{len(failed)} of {_count(read, 'pin')} failed; {readings}{_likeness(design, cause)}"
        )
    plugs = _count(len(np.unique(view.plug[failed])), "plug")
    return f"{len(failed)} of {_count(read, 'channel')} failed, on {plugs}; {readings}"


def _likeness(design: Design, cause: Cause) -> str:
    first, second = cause.places[0].parts[:2]
    kind, other = design.view.plug_types[[first, second]]
    metres = design.alike[first].get(second, math.nan)
    alike = f"; both are {kind}" if kind and kind == other else ""
    return alike + ("" if math.isnan(metres) else f"; {metres:.2f} m apart")


def _on_box(view: RunView, connector: int) -> str:
    name, box = view.equipment_names[connector], view.parent[connector]
    return f"{name} on {view.equipment_names[box]}" if box >= 0 else name


def _box_down(design: Design, cause: Cause) -> _Said:
    boxes, first = _either(design.view, cause), _names(design.view, cause.places[0])[0]
    check = f"Run the self-test of {first}: if it passes, the fault is in the other."
    return boxes, f"Check the power and the cable of {boxes}.", check


def _swapped_connectors(design: Design, cause: Cause) -> _Said:
    view, (first, second) = design.view, cause.places[0].parts
    pair = f"{view.equipment_names[first]} and {_on_box(view, second)}"
    check = f"Read the label of the connector in {view.equipment_names[first]}'s slot."
    return _either(view, cause), f"Check whether {pair} are swapped; re-seat both.", check


def _connector(design: Design, cause: Cause) -> _Said:
    view = design.view

    def named(place: Place) -> str:
        if place.of == g.PLUG:
            hooked = len(cause.faults[0].places) > 1
            what = "lead on" if hooked else "lead and connector that serve"
            return f"the tester's {what} {view.plug_names[place.parts[0]]}"
        return _on_box(view, place.parts[0])

    verb = "Clean and re-seat" if cause.faults[0].form == set_up.DIRTY else "Re-seat"
    check = f"{verb} {named(cause.places[0])} alone, and retest: what still fails is the other's."
    return _either(view, cause), f"{verb} {' and '.join(map(named, cause.places))}.", check


def _plug_swap(design: Design, cause: Cause) -> _Said:
    plugs, first = _either(design.view, cause), _names(design.view, cause.places[0])[0]
    check = f"Read the label of the lead on {first}: if it is right, the swap is the other one."
    return plugs, f"Swap the tester's leads back between {plugs}.", check


def _crossing(design: Design, cause: Cause) -> _Said:
    view, fault = design.view, cause.faults[0]

    def named(place: Place) -> str:
        if place.of == g.PLUG:
            forms = (one.form for one in cause.faults if place in one.places)
            return f"{view.plug_names[place.parts[0]]} ({' or '.join(dict.fromkeys(forms))})"
        pins = _listed(sorted(view.pins[list(place.parts)], key=pin_order))
        return f"{view.plug_names[view.plug[place.parts[0]]]} pins {pins}"

    where = " or ".join(map(named, cause.places))
    action = f"Check {where} against the drawing, and re-pin."
    if fault.form != miswires.CROSSED:
        moves = (f"{view.pins[cavity]} to {view.pins[contact]}" for cavity, contact in fault.moves)
        sure = len({one.moves for one in cause.faults}) == 1
        plug = view.plug_names[view.plug[fault.pins[0]]]
        action += (
            f" {'In' if sure else 'If it is the first, then in'} {plug}, move {_listed(moves)}."
        )
    cavity, contact = fault.moves[0]
    check = (
        f"Read the marking of the wire in {_pin(view, cavity)}: if it belongs in pin "
        f"{view.pins[contact]}, the first is right."
    )
    return where, action, check


def _wire(design: Design, cause: Cause) -> _Said:
    view, fault = design.view, cause.faults[0]

    def along(place: Place) -> str:
        if place.of == g.CONDUCTOR:
            return f"the wire {_names(view, place)[0]}"
        pins = _listed(_pin(view, node) for node in place.parts)
        return f"the wire {'between' if len(place.parts) > 1 else 'at'} {pins}"

    def named(place: Place) -> str:
        names = _names(view, place)
        return " to ".join(names) if len(names) == 2 else _listed(names)

    sign = "a break or a bad crimp" if fault.leak is None else "chafing"
    action = f"Inspect {', or '.join(map(along, cause.places))} for {sign}."
    check = f"Measure {along(cause.places[0])} alone: if it is sound, the fault is further on."
    return " or ".join(map(named, cause.places)), action, check


def _short(design: Design, cause: Cause) -> _Said:
    view = design.view
    pairs = [" and ".join(_pin(view, node) for node in place.parts) for place in cause.places]
    where = " or ".join(pairs)
    first = _pin(view, cause.places[0].parts[0])
    check = f"Take out the contact of {first} and measure: if the short is gone, it was there."
    return where, f"Find and clear the short between {where}.", check


def _unexplained(design: Design, cause: Cause) -> _Said:
    pins = _listed(_pin(design.view, node) for node in cause.places[0].parts)
    action = f"No fault of the circuit gives this. Measure {pins} by hand, and check the limits."
    return _either(design.view, cause), action, ""


_BY_KIND: dict[str, Callable[[Design, Cause], _Said]] = {
    kinds.BOX_DOWN: _box_down,
    kinds.SWAPPED_CONNECTORS: _swapped_connectors,
    kinds.CONNECTOR: _connector,
    kinds.PLUG_SWAP: _plug_swap,
    kinds.SHORT_CIRCUIT: _short,
    kinds.CROSSING: _crossing,
    kinds.WIRE_DAMAGE: _wire,
    kinds.LEAK: _wire,
    kinds.UNEXPLAINED: _unexplained,
}
