"""Share pending runs among workers on one server, so that none is done twice."""

import threading
import time
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress

from faultgraph_cypher.database import Database
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ServerError

_CYPHER = statements_beside(__file__)

# A killed worker's run waits this long for another to take it over.
LEASE_SECONDS = 15


def claim_each(
    database: Database, run_keys: Sequence[str], is_pending: Callable[[str], bool]
) -> Generator[str]:
    """Yield each run that is still pending, holding it until the next is asked for.

    A run that another worker holds is waited for, last, so that every run is done when this
    ends. Wrap it in `contextlib.closing`, to let go at once after an error.

    A lone run isn't claimed. At worst two workers do it, and the first to write is kept.
    """
    if len(run_keys) == 1:
        yield run_keys[0]
        return
    worker = uuid.uuid4().hex
    waiting = list(run_keys)
    while waiting:
        held_elsewhere = []
        for run_key in waiting:
            if not _claim(database, run_key, worker):
                held_elsewhere.append(run_key)
                continue
            with _holding(database, run_key, worker):
                if is_pending(run_key):
                    yield run_key
        waiting = held_elsewhere
        if waiting:
            time.sleep(0.5)


def _claim(database: Database, run_key: str, worker: str) -> bool:
    return _in_turn(database, "claim", run=run_key, worker=worker, seconds=LEASE_SECONDS)


def _in_turn(database: Database, statement: str, **parameters: str | int) -> bool:
    def run(tx: Transaction) -> bool:
        # A worker that waited on the claim's own lock would fail if its holder deleted it.
        tx.run(_CYPHER["take_turns"])
        return bool(tx.value(_CYPHER[statement], **parameters))

    return database.write(run)


@contextmanager
def _holding(database: Database, run_key: str, worker: str) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        # The worker's own next statement will report a server that has gone.
        with suppress(ServerError):
            while not finished.wait(LEASE_SECONDS / 4):
                _claim(database, run_key, worker)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        finished.set()
        renewer.join()
        with suppress(ServerError):
            _in_turn(database, "release", run=run_key, worker=worker)
