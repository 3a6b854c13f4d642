"""What people found and did, kept apart from what any model says."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from faultgraph.wiring.diagnosis.diagnosing import diagnose_again
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.record.fault_rows import fault_row
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.time_zone import kept_zone
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, runs, verdicts
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.record.confirming import Check, confirmations, set_up_confirmations
from faultgraph_rules.wiring.record.events import Confirmation, Withdrawal, signed
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.record.work import pins_named
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import sign
from faultgraph_schema.wiring.classes import (
    FAULTS,
    NOT_FITTED,
    OTHER_CAUSES,
    PLAIN_NAMES,
    SHORT,
    TESTER_CONNECTION,
    WRONG_DRAWING,
)

CAUSES = (*FAULTS, SHORT, *OTHER_CAUSES)
# Other names that people give a cause, in lower case and with letters alone.
_ALSO_CALLED = {
    "setup": TESTER_CONNECTION,
    **dict.fromkeys(["drawing", "drawingerror"], WRONG_DRAWING),
    **dict.fromkeys(["wirenotfitted", "notfittedyet", "notinstalled"], NOT_FITTED),
}


def find_fault(store: WiringStore, aircraft: str, fault: str, serial: str | None = None) -> Run:
    """The run in which the fault with that id was last seen."""
    store.find_revision(aircraft)
    found = store.database.read(lambda tx: verdicts.find_fault(tx, aircraft, fault, serial))
    if not found:
        raise NotFoundError(
            f"{aircraft} has no fault '{fault}'. Give a fault's id, or a run and a finding's rank."
        )
    if len(found) > 1:
        raise NotFoundError(
            f"Several airframes have a fault {fault}", Remedy("Say which you mean", "serial")
        )
    its_serial, name = found[0]
    return store.database.read(lambda tx: runs.find_run(tx, aircraft, name, its_serial))


def confirm(
    store: WiringStore,
    run: Run,
    rank: int | str,
    cause: str | None = None,
    *,
    repair: str | None = None,
    repaired_on: datetime.date | None = None,
    note: str | None = None,
    nodes: Sequence[str] = (),
    reason: str | None = None,
    by: str | None = None,
    seen: str | None = None,
    correct_repair: str | None = None,
    on: Sequence[str] = (),
) -> Confirmation:
    """Record what the check of a finding found: by default, what the finding says.

    `rank` may be a fault's id. `repair` is always a new repair; `correct_repair` gives the last one
    other words. `repaired_on`, a date or a datetime, dates either. `nodes` narrows it to some of
    the finding's nodes. With `seen`, the fault's `token` as it was shown, a fault that has changed
    since is refused. `on` names the plugs, wires and parts that the repair disturbed too.
    """
    signature = sign(by)
    day, time = repaired_on, None
    if isinstance(repaired_on, datetime.datetime):
        day, time = repaired_on.date(), repaired_on.time().replace(microsecond=0)
    check = Check(
        _cause_named(cause) if cause else None,
        repair and repair.strip(),
        (correct_repair or "").strip() or None,
        day,
        time,
        note and note.strip(),
        reason and reason.strip(),
        sorted(set(nodes)),
    )

    def write(tx: Transaction) -> Confirmation:
        try:
            now = runs.lock_run(tx, run)
        except ConflictError as error:
            raise _stale(error.message, check) from error
        state = read_state(tx, now.airframe)
        try:
            fault, named = _named(tx, state, now, str(rank), check.nodes)
        except NotFoundError as error:
            raise _stale(error.message, check) if seen else error from None
        if seen is not None and seen != fault_row(fault, state)["token"]:
            raise _stale(f"The fault at {named.where} has changed since it was shown.", check)
        zone = getattr(repaired_on, "tzinfo", None) or kept_zone(tx)
        disturbed = pins_named(state.design, on) if on else ()
        whole_check = replace(check, zone=zone, on=list(on), disturbed=disturbed)
        said, *parts = confirmations(fault, named, whole_check, signature)
        whole = named.finding.rank if named.finding and not check.nodes else None
        events.store_confirmation(tx, now.airframe, said, whole)
        for part in parts:
            events.store_confirmation(tx, now.airframe, part, None)
        update_airframe(tx, now.airframe)
        return said

    return store.database.write(write)


def confirm_set_up(
    store: WiringStore,
    run: Run | Airframe,
    *,
    note: str | None = None,
    by: str | None = None,
    seen: str | None = None,
) -> list[Confirmation]:
    """Give a person's word for each open set-up fault of the airframe. Each still owes its pass.

    `seen` is the verdict's `digest`, as it was shown.
    """
    signature = sign(by)

    def write(tx: Transaction) -> list[Confirmation]:
        lock_aircraft(tx, run.aircraft)
        state = read_state(tx, run.airframe)
        if seen not in (None, state.digest):
            raise _stale("The record has changed since it was shown.", Check(note=note))
        made = set_up_confirmations(state.faults, (note or "").strip() or None, signature)
        for said, rank in made:
            events.store_confirmation(tx, run.airframe, said, rank)
        update_airframe(tx, run.airframe)
        return [said for said, _ in made]

    return store.database.write(write)


def withdraw(
    store: WiringStore, aircraft: str, event: str, reason: str, *, by: str | None = None
) -> Withdrawal:
    """Take back any event but a change to a run. It stays in the history."""
    signature, event = sign(by), event.strip().capitalize()
    if not reason.strip():
        raise FaultgraphError(
            "A withdrawal is recorded with its reason", Remedy("Say why", "reason")
        )

    def write(tx: Transaction) -> tuple[Withdrawal, set[str]]:
        lock_aircraft(tx, aircraft)
        holders = events.holders(tx, aircraft, event)
        if not holders:
            raise NotFoundError(
                f"{aircraft} has no event '{event}' that can be withdrawn. "
                "An airframe's history lists them."
            )
        airframes = set(holders.values())
        if all(event in events.read_record(tx, airframe).withdrawn for airframe in airframes):
            raise ConflictError(f"{event} is withdrawn already.")
        withdrawal = Withdrawal(**signed("W", signature, reason.strip()), withdraws=event)
        for holder in holders:
            events.store_entry(tx, holder, withdrawal)
        for airframe in airframes:
            update_airframe(tx, airframe)
        return withdrawal, airframes

    withdrawal, airframes = store.database.write(write)
    for airframe in airframes:
        diagnose_again(store, airframe)
    return withdrawal


def fault_named(tx: Transaction, state: State, run: Run, typed: str) -> Fault:
    """By its id or its number."""
    name = verdicts.fault_id(tx, run.airframe, typed)
    for fault in state.faults:
        if fault.id == name:
            return fault
    raise NotFoundError(f"The airframe of {run} has no fault '{typed}'.")


def _named(
    tx: Transaction, state: State, run: Run, finding: str, nodes: Sequence[str]
) -> tuple[Fault, Failure]:
    if not finding.strip().isdecimal():
        fault = fault_named(tx, state, run, finding)
        return fault, fault.shown
    if run.id in state.record.withdrawn:
        raise NotFoundError(f"{run} is withdrawn.")
    ranked = [
        (failure.finding.rank, fault, failure)
        for fault in state.faults
        for failure in fault.failures
        if failure.test.id == run.id and failure.finding
    ]
    parts = [(fault, failure) for rank, fault, failure in ranked if rank == int(finding)]
    if not parts:
        count = len({rank for rank, *_ in ranked})
        raise NotFoundError(f"{run} has {count} findings, and no finding {finding}.")
    return max(parts, key=lambda part: (len({*nodes} & {*part[1].nodes}), len(part[1].readings)))


def _stale(what: str, check: Check) -> ConflictError:
    typed = {
        "cause": check.cause and PLAIN_NAMES[check.cause],
        "repair": check.repair or check.corrected_repair,
        "repaired on": check.repaired_on,
        "reason": check.reason,
        "note": check.note,
    }
    kept = "; ".join(f"{name}: {text}" for name, text in typed.items() if text)
    advice = f"{what} Nothing was recorded: look at it again, and repeat if it still holds."
    return ConflictError(f"{advice} You gave {kept}" if kept else advice)


def _cause_named(text: str) -> str:
    def squeezed(name: str) -> str:
        return "".join(filter(str.isalnum, name.lower()))

    if squeezed(text) in _ALSO_CALLED:
        return _ALSO_CALLED[squeezed(text)]
    for cause in CAUSES:
        if squeezed(text) in (cause.lower(), squeezed(PLAIN_NAMES[cause])):
            return cause
    choices = ", ".join(f"{cause} ({PLAIN_NAMES[cause]})" for cause in CAUSES)
    raise FaultgraphError(f"'{text}' isn't a cause. Give one of: {choices}.")
