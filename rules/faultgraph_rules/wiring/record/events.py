"""What happens to an airframe. Nothing here is ever edited: a later event corrects it."""

import datetime
import math
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.outcomes import is_out_of_calibration
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.rows import Rows, by_reading, reading_of
from faultgraph_schema.signatures import Signature
from faultgraph_schema.times import LONG_AGO, Span, time_text
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wiring.tables import FAIL, PASS, UNDECIDED

# In place of a reading's result: it didn't pass for want of a wire that is left for later.
DEFERRED = "deferred"

E = TypeVar("E", bound="Entry")


def new_id(letter: str) -> str:
    return letter + secrets.token_hex(4)


def signed(letter: str, signature: Signature, reason: str | None) -> dict[str, Any]:
    """The fields that every new entry has."""
    return {
        "id": new_id(letter),
        "by": signature.by,
        "recorded": signature.at,
        "verified": signature.verified,
        "reason": reason,
    }


@dataclass(frozen=True, eq=False)
class RecordedFinding:
    """What the record needs of a finding."""

    rank: int | None
    kind: str
    diagnosis: str
    where: str
    action: str = ""
    evidence: str = ""
    check: str | None = None
    # The failed readings that it explains.
    readings: Sequence[Reading] = ()
    # In plain words, where those say more than its class.
    cause: str | None = None
    # The kind and name of each thing that it points at. No rule reads them.
    places: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True, eq=False)
class LoggedTest:
    id: str
    name: str
    revision: int
    # Each reading once.
    readings: Rows
    received: datetime.datetime
    # With no date to believe, it was tested between this and `received`. So a failure may be as
    # late, and a pass as early, as can be, unless something places it.
    first_received: datetime.datetime = LONG_AGO
    # As the log or the user gave them, and what that comes to.
    date: datetime.date | None = None
    time: datetime.time | None = None
    claimed: Span | None = None
    by: str | None = None
    verified: bool = False
    tester: str | None = None
    operator: str | None = None
    digest: str = ""
    # The tests that it is known to retest, directly or not.
    follows: frozenset[str] = frozenset()
    failures_only: bool = False
    # The tester connector of each pin, where it had a hook-up of its own.
    hook_up: Mapping[str, str] | None = None
    # Its log gives the whole test as failed.
    says_failed: bool = False
    # The failed run before it was moved to another serial, and it may be that one's retest.
    serial_in_doubt: bool = False
    # The last day of its tester's calibration, where its log gives one.
    calibrated_until: datetime.date | None = None
    # None until it is diagnosed.
    findings: Sequence[RecordedFinding] | None = None
    # The real causes in its file's label column, by node.
    labels: Mapping[str, str] = field(default_factory=dict)
    # The readings that any model has laid to something else than the tester's connection.
    contested: frozenset[Reading] = frozenset()
    # The test that took its place. Only its failures are kept.
    replaced_by: str | None = None
    # Failures that stood when their wires were deferred, and that no test has passed since.
    waiting: "Mapping[Reading, Disposition]" = field(default_factory=dict)

    @cached_property
    def doubts(self) -> dict[Reading, list[Any]]:
        """The rows that didn't pass."""
        return by_reading(self.readings[self.readings["result"] != PASS])

    @cached_property
    def results(self) -> dict[Reading, str]:
        """The worst result of each reading that didn't pass."""
        order = [FAIL, UNDECIDED, DEFERRED].index
        return {
            reading: min((row.result for row in rows), key=order)
            for reading, rows in self.doubts.items()
        }

    @cached_property
    def failed(self) -> list[Reading]:
        rows = self.readings[self.readings["result"] == FAIL]
        return sorted(set(map(reading_of, rows["node"], rows["other"], rows["kind"])))

    @cached_property
    def kinds(self) -> list[str]:
        return sorted(set(self.readings["kind"]))

    @cached_property
    def failed_unseen(self) -> bool:
        """Something failed that the log doesn't show, and it may be any pin."""
        rows = (row for rows in self.doubts.values() for row in rows)
        shown = any(row.result != UNDECIDED or row.status == FAIL for row in rows)
        return self.says_failed and not shown

    @property
    def is_out_of_calibration(self) -> bool:
        """By its date as it now stands, which a person may have corrected."""
        return self.date is not None and is_out_of_calibration(self.calibrated_until, self.date)

    @property
    def counts(self) -> bool:
        """Whether its passes are evidence."""
        doubted = self.failed_unseen or self.serial_in_doubt or self.is_out_of_calibration
        return not (self.replaced_by or doubted)

    @cached_property
    def dated(self) -> Span | None:
        """A date that lies after the day on which the log came is not believed."""
        believed = self.claimed and self.claimed.earliest <= self.received
        return self.claimed.until(self.received) if self.claimed and believed else None

    @cached_property
    def span(self) -> Span:
        return self.dated or Span(self.first_received, self.received)

    @property
    def when(self) -> str:
        if self.date:
            return time_text(self.date, self.time)
        certain = self.first_received == self.received
        return f"{'' if certain else 'by '}{self.received:%Y-%m-%d %H:%M}"

    @property
    def moment(self) -> datetime.datetime:
        return self.dated.earliest if self.dated else self.received

    @property
    def order(self) -> tuple[object, ...]:
        """For lists. The rules ask `before`, which can say that neither came first."""
        return self.moment, len(self.follows), not self.replaced_by, self.name

    def before(self, other: "LoggedTest") -> bool:
        dates_differ = self.span.before(other.span) or other.span.before(self.span)
        linked = self.id in other.follows or other.id in self.follows
        if linked and not (self.dated and other.dated and dates_differ):
            return self.id in other.follows
        return self.span.before(other.span)


