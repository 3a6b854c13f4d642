"""The record's rules for from-to readings and nets, with no database and no model."""

import datetime

import numpy as np
import pandas as pd
import pytest

from faultgraph_rules.wiring.design.nets import NO_NET
from faultgraph_rules.wiring.record.checks import Check, confirmations
from faultgraph_rules.wiring.record.events import Found, LoggedTest, Pins, Record, ends
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.state import assess
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature

NOW = datetime.datetime(2026, 4, 1, tzinfo=datetime.UTC)
# A net of three pins, one of two, a one-ended wire and a pin with no wire.
NETS = {"A1": 0, "A2": 0, "A3": 0, "B1": 1, "B2": 1, "STUB": 2, "SPARE": NO_NET}
PINS = Pins(pd.Index(NETS), np.ones(len(NETS), bool), np.array(list(NETS.values())))

A2, A3, B = ("A1", "A2", "continuity"), ("A1", "A3", "continuity"), ("B1", "B2", "continuity")
CONTINUITY = [A2, A3, B]
INSULATION = [(node, "", "insulation") for node in ("A1", "B1", "STUB")]
JOINED = ("A2", "B2", "isolation")


def found(diagnosis, *readings, retest=(), rank=1):
    explains = {}
    for reading in readings:
        for node in ends(reading):
            kinds, others = explains.setdefault(node, ([], []))
            kinds.append(reading[2])
            others += set(ends(reading)) - {node}
    return Found(rank, "", diagnosis, f"place {rank}", explains=explains, retest=retest)


def logged(day, readings, failed=(), findings=(), revision=1, **more):
    results = dict.fromkeys(readings, "pass") | dict.fromkeys(failed, "fail")
    passed = {kind: [] for *_, kind in results}
    for reading in set(readings) - set(failed):
        passed[reading[2]] += PINS.names.get_indexer(ends(reading)).tolist()
    passed = {kind: np.array(nodes, dtype=int) for kind, nodes in passed.items()}
    name, date = f"day {day}", datetime.date(2026, 3, day)
    given = {"results": results, "passed": passed, "findings": findings} | more
    return LoggedTest(name, name, revision, date, None, NOW, NOW, **given)


def state(*tests, said=(), **more):
    return assess(Record("A", "17", tests, {1: PINS, 2: PINS}, said, **more))


def checked(first, number=0, **said):
    fault = state(first).faults[number]
    return confirmations(fault, fault.shown, Check(**said), Signature("Ada", NOW))


def repaired(first, number=0):
    return checked(first, number, repair="Mended", repaired_on=datetime.date(2026, 3, 2))


def test_one_insulation_reading_covers_a_net_and_a_lone_pin_owes_no_continuity():
    assert state(logged(1, CONTINUITY + INSULATION)).verdict == "clear"
    partial = state(logged(1, CONTINUITY + INSULATION[1:]))
    assert partial.verdict == "incomplete" and partial.coverage[1].untested == ["A1", "A2", "A3"]


def test_a_design_that_leaves_wires_out_owes_all_its_pins():
    spare = state(logged(1, [*CONTINUITY, ("SPARE", "", "continuity")]))
    assert spare.coverage[0].untested == ["STUB"]


def test_a_test_of_an_earlier_revision_covers_nothing():
    assert state(logged(1, CONTINUITY), logged(3, [B], revision=2)).verdict == "incomplete"


@pytest.mark.parametrize(
    ("first", "retest", "verdict"),
    [
        (CONTINUITY, CONTINUITY, "open"),
        (CONTINUITY, [JOINED], "clear"),
        (CONTINUITY, [("A1", "B1", "isolation")], "clear"),
        (CONTINUITY, INSULATION, "clear"),
        # Insulation that passed beside the short was taken against ground.
        (CONTINUITY + INSULATION, INSULATION, "open"),
    ],
)
def test_what_clears_a_short_that_a_scan_found(first, retest, verdict):
    first = logged(1, first, [JOINED], [found("Short", JOINED)])
    assert state(first, logged(3, retest), said=repaired(first)).verdict == verdict


def test_a_wire_that_arrived_on_the_wrong_pin_is_cleared_by_its_continuity():
    first = logged(1, CONTINUITY, [A2, B, JOINED], [found("Fault3", A2, B, JOINED)])
    assert state(first, logged(3, [A2, B]), said=repaired(first)).verdict == "clear"
    assert state(first, logged(3, [A2]), said=repaired(first)).verdict == "open"


def test_low_insulation_that_a_swap_explains_owes_only_its_retest():
    both = CONTINUITY + INSULATION
    swap = found("Fault2", A2, B, JOINED, INSULATION[0], retest=["A1", "A2", "A3", "B1", "B2"])
    first = logged(1, both, [A2, B, JOINED, INSULATION[0]], [swap])
    assert state(first, logged(3, CONTINUITY)).verdict == "open"
    assert state(first, logged(3, both)).verdict == "clear"

    leak = found("Fault4", INSULATION[1], rank=2)
    leaking = logged(1, both, [*first.failed, INSULATION[1]], [swap, leak])
    standings = [fault.standing[0] for fault in state(leaking, logged(3, both)).faults]
    assert standings == ["cleared", "intermittent"]


def test_a_failure_that_no_finding_explains_is_real():
    first = logged(1, CONTINUITY + INSULATION, [A2, INSULATION[0]], [found("Fault1", A2)])
    assert state(first, logged(3, CONTINUITY + INSULATION)).verdict == "open"


def test_mending_one_branch_of_a_net_does_not_mend_the_other():
    findings = [found("Fault4", A2), found("Fault4", A3, rank=2)]
    first = logged(1, CONTINUITY, [A2, A3], findings)
    after = state(first, logged(3, CONTINUITY), said=repaired(first))
    assert [fault.standing[0] for fault in after.faults] == ["cleared", "intermittent"]


def test_a_pass_behind_a_set_up_fault_clears_nothing():
    first = logged(1, CONTINUITY, [A2], [found("Fault4", A2)])
    behind = logged(3, CONTINUITY, [B], [found("Fault1", B, retest=["A2", "B1", "B2"])])
    assert all(fault.owed for fault in state(first, behind, said=repaired(first)).faults)


def test_a_new_model_keeps_a_fault_s_id_and_cannot_clear_it():
    (before,) = state(logged(1, CONTINUITY, [A2, B], [found("Fault3", A2, B)])).faults
    named = {"Fknown": anchors(list(before.sightings))}
    first = logged(1, CONTINUITY, [A2, B], [found("Fault2", A2, B)], once_real=frozenset([A2, B]))
    (after,) = state(first, logged(3, CONTINUITY), named=named).faults
    assert after.id == "Fknown" and "an earlier model called it real" in after.standing[1]
    with pytest.raises(FaultgraphError, match="Say why"):
        checked(first)
    said = checked(first, reason="The leads were swapped")
    assert state(first, logged(3, CONTINUITY), said=said).verdict == "clear"


def test_a_person_s_real_cause_holds_when_the_model_blames_the_set_up_again():
    first, again = (logged(day, CONTINUITY, [B], [found("Fault1", B)]) for day in (1, 3))
    (fault,) = state(first, again, said=checked(first, cause="Fault4")).faults
    assert [sighting.cause for sighting in fault.sightings] == ["Fault4", "Fault4"]
