"""The training runs as a graph: their edges go into Neo4j, and Cypher finds the meta-paths."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from faultgraph.rudder.batches import in_batches
from faultgraph.store import Store
from faultgraph_cypher.rudder import links, rigs, runs, tensors
from faultgraph_cypher.rudder.rigs import Rig
from faultgraph_cypher.rudder.runs import Run
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.rudder.limits import MAX_RUN_MOMENTS
from faultgraph_schema.rudder.moments import MetaPaths, Moments

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

# No stored model has this name, since each ends in a number.
_UNBORN = "in training"


class _Undo(Exception):
    """Leaves a transaction, so that nothing of it is kept."""


def _batches(
    stored: list[Run], edges: pd.DataFrame
) -> Iterator[tuple[list[Run], pd.DataFrame, int]]:
    """Each with its own edges, numbered from its first moment, and where that moment lies."""
    start = 0
    for batch in in_batches(stored):
        end = start + sum(map(len, batch))
        its = edges[edges["moment"].between(start, end - 1)]
        yield batch, its.assign(moment=its["moment"] - start, earlier=its["earlier"] - start), start
        start = end


def extract_graph(
    store: Store, rig: Rig, stored: list[Run], moments: Moments, edges: pd.DataFrame, window: int
) -> "HeteroData":
    """Each batch's edges are stored, followed and taken back, so a training that is cut short
    leaves nothing, and no transaction is open while the networks learn."""
    found: dict[int, MetaPaths] = {}

    def follow(batch: list[Run], its: pd.DataFrame, start: int, tx: Transaction) -> None:
        if runs.still_stored(tx, rigs.lock_rig(tx, rig.name), batch) != batch:
            raise ConflictError("A training run changed meanwhile. Repeat the command.")
        links.store_links(tx, rig, batch, _UNBORN, window, its)
        found[start] = tensors.read_meta_paths(tx, rig, batch, _UNBORN, window)
        raise _Undo

    for part in _batches(stored, edges):
        with suppress(_Undo):
            store.database.write(partial(follow, *part))
    paths = {
        subsystem: np.hstack([part[subsystem] + start for start, part in found.items()])
        for subsystem in rig.layout.others
    }
    return tensors.hetero_data(moments, paths, exact=True)


def store_edges(
    tx: Transaction, rig: Rig, stored: list[Run], model: str, window: int, edges: pd.DataFrame
) -> None:
    """Runs past what one transaction can hold get theirs when they are diagnosed."""
    for batch, its, _ in _batches(in_batches(stored, MAX_RUN_MOMENTS)[0], edges):
        links.store_links(tx, rig, batch, model, window, its)
