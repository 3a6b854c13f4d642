import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import precision_recall_fscore_support

from faultgraph_models.devices import choose_device
from faultgraph_models.metrics import calibration_error, class_scores, fit_temperature
from faultgraph_schema.errors import FaultgraphError


def test_class_scores_agree_with_scikit_learn():
    truth, said = np.random.default_rng(0).choice(list("abc"), (2, 200))
    expected = np.transpose(precision_recall_fscore_support(truth, said))
    np.testing.assert_allclose(class_scores(truth, said, list("abc")), expected)


def test_calibration_error_is_the_weighted_gap():
    confidence, right = [0.95] * 4 + [0.55], [1, 1, 1, 0, 1]
    assert calibration_error(confidence, right) == pytest.approx(0.8 * 0.2 + 0.2 * 0.45)


def test_the_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 2, (4000, 3))
    targets = np.array([rng.choice(3, p=row) for row in softmax(logits, axis=1)])
    assert fit_temperature(3 * logits, targets) == pytest.approx(3, rel=0.1)


def test_an_unknown_device_is_a_user_s_mistake():
    with pytest.raises(FaultgraphError, match="--device"):
        choose_device("abacus")
