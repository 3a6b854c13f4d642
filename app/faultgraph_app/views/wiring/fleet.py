"""What keeps going wrong across the airframes of one aircraft, and what is about to."""

from collections.abc import Callable

import streamlit as st

from faultgraph.exports import csv_file
from faultgraph.wiring.fleet import charts
from faultgraph.wiring.fleet.analysing import Fleet
from faultgraph.wiring.reports import fleet as laid_out
from faultgraph.wiring.reports.links import about_links, wire_address
from faultgraph.words import ItemKind
from faultgraph_app import links, text
from faultgraph_app.connection import workspace


def show() -> None:
    wiring = workspace().wiring
    tested = wiring.airframes()["aircraft"].value_counts().index.tolist()
    if not tested:
        links.offer_import("No wiring test is stored yet.")
        return
    chooser, viewer, files = st.columns([2, 2, 3], vertical_alignment="bottom")
    with chooser:
        aircraft = links.choose("Aircraft", tested, lambda one: {"aircraft": one}, keep=["view"])
    with viewer:
        view = links.choose(
            "Show",
            list(_VIEWS),
            lambda one: {"view": one},
            shown=lambda one: _VIEWS[one][0],
            keep=["aircraft"],
        )
    with st.spinner("Comparing the airframes"):
        fleet = wiring.fleet(aircraft)
    with files:
        made: dict[str, tuple[str, Callable[[], str | bytes]]] = {
            "Report": ("fleet.html", lambda: wiring.fleet_report(aircraft)),
            "Patterns": ("patterns.csv", lambda: csv_file(fleet.patterns)),
            "Marginal wires": ("marginal.csv", lambda: csv_file(fleet.marginal)),
        }
        text.downloads([aircraft], made)
    text.sections([laid_out.too_few(fleet)])
    _VIEWS[view][1](fleet)


def _patterns(fleet: Fleet) -> None:
    listing, beside = text.beside(3, 2)
    with listing:
        text.sections([laid_out.patterns_section(fleet)])
    with beside:
        text.heading("Where the real faults are")
        clicked = _plug_clicked(fleet)
        worst = fleet.plugs.nlargest(5, "faults") if clicked is None else fleet.plugs.loc[[clicked]]
        latest = fleet.airframes["name"].iloc[-1]
        text.block(laid_out.explorer_links(fleet, latest, "plug", worst["plug"]))
        plugs = [(ItemKind.PLUG, plug) for plug in worst["plug"]]
        text.block(about_links("On all serials:", fleet.aircraft, plugs))
        text.sections([laid_out.causes_section(fleet)])


def _plug_clicked(fleet: Fleet) -> int | None:
    """Draw the map of the plugs, and give the number of the one that was clicked."""
    if not (places := charts.hot_spots(fleet)):
        return None
    shown = st.plotly_chart(
        places,
        key=f"map {fleet.aircraft}",
        on_select="rerun",
        selection_mode="points",
        config={"displayModeBar": False},
    )
    return next((point.get("customdata") for point in shown["selection"]["points"]), None)


def _wires(fleet: Fleet) -> None:
    wires = fleet.marginal.sort_values("sigmas", ascending=False).to_dict("index")
    listing, detail = text.beside(1, 1)
    with listing:
        text.sections([laid_out.marginal_section(fleet, fleet.marginal)])
    if not wires:
        return
    with detail:
        chosen = links.choose(
            "Wire",
            list(wires),
            lambda number: wire_address(wires[number]),
            shown=lambda number: " · ".join(wire_address(wires[number]).values()),
            keep=["aircraft", "view"],
        )
        text.sections([laid_out.wire_section(fleet, chosen)])


def _associations(fleet: Fleet) -> None:
    text.sections([laid_out.associations_section(fleet)])


_VIEWS = {
    "patterns": ("Patterns", _patterns),
    "wires": ("Marginal wires", _wires),
    "associations": ("Associations", _associations),
}
