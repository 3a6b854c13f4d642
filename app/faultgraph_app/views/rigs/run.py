"""A rig's run: its verdict, its signals over their healthy bands, what broke, its unit's trend."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link, Section, records
from faultgraph.rudder import layouts
from faultgraph.rudder.verdicts import RunVerdict
from faultgraph_app import jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.views.rigs import labelling, plots
from faultgraph_app.views.rigs.window import show_windows

_SIGNALS_AT_FIRST, _MOST_SIGNALS = 3, 8


def show() -> None:
    rudder = workspace().rudder
    rigs = rudder.rigs().set_index("rig")
    if not rigs["runs"].any():
        links.offer_import("No rig's run is stored yet.", what="rig")
        return
    rig_box, run_box, actions = st.columns([2, 3, 3], vertical_alignment="bottom")
    with rig_box:
        rig = links.choose("Rig", rigs.index[rigs["runs"] > 0].tolist(), lambda it: {"rig": it})
    runs = rudder.runs(rig).set_index("run", drop=False)
    standings = {run["run"]: layouts.standing(run) for run in records(runs)}
    with run_box:
        chosen = links.choose(
            "Run",
            runs.index[::-1].tolist(),
            lambda name: {"run": name},
            shown=lambda name: f"{name}: {standings[name].words}",
            keep=["rig"],
        )
    run, current = runs.loc[chosen], rigs.at[rig, "model"]
    is_outdated = pd.notna(current) and rudder.model(rig).false_alarms is None
    verdict = rudder.verdict(rig, chosen) if pd.notna(run.verdict) else None
    with actions, st.container(horizontal=True):
        _offer(rig, run, current, is_outdated)
    with st.container():
        if verdict:
            text.sections([Section(None, layouts.answer(verdict))])
        else:
            state = standings[chosen]
            word = state.words[0].upper() + state.words[1:]
            text.verdict(f"{word}.", "No model has diagnosed it.", state.tone)
    signals, reasons = text.beside(3, 2)
    with signals:
        _signals(rig, chosen, verdict)
    with reasons:
        if verdict:
            text.sections(layouts.explanation(verdict))
        if pd.notna(current) and not is_outdated:
            _trend(rig, run)
    with st.container():
        if verdict:
            show_windows(rig, verdict)
    labelling.confirm_form(rig, run)
    labelling.correct_form(rig, run)
    if pd.notna(run.unit):
        labelling.failure_form(rig, run)
    labelling.reset_form(rig, run)


def _diagnose(rig: str, busy: Workspace) -> list[Notice]:
    done = busy.rudder.diagnose(rig)
    return [Notice(f"{done.model} has diagnosed every run of {rig}.")]


def _offer(rig: str, run: pd.Series, current: object, is_outdated: bool) -> None:
    if pd.isna(current):
        links.show(Link("Train a model", "models", {"rig": rig}))
    elif run.model != current or is_outdated:
        label = "Diagnose the rig's runs" if pd.isna(run.model) else "Diagnose again"
        jobs.button(label, f"Diagnosing the runs of {rig}", partial(_diagnose, rig))
    if pd.notna(run.verdict):
        stem = re.sub(r"[^\w.-]+", "_", "-".join(filter(pd.notna, [rig, run.unit, run.run])))
        st.download_button(
            "Report",
            lambda: workspace().rudder.report(rig, [run.run]),
            f"{stem}-report.html",
            icon=":material/download:",
            on_click="ignore",
        )


def _signals(rig: str, run: str, verdict: RunVerdict | None) -> None:
    rudder = workspace().rudder
    bands = rudder.bands(rig, run)
    telling = layouts.telling_signals(bands, verdict)
    chosen = st.multiselect(
        "Signals",
        bands["parameter"].unique(),
        telling[:_SIGNALS_AT_FIRST],
        max_selections=_MOST_SIGNALS,
    )
    timeline = rudder.timeline(rig, run) if verdict else None
    plots.signals(bands, chosen, timeline, rudder.colours(rig), verdict.changed if verdict else ())


def _trend(rig: str, run: pd.Series) -> None:
    trend = workspace().rudder.trend(rig, around=[run.run])
    whose = "the runs with no unit" if pd.isna(run.unit) else f"unit {run.unit}"
    text.sections([Section(f"Trend of {whose}, as of its latest run", layouts.unit_outlook(trend))])
    plots.trend(trend.runs, trend.courses, run.run)
    if trend.runs["life_left"].notna().any():
        plots.life(trend.runs, run.run)
