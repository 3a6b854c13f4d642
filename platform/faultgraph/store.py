"""What every workflow is given first: the database, and where to say how far it has come."""

from collections.abc import Callable
from dataclasses import dataclass

from faultgraph_cypher.database import Database
from faultgraph_schema.progress import Progress


@dataclass(frozen=True, eq=False)
class Store:
    database: Database
    progress: Progress
    # True for a private server that has never run. Asking doesn't start it.
    is_new: Callable[[], bool] = lambda: False
