"""A run's diagnosis by TN-GTN alone, or the circuit alone. It is not stored, nor in a verdict."""

from dataclasses import dataclass

import pandas as pd

from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.diagnosis.graphs import run_graph
from faultgraph.wiring.diagnosis.results import node_table
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import listings
from faultgraph_schema.wiring.classes import PLAIN_NAMES, REAL_FAULTS


@dataclass(frozen=True, eq=False)
class ByMethod:
    # In the columns of `nodes` and `findings`.
    nodes: pd.DataFrame
    findings: pd.DataFrame


def diagnose_by(store: WiringStore, run: Run, method: str) -> ByMethod:
    """`method` is "tn-gtn" or "circuit"."""
    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.wiring.diagnosis import diagnose

    diagnose_runs(store, [run])
    diagnosis = diagnose(load_current(store)[1], run_graph(store, run), method)
    ranked = list(enumerate(diagnosis.findings, 1))
    findings = [
        vars(finding)
        | {"run": run.name, "serial": run.serial, "rank": rank, "nodes": len(finding.nodes)}
        | {"cause": finding.cause, "real": finding.diagnosis in REAL_FAULTS}
        for rank, finding in ranked
    ]
    nodes = node_table(store, run)
    own = diagnosis.nodes.set_index("node").reindex(nodes["node"]).set_axis(nodes.index)
    nodes = nodes.assign(
        diagnosis=own["label"],
        predicted=own["label"],
        cause=own["label"].map(PLAIN_NAMES),
        confidence=own["confidence"],
        finding=nodes["node"].map({node: rank for rank, found in ranked for node in found.nodes}),
    )
    return ByMethod(
        table(listings.NODES, nodes).round(4), table(listings.FINDINGS, findings).round(4)
    )
