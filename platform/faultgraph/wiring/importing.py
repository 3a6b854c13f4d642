"""Test runs, from testers' logs into the graph."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from faultgraph.batches import attempt_each
from faultgraph.wiring import head_start
from faultgraph.wiring.catalogue import find_run
from faultgraph.wiring.designs import Paths, Rows, as_paths, filled, read_options
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import arrivals, runs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.arrivals import STORED, Arrival
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.logs.log_header import read_header
from faultgraph_ingestion.wiring.logs.runs import LoggedRun, find_runs, run_files, run_name
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature, sign
from faultgraph_schema.wiring.tables import Results, Topology

_REVISION_NUMBER = re.compile(r"(?:rev(?:ision)?|r)?[ .]*(\d{1,6})", re.IGNORECASE)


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
    # Our column to their header, which is remembered for the aircraft; and to its unit.
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    time: datetime.time | None = None
    # What the logs don't list has passed.
    failures_only: bool = False
    hidden_rows: Rows = None
    struck_rows: Rows = None
    by: str | None = None
    # Why the replaced run was wrong. Without it, that run's real faults stay on the record.
    reason: str | None = None


@dataclass(frozen=True, eq=False)
class Added:
    """What became, or in a dry run would become, of one run. With an `error`, it isn't stored."""

    name: str
    run: Run | None = None
    # "new", "stored already" or "replaces".
    outcome: str | None = None
    report: ReadReport | None = None
    # How many readings of each kind passed, failed or were inconclusive.
    counts: pd.DataFrame | None = None
    error: FaultgraphError | None = None
    serial: str | None = None
    date: datetime.date | None = None
    time: datetime.time | None = None
    revision: int | None = None
    remarks: Sequence[str] = ()

    @property
    def new(self) -> bool:
        return self.run is not None and self.outcome != STORED


@dataclass(frozen=True, eq=False)
class Intake:
    """How logs are being taken in. Undated ones that come together have no order."""

    aircraft: str
    options: RunOptions
    signature: Signature
    dry_run: bool = False
    to_diagnose: bool = False
    # Unattended: when the file was written, and the runs that it gave before it grew.
    written: datetime.datetime | None = None
    gave: Mapping[tuple[str | None, str], str] = field(default_factory=dict)


def add(
    store: WiringStore,
    aircraft: str,
    paths: Paths,
    options: RunOptions | None = None,
    *,
    to_diagnose: bool = False,
) -> list[Run]:
    """Store test runs. If any file is bad, the others are stored and its error is raised."""
    outcomes = list(add_each(store, aircraft, paths, options, to_diagnose=to_diagnose))
    for outcome in outcomes:
        if outcome.error:
            raise outcome.error
    return list(dict.fromkeys(outcome.run for outcome in outcomes if outcome.run))


def add_each(
    store: WiringStore,
    aircraft: str,
    paths: Paths,
    options: RunOptions | None = None,
    *,
    dry_run: bool = False,
    to_diagnose: bool = False,
) -> Iterator[Added]:
    """Store the runs in these files and folders one by one, going on past a bad one."""
    options = options or RunOptions()
    store.find_revision(aircraft, options.revision)
    intake = Intake(aircraft, options, sign(options.by), dry_run, to_diagnose)
    files = list({f.resolve(): f for path in as_paths(paths) for f in run_files(path)}.values())
    logs = [files] if options.name else [[file] for file in files]
    clashes = {} if options.name else _namesakes(store, intake, files)

    def add_one(log: list[Path]) -> list[Added]:
        if clash := clashes.get(log[0]):
            raise clash
        return add_log(store, intake, log)

    for log, outcome in attempt_each(logs, add_one, store.progress, "Reading runs"):
        if isinstance(outcome, FaultgraphError):
            yield Added(options.name or run_name(log[0]), error=outcome)
        else:
            yield from outcome


