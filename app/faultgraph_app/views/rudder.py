"""A rig's run: its timeline over its signals, and why one window was diagnosed so."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from faultgraph_app import charts, links, text
from faultgraph_app.connection import working, workspace
from faultgraph_app.views.window import show_window

_SIGNALS_AT_FIRST, _MOST_SIGNALS = 2, 6


def show() -> None:
    rudder = workspace().rudder
    rigs = rudder.rigs()
    if not rigs["runs"].any():
        links.offer_import("No rig's run is stored yet.")
        return
    rig_box, run_box, window_box, signal_box = st.columns([2, 3, 3, 4])
    with rig_box:
        rig = links.choose("Rig", rigs.loc[rigs["runs"] > 0, "rig"].tolist(), lambda r: {"rig": r})
    runs = rudder.runs(rig).set_index("run")
    verdicts = runs["verdict"].fillna("not diagnosed")
    with run_box:
        run = links.choose(
            "Run",
            runs.index[::-1].tolist(),
            lambda name: {"run": name},
            shown=lambda name: f"{name}: {verdicts[name]}",
            keep=["rig"],
        )
    if pd.isna(runs.at[run, "verdict"]):
        _offer_diagnosis(rig)
        return

    windows = rudder.windows(rig, run).set_index("window")
    with window_box:
        number = _choose_window(windows, runs.at[run, "verdict"])
    signals = rudder.signals(rig, run).select_dtypes("number")
    with signal_box:
        likely = [*rudder.drivers(rig, run)["parameter"], *rudder.layout(rig).parameters]
        first = list(dict.fromkeys(likely))[:_SIGNALS_AT_FIRST]
        chosen = st.multiselect("Signals", signals.columns, first, max_selections=_MOST_SIGNALS)

    _answer(runs.loc[run])
    stretch = windows.at[number, "first"], windows.at[number, "last"]
    _timeline(rudder.timeline(rig, run), signals[chosen], rudder.colours(rig), stretch)
    show_window(rig, rudder.window(rig, run, number))
    _confirm(rig, run, runs.loc[run])


def _offer_diagnosis(rig: str) -> None:
    if workspace().rudder.models(rig).empty:
        st.info("This rig has no model yet.")
        st.page_link(links.page("models"), label="Train one", query_params={"rig": rig})
    elif st.button("Diagnose the rig's runs", type="primary"):
        with working("Diagnosing") as busy:
            busy.rudder.diagnose(rig)
        st.rerun()


def _choose_window(windows: pd.DataFrame, verdict: str) -> int:
    if "window" not in st.query_params:
        st.query_params["window"] = str((windows["verdict"] == verdict).idxmax())
    return links.choose(
        "Window",
        windows.index.tolist(),
        lambda number: {"window": str(number)},
        shown=lambda n: "Moments {first} to {last}: {verdict}".format(**windows.loc[n]),
        keep=["rig", "run"],
    )


def _answer(run: pd.Series) -> None:
    onset = "" if pd.isna(run.onset) else f", from moment {run.onset:.0f}"
    also = f" Also: {', '.join(run.also)}." if len(run.also) else ""
    text.heading(f"{run.verdict} in {run.share:.0%} of {run.moments:,} moments{onset}.{also}")


def _timeline(
    moments: pd.DataFrame, signals: pd.DataFrame, colours: dict[str, str], window: tuple[int, int]
) -> None:
    figure = make_subplots(1 + len(signals.columns), shared_xaxes=True, vertical_spacing=0.06)
    for state, its in moments.groupby("state", sort=False):
        figure.add_bar(
            x=its["moment"],
            y=its["confidence"],
            width=1,
            name=charts.label(state),
            marker={"color": colours[state], "line_width": 0},
            showlegend=True,
        )
    figure.update_yaxes(title="Confidence", range=[0, 1], row=1)
    for row, (name, values) in enumerate(signals.items(), 2):
        line = go.Scatter(
            x=values.index, y=values, line_color=charts.INK, showlegend=False, name=""
        )
        figure.add_trace(line, row=row, col=1)
        corner = {"x": 0, "y": 1, "xref": "x domain", "yref": "y domain", "showarrow": False}
        figure.add_annotation(text=charts.label(name), bgcolor="#FFFFFF", row=row, col=1, **corner)
    figure.add_vrect(
        window[0] - 0.5, window[1] + 0.5, line={"color": "#222", "dash": "dot", "width": 1}
    )
    figure.update_xaxes(title="Moment", row=1 + len(signals.columns))
    charts.draw(figure.update_layout(barmode="overlay"), 135 + 60 * len(signals.columns))


def _confirm(rig: str, name: str, run: pd.Series) -> None:
    rudder = workspace().rudder
    if len(run.confirmed):
        text.done(f"Confirmed: {', '.join(run.confirmed)}")
    with st.expander("Confirm or correct"), st.form(f"confirm {rig} {name}", border=False):
        what, start, end, remark = st.columns([2, 1, 1, 3])
        label = what.selectbox("What it was", rudder.classes(rig), None, accept_new_options=True)
        first = start.number_input("From moment", 1, int(run.moments), 1)
        last = end.number_input("To moment", 1, int(run.moments), int(run.moments))
        note = remark.text_input("Note")
        if st.form_submit_button("Record", type="primary"):
            rudder.confirm(rig, name, label or "", first=first, last=last, note=note)
            st.rerun()
