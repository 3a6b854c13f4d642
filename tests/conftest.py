"""One real Neo4j for the whole test run, started here and never taken from the environment."""

import gc
import os
from dataclasses import replace

import pytest

from faultgraph import RunOptions
from faultgraph.cli.main import main
from faultgraph.workspace import Workspace
from tests import bench

# Java's optimising compiler would take nearly half of a short-lived server's time, and its
# concurrent collector would take a core from the other tests.
QUICK_JAVA = (
    "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=200m -XX:+UseSerialGC "
    "-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote"
)
# As the command line has it.
gc.set_threshold(100_000)


def pytest_collection_modifyitems(items):
    """Neo4j takes a minute to plan every statement, so whatever loses the plans comes after the
    files that use them. Those that need no shared server even out the workers at the end.
    """
    with_server = {item.path for item in items if "shared_workspace" in item.fixturenames}
    items.sort(
        key=lambda item: (
            item.path not in with_server,
            item.get_closest_marker("loses_plans") is not None,
        )
    )


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("NEO4J_")]:
            patch.delenv(name)
        patch.setenv("FAULTGRAPH_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))
        patch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)
        yield


@pytest.fixture(scope="session")
def shared_workspace(isolated_environment):
    with Workspace() as workspace:
        try:
            workspace.server.start()
            yield workspace
        finally:
            workspace.server.stop()


def empty(workspace):
    workspace.database.write(lambda tx: tx.run("MATCH (n) WHERE NOT n:Store DETACH DELETE n"))
    return workspace


@pytest.fixture
def workspace(shared_workspace):
    """An empty workspace."""
    return empty(shared_workspace)


@pytest.fixture(scope="module")
def module_workspace(shared_workspace):
    """A workspace emptied once for a module, whose tests must then not ask for `workspace`."""
    return empty(shared_workspace)


@pytest.fixture
def brief_training():
    """A tenth of the steps, for a test of what is done with a wiring model."""
    from faultgraph_models.wiring.learning import training

    with pytest.MonkeyPatch.context() as patch:
        for name in ("FINE_TUNING", "BASELINE"):
            patch.setattr(training, name, replace(getattr(training, name), steps=40))
        yield


@pytest.fixture
def cli(shared_workspace, capsys):
    """Run the command line on the tests' server, check its exit code, and return its output."""

    def run(*arguments, code=0):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        printed = capsys.readouterr()
        assert stop.value.code == code, printed.err
        return printed

    return run


@pytest.fixture
def wiring(workspace, tmp_path):
    """An empty workspace's wiring side, with the aircraft of `tests.bench` loaded as `bench`."""
    workspace.wiring.load("bench", bench.write_aircraft(tmp_path / "aircraft"))
    bench.leave_shorts_out(workspace.wiring, "bench")
    return workspace.wiring


@pytest.fixture
def tested(diagnosed):
    """As `diagnosed`, for a log whose header gives a serial, and a day and time of March 2026."""

    def run(name, when, options=None, serial="17", **faults):
        header = {"Serial": serial, "Date": f"2026-03-{when}"}
        return diagnosed(name, options, header=header, **faults)

    return run


@pytest.fixture
def diagnosed(wiring, tmp_path):
    """Store and diagnose a run of the bench aircraft, and return it."""

    def run(name="run", options=None, **faults):
        file = bench.write_run(tmp_path / f"{name}.csv", **faults)
        stored = wiring.add("bench", file, RunOptions(**(options or {})))
        wiring.diagnose_runs(stored)
        return stored[0]

    return run