def add_log(store: WiringStore, intake: Intake, files: Sequence[Path]) -> list[Added]:
    """Store the run that these files make together, or each run that one file holds."""
    earlier: dict[tuple[str | None, str], tuple[Added, Results]] = {}
    logged_runs = _find_runs(store, intake, files)
    return [
        Added(logged.name, error=outcome, serial=logged.header.serial)
        if isinstance(outcome, FaultgraphError)
        else outcome
        for logged, outcome in attempt_each(logged_runs, partial(_add_run, store, intake, earlier))
    ]


def _find_runs(store: WiringStore, intake: Intake, files: Sequence[Path]) -> list[LoggedRun]:
    given = intake.options
    reading = ReadOptions(
        given.columns,
        filled(given.units),
        given.failures_only,
        given.hidden_rows,
        given.struck_rows,
    )
    reading = read_options(store, intake.aircraft, reading)
    return find_runs(files, reading, name=given.name, serial=(given.serial or "").strip() or None)


def _namesakes(store: WiringStore, intake: Intake, files: list[Path]) -> dict[Path, ConflictError]:
    """The files that would be one run. None of them is stored, since their order would decide."""
    by_name, by_run = defaultdict(list), defaultdict(list)
    for file in files:
        by_name[run_name(file)].append(file)
    alike = [file for named in by_name.values() if len(named) > 1 for file in named]
    for file, found in attempt_each(alike, lambda file: _find_runs(store, intake, [file])):
        for logged in () if isinstance(found, FaultgraphError) else found:
            by_run[logged.header.serial, logged.name].append(file)
    return {
        file: ConflictError(
            f"{file} and {next(f for f in named if f != file)} would both be the run '{name}', so "
            "neither is stored",
            Remedy("Store them one by one, each under a name of its own", "name"),
        )
        for (_, name), named in by_run.items()
        if len(named) > 1
        for file in named
    }


def _add_run(
    store: WiringStore,
    intake: Intake,
    earlier: dict[tuple[str | None, str], tuple[Added, Results]],
    logged: LoggedRun,
) -> Added:
    options, header = intake.options, logged.header
    retest_of, retested = _what_it_retests(store, intake, earlier, logged)
    serial = retest_of.serial if retest_of else header.serial
    grown = intake.gave.get((serial, logged.name))
    name = grown or logged.name
    revision, remarks = store.database.read(
        lambda tx: _revision_for(tx, intake, name, serial, retest_of, header.revision)
    )
    topology = store.topology_of(revision)
    results, report = logged.read(topology, retested)
    # The log's time of day belongs to the log's day.
    its_time = results.time if options.date in (None, results.date) or not results.date else None
    overruling = replace(
        results,
        serial=serial,
        date=options.date or results.date or (intake.signature.at.date() if options.time else None),
        time=options.time or its_time,
        tester=options.tester or results.tester,
    )
    remarks += _overruled(replace(results, serial=read_header(header.details).serial), overruling)
    results = overruling if overruling.date else replace(overruling, time=None)
    arrival = Arrival(
        revision,
        name,
        results,
        judge(results.readings, topology),
        intake.signature,
        [file.name for file in logged.files],
        retest_of,
        replace=options.replace or grown is not None,
        reason="Its log had grown." if grown else (options.reason or "").strip() or None,
        deliberate=bool(options.name or options.retest_of),
        written=intake.written,
        says_failed=header.says_failed,
        date_unread=bool(header.warnings) and not results.date,
    )

    def store_it(tx: Transaction) -> tuple[Run, str]:
        stored = arrivals.store_run(tx, arrival)
        if options.columns:
            aircraft_store.remember(tx, intake.aircraft, "columns", options.columns)
        if options.revision and header.revision:
            words = {header.revision: options.revision}
            aircraft_store.remember(tx, intake.aircraft, "revisions", words)
        return stored

    if intake.dry_run:
        outcome, run = store.database.read(lambda tx: arrivals.admit(tx, arrival, results.digest()))
    else:
        write = partial(store.database.write, store_it)
        run, outcome = head_start.beside(store, arrival, write) if intake.to_diagnose else write()
    if run and outcome == STORED and run.name != name:
        remarks.append(f"{name} is the same log as {run}. If it is a new test, give its time.")
    counts = arrival.judged.groupby(["kind", "result"]).size().unstack(fill_value=0).reset_index()
    added = Added(
        logged.name,
        None if intake.dry_run else run,
        outcome,
        report,
        counts,
        serial=serial,
        date=results.date,
        time=results.time,
        revision=revision.number,
        remarks=remarks,
    )
    earlier[header.serial, logged.name] = added, results
    return added


