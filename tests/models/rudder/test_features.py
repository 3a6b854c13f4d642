import numpy as np

from faultgraph_models.rudder.conditions import Conditions
from faultgraph_models.rudder.features import Scaler
from tests.models.rudder.toy import LAYOUT, campaign, moments_from, run_table

RISE = LAYOUT.parameters.index("rise")


def test_context_smooths_noise_but_not_an_onset():
    scaler = Scaler.fit(moments_from(campaign()))
    features = scaler.features(moments_from(run_table("r", ["ok"] * 30 + ["slow"] * 5)))
    assert features.context[10:30, RISE].std() < features.own[10:30, RISE].std() / 2
    assert features.context[30, RISE] == features.own[30, RISE]


def test_a_gap_takes_its_own_runs_last_reading():
    table = campaign()
    table.loc[[5, 20], "rise"] = np.nan
    moments = moments_from(table)
    scaler = Scaler.fit(moments)
    filled = scaler.in_own_units(scaler.standardise(moments))[:, RISE]
    np.testing.assert_allclose(filled[[5, 20]], [table.at[4, "rise"], table["rise"].median()])


def test_constant_and_empty_columns_give_finite_features():
    moments = moments_from(campaign().assign(lag=3.0, dead=np.nan))
    assert np.isfinite(Scaler.fit(moments).features(moments).flat()).all()


def test_conditions_are_one_hot_and_a_new_one_is_noticed():
    conditions = Conditions.fit(np.array([[10.0, "fast"], [20.0, "slow"]], object))
    later = np.array([[10.1, "slow"], [35.0, "idle"], [None, None]], object)
    assert conditions.one_hot(later).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert conditions.is_new(later).tolist() == [[False, False], [True, True], [False, False]]


def test_with_no_condition_column_the_vector_is_constant():
    none = np.empty((3, 0), object)
    assert Conditions.fit(none).one_hot(none).tolist() == [[1], [1], [1]]


def test_a_load_that_jitters_keeps_its_levels():
    random = np.random.default_rng(0)
    for levels in ([10.0], [10.0, 20.0, 30.0]):
        loads = np.repeat(levels, 40) + random.normal(0, 0.03, 40 * len(levels))
        conditions = Conditions.fit(loads[:, None].astype(object))
        later = np.array([[9.8], [10.2], [34.0]], object)
        assert conditions.one_hot(later).shape == (3, len(levels))
        assert conditions.is_new(later).ravel().tolist() == [False, False, True]
