"""An inspector's decisions and corrections, checked against the record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.proof.requirements import INSPECTION
from faultgraph_rules.wiring.record.clearance import still_owed
from faultgraph_rules.wiring.record.concessions import to_accept
from faultgraph_rules.wiring.record.events import Decision, Disposition, LoggedTest, signed
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.state import State
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import Span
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
            f"Only a diagnosed reading of the wiring can be conceded. Instead, put right what was "
            f"found at {shown.where}, and retest."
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
    values = [f"{' to '.join(r.ends)} {r.kind} {row.ohms:.5g} ohm" for r, row in failed]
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


@dataclass(frozen=True)
class Leaving:
    # The ids of the faults that were first seen in those tests.
    faults: list[str]
    open_real: int
    # Whether anything goes that kept, or could keep, the airframe from being clear.
    takes_doubts: bool
    # The ids of the tests that stay behind, and may have come after one that failed.
    may_be_its_retests: set[str]


def leaving(state: State, ids: Collection[str]) -> Leaving:
    tests = [test for test in state.record.standing_tests if {test.id, test.replaced_by} & {*ids}]
    failed = [test for test in tests if test.failed]
    return Leaving(
        [fault.id for fault in state.faults if next(iter(fault.failures)).test in tests],
        sum(any(s.real and s.test in tests for s in fault.unsettled) for fault in state.faults),
        any(test.results or test.failed_unseen for test in tests),
        {
            test.id
            for test in state.record.standing_tests
            if test not in tests and not all(map(test.before, failed))
        },
    )


def overrules_time(test: LoggedTest, span: Span) -> bool:
    """Adding the time of day overrules nothing. Dating a failure that had no date may."""
    if test.claimed:
        return span.before(test.claimed) or test.claimed.before(span)
    return bool(test.failed)
