from itertools import product

import numpy as np
import pandas as pd
import pytest

from faultgraph_rules.rudder import states, verdicts, wear
from faultgraph_rules.rudder.all_clear import (
    Breach,
    BrokenLimit,
    RunEvidence,
    confirmation_states,
    outside_limit,
    why_not,
)
from faultgraph_rules.rudder.verdicts import limit_for, supported_rate
from faultgraph_schema.rudder.rig import Limit
from faultgraph_schema.rudder.verdicts import colours

STATES = {".": "ok", "?": "unfamiliar", "_": "inconclusive"}


def judged(text):
    said = np.array([STATES.get(mark, mark) for mark in text], object)
    return verdicts.judge(said, "ok", said != "ok")


@pytest.mark.parametrize(
    ("text", "verdict", "onset", "course"),
    [
        ("." * 20, "ok", None, None),
        ("." * 95 + "aaaaa", "a", 95, "steady"),
        (".......aa.aa" + "." * 50, "a", 7, "passing"),
        ("a.a.a.a.a.a.", "a", 0, "intermittent"),
        ("." * 19 + "?", "unfamiliar", 19, "late"),
        ("....?aaaaaaaa", "a", 4, "steady"),
        ("_" * 16 + "aaaa", "a", 16, "late"),
    ],
)
def test_healthy_moments_never_outvote_those_that_count(text, verdict, onset, course):
    found = judged(text)
    assert (found.state, found.onset, found.course) == (verdict, onset, course)


def test_each_fault_that_lasts_has_its_own_onset():
    found = judged("bbbbb.....aaacaaacaaaca")
    assert (found.state, found.onset, found.also, found.also_onsets) == ("a", 10, ["b"], [0])


def test_of_several_labels_a_named_fault_comes_first_and_none_is_lost():
    found = verdicts.together([judged("......"), judged("??????"), judged("...aaa")], "ok")
    assert (found.state, found.also) == ("a", ["unfamiliar"])


def test_spells_are_the_best_of_all_markings():
    def worth(marks):
        return evidence @ marks - 1.5 * np.abs(np.diff(np.array(marks, int))).sum()

    for evidence in np.random.default_rng(0).normal(0, 2, (30, 7)):
        best = max(map(worth, product([0, 1], repeat=7)))
        assert worth(states.spells(evidence, 1.5)) == pytest.approx(best)


@pytest.mark.parametrize(
    ("text", "named"), [("..a....a...", 0), (".aa.aa", 4), ("." * 90 + "aaa", 3), ("aa.....", 0)]
)
def test_a_classifier_alone_needs_most_of_a_run_or_a_strong_spell(text, named):
    evidence = np.array([3.0 if mark == "a" else -3.0 for mark in text])
    assert states.named_by_classifier(evidence, 7.5).sum() == named


@pytest.mark.parametrize(
    ("length", "lost", "is_too_much"),
    [
        (200, range(5, 8), False),
        (20, range(5, 8), True),
        (9000, range(30), True),
        (900, [899], True),
    ],
)
def test_a_run_may_lose_only_a_little_to_dead_sensors(length, lost, is_too_much):
    assert states.too_much_lost(np.isin(np.arange(length), lost)) == is_too_much


@pytest.mark.parametrize("runs", [19, 60])
def test_the_limit_gives_its_rate_whatever_the_scores_are_like(runs):
    scores = np.random.default_rng(0).lognormal(0, 2, (runs + 1, 20_000))
    assert np.mean(scores[0] > limit_for(scores[1:], 0.05)) == pytest.approx(0.05, abs=0.006)


def test_few_runs_support_only_a_higher_rate_and_their_limit_lies_beyond_them():
    assert supported_rate(4) == 0.2
    assert limit_for(np.arange(1, 5), 0.2) == 4 < limit_for(np.arange(1, 5), 0.05)


def test_a_confirmation_holds_until_later_ones_cover_it():
    given = [(1, 10, False), (1, 5, False), (6, 10, False), (1, 10, True), (3, 4, False)]
    assert confirmation_states(given) == ["corrected", "holds", "holds", "withdrawn", "holds"]


