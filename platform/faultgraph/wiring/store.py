"""The store that wiring workflows take first."""

from collections.abc import Callable
from typing import Self, TypeVar, cast

from faultgraph.store import Store
from faultgraph_cypher.database import Database, OneTransaction
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring.aircraft import Aircraft, Revision
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.design.builds import as_tested
from faultgraph_schema.progress import silent
from faultgraph_schema.wiring.tables import Topology

T = TypeVar("T")


class WiringStore(Store):
    def find_aircraft(self, aircraft: str) -> Aircraft:
        return self.database.read(lambda tx: aircraft_store.find_aircraft(tx, aircraft))

    def find_revision(self, aircraft: str, number: int | None = None) -> Revision:
        """That revision, or the latest."""
        return self.find_aircraft(aircraft).revision(number)

    def topology_of(self, revision: Revision) -> Topology:
        return self._topology(revision.key)

    def design_of(self, run: Run) -> Topology:
        """With its serial's wires, in its own hook-up."""
        return as_tested(self._topology(run.revision_key), run.serial, run.hook_up)

    def at_once(self, reading: Callable[[Self], T]) -> T:
        """Let several workflows that only read share one transaction."""
        return self.database.read(lambda tx: reading(self.inside(tx)))

    @classmethod
    def inside(cls, tx: Transaction) -> Self:
        """A store for workflows that are to run inside that transaction."""
        return cls(cast(Database, OneTransaction(tx)), silent)

    def holding(self, airframe: str, reading: Callable[[Self], T]) -> T:
        """As `at_once`, while no change to that airframe's record can be committed."""

        def hold(tx: Transaction) -> T:
            tx.lock(airframe)
            return reading(self.inside(tx))

        return self.database.read_with_locks(hold)

    def _topology(self, key: str) -> Topology:
        at_hand = aircraft_store.topology_at_hand(key)
        return at_hand or self.database.read(lambda tx: aircraft_store.read_topology(tx, key))
