"""The record's rules, one by one, with no database and no model."""

import datetime
from dataclasses import replace
from zoneinfo import ZoneInfo

import pandas as pd
import pytest

from faultgraph.wiring.record.fault_rows import why
from faultgraph.wiring.record.verdict_rows import claim
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.confirming import Check, confirmations
from faultgraph_rules.wiring.record.events import LoggedTest, Record, Withdrawal, signed
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.state import assess
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import Signature
from faultgraph_schema.tables import table
from faultgraph_schema.times import stated
from faultgraph_schema.wiring import tables as t
from tests.rules.wiring.histories import finding

NOW = datetime.datetime(2026, 4, 1, tzinfo=datetime.UTC)
ADA = Signature("Ada", NOW)
# A net of three pins, one of two, a one-ended wire and a pin with no wire.
WIRES = {"WA2": ["A1", "A2"], "WA3": ["A1", "A3"], "WB": ["B1", "B2"], "WS": ["STUB"]}


def design(wires):
    pins = ["A1", "A2", "A3", "B1", "B2", "STUB", "SPARE"]
    ends = [{"wire": wire, "node": pin} for wire, its in wires.items() for pin in its]
    nodes = table(t.NODES, {"node": pins, "plug": "P", "pin": pins})
    return Netlist(t.Topology(table(t.EQUIPMENT), table(t.PLUGS), nodes, table(t.WIRES, ends)))


# The second revision has a twin of WB.
DESIGNS = {1: design(WIRES), 2: design(WIRES | {"WB2": ["B1", "B2"]})}

A2, A3, B = ("A1", "A2", "continuity"), ("A1", "A3", "continuity"), ("B1", "B2", "continuity")
CONTINUITY = [A2, A3, B]
GROUND = [(node, "", "insulation") for node in ("A1", "B1", "STUB")]
ALL = [(*reading, "all") for reading in GROUND]
JOINED = ("A2", "B2", "isolation")


def logged(day, readings, failed=(), findings=(), revision=1, cells=None, **more):
    """`cells` gives some readings other columns."""
    rows = [
        dict(zip(["node", "other", "kind", "against"], [it or None for it in row], strict=False))
        | {"result": "fail" if row in failed else "pass", "qualifier": "="}
        | (cells or {}).get(row, {})
        for row in dict.fromkeys([*readings, *failed])
    ]
    name, date = f"day {day}", datetime.date(2026, 3, day)
    given = {"date": date, "claimed": stated(date, None, datetime.UTC), "findings": findings}
    return LoggedTest(name, name, revision, as_rows(pd.DataFrame(rows)), NOW, **given | more)


def state(*tests, said=(), **more):
    """Shorts are waived unless a test says otherwise, so that each shows one rule."""
    return assess(
        Record("A", "17", tests, DESIGNS, said, **{"required": Required(shorts=False)} | more)
    )


def owed(*tests, **more):
    return [claim(one) for one in state(*tests, **more).owed]


def checked(first, number=0, before=(), signature=ADA, **said):
    fault = state(first, said=before).faults[number]
    return confirmations(fault, fault.shown, Check(**said), signature)


def repaired(first, number=0):
    return checked(first, number, repair="New crimp", repaired_on=datetime.date(2026, 3, 2))


def later(minutes, by="Ada"):
    return Signature(by, NOW + datetime.timedelta(minutes=minutes))


def test_one_insulation_reading_covers_a_net_and_a_lone_pin_owes_no_continuity():
    assert state(logged(1, CONTINUITY + GROUND)).verdict == "clear"
    assert owed(logged(1, CONTINUITY + GROUND[1:])) == ["A1 is insulated from the structure"]


def test_continuity_is_owed_though_it_was_never_read():
    assert owed(logged(1, GROUND)) == ["A1 meets A2", "A1 meets A3", "B1 meets B2"]