@dataclass(frozen=True, eq=False, kw_only=True)
class Entry:
    """What a person entered."""

    id: str
    by: str | None
    recorded: datetime.datetime
    # The name came from a sign-in, and wasn't typed.
    verified: bool = False
    reason: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Confirmation(Entry):
    """What a person found behind some failed readings of one test, and did about it."""

    test: str
    cause: str
    where: str
    nodes: Sequence[str]
    readings: Sequence[Reading]
    # One check may settle a fault in several tests. Its further parts share the id.
    further: bool = False
    note: str | None = None
    repair: str | None = None
    repaired: Span | None = None
    # The day and time that the user gave for the repair.
    repaired_on: datetime.date | None = None
    repaired_at: datetime.time | None = None
    # The repair whose words or date this corrects, and those that it takes back.
    corrects: str | None = None
    retracts: Sequence[str] = ()
    # The plugs, wires and parts that the repair disturbed beside the fault's own, and their pins.
    on: Sequence[str] = ()
    disturbed: Sequence[str] = ()
    # It is kept for the history alone.
    superseded: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Work(Entry):
    """Plugs, wires or parts were disturbed, though no fault called for it."""

    what: str
    on: Sequence[str]
    # Their pins.
    disturbed: Sequence[str]
    done: Span


@dataclass(frozen=True, eq=False, kw_only=True)
class Withdrawal(Entry):
    withdraws: str


class ChangeKind(StrEnum):
    REPLACEMENT = "replacement"
    GROWTH = "growth"
    MOVE = "move"
    RENAME = "rename"
    NEW_TIME = "new time"
    REMOVAL = "removal"


@dataclass(frozen=True, eq=False, kw_only=True)
class Change(Entry):
    """Something was done to a run."""

    kind: ChangeKind
    run: str
    # For people. No rule reads it.
    what: str
    # It may have cleared a real fault, so the verdict lists it.
    overrides: bool = False
    # The ids of the faults that left with the run, which no other may take.
    faults: Sequence[str] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class UnreadLog(Entry):
    """A log of this serial that couldn't be stored. `reason` says why."""

    file: str
    # Its log was stored in the end.
    stored: bool = False


class Decision(StrEnum):
    CONCESSION = "concession"
    DEFERRAL = "deferral"
    INSPECTION = "inspection"
    RELEASE = "release"


