"""From one run's graph to its diagnosis: a class for each node, and the work list."""

import numpy as np
import pandas as pd

from faultgraph_models.wiring.association import strongest_partners
from faultgraph_models.wiring.circuit.cause import Cause
from faultgraph_models.wiring.circuit.causes import find_causes
from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.network_alone import network_findings
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_models.wiring.wording.findings import describe
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, INCONCLUSIVE, REAL_FAULTS, SUCCESS
from faultgraph_schema.wiring.findings import PROBABILITIES, Diagnosis, Finding

# The circuit doesn't predict these. For swapped connectors, the hook-up doesn't say enough.
_UNPROVEN = (kinds.SWAPPED_CONNECTORS, kinds.UNEXPLAINED)


def diagnose(model: TnGtn, graph: g.Graph, method: str = kinds.BOTH) -> Diagnosis:
    """`method` is one of METHODS. Only the default is fit for a verdict."""
    if method not in kinds.METHODS:
        raise FaultgraphError(f"The methods are {', '.join(kinds.METHODS)}.")
    view = RunView(graph)
    probabilities = model.probabilities(view)
    by_node = np.full((view.size, len(FAULTS)), np.nan)
    by_node[view.failed] = probabilities

    if method == kinds.NETWORK:
        labels, confidence = node_classes(view, [])
        labels[view.failed] = np.array(FAULTS, dtype=object)[probabilities.argmax(axis=1)]
        confidence[view.failed] = probabilities.max(axis=1)
        findings = network_findings(view, by_node)
    else:
        design = Design(view)
        odds = probabilities if method == kinds.BOTH else np.ones_like(probabilities)
        causes = find_causes(design, odds)
        labels, confidence = node_classes(view, causes)
        findings = [_finding(design, cause) for cause in causes]
    nodes = pd.DataFrame({"node": view.names, "label": labels, "confidence": confidence})
    nodes[PROBABILITIES] = by_node

    findings.sort(key=lambda found: (kinds.KINDS.index(found.kind), -len(found.nodes), found.where))
    path_weights = model.meta_paths().groupby("meta_path")["weight"].max().to_dict()
    return Diagnosis(
        nodes[view.result != g.UNTESTED].reset_index(drop=True),
        tuple(findings),
        strongest_partners(view, path_weights),
        tuple(view.names[view.unsure]),
    )


def node_classes(view: RunView, causes: list[Cause]) -> tuple[np.ndarray, np.ndarray]:
    """The limits decide who passes. A failed node takes its cause's class, a real one's first."""
    labels = np.where(view.result == g.UNSURE, INCONCLUSIVE, SUCCESS).astype(object)
    confidence = np.where(view.result == g.UNSURE, np.nan, 1.0)
    for cause in sorted(causes, key=lambda c: (c.faults[0].diagnosis in REAL_FAULTS, c.confidence)):
        nodes = view.read[:, cause.explains]
        labels[nodes], confidence[nodes] = cause.faults[0].diagnosis, cause.class_confidence
    return labels, confidence


def _finding(design: Design, cause: Cause) -> Finding:
    view, fault = design.view, cause.faults[0]
    names = view.names
    words = describe(design, cause)
    moves = [*fault.leads, *((contact, cavity) for cavity, contact in fault.moves)]
    return Finding(
        kind=fault.kind,
        diagnosis=fault.diagnosis,
        where=words.where,
        action=words.action,
        evidence=words.evidence,
        confidence=cause.confidence,
        review=cause.confidence < kinds.REVIEW_BELOW or fault.kind in _UNPROVEN,
        runner_up=cause.runner_up,
        places=words.places,
        nodes=tuple(names[np.unique(view.read[:, cause.explains])]),
        retest=tuple(names[sorted(cause.retest)]),
        explains=view.readings(cause.explains),
        contradicted_by=view.readings(cause.contradicted_by),
        check=words.check,
        moves=tuple((names[belongs], names[found]) for belongs, found in sorted(moves)),
    )