def test_a_row_for_one_pin_stands_for_that_pin():
    alone = [(pin, "", "continuity") for pin in ("A1", "A2", "B1", "B2")]
    assert owed(logged(1, alone)) == ["A1 meets A3"]
    assert owed(logged(1, [*alone, ("A2", "A3", "continuity")])) == []


def test_a_design_that_leaves_wires_out_owes_all_its_pins():
    assert owed(logged(1, [*CONTINUITY, ("SPARE", "", "continuity")])) == ["STUB has continuity"]


def test_nets_are_apart_by_a_reading_between_them_or_against_all_but_not_against_ground():
    required = {"required": Required(("isolation",))}
    pairs = [("A1", "B1", "isolation"), ("A3", "STUB", "isolation")]
    assert len(owed(logged(1, CONTINUITY + GROUND), **required)) == 2
    assert owed(logged(1, CONTINUITY + pairs), **required) == ["B1 is apart from STUB"]
    assert owed(logged(1, CONTINUITY + GROUND + ALL[:2]), **required) == []


def test_all_means_the_pins_of_that_hook_up():
    nose = logged(2, [A2, A3, ALL[0]], hook_up=dict.fromkeys(["A1", "A2", "A3"], "Z"))
    tail = logged(3, [B, *ALL[1:]], hook_up=dict.fromkeys(["B1", "B2", "STUB"], "Z"))
    assert state(nose, tail).verdict == "clear"
    required = {"required": Required(("isolation",))}
    assert owed(nose, tail, **required) == ["A1 is apart from 2 other nets, such as STUB's"]
    assert owed(nose, tail, logged(4, ALL[:1]), **required) == []

    # A short between two zones is never answered from within one.
    shorted = logged(1, CONTINUITY, [JOINED], [finding("Short", [JOINED])])
    zones = logged(3, [A2, A3, ALL[0]], hook_up=nose.hook_up), replace(tail, id="tail")
    assert state(shorted, *zones, said=repaired(shorted)).verdict == "open"


def test_a_reading_below_the_required_voltage_or_with_none_is_no_evidence():
    cells = {GROUND[0]: {"volts": 500}, GROUND[1]: {"volts": 5}}
    required = Required(volts={"insulation": 500}, shorts=False)
    lacking = owed(logged(1, CONTINUITY + GROUND, cells=cells), required=required)
    assert [claim.split()[0] for claim in lacking] == ["B1", "STUB"]


def test_a_new_revision_voids_only_the_nets_that_changed_and_a_twin_wire_is_inspected():
    first, second = logged(1, CONTINUITY + GROUND), logged(3, [B, GROUND[1]], revision=2)
    assert [one.node for one in state(first, logged(3, [A2], revision=2)).owed[:2]] == ["B1", "B1"]
    assert [one.item for one in state(first, second).owed] == ["WB", "WB2"]
    inspection = decisions.inspection(state(first, second), None, None, None, ADA)
    assert state(first, second, said=[inspection]).verdict == "clear"
    with pytest.raises(FaultgraphError, match="only what no reading can show"):
        decisions.inspection(state(first, second), ["WA2"], None, None, ADA)


@pytest.mark.parametrize(
    ("retest", "verdict"),
    [
        (CONTINUITY, "open"),
        (CONTINUITY + GROUND, "open"),
        ([JOINED], "incomplete"),
        ([*CONTINUITY, JOINED], "clear"),
        ([*CONTINUITY, ("A1", "B1", "isolation")], "clear"),
        (CONTINUITY + ALL[:1], "clear"),
    ],
)
def test_what_clears_a_short_that_a_scan_found(retest, verdict):
    first = logged(1, CONTINUITY, [JOINED], [finding("Short", [JOINED])])
    assert state(first, logged(3, retest), said=repaired(first)).verdict == verdict


def test_a_wire_that_arrived_on_the_wrong_pin_is_cleared_by_its_continuity():
    first = logged(1, CONTINUITY, [A2, B, JOINED], [finding("Fault3", [A2, B, JOINED])])
    assert state(first, logged(3, CONTINUITY), said=repaired(first)).verdict == "clear"
    assert state(first, logged(3, [A2, A3]), said=repaired(first)).verdict == "open"


