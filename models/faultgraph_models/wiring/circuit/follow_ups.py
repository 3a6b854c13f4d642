"""After the search: the readings that it left, and the causes that turn out to be one."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from faultgraph_models.wiring.circuit.hypothesis import Cause, Hypothesis, Place
from faultgraph_models.wiring.circuit.parts import OPERATED, valued_faults
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, REAL_FAULTS, SHORT, TESTER_CONNECTION
from faultgraph_schema.wiring.findings import Symptom
from faultgraph_schema.wiring.tables import BETWEEN_OPERATED, HIPOT, ISOLATION, OTHER

_UNEXPLAINED_CONFIDENCE, _PART_CONFIDENCE, _CONNECTED_CONFIDENCE = 0.5, 0.9, 0.7
# Of neighbouring wires that run together and read open, the share that are crossed. The rest are
# broken together, or not yet fitted.
_CROSSED_SHARE = 0.75
# Of plugs that read high, the share that are corroded. The rest have a worn lead.
_CORRODED_SHARE = 0.6
# Like findings may have one cause where there are this many, on this share of the tested nets.
_MANY_ALIKE, _MANY_ALIKE_SHARE = 10, 0.02
_LONE_KINDS = (
    kinds.WIRE_DAMAGE,
    kinds.LEAK,
    kinds.SHORT_CIRCUIT,
    kinds.BREAKDOWN,
    kinds.UNEXPLAINED,
)
# Two wires that touch read less than this, and damaged insulation more. A circuit lies between.
_EQUIPMENT_OHMS = (10, 1e5)


def follow_up(run: RunGraph, causes: list[Cause], left: list[int]) -> list[Cause]:
    """The search's causes, and one for each failed reading in `left`."""
    causes = [_doubted(run, cause) for cause in causes]
    causes = _with_operated_parts(run, causes, [row for row in left if not run.at_rest[row]])
    causes = _with_valued_parts(run, causes, [row for row in left if run.through[row]])
    taken = {row for cause in causes for row in cause.explains}
    causes += _unexplained(run, [row for row in left if row not in taken])
    return _connected_equipment(run, _one_for_each_circuit(run, _one_for_each_bundle(causes)))


def marking_the_many(run: RunGraph, causes: list[Cause]) -> list[Cause]:
    """Many like findings that no group explains may still have one cause, so each says so."""
    sorts = [(cause.faults[0].kind, cause.faults[0].form) for cause in causes]
    nets = len(np.unique(run.netlist.net[run.result != g.UNTESTED]))
    fewest, counts = max(_MANY_ALIKE, _MANY_ALIKE_SHARE * nets), Counter(sorts)
    return [
        replace(cause, one_of_many=counts[sort])
        if sort[0] in _LONE_KINDS and counts[sort] >= fewest
        else cause
        for cause, sort in zip(causes, sorts, strict=True)
    ]


def reads_as_equipment(run: RunGraph, cause: Cause) -> bool:
    ohms = run.value[[row for row in cause.explains if run.read[0, row] != run.read[1, row]]]
    return bool(len(ohms) and ((_EQUIPMENT_OHMS[0] < ohms) & (ohms < _EQUIPMENT_OHMS[1])).all())


def _doubted(run: RunGraph, cause: Cause) -> Cause:
    fault = cause.faults[0]
    if (fault.kind, fault.symptom) == (kinds.PLUG, Symptom.HIGH):
        sure = _CORRODED_SHARE * cause.confidence
        return replace(cause, confidence=sure, class_confidence=sure, runner_up=TESTER_CONNECTION)
    if fault.kind != kinds.CROSSING or (run.outcome[cause.explains] != g.OPEN).any():
        return cause
    if len({run.aircraft.plug_of[pin] for pin in run.read[:, cause.explains].ravel()}) != 2:
        return cause
    sure, of_class = (_CROSSED_SHARE * one for one in (cause.confidence, cause.class_confidence))
    return replace(cause, confidence=sure, class_confidence=of_class, runner_up=DAMAGED_WIRE)


def _cause(run: RunGraph, fault: Hypothesis, rows: list[int], confidence: float) -> Cause:
    return Cause([fault], rows, confidence, confidence, set(run.read[:, rows].ravel().tolist()))


def _with_operated_parts(run: RunGraph, causes: list[Cause], rows: list[int]) -> list[Cause]:
    """A reading that fails with parts operated names them, unless its lead is off anyway."""
    if not rows:
        return causes
    off = {pin: c for c in causes if c.faults[0].open > 0.9 for pin in c.faults[0].loose}
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row in rows:
        cause = next(filter(None, map(off.get, run.read[:, row].tolist())), None)
        if cause and run.outcome[row] == g.OPEN:
            cause.take(_cause(run, cause.faults[0], [row], 0))
        else:
            rows_of[run.operated[row]].append(row)
    for operated, its_rows in rows_of.items():
        listed = np.isin(run.aircraft.part_names, operated.split(BETWEEN_OPERATED))
        places = tuple(Place(g.LISTED_PART, (row,)) for row in np.flatnonzero(listed).tolist())
        diagnosis = DAMAGED_WIRE if run.conducting[its_rows].any() else SHORT
        pins = tuple(np.unique(run.read[:, its_rows]).tolist())
        if places:
            fault = Hypothesis(kinds.PART, diagnosis, places, OPERATED, 0, pins, ())
            causes = [*causes, _cause(run, fault, its_rows, _PART_CONFIDENCE)]
    return causes


