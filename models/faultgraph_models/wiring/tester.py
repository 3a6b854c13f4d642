"""Causes in the tester that show only across connectors, or across airframes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from faultgraph_models.wiring.causes import Cause
from faultgraph_models.wiring.run_view import RunView, largest, total
from faultgraph_schema.wiring import findings as kinds

# A connector, box or branch is dead when this share of its tested channels fail.
_DEAD = 0.95
# The chance that two connectors in neighbouring slots are swapped, in one run.
_SWAP_CHANCE = 1e-3


def merge_connectors(view: RunView, causes: list[Cause]) -> list[Cause]:
    """Replace dead connectors by the box or branch above them, or by a swap of two."""
    loose = [cause for cause in causes if cause.kind == kinds.CONNECTOR and cause.located]
    blamed = {place[0] for cause in loose for place in cause.places}
    merged = []
    for box, connectors in _dead_boxes(view, blamed):
        parts = [c for c in loose if c.nodes and any(p[0] in connectors for p in c.places)]
        if parts:
            channels = np.concatenate([view.channels[at] for at in connectors])
            merged.append(_merge(kinds.BOX_DOWN, (box,), parts))
            merged[-1].reach.update(view.with_far_ends(channels).tolist())

    unplugged = {
        cause.places[0][0]: cause
        for cause in loose
        if cause.nodes and len(cause.places) == 1 and _unplugged(view, cause.places[0][0])
    }
    in_use = sum(bool(view.tested[channels].any()) for channels in view.channels)
    # Swapped connectors read just as two unplugged ones do. The swap is the likelier story only
    # where unplugged connectors are too rare for two to be neighbours by chance.
    if ((len(unplugged) - 2) / max(in_use, 1)) ** 2 < _SWAP_CHANCE:
        for slots in view.children:
            for pair in pairwise(slots.tolist()):
                if all(at in unplugged and unplugged[at].nodes for at in pair):
                    parts = [unplugged[at] for at in pair]
                    merged.append(_merge(kinds.SWAPPED_CONNECTORS, pair, parts))
    return merged + [cause for cause in causes if cause.nodes]


def _merge(kind: str, place: tuple[int, ...], parts: Sequence[Cause]) -> Cause:
    whole = Cause(kind, [place], set(), set())
    for part in parts:
        whole.nodes |= part.nodes
        whole.reach |= part.reach
        part.nodes = set()
    return whole


def _mostly(view: RunView, connector: int, fails: np.ndarray) -> bool:
    channels = view.channels[connector]
    return bool(fails[channels].sum() >= _DEAD * view.tested[channels].sum())


def _unplugged(view: RunView, connector: int) -> bool:
    return _mostly(view, connector, view.reading["open"] > view.reading["retest_passed"])


def connectors_under(view: RunView, equipment: int) -> list[int]:
    """The tested connectors at or below a piece of equipment."""
    found, waiting = [], [equipment]
    while waiting:
        at = waiting.pop()
        waiting.extend(view.children[at].tolist())
        if view.tested[view.channels[at]].any():
            found.append(at)
    return sorted(found)


def _dead_boxes(view: RunView, blamed: set[int]) -> list[tuple[int, list[int]]]:
    """The widest pieces of equipment with all their connectors dead."""
    dead, waiting = [], np.flatnonzero(view.parent < 0).tolist()
    while waiting:
        box = waiting.pop()
        connectors = connectors_under(view, box)
        branches = [child for child in view.children[box] if connectors_under(view, child)]
        all_dead = all(_mostly(view, at, view.discontinuous) for at in connectors)
        # A single branch is named itself: nothing points further up than that.
        if all_dead and len(branches) > 1 and len(blamed.intersection(connectors)) > 1:
            dead.append((box, connectors))
        else:
            waiting.extend(branches)
    return dead


def suspect_channels(view: RunView, causes: list[Cause], others: Sequence[Sequence[int]]) -> None:
    """Blame the tester for a lone failure that most other airframes on it had too.

    `others` holds the nodes that failed continuity in each of those airframes' runs.
    """
    if len(others) < 2:
        return
    repeats = np.sum([_lone_failures(view, failed) for failed in others], axis=0)
    for cause in causes:
        nodes = list(cause.nodes)
        lone = cause.kind == kinds.WIRE_DAMAGE or (cause.kind == kinds.CONNECTOR and len(nodes) < 3)
        times = int(repeats[nodes].max())
        if lone and not view.leaking[nodes].any() and times > max(1, len(others) / 2):
            cause.kind, cause.located = kinds.TESTER_CHANNEL, True
            cause.places = [tuple(sorted(nodes))]
            cause.notes.append(f"it failed on {times} of the last {len(others)} other serials too")


def _lone_failures(view: RunView, failed: Sequence[int]) -> np.ndarray:
    """Failures that no loose connector, swapped plug or crossed pin is likely to explain."""
    fails = np.zeros(view.size)
    fails[list(failed)] = 1
    company = (total(view.connector, fails) - 1) / (total(view.connector, np.ones(view.size)) + 1)
    crowded = (company > 0.3) | (largest(view.adjacent, fails, np.zeros(view.size)) > 0)
    return (fails > 0) & (largest(view.wires, crowded, crowded) == 0)
