"""An inspector's decisions, checked against the record and made into its next event."""

from collections.abc import Sequence
from typing import Any

from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.proof.requirements import INSPECTION
from faultgraph_rules.wiring.record.concessions import to_accept
from faultgraph_rules.wiring.record.events import Decision, Disposition, ends, signed
from faultgraph_rules.wiring.record.fault_states import Fault, still_owed
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.wiring.classes import CROSSED_PINS, UNDIAGNOSED
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wording import some


def concession(
    state: State, fault: Fault, reference: str, reason: str, signature: Signature
) -> Disposition:
    """Of the fault's readings that no repair has followed."""
    shown = fault.shown
    if not fault.owed:
        raise ConflictError(f"{fault.id} is cleared, so there is nothing to concede.")
    if not shown.real or shown.cause in (CROSSED_PINS, UNDIAGNOSED):
        raise FaultgraphError(
            f"Only a diagnosed reading of the wiring can be conceded. Instead: {shown.action}"
        )
    failed = [
        (reading, row)
        for failure, of in fault.failures.items()
        for reading in still_owed(of)
        if failure.real
        and not any(r.covers(reading) and r.after(failure.test) for r in fault.repairs)
        for row in failure.test.doubts[reading]
    ]
    if not failed:
        raise ConflictError(f"{fault.id} has been repaired since it was read. Retest it first.")
    accepts = to_accept(failed)
    values = [f"{' to '.join(ends(r))} {r[2]} {row.ohms:.5g} ohm" for r, row in failed]
    what = f"{shown.where} is accepted as it is: {some(dict.fromkeys(values))}"
    return _made(state, Decision.CONCESSION, what, signature, reason, reference, accepts=accepts)


def deferral(
    state: State, wires: Sequence[str], reference: str, reason: str | None, signature: Signature
) -> Disposition:
    if unknown := sorted({*wires} - {*state.design.topology.wires["wire"]}):
        raise NotFoundError(
            f"This airframe's design, revision {state.revision}, has no wire {some(unknown)}."
        )
    what = f"{', '.join(wires)}: left for later"
    return _made(state, Decision.DEFERRAL, what, signature, reason, reference, items=wires)


def inspection(
    state: State,
    items: Sequence[str] | None,
    reference: str | None,
    note: str | None,
    signature: Signature,
) -> Disposition:
    """With no items, of all that owe one. An inspection never stands in for a reading."""
    owed = [one.item for one in state.owed if one.requirement == INSPECTION and one.item]
    deferred = [wire for one in state.open_deferrals for wire in one.items]
    items = owed if items is None else items
    if strangers := sorted({*items} - {*unprovable(state.design), *deferred}):
        raise NotFoundError(
            f"{some(strangers)}: only what no reading can show is inspected, and this airframe "
            f"owes that for {some(owed) or 'nothing'}."
        )
    if not items:
        raise ConflictError("This airframe owes no inspection.")
    what = f"{some(items, 20)}: inspected and found sound"
    return _made(state, Decision.INSPECTION, what, signature, note, reference, items=items)


def release(
    state: State, with_deferred: bool, reference: str | None, signature: Signature
) -> Disposition:
    if earlier := state.released:
        raise ConflictError(f"It is released already, by {earlier.by}, as event {earlier.id}.")
    if state.owes_only_deferred_work and not with_deferred:
        raise ConflictError(
            "It owes deferred work", Remedy("Release it with that work listed", "with-deferred")
        )
    if state.verdict != AirframeState.CLEAR and not state.owes_only_deferred_work:
        raise ConflictError(f"It is {state.verdict}, so it can't be released.")
    # A typed name is taken on trust, so only a signed-in one can be held to this.
    own = (r for r in state.repairs if r.of_wiring and signature.by in (r.first.by, r.said.by))
    if signature.verified and (repair := next(own, None)):
        raise ConflictError(
            f"{signature.by} recorded the repair at {repair.said.where}, so another inspector must "
            "release this airframe."
        )
    deferred = [wire for one in state.open_deferrals for wire in one.items]
    what = f"Released with {some(deferred)} deferred" if deferred else "Released"
    return _made(state, Decision.RELEASE, what, signature, None, reference, digest=state.digest)


def _made(
    state: State,
    type: Decision,
    what: str,
    signature: Signature,
    reason: str | None,
    reference: str | None,
    **more: Any,
) -> Disposition:
    return Disposition(
        **signed(type[0].upper() if type != Decision.CONCESSION else "K", signature, reason),
        type=type,
        what=what,
        revision=state.revision,
        reference=reference,
        **more,
    )
