"""What to do about each kind of fault. Places come in the order in which to look."""

import numpy as np

from faultgraph_models.wiring.circuit import miswires, parts
from faultgraph_models.wiring.circuit.follow_ups import reads_as_equipment
from faultgraph_models.wiring.circuit.hypothesis import Cause, Place
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.wording import names
from faultgraph_models.wiring.wording.names import (
    Said,
    either,
    listed,
    names_at,
    pin,
    plug_of,
    reading,
)
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_rules.wiring.design.netlist import WIRE
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import (
    CROSSED_PINS,
    DAMAGED_WIRE,
    PLAIN_NAMES,
    SWAPPED_PLUGS,
    TESTER_CONNECTION,
)
from faultgraph_schema.wiring.parts import BREAKER, FUSE, MATE, STATED_RANGE
from faultgraph_schema.wording import some

_LEARNED = {
    TESTER_CONNECTION: "Check the tester's probe and adapter at {}, and retest.",
    SWAPPED_PLUGS: "Check that the right leads are on {}.",
    CROSSED_PINS: "Check {} against the drawing.",
    DAMAGED_WIRE: "Inspect the wire at {}.",
}


def swapped_connectors(run: RunGraph, cause: Cause) -> Said:
    aircraft = run.aircraft
    (first, second) = cause.places[0].parts
    pair = f"{aircraft.equipment_names[first]} and {names.on_box(run, second)}"
    check = f"Read the label of the connector in {aircraft.equipment_names[first]}'s slot."
    return either(run, cause), f"Check whether {pair} are swapped; re-seat both.", check


def plug_swap(run: RunGraph, cause: Cause) -> Said:
    plugs, first = either(run, cause), names_at(run, cause.places[0])[0]
    check = f"Read the label of the lead on {first}: if it is right, the swap is the other one."
    action = (
        f"Swap the tester's leads back between {plugs}. Check the plugs' own labels too: if the "
        "leads match them, the labels are swapped."
    )
    return plugs, action, check


def crossing(run: RunGraph, cause: Cause) -> Said:
    aircraft = run.aircraft
    fault = cause.faults[0]

    def named(place: Place) -> str:
        if place.of == g.PLUG:
            forms = (one.form for one in cause.faults if place in one.places)
            return f"{aircraft.plug_names[place.parts[0]]} ({' or '.join(dict.fromkeys(forms))})"
        pins = listed(sorted(aircraft.pin_names[list(place.parts)], key=pin_order))
        return f"{plug_of(run, place.parts[0])} pins {pins}"

    places = list(map(named, cause.places))
    action = f"Check {', then '.join(places)} against the drawing, and re-pin."
    if fault.form != miswires.CROSSED:
        moves = (
            f"{aircraft.pin_names[cavity]} to {aircraft.pin_names[contact]}"
            for cavity, contact in fault.moves
        )
        sure = len({one.moves for one in cause.faults}) == 1
        start = "In" if sure else "If it is the first, then in"
        action += f" {start} {plug_of(run, fault.pins[0])}, move {listed(moves)}."
    elif wires := names.wires_at(run, fault.pins):
        action = f"Wires {listed(wires)} read as crossed. {action}"
    if cause.runner_up == DAMAGED_WIRE and (run.outcome[cause.explains] == g.OPEN).all():
        action += " If they are in their places, the wires are open or not yet fitted."
    cavity, contact = fault.moves[0]
    check = (
        f"Read the marking of the wire in {pin(run, cavity)}: if it belongs in pin "
        f"{aircraft.pin_names[contact]}, the first is right."
    )
    return " or ".join(places), action, check


