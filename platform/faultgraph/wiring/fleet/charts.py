"""A fleet's charts, for the app and the report alike. Plotly reads tags, so names are escaped.

A point that stands for an airframe or a plug has that one's row number as its `customdata`.
"""

from collections.abc import Iterable
from html import escape
from textwrap import shorten

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from faultgraph.wiring.fleet.analysing import Fleet
from faultgraph_models.wiring.fleet.capability import BY_FACTORS
from faultgraph_schema.wiring.fleet import DRIFT
from faultgraph_schema.wiring.tables import FAIL

_INK, _MUTED, _BAND, _MARKED = "#0B4F6C", "#9AA3A8", "#E3E7E9", "#D55E00"
_PATTERNS = ("#D55E00", "#0072B2", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")


def _texts(names: Iterable[object]) -> list[str]:
    return [escape(str(name), quote=False) for name in names]


def _figure(x_title: str, y_title: str, *, by_airframe: Fleet | None = None) -> go.Figure:
    figure = go.Figure(layout={"template": "plotly_white", "height": 260})
    figure.update_layout(
        xaxis_title=x_title,
        yaxis_title=y_title,
        margin={"l": 60, "r": 10, "t": 30, "b": 50},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
    if by_airframe:
        names = _texts(by_airframe.airframes["name"])
        ticks = range(0, len(names), max(1, len(names) // 10))
        figure.update_xaxes(tickvals=list(ticks), ticktext=[names[tick] for tick in ticks])
    return figure


def _on_airframes(figure: go.Figure, fleet: Fleet, values: object, **style: object) -> None:
    figure.add_scatter(
        y=values,
        mode="markers",
        text=_texts(fleet.airframes["name"]),
        customdata=list(fleet.airframes.index),
        hovertemplate="%{text}: %{y:.4~s}<extra></extra>",
        **style,
    )


def over_serials(fleet: Fleet, pattern: int) -> go.Figure:
    series, drift = fleet.series[pattern], fleet.patterns["kind"][pattern] == DRIFT
    figure = _figure("Serial", "Contact, Ω above usual" if drift else "Faults", by_airframe=fleet)
    edge = {"mode": "lines", "line": {"width": 0, "shape": "hvh"}, "hoverinfo": "skip"}
    figure.add_scatter(y=series["low"], showlegend=False, **edge)
    figure.add_scatter(
        y=series["high"], fill="tonexty", fillcolor=_BAND, name="Chance, 95%", **edge
    )
    figure.add_scatter(y=series["expected"], mode="lines", line_color=_MUTED, name="Expected")
    _on_airframes(figure, fleet, series["observed"], marker_color=_INK, name="Observed")
    return figure


def against_siblings(fleet: Fleet, wire: int) -> go.Figure:
    row = fleet.marginal.iloc[wire]
    figure = _figure("Serial", f"{row['test'].capitalize()}, Ω", by_airframe=fleet)
    colours = [_MARKED if name == row["serial"] else _MUTED for name in fleet.airframes["name"]]
    _on_airframes(figure, fleet, fleet.siblings[wire], marker={"color": colours, "size": 8})
    return figure


def pareto(fleet: Fleet) -> go.Figure:
    causes, figure = fleet.causes, _figure("", "Faults")
    by_chance = causes["faults"] - causes["in_patterns"]
    figure.add_bar(
        x=causes["cause"], y=causes["in_patterns"], name="In patterns", marker_color=_MARKED
    )
    figure.add_bar(x=causes["cause"], y=by_chance, name="Others", marker_color=_MUTED)
    share = causes["faults"].cumsum() / causes["faults"].sum()
    figure.add_scatter(
        x=causes["cause"], y=share, yaxis="y2", name="Running share", line_color=_INK
    )
    right = {"overlaying": "y", "side": "right", "tickformat": ".0%", "range": [0, 1.05]}
    return figure.update_layout(
        barmode="stack", yaxis2=right | {"showgrid": False, "tickmode": "auto"}, margin_r=45
    )


def hot_spots(fleet: Fleet) -> go.Figure | None:
    """The plugs from above, sized by their real faults. None where none has a position."""
    plugs = fleet.plugs.dropna(subset=["x", "y"])
    if plugs.empty:
        return None
    figure, most = _figure("Along the aircraft, m", "Across, m"), max(1, plugs["faults"].max())
    named = plugs.groupby(plugs["pattern"].fillna(""))
    for number, (pattern, its) in enumerate(named, -int(plugs["pattern"].isna().any())):
        figure.add_scatter(
            x=its["x"],
            y=its["y"],
            mode="markers",
            name=escape(shorten(pattern, 36, placeholder="…")) or "No pattern",
            marker={
                "size": 4 + 20 * (its["faults"] / most) ** 0.5,
                "color": _PATTERNS[number % len(_PATTERNS)] if pattern else _MUTED,
                "opacity": 0.8 if pattern else 0.3,
            },
            text=_texts(its["plug"] + ": " + its["faults"].astype(str) + " real faults"),
            customdata=list(its.index),
            hoverinfo="text",
        )
    return figure.update_layout(height=380)


def control_chart(readings: pd.DataFrame, series: pd.Series) -> go.Figure:
    """One reading on each airframe. `series` is its row of `CAPABILITY`."""
    unit = series["unit"] if pd.notna(series["unit"]) else "Ω"
    figure = _figure("Serial", escape(f"{series['kind'].capitalize()}, {unit}"))
    first = readings.drop_duplicates("airframe")
    names = _texts(first["serial"].fillna(first["run"]))
    ticks = range(0, len(names), max(1, len(names) // 10))
    figure.update_xaxes(tickvals=list(ticks), ticktext=[names[tick] for tick in ticks])
    if series["kind"] in BY_FACTORS:
        figure.update_yaxes(type="log", dtick="D2", tickformat="~s")
    readings = readings.assign(x=pd.Index(first["airframe"]).get_indexer(readings["airframe"]))

    def line(name: str, levels: list[float], colour: str, dash: str, *, listed: bool) -> None:
        figure.add_scatter(
            x=[edge for at in range(len(names)) for edge in (at - 0.5, at + 0.5)],
            y=np.repeat(levels, 2),
            mode="lines",
            line={"color": colour, "dash": dash, "width": 1},
            name=name,
            legendgroup=name,
            showlegend=listed,
            hoverinfo="y",
        )

    limits = [first[side] for side in ("min", "max") if np.isfinite(first[side]).any()]
    for number, limit in enumerate(limits):
        line("Test limit", limit.tolist(), _MARKED, "solid", listed=not number)
    if pd.notna(series["high"]):
        line("Mean", [series["mean"]] * len(names), _MUTED, "solid", listed=True)
        for side in ("low", "high"):
            line(
                "Control limits", [series[side]] * len(names), _MUTED, "dash", listed=side == "low"
            )

    def points(name: str, rows: pd.DataFrame, **style: object) -> None:
        texts = rows["serial"].fillna("") + " " + rows["run"] + ": " + rows["result"]
        if len(rows):
            style = {"y": rows["value"], "mode": "markers"} | style
            figure.add_scatter(x=rows["x"], name=name, text=_texts(texts), **style)

    has_value, failed = np.isfinite(readings["value"]), readings["result"] == FAIL
    is_first = readings.index.isin(first.index)
    points("First test", readings[has_value & ~failed & is_first], marker_color=_INK)
    hollow = {"color": _INK, "symbol": "circle-open"}
    points("Retest", readings[has_value & ~failed & ~is_first], marker=hollow)
    points("Failed", readings[has_value & failed], marker={"color": _MARKED, "size": 9})
    # With no value, a failure stands above the chart.
    unvalued = readings[~has_value & failed]
    crosses = {"color": _MARKED, "symbol": "x", "size": 9}
    points(
        "Failed, no value",
        unvalued,
        y=[1] * len(unvalued),
        yaxis="y2",
        marker=crosses,
        hoverinfo="text",
    )
    if len(unvalued):
        top = {"domain": [0.92, 1], "visible": False, "anchor": "x"}
        figure.update_layout(yaxis_domain=[0, 0.88], yaxis2=top)
    return figure.update_layout(showlegend=True, height=300)
