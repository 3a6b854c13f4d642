"""Held-out figures of several models on the same rows: a rig's moments, or test nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_models import metrics


@dataclass(frozen=True, eq=False)
class Scores:
    # What was held out, and what the figures therefore don't cover.
    held_out: str
    notes: list[str]
    # A row for each model, ours first: macro figures over all classes, and then five that take
    # what is harmless as the positive class and all real faults together as the negative one.
    summary: pd.DataFrame
    # `model`, `class`, `precision`, `recall`, `f1` and `support`.
    by_class: pd.DataFrame
    # These three are of our model alone.
    confusion: pd.DataFrame
    reliability: pd.DataFrame
    calibration_error: float

    @property
    def macro_f1(self) -> float:
        return float(self.summary["macro_f1"].iloc[0])

    def to_record(self) -> dict[str, Any]:
        return {
            name: value.to_dict("split") if isinstance(value, pd.DataFrame) else value
            for name, value in vars(self).items()
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Scores":
        values = (record[field.name] for field in fields(cls))
        return cls(*(pd.DataFrame(**v) if isinstance(v, dict) else v for v in values))


def _all_clear_figures(is_healthy: np.ndarray, called_healthy: np.ndarray) -> dict[str, float]:
    """The CEVAE-HGANN paper's equations 15 to 19."""
    table = metrics.class_scores(is_healthy, called_healthy, [True, False])  # type: ignore[list-item]
    return {
        "accuracy": float(np.mean(is_healthy == called_healthy)),
        "precision": table["precision"].iloc[0],
        "tpr": table["recall"].iloc[0],
        "tnr": table["recall"].iloc[1],
        "f1": table["f1"].iloc[0],
    }


def score(
    truth: np.ndarray,
    predicted: Mapping[str, np.ndarray],
    confidence: np.ndarray,
    classes: Sequence[str],
    held_out: str,
    notes: list[str],
    *,
    harmless: Sequence[str] = (),
) -> Scores:
    """`predicted` starts with our model. The first class is the harmless one, unless given."""
    harmless = list(harmless or classes[:1])
    tables = {name: metrics.class_scores(truth, said, classes) for name, said in predicted.items()}
    summary = []
    for name, table in tables.items():
        macro = table.loc[table["support"] > 0, ["f1", "precision", "recall"]].fillna(0).mean()
        paper = _all_clear_figures(np.isin(truth, harmless), np.isin(predicted[name], harmless))
        summary.append({"model": name, **macro.add_prefix("macro_"), **paper})
    ours = next(iter(predicted.values()))
    return Scores(
        held_out,
        notes,
        pd.DataFrame(summary),
        pd.concat(tables, names=["model"]).reset_index(),
        metrics.confusion(truth, ours, classes),
        metrics.reliability(confidence, ours == truth),
        metrics.calibration_error(confidence, ours == truth),
    )
