"""From one run's graph to its diagnosis: a class for each node, and the work list."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from faultgraph_models.wiring.association import strongest_partners
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.circuit.follow_ups import marking_the_many
from faultgraph_models.wiring.circuit.hypothesis import Cause
from faultgraph_models.wiring.circuit.overruling import overruled
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import CIRCUIT_ALONE, TnGtn
from faultgraph_models.wiring.wording.findings import describe
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, INCONCLUSIVE, REAL_FAULTS, SUCCESS
from faultgraph_schema.wiring.findings import PROBABILITIES, REVIEW_BELOW, Diagnosis, Finding

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

# The circuit doesn't predict these. For swapped connectors, the hook-up doesn't say enough.
_UNPROVEN = (kinds.SWAPPED_CONNECTORS, kinds.UNEXPLAINED)


def diagnose(model: TnGtn, graph: "RunGraph | HeteroData", method: str = kinds.BOTH) -> Diagnosis:
    """`method` is one of METHODS. Only the default is fit for a verdict."""
    if method not in kinds.METHODS:
        raise FaultgraphError(f"The methods are {', '.join(kinds.METHODS)}.")
    run = graph if isinstance(graph, RunGraph) else graph.run
    probabilities = model.probabilities(run)
    by_node = np.full((len(run.result), len(FAULTS)), np.nan)
    by_node[run.failed] = probabilities

    if method == kinds.NETWORK:
        labels, confidence = node_classes(run, [])
        labels[run.failed] = np.array(FAULTS, dtype=object)[probabilities.argmax(axis=1)]
        confidence[run.failed] = probabilities.max(axis=1)
        findings = network_findings(run, by_node)
    else:
        weight = model.network_weights[run.has_wires] if method == kinds.BOTH else CIRCUIT_ALONE
        causes = find_causes(run, probabilities, weight.trust)
        causes = overruled(run, causes, probabilities, weight.overrules_above)
        causes = marking_the_many(run, causes)
        labels, confidence = node_classes(run, causes)
        findings = [_finding(run, cause) for cause in causes]
    nodes = pd.DataFrame({"node": run.names_of(g.NODE), "label": labels, "confidence": confidence})
    nodes[PROBABILITIES] = by_node

    findings.sort(key=lambda found: (kinds.KINDS.index(found.kind), -len(found.nodes), found.where))
    return Diagnosis(
        nodes[run.result != g.UNTESTED].reset_index(drop=True),
        tuple(findings),
        _with_shared_findings(strongest_partners(run, model.path_weights), findings),
        tuple(run.names_of(g.NODE)[run.unsure]),
    )


def _with_shared_findings(associations: pd.DataFrame, findings: list[Finding]) -> pd.DataFrame:
    """With the rank of the first `finding` that explains both nodes, if any does."""
    ranks: dict[str, set[int]] = defaultdict(set)
    for rank, finding in enumerate(findings, 1):
        for node in finding.nodes:
            ranks[node].add(rank)
    pairs = zip(associations["node"].tolist(), associations["partner"].tolist(), strict=True)
    shared = [min(ranks[node] & ranks[partner], default=None) for node, partner in pairs]
    return associations.assign(finding=pd.Series(shared, associations.index, object))


def node_classes(run: RunGraph, causes: list[Cause]) -> tuple[np.ndarray, np.ndarray]:
    """The limits decide who passes. A failed node takes its cause's class, a real one's first."""
    labels = np.where(run.result == g.UNSURE, INCONCLUSIVE, SUCCESS).astype(object)
    confidence = np.where(run.result == g.UNSURE, np.nan, 1.0)
    for cause in sorted(causes, key=lambda c: (c.faults[0].diagnosis in REAL_FAULTS, c.confidence)):
        nodes = run.read[:, cause.explains]
        labels[nodes], confidence[nodes] = cause.faults[0].diagnosis, cause.class_confidence
    return labels, confidence


def _finding(run: RunGraph, cause: Cause) -> Finding:
    fault = cause.faults[0]
    names = run.names_of(g.NODE)
    words = describe(run, cause)
    moves = [*fault.leads, *((contact, cavity) for cavity, contact in fault.moves)]
    return Finding(
        kind=fault.kind,
        diagnosis=fault.diagnosis,
        where=words.where,
        action=words.action,
        evidence=words.evidence,
        confidence=cause.confidence,
        review=cause.confidence < REVIEW_BELOW or fault.kind in _UNPROVEN or cause.one_of_many > 0,
        runner_up=cause.runner_up,
        places=words.places,
        nodes=tuple(names[np.unique(run.read[:, cause.explains])]),
        retest=tuple(names[sorted(cause.retest)]),
        explains=run.readings(cause.explains),
        contradicted_by=run.readings(cause.contradicted_by),
        check=words.check,
        moves=tuple((names[belongs], names[found]) for belongs, found in sorted(moves)),
    )


# For each of FAULTS.
_KINDS = (kinds.CONNECTOR, kinds.PLUG_SWAP, kinds.CROSSING, kinds.WIRE_DAMAGE)
_ACTIONS = (
    "Re-seat the tester's connection at {}.",
    "Check that the right lead is on {}.",
    "Check the failed pins of {} against the drawing.",
    "Inspect the wire at {}.",
)


def network_findings(run: RunGraph, by_node: np.ndarray) -> list[Finding]:
    """The paper's diagnosis, in which no circuit has a say.

    A finding is the failed readings of one class at one connector, plug or pin. The surer end
    speaks for each reading.
    """
    aircraft = run.aircraft
    rows_at = defaultdict(list)
    for row in np.flatnonzero(run.outcome > g.ASSUMED).tolist():
        node = max(run.read[:, row].tolist(), key=lambda end: by_node[end].max())
        fault = int(by_node[node].argmax())
        place = (g.NODE, node) if fault == len(FAULTS) - 1 else (g.PLUG, aircraft.plug[node])
        if fault == 0 and aircraft.connector[node] >= 0:
            place = g.EQUIPMENT, aircraft.connector[node]
        rows_at[fault, *place].append((row, by_node[node, fault]))

    findings = []
    for (fault, of, at), found in rows_at.items():
        rows, chances = map(list, zip(*found, strict=True))
        where, confidence = run.names_of(of)[at], float(np.mean(chances))
        nodes = tuple(aircraft.node_names[np.unique(run.read[:, rows])])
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
                explains=run.readings(rows),
            )
        )
    return findings
