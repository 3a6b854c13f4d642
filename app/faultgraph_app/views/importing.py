"""Upload files, see how they were read, then store and diagnose them."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Column

from faultgraph import FaultgraphError, RunOptions
from faultgraph.wiring.importing import Added
from faultgraph_app import links, text
from faultgraph_app.connection import working, workspace
from faultgraph_app.uploads import as_uploaded, saved

_KINDS = {"topology": "Aircraft topology", "runs": "Wiring test runs", "rig": "Rig tables"}


def show() -> None:
    asking, answer = st.columns([2, 3], gap="medium")
    with asking:
        kind = links.choose("Import", list(_KINDS), lambda k: {"what": k}, shown=_KINDS.__getitem__)
    {"topology": _topology, "runs": _runs, "rig": _rig}[kind](asking, answer)


def _pairs(label: str, example: str) -> dict[str, str]:
    lines = st.text_area(label, placeholder=example, height=68).splitlines()
    pairs = [line.partition("=") for line in lines if line.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise FaultgraphError(f"{label}: write one on each line, as in {example}.")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


def _reading_options() -> dict[str, Any]:
    return {
        "columns": _pairs("Unusual headers", "resistance=R_meas"),
        "units": _pairs("Units that the file doesn't give", "insulation=Mohm"),
    }


def _topology(asking: Column, answer: Column) -> None:
    wiring = workspace().wiring
    with asking:
        aircraft = st.text_input("Aircraft", help="A stored name makes a new revision.").strip()
        files = st.file_uploader("Tables, wire lists, KBL or WireViz", accept_multiple_files=True)
        with st.expander("Limits, headers and units"):
            options: dict[str, Any] = {
                "max_resistance": st.text_input("Continuity, at most", placeholder="2 ohm"),
                "min_insulation": st.text_input("Insulation, at least", placeholder="100 Mohm"),
                **_reading_options(),
            }
    with answer, saved(files) as paths:
        if not (aircraft and paths):
            st.caption("Name the aircraft and add its files, to see how they would be read.")
            return
        read = wiring.load(aircraft, paths, dry_run=True, **options)
        if st.button("Store", type="primary"):
            stored = wiring.load(aircraft, paths, **options)
            text.done(f"{aircraft} is stored, as revision {stored.revision}.")
            st.page_link(
                links.page("import"), label="Add its test runs", query_params={"what": "runs"}
            )
        _lines(read.report.lines(), paths)
        if len(read.changes):
            text.quiet("Changes since the last revision")
            st.dataframe(read.changes, hide_index=True)


def _runs(asking: Column, answer: Column) -> None:
    wiring = workspace().wiring
    stored = wiring.aircraft().set_index("aircraft")
    if stored.empty:
        asking.info("Import the aircraft's topology first.")
        return
    with asking:
        aircraft = st.selectbox("Aircraft", stored.index)
        files = st.file_uploader("Results or a tester's logs", accept_multiple_files=True)
        options = _run_options(aircraft, stored.at[aircraft, "revisions"])
    with answer, saved(files) as paths:
        if not paths:
            st.caption("Add the files, to see how they would be read.")
            return
        outcomes = list(wiring.add_each(aircraft, paths, options, dry_run=True))
        if st.button("Store and diagnose", type="primary", disabled=all(o.error for o in outcomes)):
            with working("Storing and diagnosing") as busy:
                outcomes = list(busy.wiring.add_each(aircraft, paths, options))
                busy.wiring.diagnose_runs([outcome.run for outcome in outcomes if outcome.run])
        for outcome in outcomes:
            _outcome(outcome, paths)


def _run_options(aircraft: str, revisions: int) -> RunOptions:
    serial, date, tester = st.columns(3)
    given: dict[str, Any] = {
        "serial": serial.text_input("Serial").strip() or None,
        "date": date.date_input("Date", None),
        "tester": tester.text_input("Tester").strip() or None,
    }
    with st.expander("Retest, name, revision, headers and units"):
        earlier = dict.fromkeys(run.name for run in workspace().wiring.stored_runs(aircraft))
        return RunOptions(
            retest_of=st.selectbox("Retest of", list(earlier), None),
            name=st.text_input("Name", help="With a name, all the files make one run.") or None,
            revision=st.selectbox("Built to revision", range(1, revisions + 1), None),
            replace=st.checkbox("Replace a stored run of that name"),
            **given,
            **_reading_options(),
        )


def _outcome(outcome: Added, paths: list[Path]) -> None:
    if outcome.report is None:
        text.problem(as_uploaded(str(outcome.error), paths))
        return
    if outcome.run:
        text.done(f"{outcome.run} is stored and diagnosed.")
        address = links.of_run(outcome.run)
        st.page_link(links.page("work-list"), label="Open its work list", query_params=address)
    _lines(outcome.report.lines(), paths)
    st.dataframe(outcome.counts, hide_index=True, width="content")


def _rig(asking: Column, answer: Column) -> None:
    rudder = workspace().rudder
    with asking:
        rig = st.text_input("Rig", help="A stored rig needs no rig.toml.").strip()
        files = st.file_uploader("rig.toml and tables", accept_multiple_files=True)
        replace = st.checkbox("Replace stored runs of the same names")
    with answer, saved(files) as paths:
        descriptions = [path for path in paths if path.suffix.lower() == ".toml"]
        tables = [path for path in paths if path not in descriptions]
        if not (rig and paths):
            st.caption("Name the rig and add its files, to see how they would be read.")
            return
        if descriptions and st.button("Store the description"):
            rudder.load(rig, descriptions[0])
            text.done(f"The rig {rig} is described.")
        if not tables or (descriptions and rig not in set(rudder.rigs()["rig"])):
            return
        previews = {path.name: rudder.preview(rig, path) for path in tables}
        trained = not rudder.models(rig).empty
        if st.button("Store and diagnose" if trained else "Store", type="primary"):
            with working("Storing") as busy:
                (busy.rudder.diagnose if trained else busy.rudder.add)(rig, tables, replace=replace)
            text.done("The runs are stored.")
            page, label = ("rudder", "Open the rig") if trained else ("models", "Train a model")
            st.page_link(links.page(page), label=label, query_params={"rig": rig})
        for name, preview in previews.items():
            skipped = (f"row {row} {why}" for row, why in preview.skipped.items())
            text.quiet("; ".join([name, *preview.remarks, *skipped]))
            runs, columns = st.columns([3, 2])
            runs.dataframe(preview.runs.drop(columns="file"), hide_index=True, height=240)
            columns.dataframe(preview.columns, hide_index=True, height=240)


def _lines(lines: list[str], paths: list[Path]) -> None:
    st.code(as_uploaded("\n".join(lines), paths), None, wrap_lines=True)
