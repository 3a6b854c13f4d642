"""Scores of predictions against true labels, and the temperature that calibrates them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import log_softmax


def class_scores(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str]) -> pd.DataFrame:
    """Precision, recall, F1 and support by class. A score with nothing to count is NaN."""
    wanted = np.asarray(classes, dtype=object)[:, None]
    is_true = np.asarray(truth, dtype=object) == wanted
    is_predicted = np.asarray(predicted, dtype=object) == wanted
    hits = pd.Series((is_true & is_predicted).sum(axis=1), index=pd.Index(classes, name="class"))
    support, calls = is_true.sum(axis=1), is_predicted.sum(axis=1)
    return pd.DataFrame(
        {
            "precision": hits / calls,
            "recall": hits / support,
            "f1": 2 * hits / (support + calls),
            "support": support,
        }
    )


def confusion(truth: ArrayLike, predicted: ArrayLike, classes: Sequence[str]) -> pd.DataFrame:
    """Counts, with a row for each true class and a column for each predicted one."""
    counts = pd.crosstab(np.asarray(truth), np.asarray(predicted))
    square = counts.reindex(index=classes, columns=classes, fill_value=0)
    return square.rename_axis(index="true", columns="predicted")


def reliability(confidence: ArrayLike, correct: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """Mean confidence, accuracy and count in each equal-width bin of confidence that is used."""
    calls = pd.DataFrame(
        {"confidence": np.asarray(confidence, float), "accuracy": np.asarray(correct, float)}
    )
    by_bin = calls.groupby(np.minimum(calls["confidence"] * bins, bins - 1).astype(int).to_numpy())
    return by_bin.mean().assign(count=by_bin.size()).reset_index(drop=True)


def calibration_error(confidence: ArrayLike, correct: ArrayLike, bins: int = 10) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy."""
    table = reliability(confidence, correct, bins)
    gaps = (table["confidence"] - table["accuracy"]).abs()
    return float(np.average(gaps, weights=table["count"])) if len(table) else float("nan")


_TEMPERATURES = np.geomspace(0.25, 8, 101)


def tempered(logits: np.ndarray, temperature: float, floor: float = 0) -> np.ndarray:
    """Log-probabilities. With a `floor` under each probability, no class is ruled out."""
    opinion = log_softmax(logits / temperature, axis=1)
    return np.log(np.exp(opinion) + floor) if floor else opinion


def log_loss(logits: np.ndarray, targets: np.ndarray, weights: np.ndarray | float = 1) -> float:
    return -float(np.sum(weights * log_softmax(logits, axis=1)[np.arange(len(targets)), targets]))


def fit_temperature(
    logits: np.ndarray,
    targets: np.ndarray,
    *,
    weights: np.ndarray | float = 1,
    floor: float = 0,
    among: np.ndarray = _TEMPERATURES,
) -> float:
    """The divisor of held-out logits [rows, classes] that makes their class indices likeliest.

    A weak pull towards 1 stops a few rows with no mistake from making the model sure of all.
    """
    losses = [
        2 * np.log(it) ** 2 + log_loss(tempered(logits, it, floor), targets, weights)
        for it in among
    ]
    return float(among[np.argmin(losses)])
