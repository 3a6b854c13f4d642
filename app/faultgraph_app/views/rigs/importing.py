"""Upload a rig's tables and its description, see how they would be read, then store them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator as Column

from faultgraph import FaultgraphError, Workspace
from faultgraph.layout import Link
from faultgraph_app import forms, jobs, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.jobs import Notice
from faultgraph_app.uploads import Upload, as_uploaded, saved, upload_field
from faultgraph_app.views.rigs.describing import pick_description


def tables(asking: Column, answer: Column) -> None:
    key, models = forms.fresh("rig"), workspace().rudder.rigs().set_index("rig")["model"]
    with asking:
        rig = st.text_input(
            "Rig", st.query_params.get("rig", ""), help="A stored rig, or a new name."
        ).strip()
        files = upload_field("Tables, and a rig.toml if you have one", key, several=True)
        options = _options(key)
        options["replace"] = st.checkbox(
            problems.label("replace"), key=f"{key} replace", persist_state="page"
        )
    if not (rig and files):
        answer.caption("Name the rig and add its files, to see how they would be read.")
        return
    drafted = None

    with answer, problems.in_place():
        with _parted(files, None) as (description, recordings):
            if description is None and rig not in models:
                drafted = pick_description(recordings[0], options.get("columns", ()))
        with _parted(files, drafted) as (description, recordings):
            actions = st.container(horizontal=True)
            if description:
                for change in workspace().rudder.changes(rig, description):
                    (text.warning if rig in models else text.quiet)(change)
            readable = _preview(rig, description, recordings, options) if recordings else True
        with actions:
            label = "Store and diagnose" if recordings and pd.notna(models.get(rig)) else "Store"
            store = partial(_store, rig, files, drafted, options)
            jobs.button(label, f"Importing into {rig}", store, ready=readable, then=forms.empty_all)
            if drafted:
                st.download_button("rig.toml", drafted, "rig.toml", on_click="ignore")


def _store(
    rig: str, files: list[Upload], drafted: str | None, options: dict[str, Any], busy: Workspace
) -> list[Notice]:
    with _parted(files, drafted) as (description, recordings):
        outcomes = []
        if description and (changes := busy.rudder.changes(rig, description)):
            busy.rudder.load(rig, description)
            outcomes.append(Notice(" ".join(["The description is stored.", *changes])))
        if recordings:
            outcomes += _store_runs(busy, rig, recordings, options)
        return outcomes or [Notice("That description is stored already.")]


def _options(key: str) -> dict[str, Any]:
    given: dict[str, Any] = {}
    with st.container(horizontal=True):
        given["unit"] = st.text_input("Unit", key=f"{key} unit", persist_state="page").strip()
        given["date"] = st.date_input("Date", None, key=f"{key} date", persist_state="page")
    with st.expander("Name, label and headers"):
        given["name"] = st.text_input("Name", key=f"{key} name", persist_state="page").strip()
        label = st.text_input(
            "Label",
            help="For files with no label column.",
            key=f"{key} label",
            persist_state="page",
        )
        header = st.text_input(
            "Columns",
            help="For files with no header: a, b, c",
            key=f"{key} header",
            persist_state="page",
        )
    given |= {
        "label": label.strip(),
        "columns": [name.strip() for name in header.split(",") if header],
    }
    return {name: value for name, value in given.items() if value}


@contextmanager
def _parted(
    files: Sequence[Upload], drafted: str | None
) -> Iterator[tuple[Path | None, list[Path]]]:
    """The description, uploaded or drafted, and the tables."""
    with saved(files) as paths:
        descriptions = [path for path in paths if path.suffix.lower() == ".toml"]
        recordings = [path for path in paths if path not in descriptions]
        if len(descriptions) > 1:
            raise FaultgraphError("A rig has one description. Remove the other .toml files.")
        if drafted:
            descriptions = [paths[0].with_name("rig.toml")]
            descriptions[0].write_text(drafted, encoding="utf-8")
        yield next(iter(descriptions), None), recordings


def _preview(
    rig: str, description: Path | None, paths: list[Path], options: dict[str, Any]
) -> bool:
    """Whether any run could be read."""

    def refused(error: FaultgraphError) -> None:
        text.problem(as_uploaded(problems.worded(error), paths))

    read = workspace().rudder.preview(
        rig, paths, description=description, on_refused=refused, **options
    )
    skipped = [f"Row {row} {why}." for row, why in read.skipped.items()]
    for remark in [*read.remarks, *skipped[:10]]:
        text.warning(remark)
    if len(read.runs):
        runs = read.runs.assign(
            labels=read.runs["labels"].map(", ".join), date=read.runs["date"].dt.date
        )
        runs = runs.drop(columns="file").dropna(axis=1, how="all")
        text.table(runs.rename(columns=str.capitalize), "Runs")
        with st.expander("How its columns are read"):
            text.table(read.columns.rename(columns=str.capitalize), "Columns")
    return not read.runs.empty


def _store_runs(
    busy: Workspace, rig: str, paths: list[Path], options: dict[str, Any]
) -> list[Notice]:
    refused: list[FaultgraphError] = []
    added = busy.rudder.add(rig, paths, on_refused=refused.append, **options)
    runs, known = added["run"].tolist(), (added["status"] == "already stored").sum()
    outcomes = [Notice(as_uploaded(problems.worded(it), paths), failed=True) for it in refused]
    if not runs:
        return outcomes
    stored = f"Runs stored for {rig}: {len(runs) - known:,}."
    stored += f" Stored already: {known:,}." if known else ""
    if pd.isna(busy.rudder.rigs().set_index("rig").at[rig, "model"]):
        return [*outcomes, Notice(stored, Link("Train a model", "models", {"rig": rig}))]
    model = busy.rudder.diagnose(rig, runs=runs).model
    onward = Link("Open the last", "rudder", {"rig": rig, "run": runs[-1]})
    return [*outcomes, Notice(f"{stored} {model} has diagnosed them.", onward)]
