"""Copy a whole store to a file, and back.

With `everything`, the user's own nodes go along. Without it, on a server that holds other data,
only Faultgraph's are touched.
"""

import gzip
import uuid
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from faultgraph_cypher import backup_file
from faultgraph_cypher.backup_file import NODES, RELATIONSHIPS, packed, unpacked, write_line
from faultgraph_cypher.database import Database
from faultgraph_cypher.disk_space import BYTES_PER_CHANGE
from faultgraph_cypher.migrations import FORMAT_VERSION, migrate
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.graph import declaration
from faultgraph_schema.progress import Progress

_CYPHER = statements_beside(__file__)

_BATCH = 5_000


def back_up(database: Database, file: BinaryIO, *, everything: bool) -> dict[str, int]:
    """Writers wait meanwhile, so the copy holds each run and model whole."""

    def copy(tx: Transaction) -> dict[str, int]:
        roots = _lock_roots(tx)
        # A restore may have begun while this waited for its locks.
        tx.refuse_half_restored()
        numbers: dict[str, int] = {}

        def stored(kind: str, **more: Any) -> Iterator[list[Any]]:
            for (batch,) in tx.stream(_CYPHER[kind], all=everything, batch=_BATCH, **more):
                yield from batch

        def nodes() -> Iterator[list[Any]]:
            for element, labels, properties in stored(NODES, first=_with_number_lists()):
                numbers[element] = len(numbers)
                yield [labels, packed(properties)]

        def relationships() -> Iterator[list[Any]]:
            for source, target, kind, held in stored(RELATIONSHIPS):
                if source in numbers and target in numbers:
                    yield [numbers[source], numbers[target], kind, packed(held)]

        if file.seekable():  # the driver may run this twice
            file.seek(0)
            file.truncate()
        counts = {NODES: 0, RELATIONSHIPS: 0}
        with gzip.open(file, "wt", compresslevel=5, encoding="utf-8") as stream:
            write_line(stream, "faultgraph", FORMAT_VERSION)
            for kind, rows in ((NODES, nodes()), (RELATIONSHIPS, relationships())):
                for batch in _batches(rows):
                    write_line(stream, kind, batch)
                    counts[kind] += len(batch)
            write_line(stream, "end", counts)
        if tx.run(_CYPHER["roots"]) != roots:
            raise ConflictError("An aircraft or a rig was added meanwhile. Repeat the backup.")
        return counts

    return database.read_with_locks(copy)


def _with_number_lists() -> list[str]:
    """The labels to read first.

    For each list of numbers, Neo4j copies as many bytes as the longest value that the statement
    has read so far, and a model's weights take megabytes.
    """
    lists = {"list of number", "list of integer"}
    return [one.name for one in declaration() if lists & {it.type for it in one.properties}]


def _lock_roots(tx: Transaction) -> list[dict[str, Any]]:
    """Wait for every writer, and return the roots that are now held."""
    return [root for root in tx.run(_CYPHER["roots"]) if tx.lock(root["key"])]


def _batches(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    waiting = iter(rows)
    return iter(lambda: list(islice(waiting, _BATCH)), [])


def restore(
    database: Database, path: Path, progress: Progress, *, everything: bool, replace: bool
) -> dict[str, int]:
    """Until it has finished, the store refuses every other command."""
    version, counts, properties = backup_file.verify(path)
    restorer = uuid.uuid4().hex

    def begin(tx: Transaction) -> None:
        _lock_roots(tx)
        if not replace and tx.value(_CYPHER["holds_data"], all=everything):
            raise ConflictError(
                "This workspace holds data",
                Remedy("Restore into another one", "workspace"),
                Remedy("Or lose what is here", "replace"),
            )
        # Before anything is deleted.
        database.require_disk_space(BYTES_PER_CHANGE * (sum(counts.values()) + properties))
        tx.run(_CYPHER["begin"], restorer=restorer, version=version)

    def write(statement: str, **parameters: Any) -> Any:
        def run(tx: Transaction) -> Any:
            tx.lock("store")
            if tx.value(_CYPHER["restorer"]) != restorer:
                raise ConflictError("Another restore has begun, so this one was given up.")
            return tx.value(_CYPHER[statement], **parameters)

        return database.write(run)

    database.write(begin)
    for statement in ("delete_relationships", "delete_nodes"):
        while write(statement, all=everything):
            pass

    elements: list[str] = []
    done = 0
    for kind, batch in backup_file.read_lines(path):
        if kind == NODES:
            rows = [[labels, unpacked(held)] for labels, held in batch]
            elements += write("create_nodes", rows=rows)
        elif kind == RELATIONSHIPS:
            rows = [[elements[a], elements[b], t, unpacked(held)] for a, b, t, held in batch]
            write("create_relationships", rows=rows)
        else:
            continue
        done += len(batch)
        progress("Restoring", done / sum(counts.values()))

    with database.session() as session:
        migrate(session, database.catch_up, to_restore=True)
    write("finish")
    return counts
