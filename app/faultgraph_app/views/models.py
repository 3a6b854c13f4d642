"""Training, the choice of the current model, and each model's held-out scores."""

from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link
from faultgraph.wiring.learning.models import HeldOutScores, is_starter
from faultgraph.words import SUCCESS, counted
from faultgraph_app import charts, forms, jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.views.rigs import model as rig_model

_PATHS_SHOWN = 2


def show() -> None:
    wiring, rudder = workspace().wiring, workspace().rudder
    subject_box, model_box, actions = st.columns([2, 2, 3], vertical_alignment="bottom")
    with subject_box:
        rig = links.choose(
            "Models of",
            [None, *rudder.rigs()["rig"]],
            lambda name: {"rig": name} if name else {},
            shown=lambda name: f"Rig {name}" if name else "Wiring",
        )
    stored = (rudder.models(rig) if rig else wiring.models()).set_index("model")
    buttons = actions.container(horizontal=True)
    with buttons:
        jobs.button(
            "Train on the confirmed runs",
            f"Training a model of {rig or 'wiring'}",
            partial(_train, rig),
        )
    if stored.empty:
        st.info(
            "This rig has no model yet."
            if rig
            else "The starter model is stored with the first diagnosis."
        )
        return

    with model_box:
        name = links.choose(
            "Model",
            stored.iloc[::-1].sort_values("current", ascending=False, kind="stable").index.tolist(),
            lambda one: {"model": one},
            shown=lambda one: f"{one} (current)" if stored.at[one, "current"] else one,
            keep=["rig"],
        )
    model = stored.loc[name]
    if buttons.button("Make it current", disabled=bool(model.current)):
        if rig:
            rudder.use_model(rig, name)
        else:
            wiring.use_model(name)
        forms.finish(f"{name} is the current model.")
    if pd.notna(model.objection):
        fate = "It is current, although" if model.current else "It wasn't made current"
        text.warning(f"{fate}: {model.objection.removesuffix('.')}.")
    if rig:
        rig_model.show(rig, name)
    else:
        _wiring_model(name, model.trained_on)


def _train(rig: str | None, busy: Workspace) -> list[Notice]:
    if rig:
        name, current, remarks = rig_model.train(busy, rig)
    else:
        trained = busy.wiring.train()
        name, current, remarks = trained.model, trained.current, ""
        if changes := len(trained.changes):
            remarks = f"It gives another cause to {changes:,} of the newest runs' stored findings."
    fate = "is the current model" if current else "is stored, but wasn't made current"
    address = {"model": name} | ({"rig": rig} if rig else {})
    return [Notice(f"{name} {fate}. {remarks}".strip(), Link("See its scores", "models", address))]


def _wiring_model(name: str, trained_on: str) -> None:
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


def _scores(name: str, scores: HeldOutScores) -> None:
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
    for sentence in scores.learned:
        text.quiet(sentence)
    if len(scores.gain):
        text.quiet("Mean F1 by the number of labels that were trained on")
        text.table(scores.gain.rename(columns={"labels": "Labels"}), "Gain by labels")
    text.quiet(f"F1 by class, on the same pins for every model: {scores.method}")
    faults = scores.by_class[scores.by_class["class"] != SUCCESS]
    f1 = faults.pivot_table("f1", "model", "name", sort=False)
    pins = scores.by_class.groupby("name")["support"].first()
    table = f1.rename(columns=lambda cause: f"{cause} ({counted(pins[cause], 'pin')})")
    table.insert(0, "Mean", pd.Series(means, dtype=float))
    text.table(table.dropna(axis=1, how="all").reset_index(names="Model"), "Scores")
    charts.quality(scores.confusion, scores.reliability, scores.calibration_error)
