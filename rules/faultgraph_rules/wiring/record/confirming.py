"""What a person says of a fault, checked against the record and made into its next event."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, signed
from faultgraph_rules.wiring.record.failures import Failure, is_real
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.rows import nodes_of
from faultgraph_schema.errors import ConflictError, FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import instant, stated, time_text
from faultgraph_schema.wiring.classes import (
    NOT_FITTED,
    PLAIN_NAMES,
    PSEUDO_FAULTS,
    UNDIAGNOSED,
    WRONG_DRAWING,
)
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import FaultState


@dataclass(frozen=True)
class Check:
    """None leaves a thing as it stands, and an empty text takes it back."""

    cause: str | None = None
    # A new repair, or other words for the last one.
    repair: str | None = None
    corrected_repair: str | None = None
    # Of the new repair or, with none, of the last one.
    repaired_on: datetime.date | None = None
    repaired_at: datetime.time | None = None
    note: str | None = None
    reason: str | None = None
    nodes: Sequence[str] = ()
    zone: datetime.tzinfo = datetime.UTC
    # What else the repair disturbed: plugs, wires and parts, and their pins.
    on: Sequence[str] = ()
    disturbed: Sequence[str] = ()


def confirmations(
    fault: Fault, named: Failure, check: Check, signature: Signature
) -> list[Confirmation]:
    """One for the failure that was named, then one for each other that is still open."""
    cause = check.cause or named.cause
    if cause == UNDIAGNOSED:
        raise FaultgraphError(
            f"{named.test.name} has no diagnosis of this", Remedy("Say what was found", "cause")
        )
    # A repair from before the named test was of an earlier failure, and isn't rewritten.
    closed = [repair for repair in fault.repairs if repair.span.before(named.test.span)]
    seen = [named] + [
        failure
        for failure, of in fault.failures.items()
        if failure is not named
        and any(clearance.state != FaultState.CLEARED for clearance in of.values())
        and not any(repair.after(failure.test) for repair in closed)
    ]
    parts = {s: readings for s in seen if (readings := _readings(s, check.nodes))}
    if strangers := sorted(set(check.nodes) - set(named.nodes)):
        raise NotFoundError(f"That finding doesn't explain the node {strangers[0]}.")

    event = Confirmation(
        **signed("C", signature, None if is_real(cause) else _reason(list(parts), cause, check)),
        test=named.test.id,
        cause=cause,
        where=", ".join(check.nodes) or named.where,
        nodes=sorted({node for readings in parts.values() for r in readings for node in r.ends}),
        readings=parts[named],
        note=check.note,
    )
    if check.on and not (check.repair or check.corrected_repair):
        raise FaultgraphError(
            "Only a repair disturbs anything", Remedy("Say what was done", "repair")
        )
    further = [
        replace(
            event,
            test=failure.test.id,
            readings=readings,
            nodes=sorted(nodes_of(readings)),
            further=True,
        )
        for failure, readings in parts.items()
        if failure is not named
    ]
    return [_with_repair(event, fault, named, check, closed), *further]


def set_up_confirmations(
    faults: Sequence[Fault], note: str | None, signature: Signature
) -> list[tuple[Confirmation, int | None]]:
    """One for each open set-up finding that nobody has confirmed, with that finding's rank."""
    made = []
    for failure in (failure for fault in faults for failure in fault.unsettled):
        unconfirmed = [r for r in failure.readings if not failure.has_a_word_for(r)]
        if failure.cause in PSEUDO_FAULTS and unconfirmed:
            said = Confirmation(
                **signed("C", signature, None),
                test=failure.test.id,
                cause=failure.cause,
                where=failure.where,
                nodes=sorted(nodes_of(unconfirmed)),
                readings=unconfirmed,
                note=note,
            )
            made.append((said, failure.finding.rank if failure.finding else None))
    if not made:
        raise ConflictError("No open set-up fault of this airframe is waiting for a person's word.")
    return made


def _readings(failure: Failure, nodes: Sequence[str]) -> list[Reading]:
    """A from-to reading between the nodes, or failing that any reading at one of them."""
    if not nodes:
        return list(failure.readings)
    given = set(nodes)
    within = [reading for reading in failure.readings if given.issuperset(reading.ends)]
    rest = given - nodes_of(within)
    return within + [r for r in failure.readings if not rest.isdisjoint(r.ends)]


def _reason(seen: Sequence[Failure], cause: str, check: Check) -> str | None:
    earlier = seen[0].confirmation
    new_note = check.note if not earlier or check.note != earlier.note else None
    if cause in (WRONG_DRAWING, NOT_FITTED) or not any(failure.real for failure in seen):
        return check.reason or (earlier.reason if earlier else None)
    if reason := check.reason or new_note:
        return reason
    raise FaultgraphError(
        f"{seen[0].where} has been diagnosed or confirmed as a real fault, and calling it "
        f"'{PLAIN_NAMES[cause]}' lets it clear with no repair",
        Remedy("Say why; the verdict will list it under your name", "reason"),
    )


def _with_repair(
    event: Confirmation, fault: Fault, named: Failure, check: Check, closed: Sequence[Repair]
) -> Confirmation:
    earlier = [repair for repair in fault.repairs if repair.nodes & set(event.nodes)]
    corrected = _corrected(earlier, event, check)
    # A repair was of the cause that was given with it, so it falls with that cause.
    fallen = [r for r in earlier if r not in closed and r.said.cause != event.cause]
    if check.repair == "":
        fallen += [repair for repair in earlier if repair not in closed][-1:]
    retracts = dict.fromkeys(repair.first.id for repair in fallen if repair is not corrected)
    event = replace(event, retracts=list(retracts))
    if corrected:
        kept = "repair", "repaired", "repaired_on", "repaired_at", "on", "disturbed"
        event = replace(event, **{name: getattr(corrected.said, name) for name in kept})
        event = replace(event, corrects=corrected.first.id)
        event = replace(event, repair=check.corrected_repair or event.repair)
    elif check.repair:
        event = replace(event, repair=check.repair, repaired=instant(event.recorded))
    if check.on:
        event = replace(event, on=check.on, disturbed=check.disturbed)
    if check.repaired_on and event.repair:
        return _dated(event, check.repaired_on, check, corrected.test if corrected else named.test)
    return event


def _corrected(earlier: Sequence[Repair], event: Confirmation, check: Check) -> Repair | None:
    """The repair whose words or date this corrects."""
    if check.repair is not None and check.corrected_repair:
        raise FaultgraphError("Give a new repair or a correction of the last, not both.")
    if check.repair is not None or not (check.corrected_repair or check.repaired_on):
        return None
    if not earlier or is_real(earlier[-1].said.cause) != is_real(event.cause):
        raise FaultgraphError(
            "It has no repair to correct or to date", Remedy("Say what was done", "repair")
        )
    return earlier[-1]


def _dated(event: Confirmation, day: datetime.date, check: Check, test: LoggedTest) -> Confirmation:
    span, when = stated(day, check.repaired_at, check.zone), time_text(day, check.repaired_at)
    remedy = Remedy("Give its real date", "repaired-on")
    if span.earliest > event.recorded:
        raise FaultgraphError(f"The repair's date, {when}, is in the future", remedy)
    if span.before(test.span):
        raise FaultgraphError(
            f"The repair's date, {when}, is before {test.name} found the fault ({test.when})",
            remedy,
        )
    return replace(
        event, repaired=span.until(event.recorded), repaired_on=day, repaired_at=check.repaired_at
    )
