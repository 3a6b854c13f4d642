import gzip

import pytest

from faultgraph import Workspace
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
        "days: [date()], none: 0.0 / 0.0})",
        write=True,
    )
    cli("db", "backup", tmp_path / "store.backup")
    return tmp_path / "store.backup"


def test_a_restore_brings_back_everything(workspace, backed_up, cli):
    before = snapshot(workspace)
    empty(workspace)
    cli("db", "restore", backed_up)
    assert snapshot(workspace) == before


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
    with Workspace() as later:
        with pytest.raises(ServerError, match="db restore"):
            later.wiring.runs()
        later.restore(backed_up, replace=True)
        assert snapshot(later) == before
