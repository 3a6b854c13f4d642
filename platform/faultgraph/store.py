"""What every workflow is given first: the database, and where to say how far it has come."""

from dataclasses import dataclass

from faultgraph_cypher.database import Database
from faultgraph_schema.progress import Progress


@dataclass(frozen=True, eq=False)
class Store:
    database: Database
    progress: Progress
