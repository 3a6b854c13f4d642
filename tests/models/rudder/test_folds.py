import numpy as np
import pytest

from faultgraph_models.rudder.validation.folds import honest_folds
from faultgraph_schema.errors import FaultgraphError
from tests.models.rudder.toy import campaign, moments_from, run_table


def test_runs_are_held_out_whole():
    moments = moments_from(campaign())
    folds = honest_folds(moments, 4, seed=0)
    assert "known specimens only" in folds.notes[0]
    for train, test in folds.splits():
        assert not set(moments.groups[train]) & set(moments.groups[test])
        assert set(moments.labels[test]) == {"ok", "slow", "jam"}


def test_units_are_held_out_whole_where_they_are_given():
    table = campaign()
    moments = moments_from(table.assign(unit=table["run"].str[-1]))
    folds = honest_folds(moments, 4, seed=0)
    assert (folds.held_out, folds.notes) == ("whole units", [])
    for train, test in folds.splits():
        assert not set(moments.units[train]) & set(moments.units[test])


def test_a_class_of_one_run_is_learned_and_said_to_be_unvalidated():
    moments = moments_from(campaign(), run_table("lone", ["surge"] * 9))
    folds = honest_folds(moments, 4, seed=0)
    assert "'surge' occurs in only one" in folds.notes[0]
    assert all(train[-9:].all() for train in folds.training)


def test_one_long_recording_is_cut_into_stretches_with_a_gap():
    moments = moments_from(run_table("only", ["ok"] * 200 + ["slow"] * 200))
    folds = honest_folds(moments, 5, seed=0, files_are_runs=True)
    assert folds.held_out.startswith("contiguous stretches")
    for train, test in folds.splits():
        for label in ("ok", "slow"):
            learned, held = (np.flatnonzero(m & (moments.labels == label)) for m in (train, test))
            assert np.ptp(held) + 1 == len(held) == 40
            assert np.abs(learned[:, None] - held).min() > 18


def test_too_little_to_hold_out_is_refused():
    with pytest.raises(FaultgraphError, match="too few labelled moments"):
        honest_folds(moments_from(run_table("r", ["ok", "slow"])), 4, seed=0)
