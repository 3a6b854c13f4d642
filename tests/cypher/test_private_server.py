import asyncio
import functools
import http.server
import os
import re
import shutil
import socket
import threading

import psutil
import pytest

from faultgraph import Workspace
from faultgraph.cache import cache_folder
from faultgraph_cypher.server import jars, java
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


@pytest.fixture
def launcher(shared_workspace, tmp_path_factory, monkeypatch):
    """A `java` that stays alive as the JVM's parent, as Oracle's does on Windows."""
    if os.name == "posix":
        script = tmp_path_factory.mktemp("jdk") / "bin" / "java"
        script.parent.mkdir()
        script.write_text(f'#!/bin/sh\n"{shared_workspace.server.process().exe()}" "$@"\nexit $?\n')
        script.chmod(0o755)
        monkeypatch.setenv("JAVA_HOME", str(script.parent.parent))


def test_two_commands_share_one_server_despite_a_launcher_a_stale_lock_and_a_taken_port(
    launcher, tmp_path
):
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
            jvm = workspace.server.process()
            assert any(c.status == psutil.CONN_LISTEN for c in jvm.net_connections())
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


def test_jars_come_from_a_mirror(tmp_path, monkeypatch):
    jar = jars.pinned_jars()[0]
    whole = jars.ensure_jars(cache_folder(), lambda *_: None)[0]
    release = tmp_path.joinpath("maven", *jar.group.split("."), jar.artifact, jar.version)
    release.mkdir(parents=True)
    shutil.copy(whole, release / jar.filename.removeprefix(f"{jar.group}-"))
    monkeypatch.setattr(jars, "pinned_jars", lambda: [jar])
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as mirror:
        threading.Thread(target=mirror.serve_forever, daemon=True).start()
        root = f"http://me:secret@127.0.0.1:{mirror.server_port}"
        monkeypatch.setenv("FAULTGRAPH_MAVEN_MIRROR", f"{root}/wrong")
        with pytest.raises(ServerError, match="FAULTGRAPH_MAVEN_MIRROR") as refusal:
            jars.ensure_jars(tmp_path / "cache", lambda *_: None)
        assert "secret" not in str(refusal.value)
        monkeypatch.setenv("FAULTGRAPH_MAVEN_MIRROR", f"{root}/maven/")
        assert jar.matches(*jars.ensure_jars(tmp_path / "cache", lambda *_: None))
        mirror.shutdown()


def test_java_is_installed_from_inside_a_notebooks_event_loop(tmp_path, monkeypatch):
    steps = []

    async def step(*arguments, **options):
        steps.append(arguments)

    async def cell():
        java._install(tmp_path / "java", tmp_path / "downloads")

    monkeypatch.setattr("rattler.solve", step)
    monkeypatch.setattr("rattler.install", step)
    # In a thread, since the browser tests keep a loop of their own in this one.
    notebook = threading.Thread(target=asyncio.run, args=(cell(),))
    notebook.start()
    notebook.join()
    assert steps[-1] == (None, tmp_path / "java")


def test_a_newer_store_is_refused(workspace):
    workspace.query("MATCH (store:Store) SET store.version = store.version + 1", write=True)
    try:
        with Workspace() as later, pytest.raises(StoreVersionError, match="Upgrade"):
            later.wiring.aircraft()
    finally:
        workspace.query("MATCH (store:Store) SET store.version = store.version - 1", write=True)
