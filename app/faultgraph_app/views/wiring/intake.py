"""Upload an aircraft's design or its test runs, see how they would be read, then store them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Column

from faultgraph import RunOptions, Workspace
from faultgraph.layout import Link, Tone, records
from faultgraph.wiring.intake.outcomes import Added
from faultgraph.wiring.reports.links import airframe_link
from faultgraph.wiring.reports.verdict import TONES
from faultgraph.wiring.run_options import SETTINGS
from faultgraph_app import forms, jobs, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.problems import label
from faultgraph_app.uploads import Upload, as_uploaded, saved, upload_field
from faultgraph_app.views.wiring.run_fields import (
    checked,
    choose_columns,
    field,
    reading_fields,
    side_by_side,
)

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
            "Aircraft",
            help="A stored name makes a new revision.",
            key=f"{key} name",
            persist_state="page",
        ).strip()
        kinds = "Tables, wire lists, parts, KBL or WireViz"
        files = upload_field(kinds, key, several=True)
        with st.expander("Limits, headers and units"):
            typed: dict[str, Any] = {
                "max_resistance": st.text_input(
                    label("max-resistance"),
                    placeholder="2 ohm",
                    key=f"{key} most",
                    persist_state="page",
                ),
                "min_insulation": st.text_input(
                    label("min-insulation"),
                    placeholder="100 Mohm",
                    key=f"{key} least",
                    persist_state="page",
                ),
                **reading_fields(key),
            }

    with answer, problems.in_place(), saved(files) as paths:
        if not (aircraft and paths):
            st.caption("Name the aircraft and add its files, to see how they would be read.")
            return
        options = checked(typed, choose_columns(key, paths))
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
        earlier = workspace().wiring.stored_runs(aircraft) if aircraft else []
        choices: dict[str, Sequence[object]] = {
            "retest_of": list(dict.fromkeys(run.name for run in earlier)),
            "revision": range(1, stored["revisions"].get(aircraft, 0) + 1),
        }
        files = upload_field("Results or a tester's logs", key, several=True)
        typed = _run_fields(key, choices)
        with st.expander("Hook-up and program"):
            beside = {
                name: file
                for name, setting in SETTINGS.items()
                if setting.kind is Path
                for file in upload_field(setting.label, f"{key} {name}")
            }
    if not (aircraft and files):
        answer.caption("Choose the aircraft and add the files, to see how they would be read.")
        return

    with answer, problems.in_place(), _on_disk(files, beside) as (paths, their_paths):
        given = RunOptions(**checked(typed, choose_columns(key, paths, aircraft)))
        options = replace(given, **their_paths)
        previews = list(workspace().wiring.add_each(aircraft, paths, options, dry_run=True))
        agreed = _serial_is_agreed(aircraft, paths, options)
        ready = agreed and not all(one.error for one in previews)
        title = f"Importing {', '.join(file.name for file in files)}"
        store = partial(_store_runs, aircraft, files, beside, given)
        jobs.button("Store and diagnose", title, store, ready=ready, then=forms.empty_all)
        for one in previews:
            _preview(aircraft, one, options, [*paths, *their_paths.values()])
            if ready and one.error and one.serial:
                text.warning(f"Serial {one.serial} can't be clear until that log is stored.")


def _run_fields(key: str, choices: Mapping[str, Sequence[object]]) -> dict[str, Any]:
    typed = side_by_side(key, "serial", "tester") | side_by_side(key, "date", "time")
    typed["failures_only"] = field("failures_only", key)
    typed["by"] = forms.signer(key)
    with st.expander("Name, retest, revision, replacing, headers and units"):
        for name in ("name", "retest_of", "revision", "replace", "reason", "volts"):
            typed[name] = field(name, key, choices.get(name))
        return typed | reading_fields(key)


@contextmanager
def _on_disk(
    logs: list[Upload], beside: dict[str, Upload]
) -> Iterator[tuple[list[Path], dict[str, Any]]]:
    """The logs' paths and, by their options' names, those of the files that go with them."""
    with saved([*logs, *beside.values()]) as paths:
        yield paths[: len(logs)], dict(zip(beside, paths[len(logs) :], strict=True))


def _store_runs(
    aircraft: str, logs: list[Upload], beside: dict[str, Upload], given: RunOptions, busy: Workspace
) -> list[Notice]:
    before = busy.wiring.airframes(aircraft)
    # By their bare names, since the record keeps the words of a refusal.
    with _on_disk(logs, beside) as (paths, their_paths), chdir(paths[0].parent):
        names = [os.path.relpath(path) for path in paths]
        bare: dict[str, Any] = {name: os.path.relpath(path) for name, path in their_paths.items()}
        added = list(busy.wiring.add_each(aircraft, names, replace(given, **bare)))
    stored = [one.run for one in added if one.run]
    busy.wiring.diagnose_runs(stored)
    notices = [_notice(one, [*paths, *their_paths.values()], busy) for one in added]
    told = {run.serial for run in stored}
    return [*notices, *_changes(before, busy.wiring.airframes(aircraft), told)]


def _changes(before: pd.DataFrame, after: pd.DataFrame, told: set[str | None]) -> Iterator[Notice]:
    """Each verdict and release that has changed. A new airframe's has been `told` with its run."""
    earlier = {row["serial"]: row for row in records(before)}
    for now in records(after.dropna(subset="serial")):
        serial, was, words = now["serial"], earlier.get(now["serial"]), []
        if was and was["verdict"] != now["verdict"]:
            words.append(f"Serial {serial} has turned from {was['verdict']} to {now['verdict']}.")
        if not was and serial not in told:
            words.append(f"Serial {serial} is {now['verdict']}, until its log is stored.")
        has_lapsed = was and was["released_by"] and not now["released_by"]
        if was and has_lapsed:
            words.append(f"The release of serial {serial} by {was['released_by']} has lapsed.")
        if words:
            onward = airframe_link("Open its record", now["aircraft"], serial, now["run"])
            tone = Tone.WARNING if has_lapsed else TONES[now["verdict"]]
            yield Notice(" ".join(words), onward, tone=tone)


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


def _preview(aircraft: str, one: Added, options: RunOptions, paths: Sequence[Path]) -> None:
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
                "Hook-up": Path(options.hook_up).name if options.hook_up else "the design's",
                "Program": Path(options.program).name if options.program else "none is attached",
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
        tone=TONES[verdict.verdict],
    )


def _lines(lines: list[str], paths: Sequence[Path]) -> None:
    st.code(as_uploaded("\n".join(lines), paths), None, wrap_lines=True)
