"""One run of a log, read against its serial's design and judged, ready to be filed."""

import datetime
import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultgraph.wiring.intake.filing import Arrival
from faultgraph.wiring.intake.outcomes import Intake
from faultgraph.wiring.intake.receipts import Log, LogFiles
from faultgraph.wiring.intake.unread import LookAlikeError
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import receipts, runs
from faultgraph_cypher.wiring.aircraft import Revision
from faultgraph_cypher.wiring.receipts import Receipt
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.cells.columns import AIRCRAFT
from faultgraph_ingestion.wiring.designs.hookup import read_hook_up
from faultgraph_ingestion.wiring.logs.facts import calibration_due, other_aircraft
from faultgraph_ingestion.wiring.logs.log_header import read_header
from faultgraph_ingestion.wiring.logs.runs import LoggedRun, read_program
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_rules.wiring.design.builds import as_tested
from faultgraph_rules.wiring.outcomes import as_no_evidence, is_out_of_calibration
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.wiring.tables import INSULATION, Results, Topology

_REVISION_NUMBER = re.compile(r"(?:rev(?:ision)?|r)?[ .]*(\d{1,6})", re.IGNORECASE)
# No two airframes read this many different values just alike.
_VALUES_OF_ONE_TEST = 30


def receipt_of(intake: Intake, files: LogFiles, logged: LoggedRun, serial: str | None) -> Receipt:
    """All but its readings' digest, which needs its rows read."""
    header = logged.header
    receipt = files.receipt(serial, logged.name, *_when(intake, logged), header.details)
    return replace(receipt, fingerprint=logged.fingerprint if intake.unattended else None)


def _when(intake: Intake, logged: LoggedRun) -> tuple[datetime.date | None, datetime.time | None]:
    options, header = intake.options, logged.header
    day = options.date or header.date or (intake.signature.at.date() if options.time else None)
    # The log's time of day belongs to the log's day.
    its_time = header.time if header.date in (None, day) else None
    return day, (options.time or its_time) if day else None


def read_arrival(
    store: WiringStore,
    intake: Intake,
    files: LogFiles,
    logged: LoggedRun,
    reading: ReadOptions,
    retest_of: Run | None,
    retested: pd.DataFrame | None,
) -> tuple[Arrival, ReadReport, list[str]]:
    """With how it was read, and what the user should hear of it."""
    options, header = intake.options, logged.header
    serial = retest_of.serial if retest_of else header.serial
    log = Log(
        receipt_of(intake, files, logged, header.serial or serial),
        (),
        files.begins_with,
        deliberate=bool(options.name or options.retest_of),
        unattended=intake.unattended,
    )

    def look_up(tx: Transaction) -> tuple[Revision, Topology, Run | None, list[str]]:
        related = retest_of or _taken_before(tx, intake, log)
        revision, remarks = _revision_for(tx, intake, logged, serial, related, retest_of)
        if serial and not related:
            alike = runs.serials_like(tx, intake.aircraft.name, serial)
            if alike and serial not in alike and not options.serial:
                raise LookAlikeError(logged.name, serial, alike)
            remarks += [
                f"Serial {other} is stored too, as another airframe than {serial}. If they are "
                "one, move the runs of one to the other."
                for other in alike
                if other != serial
            ]
        return revision, aircraft_store.read_topology(tx, revision.key), related, remarks

    revision, topology, related, remarks = store.database.read(look_up)
    hook_up = related.hook_up if related else None
    if options.hook_up:
        hook_up = read_hook_up(Path(options.hook_up), topology, reading).to_json()
    topology = as_tested(topology, serial, hook_up)
    # A log of failures only has read its program, or no more than the run that it retests.
    program = (
        read_program(Path(options.program), topology, reading) if options.program else retested
    )
    as_logged, report = logged.read(topology, program)

    day, time = _when(intake, logged)
    readings, judged = (
        _at_volts(rows, options.volts) for rows in (as_logged.readings, as_logged.judged)
    )
    tester = options.tester or as_logged.tester
    results = replace(
        as_logged, readings=readings, serial=serial, date=day, time=time, tester=tester
    )
    remarks += _overruled(replace(as_logged, serial=read_header(header.details).serial), results)

    if other := other_aircraft(results.facts, intake.aircraft.name, serial, reading):
        raise ConflictError(
            f"{logged.name} says that it is of the aircraft '{other}', not {intake.aircraft.name}",
            Remedy("If they are the same, say so once", "column", f'"{AIRCRAFT}={other}"'),
        )
    last_day = None
    if due := calibration_due(results.facts, reading):
        name, last_day = due
        if is_out_of_calibration(last_day, day or intake.signature.at.date()):
            judged = as_no_evidence(judged)
            remarks.append(
                f"No reading of {logged.name} counts as passed, since its tester isn't shown to be "
                f"in calibration: the log says '{name}: {results.facts[name]}'."
            )

    placed = intake.signature.at if options.retest_of else None
    if intake.unattended and not (day or results.unreadable_time):
        placed = min(files.written.astimezone(intake.signature.at.tzinfo), intake.signature.at)
    arrival = Arrival(
        revision,
        results,
        judged,
        intake.signature,
        replace(
            log,
            receipt=replace(log.receipt, digest=results.digest()),
            serial_in_question=_may_be_of_another_serial(intake, logged, results.readings),
        ),
        files.names,
        hook_up,
        retest_of,
        options.replace,
        (options.reason or "").strip() or None,
        placed,
        last_day,
    )
    return arrival, report, remarks


