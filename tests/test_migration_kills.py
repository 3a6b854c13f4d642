"""The migration from format 2, with its process killed on either side of each commit."""

import multiprocessing
from pathlib import Path

import neo4j

from faultgraph.cli.main import main
from faultgraph_cypher import backup
from tests.snapshots import snapshot

BACKUP = Path(__file__).parent / "stores" / "format-2.backup"


def migrate_until(when, repeated, pipe):
    """Wait to be killed just before, or just after, the first commit that sets anything.

    It passes over `repeated` of those, which a step repeats to no effect.
    """
    statements, run, write = [], neo4j.ManagedTransaction.run, neo4j.Session.execute_write
    passed_over = iter(range(repeated))

    def stall(now):
        is_due = now == when and any("SET " in statement for statement in statements)
        if is_due and next(passed_over, None) is None:
            pipe.send(True)
            pipe.recv()

    def noting(tx, statement, *given, **more):
        statements.append(statement)
        return run(tx, statement, *given, **more)

    def stalling(session, work):
        statements.clear()
        result = write(session, lambda tx: (work(tx), stall("before"))[0])
        stall("after")
        return result

    neo4j.ManagedTransaction.run, neo4j.Session.execute_write = noting, stalling
    try:
        main(["wiring", "aircraft"])
    finally:
        pipe.send(False)


def killed(when, repeated):
    """False if it had nothing left to commit."""
    # There are dozens of these, and they then share their imports.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "faultgraph.wiring.record.upgrading"])
    ours, theirs = context.Pipe()
    process = context.Process(target=migrate_until, args=(when, repeated, theirs))
    process.start()
    theirs.close()
    stalled = ours.recv()
    process.kill()
    process.join()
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

    def version():
        return workspace.database.read(lambda tx: tx.value("MATCH (s:Store) RETURN s.version"))

    commits = repeated = 0
    before, step = snapshot(workspace), version()
    while killed("before", repeated):
        assert snapshot(workspace) == before
        assert killed("after", repeated)
        after, next_step = snapshot(workspace), version()
        commits += after != before
        repeated = repeated + (after == before) if next_step == step else 0
        before, step = after, next_step
        assert commits + repeated < 100
    assert commits > len(workspace.wiring.airframes())
    assert records(workspace) == whole
