"""The rules by which a node is cleared, across a run and its retests.

A pin behind a set-up fault wasn't seen, so it owes a pass of every test that its run held. A real
fault owes a recorded repair, and after it a pass of every test that it failed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from faultgraph_cypher.wiring.confirmations import Confirmation
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.classes import PSEUDO_FAULTS
from faultgraph_schema.wiring.tables import CONTINUITY, FAIL, ISOLATION, PASS, UNDECIDED

CLEARED, OPEN, INTERMITTENT, UNCOVERED = "cleared", "open", "intermittent", "uncovered"
STATES = (UNCOVERED, INTERMITTENT, OPEN, CLEARED)

# A kind of reading, and the node at its other end, or "".
Test = tuple[str, str]


@dataclass(frozen=True, eq=False)
class Attempt:
    """A run, or one of its retests, with what was concluded from it."""

    run: Run
    # Of every node that any of the attempts put in doubt.
    readings: pd.DataFrame
    # The class of each node that didn't pass, and the nodes that a set-up fault may have hidden.
    diagnoses: dict[str, str]
    hidden: set[str]
    confirmations: Sequence[Confirmation]


@dataclass
class _Record:
    """What one node still owes. Numbers count attempts."""

    # For each test, the attempt that last passed it, or None while it is owed.
    tests: dict[Test, int | None] = field(default_factory=dict)
    diagnosis: str = "Success"
    failed_at: int | None = None
    first_real_at: int | None = None
    real_at: int | None = None
    really_failed: set[Test] = field(default_factory=set)
    # The tests that a set-up fault hid, and that no retest has decided since.
    unseen: set[Test] = field(default_factory=set)

    @property
    def real(self) -> bool:
        return self.real_at is not None


def clearance(attempts: Sequence[Attempt]) -> pd.DataFrame:
    """A row for each node in doubt. `seen` is false while a set-up fault may still hide it."""
    records: dict[str, _Record] = {}
    repairs: dict[str, list[tuple[int, Confirmation]]] = {}
    for number, attempt in enumerate(attempts):
        causes = attempt.diagnoses | {n: c.cause for c in attempt.confirmations for n in c.nodes}
        for node, results in _results_by_node(attempt.readings).items():
            record = records.setdefault(node, _Record())
            _follow(record, number, results, causes.get(node), node in attempt.hidden)
        for confirmation in attempt.confirmations:
            for node in confirmation.nodes if confirmation.repair else ():
                repairs.setdefault(node, []).append((number, confirmation))

    rows = [
        (node, *_state(it, repairs.get(node, []), attempts), it.diagnosis, it.real, not it.unseen)
        for node, it in sorted(records.items())
        if it.tests
    ]
    table = pd.DataFrame(rows, columns=["node", "state", "reason", "diagnosis", "real", "seen"])
    return table.astype({"node": "str", "real": bool, "seen": bool})


def _results_by_node(readings: pd.DataFrame) -> dict[str, dict[Test, str]]:
    results: dict[str, dict[Test, str]] = {}
    rows = readings[["node", "kind", "other", "result"]].fillna("").to_numpy().tolist()
    for node, kind, other, result in rows:
        results.setdefault(node, {})[kind, other] = result
    return results


def _answers(given: Test, owed: Test) -> bool:
    """A reading of a whole node and a from-to reading answer for each other, but for isolation."""
    return given == owed or (given[0] == owed[0] != ISOLATION and "" in (given[1], owed[1]))


def _follow(
    record: _Record, number: int, results: dict[Test, str], cause: str | None, hidden: bool
) -> None:
    for owed in record.tests:
        answers = [result for test, result in results.items() if _answers(test, owed)]
        if answers:
            record.tests[owed] = number if set(answers) == {PASS} and not hidden else None
            if UNDECIDED not in answers:
                record.unseen.discard(owed)
    record.unseen |= results.keys() if hidden else set()
    record.tests |= {test: None for test, result in results.items() if hidden or result != PASS}

    if failed := {test for test, result in results.items() if result == FAIL}:
        record.failed_at, record.diagnosis = number, cause or record.diagnosis
        # Only continuity can fail because of the set-up, whatever anyone has said.
        if cause not in PSEUDO_FAULTS or any(kind != CONTINUITY for kind, _ in failed):
            record.first_real_at = number if record.real_at is None else record.first_real_at
            record.real_at = number
            record.really_failed |= failed
    elif record.failed_at is None and cause:
        record.diagnosis = cause


def _state(
    record: _Record, repairs: list[tuple[int, Confirmation]], attempts: Sequence[Attempt]
) -> tuple[str, str]:
    def made_before(repair: tuple[int, Confirmation], number: int) -> bool:
        (found_at, confirmation), run = repair, attempts[number].run
        if confirmation.repaired_on:
            return found_at < number and confirmation.repaired_on <= run.date
        recorded = confirmation.repair_recorded
        return found_at < number and recorded is not None and recorded <= run.stored

    real_at = record.real_at
    # A repair is void if the fault was seen again after it.
    standing = [r for r in repairs if real_at is not None and not made_before(r, real_at)]
    if owed := sorted({test[0] for test, passed in record.tests.items() if passed is None}):
        waiting = f"needs a pass of {' and '.join(owed)}"
        if real_at is None:
            return OPEN, waiting
        state = UNCOVERED if record.first_real_at else OPEN
        return state, f"repaired; {waiting}" if standing else f"needs a repair; then {waiting}"
    if real_at is None:
        return CLEARED, "passed its retest"
    if not standing:
        return INTERMITTENT, "passed with no recorded repair"
    passed_at = min(record.tests[test] or 0 for test in record.really_failed)
    if any(made_before(repair, passed_at) for repair in standing):
        return CLEARED, "repaired, and passed its retest"
    return OPEN, "passed before its repair was recorded; retest it, or give the repair's date"
