"""Training, the choice of the current model, and each model's held-out scores."""

from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link
from faultgraph_app import forms, jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Outcome
from faultgraph_app.views.rigs import model as rig_model
from faultgraph_app.views.wiring import model as wiring_model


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
        rudder.use_model(rig, name) if rig else wiring.use_model(name)
        forms.finish(f"{name} is the current model.")
    if pd.notna(model.objection):
        fate = "It is current, although" if model.current else "It wasn't made current"
        text.warning(f"{fate}: {model.objection.removesuffix('.')}.")
    rig_model.show(rig, name) if rig else wiring_model.show(name, model.trained_on)


def _train(rig: str | None, busy: Workspace) -> list[Outcome]:
    if rig:
        name, current, remarks = rig_model.train(busy, rig)
    else:
        trained = busy.wiring.train()
        name, current, remarks = trained.model, trained.current, ""
    fate = "is the current model" if current else "is stored, but wasn't made current"
    address = {"model": name} | ({"rig": rig} if rig else {})
    return [Outcome(f"{name} {fate}. {remarks}".strip(), Link("See its scores", "models", address))]
