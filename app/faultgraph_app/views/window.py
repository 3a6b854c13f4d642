"""One window of a rig's run: its graph, the meta-paths' weights, and what drove its verdict."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph.rudder.browsing import WindowView
from faultgraph_app import charts, text
from faultgraph_app.connection import workspace

# Edges are drawn in this many widths, since one trace has one width.
_WIDTHS = 4


def show_window(rig: str, window: WindowView) -> None:
    graph, drivers = st.columns(2, gap="medium")
    with graph:
        weights = ", ".join(f"{path} {w:.2f}" for path, w in window.meta_path_weights.items())
        text.quiet(f"Attention, thicker where stronger. Meta-path weights: {weights}")
        _subsystem_graph(list(workspace().rudder.layout(rig).subsystems), window)
    with drivers:
        if window.drivers.empty:
            text.quiet("Nothing drove this window away from healthy.")
        else:
            text.quiet(f"What drove '{window.verdict}', against its healthy range")
            _drivers(window.drivers)


def _subsystem_graph(subsystems: list[str], window: WindowView) -> None:
    level = {name: at for at, name in enumerate(subsystems)}
    figure = go.Figure()
    _arcs(figure, window.correlations, level, {"color": charts.MUTED, "width": 0.5})
    attention = window.associations[
        window.associations["moment"] != window.associations["to_moment"]
    ]
    strength = np.ceil(_WIDTHS * attention["score"].astype(float) / attention["score"].max())
    for step, edges in attention.groupby(strength):
        colour = f"rgba(11,79,108,{0.9 * step / _WIDTHS:.2f})"
        _arcs(figure, edges, level, {"color": colour, "width": 0.7 * step})
    moments = np.arange(window.first, window.last + 1)
    for name, at in level.items():
        figure.add_scatter(
            x=moments,
            y=np.full(len(moments), at),
            mode="markers",
            marker_color="#222",
            name=charts.label(name),
        )
    figure.update_yaxes(
        tickvals=list(level.values()), ticktext=list(map(charts.label, level)), zeroline=False
    )
    figure.update_xaxes(title="Moment", range=[window.first - 1.5, window.last + 0.5])
    charts.draw(figure.update_layout(showlegend=False), 220)


def _arcs(
    figure: go.Figure, edges: pd.DataFrame, level: dict[str, int], line: dict[str, object]
) -> None:
    x: list[float | None] = []
    y: list[float | None] = []
    for edge in edges.itertuples():
        start, end = level[edge.subsystem], level[edge.to_subsystem]
        rise = min(0.15 + 0.03 * (edge.moment - edge.to_moment), 0.6) if start == end else 0
        x += [edge.moment, (edge.moment + edge.to_moment) / 2, edge.to_moment, None]
        y += [start, (start + end) / 2 + rise, end, None]
    figure.add_scatter(x=x, y=y, mode="lines", line=line | {"shape": "spline"}, hoverinfo="skip")


def _drivers(drivers: pd.DataFrame) -> None:
    side = np.select(
        [drivers["value"] > drivers["healthy_high"], drivers["value"] < drivers["healthy_low"]],
        ["▲ above", "▼ below"],
        "within",
    )
    table = pd.DataFrame(
        {
            "Parameter": drivers["parameter"],
            "Subsystem": drivers["subsystem"],
            "Value": drivers["value"].map("{:.4g}".format),
            "Is": side,
            "Healthy range": [
                f"{d.healthy_low:.4g} to {d.healthy_high:.4g}" for d in drivers.itertuples()
            ],
            "Share": drivers["share"],
        }
    )
    share = st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.2f", width=90)
    st.dataframe(table, hide_index=True, column_config={"Share": share})
