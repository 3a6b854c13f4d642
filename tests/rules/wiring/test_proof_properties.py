"""The verdict's three laws, against a physical truth, over thousands of seeded histories."""

from dataclasses import fields

import numpy as np
import pytest

from faultgraph import RunOptions
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof import apart, proof
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.programs import audit, smallest_program
from faultgraph_rules.wiring.proof.requirements import Demands
from faultgraph_rules.wiring.record import concessions, events, validity
from faultgraph_rules.wiring.record.events import AircraftEntry, ChangeKind, Decision, LoggedTest
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_rules.wiring.record.grounds import grounds
from faultgraph_schema.times import instant
from tests.rules.wiring.harnesses import design_of
from tests.rules.wiring.histories import DRAWINGS, EVERYTHING, Airframe, whole_program

HISTORIES = 1_200

# What the histories needn't generate, and why.
NO_SAY = {
    ChangeKind.GROWTH: "the run is the same test, with more readings",
    "name": "no rule reads a run's name",
    "tester": "no rule reads a tester's name",
    "by": "no rule reads who stored a run",
    **dict.fromkeys(
        ["columns", "units", "hidden_rows", "struck_rows"], "it says how a file becomes readings"
    ),
}


def lived(seed):
    airframe = Airframe(seed)
    lives = airframe.live_for_one_test, airframe.live_briefly, airframe.live, airframe.live_briefly
    return airframe, lives[seed % 4]()


def is_clear_and_sound(seed):
    airframe, state = lived(seed)
    return state.verdict == "clear", airframe.is_sound()


def is_false_all_clear(seed):
    return is_clear_and_sound(seed) == (True, False)


def test_law_1_an_airframe_that_is_clear_is_sound_whatever_the_model_says():
    outcomes = list(map(is_clear_and_sound, range(HISTORIES)))
    assert [seed for seed, outcome in enumerate(outcomes) if outcome == (True, False)] == []
    assert outcomes.count((True, True)) > HISTORIES / 10


def test_law_2_only_a_pass_or_a_listed_event_turns_a_verdict_clear():
    turned = 0
    for seed in range(150):
        airframe = Airframe(seed)
        airframe.live_briefly()
        # With all mended and passed, only the record stands between it and `clear`.
        airframe.harness.faults, airframe.harness.intermittent = set(), set()
        airframe.test(whole_program(airframe.harness.drawing), careful=True)
        before = airframe.state()
        for _ in range(4):
            tests, entries = {t.id for t in airframe.tests}, {e.id for e in airframe.entries}
            airframe.rng.choice(airframe.steps + airframe.steps_on_paper * 3)()
            after = airframe.state()
            if before.verdict != "clear" and after.verdict == "clear":
                listed = {ground.entry.id for ground in grounds(after)}
                passed = {test.id for test in after.evidence} - tests
                # A first diagnosis lets the rules excuse a connector, which is listed too.
                excused = len(after.excused) > len(before.excused)
                assert passed or listed - entries or excused, seed
                turned += not passed
            before = after
    assert turned > 10


def test_law_3_only_an_event_of_its_own_ends_a_release_and_it_stays_ended():
    released = 0
    for seed in range(60):
        airframe = Airframe(seed)
        airframe.live()
        airframe.put_right()
        airframe.release()
        signed = airframe.state()
        if not signed.released:
            continue
        released += 1
        for step in (airframe.require, airframe.diagnose_again, airframe.require, airframe.rename):
            step()
            now = airframe.state()
            assert (now.released, now.verdict, now.digest) == (
                signed.released,
                signed.verdict,
                signed.digest,
            ), seed
            assert not now.owed and not any(fault.owed for fault in now.faults)
        airframe.refuse_log()
        assert not airframe.state().released
        airframe.withdraw(airframe.entries[-1].id)
        assert not airframe.state().released
    assert released > 45


def test_a_sound_airframe_that_is_read_by_its_plan_is_clear():
    for seed in range(100):
        airframe = Airframe(seed)
        airframe.live()
        assert airframe.put_right().verdict == "clear", seed


def subclasses(kind):
    return {each for sub in kind.__subclasses__() for each in (sub, *subclasses(sub))}


def test_every_kind_of_event_and_every_option_is_generated_or_has_no_say():
    generated = set()
    for seed in [*range(2, 240, 4), *(seed for seed, *_ in WITHOUT.values())]:
        airframe, _ = lived(seed)
        for step in airframe.rng.choices(airframe.steps_on_paper, k=4):
            step()
        generated |= airframe.kinds_of_event() | airframe.options
    events_that_exist = subclasses(events.Entry) - {AircraftEntry} | {*Decision, *ChangeKind}
    options = {option.name for option in fields(RunOptions)}
    assert (events_that_exist | options) - generated == NO_SAY.keys()


@pytest.mark.parametrize("drawing", DRAWINGS[:4])
def test_a_plan_has_no_row_to_spare(drawing):
    design, demands = design_of(drawing), Demands.of(EVERYTHING)

    def gaps(rows):
        return [owed for owed in audit(design, demands, EVERYTHING, rows) if owed.kind]

    program = smallest_program(design, demands, EVERYTHING)
    assert not gaps(program)
    assert all(gaps(program.drop(index=row)) for row in program.index)


def always(value):
    return lambda *_: value


def when_it_came(test):
    return test.dated or instant(test.received)


def nowhere(design, *_):
    return np.zeros(design.pin_count, bool)


def at_any_voltage(evidence, _):
    return np.ones(len(evidence.readings), bool)


# For each rule: a history that needs it, and how to take it out.
WITHOUT = {
    "a net is one piece": (268, proof, "linked", lambda design, _: design.net),
    "parts have their values": (2136, Evidence, "shows_through", always(True)),
    "a net is insulated": (24, Evidence, "insulated", property(lambda it: it.design.wired)),
    "at the required voltage": (584, Evidence, "_at_volts_of", at_any_voltage),
    "ground is not all": (119, Evidence, "apart_from_all", property(lambda it: it.off_structure)),
    "all means what was there": (
        119,
        apart,
        "_apart",
        lambda a, b: bool(a.against_all | b.against_all),
    ),
    "a breaker is pulled": (680, proof, "poles", always([])),
    "a tester is in calibration": (944, events, "is_out_of_calibration", always(False)),
    "work voids": (369, validity, "disturbed_since", lambda _, design, __: nowhere(design)),
    "a revision voids": (119, Netlist, "differs_from", nowhere),
    "a deferral voids": (
        967,
        validity,
        "void_for_deferred_work",
        lambda _, design, __: nowhere(design),
    ),
    "a wire that is taken out is gone": (191, validity, "_removed_wires", always(())),
    "a set-up fault takes a word": (233, Failure, "has_a_word_for", always(True)),
    "a pass needs a date": (205, LoggedTest, "span", property(when_it_came)),
    "the future isn't believed": (1143, LoggedTest, "dated", property(lambda test: test.claimed)),
    "worse isn't conceded": (3481, concessions, "_accepts", always(True)),
    "a withdrawn test is none": (472, events.Record, "withdrawn", property(always({}))),
}


@pytest.mark.parametrize("rule", WITHOUT)
def test_the_histories_notice_a_missing_rule(rule, monkeypatch):
    seed, *taken_out = WITHOUT[rule]
    assert not is_false_all_clear(seed)
    monkeypatch.setattr(*taken_out)
    # When the histories change, another one may be the first to need it.
    assert any(map(is_false_all_clear, [seed, *range(5 * HISTORIES)]))
