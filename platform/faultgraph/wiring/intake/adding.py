"""Storing the runs of files and folders."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultgraph.store import REFUSALS, attempt_each
from faultgraph.wiring.catalogue import find_run
from faultgraph.wiring.design.loading import Paths, as_paths, filled, read_options
from faultgraph.wiring.intake import unread
from faultgraph.wiring.intake.filing import Arrival, Decided, decide, file_run
from faultgraph.wiring.intake.outcomes import Added, Intake
from faultgraph.wiring.intake.reading import read_arrival, receipt_of
from faultgraph.wiring.intake.receipts import Filing, Log, LogFiles
from faultgraph.wiring.run_options import RunOptions
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import receipts, runs
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.receipts import Receipt
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.logs.runs import LoggedRun, find_runs, run_files, run_name
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.design.builds import as_tested
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import sign
from faultgraph_schema.times import time_text
from faultgraph_schema.wiring.tables import Results, Topology
from faultgraph_schema.wording import readable

# What became of a file's runs so far, with their readings, by their serials and names in it.
_Earlier = dict[tuple[str | None, str], tuple[Added, pd.DataFrame | None]]


def add(
    store: WiringStore, aircraft: str, paths: Paths, options: RunOptions | None = None
) -> list[Run]:
    """Store test runs. If any file is bad, the others are stored and its error is raised."""
    outcomes = list(add_each(store, aircraft, paths, options))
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
) -> Iterator[Added]:
    """Store the runs in these files and folders one by one, going on past a bad one."""
    options, given = options or RunOptions(), as_paths(paths)
    found = store.find_aircraft(aircraft)
    found.revision(options.revision)
    files = list({f.resolve(): f for path in given for f in run_files(path)}.values())
    logs = [files] if options.name else [[file] for file in files]
    batch = len(logs) > 1 or any(path.is_dir() for path in given)
    intake = Intake(found, options, sign(options.by), dry_run, batch)
    clashes = {} if options.name else _namesakes(intake, files)

    def add_one(log: list[Path]) -> list[Added]:
        return add_log(store, intake, log, clashes.get(log[0]))

    for log, outcome in attempt_each(logs, add_one, store.progress, "Reading runs"):
        if isinstance(outcome, FaultgraphError):
            yield Added(options.name or readable(run_name(log[0])), error=outcome)
        else:
            yield from outcome


def add_log(
    store: WiringStore, intake: Intake, paths: Sequence[Path], clash: ConflictError | None = None
) -> list[Added]:
    """Store the run that these files make together, or each run that one file holds."""
    reading = _read_options(intake)
    try:
        logged_runs = _find_runs(intake, paths, reading)
    except REFUSALS as error:
        given = (intake.options.serial or "").strip()
        tests = getattr(error, "headers", ()) or [(given, None, None)]
        if (given or tests[0][0]) and all(path.is_file() for path in paths):
            files, name = LogFiles(paths), _name(intake, paths)
            named = [(files.receipt(serial, name, *when), error) for serial, *when in tests]
            unread.note(store, intake, files, [], named)
        raise
    files, earlier = LogFiles(paths), _Earlier()
    came = [receipt_of(intake, files, logged, logged.header.serial) for logged in logged_runs]
    known = _known(store, intake, came)

    def add_run(place: int) -> Added:
        logged = logged_runs[place]
        if clash:
            raise clash
        if run := known.get(place):
            done = Added(logged.name, run, Filing.STORED, serial=run.serial), None
        else:
            done = _add_run(store, intake, files, logged, reading, earlier)
        earlier[logged.header.serial, logged.name] = done
        return done[0]

    added = [
        Added(came[place].run, error=outcome, serial=came[place].serial)
        if isinstance(outcome, FaultgraphError)
        else outcome
        for place, outcome in attempt_each(range(len(came)), add_run)
    ]
    outcomes = list(zip(came, added, strict=True))
    stored = [receipt for receipt, one in outcomes if not one.error]
    refused = [(receipt, one.error) for receipt, one in outcomes if one.error]
    unread.note(store, intake, files, stored, refused)
    return added


def _read_options(intake: Intake) -> ReadOptions:
    given = intake.options
    reading = ReadOptions(
        given.columns,
        filled(given.units),
        given.failures_only,
        given.hidden_rows,
        given.struck_rows,
    )
    return read_options(intake.aircraft, reading)


def _name(intake: Intake, paths: Sequence[Path]) -> str:
    return readable(intake.options.name or run_name(paths[0]))


def _find_runs(intake: Intake, paths: Sequence[Path], reading: ReadOptions) -> list[LoggedRun]:
    serial = (intake.options.serial or "").strip() or None
    return find_runs(paths, reading, name=_name(intake, paths), serial=serial)


def _known(store: WiringStore, intake: Intake, came: Sequence[Receipt]) -> dict[int, Run]:
    """In a log that gains a run at a time, the rows of the earlier ones aren't read again."""

    def read(tx: Transaction) -> dict[int, Run]:
        keys = receipts.known_runs(tx, intake.aircraft.name, came)
        by_key = {run.key: run for run in runs.get_runs(tx, list(keys.values()))}
        return {place: by_key[key] for place, key in keys.items()}

    return store.database.read(read) if intake.unattended else {}


