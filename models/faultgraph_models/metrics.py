"""Scores of predictions against true labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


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
