"""A cause in a technician's words: where it is, what to do, and why."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from faultgraph_models.wiring.causes import Cause, Place
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tester import connectors_under
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.neighbours import pin_order


@dataclass(frozen=True)
class Words:
    where: str
    action: str
    evidence: str
    places: tuple[tuple[str, str], ...]


def describe(view: RunView, cause: Cause) -> Words:
    if not cause.located and cause.kind != kinds.CROSSING:
        words = _at_one_plug(view, cause)
    else:
        words = _BY_KIND[cause.kind](view, cause)
    notes = list(cause.notes)
    if len(cause.places) > 1 and cause.kind != kinds.SHORT_CIRCUIT:
        notes.append("the readings can't tell these places apart")
    return Words(words.where, words.action, "; ".join([words.evidence, *notes]), words.places)


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"


def _either(names: np.ndarray, places: Iterable[Place]) -> str:
    return " or ".join(" and ".join(names[list(place)]) for place in places)


def _places(node_type: str, names: np.ndarray, cause: Cause) -> tuple[tuple[str, str], ...]:
    return tuple(dict.fromkeys((node_type, names[at]) for place in cause.places for at in place))


def _pin(view: RunView, node: int) -> str:
    return f"{view.plug_names[view.plug[node]]} pin {view.pins[node]}"


def _tally(view: RunView, pins: np.ndarray, thing: str) -> str:
    failed = view.discontinuous[pins]
    opened = int(view.reading["open"][pins].sum())
    states = {opened: "open", 0: "with high resistance"}
    state = states.get(0 if not opened else int(failed.sum()), f"failed ({opened} open)")
    return f"{failed.sum()} of {_count(view.tested[pins].sum(), thing)} {state}"


def _second_tries(view: RunView, cause: Cause) -> str:
    passed = int(view.reading["retest_passed"][list(cause.nodes)].sum())
    return f"; {_count(passed, 'reading')} passed on the second try" if passed else ""


def _tester_words(view: RunView, cause: Cause, action: str) -> Words:
    under = [at for box in cause.places[0] for at in connectors_under(view, box)]
    channels = np.concatenate([view.channels[at] for at in under or cause.places[0]])
    plugs = len(np.unique(view.plug[channels[view.discontinuous[channels]]]))
    evidence = f"{_tally(view, channels, 'channel')}, on {_count(plugs, 'plug')}"
    if len(under) > 1:
        evidence += f" and {len(under)} connectors"
    if far := len(cause.nodes.difference(channels.tolist())):
        evidence += f"; {_count(far, 'far end')} with them"
    names = view.equipment_names
    return Words(
        _either(names, cause.places),
        action,
        evidence + _second_tries(view, cause),
        _places(g.EQUIPMENT, names, cause),
    )


def _on_box(view: RunView, connector: int) -> str:
    box = view.parent[connector]
    return view.equipment_names[connector] + (
        f" on {view.equipment_names[box]}" if box >= 0 else ""
    )


def _box_down(view: RunView, cause: Cause) -> Words:
    box = view.equipment_names[cause.places[0][0]]
    return _tester_words(view, cause, f"Check the power and the cable of {box}.")


def _swapped_connectors(view: RunView, cause: Cause) -> Words:
    first, second = cause.places[0]
    pair = f"{view.equipment_names[first]} and {_on_box(view, second)}"
    return _tester_words(view, cause, f"Check whether {pair} are swapped; re-seat both.")


def _connector(view: RunView, cause: Cause) -> Words:
    resistive = view.reading["open"][list(cause.nodes)].mean() < 0.5
    connectors = " and ".join(_on_box(view, place[0]) for place in cause.places)
    verb = "Clean and re-seat" if resistive else "Re-seat"
    return _tester_words(view, cause, f"{verb} {connectors}.")


def _plug_words(view: RunView, cause: Cause, action: str, remark: str) -> Words:
    pins = np.concatenate([view.plug_pins[plug] for plug in cause.places[0]])
    return Words(
        _either(view.plug_names, cause.places),
        action,
        f"{_tally(view, pins, 'pin')}; {remark}{_second_tries(view, cause)}",
        _places(g.PLUG, view.plug_names, cause),
    )


def _plug_swap(view: RunView, cause: Cause) -> Words:
    first, second = cause.places[0]
    kind = view.graph[g.PLUG].type[first]
    remark = f"both are {kind}" if kind else "both have as many pins"
    metres = view.alike_metres[(view.alike[0] == first) & (view.alike[1] == second)][0]
    remark += "" if np.isnan(metres) else f", {metres:.2f} m apart"
    action = f"Swap the tester's leads back between {_either(view.plug_names, cause.places)}."
    return _plug_words(view, cause, action, remark)


def _at_one_plug(view: RunView, cause: Cause) -> Words:
    plugs = _either(view.plug_names, cause.places)
    if cause.kind == kinds.PLUG_SWAP:
        action = f"Check that the right lead is on {plugs}."
        return _plug_words(view, cause, action, "no look-alike plug nearby fails with it")
    action = f"Re-seat the tester's lead and connector that serve {plugs}."
    return _plug_words(view, cause, action, "with no hook-up, the connector can't be named")


def _symptoms(view: RunView, cause: Cause) -> str:
    nodes = sorted(cause.nodes)
    opened = view.reading["open"][nodes] > 0
    counts = {
        "open": opened.sum(),
        "with high resistance": (view.discontinuous[nodes] & ~opened).sum(),
        "with low insulation": view.leaking[nodes].sum(),
    }
    listed = ", ".join(f"{count} {state}" for state, count in counts.items() if count)
    return f"{_count(len(nodes), 'pin')} failed: {listed}{_second_tries(view, cause)}"


def _node_words(view: RunView, cause: Cause, where: str, action: str) -> Words:
    return Words(where, action, _symptoms(view, cause), _places(g.NODE, view.names, cause))


def _crossing(view: RunView, cause: Cause) -> Words:
    if not cause.located:
        pins = " or ".join(_pin(view, node) for node in cause.places[0])
        action = f"Check that the right wire is in {pins}; no failed pin lies beside it."
        return _node_words(view, cause, pins, action)

    def two_pins(pair: Place) -> str:
        first, second = sorted(view.pins[list(pair)], key=pin_order)
        return f"{view.plug_names[view.plug[pair[0]]]} pins {first} and {second}"

    where = " or ".join(map(two_pins, cause.places))
    return _node_words(view, cause, where, f"Check {where} against the drawing, and re-pin.")


def _wire(view: RunView, cause: Cause) -> Words:
    ends = cause.places[0]
    pins = " and ".join(_pin(view, node) for node in ends)
    sign = "chafing" if view.leaking[list(cause.nodes)].any() else "a break or a bad crimp"
    action = f"Inspect the wire {'between' if len(ends) == 2 else 'at'} {pins} for {sign}."
    return _node_words(view, cause, " to ".join(view.names[list(ends)]), action)


def _tester_channel(view: RunView, cause: Cause) -> Words:
    def channel(node: int) -> str:
        connector = view.connector[node]
        return _pin(view, node) + (
            f" ({view.equipment_names[connector]})" if connector >= 0 else ""
        )

    channels = " and ".join(map(channel, cause.places[0]))
    action = f"Check the tester's channel to {channels}. If it is sound, inspect the wire."
    return _node_words(view, cause, " to ".join(view.names[list(cause.places[0])]), action)


def _short(view: RunView, cause: Cause) -> Words:
    where = "; ".join(" and ".join(_pin(view, node) for node in pair) for pair in cause.places)
    return Words(
        where,
        f"Find and clear the short between {where}.",
        f"{_count(len(cause.places), 'isolation check')} failed",
        _places(g.NODE, view.names, cause),
    )


_BY_KIND = {
    kinds.BOX_DOWN: _box_down,
    kinds.SWAPPED_CONNECTORS: _swapped_connectors,
    kinds.CONNECTOR: _connector,
    kinds.PLUG_SWAP: _plug_swap,
    kinds.TESTER_CHANNEL: _tester_channel,
    kinds.SHORT_CIRCUIT: _short,
    kinds.CROSSING: _crossing,
    kinds.WIRE_DAMAGE: _wire,
}
