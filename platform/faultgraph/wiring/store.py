"""The store that wiring workflows take first, which remembers what it has read of a revision."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeVar

from faultgraph.store import Store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.findings import Diagnosis
from faultgraph_schema.wiring.tables import Topology

T = TypeVar("T")


class WiringStore(Store):
    def find_revision(self, aircraft: str, number: int | None = None) -> Revision:
        """That revision, or the latest."""
        return self.database.read(lambda tx: aircraft_store.find_revision(tx, aircraft, number))

    def topology_of(self, revision: Revision) -> Topology:
        return self.cached(aircraft_store.read_topology, revision)

    def cached(self, read: Callable[[Transaction, Revision], T], revision: Revision) -> T:
        """A revision never changes, and its key holds a digest of its content."""
        return self._cache(read, revision)

    @cached_property
    def ahead(self) -> dict[tuple[Run, str], Diagnosis]:
        """A diagnosis that was made while its run was being stored, by run and model."""
        return {}

    @cached_property
    def _cache(self) -> Callable[..., Any]:
        return lru_cache(maxsize=8)(
            lambda read, revision: self.database.read(lambda tx: read(tx, revision))
        )
