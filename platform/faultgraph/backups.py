"""A workspace to one file, and back."""

from contextlib import closing
from pathlib import Path

from faultgraph.exports import whole_file
from faultgraph_cypher import backup, backup_file
from faultgraph_cypher.database import Database
from faultgraph_cypher.server.damage import DeadStoreError
from faultgraph_cypher.server.private import PrivateServer
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.progress import Progress


def back_up(database: Database, file: Path, *, everything: bool, replace: bool) -> dict[str, int]:
    def refuse_overwriting() -> None:
        if not file.is_file():
            return
        if file.stat().st_size and not backup_file.is_backup(file):
            raise ConflictError(f"{file} exists, and isn't a backup. Give another name.")
        if not replace:
            raise ConflictError(
                f"{file} exists", Remedy("Give another name, or replace it", "replace")
            )

    refuse_overwriting()
    # Asked again at the end, since another backup may have taken the name meanwhile.
    with whole_file(file, when_written=lambda draft: refuse_overwriting()) as stream:
        return backup.back_up(database, stream, everything=everything)


def restore(
    database: Database,
    private: PrivateServer | None,
    file: Path,
    progress: Progress,
    *,
    replace: bool,
) -> dict[str, int]:
    def fill() -> dict[str, int]:
        with closing(database):
            return backup.restore(
                database, file, progress, everything=bool(private), replace=replace
            )

    try:
        return fill()
    except DeadStoreError:
        # The file was read whole before the server was asked for.
        if not (private and replace):
            raise
    progress(f"The store doesn't open. It is kept in {private.set_store_aside()}")
    return fill()
