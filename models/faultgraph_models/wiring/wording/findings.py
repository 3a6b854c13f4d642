"""The words of one finding, with its evidence."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit.cause import Cause
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.wording import repairs, set_up
from faultgraph_models.wiring.wording.names import Said, count, name_of
from faultgraph_rules.wiring.design.netlist import WIRE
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


@dataclass(frozen=True)
class Words:
    where: str
    action: str
    evidence: str
    check: str | None
    places: tuple[tuple[str, str], ...]


def describe(design: Design, cause: Cause) -> Words:
    view, fault = design.view, cause.faults[0]
    where, action, check = _BY_KIND[fault.kind](design, cause)
    tied = len(cause.places) > 1 or len({one.moves for one in cause.faults}) > 1
    evidence = [_symptoms(design, cause)]
    if recovered := int(view.recovered[cause.explains].sum()):
        evidence.append(f"{count(recovered, 'reading')} passed on the second try")
    if against := len(cause.contradicted_by):
        evidence.append(f"{count(against, 'reading')} passed that it should have failed")
    if tied:
        evidence.append("the readings can't tell these apart")
    parts = [(place.of, part) for place in cause.places for part in place.parts]
    parts += [(g.NODE, cavity) for one in cause.faults for cavity, _ in one.moves]
    parts += [
        (g.CONDUCTOR, place.wire) for place in cause.places if 0 <= place.wire < design.structure
    ]
    # A zero-ohm part is one of the circuit's conductors, but is stored as a part.
    places = tuple(
        dict.fromkeys(
            (g.PART if of == g.CONDUCTOR and view.wire_kinds[part] != WIRE else of, name)
            for of, part in parts
            if (name := name_of(view, of, part))
        )
    )
    return Words(where, action, "; ".join(evidence), check if tied else None, places)


def _symptoms(design: Design, cause: Cause) -> str:
    view, fault = design.view, cause.faults[0]
    outcomes = Counter(view.outcome[cause.explains].tolist())
    if not (view.conducting | (view.in_ohms))[cause.explains].any():
        return f"{count(len(cause.explains), 'reading')} failed"
    listed = ", ".join(f"{outcomes[o]} {said}" for o, said in _OUTCOMES.items() if outcomes[o])
    readings = f"{count(len(cause.explains), 'reading')} failed: {listed}"
    if not (fault.loose or fault.leads):
        return readings
    pins = np.array(fault.pins)
    failed = pins[np.isin(pins, view.read[:, cause.explains])]
    read = int(view.feature["continuity_tested"][pins].sum())
    if fault.leads:
        return f"{len(failed)} of {count(read, 'pin')} failed; {readings}{_likeness(design, cause)}"
    plugs = count(len(np.unique(view.plug[failed])), "plug")
    return f"{len(failed)} of {count(read, 'channel')} failed, on {plugs}; {readings}"


def _likeness(design: Design, cause: Cause) -> str:
    first, second = cause.places[0].parts[:2]
    kind, other = design.view.plug_types[[first, second]]
    metres = design.alike[first].get(second, math.nan)
    alike = f"; both are {kind}" if kind and kind == other else ""
    return alike + ("" if math.isnan(metres) else f"; {metres:.2f} m apart")


_BY_KIND: dict[str, Callable[[Design, Cause], Said]] = {
    kinds.BOX_DOWN: set_up.box_down,
    kinds.SWAPPED_CONNECTORS: set_up.swapped_connectors,
    kinds.CONNECTOR: set_up.connector,
    kinds.PLUG_SWAP: set_up.plug_swap,
    kinds.SHORT_CIRCUIT: repairs.short,
    kinds.CROSSING: repairs.crossing,
    kinds.WIRE_DAMAGE: repairs.wire,
    kinds.LEAK: repairs.wire,
    kinds.PART: repairs.part,
    kinds.STILL_CONNECTED: repairs.still_connected,
    kinds.BREAKDOWN: repairs.breakdown,
    kinds.UNEXPLAINED: repairs.unexplained,
}
