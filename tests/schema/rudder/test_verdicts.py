import numpy as np
import pytest

from faultgraph_schema.rudder.confirmations import all_clear, states
from faultgraph_schema.rudder.verdicts import colours, counted, judge

STATES = {".": "ok", "?": "unfamiliar", "!": "unfamiliar", "_": "inconclusive", "s": "a"}


def marks(text):
    """A capital is a fault that is sure and far, s one that is only sure, and ! is far."""
    said = np.array([STATES.get(mark, mark.lower()) for mark in text], object)
    sure, far = (np.array([m.isupper() or m == other for m in text]) for other in "s!")
    return said, counted(said, "ok", sure, far)


def judged(text):
    said, counts = marks(text)
    return judge(said, "ok", counts)


@pytest.mark.parametrize(
    ("text", "verdict", "onset", "course"),
    [
        ("." * 20, "ok", None, None),
        ("...a......b.....a...", "ok", None, None),
        ("." * 95 + "aaaaa", "a", 95, "steady"),
        ("..a....aa.aa" + "." * 50, "a", 7, "passing"),
        ("a.a.a.a.a.a.", "a", 0, "intermittent"),
        ("a", "a", 0, "steady"),
        (".aa", "a", 1, "late"),
        ("..a", "ok", None, None),
        ("....AAA.......AAA...", "a", 4, "intermittent"),
        ("A" + "." * 500 + "A" + "." * 500 + "A.", "a", 0, "intermittent"),
        ("." * 19 + "A", "a", 19, "late"),
        ("..s....s....s....s..", "a", 2, "intermittent"),
        ("." * 97 + "sss", "a", 97, "late"),
        ("." * 40 + "!!!!!" + "." * 40, "unfamiliar", 40, "passing"),
        ("." * 40 + "?????" + "." * 40, "ok", None, None),
        ("." * 10 + "?????" + "." * 10, "unfamiliar", 10, "passing"),
        ("..!.....!......!....", "unfamiliar", 2, "intermittent"),
        ("." * 16 + "____", "inconclusive", 16, "late"),
        ("_" * 16 + "aaaa", "a", 16, "late"),
        ("___" + "." * 100, "ok", None, None),
    ],
)
def test_healthy_moments_never_outvote_evidence(text, verdict, onset, course):
    found = judged(text)
    assert (found.state, found.onset, found.course) == (verdict, onset, course)


def test_each_fault_has_its_own_onset():
    found = judged("bbbbb.....aaaaaaaaaa")
    assert (found.state, found.onset, found.also, found.also_onsets) == ("a", 10, ["b"], [0])


def test_a_stretch_that_straddles_two_windows_marks_both():
    run, counts = marks("........aaaa........")
    assert judge(run[:10], "ok", counts[:10]).state == "a"
    assert judge(run[10:], "ok", counts[10:]).state == "a"


def test_a_confirmation_holds_until_later_ones_cover_it():
    given = [(1, 10, False), (1, 5, False), (6, 10, False), (1, 10, True), (3, 4, False)]
    assert states(given) == ["corrected", "holds", "holds", "withdrawn", "holds"]


def test_people_overrule_the_model_both_ways():
    assert all_clear("ok", "ok", [], [], 9)
    assert not all_clear("ok", None, [], [], 9)
    assert not all_clear("ok", "ok", ["jam"], [], 9)
    assert not all_clear("ok", "ok", [], [("jam", 2, 3)], 9)
    assert not all_clear("ok", "jam", [], [("ok", 1, 8)], 9)
    assert all_clear("ok", "jam", ["jam"], [("ok", 1, 9)], 9)


def test_each_state_has_its_own_colour():
    palette = colours(["NOR", *(f"F{n}" for n in range(1, 10))], "NOR")
    assert len(set(palette.values())) == 12
