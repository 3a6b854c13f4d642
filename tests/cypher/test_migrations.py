from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from faultgraph_cypher.migrations import FORMAT_VERSION, migrate

pytestmark = pytest.mark.loses_plans

COMMANDS = 4


def test_commands_that_start_together_on_a_new_store_all_succeed(workspace):
    together = Barrier(COMMANDS)

    def start(_):
        with workspace.database.session() as session:
            together.wait()
            migrate(session, workspace.database.catch_up)

    with ThreadPoolExecutor(COMMANDS) as pool:
        for _ in range(10):
            for undoing in (
                "DROP INDEX faultgraph_name",
                "DROP CONSTRAINT faultgraph_key",
                "MATCH (store:Store) DELETE store",
            ):
                workspace.query(undoing, write=True)
            list(pool.map(start, range(COMMANDS)))
            versions = workspace.query("MATCH (store:Store) RETURN store.version AS version")
            assert versions["version"].tolist() == [FORMAT_VERSION]
            indexes = workspace.query("SHOW INDEXES YIELD name, state").set_index("name")["state"]
            assert set(indexes[["faultgraph_key", "faultgraph_name"]]) == {"ONLINE"}
