"""The words of one finding, with its evidence."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.circuit.damage import TO_MANY
from faultgraph_models.wiring.circuit.hypothesis import Cause, Hypothesis
from faultgraph_models.wiring.circuit.overruling import LEARNED
from faultgraph_models.wiring.circuit.parts import CLOSED, OPERATED
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.wording import actions
from faultgraph_models.wiring.wording.groups import group_fault
from faultgraph_models.wiring.wording.names import Said, count, name_of
from faultgraph_rules.wiring.design.netlist import WIRE
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.findings import Level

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


def describe(run: RunGraph, cause: Cause) -> Words:
    netlist = run.netlist
    fault = cause.faults[0]
    where, action, check = _wording_for(fault)(run, cause)
    tied = len(cause.places) > 1 or len({one.moves for one in cause.faults}) > 1
    if fault.places[0].of == g.LISTED_PART:
        tied = len({name_of(run, place.of, place.parts[0]) for place in cause.places}) > 1
    tied &= fault.level != Level.TEST
    evidence = [_symptoms(run, cause)]
    if recovered := int(run.recovered[cause.explains].sum()):
        evidence.append(f"{count(recovered, 'reading')} passed on the second try")
    if against := len(cause.contradicted_by):
        evidence.append(f"{count(against, 'reading')} passed that it should have failed")
    if tied:
        evidence.append("the readings can't tell these apart")
    if cause.one_of_many:
        evidence.append(
            f"review it: {cause.one_of_many:,} findings are alike, so they may have one cause "
            "that no group explains"
        )
    parts = [(place.of, part) for place in cause.places for part in place.parts]
    parts += [(g.NODE, cavity) for one in cause.faults for cavity, _ in one.moves]
    parts += [
        (g.CONDUCTOR, place.wire)
        for place in cause.places
        if 0 <= place.wire < netlist.structure_conductor
    ]
    places = tuple(
        dict.fromkeys(
            (_stored_type(run, of, part), name)
            for of, part in parts
            if (name := name_of(run, of, part))
        )
    )
    return Words(where, action, "; ".join(evidence), check if tied else None, places)


def _stored_type(run: RunGraph, of: str, part: int) -> str:
    """A zero-ohm part is one of the circuit's conductors, but is stored as a part."""
    is_link = of == g.CONDUCTOR and run.netlist.conductor_kinds[part] != WIRE
    return g.PART if is_link or of == g.LISTED_PART else of


def _wording_for(fault: Hypothesis) -> Callable[[RunGraph, Cause], Said]:
    if fault.level:
        return group_fault
    return _BY_FORM.get(fault.form) or _BY_KIND[fault.kind]


def _symptoms(run: RunGraph, cause: Cause) -> str:
    fault = cause.faults[0]
    outcomes = Counter(run.outcome[cause.explains].tolist())
    if not (run.conducting | (run.in_ohms))[cause.explains].any():
        return f"{count(len(cause.explains), 'reading')} failed"
    listed = ", ".join(f"{outcomes[o]} {said}" for o, said in _OUTCOMES.items() if outcomes[o])
    readings = f"{count(len(cause.explains), 'reading')} failed: {listed}"
    if fault.struck and fault.level:
        net = run.netlist.net
        failed_nets = len(np.unique(net[run.read[:, cause.explains]]))
        tested = [pin for pin in fault.pins if run.result[pin] != g.UNTESTED]
        nets = max(len(np.unique(net[tested])), failed_nets)
        return f"{failed_nets} of {count(nets, 'net')} failed; {readings}"
    if not (fault.loose or fault.leads):
        return readings
    pins = np.array(fault.pins)
    failed = pins[np.isin(pins, run.read[:, cause.explains])]
    read = int(run.feature["continuity_tested"][pins].sum())
    if fault.leads:
        return f"{len(failed)} of {count(read, 'pin')} failed; {readings}{_likeness(run, cause)}"
    plugs = count(len(np.unique(run.aircraft.plug[failed])), "plug")
    return f"{len(failed)} of {count(read, 'channel')} failed, on {plugs}; {readings}"


def _likeness(run: RunGraph, cause: Cause) -> str:
    aircraft = run.aircraft
    first, second = cause.places[0].parts[:2]
    kind, other = aircraft.plug_types[[first, second]]
    metres = aircraft.metres_to[first].get(second, math.nan)
    alike = f"; both are {kind}" if kind and kind == other else ""
    return alike + ("" if math.isnan(metres) else f"; {metres:.2f} m apart")


_BY_FORM: dict[str, Callable[[RunGraph, Cause], Said]] = {
    LEARNED: actions.learned,
    TO_MANY: actions.shorted_to_many,
    CLOSED: actions.switched,
    OPERATED: actions.switched,
}
_BY_KIND: dict[str, Callable[[RunGraph, Cause], Said]] = {
    kinds.SWAPPED_CONNECTORS: actions.swapped_connectors,
    kinds.PLUG_SWAP: actions.plug_swap,
    kinds.SHORT_CIRCUIT: actions.short,
    kinds.CROSSING: actions.crossing,
    kinds.WIRE_DAMAGE: actions.wire,
    kinds.LEAK: actions.wire,
    kinds.PART: actions.part,
    kinds.STILL_CONNECTED: actions.still_connected,
    kinds.BREAKDOWN: actions.breakdown,
    kinds.UNEXPLAINED: actions.unexplained,
}
