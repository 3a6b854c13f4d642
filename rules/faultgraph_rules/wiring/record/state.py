"""The one function from an airframe's record to its verdict: `assess`."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.breakers import poles
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.programs import smallest_program
from faultgraph_rules.wiring.proof.proof import Owed, Shown, all_owed, prove
from faultgraph_rules.wiring.proof.requirements import Demands
from faultgraph_rules.wiring.record import validity
from faultgraph_rules.wiring.record.clearance import Clearance, Clearances, Reason, still_owed
from faultgraph_rules.wiring.record.deferrals import with_deferred_readings
from faultgraph_rules.wiring.record.events import (
    Decision,
    Disposition,
    LoggedTest,
    Record,
)
from faultgraph_rules.wiring.record.failures import failures
from faultgraph_rules.wiring.record.fault_states import Fault, FaultStates
from faultgraph_rules.wiring.record.faults import faults
from faultgraph_rules.wiring.record.leads import JointFailure
from faultgraph_rules.wiring.record.releases import signed_events, standing_release
from faultgraph_rules.wiring.record.repairs import Repair, repairs_made
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_rules.wiring.record.work import Disturbance, disturbances, pins_repaired
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import AirframeState, FaultState
from faultgraph_schema.wiring.tables import READINGS

_ASKED_AGAIN = ["node", "other", "kind", "against", "unit", "operated"]
_STRICTEST = {
    **dict.fromkeys(["min_ohms", "min_value", "volts"], "max"),
    **dict.fromkeys(["max_ohms", "max_value"], "min"),
}


@dataclass(frozen=True, eq=False)
class State:
    """How an airframe stands: its faults, its evidence, and what it owes."""

    record: Record
    revision: int
    # Set-up faults first, as in a work list.
    faults: Sequence[Fault]
    # The readings that neither passed nor failed, in each test.
    inconclusive: Mapping[LoggedTest, Clearances]
    repairs: Sequence[Repair]
    retests: Mapping[LoggedTest, Retest]
    # The tester connectors and leads whose failures need nobody's word.
    excused: Collection[JointFailure]
    released: Disposition | None

    @property
    def verdict(self) -> AirframeState:
        if self.released and self.released.signed:
            return self.released.signed.verdict
        if any(fault.owed for fault in self.faults):
            return AirframeState.OPEN
        waits = self.open_deferrals or any(f.state == FaultState.DEFERRED for f in self.faults)
        proved = self._nothing_in_doubt and not self.owed and not waits
        return AirframeState.CLEAR if proved else AirframeState.INCOMPLETE

    @property
    def design(self) -> Netlist:
        return self.record.designs[self.revision]

    @cached_property
    def demands(self) -> Demands:
        return validity.demands(self.record, self.design, self.retests.values())

    @cached_property
    def evidence(self) -> dict[LoggedTest, Evidence]:
        return self._evidence(np.zeros_like(self.design.wired))

    @cached_property
    def inspected(self) -> set[str]:
        return validity.inspected(self.record, self.design, self._work)

    @cached_property
    def shown(self) -> list[Shown]:
        shown = prove(self.design, self.demands, list(self.evidence.values()), self.inspected)
        if self._is_released_whole:
            # An earlier Faultgraph may have asked for less.
            return [replace(kind, lacking=np.zeros_like(kind.pins), owed=[]) for kind in shown]
        return shown

    @cached_property
    def owed(self) -> list[Owed]:
        return all_owed(self.shown)

    @cached_property
    def undecided(self) -> dict[Reading, LoggedTest]:
        return {r: test for test, of in self.inconclusive.items() for r in still_owed(of)}

    @cached_property
    def pins_to_retest(self) -> dict[str, set[str]]:
        """By the kind of test, those that an open fault or an inconclusive reading asks for."""
        pins: dict[str, set[str]] = defaultdict(set)
        for reading in chain(self.undecided, *(fault.owed for fault in self.faults)):
            pins[reading.kind].update(reading.ends)
        return dict(pins)

    @cached_property
    def open_deferrals(self) -> list[Disposition]:
        """A deferral ends when the nets of its wires are shown anew, and owe nothing."""
        design, still_open = self.design, []
        waiting = {d for test in self.record.standing_tests for d in test.waiting.values()}
        for deferral in () if self._is_released_whole else self.record.decided(Decision.DEFERRAL):
            touched = design.differs_from(design.without(deferral.items))
            read = any(touched[test.first].any() for test in self.evidence.values())
            lacking = any((kind.lacking & touched).any() for kind in self.shown)
            unseen = touched.any() and not (read or self.inspected >= {*deferral.items})
            if lacking or unseen or deferral in waiting:
                still_open.append(deferral)
        return still_open

    @cached_property
    def owes_only_deferred_work(self) -> bool:
        """Whether it would be clear if the design lacked those wires."""
        if (
            not self.open_deferrals
            or self.verdict == AirframeState.OPEN
            or not self._nothing_in_doubt
        ):
            return False
        rest = self.design.without([w for one in self.open_deferrals for w in one.items])
        nowhere = np.zeros_like(rest.wired)
        evidence = [
            validity.standing_evidence(
                self.record, self.revision, retest, self._work, nowhere, rest
            )
            for test, retest in self.retests.items()
            if test.counts
        ]
        # Loose ends and breakers that the absent wires leave are part of that work.
        loose_ends = {*unprovable(rest)} - {*unprovable(self.design)}
        cut_off = {pole.part for pole in {*poles(rest)} - {*poles(self.design)} if not pole.node}
        inspected = self.inspected | loose_ends | cut_off
        return not all_owed(prove(rest, self.demands, evidence, inspected))

    @cached_property
    def digest(self) -> str:
        """Of all that a release signs. A run's name, and the releases themselves, are left out."""
        if self.released and self.released.digest:
            return self.released.digest
        record, required = self.record, self.record.required
        content = [
            [record.aircraft, record.serial, self.revision, self.verdict],
            [sorted(self.demands.kinds), required.across_zones, sorted(required.volts.items())],
            sorted([test.id, test.digest, str(test.claimed)] for test in record.tests),
            sorted(signed_events(record)),
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    def program(self) -> pd.DataFrame:
        """The fewest readings that make it clear, once its real faults are repaired."""
        if self._is_released_whole:
            return table(READINGS)
        evidence, retests = self.foreseen()
        return smallest_program(
            self.design, self.demands, self.record.required, evidence, self.inspected, retests
        )

    def foreseen(self) -> tuple[list[Evidence], pd.DataFrame]:
        """The evidence that will stand once its real faults are repaired, and the rows in doubt."""
        doubts = [(test, reading) for reading, test in self.undecided.items()]
        # The pins whose nets are read anew: they are to be repaired, or were rewired since.
        anew: list[str] = []
        for fault in self.faults:
            for failure, of in fault.failures.items():
                waiting = [r for r in of if of[r].state == FaultState.DEFERRED]
                owed = [r for r in still_owed(of) if of[r].reason != Reason.PASSED_UNCONFIRMED]
                doubts += [(failure.test, reading) for reading in [*owed, *waiting]]
                if failure.real and owed:
                    anew += pins_repaired(
                        failure.readings, self.record.designs[failure.test.revision]
                    )
        rows = []
        for test, reading in doubts:
            if self.retests[test].applies_to(reading, self.design):
                rows += self.retests[test].doubts[reading]
            else:
                anew += reading.ends
        # Each keeps the strictest limits and the highest voltage that it has been judged by.
        again = table(READINGS, rows).groupby(_ASKED_AGAIN, dropna=False, sort=False)
        void = self.design.whole_nets(self.design.marked(anew))
        retests = table(READINGS, again.agg(_STRICTEST).reset_index())
        return list(self._evidence(void).values()), retests

    @property
    def _is_released_whole(self) -> bool:
        signed = self.released and self.released.signed
        return bool(signed and signed.verdict == AirframeState.CLEAR)

    @property
    def _nothing_in_doubt(self) -> bool:
        tested = any(len(test.readings) for test in self.retests if test.counts)
        return tested and not (self.undecided or self.record.unread or self.record.lost_writes)

    @cached_property
    def _work(self) -> list[Disturbance]:
        return disturbances(self.record, self.repairs)

    def _evidence(self, void: np.ndarray) -> dict[LoggedTest, Evidence]:
        return {
            test: validity.standing_evidence(
                self.record,
                self.revision,
                retest,
                self._work,
                void | validity.void_for_deferred_work(self.record, self.design, test),
            )
            for test, retest in self.retests.items()
            if test.counts
        }


def assess(record: Record, revision: int | None = None) -> State:
    """Against that revision, or the newest that the airframe has been tested to."""
    release = standing_release(record)
    if release and revision not in (None, release.revision):
        release = None
    if release and release.signed:
        record, revision = replace(record, required=release.signed.required), release.revision
    record = with_deferred_readings(record)
    repairs = repairs_made(record)
    standing = [repair for repair in repairs if repair.stands]
    groups = faults(record, failures(record, standing))
    states = FaultStates(record, [one for group in groups.values() for one in group], standing)
    found = [states.fault(name, group) for name, group in groups.items()]
    inconclusive = {test: states.inconclusive(test) for test in record.standing_tests}
    if release:
        found = [
            replace(fault, failures={f: _as_signed(of) for f, of in fault.failures.items()})
            for fault in found
        ]
        inconclusive = {test: _as_signed(of) for test, of in inconclusive.items()}
    return State(
        record,
        revision or _newest_tested_to(record),
        sorted(found, key=lambda fault: fault.shown.real),
        inconclusive,
        repairs,
        states.retests,
        states.excused,
        release,
    )


def _as_signed(clearances: Clearances) -> Clearances:
    """Nothing was owed at the release, whatever a later model or a later rule would say."""
    released = Clearance(FaultState.CLEARED, Reason.RELEASED)
    return {**clearances, **dict.fromkeys(still_owed(clearances), released)}


def _newest_tested_to(record: Record) -> int:
    """A later log of an older revision doesn't take a newer one's wires out again."""
    tests = [test for test in record.standing_tests if not test.replaced_by] or record.tests
    return max((test.revision for test in tests), default=max(record.designs))
