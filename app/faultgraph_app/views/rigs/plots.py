"""A rig's signals, drivers and trend, drawn."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from faultgraph_app import charts, text

_BAND, _OUTSIDE = "rgba(0,158,115,0.18)", "#D55E00"
_MARKS = {"above": "▲ above", "below": "▼ below"}


def signals(
    bands: pd.DataFrame,
    chosen: Sequence[str],
    timeline: pd.DataFrame | None,
    colours: dict[str, str],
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
        subplot_titles=[""] * len(strips) + list(map(_title, each)),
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


def _title(signal: pd.DataFrame) -> str:
    counts = signal["status"].value_counts().drop("within", errors="ignore")
    odd = ", ".join(f"{status} in {count:,}" for status, count in counts.items())
    state = f"{odd} of {len(signal):,} moments" if odd else "within its healthy band"
    return f"<b>{charts.label(signal['parameter'].iloc[0])}</b>: {state}"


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


def drivers(table: pd.DataFrame, name: str) -> None:
    def number(value: float) -> str:
        return "" if pd.isna(value) else f"{value:.4g}"

    rows = {
        "Parameter": table["parameter"],
        "Mean": table["value"].map(number),
        "Is": table["status"].replace(_MARKS),
        "Healthy": [
            f"{number(low)} to {number(high)}" if pd.notna(low) else ""
            for low, high in zip(table["healthy_low"], table["healthy_high"], strict=True)
        ],
        "Share": table["share"].map("{:.0%}".format),
    }
    text.table(pd.DataFrame(rows), name)


def trend(runs: pd.DataFrame, shown: str) -> None:
    figure = go.Figure(
        go.Scatter(
            x=list(range(1, len(runs) + 1)),
            y=runs["distance"],
            text=runs["run"].map(charts.label),
            mode="lines+markers",
            line={"color": charts.INK, "width": 1},
            marker={"size": (runs["run"] == shown).map({True: 13, False: 5})},
            hoverinfo="text+y",
        )
    )
    figure.add_hrect(0, 1, fillcolor=_BAND, line_width=0, layer="below")
    figure.update_xaxes(
        title="Its runs, oldest first", tickformat="d", dtick=max(len(runs) // 8, 1)
    )
    figure.update_yaxes(title="Distance from healthy", rangemode="tozero")
    charts.draw(figure, 200)
