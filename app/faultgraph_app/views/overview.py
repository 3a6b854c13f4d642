"""What is stored, what is still open, and which way the faults are going."""

from html import escape
from urllib.parse import urlencode

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph_app import charts, links, text
from faultgraph_app.connection import working, workspace

_MOST_AIRFRAMES, _RUNS_IN_TREND = 10, 40
# Not any one fault's colour, since each stands for several.
_REAL, _PSEUDO = "#7A1C12", "#8FA9B5"


def show() -> None:
    aircraft, rigs = workspace().wiring.aircraft(), workspace().rudder.rigs()
    if aircraft.empty and rigs.empty:
        _welcome()
        return
    airframes = workspace().wiring.airframes(_MOST_AIRFRAMES)
    figures = {
        "Open real faults": airframes["open_real"].sum(),
        "Open set-up faults": airframes["open_pseudo"].sum(),
        "Wiring runs": aircraft["runs"].sum(),
        "Rig runs": rigs["runs"].sum(),
    }
    for column, (label, count) in zip(st.columns(4), figures.items(), strict=True):
        column.metric(label, f"{int(count):,}", border=True)

    latest, trend = st.columns([3, 2], gap="medium")
    with latest:
        if len(airframes):
            _airframes(airframes)
        if len(aircraft):
            text.heading("Aircraft")
            _table(aircraft.drop(columns="equipment").rename(columns=str.capitalize))
        if len(rigs):
            _rigs(rigs)
    with trend:
        _trend()


def _welcome() -> None:
    st.title("Faultgraph")
    st.write(
        "This workspace is empty. Import an aircraft's wiring and a tester's results, or a rig's "
        "tables. Or try the demo, which simulates both and takes a minute or two."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        chosen = st.button("Load the demo", type="primary")
        st.page_link(links.page("import"), label="Import files", icon=":material/upload:")
    if chosen:
        with working("Simulating") as busy:
            busy.demo()
        st.rerun()


def _table(rows: pd.DataFrame, addresses: list[str] | None = None) -> None:
    """With `addresses`, the first cell of each row is a link."""
    cells = (
        rows.astype(object)
        .where(rows.notna(), "")
        .map(lambda cell: f"{cell:,}" if isinstance(cell, int) else escape(str(cell)))
    )
    if addresses:
        named = zip(addresses, cells.iloc[:, 0], strict=True)
        cells.iloc[:, 0] = [f'<a href="{escape(to)}">{name}</a>' for to, name in named]
    st.html(cells.to_html(escape=False, index=False, border=0, classes="fg-table"))


def _airframes(airframes: pd.DataFrame) -> None:
    capped = len(airframes) == _MOST_AIRFRAMES
    which = (
        f"the {_MOST_AIRFRAMES} newest airframes, as counted above" if capped else "each airframe"
    )
    text.heading(f"Latest test of {which}")
    names = {
        "run": "Run",
        "aircraft": "Aircraft",
        "serial": "Serial",
        "date": "Date",
        "retests": "Retests",
        "open_real": "Open real",
        "open_pseudo": "Open set-up",
        "inconclusive": "Inconclusive pins",
    }
    rows = airframes[list(names)].astype(object).rename(columns=names)
    rows.loc[airframes["model"].isna(), "Open real"] = "not diagnosed"
    addresses = [
        f"work-list?{urlencode(row.dropna().to_dict())}"
        for _, row in airframes[["aircraft", "run", "serial"]].iterrows()
    ]
    _table(rows, addresses)


def _rigs(rigs: pd.DataFrame) -> None:
    text.heading("Rigs")
    rows = rigs[["rig", "runs", "model"]].rename(columns=str.capitalize)
    newest = (workspace().rudder.runs(rig).tail(1) for rig in rigs["rig"])
    rows["Latest run"] = [
        ": ".join(run[["run", "verdict"]].fillna("not diagnosed").to_numpy().flatten())
        for run in newest
    ]
    _table(rows, [f"rudder?{urlencode({'rig': rig})}" for rig in rigs["rig"]])


def _trend() -> None:
    wiring = workspace().wiring
    first_runs = [run for run in wiring.stored_runs() if run.retest_of is None]
    runs = wiring.summaries(first_runs[-_RUNS_IN_TREND:]).dropna(subset="model")
    if runs.empty:
        return
    text.heading("Failed pins, run by run")
    names = (runs["serial"].fillna(runs["run"])).map(charts.label)
    figure = go.Figure()
    for name, column, colour in (
        ("Real", "real_nodes", _REAL),
        ("Set-up", "pseudo_nodes", _PSEUDO),
    ):
        figure.add_bar(
            y=runs[column].tolist(),
            name=name,
            marker_color=colour,
            hovertext=runs["run"].map(charts.label),
        )
    ticks = [f"{name}<br>{day}" for name, day in zip(names, runs["date"], strict=True)]
    figure.update_xaxes(tickvals=list(range(len(runs))), ticktext=ticks)
    charts.draw(figure.update_layout(barmode="stack", yaxis_title="Pins"), 380)