def _what_it_retests(
    store: WiringStore,
    intake: Intake,
    earlier: Mapping[tuple[str | None, str], tuple[Added, Results]],
    logged: LoggedRun,
) -> tuple[Run | None, pd.DataFrame | None]:
    """That run, and its readings if they are needed to tell what a silent log has passed."""
    serial = logged.header.serial
    if logged.retests:
        if (serial, logged.retests) not in earlier:
            raise ConflictError(f"{logged.name} retests {logged.retests}, which isn't stored.")
        added, results = earlier[serial, logged.retests]
        return added.run, results.readings
    if intake.options.retest_of is None:
        return None, None
    try:
        run = find_run(store, intake.aircraft, intake.options.retest_of, serial)
    except NotFoundError as error:
        rule = f" A retest of serial {serial} needs a run of that serial." if serial else ""
        raise NotFoundError(f"{error.message.rstrip('.')}.{rule}", *error.remedies) from error
    return run, store.database.read(lambda tx: runs.read_readings(tx, run))


def _overruled(logged: Results, stored: Results) -> list[str]:
    return [
        f"The log's {fact} is {theirs}; it is stored as {ours}, as given."
        for fact in ("serial", "date", "time", "tester")
        for theirs, ours in [(getattr(logged, fact), getattr(stored, fact))]
        if theirs and ours and theirs != ours
    ]


def _revision_for(
    tx: Transaction,
    intake: Intake,
    name: str,
    serial: str | None,
    retest_of: Run | None,
    in_header: str | None,
) -> tuple[Revision, list[str]]:
    """The user's word, then that of a run that this retests or is, then the log's header."""
    aircraft, asked = intake.aircraft, intake.options.revision
    if retest_of and asked not in (None, retest_of.revision):
        raise ConflictError(
            f"A retest of {retest_of} is read against its revision, {retest_of.revision}."
        )
    same_name = None if intake.written else runs.get_run(tx, runs.run_key(aircraft, serial, name))
    related = retest_of or same_name
    if number := asked or (related and related.revision):
        return aircraft_store.find_revision(tx, aircraft, number), []
    if not in_header:
        return aircraft_store.revision_of_serial(tx, aircraft, serial), []

    latest = aircraft_store.find_revision(tx, aircraft)
    numbered = _REVISION_NUMBER.fullmatch(in_header.strip())
    if numbered and 1 <= int(numbered[1]) <= latest.number:
        return aircraft_store.find_revision(tx, aircraft, int(numbered[1])), []
    if number := aircraft_store.remembered(tx, aircraft, "revisions").get(in_header):
        return aircraft_store.find_revision(tx, aircraft, number), []
    unknown = f"{name} is of revision '{in_header}', which {aircraft} doesn't have"
    # With nobody to read a remark, a design that isn't loaded yet mustn't give a verdict.
    if intake.written and (numbered or latest.number > 1):
        raise ConflictError(unknown, Remedy("Load it, or say once which it is", "revision"))
    revision = aircraft_store.revision_of_serial(tx, aircraft, serial)
    return revision, [f"{unknown}. It is read against revision {revision.number}."]


def store_simulated(
    store: WiringStore,
    aircraft: str,
    topology: Topology,
    named: Mapping[str, Results],
    retest_of: Run | None = None,
) -> list[Run]:
    judged = {name: judge(results.readings, topology) for name, results in named.items()}
    signature = sign("simulator")

    def write(tx: Transaction) -> list[Run]:
        revision, _ = aircraft_store.store_topology(tx, aircraft, topology)
        arrive = partial(Arrival, signature=signature, retest_of=retest_of, deliberate=True)
        return [
            arrivals.store_run(tx, arrive(revision, name, results, judged[name]))[0]
            for name, results in named.items()
        ]

    return store.database.write(write)
