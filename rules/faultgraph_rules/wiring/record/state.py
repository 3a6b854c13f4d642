"""The one function from an airframe's record to its verdict: `assess`."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.programs import smallest_program
from faultgraph_rules.wiring.proof.proof import Owed, Shown, all_owed, prove
from faultgraph_rules.wiring.record import validity
from faultgraph_rules.wiring.record.clearance import Clearances, still_owed
from faultgraph_rules.wiring.record.deferrals import with_deferred_readings
from faultgraph_rules.wiring.record.events import (
    Change,
    ChangeKind,
    Decision,
    Disposition,
    LoggedTest,
    Record,
    Withdrawal,
)
from faultgraph_rules.wiring.record.failures import failures
from faultgraph_rules.wiring.record.fault_states import Fault, FaultStates
from faultgraph_rules.wiring.record.faults import faults
from faultgraph_rules.wiring.record.repairs import Repair, repairs_made
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import AirframeState
from faultgraph_schema.wiring.tables import READINGS

_ASKED_AGAIN = ["node", "other", "kind", "against", "unit"]
_LIMITS = {"min_ohms": "max", "max_ohms": "min", "min_value": "max", "max_value": "min"}


@dataclass(frozen=True, eq=False)
class State:
    record: Record
    revision: int
    # Set-up faults first, as in a work list.
    faults: Sequence[Fault]
    # The readings that neither passed nor failed, in each test.
    inconclusive: Mapping[LoggedTest, Clearances]
    repairs: Sequence[Repair]
    retests: Mapping[LoggedTest, Retest]

    @property
    def verdict(self) -> AirframeState:
        if any(fault.owed for fault in self.faults):
            return AirframeState.OPEN
        proved = self._nothing_in_doubt and not self.owed and not self.open_deferrals
        return AirframeState.CLEAR if proved else AirframeState.INCOMPLETE

    @property
    def design(self) -> Netlist:
        return self.record.designs[self.revision]

    @cached_property
    def kinds(self) -> set[str]:
        return validity.kinds_needed(self.record)

    @cached_property
    def evidence(self) -> dict[LoggedTest, Evidence]:
        return self._evidence(np.zeros_like(self.design.wired))

    @cached_property
    def inspected(self) -> set[str]:
        return validity.inspected(self.record, self.design, self.repairs)

    @cached_property
    def shown(self) -> list[Shown]:
        return prove(self.design, self.kinds, list(self.evidence.values()), self.inspected)

    @cached_property
    def owed(self) -> list[Owed]:
        return all_owed(self.shown)

    @cached_property
    def undecided(self) -> dict[Reading, LoggedTest]:
        return {r: test for test, of in self.inconclusive.items() for r in still_owed(of)}

    @cached_property
    def open_deferrals(self) -> list[Disposition]:
        """A deferral ends when the nets of its wires are shown anew, and owe nothing."""
        design, still_open = self.design, []
        for deferral in self.record.decided(Decision.DEFERRAL):
            touched = design.differs_from(design.without(deferral.items))
            read = any(touched[test.first].any() for test in self.evidence.values())
            lacking = any((kind.lacking & touched).any() for kind in self.shown)
            if lacking or (touched.any() and not (read or self.inspected >= {*deferral.items})):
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
            validity.standing_evidence(self.record, self.revision, it, self.repairs, nowhere, rest)
            for test, it in self.retests.items()
            if test.counts
        ]
        # Loose ends that the absent wires leave are part of that work.
        inspected = self.inspected | ({*unprovable(rest)} - {*unprovable(self.design)})
        return not all_owed(prove(rest, self.kinds, evidence, inspected))

    @cached_property
    def digest(self) -> str:
        """Of all that a release signs. A run's name, and the releases themselves, are left out."""
        releases = {
            entry.id
            for entry in self.record.entries
            if isinstance(entry, Disposition) and entry.type == Decision.RELEASE
        }
        content = [
            [self.record.aircraft, self.record.serial, self.revision, self.verdict],
            [sorted(self.kinds), sorted(self.record.required.volts.items())],
            sorted([test.id, test.digest, str(test.claimed)] for test in self.record.tests),
            sorted(
                {
                    entry.id
                    for entry in self.record.entries
                    if entry.id not in releases
                    and not (isinstance(entry, Withdrawal) and entry.withdraws in releases)
                    and not (isinstance(entry, Change) and entry.kind is ChangeKind.RENAME)
                }
            ),
        ]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    @property
    def released(self) -> Disposition | None:
        signed = self.record.decided(Decision.RELEASE)
        return next((one for one in reversed(signed) if one.digest == self.digest), None)

    def program(self) -> pd.DataFrame:
        """The fewest readings that make it clear, once its real faults are repaired."""
        doubts = [(test, reading) for reading, test in self.undecided.items()]
        # The pins whose nets are read anew: they are to be repaired, or were rewired since.
        anew, rows = [], []
        for fault in self.faults:
            for failure, of in fault.failures.items():
                doubts += [(failure.test, reading) for reading in still_owed(of)]
                anew += failure.nodes if failure.real and still_owed(of) else []
        for test, reading in doubts:
            if self.retests[test].applies_to(reading, self.design):
                rows += self.retests[test].doubts[reading]
            else:
                anew += reading.ends
        # Each keeps the strictest limits that it has been judged by.
        again = table(READINGS, rows).groupby(_ASKED_AGAIN, dropna=False, sort=False).agg(_LIMITS)
        void = self.design.whole_nets(self.design.marked(anew))
        evidence = list(self._evidence(void).values())
        retests = table(READINGS, again.reset_index())
        return smallest_program(self.design, self.kinds, self.record.required, evidence, retests)

    @property
    def _nothing_in_doubt(self) -> bool:
        tested = any(len(test.readings) for test in self.retests if test.counts)
        return tested and not self.undecided and not self.record.unread

    def _evidence(self, void: np.ndarray) -> dict[LoggedTest, Evidence]:
        return {
            test: validity.standing_evidence(
                self.record,
                self.revision,
                retest,
                self.repairs,
                void | validity.void_for_deferred_work(self.record, self.design, test),
            )
            for test, retest in self.retests.items()
            if test.counts
        }


def assess(record: Record, revision: int | None = None) -> State:
    """Against that revision, or the one that the airframe was last tested to."""
    record = with_deferred_readings(record)
    repairs = repairs_made(record)
    standing = [repair for repair in repairs if repair.stands]
    groups = faults(record, failures(record, standing))
    states = FaultStates(record, [one for group in groups.values() for one in group], standing)
    found = [states.fault(name, group) for name, group in groups.items()]
    return State(
        record,
        revision or _last_tested_to(record),
        sorted(found, key=lambda fault: fault.shown.real),
        {test: states.inconclusive(test) for test in record.standing_tests},
        repairs,
        states.retests,
    )


def _last_tested_to(record: Record) -> int:
    tests = record.standing_tests or record.tests
    last = [test for test in tests if not (test.replaced_by or any(map(test.before, tests)))]
    return max((test.revision for test in last or tests), default=max(record.designs))
