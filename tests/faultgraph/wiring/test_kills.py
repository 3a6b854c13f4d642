"""SIGKILL, of the command and of the server, in the middle of each kind of write."""

from contextlib import ExitStack

import pytest

from tests import bench
from tests.processes import finish, kill_after, stalled_after
from tests.snapshots import snapshot

pytestmark = pytest.mark.loses_plans

TOPOLOGY, READINGS = "CREATE (node)-[:END_OF]", "CREATE (run)-[:MEASURED"
MODEL, WRITE_BACK = "[:HAS_WEIGHTS]->(:Faultgraph:Weights", "CREATE (diagnosis)-[:FOUND]"


@pytest.fixture
def run_file(tmp_path):
    return bench.write_run(tmp_path / "new.csv", **bench.FOUR_FAULTS)


@pytest.fixture
def confirmed(diagnosed):
    return diagnosed("confirmed", labels=bench.TRUTH, **bench.FOUR_FAULTS)


def test_a_killed_import(workspace, wiring, run_file, cli, tmp_path):
    before = snapshot(workspace)
    kill_after(TOPOLOGY, "wiring", "load", "twin", tmp_path / "aircraft")
    kill_after(READINGS, "wiring", "add", "bench", run_file)
    assert snapshot(workspace) == before
    cli("wiring", "load", "twin", tmp_path / "aircraft")
    cli("wiring", "add", "bench", run_file)
    assert len(wiring.readings(wiring.run("bench", "new"))) == 2 * 192


@pytest.mark.usefixtures("brief_training")
def test_a_killed_training(workspace, wiring, confirmed, cli):
    before = snapshot(workspace)
    kill_after(MODEL, "wiring", "train")
    assert snapshot(workspace) == before
    assert "wiring-1" in cli("wiring", "train").out


def test_a_killed_write_back(workspace, wiring, confirmed, run_file, cli):
    (run,) = wiring.add("bench", run_file)
    before = snapshot(workspace)
    kill_after(WRITE_BACK, "wiring", "diagnose", "bench")
    assert snapshot(workspace) == before
    cli("wiring", "diagnose", "bench")
    assert len(wiring.findings(run)) == 4


def test_a_server_killed_during_an_import_and_a_write_back(
    workspace, wiring, confirmed, run_file, cli, tmp_path
):
    wiring.load("twin", tmp_path / "aircraft")
    wiring.add("twin", run_file)
    before = snapshot(workspace)
    commands = {
        READINGS: ("wiring", "add", "bench", run_file),
        # Last, because it starts the server again as it lets go of its run.
        WRITE_BACK: ("wiring", "diagnose", "twin"),
    }
    with ExitStack() as stack:
        running = [stack.enter_context(stalled_after(at, *it)) for at, it in commands.items()]
        workspace.server.process().kill()
        for process in running:
            _, remarks = finish(process, code=2)
            assert "repeat the command" in remarks and "Traceback" not in remarks

    workspace.close()
    assert snapshot(workspace) == before
    for command in commands.values():
        cli(*command)
    assert len(wiring.findings(wiring.run("twin", "new"))) == 4
    assert len(wiring.stored_runs("bench")) == 2
