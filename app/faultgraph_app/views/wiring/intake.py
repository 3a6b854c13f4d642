"""Upload an aircraft's design or its test runs, see how they would be read, then store them."""

import datetime
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Column

from faultgraph import FaultgraphError, RunOptions, Workspace
from faultgraph.layout import Link
from faultgraph.wiring.intake.outcomes import Added
from faultgraph.wiring.run_options import SETTINGS, Setting
from faultgraph_app import forms, jobs, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.problems import label
from faultgraph_app.uploads import Upload, as_uploaded, saved, taken

_OVERRULE = "Store it under the serial that I typed"
_FATES = {
    "new": "a new run",
    "stored already": "nothing new: it is stored already",
    "has grown": "the readings that the stored run lacks",
    "replaces": "in place of the stored run",
    "set aside": "nothing: someone has removed or replaced this run",
}


def topology(asking: Column, answer: Column) -> None:
    key = forms.fresh("topology")
    with asking:
        aircraft = st.text_input(
            "Aircraft", help="A stored name makes a new revision.", key=f"{key} name"
        ).strip()
        kinds = "Tables, wire lists, parts, KBL or WireViz"
        files = taken(st.file_uploader(kinds, accept_multiple_files=True, key=key))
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

    with answer, problems.in_place(), saved(files) as paths:
        if not (aircraft and paths):
            st.caption("Name the aircraft and add its files, to see how they would be read.")
            return
        read = workspace().wiring.load(aircraft, paths, dry_run=True, **options)
        store = partial(_store_design, aircraft, files, options)
        jobs.button("Store", f"Storing {aircraft}", store, then=forms.empty_all)
        for warning in read.report.warnings(problems.as_field):
            text.warning(as_uploaded(warning, paths))
        _lines(read.report.lines(problems.as_field), paths)
        if len(read.changes):
            text.quiet("Changes since the last revision")
            st.dataframe(read.changes, hide_index=True)


def _store_design(
    aircraft: str, files: list[Upload], options: dict[str, Any], busy: Workspace
) -> list[Notice]:
    with saved(files) as paths:
        revision = busy.wiring.load(aircraft, paths, **options).revision
    onward = Link("Add its test runs", "import", {"what": "runs", "aircraft": aircraft})
    return [Notice(f"{aircraft} is stored, as revision {revision}.", onward)]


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
        kinds = "Results or a tester's logs"
        files = taken(st.file_uploader(kinds, accept_multiple_files=True, key=key))
        typed = _run_options(key, aircraft, stored["revisions"].get(aircraft, 0))
        with st.expander("Hook-up and program"):
            beside = {
                name: file
                for name, setting in SETTINGS.items()
                if setting.kind is Path
                for file in taken(st.file_uploader(setting.label, key=f"{key} {name}"))
            }
    if not (aircraft and files):
        answer.caption("Choose the aircraft and add the files, to see how they would be read.")
        return

    store = partial(_store_runs, aircraft, files, beside, typed)
    with answer, problems.in_place(), _on_disk(files, beside, typed) as (paths, options):
        previews = list(workspace().wiring.add_each(aircraft, paths, options, dry_run=True))
        agreed = _serial_is_agreed(aircraft, paths, options)
        ready = agreed and not all(one.error for one in previews)
        names = ", ".join(file.name for file in files)
        jobs.button(
            "Store and diagnose", f"Importing {names}", store, ready=ready, then=forms.empty_all
        )
        for one in previews:
            _preview(aircraft, one, paths)


@contextmanager
def _on_disk(
    logs: list[Upload], beside: dict[str, Upload], options: RunOptions
) -> Iterator[tuple[list[Path], RunOptions]]:
    """The logs' paths, and the options with those of the files that go with them."""
    with saved([*logs, *beside.values()]) as paths:
        named: dict[str, Any] = dict(zip(beside, paths[len(logs) :], strict=True))
        yield paths[: len(logs)], replace(options, **named)


