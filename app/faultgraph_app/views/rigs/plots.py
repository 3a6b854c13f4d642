"""A rig's signals and trend, drawn."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from faultgraph.rudder.layouts import signal_state
from faultgraph_app import charts, text

_BAND, _DOUBT, _OUTSIDE = "rgba(0,158,115,0.18)", "rgba(0,114,178,0.18)", "#D55E00"
_MOST_WEARING = 2


def signals(
    bands: pd.DataFrame,
    chosen: Sequence[str],
    timeline: pd.DataFrame | None,
    colours: dict[str, str],
    changed: Sequence[str],
) -> None:
    """The states in a strip, then each signal on a scale that takes in its healthy band."""
    each = [bands[bands["parameter"] == name] for name in chosen]
    strips = [] if timeline is None else [22]
    heights = strips + [95] * len(each)
    if not heights:
        return
    height = sum(heights) + 34 * len(heights) + 60
    figure = make_subplots(
        len(heights),
        shared_xaxes=True,
        row_heights=heights,
        vertical_spacing=34 / (height - 60),
        subplot_titles=[""] * len(strips) + [_title(signal, changed) for signal in each],
    )
    figure.update_annotations(x=0, xanchor="left", font_size=13)
    if timeline is not None:
        for state, its in timeline.groupby("state", sort=False):
            marker = {"color": colours[state], "line_width": 0}
            name, ones = charts.label(state), [1] * len(its)
            figure.add_bar(
                x=its["moment"],
                y=ones,
                width=1,
                name=name,
                marker=marker,
                hoverinfo="x+name",
                showlegend=True,
            )
        figure.update_yaxes(visible=False, row=1)
    for row, signal in enumerate(each, 1 + len(strips)):
        figure.add_traces(_signal(signal), rows=row, cols=1)
    figure.update_xaxes(title="Moment", row=len(heights))
    charts.draw(figure.update_layout(barmode="overlay"), height, top=24)


def _title(signal: pd.DataFrame, changed: Sequence[str]) -> str:
    return f"<b>{charts.label(signal['parameter'].iloc[0])}</b>: {signal_state(signal, changed)}"


def _signal(signal: pd.DataFrame) -> list[go.Scatter]:
    plain = {"x": signal["moment"], "mode": "lines", "showlegend": False, "name": ""}
    edge = plain | {"line": {"width": 0, "shape": "hvh"}}
    outside = (
        signal["value"].where(signal["status"] != "within") if signal["low"].notna().any() else []
    )
    return [
        go.Scatter(y=signal["low"], **edge),
        go.Scatter(y=signal["high"], fill="tonexty", fillcolor=_BAND, **edge),
        go.Scatter(y=signal["value"], line={"color": charts.INK, "width": 1.5}, **plain),
        go.Scatter(y=outside, marker={"color": _OUTSIDE, "size": 5}, **plain | {"mode": "markers"}),
    ]


def trend(runs: pd.DataFrame, courses: pd.DataFrame, shown: str) -> None:
    """The parameter that wears, over its healthy range; with none, the distance from healthy."""
    if courses.empty:
        figure = _over_runs(runs["run"], runs["distance"], shown, "Distance from healthy")
        figure.add_hrect(0, 1, fillcolor=_BAND, line_width=0, layer="below")
        charts.draw(figure, 200)
    for name in courses["parameter"].unique()[:_MOST_WEARING]:
        its = courses[courses["parameter"] == name]
        text.quiet(f"{name}, against its healthy level")
        figure, limit = _over_runs(its["run"], its["offset"], shown, "Offset"), its["limit"].iloc[0]
        figure.add_hrect(-limit, limit, fillcolor=_BAND, line_width=0, layer="below")
        charts.draw(figure, 200)


def life(runs: pd.DataFrame, shown: str) -> None:
    figure = _over_runs(runs["run"], runs["life_left"], shown, "Runs until it fails")
    edge = {"x": figure.data[0].x, "mode": "lines", "line": {"width": 0}, "name": ""}
    figure.add_scatter(y=runs["life_left_least"], **edge)
    figure.add_scatter(y=runs["life_left_most"], fill="tonexty", fillcolor=_DOUBT, **edge)
    charts.draw(figure, 200)


def _over_runs(runs: pd.Series, values: pd.Series, shown: str, title: str) -> go.Figure:
    figure = go.Figure(
        go.Scatter(
            x=list(range(1, len(runs) + 1)),
            y=values,
            text=runs.map(charts.label),
            mode="lines+markers",
            line={"color": charts.INK, "width": 1},
            marker={"size": (runs == shown).map({True: 13, False: 5})},
            hoverinfo="text+y",
        )
    )
    figure.update_xaxes(
        title="Its runs, oldest first", tickformat="d", dtick=max(len(runs) // 8, 1)
    )
    return figure.update_yaxes(title=title, rangemode="tozero").update_layout(showlegend=False)
