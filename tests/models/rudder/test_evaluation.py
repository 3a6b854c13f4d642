import numpy as np
import pytest

from faultgraph_models.rudder.edges import cevae
from faultgraph_models.rudder.network import graph_model
from faultgraph_models.rudder.validation import baselines
from faultgraph_models.rudder.validation.ablations import ablate
from faultgraph_models.rudder.validation.evaluation import evaluate
from faultgraph_models.rudder.validation.folds import at_random, honest_folds
from faultgraph_schema.rudder.settings import Settings
from tests.models.rudder.toy import LAYOUT, campaign, moments_from


@pytest.fixture(autouse=True)
def brief_training(monkeypatch):
    monkeypatch.setattr(cevae, "_STEPS", 20)
    monkeypatch.setattr(graph_model, "_MOST_STEPS", 50)
    monkeypatch.setattr(graph_model, "_FEWEST_STEPS", 50)
    monkeypatch.setattr(baselines, "_CNN_STEPS", 150)
    monkeypatch.setattr(baselines, "_GRAPH_EPOCHS", 40)


def test_every_baseline_learns_an_easy_rig():
    moments = moments_from(campaign())
    scores = evaluate(moments, honest_folds(moments, 2, 0), Settings("lda"))
    f1 = scores.summary.set_index("model")["macro_f1"]
    assert list(f1.index) == ["lda", "BP", "SVM", "CNN", "GCN", "GAT", "LDA", "boosted trees"]
    assert f1.min() > 0.75


def test_labels_shuffled_among_runs_score_at_chance():
    """Each run has a signature of its own, which only a leak could turn into a score."""
    random = np.random.default_rng(0)
    table = campaign(["ok", "slow"], repeats=30, length=6)
    table[LAYOUT.parameters] += random.normal(0, 8, (60, 7)).repeat(6, axis=0)
    table["state"] = random.permutation(["ok", "slow"] * 30).repeat(6)
    moments = moments_from(table)
    honest = evaluate(moments, honest_folds(moments, 2, 0), Settings(), baselines={})
    leaky = evaluate(moments, at_random(moments, 2, 0), Settings("trees"), baselines={})
    assert honest.summary["macro_f1"].between(0.3, 0.67).all()
    assert leaky.macro_f1 > 0.85
    assert "flatters" in leaky.notes[0]


def test_ablations_cover_the_papers_and_pearson_prunes_edges():
    moments = moments_from(campaign())
    table = ablate(moments, honest_folds(moments, 2, 0), Settings())
    assert list(table["reduction"].unique()) == ["none", "PCA", "KPCA", "AE", "VAE", "CEVAE"]
    edges = table.set_index(["reduction", "tests"]).filter(like="edges").sum(axis=1)["CEVAE"]
    assert edges["distance"] > edges["distance and Pearson"] > edges["no edges"] == 0
    assert table["macro_f1"].min() > 0.8
