"""Every airframe with its verdict, and every rig unit with its health."""

from functools import partial

import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link
from faultgraph.words import counted
from faultgraph_app import forms, jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.views.losses import acknowledge_form
from faultgraph_app.views.rigs import fleet as rig_fleet
from faultgraph_app.views.wiring import airframes as wiring_airframes


def show() -> None:
    aircraft, rigs = workspace().wiring.aircraft(), workspace().rudder.rigs()
    if aircraft.empty and rigs.empty:
        _welcome()
        return
    with st.container():
        acknowledge_form()
    airframes = workspace().wiring.airframes()
    if len(airframes):
        wiring_airframes.figures(airframes)
    search = st.text_input(
        "Search", placeholder="Serial, aircraft, rig or unit", label_visibility="collapsed"
    )
    if len(airframes):
        wiring_airframes.show(airframes, search)
    elif len(aircraft):
        links.show(Link("Add test runs", "import", {"what": "runs"}))
    rig_fleet.show(search)
    with st.expander("What is stored"):
        if len(aircraft):
            text.table(
                aircraft.drop(columns="equipment").rename(columns=str.capitalize), "Aircraft"
            )
        if len(rigs):
            text.table(rigs[["rig", "runs", "model"]].rename(columns=str.capitalize), "Rigs")
        _offer_removal(
            {("aircraft", one.aircraft): one.runs for one in aircraft.itertuples()}
            | {("rig", one.rig): one.runs for one in rigs.itertuples()}
        )


def _demo(busy: Workspace) -> list[Notice]:
    busy.demo()
    return [Notice("The demo is loaded. All of its data is simulated.")]


def _remove(kind: str, name: str, busy: Workspace) -> list[Notice]:
    (busy.rudder.remove_rig if kind == "rig" else busy.wiring.remove_aircraft)(name)
    return [Notice(f"{name} is removed.")]


def _welcome() -> None:
    st.title("Faultgraph")
    st.write(
        "This workspace is empty. Import an aircraft's wiring and a tester's results, or a rig's "
        "tables. Or try the demo, which simulates both and takes a minute or two."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        jobs.button("Load the demo", "Loading the demo", _demo)
        links.show(Link("Import files", "import"))


def _offer_removal(runs: dict[tuple[str, str], int]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("Aircraft or rig", list(runs), None, lambda it: f"{it[1]} ({it[0]})")
        if not (st.button("Remove", disabled=chosen is None) and chosen):
            return
    kind, name = chosen
    its_runs = counted(runs[chosen], "run")
    loss = f"The {kind} {name} goes with its {its_runs}, and all that is recorded of it."
    forms.ask_to_remove(loss, lambda: jobs.start(f"Removing {name}", partial(_remove, kind, name)))
