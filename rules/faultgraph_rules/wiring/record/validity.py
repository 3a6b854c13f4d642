"""Which evidence still stands. Work on a net voids what was shown of it before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.breakers import poles
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.design.proofs import unprovable
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.proof import kinds_read
from faultgraph_rules.wiring.proof.requirements import Demands
from faultgraph_rules.wiring.record.deferrals import may_show_done, shown_fitted
from faultgraph_rules.wiring.record.events import DEFERRED, Decision, LoggedTest, Record
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_rules.wiring.record.work import Disturbance, disturbed_since
from faultgraph_rules.wiring.rows import nodes_of
from faultgraph_schema.times import instant
from faultgraph_schema.wiring.tables import (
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
    work: Sequence[Disturbance],
    void: np.ndarray,
    design: Netlist | None = None,
) -> Evidence:
    """What a test shows of that revision now, on the pins that aren't `void` for other reasons."""
    test, whole = retest.test, record.designs[revision]
    design, passes = design or whole, retest.passes
    for mask in _voids(record, whole, test, work):
        void = void | mask
    if gone := _pins_gone(retest.design, whole):
        # Those readings were of wires that have been taken out since.
        passes = passes[[gone.isdisjoint(ends) for ends in passes[["node", "other"]].tolist()]]
    hidden = design.marked(retest.hidden | retest.unproved)
    reach = None if retest.all_means is None else in_design(retest.reach, retest.design, design)
    return Evidence(design, passes, record.required.volts, ~void, hidden, reach)


def _pins_gone(earlier: Netlist, design: Netlist) -> set[str]:
    return set() if earlier is design else earlier.position.keys() - design.position.keys()


def in_design(mask: np.ndarray, of: Netlist, design: Netlist) -> np.ndarray:
    """A mask of one design's pins, for another."""
    return mask if of.pins is design.pins else design.pins.isin(of.pins[mask])


def _voids(
    record: Record, design: Netlist, test: LoggedTest, work: Sequence[Disturbance]
) -> Iterator[np.ndarray]:
    yield disturbed_since(work, design, test.span)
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
        rest = design.without(deferral.items)
        touched = design.differs_from(rest)
        if not may_show_done(record, deferral, test):
            void |= touched
            continue
        # Where continuity can show that they are in, nothing counts from before it has.
        parted = touched & (design.net_sizes[design.net] > rest.net_sizes[rest.net])
        for other in record.standing_tests:
            if (other is test or other.before(test)) and may_show_done(record, deferral, other):
                parted &= ~design.whole_nets(design.marked(shown_fitted(record, deferral, other)))
        void |= parted & design.reachable
    return design.whole_nets(void)


def inspected(record: Record, design: Netlist, work: Sequence[Disturbance]) -> set[str]:
    """The wires and parts whose inspection came after the last work on their nets."""
    items = set()
    for inspection in record.decided(Decision.INSPECTION):
        void = disturbed_since(work, design, instant(inspection.recorded))
        void |= design.differs_from(record.designs[inspection.revision])
        changed = set(design.pins[void])
        deferrals = [
            d for d in record.decided(Decision.DEFERRAL) if d.recorded > inspection.recorded
        ]
        sound = {i for i in inspection.items if changed.isdisjoint(inspectable(design).get(i, ()))}
        items |= sound.difference(*(deferral.items for deferral in deferrals))
    return items


@lru_cache(maxsize=8)
def inspectable(design: Netlist) -> dict[str, set[str]]:
    """The wires and parts that an inspection may show, each with its pins."""
    pins = defaultdict(set, {item: {*ends} for item, (_, ends) in unprovable(design).items()})
    for pole in poles(design):
        pins[pole.part].add(pole.terminal)
    return dict(pins)


def demands(record: Record, design: Netlist, retests: Iterable[Retest]) -> Demands:
    """What the aircraft requires, for the tests and the revisions that this airframe has had."""
    required, made = record.required, [r for r in retests if not r.test.replaced_by]
    zones = [in_design(retest.reach, retest.design, design) for retest in made]
    earlier = {record.designs[test.revision] for test in record.standing_tests} - {design}
    removed = {ends for old in earlier for ends in _removed_wires(old, design)}
    return Demands(
        Demands.of(required, kinds_had(record)).kinds,
        () if required.across_zones else list({zone.tobytes(): zone for zone in zones}.values()),
        sorted(removed) if required.shorts else (),
    )


def kinds_had(record: Record) -> set[str]:
    """The kinds of test that it has had. Readings that only retest a short add none."""
    shorted = nodes_of(r for test in record.tests for r in test.results if r.kind == ISOLATION)
    kinds = set()
    for test in record.standing_tests:
        if not test.replaced_by:
            design, rows = record.designs[test.revision], test.readings
            if shorted:
                answering = np.append(design.whole_nets(design.marked(shorted)), False)
                rows = rows[~answering[design.places(rows["node"])] | (rows["result"] != PASS)]
            kinds |= kinds_read(rows)
    return kinds


def _removed_wires(old: Netlist, design: Netlist) -> Iterator[tuple[str, str]]:
    """Two pins that were joined, of which one now has no wire. Nets are shown apart anyway."""
    bare = old.has_far_end & ~in_design(design.wired, design, old)
    direct = old.wire_ends[:, bare[old.wire_ends].any(axis=0)]
    pairs = direct.T.tolist()
    for pin in np.setdiff1d(np.flatnonzero(bare), direct):
        others = np.flatnonzero(old.reachable & (old.net == old.net[pin]))
        pairs.append([pin, min(others[others != pin], key=lambda other: bare[other])])
    for pair in pairs:
        node, other = sorted(old.pins[pair])
        yield node, other


def passes_lost(judged: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """The rows that an earlier release passed and today's rules don't, with their new results."""
    again = judge(judged[judged["result"] == PASS].drop(columns="result"), topology)
    hooked = topology.nodes.loc[topology.nodes["equipment"].notna(), "node"]
    reached = again["node"].isin(hooked) & again["other"].fillna(again["node"]).isin(hooked)
    again.loc[(again["qualifier"] == UNLISTED) & ~reached & (len(hooked) > 0), "result"] = UNDECIDED
    return again[again["result"] != PASS]
