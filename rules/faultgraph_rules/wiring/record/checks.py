"""What a person says of a fault, checked against the record and made into its next event."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, ends, new_id
from faultgraph_rules.wiring.record.repairs import Repair, repair_span
from faultgraph_rules.wiring.record.sightings import Sighting, is_real
from faultgraph_rules.wiring.record.state import Fault
from faultgraph_rules.wiring.record.times import stated, time_text, wall
from faultgraph_schema.errors import FaultgraphError, NotFoundError, Remedy
from faultgraph_schema.signatures import Signature
from faultgraph_schema.wiring.classes import PLAIN_NAMES, UNDIAGNOSED
from faultgraph_schema.wiring.findings import Reading


@dataclass(frozen=True)
class Check:
    """None leaves a thing as it stands, and an empty text takes it back."""

    cause: str | None = None
    repair: str | None = None
    repaired_on: datetime.date | None = None
    repaired_at: datetime.time | None = None
    note: str | None = None
    reason: str | None = None
    nodes: Sequence[str] = ()


def confirmations(
    fault: Fault, named: Sighting, check: Check, signature: Signature
) -> list[Confirmation]:
    """One for the sighting that was named, then one for each other that is still open."""
    cause = check.cause or named.cause
    if cause == UNDIAGNOSED:
        raise FaultgraphError(
            f"{named.test.name} has no diagnosis of this", Remedy("Say what was found", "cause")
        )
    # What was repaired before the named test is another chapter, and isn't rewritten.
    closed = [repair for repair in fault.repairs if repair.span.before(named.test.span)]
    seen = [named] + [
        sighting
        for sighting in fault.unsettled
        if sighting is not named and not any(repair.after(sighting.test) for repair in closed)
    ]
    parts = {s: readings for s in seen if (readings := _readings(s, check.nodes))}
    if strangers := sorted(set(check.nodes) - set(named.nodes)):
        raise NotFoundError(f"That finding doesn't explain the node {strangers[0]}.")

    event = Confirmation(
        new_id("C"),
        named.test.id,
        cause,
        ", ".join(check.nodes) or named.where,
        sorted({node for readings in parts.values() for r in readings for node in ends(r)}),
        signature.at,
        parts[named],
        signature.by,
        None if is_real(cause) else _reason(list(parts), cause, check),
        check.note,
    )
    others = [
        replace(
            event,
            test=sighting.test.id,
            readings=readings,
            nodes=sorted({node for reading in readings for node in ends(reading)}),
        )
        for sighting, readings in parts.items()
        if sighting is not named
    ]
    return [_with_repair(event, fault, named, check, closed), *others]


def _readings(sighting: Sighting, nodes: Sequence[str]) -> list[Reading]:
    """A from-to reading between the nodes, or failing that any reading at one of them."""
    if not nodes:
        return list(sighting.readings)
    given = set(nodes)
    within = [reading for reading in sighting.readings if given.issuperset(ends(reading))]
    rest = given - {node for reading in within for node in ends(reading)}
    return within + [r for r in sighting.readings if not rest.isdisjoint(ends(r))]


def _reason(seen: Sequence[Sighting], cause: str, check: Check) -> str | None:
    earlier = seen[0].confirmation
    new_note = check.note if not earlier or check.note != earlier.note else None
    if not any(sighting.real or sighting.disputed for sighting in seen):
        return check.reason or (earlier.reason if earlier else None)
    if reason := check.reason or new_note:
        return reason
    raise FaultgraphError(
        f"{seen[0].where} has been diagnosed or confirmed as a real fault, and calling it "
        f"'{PLAIN_NAMES[cause]}' lets it clear with no repair",
        Remedy("Say why; the verdict will list it under your name", "reason"),
    )


def _with_repair(
    event: Confirmation, fault: Fault, named: Sighting, check: Check, closed: Sequence[Repair]
) -> Confirmation:
    earlier = [r for r in fault.repairs if r not in closed and r.nodes & set(event.nodes)]
    mended = _mended(earlier, fault, event, check)
    # A repair was of the cause that was given with it, so it falls with that cause.
    fallen = [r for r in earlier if check.repair == "" or r.said.cause != event.cause]
    event = replace(event, retracts=[repair.id for repair in fallen if repair is not mended])
    text = check.repair or (mended.said.repair if mended else None)
    if not text:
        if check.repaired_on:
            raise FaultgraphError(
                "A repair's date needs the repair too", Remedy("Say what was done", "repair")
            )
        return event

    event = replace(
        event, repair=text, mends=mended.id if mended else None, repair_recorded=event.recorded
    )
    if check.repaired_on:
        event = replace(event, repaired_on=check.repaired_on, repaired_at=check.repaired_at)
        _refuse_impossible_date(event, check.repaired_on, mended.test if mended else named.test)
    elif mended:
        kept = "repaired_on", "repaired_at", "repair_recorded"
        event = replace(event, **{name: getattr(mended.said, name) for name in kept})
    return event


def _mended(
    earlier: Sequence[Repair], fault: Fault, event: Confirmation, check: Check
) -> Repair | None:
    """The repair whose words or date this corrects. None where it tells of another, or of none."""
    if check.repair == "" or not (check.repair or check.repaired_on):
        return None
    for repair in reversed(earlier):
        said = repair.said
        same_work = repair.nodes == set(event.nodes) or repair.readings == set(event.readings or ())
        if not same_work or is_real(said.cause) != is_real(event.cause):
            continue
        if not check.repair:
            return repair
        void = any(repair.span.before(sighting.test.span) for sighting in fault.sightings)
        when = check.repaired_on, check.repaired_at
        redated = check.repaired_on and when != (said.repaired_on, said.repaired_at)
        another = said.repaired_on and redated and check.repair != said.repair
        return None if void or another else repair
    return None


def _refuse_impossible_date(event: Confirmation, day: datetime.date, test: LoggedTest) -> None:
    when, remedy = time_text(day, event.repaired_at), Remedy("Give its real date", "repaired-on")
    if stated(day, event.repaired_at).earliest > wall(event.recorded):
        raise FaultgraphError(f"The repair's date, {when}, is in the future", remedy)
    if repair_span(event).before(test.span):
        raise FaultgraphError(
            f"The repair's date, {when}, is before {test.name} found the fault ({test.when})",
            remedy,
        )
