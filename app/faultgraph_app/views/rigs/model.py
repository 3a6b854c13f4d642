"""A rig's model: its held-out scores, what it would notice, and the verdicts that it changed."""

from faultgraph import Workspace
from faultgraph.rudder.layouts import model_sections
from faultgraph_app import charts, text
from faultgraph_app.connection import workspace


def train(busy: Workspace, rig: str) -> tuple[str, bool, str]:
    """The new model, whether it is current, and what else its trainer should hear."""
    model = busy.rudder.train(rig)
    changed = f"It disagrees with {len(model.changes):,} of the stored verdicts."
    return model.name, model.current, changed if len(model.changes) else ""


def show(rig: str, name: str) -> None:
    model = workspace().rudder.model(rig, name)
    remarks, *details = model_sections(model)
    text.sections([remarks])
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
    text.sections(details)
