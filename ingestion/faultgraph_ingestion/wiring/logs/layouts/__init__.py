"""One small reader for each way in which testers lay out a log.

A reader takes a `LogSource`, and returns its runs, or none if the file isn't in its layout. To read
another tester, write such a file and list it here.
"""

from pathlib import Path

from faultgraph_ingestion.wiring.logs.layouts import (
    column_per_wire,
    error_list,
    row_per_reading,
    row_per_unit,
    two_line,
)
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged, LogSource
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.errors import InputError, UnreadableError

_TABLES = (
    row_per_reading.read,
    row_per_unit.read,
    column_per_wire.read,
    row_per_reading.read_by_steps,
)
_TEXTS = (two_line.read, error_list.read)


def read_log(path: Path, options: ReadOptions, *, is_program: bool = False) -> list[Logged]:
    """A file's runs, in the order in which it lists them."""
    source = LogSource(path, options, is_program)
    refusals: list[InputError] = []
    for read in _TABLES:
        try:
            if runs := read(source):
                return runs
        except UnreadableError:
            raise
        except InputError as refusal:
            refusals.append(refusal)
    for read in _TEXTS:
        if runs := read(source):
            return runs
    raise refusals[0] if refusals else row_per_reading.what_is_missing(source)
