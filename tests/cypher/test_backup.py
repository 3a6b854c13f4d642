import gzip
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from faultgraph import Workspace
from faultgraph.exports import refuse_overwriting
from faultgraph_cypher.backup_file import NODES, read_lines
from faultgraph_schema.errors import ConflictError, InputError, ServerError, StoreVersionError
from tests import bench
from tests.conftest import empty
from tests.snapshots import snapshot


@pytest.fixture
def backed_up(workspace, wiring, diagnosed, cli, tmp_path):
    run = diagnosed(**bench.FOUR_FAULTS)
    wiring.confirm(run, 4, repair="Ersetzt, 0,35 Ω")
    workspace.query(
        "MATCH (plug:Plug {name: 'P01'}) CREATE (plug)-[:`MY NOTE` {at: localdatetime()}]->"
        "(:`Odd``label` {key: 'mine', place: point({x: 1, y: 2}), took: duration('PT5M'), "
        "days: [date()], none: 0.0 / 0.0, utc: datetime(), zoned: [datetime({timezone: '-03:00'}), "
        "datetime('2026-10-25T02:30:00.000000001+01:00[Europe/Berlin]')]})",
        write=True,
    )
    cli("db", "backup", tmp_path / "store.backup")
    return tmp_path / "store.backup"


def test_a_restore_brings_back_everything(workspace, backed_up, cli):
    times = "MATCH (n {key: 'mine'}) UNWIND n.zoned + n.utc AS time RETURN toString(time) AS text"
    before, shown = snapshot(workspace), workspace.query(times)["text"].tolist()
    empty(workspace)
    cli("db", "restore", backed_up)
    assert snapshot(workspace) == before
    assert workspace.query(times)["text"].tolist() == shown
    assert shown[1].endswith("+01:00[Europe/Berlin]")


def test_lists_of_numbers_are_read_before_the_long_values(workspace, backed_up):
    workspace.query("CREATE (:Faultgraph:Moment {key: 'moment', rows: [1, 2]})", write=True)
    workspace.backup(backed_up, replace=True)
    nodes = [node for kind, batch in read_lines(backed_up) if kind == NODES for node in batch]
    order = [label for labels, _ in nodes for label in labels if label in ("Moment", "Packed")]
    assert order[:2] == ["Moment", "Packed"]


def test_a_backup_replaces_only_a_backup_and_no_output_replaces_one(workspace, backed_up, tmp_path):
    log = bench.write_run(tmp_path / "monday.csv")
    with pytest.raises(ConflictError, match="isn't a backup"):
        workspace.backup(log, replace=True)
    workspace.backup(backed_up, replace=True)
    with pytest.raises(ConflictError):
        refuse_overwriting([backed_up])


def test_nothing_is_overwritten_unasked(workspace, backed_up, diagnosed):
    saved = snapshot(workspace)
    diagnosed("later")
    grown = snapshot(workspace)
    for attempt in (workspace.restore, workspace.backup):
        with pytest.raises(ConflictError, match="--replace"):
            attempt(backed_up)
    assert snapshot(workspace) == grown
    workspace.restore(backed_up, replace=True)
    assert snapshot(workspace) == saved


def test_a_damaged_or_newer_backup_changes_nothing(workspace, backed_up):
    before, whole = snapshot(workspace), backed_up.read_bytes()
    lines = gzip.decompress(whole).splitlines(keepends=True)
    for content, error in [
        (whole[:-40], InputError),
        (gzip.compress(b"".join(lines[:-1])), InputError),
        (b"node,resistance\n", InputError),
        (gzip.compress(b"".join([b'["faultgraph",99]\n', *lines[1:]])), StoreVersionError),
    ]:
        backed_up.write_bytes(content)
        with pytest.raises(error):
            workspace.restore(backed_up, replace=True)
    assert snapshot(workspace) == before


def test_an_interrupted_restore_is_not_taken_for_a_store(workspace, backed_up):
    before = snapshot(workspace)

    def interrupt(message, fraction=None):
        raise KeyboardInterrupt

    with Workspace(progress=interrupt) as cut_short, pytest.raises(KeyboardInterrupt):
        cut_short.restore(backed_up, replace=True)
    # Connected before it began, as the app or a watched folder would be.
    for attempt in (workspace.wiring.runs, lambda: workspace.backup(backed_up, replace=True)):
        with pytest.raises(ServerError, match="db restore"):
            attempt()
    with Workspace() as later:
        with pytest.raises(ServerError, match="db restore"):
            later.wiring.runs()
        later.restore(backed_up, replace=True)
        assert snapshot(later) == before


def test_a_backup_that_began_just_before_a_restore_is_refused(workspace, tmp_path):
    blocked = "SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked' RETURN status"
    with ThreadPoolExecutor(1) as pool, workspace.database.session() as session:
        with session.begin_transaction() as restore:
            restore.run("MATCH (store:Store) SET store.restoring = true").consume()
            backup = pool.submit(workspace.backup, tmp_path / "backup")
            while workspace.query(blocked).empty and not backup.done():
                time.sleep(0.05)
        try:
            with pytest.raises(ServerError, match="A restore is under way"):
                backup.result()
        finally:
            session.run("MATCH (store:Store) REMOVE store.restoring").consume()
    assert list(tmp_path.iterdir()) == []


def test_of_two_restores_at_once_the_later_is_whole(workspace, backed_up):
    before = snapshot(workspace)

    def overtake(message, fraction=None):
        workspace.restore(backed_up, replace=True)

    with Workspace(progress=overtake) as first, pytest.raises(ConflictError, match="Another"):
        first.restore(backed_up, replace=True)
    assert snapshot(workspace) == before
