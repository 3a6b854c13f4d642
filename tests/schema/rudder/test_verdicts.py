import numpy as np
import pytest

from faultgraph_schema.rudder.verdicts import Verdict, colours, judge, sustained


def states(text):
    return np.array([{".": "ok", "?": "unfamiliar"}.get(mark, mark) for mark in text], object)


@pytest.mark.parametrize(
    ("text", "verdict", "onset"),
    [
        ("." * 20, "ok", None),
        ("...a......b.....a...", "ok", None),
        ("." * 95 + "aaaaa", "a", 95),
        ("..a....aa.aa" + "." * 50, "a", 7),
        ("." * 40 + "?????" + "." * 40, "unfamiliar", 40),
        ("a.a.a.a.a.a.", "a", 0),
        ("a", "a", 0),
        (".aa", "a", 1),
        ("..a", "ok", None),
    ],
)
def test_a_sustained_stretch_is_never_outvoted(text, verdict, onset):
    found = judge(states(text), "ok")
    assert (found.state, found.onset) == (verdict, onset)


def test_a_second_sustained_fault_is_named_too():
    assert judge(states("bbbbb.....aaaaaaaaaa"), "ok") == Verdict("a", 0.5, 0, ["b"])


def test_a_stretch_that_straddles_two_windows_marks_both():
    run = states("........aaaa........")
    lasting = sustained(run != "ok")
    assert judge(run[:10], "ok", lasting[:10]).state == "a"
    assert judge(run[10:], "ok", lasting[10:]).state == "a"


def test_each_state_has_its_own_colour():
    palette = colours(["NOR", *(f"F{n}" for n in range(1, 10))], "NOR")
    assert len(set(palette.values())) == 11
