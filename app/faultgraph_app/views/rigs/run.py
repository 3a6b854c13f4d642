"""A rig's run: its verdict, its signals over their healthy bands, what broke, its unit's trend."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link, Tone
from faultgraph.rudder.verdicts import RunVerdict
from faultgraph_app import jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Outcome
from faultgraph_app.views.rigs import labelling, plots
from faultgraph_app.views.rigs.fleet import health, life_left
from faultgraph_app.views.rigs.window import show_windows

_SIGNALS_AT_FIRST, _MOST_SIGNALS, _MOST_WARNINGS = 3, 8, 3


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
    names = runs["name"].fillna("not diagnosed")
    with run_box:
        chosen = links.choose(
            "Run",
            runs.index[::-1].tolist(),
            lambda name: {"run": name},
            shown=lambda name: f"{name}: {names[name]}",
            keep=["rig"],
        )
    run, current = runs.loc[chosen], rigs.at[rig, "model"]
    is_outdated = pd.notna(current) and rudder.model(rig).false_alarms is None
    verdict = rudder.verdict(rig, chosen) if pd.notna(run.verdict) else None
    with actions, st.container(horizontal=True):
        _offer(rig, run, current, is_outdated)
    with st.container():
        _answer(run, rigs.at[rig, "healthy"], verdict, current)
    signals, reasons = text.beside(3, 2)
    with signals:
        _signals(rig, chosen, verdict)
    with reasons:
        if verdict:
            _reasons(verdict)
        if pd.notna(current) and not is_outdated:
            _trend(rig, run)
    with st.container():
        if verdict:
            show_windows(rig, verdict)
    labelling.confirm_form(rig, run)
    labelling.correct_form(rig, run)
    if pd.notna(run.unit):
        labelling.failure_form(rig, run.unit, bool(run.failed))


def _diagnose(rig: str, busy: Workspace) -> list[Outcome]:
    done = busy.rudder.diagnose(rig)
    return [Outcome(f"{done.model} has diagnosed every run of {rig}.")]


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


def _answer(run: pd.Series, healthy: str, verdict: RunVerdict | None, current: object) -> None:
    state, summary = (
        health(run, healthy),
        verdict.summary if verdict else "No model has diagnosed it.",
    )
    is_confirmed = bool(run.confirmed) and (run.healthy or set(run.confirmed) != {healthy})
    if verdict and is_confirmed:
        summary = f"The model said: {summary}"
    elif run.confirmed and not run.outside_limits:
        summary += " Only a part of the run is confirmed as healthy."
    by_model_alone = verdict and state.tone is Tone.BAD and not is_confirmed
    word = "Not healthy" if by_model_alone else state.words[0].upper() + state.words[1:]
    text.verdict(f"{word}.", summary, state.tone)
    facts = [f"Unit {run.unit}."] if pd.notna(run.unit) else []
    facts += [f"Run on {run.date:%Y-%m-%d}."] if pd.notna(run.date) else []
    facts += [f"Its file labels it {', '.join(run.labels)}."] if run.labels else []
    if verdict:
        facts.append(f"Diagnosed by {verdict.model}.")
        if verdict.score is not None:
            facts.append(f"Its score is {verdict.score:.2f}, where 1 is the limit.")
        if verdict.label_verdicts:
            text.line("; ".join(verdict.label_verdicts))
        if verdict.action and not run.healthy:
            text.line(verdict.action)
        for cause in verdict.causes:
            text.warning(cause)
        if not verdict.is_current:
            now = f"the current model is {current}" if pd.notna(current) else "no model is current"
            text.warning(f"This verdict is by {verdict.model}, and {now}.")
    text.quiet(" ".join(facts))


def _signals(rig: str, run: str, verdict: RunVerdict | None) -> None:
    rudder = workspace().rudder
    bands = rudder.bands(rig, run)
    odd = (bands["status"] != "within").groupby(bands["parameter"], sort=False).mean()
    drivers = verdict.drivers["parameter"] if verdict else ()
    likely = [*drivers, *odd.sort_values(ascending=False, kind="stable").index]
    first = [name for name in dict.fromkeys(likely) if name in odd][:_SIGNALS_AT_FIRST]
    chosen = st.multiselect("Signals", odd.index, first, max_selections=_MOST_SIGNALS)
    timeline = rudder.timeline(rig, run) if verdict else None
    plots.signals(bands, chosen, timeline, rudder.colours(rig))


def _reasons(verdict: RunVerdict) -> None:
    if len(verdict.drivers):
        text.heading("What drove it")
        plots.drivers(verdict.drivers, "Drivers")
    if len(broken := verdict.broken_relations):
        text.heading("Relations that broke")
        rows = {
            "Parameter": broken["parameter"],
            "No longer follows": [", ".join(them) or "its own past" for them in broken["follows"]],
            "Off by": broken["residual"].map("{:+.3g}".format),
            "From moment": broken["onset"],
        }
        text.table(pd.DataFrame(rows), "Broken relations")


def _trend(rig: str, run: pd.Series) -> None:
    unit = run.unit if pd.notna(run.unit) else None
    trend = workspace().rudder.trend(rig, around=[run.run])
    latest = trend.runs.iloc[-1]
    text.heading(f"Trend of unit {unit}" if unit else "Trend of the runs with no unit")
    for warning in [*trend.warnings[:_MOST_WARNINGS], *trend.doubts]:
        text.warning(warning)
    if not trend.warnings:
        text.quiet(f"Wear, as of its latest run: {latest.outlook}.")
    plots.trend(trend.runs, trend.courses, run.run)
    if left := life_left(latest):
        text.heading(f"Life left: {left}")
        plots.life(trend.runs, run.run)
