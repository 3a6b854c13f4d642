"""What to do about each fault of the test set-up."""

from faultgraph_models.wiring.circuit.hypothesis import Cause, Place
from faultgraph_models.wiring.circuit.set_up import DIRTY
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.wording.names import Said, either, names_at
from faultgraph_schema.wiring import graph as g


def _on_box(run: RunGraph, connector: int) -> str:
    aircraft = run.aircraft
    name, box = aircraft.equipment_names[connector], aircraft.parent[connector]
    return f"{name} on {aircraft.equipment_names[box]}" if box >= 0 else name


def box_down(run: RunGraph, cause: Cause) -> Said:
    boxes, first = either(run, cause), names_at(run, cause.places[0])[0]
    check = f"Run the self-test of {first}: if it passes, the fault is in the other."
    return boxes, f"Check the power and the cable of {boxes}.", check


def swapped_connectors(run: RunGraph, cause: Cause) -> Said:
    aircraft = run.aircraft
    (first, second) = cause.places[0].parts
    pair = f"{aircraft.equipment_names[first]} and {_on_box(run, second)}"
    check = f"Read the label of the connector in {aircraft.equipment_names[first]}'s slot."
    return either(run, cause), f"Check whether {pair} are swapped; re-seat both.", check


def connector(run: RunGraph, cause: Cause) -> Said:

    def named(place: Place) -> str:
        if place.of == g.PLUG:
            hooked = len(cause.faults[0].places) > 1
            what = "lead on" if hooked else "lead and connector that serve"
            return f"the tester's {what} {run.aircraft.plug_names[place.parts[0]]}"
        return _on_box(run, place.parts[0])

    verb = "Clean and re-seat" if cause.faults[0].form == DIRTY else "Re-seat"
    check = f"{verb} {named(cause.places[0])} alone, and retest: what still fails is the other's."
    return either(run, cause), f"{verb} {' and '.join(map(named, cause.places))}.", check


def plug_swap(run: RunGraph, cause: Cause) -> Said:
    plugs, first = either(run, cause), names_at(run, cause.places[0])[0]
    check = f"Read the label of the lead on {first}: if it is right, the swap is the other one."
    return plugs, f"Swap the tester's leads back between {plugs}.", check
