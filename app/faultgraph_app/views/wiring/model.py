"""A wiring model's held-out scores, beside other models' on the same runs."""

import pandas as pd

from faultgraph.wiring.learning.models import is_starter
from faultgraph.wiring.learning.scores import Scores
from faultgraph.words import SUCCESS
from faultgraph_app import charts, text
from faultgraph_app.connection import workspace

_PATHS_SHOWN = 2


def show(name: str, trained_on: str) -> None:
    wiring = workspace().wiring
    scores = wiring.scores(name)
    if scores is None:
        text.heading("It had too few labels for any to be held out, so it has no score.")
    else:
        _scores(name, scores)
    paths = wiring.meta_paths(name).groupby("channel").head(_PATHS_SHOWN)
    names = paths["meta_path"] + ", channel " + paths["channel"].astype(str)
    text.quiet("Learned meta-paths (N node, P plug, E equipment)")
    charts.bars(paths.set_index(names)["weight"], "Share of its channel")
    text.quiet(f"Trained on: {trained_on}")


def _scores(name: str, scores: Scores) -> None:
    means = scores.mean_f1_by_model
    if scores.too_few:
        text.heading("Too few confirmed findings were held out to score it.")
        text.quiet("Confirm more findings, and train again.")
        return
    if is_starter(name):
        text.heading(f"Mean F1 {scores.mean_f1:.3f} on simulated faults, not on your runs")
        text.quiet("A model that you train is scored beside this one, on your own runs.")
    elif scores.compared_with in means:
        rival = f"{scores.compared_with} has {means[scores.compared_with]:.3f}"
        text.heading(f"Mean F1 {scores.mean_f1:.3f} on your runs, where {rival}")
    else:
        text.heading(f"Mean F1 {scores.mean_f1:.3f} on your runs")
    text.quiet(f"F1 by class, on the same pins for every model: {scores.method}")
    faults = scores.by_class[scores.by_class["class"] != SUCCESS]
    f1 = faults.pivot_table("f1", "model", "name", sort=False)
    pins = scores.by_class.groupby("name")["support"].first()
    table = f1.rename(columns=lambda cause: f"{cause} ({pins[cause]:,} pins)")
    table.insert(0, "Mean", pd.Series(means, dtype=float))
    text.table(table.dropna(axis=1, how="all").reset_index(names="Model"), "Scores")
    charts.quality(scores.confusion, scores.reliability, scores.calibration_error)
