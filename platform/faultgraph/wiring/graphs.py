"""Stored runs as PyG graphs. torch is imported only when one is asked for."""

from typing import TYPE_CHECKING

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.graph import NAMED_META_PATHS

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import HeteroData


def hetero_data(store: WiringStore, run: Run) -> "HeteroData":
    """The run as the model sees it. `faultgraph_schema.wiring.graph` names its parts."""
    from faultgraph_cypher.wiring.tensors import aircraft_graph, run_graph

    aircraft = store.cached(aircraft_graph, store.find_revision(run.aircraft, run.revision))
    return store.database.read(lambda tx: run_graph(tx, run, aircraft))


def edge_index(
    store: WiringStore, aircraft: str, meta_path: str, revision: int | None = None
) -> "Tensor":
    """The pairs of NPN, NEN, NPE or NPEPN, as row numbers of `topology`'s tables."""
    from faultgraph_cypher.wiring.tensors import meta_path_edges

    if meta_path not in NAMED_META_PATHS:
        raise NotFoundError(f"The meta-paths are {', '.join(NAMED_META_PATHS)}.")
    stored = store.find_revision(aircraft, revision)
    return store.database.read(lambda tx: meta_path_edges(tx, stored, meta_path))