def _along(run: RunGraph, place: Place) -> str:
    """The stretch of harness that a place stands for."""
    netlist = run.netlist
    wire = place.wire
    if wire == netlist.structure_conductor:
        return f"the bond of {plug_of(run, place.parts[0])} to the structure"
    if 0 <= wire < netlist.structure_conductor and netlist.conductor_kinds[wire] != WIRE:
        return f"the contacts of {netlist.conductor_names[wire]}"
    ends = netlist.links[netlist.pin_count + wire] if wire >= 0 else []
    ends = ends if len(ends) == 2 else list(place.parts) * (place.of == g.NODE)
    at = [pin(run, end) if netlist.reachable[end] else plug_of(run, end) for end in ends]
    number = names.wire_number(run, wire)
    stretch = f" {'between' if len(at) > 1 else 'at'} {listed(at)}" if at else ""
    return (f"wire {number}" if number else "the wire") + stretch


def _short_name(run: RunGraph, place: Place) -> str:
    found = names_at(run, place)
    return " to ".join(found) if len(found) == 2 else some(found, 7)


def wire(run: RunGraph, cause: Cause) -> Said:
    netlist = run.netlist
    fault = cause.faults[0]
    sign = "a break or a bad crimp" if fault.leak is None else "chafing"
    along = [_along(run, place) for place in cause.places]
    action = f"{reading(run, cause)}Inspect {', then '.join(along)} for {sign}."
    if fault.leak is not None and (route := names.route(run, fault.pins[0])):
        action += f" It runs through {listed(route)}."
    is_tied = (
        netlist.has_parts[fault.pins[0]] or netlist.net_of[fault.pins[0]] == netlist.ground_net
    )
    if not fault.cut and is_tied and (run.outcome[cause.explains] == g.SHORTED).all():
        action += (
            " First check the program: the design ties this net to the structure or to other "
            "nets, and the test must leave those out."
        )
    check = f"Measure {along[0]} alone: if it is sound, the fault is further on."
    return " or ".join(dict.fromkeys(_short_name(run, p) for p in cause.places)), action, check


def shorted_to_many(run: RunGraph, cause: Cause) -> Said:
    (node,), net = cause.places[0].parts, run.netlist.net
    others = len(np.unique(net[run.read[:, cause.explains]])) - 1
    action = (
        f"{pin(run, node)} is shorted to {others:,} other nets. Take out its contact and measure "
        "again: if the shorts are gone, follow its wire. If not, check the tester's channel."
    )
    return pin(run, node), action, ""


def learned(run: RunGraph, cause: Cause) -> Said:
    place, diagnosis = cause.places[0], cause.faults[0].diagnosis
    advice = _LEARNED[diagnosis].format(some(pin(run, node) for node in place.parts))
    known = f"On this line, such readings were mostly confirmed as {PLAIN_NAMES[diagnosis]}."
    return _short_name(run, place), f"{reading(run, cause)}{known} {advice}", ""


def short(run: RunGraph, cause: Cause) -> Said:
    aircraft = run.aircraft

    def named(place: Place) -> str:
        one, other = place.parts
        if aircraft.plug[one] != aircraft.plug[other]:
            return f"{pin(run, one)} and {pin(run, other)}"
        pins = ", ".join(sorted(aircraft.pin_names[[one, other]], key=pin_order))
        return f"{plug_of(run, one)} (pins {pins})"

    first = cause.places[0].parts
    wires = names.wires_at(run, first)
    what = f"Wires {listed(wires)} are" if len(wires) == 2 else "Two nets are"
    places = ", then at ".join(map(named, cause.places))
    action = f"{what} shorted. {reading(run, cause)}Look at {places}."
    one, other = (names.route(run, node) for node in first)
    if shared := [bundle for bundle in one if bundle in other]:
        action += f" They run together in {listed(shared)}."
    if reads_as_equipment(run, cause):
        action += " Check first that no equipment is still connected there."
    where = " or ".join(" and ".join(pin(run, node) for node in p.parts) for p in cause.places)
    contact = pin(run, first[0])
    check = f"Take out the contact of {contact} and measure: if the short is gone, it was there."
    return where, action, check


