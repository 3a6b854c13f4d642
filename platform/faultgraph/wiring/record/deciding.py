"""An inspector's decisions: concessions, deferrals, inspections and the release."""

from collections.abc import Callable, Sequence

from faultgraph.wiring.diagnosis.diagnosing import diagnose_again
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.record.confirming import fault_named
from faultgraph.wiring.record.fault_rows import fault_row
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, runs
from faultgraph_cypher.wiring.aircraft import find_aircraft, lock_aircraft, revision_of_serial
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.events import Disposition
from faultgraph_rules.wiring.record.state import State, assess
from faultgraph_schema.errors import ConflictError, FaultgraphError, Remedy
from faultgraph_schema.signatures import sign

_CHANGED = "The record has changed since it was shown. Nothing was recorded: look at it again."


def concede(
    store: WiringStore,
    run: Run,
    fault: str,
    reference: str,
    reason: str,
    *,
    by: str | None = None,
    seen: str | None = None,
) -> Disposition:
    """Accept a fault's readings as they are. `seen` is its `token`, as in `confirm`."""
    signature = sign(by)
    reference, reason = _given(reference, "reference"), _given(reason, "reason")

    def write(tx: Transaction) -> Disposition:
        now = runs.lock_run(tx, run)
        state = read_state(tx, now.airframe)
        named = fault_named(tx, state, now, fault)
        if seen not in (None, fault_row(named, state)["token"]):
            raise ConflictError(_CHANGED)
        made = decisions.concession(state, named, reference, reason, signature)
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
) -> Disposition:
    """Leave these wires for later. A serial needs no run yet: give `Airframe.of` it."""
    signature, reference = sign(by), _given(reference, "reference")
    wires = list(dict.fromkeys(_given(wire, "wire") for wire in wires or [""]))
    made = _record(
        store, run, lambda s: decisions.deferral(s, wires, reference, reason, signature), revision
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


def release(
    store: WiringStore,
    run: Run | Airframe,
    *,
    by: str | None = None,
    with_deferred: bool = False,
    reference: str | None = None,
    seen: str | None = None,
) -> Disposition:
    """Sign the airframe off. `seen` is the verdict's `digest`, as it was shown."""
    signature = sign(by)

    def decide(state: State) -> Disposition:
        if seen not in (None, state.digest):
            raise ConflictError(_CHANGED)
        return decisions.release(state, with_deferred, reference, signature)

    return _record(store, run, decide)


def _record(
    store: WiringStore,
    of: Run | Airframe,
    decide: Callable[[State], Disposition],
    revision: int | None = None,
) -> Disposition:
    def write(tx: Transaction) -> Disposition:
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
