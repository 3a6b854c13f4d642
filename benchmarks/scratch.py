"""A throwaway workspace with a Neo4j of its own."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from faultgraph import Workspace


@contextmanager
def scratch_workspace() -> Iterator[Workspace]:
    for name in [name for name in os.environ if name.startswith("NEO4J_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as folder, Workspace(folder) as workspace:
        try:
            yield workspace
        finally:
            workspace.server.stop()


def empty(workspace: Workspace) -> None:
    for match in ("MATCH ()-[it]->()", "MATCH (it) WHERE NOT it:Store"):
        workspace.query(f"{match} CALL (it) {{ DELETE it }} IN TRANSACTIONS", write=True)