def part(run: RunGraph, cause: Cause) -> Said:
    fault = cause.faults[0]
    own = [place for place in cause.places if place.wire < 0 and place.of != g.NODE]
    wires = [place for place in cause.places if place.wire >= 0]
    what = " or ".join(dict.fromkeys(names_at(run, place)[0] for place in own))
    if fault.form == parts.OPEN:
        action = reading(run, cause) + _close(run, own[0].parts[0])
    elif run.netlist.parts.kinds[own[0].parts[0]] == STATED_RANGE:
        action = f"{reading(run, cause)}Check what lies between: the program asks for {what}."
    else:
        action = f"{what} is {fault.form}. {reading(run, cause)}{_range(run, cause)}"
        action += {
            parts.SHORTED: "If it is sound, look for a short between its wires.",
            parts.REVERSED: "Turn it round.",
        }.get(fault.form, "Check it against the drawing, and measure it alone.")
    if wires:
        action += f" Then inspect {', then '.join(_along(run, place) for place in wires)}."
    first = names_at(run, own[0])[0]
    return what, action, f"Measure across {first} alone: if it is sound, the fault is elsewhere."


def switched(run: RunGraph, cause: Cause) -> Said:
    """A breaker, relay or switch that doesn't do what the test expects of it."""
    found = list(dict.fromkeys(names_at(run, place)[0] for place in cause.places))
    what, first = " or ".join(found), cause.explains[0]
    between = listed(pin(run, node) for node in dict.fromkeys(run.read[:, first].tolist()))
    if cause.faults[0].form == parts.CLOSED:
        action = (
            f"{between} are joined, as they are when {what} is operated. Check that it is at "
            "rest, or name it in the log's Operated column. Then check that its contact opens."
        )
    else:
        state = "doesn't conduct" if run.conducting[first] else "is still joined"
        action = (
            f"With {listed(found)} operated, the path at {between} {state}. {reading(run, cause)}"
            f"Check that {what} works, and that its wires aren't crossed or bypassed."
        )
    return what, action, f"Measure across {found[0]} alone, at rest and operated."


def _close(run: RunGraph, link: int) -> str:
    netlist = run.netlist
    name, kind = netlist.conductor_names[link], netlist.conductor_kinds[link]
    if kind == MATE:
        plugs = sorted(
            (plug_of(run, end) for end in netlist.links[netlist.pin_count + link]), reverse=True
        )
        return f"Check that {listed(plugs)} are mated."
    state = {BREAKER: "closed", FUSE: "fitted and whole"}.get(kind, "in its resting state")
    return f"Check {name}: it must be {state} for the test."


def _range(run: RunGraph, cause: Cause) -> str:
    row = cause.explains[0]
    least, most = run.least[row], run.most[row]
    if not least < most:
        return ""
    shown = (f"{v:g} V" if run.of_diode[row] else names.ohms(v) for v in (least, most))
    return f"It should read {' to '.join(shown)}. "


def still_connected(run: RunGraph, cause: Cause) -> Said:
    values = np.unique(run.value[cause.explains])
    shown = some(map(names.ohms, values[~np.isnan(values)]))
    plugs = [names_at(run, place)[0] for place in cause.places]
    action = (
        f"Pins that should be apart read {shown}: equipment may still be connected. Unplug it "
        f"at {', then at '.join(plugs)}, and retest. What still fails is a short."
    )
    return " or ".join(plugs), action, f"Unplug {plugs[0]} alone, and measure again."


def breakdown(run: RunGraph, cause: Cause) -> Said:
    pins = cause.places[0].parts
    wires = names.wires_at(run, pins)
    what = f"wire {some(wires)}" if wires else "the wire"
    at = some(pin(run, node) for node in pins)
    action = f"The hipot test failed. Inspect {what} at {at} for damaged insulation, or moisture."
    return _short_name(run, cause.places[0]), action, ""


def unexplained(run: RunGraph, cause: Cause) -> Said:
    place = cause.places[0]
    pins = some(pin(run, node) for node in place.parts)
    action = f"No fault of the circuit gives this. Measure {pins} by hand, and check the limits."
    where = listed(names_at(run, place)) if len(place.parts) < 8 else some(names_at(run, place))
    return where, reading(run, cause) + action, ""
