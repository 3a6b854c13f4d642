"""Where a line's labels have taught the network what no circuit can know, it has the last word."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from faultgraph_models.wiring.circuit.clues import MANY
from faultgraph_models.wiring.circuit.hypothesis import Cause, Hypothesis, Place
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import DAMAGED_WIRE, FAULTS, SHORT, TESTER_CONNECTION

# The form of a fault that the network alone names.
LEARNED = "learned"

# For each of FAULTS.
_KINDS = (kinds.TESTER_CHANNEL, kinds.PLUG_SWAP, kinds.CROSSING, kinds.WIRE_DAMAGE)
# A poor contact and plain damage can fail any one reading, so no other reading contradicts them.
_ALWAYS_POSSIBLE = np.isin(FAULTS, (TESTER_CONNECTION, DAMAGED_WIRE))


def overruled(
    run: RunGraph, causes: list[Cause], probabilities: np.ndarray, above: float
) -> list[Cause]:
    """`above` is `NetworkWeight.overrules_above`. Each failed reading keeps exactly one cause."""
    if above >= 1:
        return causes
    by_node = np.zeros((len(run.result), len(FAULTS)))
    by_node[run.failed] = probabilities
    # The surer end speaks for a reading.
    near, far = by_node[run.read]
    by_reading = np.where((near.max(axis=1) >= far.max(axis=1))[:, None], near, far)
    # A pin that was read apart from another is not where misplaced wires would put it.
    pairs = ~run.conducting & (run.outcome == g.GOOD) & (run.read[0] != run.read[1])
    read_apart = np.isin(run.read, run.read[:, pairs])

    kept = []
    for cause in causes:
        fault, rows = cause.faults[0], np.array(cause.explains)
        chances, is_small = by_reading[rows], len(rows) <= MANY and not fault.level
        if is_small:
            chances = np.broadcast_to(chances.mean(axis=0), chances.shape)
        said = chances.argmax(axis=1)
        moved = (chances.max(axis=1) > above) & (np.array(FAULTS)[said] != fault.diagnosis)
        if above > 0:
            moved &= is_small & _ALWAYS_POSSIBLE[said]
        else:
            moved &= _ALWAYS_POSSIBLE[said] | ~read_apart[:, rows].any()
        # The network has no class for a short or for a part.
        is_short = fault.diagnosis == SHORT and (run.outcome[rows] != g.LEAKY).any()
        if is_short or fault.kind == kinds.PART or not moved.any():
            kept.append(cause)
            continue
        if not moved.all():
            kept.append(replace(cause, explains=rows[~moved].tolist()))
        kept += _learned(run, rows[moved], chances[moved], fault.diagnosis, is_small)
    return kept


def _learned(
    run: RunGraph, rows: np.ndarray, chances: np.ndarray, instead_of: str, is_small: bool
) -> Iterator[Cause]:
    """One for each class. Damage, and a small fault of the tester, are one for each net."""
    alike: dict[tuple[int, int], list[int]] = defaultdict(list)
    for at, (row, said) in enumerate(zip(rows, chances.argmax(axis=1).tolist(), strict=True)):
        by_net = FAULTS[said] == DAMAGED_WIRE or (is_small and _ALWAYS_POSSIBLE[said])
        alike[said, run.netlist.net_of[run.read[0, row]] if by_net else -1].append(at)
    for (said, _), its in alike.items():
        pins = tuple(np.unique(run.read[:, rows[its]]).tolist())
        is_leak = FAULTS[said] == DAMAGED_WIRE and not run.conducting[rows[its]].any()
        kind = kinds.LEAK if is_leak else _KINDS[said]
        fault = Hypothesis(kind, FAULTS[said], (Place(g.NODE, pins),), LEARNED, 0, pins, ())
        sure = float(chances[its, said].mean())
        yield Cause([fault], rows[its].tolist(), sure, sure, set(pins), runner_up=instead_of)
