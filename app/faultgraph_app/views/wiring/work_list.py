"""A run's ranked findings."""

import re
from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import Workspace
from faultgraph.layout import Link, Links
from faultgraph.wiring.learning.models import is_starter
from faultgraph.wiring.reports.links import airframe_link
from faultgraph.wiring.reports.verdict import banner, fault_table
from faultgraph.words import COLOURS, NotFoundError, Run, counted
from faultgraph_app import jobs, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.views.wiring.airframe import downloads
from faultgraph_app.views.wiring.entries import set_up_button
from faultgraph_app.views.wiring.finding import show_finding
from faultgraph_app.views.wiring.run_filing import correct_form

_FILTERS = {
    "All": lambda findings: findings["fault"].notna(),
    "Set-up": lambda findings: ~findings["real"],
    "Real": lambda findings: findings["real"],
    "To review": lambda findings: findings["review"],
    "Not cleared": lambda findings: ~findings["state"].isin(["cleared", "conceded"]),
}


def show() -> None:
    wiring = workspace().wiring
    runs = wiring.stored_runs()
    if not runs:
        links.offer_import("No wiring test is stored yet.")
        return
    chooser, answer = text.beside(2, 3, key="top")
    with chooser:
        run = links.choose_run(runs)
    verdict, attempts = wiring.verdict_of(run), wiring.attempts(run)
    with answer:
        text.block(banner(verdict))
    others = [
        one.name if one.key == run.key else Link(one.name, "work-list", links.of_run(one))
        for one in attempts
    ]
    record = airframe_link("its whole record", run.aircraft, run.serial, run.name)
    counts = wiring.summaries([run]).iloc[0]
    with st.container(gap=None):
        text.block(Links("This airframe's runs:", [*others, record]))
        text.quiet(_counted(counts))

    findings, faults = wiring.work_list(run), wiring.faults(run)
    is_conceded = findings["fault"].isin(faults.loc[faults["conceded"].notna(), "fault"])
    findings["state"] = findings["state"].mask(is_conceded, "conceded")
    listing, detail = text.beside(4, 3)
    with listing:
        chosen = _select(run, findings) if len(findings) else None
        set_up_button(run, verdict)
        if len(cleared := faults[faults["cleared_by"] == run.name]):
            text.heading(f"Cleared by this run: {len(cleared)}")
            text.block(fault_table(verdict, cleared), "Cleared by this run")
        if len(earlier := verdict.faults[~verdict.faults["fault"].isin(findings["fault"])]):
            text.heading(f"Open from its other runs: {len(earlier)}")
            in_order = earlier.sort_values("real", kind="stable")
            text.block(fault_table(verdict, in_order), "Open from other runs")
        downloads(run, verdict, run.name)
        current = wiring.current_model()
        if pd.isna(counts.model):
            _offer_diagnosis(run, "Diagnose")
        elif current and current.name != counts.model:
            _offer_diagnosis(run, "Diagnose with the current model")
        correct_form(run)
    if chosen is not None:
        with detail:
            show_finding(run, chosen)


def _counted(counts: pd.Series) -> str:
    withdrawn = "This run is withdrawn, and counts for nothing. " if counts.withdrawn else ""
    if pd.isna(counts.model):
        return f"{withdrawn}This run hasn't been diagnosed."
    trained = ", which has seen simulated faults only" if is_starter(counts.model) else ""
    failed = counts.tested - counts.passed - counts.inconclusive
    return (
        f"{withdrawn}Of the {counted(counts.tested, 'pin')} in this run, "
        f"{failed:,} failed, {counts.passed:,} passed and "
        f"{counts.inconclusive:,} stayed inconclusive. It tested {counts.tests}, and left out "
        f"{counted(counts.untested, 'pin')}. Model {counts.model}{trained}."
    )


def _diagnose(run: Run, busy: Workspace) -> list[Notice]:
    busy.wiring.diagnose_runs([run])
    return [Notice(f"{run} is diagnosed.")]


def _offer_diagnosis(run: Run, label: str) -> None:
    jobs.button(label, f"Diagnosing {run}", partial(_diagnose, run), then=_forget_choice)


