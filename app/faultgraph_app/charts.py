"""Plotly figures in the app's one look. Plotly reads tags in text, so users' text is escaped."""

from html import escape
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph_app import text

INK, MUTED = "#0B4F6C", "#C4C9CC"


def label(words: object) -> str:
    return escape(str(words), quote=False)


def draw(figure: go.Figure, height: int, top: int = 10, **options: Any) -> Any:
    figure.update_layout(
        height=height,
        margin={"l": 0, "r": 0, "t": top, "b": 0},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "title": None},
    )
    return st.plotly_chart(figure, config={"displayModeBar": False}, **options)


def bars(values: pd.Series, title: str) -> None:
    """Named values, the first on top."""
    figure = go.Figure(
        go.Bar(x=values, y=list(map(label, values.index)), orientation="h", marker_color=INK)
    )
    figure.update_layout(xaxis_title=title, yaxis={"autorange": "reversed", "type": "category"})
    draw(figure, 70 + 22 * len(values))


def quality(counts: pd.DataFrame, bins: pd.DataFrame, calibration_error: float) -> None:
    left, right = text.beside(1, 1, key="quality")
    with left:
        text.quiet("Confusion")
        _confusion(counts)
    with right:
        text.quiet(f"Calibration (error {calibration_error:.3f})")
        _calibration(bins)


def _confusion(counts: pd.DataFrame) -> None:
    figure = go.Figure(
        go.Heatmap(
            z=counts.div(counts.sum(axis=1).clip(lower=1), axis=0),
            x=list(map(label, counts.columns)),
            y=list(map(label, counts.index)),
            text=counts,
            texttemplate="%{text:,}",
            hoverinfo="skip",
            colorscale=["#FFFFFF", INK],
            showscale=False,
        )
    )
    figure.update_xaxes(title="Diagnosed as", type="category")
    figure.update_yaxes(title="Confirmed as", type="category", autorange="reversed")
    draw(figure, 270)


def _calibration(bins: pd.DataFrame) -> None:
    figure = go.Figure()
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": MUTED, "dash": "dot"})
    figure.add_scatter(
        x=bins["confidence"],
        y=bins["accuracy"],
        text=bins["count"],
        mode="lines+markers",
        line_color=INK,
        hovertemplate="%{y:.1%} of %{text:,} right<extra></extra>",
    )
    figure.update_layout(showlegend=False, xaxis_title="Confidence", yaxis_title="Share right")
    draw(figure, 270)
