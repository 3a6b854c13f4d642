"""A run's ranked findings."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from faultgraph.exports import csv_text
from faultgraph.wiring.models import is_starter
from faultgraph.words import COLOURS, PLAIN_NAMES, NotFoundError, Run
from faultgraph_app import links, text
from faultgraph_app.connection import working, workspace
from faultgraph_app.views.finding import show_finding

_FILTERS = {
    "All": lambda findings: findings["rank"] > 0,
    "Set-up": lambda findings: ~findings["real"],
    "Real": lambda findings: findings["real"],
    "To review": lambda findings: findings["review"] & findings["confirmed"].isna(),
    "Not cleared": lambda findings: findings["state"] != "cleared",
}


def show() -> None:
    wiring = workspace().wiring
    runs = wiring.stored_runs()
    if not runs:
        links.offer_import("No wiring test is stored yet.")
        return
    chooser, answer = st.columns([2, 3], vertical_alignment="bottom")
    with chooser:
        run = links.choose_run(runs)
    counts = wiring.summaries([run]).iloc[0]
    if pd.isna(counts.model):
        st.info("This run hasn't been diagnosed.")
        _offer_diagnosis(run, "Diagnose")
        return
    with answer:
        _answer(counts)

    findings = wiring.work_list(run)
    listing, detail = st.columns([6, 5], gap="medium")
    with listing:
        rank = _select(run, findings) if len(findings) else None
        _downloads(run)
        current = wiring.current_model()
        if current and current.name != counts.model:
            _offer_diagnosis(run, "Diagnose with the current model")
    if rank is not None:
        with detail:
            show_finding(run, findings.set_index("rank", drop=False).loc[rank])


def _answer(counts: pd.Series) -> None:
    failed = counts.real_nodes + counts.pseudo_nodes
    found = (
        f"{failed:,} pins failed. Set-up faults: {counts.pseudo_findings}, on "
        f"{counts.pseudo_nodes:,} pins. Real faults: {counts.real_findings}, on "
        f"{counts.real_nodes:,}."
    )
    text.heading(found if failed else "No reading failed.")
    trained = ", which has seen simulated faults only" if is_starter(counts.model) else ""
    text.quiet(
        f"{counts.passed:,} passed {counts.tests}; {counts.inconclusive:,} inconclusive; "
        f"{counts.untested:,} untested. Model {counts.model}{trained}."
    )


def _offer_diagnosis(run: Run, label: str) -> None:
    if st.button(label, type="primary"):
        with working("Diagnosing") as busy:
            busy.wiring.diagnose_runs([run])
        st.query_params.pop("finding", None)
        st.rerun()


def _select(run: Run, findings: pd.DataFrame) -> int | None:
    def forget_choice() -> None:
        st.query_params.pop("finding", None)

    with st.container(horizontal=True):
        hidden = {"label_visibility": "collapsed", "on_change": forget_choice}
        kind = st.segmented_control("Show", list(_FILTERS), default="All", **hidden)  # type: ignore[call-overload]
        search = st.text_input("Search", placeholder="Plug, connector or cause", **hidden)  # type: ignore[call-overload]
    words = findings["where"] + " " + findings["action"] + " " + findings["cause"]
    wanted = words.str.contains(search.strip(), case=False, regex=False)
    shown = findings[_FILTERS[kind or "All"](findings) & wanted].reset_index(drop=True)
    if shown.empty:
        st.info("No finding fits these filters.")
        return None

    asked = st.query_params.get("finding", str(shown["rank"].iloc[0]))
    if asked not in set(findings["rank"].astype(str)):
        raise NotFoundError(f"{run} has no finding {asked}.")
    key = f"findings of {run.key}, {kind}, {search}"

    def follow() -> None:
        for row, _ in st.session_state[key].selection.cells:
            st.query_params["finding"] = str(shown["rank"].iloc[row])

    st.dataframe(
        _styled(shown, int(asked)),
        key=key,
        on_select=follow,
        selection_mode="single-cell",
        hide_index=True,
        height=470 if len(shown) > 14 else "content",
        column_config={
            "No.": st.column_config.NumberColumn(width=42),
            "Pins": st.column_config.NumberColumn(width=48),
            "Where": st.column_config.TextColumn(width=210),
            "Confidence": st.column_config.NumberColumn(format="%.2f"),
        },
    )
    return int(asked)


def _styled(shown: pd.DataFrame, selected: int) -> "pd.io.formats.style.Styler":
    remarks = shown["review"].map({True: ", review", False: ""})
    table = pd.DataFrame(
        {
            "No.": shown["rank"],
            "Cause": shown["cause"],
            "Where": shown["where"],
            "Pins": shown["nodes"],
            "Confidence": shown["confidence"],
            "State": shown["state"] + remarks.mask(shown["confirmed"].notna(), ", checked"),
        }
    )
    styles = pd.DataFrame("", index=table.index, columns=table.columns)
    styles[table["No."] == selected] = "background-color: #E3EDF1; font-weight: bold"
    tints = {
        PLAIN_NAMES[fault]: f"background-color: {colour}55" for fault, colour in COLOURS.items()
    }
    styles["Cause"] = table["Cause"].map(tints)
    return table.style.apply(lambda _: styles, axis=None)


def _downloads(run: Run) -> None:
    wiring = workspace().wiring
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": ("report.html", lambda: wiring.report([run])),
        "Retest list": ("retest.csv", lambda: csv_text(wiring.retest_list(run))),
        "Workbook": ("findings.xlsx", lambda: wiring.workbook([run])),
    }
    with st.container(horizontal=True):
        for label, (ending, make) in files.items():
            name = f"{run.name}-{ending}"
            st.download_button(label, make, name, icon=":material/download:", on_click="ignore")