def _at_volts(readings: pd.DataFrame, volts: float | None) -> pd.DataFrame:
    """With that voltage on each reading of insulation that doesn't state its own."""
    if not volts:
        return readings
    unsaid = (readings["kind"] == INSULATION) & readings["volts"].isna()
    return readings.assign(volts=readings["volts"].mask(unsaid, volts))


def _may_be_of_another_serial(intake: Intake, logged: LoggedRun, readings: pd.DataFrame) -> bool:
    """Whether something marks it as one test, to which the user may have given a second serial."""
    header = read_header(logged.header.details)
    is_marked = header.time or readings["ohms"].nunique() >= _VALUES_OF_ONE_TEST
    return bool(header.serial or (is_marked and intake.options.serial))


def _taken_before(tx: Transaction, intake: Intake, log: Log) -> Run | None:
    """The run that this log gave before, which has its revision and its hook-up."""
    receipt = log.receipt
    log = replace(log, earlier=receipts.earlier_receipts(tx, intake.aircraft.name, receipt))
    test = log.same_test()
    if test and test.run and (log.surely_is(test.receipt) or test.receipt.sha256 is None):
        return runs.get_run(tx, test.run)
    key = runs.run_key(intake.aircraft.name, receipt.serial, receipt.run)
    return None if intake.unattended else runs.get_run(tx, key)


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
    logged: LoggedRun,
    serial: str | None,
    related: Run | None,
    retest_of: Run | None,
) -> tuple[Revision, list[str]]:
    """The user's word, then that of a run that this retests or is, then the log's header."""
    aircraft, asked, in_header = intake.aircraft, intake.options.revision, logged.header.revision
    if retest_of and asked not in (None, retest_of.revision):
        raise ConflictError(
            f"A retest of {retest_of} is read against its revision, {retest_of.revision}."
        )
    if number := asked or (related and related.revision):
        return aircraft.revision(number), []
    if not in_header:
        return aircraft_store.revision_of_serial(tx, aircraft, serial), []

    latest = aircraft.revision()
    numbered = _REVISION_NUMBER.fullmatch(in_header.strip())
    if numbered and 1 <= int(numbered[1]) <= latest.number:
        return aircraft.revision(int(numbered[1])), []
    if number := aircraft.remembered["revisions"].get(in_header):
        return aircraft.revision(number), []
    unknown = f"{logged.name} is of revision '{in_header}', which {aircraft.name} doesn't have"
    # With nobody to read a remark, a design that isn't loaded yet mustn't give a verdict.
    if intake.unattended and (numbered or latest.number > 1):
        raise ConflictError(unknown, Remedy("Load it, or say once which it is", "revision"))
    revision = aircraft_store.revision_of_serial(tx, aircraft, serial)
    return revision, [f"{unknown}. It is read against revision {revision.number}."]
