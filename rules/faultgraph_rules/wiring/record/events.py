"""What happens to an airframe. Nothing here is ever edited: a later event corrects it."""

import datetime
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.nets import NO_NET, nets
from faultgraph_rules.wiring.record.times import Span, between, stated, time_text
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import FAIL, PASS, Topology


def new_id(letter: str) -> str:
    return letter + secrets.token_hex(4)


def reading_of(node: str, other: str | None, kind: str) -> Reading:
    """The same whichever end a tester measures from."""
    return (other, node, kind) if other and other < node else (node, other or "", kind)


def ends(reading: Reading) -> tuple[str, ...]:
    return reading[:2] if reading[1] else reading[:1]


@dataclass(frozen=True, eq=False)
class Pins:
    """A revision's nodes, in the order of their stored indexes."""

    names: pd.Index
    testable: np.ndarray
    net: np.ndarray

    @classmethod
    def of(cls, topology: Topology) -> "Pins":
        net = nets(topology).reindex(topology.nodes["node"])
        return cls(net.index, net.notna().to_numpy(), net.fillna(NO_NET).to_numpy(dtype=int))

    @cached_property
    def net_of(self) -> dict[str, int]:
        return dict(zip(self.names.tolist(), self.net.tolist(), strict=True))

    def on_nets_of(self, nodes: set[str]) -> set[str]:
        numbers = list({self.net_of.get(node, NO_NET) for node in nodes} - {NO_NET})
        return nodes | set(self.names[np.isin(self.net, numbers)].tolist())


@dataclass(frozen=True, eq=False)
class Found:
    """What the record needs of a finding."""

    rank: int | None
    kind: str
    diagnosis: str
    where: str
    action: str = ""
    evidence: str = ""
    check: str | None = None
    # For each node, the kinds of reading and their other ends. Format 1 stored no other ends.
    explains: Mapping[str, tuple[Sequence[str], Sequence[str] | None]] = field(default_factory=dict)
    retest: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class LoggedTest:
    id: str
    name: str
    revision: int
    # None where neither the log nor the user gave the day.
    date: datetime.date | None
    time: datetime.time | None
    # With no date, it was tested between these two: usually one moment, that at which it came.
    first_received: datetime.datetime
    received: datetime.datetime
    by: str | None = None
    # The tests that it is known to retest, directly or not.
    follows: frozenset[str] = frozenset()
    failures_only: bool = False
    # Its log gives the whole test as failed.
    says_failed: bool = False
    # Each reading that didn't pass, and those that did on any net that was ever in doubt.
    results: Mapping[Reading, str] = field(default_factory=dict)
    # For each kind of test that it holds, the indexes of the nodes with a passing reading.
    passed: Mapping[str, np.ndarray] = field(default_factory=dict)
    # None until it is diagnosed.
    findings: Sequence[Found] | None = None
    # The real causes in its file's label column, by node.
    labels: Mapping[str, str] = field(default_factory=dict)
    # The readings that any model has laid to a real fault.
    once_real: frozenset[Reading] = frozenset()
    # The test that took its place. Only its real faults are kept.
    replaced_by: str | None = None

    @cached_property
    def failed(self) -> list[Reading]:
        return sorted(reading for reading, result in self.results.items() if result == FAIL)

    @property
    def failed_unseen(self) -> bool:
        """Something failed that the log doesn't show, and it may be any pin."""
        return self.says_failed and all(result == PASS for result in self.results.values())

    @cached_property
    def claimed(self) -> Span | None:
        return stated(self.date, self.time) if self.date else None

    @cached_property
    def span(self) -> Span:
        if self.claimed:
            return self.claimed.no_later_than(self.received)
        return between(self.first_received, self.received)

    @property
    def when(self) -> str:
        if self.date:
            return time_text(self.date, self.time)
        return f"{'' if self.span.instant else 'by '}{self.moment:%Y-%m-%d %H:%M}"

    @property
    def moment(self) -> datetime.datetime:
        return self.claimed.earliest if self.claimed else self.span.latest

    @property
    def order(self) -> tuple[object, ...]:
        """For lists. The rules ask `before`, which can say that neither came first."""
        return self.moment, len(self.follows), not self.replaced_by, self.name

    def before(self, other: "LoggedTest") -> bool:
        mine, theirs = self.claimed, other.claimed
        if mine and theirs and (mine.before(theirs) or theirs.before(mine)):
            return mine.before(theirs)
        if self.id in other.follows or other.id in self.follows:
            return self.id in other.follows
        return self.span.before(other.span)


@dataclass(frozen=True, eq=False)
class Confirmation:
    """What a person found behind some failed readings of one test, and did about it."""

    # One check may settle a fault in several tests. Its parts share the id.
    id: str
    test: str
    cause: str
    where: str
    nodes: Sequence[str]
    recorded: datetime.datetime
    # Format 1 stored neither of these two.
    readings: Sequence[Reading] | None = None
    by: str | None = None
    reason: str | None = None
    note: str | None = None
    repair: str | None = None
    # The day and time that the user gave for the repair, and when it was first recorded.
    repaired_on: datetime.date | None = None
    repaired_at: datetime.time | None = None
    repair_recorded: datetime.datetime | None = None
    # The repair whose words or date this corrects, and those that it takes back.
    mends: str | None = None
    retracts: Sequence[str] = ()
    # Format 1 had put another in its place.
    superseded: bool = False


@dataclass(frozen=True)
class Withdrawal:
    id: str
    withdraws: str
    reason: str
    by: str
    recorded: datetime.datetime


@dataclass(frozen=True)
class Change:
    """A run was replaced, moved, renamed, given another time or removed."""

    id: str
    run: str
    what: str
    reason: str | None
    by: str
    recorded: datetime.datetime
    # It may have cleared a real fault, so the verdict lists it.
    overrides: bool


@dataclass(frozen=True, eq=False)
class Record:
    """All that is known of one airframe. The order of its lists has no say."""

    aircraft: str
    serial: str | None
    tests: Sequence[LoggedTest]
    # By the revision's number.
    pins: Mapping[int, Pins]
    confirmations: Sequence[Confirmation] = ()
    withdrawals: Sequence[Withdrawal] = ()
    changes: Sequence[Change] = ()
    # The kinds of test that the aircraft is set to require.
    required: Sequence[str] = ()
    # A few failed readings of each fault that has been named, with their tests' ids.
    named: Mapping[str, Sequence[tuple[str, Reading]]] = field(default_factory=dict)

    @cached_property
    def withdrawn(self) -> dict[str, Withdrawal]:
        """By the id of what is withdrawn. A withdrawal can be withdrawn in its turn."""
        standing: dict[str, Withdrawal] = {}
        for withdrawal in sorted(self.withdrawals, key=lambda w: w.recorded, reverse=True):
            if withdrawal.id not in standing:
                standing[withdrawal.withdraws] = withdrawal
        return standing

    @cached_property
    def standing_tests(self) -> list[LoggedTest]:
        return sorted((t for t in self.tests if t.id not in self.withdrawn), key=lambda t: t.order)

    @cached_property
    def standing_confirmations(self) -> list[Confirmation]:
        standing = (c for c in self.confirmations if not (c.superseded or c.id in self.withdrawn))
        return sorted(standing, key=lambda c: c.recorded)
