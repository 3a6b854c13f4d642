"""Scores for a model's record, and whether it should replace the current one."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax

from faultgraph_models.metrics import calibration_error, class_scores, confusion, reliability
from faultgraph_models.wiring.causes import CROSS
from faultgraph_models.wiring.examples import Examples
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_models.wiring.training import HeldOut, LabelledRun, fine_tune, fit_baseline
from faultgraph_schema.wiring.classes import FAULTS, LABELS, SUCCESS

# A drop in mean F1 that is more than noise between folds.
_F1_TOLERANCE = 0.01
_NAMES = np.array(FAULTS)


def fault_scores(truth: np.ndarray, logits: np.ndarray) -> pd.DataFrame:
    return class_scores(_NAMES[truth], _NAMES[logits.argmax(axis=1)], FAULTS)


def mean_f1(truth: np.ndarray, logits: np.ndarray) -> float:
    scores = fault_scores(truth, logits)
    return float(scores.loc[scores["support"] > 0, "f1"].mean())


def real_faults_found(truth: np.ndarray, logits: np.ndarray) -> int:
    """How many real faults are called real, whichever real class they are given."""
    return int(((truth >= CROSS) & (logits.argmax(axis=1) >= CROSS)).sum())


def report(held_out: HeldOut, runs: Sequence[LabelledRun]) -> dict[str, Any]:
    """Plain data, to be stored with the model."""
    truth = held_out.truth
    passes, inside, outside = (
        sum(getattr(run, count) for run in runs)
        for count in ("passes", "faults_inside_limits", "passes_outside_limits")
    )
    by_limits = class_scores(
        np.repeat([SUCCESS, "fault", SUCCESS], [passes, inside, outside]),
        np.repeat([SUCCESS, SUCCESS, "fault"], [passes, inside, outside]),
        LABELS[:1],
    )
    scores = pd.concat(
        pd.concat([by_limits, fault_scores(truth, logits)]).reset_index().assign(model=model)
        for model, logits in (("TN-GTN", held_out.logits), ("ANN", held_out.baseline))
    )
    predicted = held_out.logits.argmax(axis=1)
    confidence = softmax(held_out.logits / held_out.temperature, axis=1).max(axis=1)
    return {
        "method": held_out.method,
        "scores": scores.astype(object).where(scores.notna(), None).to_dict("records"),
        "mean_f1": mean_f1(truth, held_out.logits),
        "baseline_mean_f1": mean_f1(truth, held_out.baseline),
        "real_faults": int((truth >= CROSS).sum()),
        "real_faults_found": real_faults_found(truth, held_out.logits),
        "confusion": confusion(_NAMES[truth], _NAMES[predicted], FAULTS).to_numpy().tolist(),
        "reliability": reliability(confidence, predicted == truth).to_dict("records"),
        "calibration_error": calibration_error(confidence, predicted == truth),
        "labels_against_limits": inside + outside,
    }


def objection(
    held_out: HeldOut | None,
    runs: Sequence[LabelledRun],
    current: TnGtn,
    seen_by_current: Collection[str],
    current_report: dict[str, Any],
) -> str | None:
    """Why the new model shouldn't replace the current one, if there is a reason."""
    if held_out is None or not (held_out.truth >= CROSS).any():
        return "no real fault could be held out, so nothing shows that it still finds them"
    seen_families = {run.family for run in runs if run.key in seen_by_current}
    fresh = [number for number, run in enumerate(runs) if run.family not in seen_families]
    rows = np.isin(held_out.run, fresh)
    if (held_out.truth[rows] >= CROSS).any():
        truth, logits = held_out.truth[rows], held_out.logits[rows]
        theirs = current.logits(Examples.joined([runs[number].examples for number in fresh]))
        their_share = real_faults_found(truth, theirs) / (truth >= CROSS).sum()
        their_f1 = mean_f1(truth, theirs)
    else:
        # The current model was trained on all of these labels, so its own record stands in.
        truth, logits = held_out.truth, held_out.logits
        found, real = (current_report.get(n, 0) for n in ("real_faults_found", "real_faults"))
        their_share, their_f1 = found / max(real, 1), current_report.get("mean_f1", 0)

    found, real = real_faults_found(truth, logits), (truth >= CROSS).sum()
    if found / real < their_share:
        return (
            f"it finds {found} of {real} held-out real faults ({found / real:.1%}), and the "
            f"current model finds {their_share:.1%}"
        )
    if (f1 := mean_f1(truth, logits)) < their_f1 - _F1_TOLERANCE:
        return f"its held-out mean F1 is {f1:.3f}, and the current model's is {their_f1:.3f}"
    return None


def paper_table(runs: Sequence[LabelledRun], seed: int, device: torch.device) -> pd.DataFrame:
    """The paper's Table 5: a random fifth of the nodes tests models trained on 20 to 80%."""
    examples = Examples.joined([run.examples for run in runs])
    test, *fifths = np.array_split(np.random.default_rng(seed).permutation(len(examples)), 5)
    tables = []
    for used in range(1, 5):
        seen = examples[np.concatenate(fifths[:used])]
        for name, trainer in (("TN-GTN", fine_tune), ("ANN", fit_baseline)):
            logits = trainer(seen, seed, device).logits(examples[test])
            scores = fault_scores(examples.y[test].numpy(), logits).reset_index()
            tables.append(scores.assign(training=f"{20 * used}%", model=name))
    table = pd.concat(tables, ignore_index=True)
    return table[["training", "model", "class", "precision", "recall", "f1", "support"]]