def _store_runs(
    aircraft: str, logs: list[Upload], beside: dict[str, Upload], typed: RunOptions, busy: Workspace
) -> list[Notice]:
    with _on_disk(logs, beside, typed) as (paths, options):
        added = list(busy.wiring.add_each(aircraft, paths, options))
    busy.wiring.diagnose_runs([one.run for one in added if one.run])
    return [_notice(one, paths, busy) for one in added]


def _field(name: str, key: str, choices: Sequence[object] | None = None) -> Any:
    """Draw the field of one of a run's options, and return what it holds."""
    setting = SETTINGS[name]
    look: dict[str, Any] = {"key": f"{key} {setting.flag}", "help": setting.help}
    if setting.form and "|" in setting.form:
        choices = setting.form.split("|")
    if choices is not None:
        return st.selectbox(setting.label, choices, None, **look)
    if setting.kind is bool:
        return st.checkbox(setting.label, **look)
    if setting.kind is float:
        return st.number_input(setting.label, 0.0, None, None, **look)
    if setting.kind is datetime.date:
        return st.date_input(setting.label, None, **look)
    if setting.kind is datetime.time:
        return st.time_input(setting.label, None, **look)
    if setting.kind is dict:
        return _pairs(setting, st.text_area(setting.label, height=68, **look))
    return st.text_input(setting.label, **look).strip() or None


def _pairs(setting: Setting, typed: str) -> dict[str, str]:
    pairs = [line.partition("=") for line in typed.splitlines() if line.strip()]
    if not all(sign for _, sign, _ in pairs):
        raise FaultgraphError(f"“{setting.label}”: write one {setting.form} on each line.")
    return {ours.strip(): theirs.strip() for ours, _, theirs in pairs}


def _side_by_side(key: str, *names: str) -> dict[str, Any]:
    with st.container(horizontal=True):
        return {name: _field(name, key) for name in names}


def _reading_options(key: str) -> dict[str, Any]:
    marked = _side_by_side(key, "hidden_rows", "struck_rows")
    return marked | {name: _field(name, key) for name in ("columns", "units")}


def _run_options(key: str, aircraft: str | None, revisions: int) -> RunOptions:
    given = _side_by_side(key, "serial", "tester") | _side_by_side(key, "date", "time")
    given["failures_only"] = _field("failures_only", key)
    given["by"] = forms.signer(key)
    with st.expander("Name, retest, revision, replacing, headers and units"):
        earlier = workspace().wiring.stored_runs(aircraft) if aircraft else []
        choices = {
            "retest_of": list(dict.fromkeys(run.name for run in earlier)),
            "revision": range(1, revisions + 1),
        }
        for name in ("name", "retest_of", "revision", "replace", "reason", "volts"):
            given[name] = _field(name, key, choices.get(name))
        return RunOptions(**given, **_reading_options(key))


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
        text.problem(_refusal(one, paths))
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


def _refusal(one: Added, paths: Sequence[Path]) -> str:
    if one.error:
        return as_uploaded(problems.worded(one.error), paths)
    return f"{one.name} stores {_FATES[str(one.outcome)]}."


def _notice(one: Added, paths: Sequence[Path], busy: Workspace) -> Notice:
    if one.run is None:
        return Notice(_refusal(one, paths), failed=True)
    fate = "is stored and diagnosed" if one.new else "was stored already"
    verdict = busy.wiring.verdict_of(one.run)
    rests_on = f", and rests on {verdict.rests_on}" if verdict.rests_on else ""
    return Notice(
        f"{one.run} of {one.run.aircraft} {fate}. Its airframe is {verdict.verdict}{rests_on}.",
        Link("Open its work list", "work-list", links.of_run(one.run)),
    )


def _lines(lines: list[str], paths: Sequence[Path]) -> None:
    st.code(as_uploaded("\n".join(lines), paths), None, wrap_lines=True)
