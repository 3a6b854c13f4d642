"""A finding as a technician needs it: its pins, its wiring as designed and as found, its place."""

import base64
from collections.abc import Collection
from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph.layout.html import link_html
from faultgraph.wiring.reports.links import about_link
from faultgraph.words import COLOURS, PLAIN_NAMES, SUCCESS, ItemKind, counted
from faultgraph_app import charts, text

_MOST_PLUGS = 24
_UNTESTED = "#DDDDDD"
_ROW, _LETTER, _SPAN = 22, 7.3, 56


def pin_map(aircraft: str, pins: pd.DataFrame, named: Collection[str]) -> None:
    """A row for each plug. The finding's own pins are outlined."""
    pins = pins.drop_duplicates("node")
    plugs = list(pins.groupby("plug", sort=False))
    rows = [
        f'<div class="fg-pins"><b>{link_html(about_link(aircraft, plug, ItemKind.PLUG))}</b>'
        f"{''.join(_pin(pin, pin.node in named) for pin in held.itertuples())}</div>"
        for plug, held in plugs[:_MOST_PLUGS]
    ]
    if len(plugs) > _MOST_PLUGS:
        rows.append(f"and {counted(len(plugs) - _MOST_PLUGS, 'more plug')}")
    st.html("".join(rows) or "No pins are hooked up here.")
    present = pins["diagnosis"].unique()
    text.legend({PLAIN_NAMES.get(d, "untested"): COLOURS.get(d, _UNTESTED) for d in present})


def _pin(pin: pd.Series, is_named: bool) -> str:
    colour = COLOURS.get(pin.diagnosis, _UNTESTED)
    # Filled against hollow tells failed from passed without colour.
    fill = "transparent" if pin.diagnosis == SUCCESS else f"{colour}99"
    readings = {
        "continuity": pin.continuity,
        "insulation": pin.insulation,
        "isolation": pin.isolation,
    }
    words = [PLAIN_NAMES.get(pin.diagnosis, "untested")]
    words += [f"{kind} {reading}" for kind, reading in readings.items() if pd.notna(reading)]
    hover = escape(f"{pin.plug} pin {pin.pin}: {', '.join(words)}")
    return (
        f'<span class="{"named" if is_named else ""}" title="{hover}" '
        f'style="border-color:{colour};background:{fill}">{escape(pin.pin)}</span>'
    )


def rewiring(moves: pd.DataFrame, colour: str) -> None:
    """The same ends twice, side by side, so that only the lines differ."""
    places = list(dict.fromkeys([*moves["designed"], *moves["found"]]))
    pictures = (
        _wiring(title, list(zip(moves["what"], moves[column], strict=True)), places, ink)
        for title, column, ink in (
            ("As designed", "designed", "#666666"),
            ("As found", "found", colour),
        )
    )
    st.html(f'<div class="fg-scroll"><div class="fg-wiring">{"".join(pictures)}</div></div>')


def _wiring(title: str, lines: list[tuple[str, str]], places: list[str], ink: str) -> str:
    left = _LETTER * max(len(what) for what, _ in lines) + 8
    right = left + _SPAN
    width = right + _LETTER * max(map(len, places)) + 12

    def y(row: int) -> int:
        return 36 + _ROW * row

    parts = [f'<text y="14" font-weight="bold">{title}</text>']
    for row, (what, place) in enumerate(lines):
        end = y(places.index(place))
        parts.append(
            f'<text x="{left - 6}" y="{y(row) + 4}" text-anchor="end">{escape(what)}</text>'
            f'<path d="M{left},{y(row)}h10L{right - 10},{end}h10" fill="none" stroke="{ink}" '
            'stroke-width="2"/>'
        )
    parts += (
        f'<circle cx="{right}" cy="{y(row)}" r="3.5"/>'
        f'<text x="{right + 8}" y="{y(row) + 4}">{escape(place)}</text>'
        for row, place in enumerate(places)
    )
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" font-family="monospace" font-size="12" '
        f'viewBox="0 0 {width} {y(max(len(places), len(lines))) - 10}">{"".join(parts)}</svg>'
    )
    words = escape(f"{title}: {'; '.join(f'{what} at {place}' for what, place in lines)}")
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    return f'<img alt="{words}" width="{width:.0f}" src="{source}">'


def place(plugs: pd.DataFrame, colour: str) -> None:
    if not plugs["involved"].any():
        st.caption("These plugs have no positions, so their place can't be drawn.")
        return
    involved = plugs[plugs["involved"]]
    heights = (f", z {z:.2f} m" if pd.notna(z) else "" for z in involved["z"])
    names = map(charts.label, involved["plug"])
    figure = go.Figure(
        go.Scatter(
            x=involved["x"],
            y=involved["y"],
            text=[name + height for name, height in zip(names, heights, strict=True)],
            mode="markers",
            marker={
                "color": colour,
                "size": 10,
                "line": {"width": 1, "color": "#222"},
            },
            hoverinfo="text",
        )
    )
    # The other plugs are dashes of one path: a marker each would double the time of a click.
    points = plugs[["x", "y"]].to_numpy()
    half = np.ptp(points, axis=0).max() / 300
    dashes = (f"M{x - half:.4f},{y:.4f}H{x + half:.4f}" for x, y in points)
    figure.add_shape(
        type="path", path="".join(dashes), line={"color": charts.MUTED, "width": 3}, layer="below"
    )
    figure.update_layout(
        showlegend=False, xaxis_title="x (m), seen from above", yaxis_title="y (m)"
    )
    charts.draw(figure, 170)
