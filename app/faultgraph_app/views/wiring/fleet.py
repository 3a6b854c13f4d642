"""What keeps going wrong across the airframes of one aircraft, and what is about to."""

from collections.abc import Callable, Iterable

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from faultgraph.exports import csv_text
from faultgraph.layout import Badge, Link, Links, Tone
from faultgraph.wiring.fleet import charts
from faultgraph.wiring.fleet.analysing import Fleet
from faultgraph_app import links, text
from faultgraph_app.connection import workspace

# How the explorer calls each sort of member.
_KINDS = {"pin": "node", "plug": "plug", "equipment": "equipment"}
_MOST_LINKS = 12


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
            "Patterns": ("patterns.csv", lambda: csv_text(fleet.patterns)),
            "Marginal wires": ("marginal.csv", lambda: csv_text(fleet.marginal)),
        }
        text.downloads([aircraft], made)
    if fleet.too_few:
        text.warning(fleet.too_few)
    _VIEWS[view][1](fleet)


def _airframe(fleet: Fleet, name: str) -> Link:
    one = fleet.airframes.set_index("name").loc[[name]].iloc[0]
    return links.to_airframe(name, fleet.aircraft, one.serial, one.run)


def _explore(fleet: Fleet, airframe: str, kind: str, names: Iterable[str]) -> None:
    one = fleet.airframes.set_index("name").loc[[airframe]].iloc[0]
    run = {"aircraft": fleet.aircraft, "run": one.run}
    run |= {"serial": one.serial} if pd.notna(one.serial) else {}
    onward = [Link(name, "explorer", run | {"kind": kind, "name": name}) for name in names]
    text.block(Links(f"Explore on {airframe}:", onward[:_MOST_LINKS]))


def _draw(figure: go.Figure, key: str) -> int | None:
    """The number of the airframe or plug that was clicked, if any."""
    shown = st.plotly_chart(
        figure,
        key=key,
        on_select="rerun",
        selection_mode="points",
        config={"displayModeBar": False},
    )
    return next((point.get("customdata") for point in shown["selection"]["points"]), None)


def _patterns(fleet: Fleet) -> None:
    listing, beside = text.beside(3, 2)
    with listing:
        text.heading(f"Standing causes: {len(fleet.patterns)}")
        if fleet.patterns.empty:
            text.quiet("No group has more faults than chance explains.")
        for number, pattern in fleet.patterns.iterrows():
            with st.container(border=True, gap="xsmall"):
                text.heading(f"{pattern.kind.capitalize()}: {pattern['where']}")
                text.line(pattern.action)
                text.quiet(fleet.evidence(number))
                _draw(charts.over_serials(fleet, number), f"pattern {fleet.aircraft} {number}")
                scope = fleet.scopes[number]
                names = fleet.airframes["name"][fleet.series[number]["observed"].notna()]
                hit = names[names.isin(pattern.serials.split(", "))].tolist() or [names.iloc[-1]]
                text.block(Links("Airframes:", [_airframe(fleet, name) for name in hit]))
                if scope.of in _KINDS:
                    _explore(fleet, hit[-1], _KINDS[scope.of], scope.parts)
    with beside:
        text.heading("Where the real faults are")
        spots = charts.hot_spots(fleet)
        clicked = _draw(spots, f"map {fleet.aircraft}") if spots else None
        worst = fleet.plugs.nlargest(5, "faults") if clicked is None else fleet.plugs.loc[[clicked]]
        _explore(fleet, fleet.airframes["name"].iloc[-1], "plug", worst["plug"])
        text.heading("Causes")
        _draw(charts.pareto(fleet), "pareto")


def _wires(fleet: Fleet) -> None:
    wires = fleet.marginal.sort_values("sigmas", ascending=False)
    if wires.empty:
        text.quiet("No wire is far from the same wire on other airframes.")
        return
    ends = wires["from"] + (" to " + wires["to"]).fillna("")
    listing, detail = text.beside(1, 1)

    def address(wire: int) -> dict[str, str]:
        return {"serial": wires["serial"][wire], "wire": f"{ends[wire]} {wires['test'][wire]}"}

    with detail:
        wire = links.choose(
            "Wire",
            wires.index.tolist(),
            address,
            shown=lambda one: f"{wires['serial'][one]} · {ends[one]} · {wires['test'][one]}",
            keep=["aircraft", "view"],
        )
        _draw(charts.against_siblings(fleet, wire), "siblings")
        _explore(fleet, wires["serial"][wire], "node", wires.loc[wire, ["from", "to"]].dropna())
    with listing:
        here = {"aircraft": fleet.aircraft, "view": "wires"}
        airframes = {name: _airframe(fleet, name) for name in wires["serial"].unique()}
        rows = {
            "Serial": wires["serial"].map(airframes),
            "Wire": [Link(ends[one], "fleet", here | address(one)) for one in wires.index],
            "Test": wires["test"],
            "Ohms": wires["ohms"].map("{:.3g}".format),
            "Expected": wires["expected"].map("{:.3g}".format),
            "Sigmas": wires["sigmas"].map("{:.0f}".format),
        }
        text.table(pd.DataFrame(rows), "Marginal wires")


def _associations(fleet: Fleet) -> None:
    text.quiet(
        "How much likelier a pin is to fail where its partner has the same fault. The paper's "
        "score is the least that it gives such partners. The weight is the current model's."
    )
    measured = fleet.associations
    if measured.empty:
        return
    worded = "{0.ratio:.3g} ({0.ratio_low:.3g} to {0.ratio_high:.3g})".format
    cells = [
        Badge(worded(row), Tone.BAD) if row.ratio_low > 1 else worded(row)
        for row in measured.itertuples()
    ]
    ratios = measured.assign(cell=cells).pivot(index="meta_path", columns="cause", values="cell")
    theory = measured.groupby("meta_path", sort=False)[["score", "weight"]].first()
    names = {"meta_path": "Meta-path", "score": "Paper's score", "weight": "TN-GTN's weight"}
    text.table(theory.join(ratios).reset_index().rename(columns=names), "Associations")


_VIEWS = {
    "patterns": ("Patterns", _patterns),
    "wires": ("Marginal wires", _wires),
    "associations": ("Associations", _associations),
}