class Accepted(NamedTuple):
    """The ohms that a concession accepts of a reading, and the limits that it then had."""

    least: float
    most: float
    min_ohms: float = math.nan
    max_ohms: float = math.nan


@dataclass(frozen=True, eq=False)
class Signed:
    """What a release signs."""

    # Their ids.
    events: frozenset[str]
    required: Required
    verdict: AirframeState
    # The latest revision, where that differs for this serial from the one that was signed.
    newer_revision: int | None = None
    # The id of the event that ended it, which is kept whatever becomes of that event.
    lapsed_by: str | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Disposition(Entry):
    """An inspector's decision."""

    type: Decision
    what: str
    revision: int
    reference: str | None = None
    # The wires that are deferred, or the wires and parts that were inspected.
    items: Sequence[str] = ()
    # When wires were left for later, if that was before it was recorded.
    done: Span | None = None
    accepts: Mapping[Reading, Accepted] = field(default_factory=dict)
    # Of the record that a release signs.
    digest: str | None = None
    signed: Signed | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class AircraftEntry(Entry):
    """It bears on all airframes of an aircraft, and is an event of none of them."""


@dataclass(frozen=True, eq=False, kw_only=True)
class RequirementChange(AircraftEntry):
    before: Required
    after: Required


@dataclass(frozen=True, eq=False, kw_only=True)
class LostWrites(AircraftEntry):
    """The store was recovered without its last writes, any of which may have been a failure."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Acknowledgement(AircraftEntry):
    """A person's word that what the store lost has been entered again."""


@dataclass(frozen=True, eq=False)
class Record:
    """All that is known of one airframe. The order of its lists has no say."""

    aircraft: str
    serial: str | None
    tests: Sequence[LoggedTest]
    # This serial's own, by the revision's number. There is at least one.
    designs: Mapping[int, Netlist]
    entries: Sequence[Entry] = ()
    required: Required = field(default_factory=Required)
    # A few failed readings of each fault that has been named, with their tests' ids.
    named: Mapping[str, Sequence[tuple[str, Reading]]] = field(default_factory=dict)

    @cached_property
    def withdrawn(self) -> dict[str, Withdrawal]:
        """By the id of what is withdrawn. A withdrawal can be withdrawn in its turn."""
        in_force: dict[str, Withdrawal] = {}
        for entry in reversed(self.in_order):
            if isinstance(entry, Withdrawal) and entry.id not in in_force:
                in_force[entry.withdraws] = entry
        return in_force

    @cached_property
    def in_order(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: entry.recorded)

    @cached_property
    def standing_tests(self) -> list[LoggedTest]:
        return sorted((t for t in self.tests if t.id not in self.withdrawn), key=lambda t: t.order)

    @cached_property
    def confirmations(self) -> list[Confirmation]:
        return [entry for entry in self.in_order if isinstance(entry, Confirmation)]

    @cached_property
    def standing_confirmations(self) -> list[Confirmation]:
        return [c for c in self.confirmations if not (c.superseded or c.id in self.withdrawn)]

    def standing(self, kind: type[E]) -> list[E]:
        """The entries of that kind that aren't withdrawn, oldest first."""
        return [e for e in self.in_order if isinstance(e, kind) and e.id not in self.withdrawn]

    @property
    def changes(self) -> list[Change]:
        return self.standing(Change)

    @property
    def lost_writes(self) -> bool:
        """Whether the store has lost some, and nobody has acknowledged it."""
        latest = [e for e in self.in_order if isinstance(e, LostWrites | Acknowledgement)][-1:]
        return any(isinstance(entry, LostWrites) for entry in latest)

    @property
    def unread_logs(self) -> list[UnreadLog]:
        return [entry for entry in self.in_order if isinstance(entry, UnreadLog)]

    @property
    def unread(self) -> list[UnreadLog]:
        """Those that are still owed."""
        return [log for log in self.unread_logs if not (log.stored or log.id in self.withdrawn)]

    def decided(self, type: Decision) -> list[Disposition]:
        """Those that stand, oldest first."""
        return [decision for decision in self.standing(Disposition) if decision.type == type]