def test_low_insulation_that_a_swap_explains_owes_a_word_and_its_retest():
    both = CONTINUITY + GROUND
    swap = finding("Fault2", [A2, B, JOINED, GROUND[0]])
    first = logged(1, both, [A2, B, JOINED, GROUND[0]], [swap])
    assert state(first, logged(3, both)).verdict == "open"
    assert state(first, logged(3, CONTINUITY), said=checked(first)).verdict == "open"
    assert state(first, logged(3, both), said=checked(first)).verdict == "clear"

    leaking = logged(1, both, [*first.failed, GROUND[1]], [swap, finding("Fault4", GROUND[1:2])])
    states = [
        fault.state for fault in state(leaking, logged(3, both), said=checked(leaking)).faults
    ]
    assert states == ["cleared", "intermittent"]


def test_a_failure_that_no_finding_explains_is_real():
    first = logged(1, CONTINUITY + GROUND, [A2, GROUND[0]], [finding("Fault1", [A2])])
    assert state(first, logged(3, CONTINUITY + GROUND)).verdict == "open"


def test_repairing_one_branch_of_a_net_does_not_repair_the_other():
    first = logged(1, CONTINUITY, [A2, A3], [finding("Fault4", [A2]), finding("Fault4", [A3], 2)])
    after = state(first, logged(3, CONTINUITY), said=repaired(first))
    assert [fault.state for fault in after.faults] == ["cleared", "intermittent"]


def test_a_pass_behind_a_set_up_fault_clears_nothing():
    first = logged(1, CONTINUITY, [A2], [finding("Fault4", [A2])])
    behind = logged(3, [A2], [A3], [finding("Fault1", [A3])])
    assert all(fault.owed for fault in state(first, behind, said=repaired(first)).faults)


def test_a_pin_that_two_set_up_faults_hide_is_owed_once_and_by_whichever_remains():
    findings = [finding("Fault1", [A2]), finding("Fault1", [B], rank=2)]
    first = logged(1, CONTINUITY, [A2, B], findings)
    assert [list(fault.owed) for fault in state(first).faults] == [[A2, A3], [B]]
    words = [*checked(first), *checked(first, 1)]
    partly = state(first, logged(2, [A2, B]), said=words)
    assert [list(fault.owed) for fault in partly.faults] == [[A3], []]
    found_real = state(first, said=checked(first, cause="Fault4"))
    assert [list(fault.owed) for fault in found_real.faults] == [[B], [A2]]


@pytest.mark.parametrize(
    ("failed", "cells", "milder", "as_strict"),
    [
        (B, {"ohms": 1.5, "max_ohms": 0.5}, {"ohms": 1.5, "max_ohms": 2}, {"ohms": 0.3}),
        (("B1", "", "hipot"), {"volts": 1500}, {"volts": 500}, {"volts": 1500}),
        (("B1", "", "other"), {"unit": "F"}, {"unit": "V"}, {"unit": "F"}),
    ],
)
def test_a_milder_retest_clears_nothing(failed, cells, milder, as_strict):
    first = logged(1, CONTINUITY, [failed], [finding("Fault4", [failed])], cells={failed: cells})
    for retest, cleared in ((milder, False), (as_strict, True)):
        second = logged(3, [failed], cells={failed: retest})
        assert bool(state(first, second, said=repaired(first)).faults[0].owed) != cleared


