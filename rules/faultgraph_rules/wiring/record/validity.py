"""Which evidence still stands. Work on a net voids what was shown of it before."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.proof import kinds_read
from faultgraph_rules.wiring.record.deferrals import may_show_done
from faultgraph_rules.wiring.record.events import DEFERRED, Decision, LoggedTest, Record
from faultgraph_rules.wiring.record.repairs import Repair
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_schema.times import instant
from faultgraph_schema.wiring.tables import (
    HIPOT,
    INSULATION,
    ISOLATION,
    PASS,
    UNDECIDED,
    UNLISTED,
    Topology,
)


def standing_evidence(
    record: Record,
    revision: int,
    retest: Retest,
    repairs: Sequence[Repair],
    void: np.ndarray,
    design: Netlist | None = None,
) -> Evidence:
    """What a test shows of that revision now, on the pins that aren't `void` for other reasons."""
    test, whole = retest.test, record.designs[revision]
    design = design or whole
    for mask in _voids(record, whole, test, repairs):
        void = void | mask
    # Having tested each zone against itself doesn't make one zone against another a requirement.
    hooked_up = test.hooked_up if ISOLATION in record.required.kinds else None
    return Evidence(design, retest.passes, ~void, design.marked(retest.hidden), hooked_up)


def _voids(
    record: Record, design: Netlist, test: LoggedTest, repairs: Sequence[Repair]
) -> Iterator[np.ndarray]:
    since = [r for r in repairs if r.of_wiring and not r.span.before(test.span)]
    yield design.whole_nets(design.marked([node for repair in since for node in repair.nodes]))
    built_since = {t.revision for t in record.standing_tests if t is test or test.before(t)}
    for revision in built_since:
        yield design.differs_from(record.designs[revision])
    if any(t.failed_unseen and not t.before(test) for t in record.standing_tests):
        yield np.ones(len(design.pins), bool)


def void_for_deferred_work(record: Record, design: Netlist, test: LoggedTest) -> np.ndarray:
    """The nets that still lacked a deferred wire when the test was made."""
    void = design.marked(
        [
            node
            for other in record.standing_tests
            if not other.before(test)
            for reading, result in other.results.items()
            if result == DEFERRED
            for node in reading.ends
        ]
    )
    for deferral in record.decided(Decision.DEFERRAL):
        if not may_show_done(record, deferral, test):
            void |= design.differs_from(design.without(deferral.items))
    return design.whole_nets(void)


def inspected(record: Record, design: Netlist, repairs: Sequence[Repair]) -> set[str]:
    """The wires and parts whose inspection came after the last work on their nets."""
    nodes = {item: pins for item, (_, pins) in unprovable(design).items()}
    items = set()
    for inspection in record.decided(Decision.INSPECTION):
        since = [
            r for r in repairs if r.of_wiring and not r.span.before(instant(inspection.recorded))
        ]
        void = design.whole_nets(design.marked([node for r in since for node in r.nodes]))
        void |= design.differs_from(record.designs[inspection.revision])
        changed = set(design.pins[void])
        deferred = record.decided(Decision.DEFERRAL)
        later = {
            wire for one in deferred if one.recorded > inspection.recorded for wire in one.items
        }
        items |= {i for i in inspection.items if changed.isdisjoint(nodes.get(i, ()))} - later
    return items


def kinds_needed(record: Record) -> set[str]:
    """Those that the aircraft requires, and those that the airframe has had."""
    shorted = {
        node
        for test in record.tests
        for reading in test.results
        if reading.kind == ISOLATION
        for node in reading.ends
    }
    kinds = set(record.required.kinds)
    for test in record.standing_tests:
        if not test.replaced_by:
            design, rows = record.designs[test.revision], test.readings
            read = Evidence(design, rows[(rows["result"] == PASS) | (rows["kind"] != ISOLATION)])
            kinds |= kinds_read(read, design.whole_nets(design.marked(shorted)))
            kinds |= {reading.kind for reading in test.results} & {INSULATION, HIPOT}
    return kinds


def passes_lost(judged: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """The rows that an earlier release passed and today's rules don't, with their new results."""
    again = judge(judged[judged["result"] == PASS].drop(columns="result"), topology)
    hooked = topology.nodes.loc[topology.nodes["equipment"].notna(), "node"]
    reached = again["node"].isin(hooked) & again["other"].fillna(again["node"]).isin(hooked)
    again.loc[(again["qualifier"] == UNLISTED) & ~reached & (len(hooked) > 0), "result"] = UNDECIDED
    return again[again["result"] != PASS]
