"""One wire, part, plug or tester connector, over all serials and revisions."""

import streamlit as st

from faultgraph.exports import csv_file
from faultgraph.layout import records
from faultgraph.wiring.reports import about as laid_out
from faultgraph.words import About
from faultgraph_app import links, text
from faultgraph_app.connection import workspace


def show() -> None:
    wiring = workspace().wiring
    stored = wiring.aircraft()["aircraft"].tolist()
    if not stored:
        links.offer_import("No aircraft is stored yet.")
        return
    chooser, asker, files = st.columns([2, 2, 3], vertical_alignment="bottom")
    with chooser:
        aircraft = links.choose("Aircraft", stored, lambda one: {"aircraft": one})
    with asker:
        label = "Wire, part, plug or tester connector"
        name = links.field(st.text_input, label, "name", "", drops="kind")
    if not name.strip():
        text.quiet("Type a name, or follow one from a fault.")
        return
    item = wiring.about(aircraft, name, st.query_params.get("kind"))
    with files:
        text.downloads(
            [aircraft, item.name],
            {
                "Report": ("about.html", lambda: laid_out.report_of(item)),
                "Readings": (
                    "readings.csv",
                    lambda: csv_file(item.readings.drop(columns="airframe")),
                ),
            },
        )
    text.heading(laid_out.title(item))
    summary, chart = text.beside(2, 3)
    with summary:
        text.sections([laid_out.summary_section(item)])
    with chart:
        _control_chart(item)
    text.sections(laid_out.table_sections(item))


def _control_chart(item: About) -> None:
    names = list(map(laid_out.reading_name, records(item.capability)))
    if names:
        key = f"reading of {item.aircraft} {item.kind} {item.name}"
        chosen = st.selectbox(
            "Control chart", range(len(names)), format_func=names.__getitem__, key=key
        )
        text.sections([laid_out.charts_section(item, [chosen])])
