"""One finding: its evidence, its pins, its place, and the form that confirms it."""

from html import escape

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph.wiring.confirming import CAUSES
from faultgraph.words import COLOURS, PLAIN_NAMES, SUCCESS, Run
from faultgraph_app import charts, links, text
from faultgraph_app.connection import workspace

_MOST_HOLDERS = 12
_UNTESTED = "#DDDDDD"


def show_finding(run: Run, finding: pd.Series) -> None:
    with st.container(border=True):
        title = f"{finding['rank']}. {finding.cause} · confidence {finding.confidence:.2f}"
        text.legend({f"{title} · {finding.state}": COLOURS[finding.diagnosis]})
        text.heading(finding.action)
        doubt = f" Review it: it may be {PLAIN_NAMES[finding.runner_up]}." if finding.review else ""
        text.quiet(f"{finding.evidence}.{doubt}")
        if pd.notna(finding.confirmed):
            repair = f" Repair: {finding.repair}" if pd.notna(finding.repair) else ""
            text.done(f"Confirmed: {PLAIN_NAMES[finding.confirmed]}.{repair}")

        pins = workspace().wiring.finding_pins(run, int(finding["rank"]))
        evidence, readings, confirming = st.tabs(
            ["Pins and place", "Readings", "Confirm or correct"]
        )
        with evidence:
            _pin_map(pins)
            _place(run, finding)
        with readings:
            _readings(run, pins, finding)
        with confirming:
            _confirm(run, finding)


def _pin_map(pins: pd.DataFrame) -> None:
    holders = list(pins.groupby("holder", sort=False))
    rows = []
    for holder, held in holders[:_MOST_HOLDERS]:
        is_plug = held["is_plug"].iloc[0]
        cells = []
        for pin in held.itertuples():
            colour = COLOURS.get(pin.diagnosis, _UNTESTED)
            # Filled against hollow tells failed from passed without colour.
            fill = "transparent" if pin.diagnosis == SUCCESS else f"{colour}99"
            hover = f"{pin.plug} pin {pin.pin}: {PLAIN_NAMES.get(pin.diagnosis, 'untested')}"
            cells.append(
                f'<span style="border-color:{colour};background:{fill}" title="{escape(hover)}">'
                f"{escape(pin.pin)}</span>"
            )
        title = f"{'Pins of' if is_plug else 'Pins on the channels of'} <b>{escape(holder)}</b>"
        rows.append(f'{title}<div class="fg-pins">{"".join(cells)}</div>')
    if len(holders) > _MOST_HOLDERS:
        rows.append(f"and {len(holders) - _MOST_HOLDERS} more")
    st.html("".join(rows) or "No pins are hooked up here.")
    present = pins["diagnosis"].unique()
    text.legend({PLAIN_NAMES.get(d, "untested"): COLOURS.get(d, _UNTESTED) for d in present})


def _place(run: Run, finding: pd.Series) -> None:
    plugs = workspace().wiring.finding_plugs(run, int(finding["rank"]))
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
                "color": COLOURS[finding.diagnosis],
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


def _readings(run: Run, pins: pd.DataFrame, finding: pd.Series) -> None:
    columns = ["node", "plug", "pin", "cause", "continuity", "insulation", "isolation"]
    st.dataframe(pins[columns].dropna(axis=1, how="all"), hide_index=True, height=260)
    first = workspace().wiring.finding_nodes(run, int(finding["rank"]))[0]
    address = links.of_run(run) | {"kind": "node", "name": first}
    st.page_link(links.page("explorer"), label="Open in the graph explorer", query_params=address)


def _confirm(run: Run, finding: pd.Series) -> None:
    said = finding[["confirmed", "repair", "note"]].dropna()
    with st.form(f"confirm {run.key} {finding['rank']} {finding['where']}", border=False):
        standing = CAUSES.index(said.get("confirmed", finding.diagnosis))
        cause = st.selectbox("What the check found", CAUSES, standing, PLAIN_NAMES.__getitem__)
        what, when = st.columns([2, 1])
        repair = what.text_input("Repair", said.get("repair", ""))
        day = when.date_input(
            "Repaired on", None, help="Needed only if the retest is already stored."
        )
        note = st.text_input("Note", said.get("note", ""))
        if st.form_submit_button("Record", type="primary"):
            # An unchanged repair keeps the time at which it was recorded.
            changed = None if repair == said.get("repair", "") else repair
            workspace().wiring.confirm(
                run, int(finding["rank"]), cause, repair=changed, repaired_on=day, note=note
            )
            st.query_params["finding"] = str(finding["rank"])
            st.rerun()
