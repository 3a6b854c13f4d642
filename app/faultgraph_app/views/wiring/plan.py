"""The program that proves an airframe, what a tester's own leaves out, and what is required."""

import streamlit as st

from faultgraph.exports import csv_file
from faultgraph.wiring.design.requiring import KINDS_OF_TEST
from faultgraph.words import counted
from faultgraph_app import forms, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.uploads import saved, upload_field

_MOST_SHOWN = 300


def show() -> None:
    wiring = workspace().wiring
    stored = wiring.aircraft()["aircraft"].tolist()
    if not stored:
        links.offer_import("No aircraft is stored yet.")
        return
    asking, answer = text.beside(2, 3)
    with asking:
        aircraft = links.choose("Aircraft", stored, lambda one: {"aircraft": one})
        hint = "Blank for a whole airframe"
        serial = links.field(st.text_input, "Serial", "serial", "", drops="go", placeholder=hint)
        files = upload_field("A tester's program or log, to audit", "audit")
        _require(aircraft)
    with answer:
        with problems.in_place():
            rows = wiring.plan(aircraft, serial.strip() or None)
            text.heading(f"A smallest program has {counted(len(rows), 'reading')}")
            counts = rows["test"].value_counts()
            text.quiet(", ".join(f"{count:,} of {test}" for test, count in counts.items()))
            text.downloads([aircraft, serial], {"Program": ("program.csv", lambda: csv_file(rows))})
        if files:
            (file,) = files
            with problems.in_place(), saved(files) as (path,):
                gaps = wiring.audit(aircraft, path, serial.strip() or None)
                if gaps.empty:
                    text.done(f"{file.name} can show every requirement.")
                    return
                text.warning(f"Requirements that {file.name} can't show: {len(gaps):,}")
                text.downloads([aircraft], {"Audit": ("audit.csv", lambda: csv_file(gaps))})
                listed = gaps[["requirement", "what"]].head(_MOST_SHOWN)
                text.table(listed.rename(columns=str.capitalize), "Audit")


def _require(aircraft: str) -> None:
    wiring, key = workspace().wiring, forms.fresh(f"require {aircraft}")
    others, volts = KINDS_OF_TEST[1:], wiring.required_volts(aircraft)
    with st.expander("What every airframe needs"):
        with st.form(key, border=False):
            now = [kind for kind in wiring.required(aircraft) if kind in others]
            kinds = st.multiselect("Beside continuity", others, now, key=f"{key} kinds")
            least = {
                kind: st.number_input(
                    f"Least volts for {kind}", 0.0, None, volts.get(kind, 0.0), key=f"{key} {kind}"
                )
                for kind in others
            }
            submitted = st.form_submit_button("Require them")
        if submitted:
            needs = ", ".join([KINDS_OF_TEST[0], *kinds])

            def require() -> None:
                workspace().wiring.require(aircraft, kinds, least, drop=sorted({*now} - {*kinds}))
                clear = workspace().wiring.airframes(aircraft)["verdict"] == "clear"
                forms.finish(f"{aircraft} needs {needs}. Airframes now clear: {clear.sum()}.")

            words = f"Every airframe of {aircraft} is judged anew, and will need {needs}."
            forms.ask(lambda: text.line(words), "Yes, require them", require)
