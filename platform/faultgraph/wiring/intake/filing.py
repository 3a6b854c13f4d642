"""A judged log is filed: as a new run, as one that is stored, or in a stored one's place."""

import datetime
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from faultgraph.wiring.intake.receipts import Filing, Log
from faultgraph.wiring.intake.unread import StoredElsewhereError
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.record.fault_rows import action
from faultgraph_cypher.time_zone import kept_zone, read_zone
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, receipts, runs, storing
from faultgraph_cypher.wiring.aircraft import Revision, lock_aircraft
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.receipts import Filed, Receipt
from faultgraph_cypher.wiring.runs import Run
from faultgraph_ingestion.wiring.logs.fact_table import fact_table
from faultgraph_rules.wiring.record.events import Change, ChangeKind, Withdrawal, new_id, signed
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_schema.errors import ConflictError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.tables import table
from faultgraph_schema.times import LONG_AGO, stated, time_text
from faultgraph_schema.wiring.tables import FAIL, JUDGED, Results

_ANOTHER_NAME = Remedy("Give this one another name", "name")


@dataclass(frozen=True, eq=False)
class Arrival:
    revision: Revision
    results: Results
    judged: pd.DataFrame
    signature: Signature
    # With no earlier receipts yet: those are read under the lock.
    log: Log
    files: Sequence[str] = ()
    hook_up: str | None = None
    retest_of: Run | None = None
    replace: bool = False
    reason: str | None = None
    # When a log with no date to believe counts as tested. None where nothing places it.
    placed: datetime.datetime | None = None
    calibrated_until: datetime.date | None = None

    @property
    def receipt(self) -> Receipt:
        return self.log.receipt

    @property
    def first_run(self) -> str | None:
        return (self.retest_of.retest_of or self.retest_of.key) if self.retest_of else None


@dataclass(frozen=True)
class Decided:
    filing: Filing
    run: Run | None = None
    # The receipt that it was known by.
    earlier: Receipt | None = field(default=None, compare=False)
    # That a release has lapsed through it, in words.
    lapses: Sequence[str] = ()


def decide(tx: Transaction, arrival: Arrival) -> Decided:
    """What storing it would do, and to which stored run. A conflict is raised."""
    aircraft, receipt = arrival.revision.aircraft, arrival.receipt
    log = replace(arrival.log, earlier=receipts.earlier_receipts(tx, aircraft, receipt))
    stored = runs.get_run(tx, runs.run_key(aircraft, arrival.results.serial, receipt.run))

    def run_of(filed: Filed) -> Run | None:
        return runs.get_run(tx, filed.run) if filed.run else None

    if same := log.same_log(has_failures=(arrival.judged["result"] == FAIL).any()):
        run = run_of(same)
        if run and not same.outdated:
            if log.unattended or same.receipt.run != receipt.run:
                return Decided(Filing.STORED, run)
            return _instead_of(tx, arrival, run, same.receipt)
        if not arrival.replace:
            return Decided(Filing.SET_ASIDE, run)
        stored = run or stored
    elif test := log.same_test():
        run, surely = run_of(test), log.surely_is(test.receipt)
        if run is None and surely and not arrival.replace:
            return Decided(Filing.SET_ASIDE)
        if run and run.revision == arrival.revision.number:
            before = read_judged(tx, run.key, run.readings)
            if run.digest == receipt.digest and test.receipt.sha256 is None:
                return Decided(Filing.STORED, run)
            if not arrival.replace and log.has_grown_from(test.receipt, before, arrival.judged):
                return Decided(Filing.GROWN, run, test.receipt)
        if run and surely and test.receipt.run == receipt.run and not log.unattended:
            return _instead_of(tx, arrival, run, test.receipt)
    _refuse_bad_link(tx, arrival)
    if log.serial_in_question and (twin := receipts.under_another_serial(tx, aircraft, receipt)):
        raise StoredElsewhereError(receipt, *twin)
    if stored is None or log.unattended:
        return Decided(Filing.NEW)
    return _instead_of(tx, arrival, stored, None)


