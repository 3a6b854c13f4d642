"""Mending how a run was filed: its serial, its name, its time, or that it was stored at all."""

import datetime

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring import events, records, runs
from faultgraph_cypher.wiring.aircraft import build_to, built_to, find_revision, lock_aircraft
from faultgraph_cypher.wiring.diagnoses import delete_diagnoses
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.record.events import Change, new_id
from faultgraph_rules.wiring.record.times import stated, time_text, wall
from faultgraph_rules.wiring.record.wording import counted
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.signatures import Signature

_CYPHER = statements_beside(__file__)


def move_run(
    tx: Transaction, run: Run, serial: str, reason: str | None, signature: Signature
) -> Run:
    """A first run takes its retests along. A retest goes alone, as a run of its own."""
    run = runs.lock_run(tx, run)
    if serial == run.serial:
        return run
    moving = [run, *runs.retests(tx, run)]
    taken = _open_real_faults(tx, moving)
    if run.retest_of:
        tx.run(_CYPHER["unlink"], key=run.key)
    if built_to(tx, run.aircraft, serial) is None:
        build_to(tx, find_revision(tx, run.aircraft, run.revision), serial)
    for one in moving:
        airframe = runs.join_airframe(tx, _rekey(tx, one, serial, one.name), None)

    source = f"serial {run.serial}" if run.serial else "no serial"
    _note(tx, run.airframe, run, f"was moved to serial {serial}{taken}", reason, signature, taken)
    _note(tx, airframe, run, f"was moved here from {source}", reason, signature)
    return runs.find_run(tx, run.aircraft, run.name, serial)


def rename_run(tx: Transaction, run: Run, name: str, signature: Signature) -> Run:
    run = runs.lock_run(tx, run)
    if name != run.name:
        _rekey(tx, run, run.serial, name)
        _note(tx, run.airframe, run, f"was renamed {name}", None, signature)
    return runs.find_run(tx, run.aircraft, name, run.serial)


def retime_run(
    tx: Transaction,
    run: Run,
    day: datetime.date,
    time: datetime.time | None,
    reason: str | None,
    signature: Signature,
) -> Run:
    run = runs.lock_run(tx, run)
    test = next(t for t in events.read_record(tx, run.airframe).tests if t.id == run.id)
    span, when = stated(day, time), time_text(day, time)
    if span.earliest > wall(test.received):
        raise ConflictError(
            f"{run} was stored at {test.received:%Y-%m-%d %H:%M}, so it wasn't tested at {when}."
        )
    tx.run(_CYPHER["retime"], key=run.key, date=day, time=time)
    # Adding the time of day overrules nothing, and nor does dating a pass that had counted as late.
    claimed = test.claimed
    overrules = span.before(claimed) or claimed.before(span) if claimed else bool(test.failed)
    what = f"was tested at {when}, not {test.when}" if overrules else f"was tested at {when}"
    _note(tx, run.airframe, run, what, reason, signature, overrules)
    return runs.find_run(tx, run.aircraft, run.name, run.serial)


def remove_run(tx: Transaction, run: Run, reason: str | None, signature: Signature) -> None:
    """Where it takes open real faults with it, the airframe's verdict goes on saying so."""
    run = runs.lock_run(tx, run)
    if later := runs.retests(tx, run):
        raise ConflictError(f"Remove the retests of {run} first: {later[0]}.")
    taken = _open_real_faults(tx, [run])
    delete_run(tx, run)
    _note(tx, run.airframe, run, f"was removed{taken}", reason, signature, taken)


def delete_run(tx: Transaction, run: Run) -> None:
    """Its airframe's record is the caller's to bring up to date, or to remove."""
    lock_aircraft(tx, run.aircraft)
    delete_diagnoses(tx, run.key)
    tx.run(_CYPHER["delete_run"], key=run.key)


def _open_real_faults(tx: Transaction, of: list[Run]) -> str:
    tests = {run.id for run in of}
    taken = sum(
        any(s.real and tests & {s.test.id, s.test.replaced_by} for s in fault.unsettled)
        for fault in records.read_state(tx, of[0].airframe).faults
    )
    return f", with {counted(taken, 'open real fault')}" if taken else ""


def _rekey(tx: Transaction, run: Run, serial: str | None, name: str) -> str:
    new = runs.run_key(run.aircraft, serial, name)
    if taken := runs.get_run(tx, new):
        raise ConflictError(
            f"{run.aircraft} already has a run {taken}. Give one of the two another name first."
        )
    tx.run(_CYPHER["rekey"], old=run.key, new=new, name=name, serial=serial)
    return new


def _note(
    tx: Transaction,
    airframe: str,
    run: Run,
    what: str,
    reason: str | None,
    signature: Signature,
    overrides: object = False,
) -> None:
    change = Change(
        new_id("M"), run.name, what, reason, signature.by, signature.at, bool(overrides)
    )
    events.store_change(tx, airframe, change)
    records.update_airframe(tx, airframe)
