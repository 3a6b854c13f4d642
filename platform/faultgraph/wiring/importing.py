"""Test runs, from testers' logs into the graph."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from faultgraph.wiring.catalogue import find_run
from faultgraph.wiring.designs import Paths, as_paths, read_options
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.logs.results import read_header, read_results, run_files, run_name
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_schema.errors import ConflictError, FaultgraphError, InputError, NotFoundError
from faultgraph_schema.wiring.tables import Results, Topology
from faultgraph_schema.wiring.verdicts import judge


@dataclass(frozen=True)
class RunOptions:
    """What to record of the runs, beyond what their files say. These overrule a log's header."""

    # With a name, all the files make one run. Otherwise each is a run, named after itself.
    name: str | None = None
    serial: str | None = None
    date: datetime.date | None = None
    tester: str | None = None
    # Remembered for the serial.
    revision: int | None = None
    retest_of: str | None = None
    replace: bool = False
    # Our column to their header, and our column to its unit. Remembered for the aircraft.
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Added:
    """What became of one run's files. With an `error`, nothing of them was stored."""

    name: str
    run: Run | None = None
    new: bool = False
    report: ReadReport | None = None
    # How many readings of each kind passed, failed or were inconclusive.
    counts: pd.DataFrame | None = None
    error: FaultgraphError | None = None


def add(
    store: WiringStore, aircraft: str, paths: Paths, options: RunOptions | None = None
) -> list[Run]:
    """Store test runs. If any file is bad, the others are stored and its error is raised."""
    outcomes = list(add_each(store, aircraft, paths, options))
    for outcome in outcomes:
        if outcome.error:
            raise outcome.error
    return [outcome.run for outcome in outcomes if outcome.run]


def add_each(
    store: WiringStore,
    aircraft: str,
    paths: Paths,
    options: RunOptions | None = None,
    *,
    dry_run: bool = False,
) -> Iterator[Added]:
    """Store the runs in these files and folders one by one, going on past a bad one."""
    options = options or RunOptions()
    store.find_revision(aircraft, options.revision)
    files = [file for path in as_paths(paths) for file in run_files(path)]
    named = [(options.name, files)] if options.name else [(run_name(f), [f]) for f in files]
    for done, (name, parts) in enumerate(named, 1):
        try:
            yield _add_run(store, aircraft, name, parts, options, dry_run)
        except (InputError, ConflictError, NotFoundError) as error:
            yield Added(name, error=error)
        if len(named) > 1:
            store.progress("Reading runs", done / len(named))


def _add_run(
    store: WiringStore,
    aircraft: str,
    name: str,
    files: list[Path],
    options: RunOptions,
    dry_run: bool,
) -> Added:
    reading = read_options(store, aircraft, options.columns, options.units)
    logged = (read_header(file, reading).serial for file in files)
    serial = options.serial or next(filter(None, logged), None)
    first = _first_run(store, aircraft, options, serial)
    serial = first.serial if first else serial
    revision = store.database.read(
        lambda tx: _revision_for(tx, aircraft, name, serial, first, options.revision)
    )
    topology = store.topology_of(revision)
    results, report = read_results(files, topology, reading)
    results = replace(
        results,
        serial=serial,
        date=options.date or results.date,
        tester=options.tester or results.tester,
    )
    if first and results.date and results.date < first.date:
        raise ConflictError(
            f"{name} is dated {results.date}, before the run that it retests ({first.date}). "
            "Give the right day with --date."
        )
    judged = judge(results.readings, topology)
    counts = judged.groupby(["kind", "result"]).size().unstack(fill_value=0).reset_index()
    if dry_run:
        return Added(name, report=report, counts=counts)

    def write(tx: Transaction) -> tuple[Run, bool]:
        stored = runs.store_run(
            tx,
            revision,
            name,
            results,
            judged,
            files=[file.name for file in files],
            retest_of=first,
            replace=options.replace,
        )
        if options.columns or options.units:
            aircraft_store.remember_options(tx, aircraft, reading.columns, reading.units)
        return stored

    return Added(name, *store.database.write(write), report, counts)


def _first_run(
    store: WiringStore, aircraft: str, options: RunOptions, serial: str | None
) -> Run | None:
    if options.retest_of is None:
        return None
    try:
        return find_run(store, aircraft, options.retest_of, serial)
    except NotFoundError as error:
        rule = f" A retest of serial {serial} needs a run of that serial." if serial else ""
        raise NotFoundError(f"{error}{rule}") from error


def store_simulated(
    store: WiringStore,
    aircraft: str,
    topology: Topology,
    named: Mapping[str, Results],
    retest_of: Run | None = None,
) -> list[Run]:
    judged = {name: judge(results.readings, topology) for name, results in named.items()}

    def write(tx: Transaction) -> list[Run]:
        revision, _ = aircraft_store.store_topology(tx, aircraft, topology)
        return [
            runs.store_run(tx, revision, name, results, judged[name], retest_of=retest_of)[0]
            for name, results in named.items()
        ]

    return store.database.write(write)


def _revision_for(
    tx: Transaction,
    aircraft: str,
    name: str,
    serial: str | None,
    first: Run | None,
    asked: int | None,
) -> Revision:
    if first and asked not in (None, first.revision):
        raise ConflictError(f"A retest of {first} is read against its revision, {first.revision}.")
    related = first or runs.get_run(tx, runs.run_key(aircraft, serial, name))
    number = asked or (related.revision if related else None)
    if number is None:
        return aircraft_store.revision_of_serial(tx, aircraft, serial)
    return aircraft_store.find_revision(tx, aircraft, number)
