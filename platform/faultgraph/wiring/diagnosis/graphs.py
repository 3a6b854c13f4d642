"""Stored runs as graphs: arrays for diagnosis, and PyG tensors. Only those import torch."""

from typing import TYPE_CHECKING

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import graphs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.graph_arrays import Arrays
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.graph import NAMED_META_PATHS

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import HeteroData


def run_arrays(store: WiringStore, run: Run) -> Arrays:
    return store.database.read(lambda tx: graphs.run_graph(tx, run))


def prepare(store: WiringStore, revision: Revision) -> None:
    """Read now what all runs of the revision share."""
    topology = store.topology_of(revision)
    store.database.read(lambda tx: graphs.aircraft_graph(tx, revision, topology))


def hetero_data(store: WiringStore, run: Run) -> "HeteroData":
    """The run as the model sees it. `faultgraph_schema.wiring.graph` names its parts."""
    from faultgraph_cypher.wiring import tensors

    return tensors.hetero_data(run_arrays(store, run))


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
