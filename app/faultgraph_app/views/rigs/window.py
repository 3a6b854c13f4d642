"""One window of a rig's run: what drove its verdict and, where it singles some out, attention."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph.rudder.browsing import WindowView
from faultgraph.rudder.layouts import drivers_table
from faultgraph.rudder.verdicts import RunVerdict
from faultgraph_app import charts, links, text
from faultgraph_app.connection import workspace

# Edges are drawn in this many widths, since one trace has one width.
_WIDTHS = 4
# Attention says something where a moment gives one neighbour this many times an even share.
_TELLING = 2


def show_windows(rig: str, verdict: RunVerdict) -> None:
    panel = st.expander("Window by window", "window" in st.query_params, on_change="rerun")
    if not panel.open:
        return
    rudder = workspace().rudder
    windows = rudder.windows(rig, verdict.run).set_index("window")
    if "window" not in st.query_params:
        st.query_params["window"] = str((windows["verdict"] == verdict.verdict).idxmax())
    with panel:
        number = links.choose(
            "Window",
            windows.index.tolist(),
            lambda number: {"window": str(number)},
            shown=lambda n: "Moments {first} to {last}: {verdict}".format(**windows.loc[n]),
            keep=["rig", "run"],
        )
        window = rudder.window(rig, verdict.run, number)
        if window.drivers.empty:
            text.quiet("Nothing drove this window away from healthy.")
            return
        text.block(drivers_table(window.drivers, "Drivers of the window"))
        if len(telling := singled_out(window.associations)):
            text.quiet("The earlier moments that the graph model singled out, thicker where more")
            _subsystem_graph(list(rudder.layout(rig).subsystems), window, telling)


def singled_out(associations: pd.DataFrame) -> pd.DataFrame:
    """The edges with well over an even `share` of their moment's attention."""
    even = associations.groupby(["meta_path", "moment"])["score"].transform("mean")
    edges = associations.assign(share=associations["score"] / even)
    return edges[(edges["share"] >= _TELLING) & (edges["moment"] != edges["to_moment"])]


def _subsystem_graph(subsystems: list[str], window: WindowView, edges: pd.DataFrame) -> None:
    level = {name: at for at, name in enumerate(subsystems)}
    figure = go.Figure()
    for step, alike in edges.groupby(np.ceil(_WIDTHS * edges["share"] / edges["share"].max())):
        colour = f"rgba(11,79,108,{0.9 * step / _WIDTHS:.2f})"
        _arcs(figure, alike, level, {"color": colour, "width": 0.7 * step})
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
