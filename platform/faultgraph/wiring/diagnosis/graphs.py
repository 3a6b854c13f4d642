"""Stored runs as graphs: arrays for diagnosis, and PyG tensors. Only those import torch."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import graphs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run, read_labels
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.graph import NAMED_META_PATHS, NPE, NPN

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import HeteroData

    from faultgraph_models.wiring.run_graph import RunGraph


def run_graph(store: WiringStore, run: Run, *, labelled: bool = False) -> "RunGraph":
    """The run as the models read it and, if `labelled`, with its confirmed causes."""
    return store.database.read(lambda tx: read_run_graph(tx, run, labelled=labelled))


def read_run_graph(tx: Transaction, run: Run, *, labelled: bool = False) -> "RunGraph":
    from faultgraph_models.wiring.run_graph import RunGraph

    topology, judged = graphs.read_as_tested(tx, run)
    labels = read_labels(tx, run) if labelled else None
    return RunGraph(topology, judged, labels, graphs.read_look_alikes(tx, run.revision_key))


def prepare(store: WiringStore, revision: Revision) -> None:
    """Work out now what all runs of the revision share."""
    from faultgraph_models.wiring.aircraft_graph import aircraft_graph

    alike = store.database.read(lambda tx: graphs.read_look_alikes(tx, revision.key))
    aircraft_graph(store.topology_of(revision), alike)


def hetero_data(store: WiringStore, run: Run) -> "HeteroData":
    """The run as the model sees it. `faultgraph_schema.wiring.graph` names its parts."""
    return next(each_as_tensors(store, [run]))


def each_as_tensors(store: WiringStore, runs: Iterable[Run]) -> Iterator["HeteroData"]:
    """With their labels, and with NPN and NPE as the cookbook's Cypher gives them."""
    from faultgraph_models.wiring.learning import tensors

    @lru_cache(maxsize=4)
    def pairs(aircraft: str, number: int, meta_path: str) -> np.ndarray:
        revision = store.find_revision(aircraft, number)
        return store.database.read(lambda tx: graphs.meta_path_edges(tx, revision, meta_path))

    for run in runs:
        # A revision's NPE follows its own hook-up, and not a run's.
        paths = [NPN] if run.hook_up else [NPN, NPE]
        queried = {path: pairs(run.aircraft, run.revision, path[1]) for path in paths}
        yield tensors.hetero_data(run_graph(store, run, labelled=True), queried)


def edge_index(
    store: WiringStore, aircraft: str, meta_path: str, revision: int | None = None
) -> "Tensor":
    """The pairs of NPN, NEN, NPE or NPEPN, as row numbers of `topology`'s tables."""
    import torch

    if meta_path not in NAMED_META_PATHS:
        raise NotFoundError(f"The meta-paths are {', '.join(NAMED_META_PATHS)}.")
    stored = store.find_revision(aircraft, revision)
    pairs = store.database.read(lambda tx: graphs.meta_path_edges(tx, stored, meta_path))
    return torch.from_numpy(pairs)
