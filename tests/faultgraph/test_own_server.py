"""A second, separately started server with data of its own, through a routing address."""

import socket

import pytest

from faultgraph import Address, Workspace
from faultgraph.cache import cache_folder
from faultgraph_cypher.server.private import PrivateServer
from tests import bench
from tests.models.rudder.toy import write_rig
from tests.processes import finish, start

THEIR_DATA = "MATCH (n) WHERE NOT n:Faultgraph RETURN n, COUNT { (n)--() } AS links ORDER BY n.name"


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    server = PrivateServer(tmp_path_factory.mktemp("second"), cache_folder())
    try:
        direct = server.start()
        routed = Address(direct.uri.replace("bolt:", "neo4j:"), password=direct.password)
        with Workspace(address=routed) as theirs:
            # Under our own labels and names, as another program might have them.
            theirs.query(
                "CREATE (:Aircraft {name: 'bench', key: 'aircraft/bench'})-[:HAS_RUN]->"
                "(:TestRun {name: 'run'}), (:Model {name: 'x', scope: 'wiring', current: true})",
                write=True,
            )
        yield routed
    finally:
        server.stop()


@pytest.fixture
def remote(address, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", address.uri)
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    monkeypatch.setenv("FAULTGRAPH_WORKSPACE", str(tmp_path / "unused"))
    with Workspace() as workspace:
        workspace.query("MATCH (n:Faultgraph) WHERE NOT n:Store DETACH DELETE n", write=True)
        theirs = workspace.query(THEIR_DATA)
        workspace.wiring.load("bench", bench.write_aircraft(tmp_path / "aircraft"))
        yield workspace
        assert workspace.query(THEIR_DATA).equals(theirs)
    assert not (tmp_path / "unused").exists()


@pytest.mark.usefixtures("brief_training")
def test_every_job_works_and_leaves_other_data_alone(remote, cli, tmp_path):
    run = bench.write_run(tmp_path / "run.csv", labels=bench.TRUTH, **bench.FOUR_FAULTS)
    cli("wiring", "diagnose", "bench", run)
    cli("wiring", "confirm", "bench", "run", 1)
    cli("wiring", "train", "--force")
    description, recording = write_rig(tmp_path)
    cli("rudder", "load", "toy", description)
    cli("rudder", "add", "toy", recording)
    cli("rudder", "train", "toy", "--model", "lda")
    cli("rudder", "diagnose", "toy")

    cli("db", "backup", tmp_path / "backup")
    cli("wiring", "remove", "bench", "--all")
    cli("db", "restore", tmp_path / "backup", "--replace")
    assert "Z01" in cli("query", "work-list", "--param", "aircraft=bench", "--param", "run=run").out
    assert remote.wiring.models()["current"].tolist() == [False, True]
    assert remote.rudder.runs("toy")["verdict"].notna().all()
    assert len(remote.py2neo().nodes.match("Finding")) == 4
    assert "neo4j://" in cli("db", "status").out
    cli("db", "stop", code=2)


def test_workers_share_the_pending_runs(remote, tmp_path):
    files = [
        bench.write_run(tmp_path / f"{n}.csv", opened=bench.channels(f"Z{n:02}"))
        for n in range(1, 13)
    ]
    remote.wiring.add("bench", files)
    workers = [start("wiring", "diagnose", "bench") for _ in range(3)]
    done = [finish(worker)[1].count("Diagnosed run") for worker in workers]
    assert sum(done) == 12
    counts = remote.query("MATCH (run)-[:HAS_DIAGNOSIS]->(d) RETURN run.name, count(d) AS n")
    assert counts["n"].tolist() == [1] * 12
    assert remote.wiring.models()["model"].tolist() == ["starter-1"]


def test_a_wrong_password_or_address_says_what_to_check(remote, address, cli, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    assert "NEO4J_PASSWORD" in cli("wiring", "runs", code=2).err
    monkeypatch.setenv("NEO4J_URI", "localhost")
    assert "should look like" in cli("wiring", "runs", code=2).err
    for scheme in ("neo4j+s", "bolt+ssc"):
        monkeypatch.setenv("NEO4J_URI", address.uri.replace("neo4j", scheme))
        assert "asks for TLS" in cli("wiring", "runs", code=2).err
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEO4J_URI", f"neo4j://127.0.0.1:{deaf.getsockname()[1]}")
        assert "Check NEO4J_URI" in cli("wiring", "runs", code=2).err
