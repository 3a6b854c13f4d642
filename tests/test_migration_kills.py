"""The migration from format 2, with its process killed on either side of each commit."""

import sys
from itertools import count
from pathlib import Path

from faultgraph_cypher import backup
from tests.processes import start
from tests.snapshots import snapshot

BACKUP = Path(__file__).parent / "stores" / "format-2.backup"

# Waits to be killed just before, or just after, its first commit that changes anything.
_STALLING = """
import sys
import neo4j
from faultgraph.cli.main import main

statements, run, write = [], neo4j.ManagedTransaction.run, neo4j.Session.execute_write

def stall(when):
    if when == sys.argv[1] and any("SET " in statement for statement in statements):
        print("stalled", flush=True)
        sys.stdin.readline()

def noting(tx, statement, *given, **more):
    statements.append(statement)
    return run(tx, statement, *given, **more)

def stalling(session, work):
    result = write(session, lambda tx: (work(tx), stall("before"))[0])
    stall("after")
    return result

neo4j.ManagedTransaction.run, neo4j.Session.execute_write = noting, stalling
main(["wiring", "aircraft"])
"""


def killed(when):
    """False if it had nothing left to commit."""
    with start(when, command=[sys.executable, "-c", _STALLING]) as process:
        stalled = process.stdout.readline() == "stalled\n"
        process.kill()
    return stalled


def records(workspace):
    wiring = workspace.wiring
    return [
        (
            wiring.verdict_of(run).digest,
            *(table(run).to_csv() for table in (wiring.history, wiring.faults)),
            sorted(wiring.readings(run).to_csv(index=False).splitlines()),
        )
        for run in wiring.stored_runs()
    ], list(map(len, snapshot(workspace)))


def test_it_ends_as_one_that_was_never_cut_short(workspace, monkeypatch):
    workspace.restore(BACKUP)
    whole = records(workspace)
    monkeypatch.setattr(backup, "migrate", lambda *_, **__: None)
    workspace.restore(BACKUP, replace=True)

    for commits in count():  # noqa: B007
        before = snapshot(workspace)
        if not killed("before"):
            break
        assert snapshot(workspace) == before
        assert killed("after") and snapshot(workspace) != before
    assert commits > len(workspace.wiring.airframes())
    assert records(workspace) == whole