def _forget_choice() -> None:
    for name in ("finding", "fault"):
        st.query_params.pop(name, None)


def _select(run: Run, findings: pd.DataFrame) -> pd.Series | None:
    with st.container(horizontal=True):
        hidden = {"label_visibility": "collapsed", "on_change": _forget_choice}
        kind = st.segmented_control("Show", list(_FILTERS), default="All", **hidden)  # type: ignore[call-overload]
        search = st.text_input("Search", placeholder="F3, pin, plug or cause", **hidden)  # type: ignore[call-overload]
    shown = findings[_FILTERS[kind or "All"](findings)]
    if search.strip():
        shown = shown[_is_found(run, findings, search.strip())[shown.index]]
    if shown.empty:
        st.info("No finding fits these filters.")
        return None

    chosen = _asked(run, findings, shown["fault"].iloc[0])
    # A table keeps its selected cell, and doesn't report a click on it. Other rows need another.
    key = f"findings of {run.key}: {' '.join(shown['fault'])}"

    def follow() -> None:
        for row, _ in st.session_state[key].selection.cells:
            _forget_choice()
            st.query_params["fault"] = shown["fault"].iloc[row]

    st.dataframe(
        _styled(shown.reset_index(drop=True), chosen.fault),
        key=key,
        on_select=follow,
        selection_mode="single-cell",
        hide_index=True,
        height=440 if len(shown) > 13 else "content",
        column_config={
            "No.": st.column_config.NumberColumn(width=40),
            "Fault": st.column_config.TextColumn(width=46),
            "Cause": st.column_config.TextColumn(width=115),
            # Left to itself, the table would cut off the pins of a long one.
            "Where": st.column_config.TextColumn(
                width=int(20 + 6 * shown["where"].str.len().max())
            ),
            "Sure": st.column_config.NumberColumn(format="%.2f", width=46, help="Confidence"),
        },
    )
    return chosen


def _is_found(run: Run, findings: pd.DataFrame, search: str) -> pd.Series:
    """A fault's number finds that fault alone. A whole word goes before a part of one."""
    numbered = "F" + findings["number"].astype(str) == search.upper()
    if numbered.any():
        return numbered
    words = findings[["where", "action", "cause", "fault"]].fillna("").agg(" ".join, axis=1)
    said = words.str.contains(rf"\b{re.escape(search)}\b", case=False)
    if not said.any():
        said = words.str.contains(search, case=False, regex=False)
    return said | findings["rank"].isin(workspace().wiring.findings_at(run, search))


def _asked(run: Run, findings: pd.DataFrame, first: str) -> pd.Series:
    """A link names a fault by its id, which lasts, or a finding by its rank."""
    if "finding" in st.query_params and "fault" not in st.query_params:
        asked, column = st.query_params["finding"], "rank"
    else:
        asked, column = st.query_params.get("fault", first), "fault"
    found = findings[findings[column].astype(str) == asked]
    if found.empty:
        raise NotFoundError(f"{run} has no finding {asked}.")
    # From here on the address names this fault, whatever happens to the ranks.
    st.query_params.pop("finding", None)
    if st.query_params.get("fault") != found["fault"].iloc[0]:
        st.query_params["fault"] = found["fault"].iloc[0]
    return found.iloc[0]


def _styled(shown: pd.DataFrame, selected: str) -> "pd.io.formats.style.Styler":
    remarks = shown["review"].map({True: ", review", False: ""})
    table = pd.DataFrame(
        {
            "No.": shown["rank"],
            "Fault": "F" + shown["number"].astype(str),
            "Cause": shown["cause"],
            "Sure": shown["confidence"].where(shown["diagnosis"] == shown["predicted"]),
            "State": shown["state"] + remarks.mask(shown["confirmed"].notna(), ", checked"),
            "Where": shown["where"],
        }
    )
    styles = pd.DataFrame("", index=table.index, columns=table.columns)
    styles[shown["fault"] == selected] = "background-color: #E3EDF1; font-weight: bold"
    tints = {fault: f"background-color: {colour}55" for fault, colour in COLOURS.items()}
    styles["Cause"] = shown["diagnosis"].map(tints).fillna("")
    return table.style.apply(lambda _: styles, axis=None)
