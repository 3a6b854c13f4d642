"""From one run's graph to its diagnosis: a class for each node, and the work list."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from torch_geometric.data import HeteroData

from faultgraph_models.wiring.association import strongest_partners
from faultgraph_models.wiring.causes import DAMAGE, Cause, fault_index, group_by_cause, shorts
from faultgraph_models.wiring.examples import failed_examples
from faultgraph_models.wiring.run_view import RunView
from faultgraph_models.wiring.tester import merge_connectors, suspect_channels
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_models.wiring.wording import describe
from faultgraph_schema.wiring import findings as kinds
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import FAULTS, INCONCLUSIVE, SHORT, SUCCESS
from faultgraph_schema.wiring.findings import PROBABILITIES, Diagnosis, Finding

REVIEW_BELOW = 0.8


def diagnose(
    model: TnGtn, graph: HeteroData, other_airframes: Sequence[Sequence[int]] = ()
) -> Diagnosis:
    """`other_airframes` holds the nodes that failed continuity in other serials' latest runs."""
    view = RunView(graph)
    probabilities = np.full((view.size, len(FAULTS)), np.nan)
    probabilities[view.failed] = model.probabilities(failed_examples(view))

    causes = merge_connectors(view, group_by_cause(view, probabilities))
    suspect_channels(view, causes, other_airframes)

    # The limits alone decide who passes. A failed node then takes the class of its cause.
    by_result = {g.PASSED: SUCCESS, g.UNSURE: INCONCLUSIVE, g.FAILED: SHORT}
    labels = pd.Series(view.result).map(by_result).to_numpy(dtype=object, copy=True)
    confidence = np.where(view.result == g.UNSURE, np.nan, 1.0)
    for cause in causes:
        failed, fault = list(cause.nodes), fault_index(cause)
        labels[failed], confidence[failed] = FAULTS[fault], probabilities[failed, fault]
    nodes = pd.DataFrame({"node": view.names, "label": labels, "confidence": confidence})
    nodes[PROBABILITIES] = probabilities

    findings = [_finding(view, cause, probabilities) for cause in [*causes, *shorts(view)]]
    findings.sort(key=lambda found: (kinds.KINDS.index(found.kind), -len(found.nodes), found.where))
    path_weights = model.meta_paths().groupby("meta_path")["weight"].max().to_dict()
    return Diagnosis(
        nodes[view.result != g.UNTESTED].reset_index(drop=True),
        tuple(findings),
        strongest_partners(view, path_weights),
        tuple(view.names[graph[g.NODE].unsure.numpy()]),
    )


def _finding(view: RunView, cause: Cause, probabilities: np.ndarray) -> Finding:
    nodes = sorted(cause.nodes)
    if cause.kind == kinds.SHORT_CIRCUIT:
        diagnosis, confidence, runner_up = SHORT, 1.0, None
    else:
        fault, shares = fault_index(cause), probabilities[nodes].mean(axis=0)
        diagnosis, confidence = FAULTS[fault], float(shares[fault])
        shares[fault] = -1
        runner_up = FAULTS[DAMAGE if cause.kind == kinds.TESTER_CHANNEL else int(shares.argmax())]
    # These two rest on odds that the network doesn't see.
    by_odds = cause.kind in (kinds.TESTER_CHANNEL, kinds.SWAPPED_CONNECTORS)
    words = describe(view, cause)
    return Finding(
        kind=cause.kind,
        diagnosis=diagnosis,
        where=words.where,
        action=words.action,
        evidence=words.evidence,
        confidence=confidence,
        review=confidence < REVIEW_BELOW or by_odds or not cause.located,
        runner_up=runner_up,
        places=words.places,
        nodes=tuple(view.names[nodes]),
        retest=tuple(view.names[sorted(cause.reach | cause.nodes)]),
        explains=tuple(
            (name, "", kind)
            for name in view.names[nodes]
            for kind in (["isolation"] if diagnosis == SHORT else ["continuity", "insulation"])
        ),
    )
