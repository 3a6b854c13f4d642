"""What to do about each fault of the test set-up."""

from faultgraph_models.wiring.circuit.cause import Cause
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.circuit.fault import Place
from faultgraph_models.wiring.circuit.set_up import DIRTY
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.wording.names import Said, either, names_at
from faultgraph_schema.wiring import graph as g


def _on_box(view: RunView, connector: int) -> str:
    name, box = view.equipment_names[connector], view.parent[connector]
    return f"{name} on {view.equipment_names[box]}" if box >= 0 else name


def box_down(design: Design, cause: Cause) -> Said:
    boxes, first = either(design.view, cause), names_at(design.view, cause.places[0])[0]
    check = f"Run the self-test of {first}: if it passes, the fault is in the other."
    return boxes, f"Check the power and the cable of {boxes}.", check


def swapped_connectors(design: Design, cause: Cause) -> Said:
    view, (first, second) = design.view, cause.places[0].parts
    pair = f"{view.equipment_names[first]} and {_on_box(view, second)}"
    check = f"Read the label of the connector in {view.equipment_names[first]}'s slot."
    return either(view, cause), f"Check whether {pair} are swapped; re-seat both.", check


def connector(design: Design, cause: Cause) -> Said:
    view = design.view

    def named(place: Place) -> str:
        if place.of == g.PLUG:
            hooked = len(cause.faults[0].places) > 1
            what = "lead on" if hooked else "lead and connector that serve"
            return f"the tester's {what} {view.plug_names[place.parts[0]]}"
        return _on_box(view, place.parts[0])

    verb = "Clean and re-seat" if cause.faults[0].form == DIRTY else "Re-seat"
    check = f"{verb} {named(cause.places[0])} alone, and retest: what still fails is the other's."
    return either(view, cause), f"{verb} {' and '.join(map(named, cause.places))}.", check


def plug_swap(design: Design, cause: Cause) -> Said:
    plugs, first = either(design.view, cause), names_at(design.view, cause.places[0])[0]
    check = f"Read the label of the lead on {first}: if it is right, the swap is the other one."
    return plugs, f"Swap the tester's leads back between {plugs}.", check
