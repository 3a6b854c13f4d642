"""An inspector's decisions and corrections, checked against the record."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from faultgraph_rules.wiring.proof.requirements import BREAKER, INSPECTION
from faultgraph_rules.wiring.record.clearance import still_owed
from faultgraph_rules.wiring.record.concessions import to_accept
from faultgraph_rules.wiring.record.events import (
    Decision,
    Disposition,
    LoggedTest,
    Signed,
    Work,
    signed,
)
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.releases import signed_events
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.record.validity import inspectable
from faultgraph_rules.wiring.record.work import pins_named
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import Span
from faultgraph_schema.wiring.classes import CROSSED_PINS, UNDIAGNOSED
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wording import some


def concession(
    state: State,
    fault: Fault,
    reference: str,
    reason: str,
    signature: Signature,
    up_to: float | None = None,
    *,
    all_shown: bool = False,
) -> Disposition:
    """Of the fault's readings that no repair has followed, as far as `up_to` ohms.

    Without that, each is accepted as its first test read it: a worse retest may have come in since
    the inspector looked. With `all_shown`, the inspector has seen every one.
    """
    shown = fault.shown
    if not fault.owed:
        raise ConflictError(f"{fault.id} is cleared, so there is nothing to concede.")
    if not shown.real or shown.cause in (CROSSED_PINS, UNDIAGNOSED):
        raise FaultgraphError(
            f"Only a diagnosed reading of the wiring can be conceded. Instead, put right what was "
            f"found at {shown.where}, and retest."
        )
    rows: dict[Reading, list[Any]] = {}
    for failure, of in fault.failures.items():
        for reading in still_owed(of) if failure.real else ():
            repaired = any(r.covers(reading) and r.after(failure.test) for r in fault.repairs)
            if not repaired and (reading not in rows or all_shown or up_to is not None):
                rows.setdefault(reading, []).extend(failure.test.doubts[reading])
    failed = [(reading, row) for reading, its_rows in rows.items() for row in its_rows]
    if not failed:
        raise ConflictError(f"{fault.id} has been repaired since it was read. Retest it first.")
    accepts = to_accept(failed, up_to)
    values = [f"{' to '.join(r.ends)} {r.kind} {row.ohms:.5g} ohm" for r, row in failed]
    how = "as it is" if up_to is None else f"up to {up_to:.5g} ohm"
    what = f"{shown.where} is accepted {how}: {some(dict.fromkeys(values))}"
    # It is a concession to the design that the fault was read against.
    state = replace(state, revision=shown.test.revision)
    return _made(state, Decision.CONCESSION, what, signature, reason, reference, accepts=accepts)


def deferral(
    state: State,
    wires: Sequence[str],
    reference: str,
    reason: str | None,
    signature: Signature,
    done: Span | None = None,
) -> Disposition:
    known = {*state.design.topology.wires["wire"]}
    any_case = {wire.casefold(): wire for wire in known}
    wires = [wire if wire in known else any_case.get(wire.casefold(), wire) for wire in wires]
    if unknown := sorted({*wires} - known):
        raise NotFoundError(
            f"This airframe's design, revision {state.revision}, has no wire {some(unknown)}."
        )
    what = f"{', '.join(wires)}: left for later"
    return _made(
        state, Decision.DEFERRAL, what, signature, reason, reference, items=wires, done=done
    )


def inspection(
    state: State,
    items: Sequence[str] | None,
    reference: str | None,
    note: str | None,
    signature: Signature,
) -> Disposition:
    """With no items, of all that owe one. An inspection never stands in for a reading."""
    owed = [one.item for one in state.owed if one.requirement in (INSPECTION, BREAKER) and one.item]
    owed = list(dict.fromkeys(owed))
    deferred = [wire for one in state.open_deferrals for wire in one.items]
    items = owed if items is None else items
    if strangers := sorted({*items} - {*inspectable(state.design), *deferred}):
        raise NotFoundError(
            f"{some(strangers)}: only what no reading can show is inspected, and this airframe "
            f"owes that for {some(owed) or 'nothing'}."
        )
    if not items:
        raise ConflictError("This airframe owes no inspection.")
    what = f"{some(items, 20)}: inspected and found sound"
    return _made(state, Decision.INSPECTION, what, signature, note, reference, items=items)


def release(
    state: State,
    with_deferred: bool,
    reference: str | None,
    signature: Signature,
    revision: int | None = None,
) -> Disposition:
    """The record must hold the aircraft's latest design. `revision` names the one that is meant."""
    if earlier := state.released:
        raise ConflictError(f"It is released already, by {earlier.by}, as event {earlier.id}.")
    if state.owes_only_deferred_work and not with_deferred:
        raise ConflictError(
            "It owes deferred work", Remedy("Release it with that work listed", "with-deferred")
        )
    if state.verdict != AirframeState.CLEAR and not state.owes_only_deferred_work:
        raise ConflictError(f"It is {state.verdict}, so it can't be released.")
    if revision not in (None, state.revision):
        raise ConflictError(f"It is proved against revision {state.revision}, not {revision}.")
    latest = max(state.record.designs)
    design, newest = state.design, state.record.designs[latest]
    outdated = design.differs_from(newest).any() or newest.differs_from(design).any()
    if outdated and revision is None:
        raise ConflictError(
            f"It is proved to revision {state.revision}, which {latest} changes for this serial",
            Remedy(
                "Test it to that one, or release it as it is built", "revision", str(state.revision)
            ),
        )
    # A typed name is taken on trust, so only a signed-in one can be held to this.
    own = (r for r in state.repairs if r.of_wiring and signature.by in (r.first.by, r.said.by))
    if signature.verified and (repair := next(own, None)):
        raise ConflictError(
            f"{signature.by} recorded the repair at {repair.said.where}, so another inspector must "
            "release this airframe."
        )
    deferred = [wire for one in state.open_deferrals for wire in one.items]
    what = f"Released with {some(deferred)} deferred" if deferred else "Released"
    what += f" to revision {state.revision}, though {latest} changes it" if outdated else ""
    events = frozenset(signed_events(state.record))
    content = Signed(events, state.record.required, state.verdict, latest if outdated else None)
    return _made(
        state,
        Decision.RELEASE,
        what,
        signature,
        None,
        reference,
        digest=state.digest,
        signed=content,
    )


def work(state: State, on: Sequence[str], what: str, done: Span, signature: Signature) -> Work:
    """Work on those plugs, wires and parts."""
    disturbed = pins_named(state.design, on)
    return Work(**signed("J", signature, None), what=what, on=on, disturbed=disturbed, done=done)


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
