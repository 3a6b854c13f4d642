"""A server of its own, on a small disk where the tests may mount one. They run in order."""

import os
import shutil
import subprocess

import pytest

from faultgraph import Workspace
from faultgraph_cypher.server import processes
from faultgraph_cypher.server.damage import is_unreadable
from faultgraph_schema.errors import ServerError

NOTES = "UNWIND range(1, $count) AS n CREATE (:Note {n: n, text: 'what was acknowledged'})"


@pytest.fixture(scope="module")
def disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", folder]
    mounted = shutil.which("mount") and not subprocess.run(mount, capture_output=True).returncode
    yield folder
    if mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def own(disk):
    with Workspace(disk / "workspace") as workspace:
        try:
            add_notes(workspace, 200)
            yield workspace
        finally:
            workspace.server.stop()


def add_notes(workspace, count):
    workspace.database.write(lambda tx: tx.run(NOTES, count=count))


def notes(workspace):
    return workspace.query("MATCH (n:Note) RETURN count(n) AS n")["n"].item()


def kill(workspace):
    workspace.close()
    processes.end([workspace.server.process()], patiently=False)


def newest_log(workspace):
    logs = workspace.server.home.glob("data/transactions/neo4j/neostore.transaction.db.*")
    return max(logs, key=lambda log: int(log.suffix[1:]))


def killed_after_a_write(workspace):
    """Its newest log, that write's bytes, and the number of notes that were acknowledged."""
    log = newest_log(workspace)
    start = log.stat().st_size
    add_notes(workspace, 200)
    acknowledged = notes(workspace)
    kill(workspace)
    return log, log.read_bytes()[start:], acknowledged


def test_a_full_disk_loses_nothing(own, disk, tmp_path):
    if not os.path.ismount(disk):
        pytest.skip("needs the right to mount a small disk")
    filler = disk / "filler"

    def leave(free):
        filler.unlink(missing_ok=True)
        filler.write_bytes(bytes(shutil.disk_usage(disk).free - free))

    try:
        for free, count in [(12_000_000, 40_000), (100_000, 1)]:
            leave(free)
            with pytest.raises(ServerError, match="Free some space"):
                add_notes(own, count)
        assert own.backup(tmp_path / "backup")["nodes"] == notes(own) == 200
        with pytest.raises(ServerError, match="Free some space"):
            own.restore(tmp_path / "backup", replace=True)
        assert notes(own) == 200

        # As when another program fills the disk between the check and the commit.
        with pytest.raises(ServerError), own.database.session() as session:
            session.run(NOTES, count=20_000).consume()
    finally:
        filler.unlink()
    add_notes(own, 1)
    assert notes(own) in (201, 20_201)


def test_a_torn_log_is_cut_and_what_was_acknowledged_is_whole(own):
    log, last, before = killed_after_a_write(own)
    torn = log.read_bytes() + last[:1000] + b"\xee" * 500 + last[1500:3000]
    log.write_bytes(torn)

    assert notes(own) == before
    assert torn in [copy.read_bytes() for copy in own.server.home.glob(f"damaged-*/*/*/{log.name}")]
    assert "corrupted" not in (own.server.home / "conf" / "neo4j.conf").read_text()


def test_a_tear_that_reads_as_a_huge_length_is_cut_too(own):
    log, last, before = killed_after_a_write(own)
    # Here the first note's text ends, and its record gives the length of a list.
    log.write_bytes(log.read_bytes() + last[:96] + b"\x7f" * 500)

    assert notes(own) == before
    assert is_unreadable(own.server.home / "logs" / "previous-debug.log")


def test_damage_before_acknowledged_writes_is_never_passed_over(own, tmp_path):
    (tmp_path / "wires.csv").write_text("Wire,From,To\nW1,P1-1,P2-1\n")
    (tmp_path / "log.csv").write_text("Serial: 1\nFrom,To,Resistance (ohm)\nP1-1,P2-1,0.3\n")
    own.wiring.load("A", tmp_path / "wires.csv")
    own.wiring.diagnose("A", tmp_path / "log.csv")
    own.wiring.release(own.wiring.airframe("A", "1"), by="Ida")
    before, start = notes(own), newest_log(own).stat().st_size
    for _ in range(3):
        add_notes(own, 200)
    kill(own)
    with newest_log(own).open("r+b") as log:
        log.seek(start + 1000)
        log.write(b"\xee" * 500)
    with pytest.raises(ServerError, match="the last 3 or more writes are lost"):
        notes(own)
    assert notes(own) == before

    # One of the lost writes may have been a failed log.
    waiting = own.wiring.verdict("A", "1")
    assert (waiting.verdict, waiting.released) == ("incomplete", None)
    assert own.wiring.acknowledge_loss(by="Max") == ["A"]
    after = own.wiring.verdict("A", "1")
    assert after.verdict == "clear" and "loss of writes" in after.rests_on


def test_a_backup_is_restored_over_a_dead_store(own, tmp_path):
    before = notes(own)
    own.backup(tmp_path / "backup")
    kill(own)
    for name in ("neo4j", "system"):
        (own.server.home / "data" / "databases" / name / "neostore").write_bytes(b"gone" * 4096)
    own.restore(tmp_path / "backup", replace=True)
    assert notes(own) == before
    assert list(own.server.home.glob("damaged-*/databases/neo4j/neostore"))
