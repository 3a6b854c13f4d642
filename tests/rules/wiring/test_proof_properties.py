"""`clear` against a physical truth, over thousands of seeded histories."""

import numpy as np
import pytest

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof import apart, proof
from faultgraph_rules.wiring.proof.evidence import Evidence
from faultgraph_rules.wiring.proof.programs import audit, smallest_program
from faultgraph_rules.wiring.record import concessions, state, validity
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.failures import Failure
from faultgraph_schema.times import instant
from tests.rules.wiring.harnesses import design_of
from tests.rules.wiring.histories import DRAWINGS, EVERYTHING, Airframe

HISTORIES = 2_000


def is_false_all_clear(seed):
    airframe = Airframe(seed)
    return airframe.live().verdict == "clear" and not airframe.is_sound()


def test_an_airframe_that_is_clear_is_sound():
    clear = 0
    for seed in range(HISTORIES):
        airframe = Airframe(seed)
        if airframe.live().verdict == "clear":
            assert airframe.is_sound(), seed
            clear += 1
    assert clear > HISTORIES / 10


def test_a_sound_airframe_that_is_read_by_its_plan_is_clear():
    for seed in range(100):
        airframe = Airframe(seed)
        airframe.live()
        assert airframe.put_right().verdict == "clear", seed


@pytest.mark.parametrize("drawing", DRAWINGS[:4])
def test_a_plan_has_no_row_to_spare(drawing):
    design = design_of(drawing)
    program = smallest_program(design, EVERYTHING.kinds, EVERYTHING)
    assert not audit(design, EVERYTHING, program)
    assert all(audit(design, EVERYTHING, program.drop(index=row)) for row in program.index)


def always(value):
    return lambda *_: value


def against_anything(evidence, *kinds):
    return evidence.insulated


def believed(test):
    return test.claimed


def when_it_came(test):
    return test.dated or instant(test.received)


def no_repairs(record, design, test, repairs, voids=validity._voids):
    return voids(record, design, test, [])


WITHOUT = {
    "a net is one piece": (proof, "linked", lambda design, _: design.net),
    "parts have their values": (Evidence, "shows_through", always(True)),
    "a net is insulated": (Evidence, "insulated", property(lambda it: it.design.wired)),
    "ground is not all": (Evidence, "against_all", against_anything),
    "all means what was there": (apart, "_apart", lambda one, other: bool(one[1] | other[1])),
    "a repair voids": (validity, "_voids", no_repairs),
    "a revision voids": (Netlist, "differs_from", lambda it, _: np.zeros(len(it.pins), bool)),
    "a set-up fault hides": (Failure, "hides", property(always(frozenset()))),
    "a pass needs a date": (LoggedTest, "span", property(when_it_came)),
    "the future isn't believed": (LoggedTest, "dated", property(believed)),
    "worse isn't conceded": (concessions, "_accepts", always(True)),
    "a withdrawn test is none": (state.Record, "withdrawn", property(always({}))),
}


@pytest.mark.parametrize("rule", WITHOUT)
def test_the_histories_notice_a_missing_rule(rule, monkeypatch):
    monkeypatch.setattr(*WITHOUT[rule])
    assert any(map(is_false_all_clear, range(HISTORIES)))
