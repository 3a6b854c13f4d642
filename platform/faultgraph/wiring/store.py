"""The store that wiring workflows take first."""

from faultgraph.store import Store
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.requirements import as_tested
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.tables import Topology


class WiringStore(Store):
    def find_revision(self, aircraft: str, number: int | None = None) -> Revision:
        """That revision, or the latest."""
        return self.database.read(lambda tx: aircraft_store.find_revision(tx, aircraft, number))

    def topology_of(self, revision: Revision) -> Topology:
        return self.database.read(lambda tx: aircraft_store.read_topology(tx, revision))

    def design_of(self, run: Run) -> Topology:
        """With its serial's wires, in its own hook-up."""
        topology = self.topology_of(self.find_revision(run.aircraft, run.revision))
        return as_tested(topology, run.serial, run.hook_up)
