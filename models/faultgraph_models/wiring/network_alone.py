"""The paper's diagnosis: each failed node has the network's class, and no circuit has a say."""

from collections import defaultdict

import numpy as np

from faultgraph_models.wiring.run_view import RunView
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS
from faultgraph_schema.wiring.findings import REVIEW_BELOW, Finding

# For each of FAULTS.
_KINDS = (kinds.CONNECTOR, kinds.PLUG_SWAP, kinds.CROSSING, kinds.WIRE_DAMAGE)
_ACTIONS = (
    "Re-seat the tester's connection at {}.",
    "Check that the right lead is on {}.",
    "Check the failed pins of {} against the drawing.",
    "Inspect the wire at {}.",
)


def network_findings(view: RunView, by_node: np.ndarray) -> list[Finding]:
    """Failed readings of one class at one connector, plug or pin. The surer end speaks for each."""
    rows_at = defaultdict(list)
    for row in np.flatnonzero(view.outcome > g.ASSUMED).tolist():
        node = max(view.read[:, row].tolist(), key=lambda end: by_node[end].max())
        fault = int(by_node[node].argmax())
        place = (g.NODE, node) if fault == len(FAULTS) - 1 else (g.PLUG, view.plug[node])
        if fault == 0 and view.connector[node] >= 0:
            place = g.EQUIPMENT, view.connector[node]
        rows_at[fault, *place].append((row, by_node[node, fault]))

    findings = []
    for (fault, of, at), found in rows_at.items():
        rows, chances = map(list, zip(*found, strict=True))
        where, confidence = view.graph[of].name[at], float(np.mean(chances))
        nodes = tuple(view.names[np.unique(view.read[:, rows])])
        findings.append(
            Finding(
                kind=_KINDS[fault],
                diagnosis=FAULTS[fault],
                where=where,
                action=_ACTIONS[fault].format(where),
                evidence=f"failed readings that TN-GTN alone gives this class: {len(rows)}",
                confidence=confidence,
                review=confidence < REVIEW_BELOW,
                runner_up=None,
                places=((of, where),),
                nodes=nodes,
                retest=nodes,
                explains=view.readings(rows),
            )
        )
    return findings
