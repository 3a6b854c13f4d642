"""A reading that is accepted as it is. It counts as a pass, and a worse one doesn't."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from faultgraph_rules.wiring.record.events import (
    Accepted,
    Decision,
    Disposition,
    LoggedTest,
    Record,
)
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.rows import is_open
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import CONTINUITY, EXACT, FAIL, INSULATION, ISOLATION, PASS

# An insulation meter reads no more than this on two conductors that touch.
_SHORTED_OHMS = 1e6
# Under this share of its lower limit, a part is shorted.
_SHORTED_SHARE = 0.1


def conceded(
    record: Record, test: LoggedTest, repairs: Sequence[Repair]
) -> dict[Reading, Disposition]:
    """The test's failed readings that are no worse than a concession accepts.

    A concession is of one wire, to one limit. It ends when either is changed, or with a repair.
    """
    found = {}
    for concession in record.decided(Decision.CONCESSION):
        design = record.designs[test.revision]
        changed = set(design.pins[design.differs_from(record.designs[concession.revision])])
        since = [
            repair
            for repair in repairs
            if repair.first.recorded > concession.recorded and not repair.after(test)
        ]
        for reading, accepted in concession.accepts.items():
            if (
                test.results.get(reading) == FAIL
                and changed.isdisjoint(reading.ends)
                and not any(repair.covers(reading) for repair in since)
                and all(_accepts(row, accepted) for row in test.doubts[reading])
            ):
                found[reading] = concession
    return found


def _accepts(row: Any, accepted: Accepted) -> bool:
    """It may lie between its limit and the value that was conceded, on the same side."""
    if _why_not(row) or row.max_ohms < accepted.max_ohms or row.min_ohms > accepted.min_ohms:
        return False
    return bool(
        row.ohms <= accepted.most if row.ohms > row.max_ohms else row.ohms >= accepted.least
    )


def to_accept(
    failed: Iterable[tuple[Reading, Any]], up_to: float | None = None
) -> dict[Reading, Accepted]:
    """What conceding these rows accepts: their own values, or all as far as `up_to` ohms."""
    accepts: dict[Reading, Accepted] = {}
    for reading, row in failed:
        pins = " to ".join(reading.ends)
        if why := _why_not(row):
            raise FaultgraphError(f"{pins} {why}, which can't be conceded. Repair it.")
        is_high, worst = row.ohms > row.max_ohms, row.ohms if up_to is None else up_to
        if worst < row.ohms if is_high else worst > row.ohms:
            raise FaultgraphError(
                f"{pins} reads {row.ohms:.5g} ohm, which is worse than {worst:.5g}",
                Remedy("Give the worst value that is accepted, in ohms", "up-to"),
            )
        if why := _why_not(row._replace(ohms=worst)):
            raise FaultgraphError(f"At {worst:.5g} ohm, {pins} {why}, which can't be conceded.")
        # Nothing is accepted on a side on which it didn't fail.
        least, most, lower, upper = accepts.get(reading, Accepted(1e300, -1e300))
        accepts[reading] = Accepted(
            least if is_high else min(least, worst),
            max(most, worst) if is_high else most,
            float(np.fmax(lower, row.min_ohms)),
            float(np.fmin(upper, row.max_ohms)),
        )
    return accepts


def _why_not(row: Any) -> str | None:
    if row.result == PASS:
        return None
    if row.kind not in (CONTINUITY, INSULATION, ISOLATION):
        return f"failed a test that isn't of resistance ({row.kind})"
    if row.kind == CONTINUITY:
        if is_open(row):
            return "is an open circuit, or has no value"
        return "is a short" if row.ohms < _SHORTED_SHARE * row.min_ohms else None
    if row.qualifier != EXACT or row.ohms <= _SHORTED_OHMS:
        return "is a short, or has no value"
    return None
