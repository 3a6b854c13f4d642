"""What to do about a group that fails as one, and how to tell whether that was the cause."""

import numpy as np

from faultgraph_models.wiring.circuit.hypothesis import Cause, Hypothesis, Place
from faultgraph_models.wiring.circuit.wide import DIRTY, STRUCK
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.wording.names import Said, listed, names_at, ohms, on_box
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.findings import Level, Symptom

_ACTIONS = {
    (Level.TEST, Symptom.OPEN): "Nothing conducts anywhere. Check that the tester is switched on "
    "and hooked up, run its self-test, and retest.",
    (Level.TEST, Symptom.HIGH): "Zero the tester's leads, measure a known resistor, and retest.",
    (Level.TEST, Symptom.LEAKS): "Dry the fixture, run it with no harness, and retest.",
    (Level.BOX, Symptom.OPEN): "Check the power and the cable of {}.",
    (Level.BOX, Symptom.HIGH): "Zero or calibrate {}, measure a known resistor on it, and retest.",
    (Level.BOX, Symptom.LEAKS): "Dry {}, run it with no harness, and retest.",
    (Level.CONNECTOR, Symptom.OPEN): "Re-seat {}.",
    (Level.CONNECTOR, Symptom.HIGH): "Clean and re-seat {}.",
    (Level.CONNECTOR, Symptom.LEAKS): "Clean and dry {}, run it with no harness, and retest.",
    (
        Level.PLUG,
        Symptom.HIGH,
    ): "Either the contacts of {} are corroded, or the tester's lead on it "
    "is worn. Measure the lead by itself: if it is sound, clean or replace the plug's contacts.",
    (Level.PLUG, Symptom.LEAKS): "Look for fluid in {}, and clean and dry it. If it is dry, test "
    "its lead by itself.",
    (Level.NEAR_PLUGS, Symptom.LEAKS): "{} lie together, so look for a spill there. Find its "
    "source, then clean and dry each plug.",
    (Level.BUNDLE, Symptom.OPEN): "Inspect bundle {} for a cut.",
    (Level.BUNDLE, Symptom.HIGH): "Inspect bundle {} for crushing, as under a tight clamp.",
    (Level.BUNDLE, Symptom.LEAKS): "Inspect bundle {} for chafing or burns.",
}
# How to tell whether it is this group, where another would read the same.
_CHECKS = {
    Level.BOX: "Run the self-test of {}: if it passes, the fault is in the other.",
    Level.CONNECTOR: "Measure through {} with no harness: if it is sound, it is the other.",
    Level.PLUG: "Unplug {} and look inside: if it is clean and dry, it is the other.",
    Level.NEAR_PLUGS: "Unplug {} and look inside: if they are clean and dry, it is the other.",
    Level.BUNDLE: "Inspect {} first: if it is sound, the fault is in the next.",
}


def group_fault(run: RunGraph, cause: Cause) -> Said:
    fault = cause.faults[0]
    assert fault.level and fault.symptom
    if fault.level == Level.TEST:
        action = _values(run, cause, "everywhere") + _ACTIONS[fault.level, fault.symptom]
        return kinds.THE_WHOLE_TEST, action, ""

    where = " or ".join(listed(names_at(run, place)) for place in cause.places if place.parts)
    alike = [one for one in cause.faults if one.kind == fault.kind]
    action, check = _advice(run, alike)
    # A group of another sort that reads the same, such as the lead's own plug.
    for kind in dict.fromkeys(one.kind for one in cause.faults if one.kind != fault.kind):
        others = [one for one in cause.faults if one.kind == kind]
        action += f" If that is sound: {_advice(run, others)[0]}"
    return where, _values(run, cause, "there") + action, check


def _advice(run: RunGraph, faults: list[Hypothesis]) -> tuple[str, str]:
    """The action and the check for faults of one kind."""
    fault = faults[0]
    assert fault.level and fault.symptom
    places = list(dict.fromkeys(place for one in faults for place in one.places))
    if fault.kind != kinds.CONNECTOR:
        named = [listed(names_at(run, place)) for place in places]
        action = _ACTIONS[fault.level, fault.symptom].format(" or ".join(named))
        return action, _CHECKS.get(fault.level, "").format(named[0])

    named = [_tester_part(run, place, hooked=len(fault.places) > 1) for place in places]
    action = _ACTIONS[Level.CONNECTOR, fault.symptom].format(" and ".join(named))
    if fault.form == STRUCK:
        if fault.symptom == Symptom.HIGH:
            action += " If every channel still reads high, zero it."
        return action, _CHECKS[Level.CONNECTOR].format(named[0])
    if fault.level == Level.PLUG and fault.form == DIRTY:
        action += " If it still reads high, the plug's own contacts are corroded."
    verb = "Clean and re-seat" if fault.form == DIRTY else "Re-seat"
    return action, f"{verb} {named[0]} alone, and retest: what still fails is the other's."


def _tester_part(run: RunGraph, place: Place, *, hooked: bool) -> str:
    if place.of != g.PLUG:
        return on_box(run, place.parts[0])
    what = "lead on" if hooked else "lead and connector that serve"
    return f"the tester's {what} {run.aircraft.plug_names[place.parts[0]]}"


def _values(run: RunGraph, cause: Cause, there: str) -> str:
    """Such as "Insulation reads about 21 MΩ there, and 2.1 GΩ elsewhere. "."""
    fault = cause.faults[0]
    if fault.symptom == Symptom.OPEN or fault.form != STRUCK:
        return ""
    leaks = fault.symptom == Symptom.LEAKS
    of_sort = ~np.isnan(run.value) & run.in_ohms & ~run.through & (run.conducting != leaks)
    own, passed = np.zeros_like(of_sort), run.outcome == g.GOOD
    own[cause.explains] = True
    if not (own & of_sort).any():
        return ""
    test = "Insulation" if leaks else "Continuity"
    if fault.level == Level.TEST:
        limit = (run.least if leaks else run.most)[own & of_sort]
        typical = _about(run.value[of_sort & (own | passed)])
        return f"{test} reads about {typical} {there}, against a limit of {_about(limit)}. "
    net = run.netlist.net
    elsewhere = of_sort & passed & ~np.isin(net[run.read], net[list(fault.pins)]).any(axis=0)
    usual = f", and {_about(run.value[elsewhere])} elsewhere" if elsewhere.any() else ""
    return f"{test} reads about {_about(run.value[own & of_sort])} {there}{usual}. "


def _about(values: np.ndarray) -> str:
    return ohms(float(f"{np.median(values):.2g}"))
