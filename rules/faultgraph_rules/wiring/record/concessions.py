"""A reading that is accepted as it is. It counts as a pass, and a worse one doesn't."""

from collections.abc import Iterable
from typing import Any

from faultgraph_rules.wiring.record.events import Decision, Disposition, LoggedTest, Record
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import CONTINUITY, EXACT, INSULATION, ISOLATION, PASS

# Further over its limit than this, and than the limit itself, a wire is open.
_OPEN_OHMS = 1e3
# An insulation meter reads no more than this on two conductors that touch.
_SHORTED_OHMS = 1e6
# Under this share of its lower limit, a part is shorted.
_SHORTED_SHARE = 0.1


def conceded(record: Record, test: LoggedTest) -> dict[Reading, Disposition]:
    """The test's failed readings that are no worse than a concession accepts."""
    return {
        reading: concession
        for concession in record.decided(Decision.CONCESSION)
        for reading, (least, most) in concession.accepts.items()
        if reading in test.failed
        and all(not _why_not(row) and _accepts(row, least, most) for row in test.doubts[reading])
    }


def _accepts(row: Any, least: float, most: float) -> bool:
    """It may lie between its limit and the value that was conceded, on the same side."""
    return bool(row.ohms <= most if row.ohms > row.max_ohms else row.ohms >= least)


def to_accept(failed: Iterable[tuple[Reading, Any]]) -> dict[Reading, tuple[float, float]]:
    """The least and the most ohms that conceding these rows accepts."""
    accepts: dict[Reading, tuple[float, float]] = {}
    for reading, row in failed:
        if why := _why_not(row):
            raise FaultgraphError(
                f"{' to '.join(reading.ends)} {why}, which can't be conceded. Repair it."
            )
        # Nothing is accepted on a side on which it didn't fail.
        least, most = accepts.get(reading, (1e300, -1e300))
        if row.ohms > row.max_ohms:
            accepts[reading] = least, max(most, row.ohms)
        else:
            accepts[reading] = min(least, row.ohms), most
    return accepts


def _why_not(row: Any) -> str | None:
    if row.result == PASS:
        return None
    if row.kind not in (CONTINUITY, INSULATION, ISOLATION):
        return f"failed a test that isn't of resistance ({row.kind})"
    if row.kind == CONTINUITY:
        if row.qualifier != EXACT or row.ohms > row.max_ohms + max(_OPEN_OHMS, row.max_ohms):
            return "is an open circuit, or has no value"
        return "is a short" if row.ohms < _SHORTED_SHARE * row.min_ohms else None
    if row.qualifier != EXACT or row.ohms <= _SHORTED_OHMS:
        return "is a short, or has no value"
    return None
