import pytest
from neo4j import exceptions

from faultgraph import Workspace
from faultgraph_schema.errors import ServerError


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (exceptions.IncompleteCommit, "wholly stored or not at all"),
        (exceptions.ServiceUnavailable, "doesn't answer"),
        (exceptions.ConnectionAcquisitionTimeoutError, "no connection in time"),
    ],
)
def test_the_drivers_errors_are_explained(workspace, error, message):
    with pytest.raises(ServerError, match=message), workspace.database.session():
        raise error("from the driver")
    assert workspace.database.read(lambda tx: tx.value("RETURN 1")) == 1


def test_the_last_write_changes_with_anothers_write_and_not_with_a_read(workspace):
    before = workspace.database.last_write()
    with Workspace() as other:
        other.query("MATCH (n) RETURN count(n)")
        assert workspace.database.last_write() == before
        other.query("CREATE (:Note)", write=True)
    assert workspace.database.last_write() != before
