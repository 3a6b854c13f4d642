"""Copy a whole store to a file, and back.

With `everything`, the user's own nodes go along. Without it, on a server that holds other data,
only Faultgraph's are touched.
"""

import gzip
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from faultgraph_cypher import backup_file
from faultgraph_cypher.backup_file import NODES, RELATIONSHIPS, packed, unpacked, write_line
from faultgraph_cypher.database import Database, Transaction
from faultgraph_cypher.migrations import FORMAT_VERSION, migrate
from faultgraph_cypher.statements import statements_beside
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.progress import Progress

_CYPHER = statements_beside(__file__)

_BATCH = 5_000


def back_up(database: Database, file: BinaryIO, *, everything: bool) -> dict[str, int]:
    """Writers wait meanwhile, so the copy holds each run and model whole."""

    def copy(tx: Transaction) -> dict[str, int]:
        roots = tx.run(_CYPHER["roots"])
        for root in roots:
            tx.lock(root["key"])
        numbers: dict[str, int] = {}

        def nodes() -> Iterator[list[Any]]:
            for element, labels, properties in tx.stream(_CYPHER[NODES], all=everything):
                numbers[element] = len(numbers)
                yield [labels, packed(properties)]

        def relationships() -> Iterator[list[Any]]:
            for source, target, kind, held in tx.stream(_CYPHER[RELATIONSHIPS], all=everything):
                if source in numbers and target in numbers:
                    yield [numbers[source], numbers[target], kind, packed(held)]

        # The driver may run this twice.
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

    return database.write(copy)


def _batches(rows: Iterable[list[Any]]) -> Iterator[list[list[Any]]]:
    waiting = iter(rows)
    return iter(lambda: list(islice(waiting, _BATCH)), [])


def restore(
    database: Database, path: Path, progress: Progress, *, everything: bool, replace: bool
) -> dict[str, int]:
    """Until it has finished, the store refuses every other command."""
    version, counts = backup_file.verify(path)

    def begin(tx: Transaction) -> None:
        tx.lock("store")
        if not replace and tx.value(_CYPHER["holds_data"], all=everything):
            raise ConflictError(
                "This workspace holds data. Restore into another one (--workspace), or give "
                "--replace to lose what is here."
            )
        tx.run(_CYPHER["mark"], restoring=True, version=version)

    database.write(begin)
    with database.session() as session:
        for statement in ("delete_relationships", "delete_nodes"):
            session.run(_CYPHER[statement], all=everything).consume()

    def create(kind: str, rows: list[list[Any]]) -> Any:
        return database.write(lambda tx: tx.value(_CYPHER[f"create_{kind}"], rows=rows))

    elements: list[str] = []
    done = 0
    for kind, batch in backup_file.read_lines(path):
        if kind == NODES:
            elements += create(kind, [[labels, unpacked(held)] for labels, held in batch])
        elif kind == RELATIONSHIPS:
            create(kind, [[elements[a], elements[b], t, unpacked(held)] for a, b, t, held in batch])
        else:
            continue
        done += len(batch)
        progress("Restoring", done / sum(counts.values()))

    database.write(lambda tx: tx.run(_CYPHER["mark"], restoring=None, version=version))
    with database.session() as session:
        migrate(session)
    return counts
