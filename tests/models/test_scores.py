import json

import numpy as np
import pandas as pd
import pytest

from faultgraph_models.rudder.classifiers.blend import Blend
from faultgraph_models.scores import Scores, score


@pytest.fixture
def scores():
    truth, said = (np.array(list(text), object) for text in ("nnnnaaabbb", "nnnannabba"))
    return score(truth, {"ours": said}, np.full(10, 0.9), ["n", "a", "b"], "runs", [])


def test_the_five_metrics_are_equations_15_to_19(scores):
    row = scores.summary.iloc[0]
    assert row[["accuracy", "precision", "tpr", "tnr", "f1"]].tolist() == pytest.approx(
        [7 / 10, 3 / 5, 3 / 4, 4 / 6, 2 / 3]
    )
    assert scores.macro_f1 == pytest.approx((2 / 3 + 1 / 3 + 4 / 5) / 3)


def test_scores_survive_json(scores):
    again = Scores.from_record(json.loads(json.dumps(scores.to_record())))
    pd.testing.assert_frame_equal(again.by_class, scores.by_class)
    assert again.confusion.at["a", "n"] == 2


def test_a_blend_gives_its_share_to_the_member_that_is_right():
    random = np.random.default_rng(0)
    targets = random.integers(3, size=600)
    logits = {
        "good": 3 * np.eye(3)[targets] + random.normal(size=(600, 3)),
        "loud": random.normal(0, 20, (600, 3)),
    }
    blend = Blend.fit(logits, targets)
    assert blend.shares["good"] > 0.8
    assert np.mean(blend.probabilities(logits).argmax(axis=1) == targets) > 0.9
