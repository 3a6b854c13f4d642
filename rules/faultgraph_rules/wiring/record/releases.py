"""A release is what was signed. A later event of its airframe ends it for good."""

import datetime

from faultgraph_rules.wiring.record.events import (
    AircraftEntry,
    Change,
    ChangeKind,
    Decision,
    Disposition,
    Entry,
    Record,
    Withdrawal,
)


def signed_events(record: Record) -> dict[str, datetime.datetime]:
    """The ids of the events that a release would sign, with when each came on the record."""
    releases = {entry.id for entry in record.entries if _is_release(entry)}

    def is_signed(entry: Entry) -> bool:
        return not (
            entry.id in releases
            or isinstance(entry, AircraftEntry)
            or (isinstance(entry, Withdrawal) and entry.withdraws in releases)
            or (isinstance(entry, Change) and entry.kind is ChangeKind.RENAME)
        )

    entries = {entry.id: entry.recorded for entry in record.entries if is_signed(entry)}
    return {test.id: test.received for test in record.tests} | entries


def lapses(record: Record) -> dict[Disposition, str]:
    """Each release that has lapsed, oldest first, with the id of the event that ended it."""
    events, lapsed = signed_events(record), {}
    for release in record.in_order:
        if isinstance(release, Disposition) and release.signed:
            later = events.keys() - release.signed.events
            ended_by = release.signed.lapsed_by or min(later, key=events.__getitem__, default=None)
            if ended_by:
                lapsed[release] = ended_by
    return lapsed


def standing_release(record: Record) -> Disposition | None:
    """None too while the store has lost writes, since one of those may have ended it."""
    if record.lost_writes or not (releases := record.decided(Decision.RELEASE)):
        return None
    lapsed = lapses(record)
    return next((release for release in reversed(releases) if release not in lapsed), None)


def _is_release(entry: Entry) -> bool:
    return isinstance(entry, Disposition) and entry.type == Decision.RELEASE
