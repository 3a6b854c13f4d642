import os
import re
import socket

import psutil
import pytest

from faultgraph import Workspace
from faultgraph_cypher.server import jars
from faultgraph_schema.errors import ServerError, StoreVersionError
from tests.processes import finish, start


def test_it_listens_on_loopback_only_with_a_password_that_only_the_user_can_read(workspace, cli):
    server = workspace.server
    listening = [c for c in server.process().net_connections() if c.status == psutil.CONN_LISTEN]
    assert {connection.laddr.ip.removeprefix("::ffff:") for connection in listening} == {
        "127.0.0.1"
    }
    if os.name == "posix":
        assert server.password_file.stat().st_mode & 0o077 == 0
    status, address = cli("db", "status").out, workspace.database.address
    assert address.uri in status and str(server.password_file) in status
    assert address.password not in status + " ".join(server.process().cmdline())

    settings = workspace.query("SHOW SETTINGS YIELD name, value", write=True).set_index("name")
    reporting = ["dbms.usage_report.enabled", "server.bolt.telemetry.enabled"]
    assert set(settings.loc[reporting, "value"]) == {"false"}


def test_two_commands_share_one_server_despite_a_stale_lock_and_a_taken_port(tmp_path):
    with Workspace(tmp_path) as workspace, socket.create_server(("127.0.0.1", 0)) as squatter:
        taken = squatter.getsockname()[1]
        (workspace.server.home / "conf").mkdir(parents=True)
        (workspace.server.home / "start.lock").write_text("4242")
        config = f"server.bolt.listen_address=127.0.0.1:{taken}\n"
        (workspace.server.home / "conf" / "neo4j.conf").write_text(config)
        try:
            both = [start("db", "start", "--workspace", tmp_path) for _ in range(2)]
            ports = {re.search(r"bolt://127.0.0.1:(\d+)", finish(one)[0])[1] for one in both}
            assert len(ports) == 1 and ports != {str(taken)}
            assert finish(start("db", "stop", "--workspace", tmp_path))[0] == "Stopped.\n"
            assert workspace.server.process() is None
        finally:
            workspace.server.stop()


def test_a_broken_download_is_discarded(tmp_path, monkeypatch):
    def truncated(artifact):
        file = tmp_path / artifact.filename
        file.write_bytes(b"PK")
        return file

    monkeypatch.setattr("jgo.maven.Artifact.resolve", truncated)
    with pytest.raises(ServerError, match=r"checksum.*Repeat the command"):
        jars.ensure_jars(tmp_path / "cache", lambda *_: None)
    assert not list((tmp_path / "cache").rglob("*.jar"))


def test_a_newer_store_is_refused(workspace):
    workspace.query("MATCH (store:Store) SET store.version = store.version + 1", write=True)
    try:
        with Workspace() as later, pytest.raises(StoreVersionError, match="Upgrade"):
            later.wiring.aircraft()
    finally:
        workspace.query("MATCH (store:Store) SET store.version = store.version - 1", write=True)