@pytest.mark.parametrize(
    ("run", "is_clear"),
    [
        (RunEvidence(9, "ok", [], []), True),
        (RunEvidence(9, None, [], []), False),
        (RunEvidence(9, "ok", ["jam"], []), False),
        (RunEvidence(9, "ok", [], [("jam", 2, 3)]), False),
        (RunEvidence(9, "jam", [], [("ok", 1, 8)]), False),
        (RunEvidence(9, "jam", ["jam"], [("ok", 1, 9)]), True),
        (RunEvidence(9, "ok", [], [], is_wearing=True), False),
        (RunEvidence(9, "ok", [], [], has_jumped=True), False),
        (RunEvidence(9, "ok", [], [], is_copy=True), False),
        (RunEvidence(9, "ok", [], [], is_outdated=True), False),
        (RunEvidence(9, "ok", [], [], stand_drifted=True), False),
        (RunEvidence(9, "ok", [], [], rests_on_withdrawn=True), False),
        (RunEvidence(9, "ok", [], [("ok", 1, 9)], failed=True), False),
        (RunEvidence(9, "ok", [], [("ok", 1, 9)], outside_limits=True), False),
    ],
)
def test_the_all_clear_needs_evidence_and_nothing_against_it(run, is_clear):
    assert (not why_not("ok", run)) == is_clear


def test_a_limit_is_met_only_by_readings_within_it():
    readings = pd.Series([50, np.nan, 60, 61.5], range(1, 5))
    assert outside_limit(Limit(low=50, high=61.5), readings) is None
    assert outside_limit(Limit(high=60), readings) == BrokenLimit(Breach.ABOVE, 4, 60, 61.5)
    assert outside_limit(Limit(low=51), readings) == BrokenLimit(Breach.BELOW, 1, 51, 50)
    assert outside_limit(Limit(low=0), readings * np.nan).breach is Breach.UNREAD


@pytest.mark.parametrize(
    ("last", "is_healthy", "is_placed", "outlook"),
    [
        (0.1, True, True, "no warning"),
        (0.9, True, True, "warning"),
        (-3, True, True, "warning"),
        (np.nan, True, True, "warning"),
        (0.1, False, True, "warning"),
        (0.1, True, False, "warning"),
    ],
)
def test_a_warning_stays_until_the_unit_is_shown_to_recover(last, is_healthy, is_placed, outlook):
    def find(runs):
        return {0: wear.Movement(0, 1)} if runs[-1] == 4 else {}

    offsets = np.array([[0, 0, 0, 0, 1, last]]).T
    flags = (np.array([True] * 5 + [it]) for it in (is_healthy, is_placed))
    found = [
        it.outlook for it in wear.follow(offsets, *flags, offsets > 9, find, lambda _: np.zeros(1))
    ]
    assert found == [*["too early to tell"] * 3, "no warning", "warning", outlook]


def test_each_state_has_its_own_colour():
    palette = colours(["NOR", *(f"F{n}" for n in range(1, 10))], "NOR")
    assert len(set(palette.values())) == 13


def test_only_a_healthy_verdict_with_nothing_against_it_clears_without_people():
    for verdict in (None, "ok", "jam", "unfamiliar", "inconclusive", "out of limits"):
        for flags in product([False, True], repeat=8):
            is_clear = not why_not("ok", RunEvidence(9, verdict, [], [], *flags))
            assert is_clear == (verdict == "ok" and not any(flags))


@pytest.mark.parametrize(
    ("jump", "is_reset", "outlook"), [(2, False, "warning"), (2, True, "too early to tell")]
)
def test_a_run_that_jumps_in_another_parameter_has_not_come_back(jump, is_reset, outlook):
    def find(runs):
        return {0: wear.Movement(0, 1)} if runs[-1] == 4 else {}

    offsets, yes = np.array([[0, 0, 0, 0, 1, 0], [0] * 6]).T, np.ones(6, bool)
    restarts = np.zeros((6, 2), bool)
    restarts[5] = is_reset
    *_, last = wear.follow(
        offsets, yes, yes, restarts, find, lambda runs: np.array([0, jump * (runs[-1] == 5)])
    )
    assert last.outlook == outlook


@pytest.mark.parametrize(
    ("own", "others", "is_the_stand"),
    [(6, [5, 7], True), (6, [6], False), (6, [6, 6, 0, 0], False), (20, [5, 6, 7], False)],
)
def test_the_stand_has_drifted_where_most_units_moved_alike(own, others, is_the_stand):
    units = np.array([[own, *others]], float).T
    shifts = wear.Shifts(units[0], np.ones(1)), wear.Shifts(units, np.ones_like(units))
    assert wear.moved_with_the_stand(*shifts).tolist() == [is_the_stand]
