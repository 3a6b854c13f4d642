"""What lies around a finding, a node, a plug or a piece of equipment."""

import pandas as pd

from faultgraph_cypher.statements import cookbook_statement, statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import Revision

_CYPHER = statements_beside(__file__)


def finding_pins(tx: Transaction, run_key: str, rank: int) -> pd.DataFrame:
    """Every pin of the plugs, or channel of the connectors, at which a finding lies."""
    return tx.table(_CYPHER["finding_pins"], ["node", "holder", "is_plug"], run=run_key, rank=rank)


def meta_path_ends(tx: Transaction, revision: Revision, meta_path: str, node: str) -> list[str]:
    where = {"aircraft": revision.aircraft, "revision": revision.number, "node": node}
    return sorted(row["target"] for row in tx.run(cookbook_statement(meta_path), **where))


def linked_parts(tx: Transaction, revision: Revision, kind: str, name: str) -> pd.DataFrame:
    """The `name`, `link` and `kind` of each part that is one step away."""
    return tx.frame(_CYPHER["linked"], revision=revision.key, kind=kind, name=name)


def associated_nodes(tx: Transaction, revision: Revision, run_key: str, node: str) -> list[str]:
    return sorted(tx.value(_CYPHER["associated"], revision=revision.key, run=run_key, node=node))


def association_scores(
    tx: Transaction, revision: Revision, node: str, others: list[str]
) -> dict[str, float]:
    rows = tx.run(_CYPHER["scores"], revision=revision.key, node=node, others=others)
    return {row["name"]: row["score"] for row in rows}


def diagnoses_of(
    tx: Transaction, revision: Revision, run_key: str, nodes: list[str]
) -> dict[str, str]:
    return dict(tx.value(_CYPHER["diagnoses"], revision=revision.key, run=run_key, nodes=nodes))


def reached_nodes(tx: Transaction, run_key: str) -> pd.DataFrame:
    """The nodes that each finding explains or hides, with their plugs and connectors."""
    return tx.table(_CYPHER["reached"], ["rank", "node", "plug", "equipment"], run=run_key)


def first_nodes(tx: Transaction, run_key: str) -> list[str]:
    """One failed node of each finding, in the order of the work list."""
    return tx.value(_CYPHER["first_nodes"], run=run_key)