def _namesakes(intake: Intake, files: list[Path]) -> dict[Path, ConflictError]:
    """The files that would be one run. None of them is stored, since their order would decide."""
    by_name, by_run = defaultdict(list), defaultdict(list)
    for file in files:
        by_name[run_name(file)].append(file)
    alike = [file for named in by_name.values() if len(named) > 1 for file in named]
    for file, found in attempt_each(
        alike, lambda file: _find_runs(intake, [file], _read_options(intake))
    ):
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
    files: LogFiles,
    logged: LoggedRun,
    reading: ReadOptions,
    earlier: _Earlier,
) -> tuple[Added, pd.DataFrame]:
    options, header = intake.options, logged.header
    runs.refuse_too_long(header.serial, logged.name)
    retested = _what_it_retests(store, intake, earlier, logged)
    arrival, report, remarks = read_arrival(store, intake, files, logged, reading, *retested)

    def write(tx: Transaction) -> Decided:
        decided = file_run(tx, arrival)
        if options.columns:
            aircraft_store.remember(tx, intake.aircraft.name, "columns", options.columns)
        if options.revision and header.revision:
            words = {header.revision: options.revision}
            aircraft_store.remember(tx, intake.aircraft.name, "revisions", words)
        return decided

    if intake.dry_run:
        decided = store.database.read(lambda tx: decide(tx, arrival))
    else:
        decided = store.database.write(write)
    results, judged = arrival.results, arrival.judged
    added = Added(
        logged.name,
        None if intake.dry_run else decided.run,
        decided.filing,
        report,
        judged.groupby(["kind", "result"]).size().unstack(fill_value=0).reset_index(),
        serial=results.serial,
        date=results.date,
        time=results.time,
        revision=arrival.revision.number,
        remarks=[*remarks, *_remarks(intake, arrival, decided), *decided.lapses],
    )
    return added, judged


def _remarks(intake: Intake, arrival: Arrival, decided: Decided) -> Iterator[str]:
    name, run, results = arrival.receipt.run, decided.run, arrival.results
    if decided.filing == Filing.SET_ASIDE:
        fate = f"was replaced in {run}" if run else "was removed"
        yield f"{name} {fate}, so it isn't stored again. To bring it back, say to replace."
    elif run and decided.filing != Filing.NEW and (run.name, run.serial) != (name, results.serial):
        yield f"{name} is the same log as {run}. If it is a new test, give its time."
    if results.date and results.date > intake.signature.at.date() + datetime.timedelta(days=1):
        when = time_text(results.date, results.time)
        yield f"{name} is dated {when}, in the future. Its passes will follow no repair."
    if intake.options.program and not results.failures_only:
        yield f"{name} isn't a log of failures only, so the program has no say in it."


def _what_it_retests(
    store: WiringStore, intake: Intake, earlier: _Earlier, logged: LoggedRun
) -> tuple[Run | None, pd.DataFrame | None]:
    """That run, and its readings, which tell what a log of failures only has passed."""
    serial, run, readings = logged.header.serial, None, None
    if logged.retests:
        if (serial, logged.retests) not in earlier:
            raise ConflictError(f"{logged.name} retests {logged.retests}, which isn't stored.")
        added, readings = earlier[serial, logged.retests]
        run = added.run
    elif intake.options.retest_of:
        try:
            run = find_run(store, intake.aircraft.name, intake.options.retest_of, serial)
        except NotFoundError as error:
            rule = f" A retest of serial {serial} needs a run of that serial." if serial else ""
            raise NotFoundError(f"{error.message.rstrip('.')}.{rule}", *error.remedies) from error
    if run and readings is None:
        readings = store.database.read(lambda tx: read_judged(tx, run.key, run.readings))
    return run, readings


def store_simulated(
    store: WiringStore,
    aircraft: str,
    topology: Topology,
    named: Mapping[str, Results],
    retest_of: Run | None = None,
) -> list[Run]:
    signature = sign("simulator")

    def write(tx: Transaction) -> list[Run]:
        revision, _ = aircraft_store.store_topology(tx, aircraft, topology)
        stored = []
        for name, results in named.items():
            when = time_text(results.date, results.time) if results.date else None
            receipt = Receipt(results.serial, name, when, "{}", signature.at, 0, "")
            log = Log(replace(receipt, digest=results.digest()), (), lambda _: False, True)
            judged = judge(results.readings, as_tested(topology, results.serial, None))
            arrival = Arrival(revision, results, judged, signature, log, retest_of=retest_of)
            stored.append(file_run(tx, replace(arrival, replace=True)).run)
        return [run for run in stored if run]

    return store.database.write(write)
