"""Each model's held-out scores and what it learned; training; and the choice of the current one."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph_app import charts, links, text
from faultgraph_app.connection import working, workspace

_PATHS_SHOWN = 2


def show() -> None:
    subject_box, model_box, actions = st.columns([2, 2, 3], vertical_alignment="bottom")
    with subject_box:
        rig = links.choose(
            "Models of",
            [None, *workspace().rudder.rigs()["rig"]],
            lambda name: {"rig": name} if name else {},
            shown=lambda name: f"Rig {name}" if name else "Wiring",
        )
    wiring, rudder = workspace().wiring, workspace().rudder
    stored = (rudder.models(rig) if rig else wiring.models()).set_index("model")
    buttons = actions.container(horizontal=True)
    if buttons.button("Train on the confirmed runs", type="primary"):
        _train(rig)
    if outcome := st.session_state.pop("trained", None):
        text.done(outcome)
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
    if buttons.button("Make it current", disabled=bool(stored.at[name, "current"])):
        rudder.use_model(rig, name) if rig else wiring.use_model(name)
        st.rerun()
    _rig_model(rig, name) if rig else _wiring_model(name, stored.at[name, "trained_on"])


def _train(rig: str | None) -> None:
    with working("Training") as busy:
        name, outcome = _train_rig(busy, rig) if rig else _train_wiring(busy)
    st.query_params["model"] = name
    st.session_state["trained"] = outcome
    st.rerun()


def _train_rig(busy: Workspace, rig: str) -> tuple[str, str]:
    name = busy.rudder.train(rig).name
    return name, f"{name} is the current model."


def _train_wiring(busy: Workspace) -> tuple[str, str]:
    trained = busy.wiring.train()
    state = "is the current model" if trained.current else f"isn't current: {trained.objection}"
    return trained.model, f"{trained.model} {state}."


def _panels(panels: dict[str, Callable[[], object]]) -> None:
    columns = [column for _ in range(2) for column in st.columns(2, gap="medium")]
    for column, (title, draw) in zip(columns, panels.items(), strict=False):
        with column:
            text.quiet(title)
            draw()


def _table(scores: pd.DataFrame) -> None:
    st.dataframe(scores.round(3), hide_index=True)


def _wiring_model(name: str, trained_on: str) -> None:
    wiring = workspace().wiring
    scores, panels = wiring.scores(name), {}
    if scores:
        text.heading(
            f"Mean F1 {scores.mean_f1:.3f}, where the plain ANN has {scores.baseline_mean_f1:.3f}"
        )
        ours, ann = (scores.by_class[scores.by_class["model"] == m] for m in ("TN-GTN", "ANN"))
        table = ours[["name", "precision", "recall", "f1", "support"]].assign(
            ann=ann["f1"].to_numpy()
        )
        table.columns = ["Class", "Precision", "Recall", "F1", "Pins", "F1 of the ANN"]
        panels = {
            f"Scores: {scores.method}": lambda: _table(table),
            "Confusion": lambda: charts.confusion(scores.confusion),
            f"Calibration (error {scores.calibration_error:.3f})": lambda: charts.calibration(
                scores.reliability
            ),
        }
    paths = wiring.meta_paths(name).groupby("channel").head(_PATHS_SHOWN)
    weights = paths.set_index(paths["meta_path"] + ", channel " + paths["channel"].astype(str))[
        "weight"
    ]
    legend = "Learned meta-paths (N node, P plug, E equipment)"
    _panels(panels | {legend: lambda: charts.bars(weights, "Share of its channel")})
    text.quiet(f"Trained on: {trained_on}")


def _rig_model(rig: str, name: str) -> None:
    model = workspace().rudder.model(rig, name)
    scores, panels = model.scores, {}
    if scores:
        text.heading(f"Macro-F1 {scores.macro_f1:.3f}, holding out {scores.held_out}")
        for note in scores.notes:
            text.quiet(note)
        table = scores.summary[["model", "macro_f1", "macro_precision", "macro_recall"]].assign(
            share=scores.summary["model"].map(model.shares)
        )
        table.columns = ["Model", "Macro-F1", "Precision", "Recall", "Share in the blend"]
        panels = {
            "Scores, beside the simple models": lambda: _table(table),
            "Confusion": lambda: charts.confusion(scores.confusion),
            f"Calibration (error {scores.calibration_error:.3f})": lambda: charts.calibration(
                scores.reliability
            ),
        }
    else:
        text.heading("Trained on healthy runs alone, so it answers healthy or unfamiliar.")
    weights = pd.Series(model.meta_path_weights, dtype=float)
    _panels(panels | {"Meta-path weights": lambda: charts.bars(weights, "Weight")})
    text.quiet(f"Trained on {len(model.trained_on):,} runs.")
