"""A rig's model: its held-out scores, what it would notice, and the verdicts that it changed."""

import pandas as pd

from faultgraph import Workspace
from faultgraph.rudder.charts import in_digits
from faultgraph_app import charts, text
from faultgraph_app.connection import workspace


def train(busy: Workspace, rig: str) -> tuple[str, bool, str]:
    """The new model, whether it is current, and what else its trainer should hear."""
    model = busy.rudder.train(rig)
    changed = f"It disagrees with {len(model.changes):,} of the stored verdicts."
    return model.name, model.current, changed if len(model.changes) else ""


def show(rig: str, name: str) -> None:
    model = workspace().rudder.model(rig, name)
    for remark in model.remarks:
        text.line(remark)
    for label, its in model.scores_by_label.items():
        text.quiet(f"{label}: macro-F1 {its.macro_f1:.3f}")
    if scores := model.scores:
        text.heading(f"Macro-F1 {scores.macro_f1:.3f}, holding out {scores.held_out}")
        text.quiet(" ".join(["Scores, beside the simple models.", *scores.notes]))
        table = scores.summary[["model", "macro_f1", "macro_precision", "macro_recall"]].assign(
            share=scores.summary["model"].map(model.shares)
        )
        table.columns = ["Model", "Macro-F1", "Precision", "Recall", "Share in the blend"]
        text.table(table, "Scores")
        charts.quality(scores.confusion, scores.reliability, scores.calibration_error)
    elif len(model.classes) > 1:
        text.heading("It had too few runs for any to be held out, so it has no score.")
    else:
        text.heading("Trained on healthy runs alone, so it names no fault.")
    if len(model.changes):
        text.heading("Stored verdicts that it disagreed with")
        table = model.changes.set_axis(["Run", "Was", "By", "Would be"], axis=1)
        text.table(table, "Changed verdicts")
    _healthy_range(model.healthy_range)
    weights = ", ".join(f"{path} {weight:.2f}" for path, weight in model.meta_path_weights.items())
    paths = f" Meta-path weights: {weights}." if weights else ""
    text.quiet(f"Trained on {len(model.trained_on):,} runs.{paths}")


def _healthy_range(ranges: pd.DataFrame) -> None:
    text.heading("What it takes for healthy")
    edges = in_digits(ranges, "low", "high")
    useless = ranges["useful"].map({True: "", False: ", too large to be of use"}).astype("str")
    rows = {
        "Parameter": ranges["parameter"],
        "Subsystem": ranges["subsystem"],
        "From": edges["low"],
        "To": edges["high"],
        "Smallest shift noticed": ranges["noticed_shift"].map("{:.2g}".format).astype("str")
        + useless,
    }
    text.table(pd.DataFrame(rows), "Healthy ranges")
