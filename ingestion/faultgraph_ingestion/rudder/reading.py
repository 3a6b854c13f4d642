"""From a source and what the user says of it to runs."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.rudder.recordings import RigFile, read_runs
from faultgraph_ingestion.rudder.sources import IN_MEMORY, Source, one_table, open_tables, stem
from faultgraph_ingestion.tables import Table
from faultgraph_schema.errors import InputError
from faultgraph_schema.rudder.recording import Recording, RecordingOptions, date_of
from faultgraph_schema.rudder.rig import MAX_RUN_MOMENTS, RigDescription, Signals
from faultgraph_schema.wording import readable

# The stored column that says which file a cycle came from.
CYCLE_FILE = "cycle_file"


def read_rig_file(
    path: Path, description: RigDescription, signals: Signals | None, name: str | None = None
) -> RigFile:
    return read_source(Source([path], stem(path)), description, signals, RecordingOptions(name))


def read_source(
    source: Source, description: RigDescription, signals: Signals | None, options: RecordingOptions
) -> RigFile:
    """`signals` is None for a rig's first file."""
    wanted = [c for columns in (signals or description.subsystems).values() for c in columns]
    expected = [*description.bookkeeping, *description.conditions, *wanted]
    if description.cycle_per_file:
        description = description.model_copy(update={"cycle": CYCLE_FILE})
    label = source.folder if options.label_from_folder else options.label
    given = {description.label: label, description.unit: options.unit}
    read: list[RigFile] = []
    for file, tables in _opened(source, description, expected, options):
        for part, table in tables.items():
            below = f"/{part}" if len(tables) > 1 else ""
            if description.cycle_per_file:
                given[CYCLE_FILE], below = file + below, ""
            table = _filled(table, {name: it for name, it in given.items() if name and it})
            name = options.name and options.name + below
            found = read_runs(table, description, signals, name, source.name + below)
            read.append(
                replace(found, recordings=[replace(r, file=file) for r in found.recordings])
            )
            signals = found.signals

    pieces: dict[str, list[Recording]] = {}
    for piece in (run for it in read for run in it.recordings):
        pieces.setdefault(piece.name, []).append(piece)
    runs = [_joined(parts, source) for parts in pieces.values()]
    date = None if options.date is None else date_of(options.date)
    runs = [replace(run, unit=options.unit or run.unit, date=date or run.date) for run in runs]
    skipped = {row: why for it in read for row, why in it.skipped.items()}
    remarks = list(dict.fromkeys(remark for it in read for remark in it.remarks))
    return replace(read[0], recordings=runs, skipped=skipped, remarks=remarks)


def _opened(
    source: Source, description: RigDescription, expected: list[str], options: RecordingOptions
) -> Iterator[tuple[str, dict[str, Table]]]:
    """Each file's name, and its tables by their names."""
    if options.side_by_side:
        if description.cycle_per_file:
            raise InputError("can't be read side by side: each file is a cycle", file=str(source))
        table = one_table(source, expected, options.columns, description.time)
        yield Path(str(source)).name, {"": table}
        return
    for recorded in source.files:
        file = readable(recorded.name) if isinstance(recorded, Path) else IN_MEMORY
        yield file, open_tables(recorded, expected, options.columns)


def _filled(table: Table, given: dict[str, str]) -> Table:
    """What the user gave fills a column's blanks, and never overrules the file."""
    columns = {}
    for name, value in given.items():
        if column := table.find(name):
            differs = ~table.text(column).isin(["", value])
            table.refuse(
                differs, column, f"{{}} contradicts '{value}', which was given for the file"
            )
        columns[column or name] = pd.Series(value, table.cells.index, "str")
    if not columns:
        return table
    cells = table.cells.drop(columns=list(columns), errors="ignore")
    return replace(table, cells=pd.concat([cells, pd.DataFrame(columns)], axis=1))


def _joined(parts: list[Recording], source: Source) -> Recording:
    if len(parts) == 1:
        return parts[0]
    if sum(map(len, parts)) > MAX_RUN_MOMENTS:
        problem = f"has more than the limit of {MAX_RUN_MOMENTS:,} moments in one run"
        raise InputError(problem, file=str(source))
    if len({part.unit for part in parts}) > 1:
        raise InputError(f"has several units in the run '{parts[0].name}'", file=str(source))
    return replace(
        parts[0],
        file=Path(str(source)).name,
        parameters=pd.concat([part.parameters for part in parts], ignore_index=True),
        conditions=pd.concat([part.conditions for part in parts], ignore_index=True),
        other=pd.concat([part.other for part in parts], ignore_index=True),
        labels=[label for part in parts for label in part.labels],
        times=[time for part in parts for time in part.times],
        rows=[rows for part in parts for rows in part.rows],
    )