def _one_for_each_bundle(causes: list[Cause]) -> list[Cause]:
    """What cuts some of a bundle's wires may chafe others. That is one repair."""
    first_at: dict[Place, Cause] = {}
    kept = []
    for cause in sorted(causes, key=lambda cause: -len(cause.explains)):
        places = cause.places if cause.faults[0].kind == kinds.BUNDLE else []
        if first := next(filter(None, map(first_at.get, places)), None):
            first.take(cause)
        else:
            first_at |= dict.fromkeys(places, cause)
            kept.append(cause)
    return kept if first_at else causes


def _with_valued_parts(run: RunGraph, causes: list[Cause], rows: list[int]) -> list[Cause]:
    """A break that the search found also accounts for a high reading through that net's part."""
    netlist = run.netlist
    if not rows:
        return causes
    breaks = [
        cause for cause in causes if cause.faults[0].cut and cause.faults[0].kind != kinds.PART
    ]
    on_net = {net: cause for cause in breaks for net in cause.faults[0].nets - {netlist.ground_net}}
    own = []
    for row in rows:
        on_its_nets = (on_net.get(netlist.net_of[pin]) for pin in run.read[:, row])
        if run.outcome[row] != g.LOW and (cause := next(filter(None, on_its_nets), None)):
            cause.take(_cause(run, cause.faults[0], [row], 0))
        else:
            own.append(row)
    found = valued_faults(run, own)
    return causes + [_cause(run, fault, its_rows, _PART_CONFIDENCE) for fault, its_rows in found]


def _unexplained(run: RunGraph, rows: list[int]) -> Iterator[Cause]:
    alike = defaultdict(list)
    for row in rows:
        alike[run.netlist.net_of[run.read[0, row]], g.READ_KINDS[run.kind[row]]].append(row)
    for (_, test), its_rows in alike.items():
        pins = tuple(np.unique(run.read[:, its_rows]).tolist())
        kind = kinds.BREAKDOWN if test == HIPOT else kinds.UNEXPLAINED
        diagnosis = SHORT if test == ISOLATION else DAMAGED_WIRE
        fault = Hypothesis(kind, diagnosis, (Place(g.NODE, pins),), "", 0, pins, ())
        yield _cause(run, fault, its_rows, _UNEXPLAINED_CONFIDENCE)


def _one_for_each_circuit(run: RunGraph, causes: list[Cause]) -> list[Cause]:
    """What leaks from one net also leaks from those that parts tie to it, and fails hipot."""
    netlist = run.netlist
    group = netlist.group
    leaking = ~run.conducting & (run.kind != g.READ_KINDS.index(OTHER))
    kept: list[Cause] = []
    on_group: dict[int, list[tuple[Cause, set[int]]]] = defaultdict(list)

    def order(cause: Cause) -> tuple[bool, bool, float]:
        pairs = [row for row in cause.explains if run.read[0, row] != run.read[1, row]]
        lowest = np.nan_to_num(run.value[pairs], nan=0).min(initial=np.inf)
        return cause.faults[0].kind == kinds.BREAKDOWN, leaking[cause.explains].all(), lowest

    if not (len(netlist.parts.names) or (run.kind == g.READ_KINDS.index(HIPOT)).any()):
        return causes
    for cause in sorted(causes, key=order):
        rows = [row for row in cause.explains if leaking[row]]
        pins = run.read[:, rows].ravel()
        groups = set(group[pins].tolist())
        is_hipot = cause.faults[0].kind == kinds.BREAKDOWN
        is_second = len(rows) == len(cause.explains) and (is_hipot or netlist.has_parts[pins].any())
        is_second &= not cause.faults[0].struck
        # Swapped leads can short two nets, but they make no leak.
        is_short = not is_hipot and (run.outcome[rows] == g.SHORTED).all()
        firsts = (
            one
            for one, its_groups in (on_group[min(groups)] if is_second else ())
            if groups <= its_groups
            and (
                one.faults[0].diagnosis in REAL_FAULTS
                or (is_hipot if one.faults[0].leaky else is_short)
            )
        )
        if first := next(firsts, None):
            first.take(cause)
            continue
        kept.append(cause)
        for one in groups - {netlist.point_group[netlist.structure]}:
            on_group[one].append((cause, groups))
    return kept


def _connected_equipment(run: RunGraph, causes: list[Cause]) -> list[Cause]:
    """Several pairs of one plug that read as a circuit would. They stay real faults."""
    aircraft = run.aircraft
    at_plugs = defaultdict(list)
    for cause in causes:
        if (
            cause.faults[0].bridge
            and cause.faults[0].kind != kinds.PART
            and reads_as_equipment(run, cause)
        ):
            plugs = ({aircraft.plug_of[pin] for pin in place.parts} for place in cause.places)
            at_plugs[min((min(one) for one in plugs if len(one) == 1), default=-1)].append(cause)
    for plug, shorts in at_plugs.items():
        if plug >= 0 and len(shorts) > 1:
            rows = sorted(row for cause in shorts for row in cause.explains)
            ends = [{aircraft.plug_of[p.parts[0]] for p in cause.places} for cause in shorts]
            places = tuple(
                Place(g.PLUG, (one,)) for one in sorted(set.intersection(*ends) | {plug})
            )
            fault = Hypothesis(kinds.STILL_CONNECTED, SHORT, places, "", 0, (), ())
            causes = [cause for cause in causes if cause not in shorts]
            causes.append(_cause(run, fault, rows, _CONNECTED_CONFIDENCE))
    return causes
