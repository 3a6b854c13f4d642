"""Upload an aircraft's design or its test runs, see how they would be read, then store them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Column

from faultgraph import FaultgraphError, RunOptions, Workspace
from faultgraph.wiring.intake.options import Added
from faultgraph_app import forms, jobs, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Outcome
from faultgraph_app.links import Link
from faultgraph_app.problems import label
from faultgraph_app.uploads import as_uploaded, saved

_OVERRULE = "Store it under the serial that I typed"
_FATES = {
    "new": "a new run",
    "stored already": "nothing new: it is stored already",
    "replaces": "in place of the stored run",
}


def topology(asking: Column, answer: Column) -> None:
    key = forms.fresh("topology")
    with asking:
        aircraft = st.text_input(
            "Aircraft", help="A stored name makes a new revision.", key=f"{key} name"
        ).strip()
        files = st.file_uploader(
            "Tables, wire lists, KBL or WireViz", accept_multiple_files=True, key=key
        )
        with st.expander("Limits, headers and units"):
            options: dict[str, Any] = {
                "max_resistance": st.text_input(
                    label("max-resistance"), placeholder="2 ohm", key=f"{key} most"
                ),
                "min_insulation": st.text_input(
                    label("min-insulation"), placeholder="100 Mohm", key=f"{key} least"
                ),
                **_reading_options(key),
            }

    def store(busy: Workspace) -> list[Outcome]:
        with saved(files) as paths:
            revision = busy.wiring.load(aircraft, paths, **options).revision
        onward = Link("Add its test runs", "import", {"what": "runs", "aircraft": aircraft})
        return [Outcome(f"{aircraft} is stored, as revision {revision}.", onward)]

    with answer, problems.in_place(), saved(files) as paths:
        if not (aircraft and paths):
            st.caption("Name the aircraft and add its files, to see how they would be read.")
            return
        read = workspace().wiring.load(aircraft, paths, dry_run=True, **options)
        jobs.button("Store", f"Storing {aircraft}", store, then=forms.empty_all)
        for warning in read.report.warnings(problems.as_field):
            text.warning(as_uploaded(warning, paths))
        _lines(read.report.lines(problems.as_field), paths)
        if len(read.changes):
            text.quiet("Changes since the last revision")
            st.dataframe(read.changes, hide_index=True)


def runs(asking: Column, answer: Column) -> None:
    stored = workspace().wiring.aircraft().set_index("aircraft")
    if stored.empty:
        asking.info("Import the aircraft's topology first.")
        return
    key = forms.fresh("runs")
    with asking:
        # Among several, no aircraft is a safe default.
        aircraft = links.choose(
            "Aircraft",
            [*([None] if len(stored) > 1 else []), *stored.index],
            lambda name: {"aircraft": name} if name else {},
            shown=lambda name: name or "Choose one",
            keep=["what"],
        )
        files = st.file_uploader("Results or a tester's logs", accept_multiple_files=True, key=key)
        options = _run_options(key, aircraft, stored["revisions"].get(aircraft, 0))
    if not (aircraft and files):
        answer.caption("Choose the aircraft and add the files, to see how they would be read.")
        return

    def store(busy: Workspace) -> list[Outcome]:
        with saved(files) as paths:
            added = list(busy.wiring.add_each(aircraft, paths, options))
        busy.wiring.diagnose_runs([one.run for one in added if one.run])
        return [_outcome(one, paths) for one in added]

    with answer, problems.in_place(), saved(files) as paths:
        previews = list(workspace().wiring.add_each(aircraft, paths, options, dry_run=True))
        agreed = _serial_is_agreed(aircraft, paths, options)
        ready = agreed and not all(one.error for one in previews)
        names = ", ".join(file.name for file in files)
        jobs.button(
            "Store and diagnose", f"Importing {names}", store, ready=ready, then=forms.empty_all
        )
        for one in previews:
            _preview(aircraft, one, paths)


def _pairs(setting: str, example: str, key: str) -> dict[str, str]:
    typed = st.text_area(label(setting), placeholder=example, height=68, key=f"{key} {setting}")
    pairs = [line.partition("=") for line in typed.splitlines() if line.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise FaultgraphError(f"“{label(setting)}”: write one on each line, as in {example}.")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


def _reading_options(key: str) -> dict[str, Any]:
    marked = {
        setting.replace("-", "_"): box.selectbox(
            label(setting), ["read", "skip"], None, key=f"{key} {setting}"
        )
        for setting, box in zip(("hidden-rows", "struck-rows"), st.columns(2), strict=True)
    }
    return {
        **marked,
        "columns": _pairs("column", "resistance=R_meas", key),
        "units": _pairs("units", "insulation=Mohm", key),
    }


def _run_options(key: str, aircraft: str | None, revisions: int) -> RunOptions:
    def typed(setting: str, **more: Any) -> str | None:
        return st.text_input(label(setting), key=f"{key} {setting}", **more).strip() or None

    given: dict[str, Any] = {}
    with st.container(horizontal=True):
        given |= {name: typed(name, placeholder="as in the log") for name in ("serial", "tester")}
    with st.container(horizontal=True):
        given["date"] = st.date_input("Date", None, key=f"{key} date")
        given["time"] = st.time_input("Time", None, key=f"{key} time")
    given["failures_only"] = st.checkbox(label("failures-only"), key=f"{key} failures")
    with st.expander("Name, retest, revision, replacing, headers and units"):
        earlier = workspace().wiring.stored_runs(aircraft) if aircraft else []
        names = list(dict.fromkeys(run.name for run in earlier))
        return RunOptions(
            name=typed("name", help="With a name, all the files make one run."),
            retest_of=st.selectbox(label("retest-of"), names, None, key=f"{key} retest"),
            revision=st.selectbox(
                label("revision"), range(1, revisions + 1), None, key=f"{key} revision"
            ),
            replace=st.checkbox(label("replace"), key=f"{key} replace"),
            reason=typed("reason", help="Why the replaced run was wrong."),
            by=forms.signer(key),
            **given,
            **_reading_options(key),
        )


def _serial_is_agreed(aircraft: str, paths: Sequence[Path], options: RunOptions) -> bool:
    """A serial that was typed for one log mustn't quietly overrule another's header."""
    if options.serial is None:
        return True
    unaided = replace(options, serial=None, retest_of=None)
    read = workspace().wiring.add_each(aircraft, paths, unaided, dry_run=True)
    others = ", ".join(sorted({one.serial for one in read if one.serial} - {options.serial}))
    if not others:
        return True
    text.warning(f"The log says serial {others}, but “Serial” says {options.serial}.")
    return st.checkbox(_OVERRULE, key=f"overrule {others} with {options.serial}")


def _preview(aircraft: str, one: Added, paths: Sequence[Path]) -> None:
    if one.error or one.report is None or one.counts is None:
        text.problem(_outcome(one, paths).words)
        return
    with st.container(border=True):
        tested = f"{one.date} {one.time or ''}".strip() if one.date else "not given: taken as now"
        text.facts(
            {
                "Aircraft": f"{aircraft}, revision {one.revision}",
                "Serial": one.serial or "none, so it is an airframe of its own",
                "Tested": tested,
                "Name": one.name,
                "Stores": _FATES[str(one.outcome)],
            }
        )
        for warning in [*one.remarks, *one.report.warnings(problems.as_field)]:
            text.warning(as_uploaded(warning, paths))
        text.table(one.counts.rename(columns=str.capitalize), "Readings")
        _lines(one.report.lines(problems.as_field), paths)


def _outcome(one: Added, paths: Sequence[Path]) -> Outcome:
    if one.run is None:
        return Outcome(
            as_uploaded(problems.worded(one.error), paths) if one.error else "", failed=True
        )
    onward = Link("Open its work list", "work-list", links.of_run(one.run))
    return Outcome(f"{one.run} of {one.run.aircraft} is stored and diagnosed.", onward)


def _lines(lines: list[str], paths: Sequence[Path]) -> None:
    st.code(as_uploaded("\n".join(lines), paths), None, wrap_lines=True)
