"""The program that proves an airframe, what a tester's own leaves out, and what is required."""

from functools import partial
from typing import Any

import streamlit as st

from faultgraph import Workspace
from faultgraph.exports import csv_file
from faultgraph.layout import Headings, Listing
from faultgraph.wiring.design.requiring import KINDS_OF_TEST, SHORTS
from faultgraph.wiring.reports.links import owed_mentions
from faultgraph.words import counted
from faultgraph_app import forms, jobs, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.uploads import saved, upload_field

_MOST_SHOWN = 300
_CHANGES: Headings = {
    "Airframe": lambda row: row["serial"] or row["run"],
    "Now": "before",
    "Then": "after",
}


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
        _require_form(aircraft)
    with answer:
        with problems.in_place():
            rows = wiring.plan(aircraft, serial.strip() or None)
            text.heading(f"A smallest program has {counted(len(rows), 'reading')}")
            counts = rows["test"].value_counts()
            text.quiet(", ".join(f"{count:,} of {test}" for test, count in counts.items()))
            for note in wiring.plan_notes(aircraft, serial.strip() or None):
                text.warning(problems.with_pages(note))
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
                columns: Headings = {
                    "Requirement": "requirement",
                    "What": partial(owed_mentions, aircraft),
                }
                text.block(Listing(gaps.head(_MOST_SHOWN), columns), "Audit")


def _require_form(aircraft: str) -> None:
    wiring, key = workspace().wiring, forms.fresh(f"require {aircraft}")
    now, others = wiring.requirements(aircraft), KINDS_OF_TEST[1:]
    with st.expander("What every airframe needs"), st.form(key, border=False):
        kinds = st.multiselect("Beside continuity", others, now.kinds, key=f"{key} kinds")
        shorts = st.checkbox("A test for shorts, in each hook-up", now.shorts, key=f"{key} shorts")
        volts = {
            kind: st.number_input(
                f"Least volts for {kind}", 0.0, None, now.volts.get(kind, 0.0), key=f"{key} {kind}"
            )
            for kind in others
        }
        reason = forms.text_field("reason", key)
        by = forms.signed(key, "Require them")
    if by is None:
        return
    before = {*now.kinds, SHORTS} if now.shorts else {*now.kinds}
    after = {*kinds, SHORTS} if shorts else {*kinds}
    change: dict[str, Any] = {
        "kinds": sorted(after - before),
        "drop": sorted(before - after),
        "volts": {kind: least for kind, least in volts.items() if least != now.volts.get(kind, 0)},
        "by": by,
        "reason": reason,
    }
    wanted = now.changed(change["kinds"], change["drop"], change["volts"])
    if wanted == now:
        text.problem("That is what it needs already.")
        return
    with problems.in_place():
        with st.spinner("Looking at the airframes"):
            changed = wiring.require(aircraft, **change, dry_run=True)

        def explain() -> None:
            text.line(
                f"This changes {counted(len(changed), 'verdict')}. Released airframes keep theirs."
            )
            text.facts(
                {
                    f"{aircraft} will need": ", ".join([KINDS_OF_TEST[0], *wanted.kinds]),
                    "A test for shorts": "is owed" if wanted.shorts else "is waived",
                    **{f"Least volts for {kind}": f"{v:g}" for kind, v in wanted.volts.items()},
                    "Reason": reason,
                    "By": by,
                }
            )
            text.block(Listing(changed.head(_MOST_SHOWN), _CHANGES), "Changed verdicts")

        work = partial(_require, aircraft, change)
        forms.ask(
            explain, "Yes, require them", partial(jobs.start, f"Judging {aircraft} anew", work)
        )


def _require(aircraft: str, change: dict[str, Any], busy: Workspace) -> list[jobs.Notice]:
    changed = counted(len(busy.wiring.require(aircraft, **change)), "verdict")
    return [jobs.Notice(f"The requirements of {aircraft} are recorded. That changed {changed}.")]
