"""Concessions, deferrals and inspections, and work that no fault called for."""

import datetime
import math
from collections.abc import Callable, Sequence

from faultgraph.wiring.diagnosis.diagnosing import diagnose_again
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.record.confirming import fault_named
from faultgraph.wiring.record.fault_rows import fault_row
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.time_zone import read_zone
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, runs
from faultgraph_cypher.wiring.aircraft import find_aircraft, lock_aircraft, revision_of_serial
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.events import Disposition, E, Work
from faultgraph_rules.wiring.record.state import State, assess
from faultgraph_schema.errors import ConflictError, FaultgraphError, Remedy
from faultgraph_schema.signatures import Signature, sign
from faultgraph_schema.times import Span, instant, stated

CHANGED = "The record has changed since it was shown. Nothing was recorded: look at it again."


def concede(
    store: WiringStore,
    run: Run,
    fault: str,
    reference: str,
    reason: str,
    *,
    by: str | None = None,
    seen: str | None = None,
    up_to: float | None = None,
) -> Disposition:
    """Accept a fault's readings as they are, or as far as `up_to` ohms.

    `seen` is its `token`, as in `confirm`. With neither, a retest that read worse than the fault's
    first test isn't accepted, since it may not have been shown.
    """
    if up_to is not None and not 0 < up_to < math.inf:
        raise FaultgraphError("That is no resistance", Remedy("Give it in ohms", "up-to"))
    signature = sign(by)
    reference, reason = _given(reference, "reference"), _given(reason, "reason")

    def write(tx: Transaction) -> Disposition:
        now = runs.lock_run(tx, run)
        state = read_state(tx, now.airframe)
        named = fault_named(tx, state, now, fault)
        if seen not in (None, fault_row(named, state)["token"]):
            raise ConflictError(CHANGED)
        made = decisions.concession(
            state, named, reference, reason, signature, up_to, all_shown=bool(seen)
        )
        events.store_entry(tx, runs.run_key(now.aircraft, now.serial, named.shown.test.name), made)
        update_airframe(tx, now.airframe)
        return made

    return store.database.write(write)


def defer(
    store: WiringStore,
    run: Run | Airframe,
    wires: Sequence[str],
    reference: str,
    reason: str | None = None,
    *,
    by: str | None = None,
    revision: int | None = None,
    at: datetime.date | None = None,
) -> Disposition:
    """Leave these wires for later. A serial needs no run yet: give `Airframe.of` it.

    Only a test from after `at`, a date or a datetime that is by default now, ends the deferral.
    """
    signature, reference = sign(by), _given(reference, "reference")
    wires = list(dict.fromkeys(_given(wire, "wire") for wire in wires or [""]))
    done = _when(store, at, signature)
    made = _record(
        store,
        run,
        lambda s: decisions.deferral(s, wires, reference, reason, signature, done),
        revision,
    )
    diagnose_again(store, run.airframe)
    return made


def inspect(
    store: WiringStore,
    run: Run | Airframe,
    items: Sequence[str] | None = None,
    *,
    reference: str | None = None,
    note: str | None = None,
    by: str | None = None,
) -> Disposition:
    """Record that these wires and parts, or all that owe it, were inspected and found sound."""
    signature = sign(by)
    return _record(store, run, lambda s: decisions.inspection(s, items, reference, note, signature))


def work(
    store: WiringStore,
    run: Run | Airframe,
    on: Sequence[str],
    what: str,
    *,
    at: datetime.date | None = None,
    by: str | None = None,
) -> Work:
    """Record that these plugs, wires or parts were disturbed. All their nets are owed again.

    `at` is the date or the datetime of the work, and by default now.
    """
    signature, what = sign(by), _given(what, "what")
    on = list(dict.fromkeys(_given(name, "on") for name in on or [""]))
    done = _when(store, at, signature) or instant(signature.at)
    return _record(store, run, lambda state: decisions.work(state, on, what, done, signature))


def _when(store: WiringStore, at: datetime.date | None, signature: Signature) -> Span | None:
    if at is None:
        return None
    zone = getattr(at, "tzinfo", None) or store.database.read(read_zone)
    span = (
        stated(at.date(), at.time(), zone)
        if isinstance(at, datetime.datetime)
        else stated(at, None, zone)
    )
    if span.earliest > signature.at:
        raise FaultgraphError(f"{at} is in the future", Remedy("Give its real time", "at"))
    return span.until(signature.at)


def _record(
    store: WiringStore,
    of: Run | Airframe,
    decide: Callable[[State], E],
    revision: int | None = None,
) -> E:
    def write(tx: Transaction) -> E:
        lock_aircraft(tx, of.aircraft)
        number = revision
        if of.serial and not runs.airframe_runs(tx, of.airframe):
            runs.refuse_too_long(of.serial)
            number = (
                number or revision_of_serial(tx, find_aircraft(tx, of.aircraft), of.serial).number
            )
            runs.merge_airframe(tx, of.aircraft, of.serial)
        made = decide(assess(events.read_record(tx, of.airframe, number), number))
        events.store_entry(tx, of.airframe, made)
        update_airframe(tx, of.airframe)
        return made

    return store.database.write(write)


def _given(text: str, what: str) -> str:
    if not text.strip():
        raise FaultgraphError(f"This is recorded with its {what}", Remedy("Give it", what))
    return text.strip()