def _instead_of(tx: Transaction, arrival: Arrival, stored: Run, earlier: Receipt | None) -> Decided:
    results = arrival.results
    given: dict[str, tuple[object, object]] = {
        "readings": (arrival.receipt.digest, stored.digest),
        "revision": (arrival.revision.number, stored.revision),
        "tester": (results.tester, stored.tester),
        "hook-up": (arrival.hook_up, stored.hook_up),
    }
    if earlier is None:
        # Otherwise the log says what it said, and what a person has changed since holds.
        given |= {"date": (results.date, stored.date), "time": (results.time, stored.time)}
    if earlier is None or arrival.log.deliberate:
        given["first run"] = arrival.first_run, stored.retest_of
    differences = [what for what, (new, old) in given.items() if new not in (None, old)]
    if not differences:
        return Decided(Filing.STORED, stored)
    if not arrival.replace:
        raise ConflictError(
            f"{stored.aircraft} already has a run {stored}, and this one differs in its "
            f"{' and '.join(differences)}",
            _ANOTHER_NAME,
            Remedy("Or give it another serial", "serial"),
            Remedy("Or replace the stored one", "replace"),
        )
    _refuse_bad_link(tx, arrival)
    later, confirmed = runs.retests(tx, stored), storing.has_confirmations(tx, stored)
    if (arrival.first_run and later) or ("revision" in differences and (later or confirmed)):
        raise ConflictError(
            f"The retests or confirmed causes of {stored} wouldn't fit this replacement",
            _ANOTHER_NAME,
        )
    return Decided(Filing.REPLACES, stored, earlier)


def _refuse_bad_link(tx: Transaction, arrival: Arrival) -> None:
    earlier, results, name = arrival.retest_of, arrival.results, arrival.receipt.run
    if earlier is None:
        return
    if runs.run_key(earlier.aircraft, results.serial, name) in (arrival.first_run, earlier.key):
        raise ConflictError(f"A retest can't be named '{name}' too", _ANOTHER_NAME)
    if runs.get_run(tx, earlier.key) is None:
        raise ConflictError(f"{earlier} has been moved or removed meanwhile.")
    zone = read_zone(tx)
    if (
        results.date
        and earlier.dated
        and stated(results.date, results.time, zone).before(
            stated(earlier.date, earlier.time, zone)
        )
    ):
        raise ConflictError(
            f"{name} is dated {time_text(results.date, results.time)}, before the run that "
            f"it retests ({time_text(earlier.date, earlier.time)})",
            Remedy("Give the right day", "date"),
        )


def file_run(tx: Transaction, arrival: Arrival) -> Decided:
    """Store its judged readings unless they are there."""
    revision, results, signature = arrival.revision, arrival.results, arrival.signature
    lock_aircraft(tx, revision.aircraft)
    decided = decide(tx, arrival)
    if decided.filing in (Filing.STORED, Filing.SET_ASIDE):
        return decided

    stored, zone = decided.run, kept_zone(tx)
    received = arrival.placed or signature.at
    given: dict[str, Any] = {
        "id": new_id("T"),
        "digest": arrival.receipt.digest,
        "files": list(arrival.files),
        "header": json.dumps(results.header),
        "failures_only": results.failures_only,
        "says_failed": results.says_failed,
        "calibrated_until": arrival.calibrated_until,
        "hook_up": arrival.hook_up or (stored and stored.hook_up),
        "tester": results.tester or (stored and stored.tester),
        "by": signature.by,
        "verified": signature.verified,
        "stored": signature.at,
        "received": received,
        "first_received": arrival.placed or LONG_AGO,
    }
    # A date that a person has corrected holds, for as long as the log says what it said.
    as_before = decided.earlier and decided.earlier.when in (None, arrival.receipt.when)
    if results.date and not (stored and stored.dated and as_before):
        given |= storing.dating(results.date, results.time, zone)
    labels = results.labels
    if stored is None:
        name = arrival.receipt.run
        if arrival.log.unattended:
            name = runs.free_name(tx, revision.aircraft, results.serial, name)
        undated = {"dated": False, "date": received.astimezone(zone).date()}
        given = undated | given | {"name": name, "serial": results.serial}
    else:
        given |= {"name": stored.name, "serial": stored.serial}
        labels = _take_place_of(tx, arrival, stored, decided.filing, given)

    retest_of = _link(arrival, stored, decided.filing)
    facts = fact_table(results.facts)
    run = storing.write_run(tx, revision, given, arrival.judged, labels, facts, retest_of, stored)
    receipts.store_receipt(tx, revision.aircraft, run.key, arrival.receipt)
    affected = dict.fromkeys([(stored or run).airframe, run.airframe])
    lapses = [lapse for airframe in affected for lapse in update_airframe(tx, airframe)]
    return Decided(decided.filing, run, lapses=lapses)


