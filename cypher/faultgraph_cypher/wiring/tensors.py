"""From Neo4j, through Cypher, to PyG's `HeteroData`."""

import copy

import numpy as np
import pandas as pd
import torch
from numpy.typing import ArrayLike
from torch_geometric.data import HeteroData

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.statements import cookbook_statement, statements_beside
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run, get_run, read_labels
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.classes import LABELS
from faultgraph_schema.wiring.tables import (
    ABOVE,
    CONTINUITY,
    FAIL,
    INSULATION,
    ISOLATION,
    OPEN,
    PASS,
    UNDECIDED,
)

_CYPHER = statements_beside(__file__)

# Beyond this many decades from its limit, a value says nothing more.
_DECADES = 4.0


def aircraft_graph(tx: Transaction, revision: Revision) -> HeteroData:
    """The one-hop factors of every meta-path, which all runs of the revision share."""
    graph = HeteroData()
    for parts in tx.run(_CYPHER["parts"], revision=revision.key):
        store, order = graph[parts["kind"]], np.argsort(parts["index"])
        details = np.array([detail or None for detail in parts["detail"]], dtype=object)
        store.num_nodes, store.name = len(order), np.array(parts["name"], dtype=object)[order]
        store["pin" if parts["kind"] == g.NODE else "type"] = details[order]

    for edge_type, reverse in g.REVERSES.items():
        edges = np.array(tx.value(_CYPHER[edge_type[1]], revision=revision.key), dtype=float)
        if reverse == edge_type:
            edges = np.hstack([edges, edges[[1, 0, *range(2, len(edges))]]])
        edges = edges[:, np.lexsort((edges[1], edges[0]))]
        graph[edge_type].edge_index = _edge_index(edges[0], edges[1])
        if reverse != edge_type:
            graph[reverse].edge_index = graph[edge_type].edge_index.flip(0)
        if edge_type == g.ALIKE:
            graph[edge_type].metres = torch.tensor(edges[2])
    return graph


def meta_path_edges(tx: Transaction, revision: Revision, name: str) -> torch.Tensor:
    """A named meta-path's pairs over the whole aircraft, as a PyG `edge_index`."""
    statement = f"CALL {{\n{cookbook_statement(name)}\n}}\n{_CYPHER['pairs']}"
    where = {"aircraft": revision.aircraft, "revision": revision.number, "node": None}
    return _edge_index(*tx.value(statement, **where))


def run_graph(tx: Transaction, run: Run, aircraft: HeteroData) -> HeteroData:
    """The aircraft's graph with one run's readings and labels on its test nodes."""
    graph = copy.copy(aircraft)
    nodes = graph[g.NODE]
    names = pd.Index(nodes.name)
    readings = _readings(tx, run)

    rank = readings["result"].map({PASS: g.PASSED, UNDECIDED: g.UNSURE, FAIL: g.FAILED}).astype(int)
    nodes.result = torch.tensor(_largest(rank, readings["node"], len(names))).long()
    nodes.unsure = torch.tensor(_largest(rank == g.UNSURE, readings["node"], len(names))).bool()

    failed_pairs = readings[(readings["result"] == FAIL) & readings["other"].notna()]
    shorts = failed_pairs[failed_pairs["kind"] == ISOLATION]
    ends = _edge_index(shorts["node"], names.get_indexer(shorts["other"]))
    graph[g.SHORTED].edge_index = ends[:, ends[0] < ends[1]].unique(dim=1)

    if first_run := run.retest_of and get_run(tx, run.retest_of):
        # A retest holds mostly suspects. Without the pins that passed around them, one open
        # wire would look like a whole connector that is down.
        earlier = _readings(tx, first_run)
        around = earlier[(earlier["result"] == PASS) & ~earlier["node"].isin(readings["node"])]
        readings = pd.concat([readings, around], ignore_index=True)
    nodes.x = torch.tensor(_features(readings, len(names)))

    labels = read_labels(tx, run)
    y = np.full(len(names), -1)
    y[names.get_indexer(labels["node"])] = pd.Index(LABELS).get_indexer(labels["label"])
    nodes.y = torch.tensor(y)
    return graph


def _readings(tx: Transaction, run: Run) -> pd.DataFrame:
    sorts = tx.run(_CYPHER["readings"], key=run.key)
    counts = [len(sort["node"]) for sort in sorts]
    readings = pd.DataFrame(
        {name: np.concatenate([sort[name] for sort in sorts]) for name in ("node", "ohms", "limit")}
        | {
            name: pd.Categorical([sort[name] for sort in sorts]).repeat(counts)
            for name in ("kind", "result", "qualifier", "retest")
        }
    )
    others = np.full(len(readings), None)
    others[np.repeat([sort["paired"] for sort in sorts], counts)] = [
        other for sort in sorts for other in sort["other"]
    ]
    return readings.assign(other=pd.Series(others, dtype=object))


def _features(readings: pd.DataFrame, node_count: int) -> np.ndarray:
    decided = readings[readings["result"] != UNDECIDED]
    kind, node, failed = decided["kind"], decided["node"], decided["result"] == FAIL
    is_open = decided["qualifier"] == OPEN
    ratio = (decided["ohms"].clip(lower=1e-9) / decided["limit"]).mask(is_open, np.inf)
    decades = np.log10(ratio.clip(10**-_DECADES, 10**_DECADES)).fillna(0)
    continuity = kind == CONTINUITY
    # A pin that fails isolation from all the others has low insulation by another name.
    insulation = (kind == INSULATION) | ((kind == ISOLATION) & decided["other"].isna())
    beyond_range = is_open | (decided["qualifier"] == ABOVE) | (decades >= _DECADES)

    def worst(values: pd.Series, among: pd.Series) -> np.ndarray:
        return _largest(values[among], node[among], node_count)

    columns = {
        "continuity_tested": worst(continuity, continuity),
        "continuity_failed": worst(failed, continuity),
        "open": worst(failed & beyond_range, continuity),
        "resistance": worst(decades.mask(failed & beyond_range, _DECADES), continuity),
        "insulation_tested": worst(insulation, insulation),
        "insulation_failed": worst(failed, insulation),
        "insulation": -worst(-decades, insulation),
        "retest_passed": worst(decided["retest"] == PASS, failed),
        "retest_failed": worst(decided["retest"] == FAIL, failed),
    }
    return np.stack([columns[name] for name in g.READING_FEATURES], axis=1)


def _largest(values: pd.Series, nodes: pd.Series, node_count: int) -> np.ndarray:
    """Each node's largest value, or 0 where it has none."""
    largest = np.full(node_count, -np.inf, dtype=np.float32)
    np.maximum.at(largest, nodes.to_numpy(), values.to_numpy(dtype=np.float32))
    return np.nan_to_num(largest, neginf=0)


def _edge_index(sources: ArrayLike, targets: ArrayLike) -> torch.Tensor:
    return torch.from_numpy(np.array([sources, targets], dtype=np.int64))
