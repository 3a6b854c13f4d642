"""Stored runs as PyG graphs. torch is imported only when one is asked for."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from faultgraph.wiring.catalogue import Catalogue
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.graph import NAMED_META_PATHS

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import HeteroData


class Graphs(Catalogue):
    def hetero_data(self, run: Run) -> "HeteroData":
        """The run as the model sees it. `faultgraph_schema.wiring.graph` names its parts."""
        from faultgraph_cypher.wiring.tensors import run_graph

        aircraft = self._aircraft_graph(self._revision(run.aircraft, run.revision))
        return self._database.read(lambda tx: run_graph(tx, run, aircraft))

    def edge_index(self, aircraft: str, meta_path: str, revision: int | None = None) -> "Tensor":
        """The pairs of NPN, NEN, NPE or NPEPN, as row numbers of `topology`'s tables."""
        from faultgraph_cypher.wiring.tensors import meta_path_edges

        if meta_path not in NAMED_META_PATHS:
            raise NotFoundError(f"The meta-paths are {', '.join(NAMED_META_PATHS)}.")
        stored = self._revision(aircraft, revision)
        return self._database.read(lambda tx: meta_path_edges(tx, stored, meta_path))

    @cached_property
    def _aircraft_graph(self) -> Callable[[Revision], "HeteroData"]:
        from faultgraph_cypher.wiring.tensors import aircraft_graph

        @lru_cache(maxsize=4)
        def read(revision: Revision) -> "HeteroData":
            return self._database.read(lambda tx: aircraft_graph(tx, revision))

        return read