def _link(arrival: Arrival, stored: Run | None, filing: Filing) -> Run | None:
    """A run that was moved away from its first run stays apart from it."""
    apart = stored and arrival.retest_of and stored.serial != arrival.retest_of.serial
    return None if apart or filing == Filing.GROWN else arrival.retest_of


def _take_place_of(
    tx: Transaction, arrival: Arrival, stored: Run, filing: Filing, given: dict[str, Any]
) -> pd.DataFrame:
    """Put into `given` what the run keeps, and return the labels that it is to have."""
    signature = arrival.signature
    state = read_state(tx, stored.airframe)
    former = next(test for test in state.record.tests if test.id == stored.id)
    before = read_judged(tx, stored.key, stored.readings)
    compared = before.merge(table(JUDGED, arrival.judged), how="outer", indicator=True)
    differing = compared[compared["_merge"] != "both"]
    changed = {*differing["node"], *differing["other"].dropna()}

    redated = "date" in given and (given["date"], arrival.results.time) not in (
        (former.date, former.time),
        (former.date, None),
    )
    if not redated:
        # Storing it again doesn't make its passes any later, though new failures may be.
        for name in storing.dating(stored.date, None, datetime.UTC):
            given.pop(name, None)
        given["first_received"] = former.first_received
        given["received"] = given["received"] if changed else former.received
    same_test = filing == Filing.GROWN or not (
        changed or arrival.revision.number != stored.revision
    )
    if same_test:
        given["id"] = stored.id
    else:
        seen = [s for fault in state.faults for s in fault.failures if s.test.id == former.id]
        _keep_failures(tx, stored, seen)
        if arrival.reason and former.id not in state.record.withdrawn:
            withdrawal = Withdrawal(**signed("W", signature, arrival.reason), withdraws=former.id)
            events.store_entry(tx, stored.key, withdrawal)
        storing.carry_confirmations(tx, stored, given["id"], changed)
        given["once_real"] = None
    if changed or not same_test or arrival.hook_up not in (None, stored.hook_up):
        delete_diagnoses(tx, stored.key)

    grown = filing == Filing.GROWN
    what = "was read again, with more in its log" if grown else "was replaced"
    change = Change(
        **signed("M", signature, arrival.reason),
        kind=ChangeKind.GROWTH if grown else ChangeKind.REPLACEMENT,
        run=stored.name,
        what=what + (f", and its time of {former.when} with it" if redated else ""),
        overrides=redated and len(state.record.tests) > 1,
    )
    events.store_entry(tx, stored.key, change)
    labels = storing.file_labels(tx, stored)
    both = pd.concat([arrival.results.labels, labels[~labels["node"].isin(changed)]])
    return both.drop_duplicates("node")


def _keep_failures(tx: Transaction, run: Run, failures: Sequence[Failure]) -> None:
    faults = [
        {
            "kind": failure.finding.kind if failure.finding else "",
            "diagnosis": failure.cause,
            "where": failure.where,
            "action": action(failure),
            "evidence": failure.finding.evidence if failure.finding else "",
            "readings": failure.readings,
        }
        for failure in failures
    ]
    rows = [row for s in failures for reading in s.readings for row in s.test.doubts[reading]]
    storing.keep_replaced(tx, run, faults, rows)
