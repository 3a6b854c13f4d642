"""Refuse a write that may not fit on a private server's disk, since one cut short tears its log."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import Any

import neo4j

from faultgraph_schema.errors import ServerError

_MEGABYTE = 2**20
# For the server's own logs, its indexes' pages, and whoever else is writing.
_RESERVE = 8 * _MEGABYTE
# A node, a relationship or a property: in the store, and before and after in the log.
BYTES_PER_CHANGE = 250
_COPIES_OF_A_VALUE = 4


def require_disk_space(data_folder: Path, written: int = 0) -> None:
    # What is in the transaction logs may be yet to reach the store's own files.
    needed = _RESERVE + _size(data_folder / "transactions") + written
    free = shutil.disk_usage(data_folder).free
    if free < needed:
        raise ServerError(
            f"The disk that holds {data_folder} is full: {free / _MEGABYTE:,.1f} MB is free, and "
            f"this may need {needed / _MEGABYTE:,.0f} MB. Free some space and repeat the command. "
            "What was stored before is whole."
        )


def bytes_written(counters: neo4j.SummaryCounters, parameters: dict[str, Any]) -> int:
    """A generous estimate of what one statement adds to the disk."""
    changes = sum(count for name, count in vars(counters).items() if name[0] != "_")
    return changes and changes * BYTES_PER_CHANGE + _COPIES_OF_A_VALUE * _bulk(parameters)


def _bulk(value: Any) -> int:
    """The size of a parameter, with a list's first item standing for the rest."""
    if isinstance(value, dict):
        return sum(map(_bulk, value.values()))
    if isinstance(value, list | tuple):
        return len(value) and len(value) * _bulk(value[0])
    return len(value) if isinstance(value, str | bytes) else getattr(value, "nbytes", 8)


def _size(folder: Path) -> int:
    total = 0
    for file in folder.glob("*/*"):
        with suppress(FileNotFoundError):  # the server prunes its logs
            total += file.stat().st_size
    return total