def test_a_second_repair_owes_its_own_retest_and_a_correction_does_not():
    first, retest = logged(1, CONTINUITY, [B], [finding("Fault4", [B])]), logged(3, [B])
    one = repaired(first)
    again = checked(first, before=one, signature=later(1), repair="New wire")
    assert state(first, retest, said=one + again).verdict == "open"
    reworded = checked(first, before=one, signature=later(1, "Bob"), corrected_repair="Recrimped")
    assert state(first, retest, said=one + reworded).verdict == "clear"

    # Bob takes his own entry back, and Ada's repair stays.
    undone = Withdrawal(**signed("W", later(2, "Bob"), "Wrong fault"), withdraws=reworded[0].id)
    after = state(first, retest, said=[*one, *reworded, undone])
    assert (after.verdict, after.repairs[0].said.repair) == ("clear", "New crimp")


def test_a_repair_that_falls_with_its_cause_has_still_touched_the_net():
    first = logged(1, CONTINUITY + GROUND, [B], [finding("Fault4", [B])])
    one = repaired(first)
    excused = checked(first, before=one, signature=later(1), cause="NoFaultFound", reason="Probe")
    assert owed(first, logged(3, [B]), said=one + excused) == ["B1 is insulated from the structure"]


def test_a_new_model_keeps_a_fault_s_id_and_cannot_clear_it():
    (before,) = state(logged(1, CONTINUITY, [A2, B], [finding("Fault3", [A2, B])])).faults
    named = {"Fknown": anchors(list(before.failures))}
    first = logged(1, CONTINUITY, [A2, B], [finding("Fault2", [A2, B])], contested={A2, B})
    (after,) = state(first, logged(3, CONTINUITY), named=named).faults
    assert after.id == "Fknown" and "needs a person's word" in why(after.owed)
    said = checked(first, reason="The leads were swapped")
    assert state(first, logged(3, CONTINUITY), said=said).verdict == "clear"


def test_a_person_s_real_cause_holds_when_the_model_blames_the_set_up_again():
    first, again = (logged(day, CONTINUITY, [B], [finding("Fault1", [B])]) for day in (1, 3))
    (fault,) = state(first, again, said=checked(first, cause="Fault4")).faults
    assert [failure.cause for failure in fault.failures] == ["Fault4", "Fault4"]


def test_a_deferred_branch_excuses_no_other_branch_and_no_short():
    first = logged(1, CONTINUITY, [A2, A3, JOINED], [], cells={A3: {"qualifier": "open"}})
    deferral = decisions.deferral(state(first), ["WA3"], "D-1", None, ADA)
    after = state(first, said=[deferral])
    assert {reading for fault in after.faults for reading in fault.owed} == {A2, JOINED}


def test_a_wire_that_had_passed_is_owed_again_once_it_is_deferred():
    first = logged(1, CONTINUITY)
    on_day_2 = stated(datetime.date(2026, 3, 2), None, datetime.UTC)
    deferral = decisions.deferral(state(first), ["WB"], "D-1", None, ADA, on_day_2)
    assert state(first, said=[deferral]).owes_only_deferred_work
    done = replace(logged(3, [B]), received=later(5).at)
    assert state(first, done, said=[deferral]).verdict == "clear"
    assert state(first, done, said=[replace(deferral, done=None)]).verdict == "incomplete"


def test_a_signed_in_inspector_cannot_release_their_own_repair():
    first = logged(1, CONTINUITY, [B], [finding("Fault4", [B])])
    clear = state(first, logged(3, [B]), said=repaired(first))
    with pytest.raises(FaultgraphError, match="another inspector"):
        decisions.release(clear, False, None, replace(ADA, verified=True), 1)
    assert (
        decisions.release(clear, False, None, Signature("Bob", NOW, True), 1).digest == clear.digest
    )


def test_times_are_instants():
    paris, day = ZoneInfo("Europe/Paris"), datetime.date(2026, 10, 25)

    def at(hour, minute, zone=None):
        return stated(day, datetime.time(hour, minute, tzinfo=zone), paris)

    assert at(17, 0).before(at(16, 30, datetime.UTC))
    # The clocks went back that night, so 02:10 may have come after 02:50.
    assert not at(2, 10).before(at(2, 50)) and at(2, 50).before(at(3, 0))
