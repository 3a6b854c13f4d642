"""The fields that say how wiring files are read and stored.

A field keeps what it holds while its page is open, even if an error leaves it undrawn. What was
typed is checked only once all the fields are drawn.
"""

import datetime
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from faultgraph import FaultgraphError
from faultgraph.wiring.headers import DESIGN_CHOICES, IGNORE, LOG_CHOICES
from faultgraph.wiring.run_options import SETTINGS, RunOption
from faultgraph.words import InputError
from faultgraph_app import problems, text
from faultgraph_app.connection import workspace

_MOST_FILES_MAPPED, _MOST_HEADERS, _LONGEST_EXAMPLE = 5, 40, 30


def field(name: str, form: str, choices: Sequence[object] | None = None) -> Any:
    """Draw the field of one of a run's options. Give its value, or for pairs their text."""
    setting = SETTINGS[name]
    look: dict[str, Any] = {"key": f"{form} {name}", "help": setting.help, "persist_state": "page"}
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
        return st.text_area(setting.label, height=68, **look)
    return st.text_input(setting.label, **look).strip() or None


def side_by_side(form: str, *names: str) -> dict[str, Any]:
    with st.container(horizontal=True):
        return {name: field(name, form) for name in names}


def reading_fields(form: str) -> dict[str, Any]:
    """Those that a design's files and a log both have."""
    marked = side_by_side(form, "hidden_rows", "struck_rows")
    return marked | {name: field(name, form) for name in ("columns", "units")}


def checked(typed: Mapping[str, Any], chosen_columns: Mapping[str, str]) -> dict[str, Any]:
    """What the fields hold, as options."""
    pairs = {name: _pairs(SETTINGS[name], typed[name]) for name in ("columns", "units")}
    ignored = [pairs["columns"].get(IGNORE), chosen_columns.get(IGNORE)]
    pairs["columns"] |= chosen_columns
    if all(ignored):
        pairs["columns"][IGNORE] = ",".join(filter(None, ignored))
    return {**typed, **pairs}


def _pairs(setting: RunOption, typed: str) -> dict[str, str]:
    """A line may be pasted from a message or from the manual, with its option and its quotes."""
    pairs = {}
    for line in filter(str.strip, typed.splitlines()):
        bare = re.sub(rf"^\s*--{setting.flag}\s", "", line).strip().strip("\"'“”")
        ours, sign, theirs = bare.partition("=")
        if not sign:
            raise FaultgraphError(f"“{setting.label}”: write one {setting.form} on each line.")
        pairs[ours.strip()] = theirs.strip()
    return pairs


def choose_columns(form: str, paths: Sequence[Path], log_of: str | None = None) -> dict[str, str]:
    """A choice of our columns for each header of these files. Give those that were made."""
    box = st.expander(problems.COLUMN_CHOICE, key=f"{form} column choice", on_change="rerun")
    # Closed, it doesn't read the files once more. Its choices are kept here meanwhile.
    chosen: dict[str, str] = st.session_state.setdefault(f"chosen columns of {form}", {})
    if box.open:
        with box:
            _choose(
                form, _headers(paths, log_of), LOG_CHOICES if log_of else DESIGN_CHOICES, chosen
            )
    headers = defaultdict(list)
    for header, ours in chosen.items():
        headers[ours].append(header)
    for ours, theirs in headers.items():
        if len(theirs) > 1 and ours != IGNORE:
            raise FaultgraphError(f"Both '{theirs[0]}' and '{theirs[1]}' are chosen as “{ours}”.")
    return {ours: ",".join(theirs) for ours, theirs in headers.items()}


def _headers(paths: Sequence[Path], log_of: str | None) -> pd.DataFrame | None:
    found = []
    for path in paths[:_MOST_FILES_MAPPED]:
        with suppress(InputError):  # it is no table, and the preview says what is wrong with it
            found.append(workspace().wiring.headers(path, log_of))
    return pd.concat(found).drop_duplicates("header").head(_MOST_HEADERS) if found else None


def _choose(
    form: str, headers: pd.DataFrame | None, choices: list[str], chosen: dict[str, str]
) -> None:
    if headers is None:
        text.quiet("None of these files is a table.")
        return
    for gone in chosen.keys() - set(headers["header"]):
        del chosen[gone]
    for header, example, usual in headers.fillna("").itertuples(index=False):
        named, choice = st.columns(2, vertical_alignment="center")
        with named:
            text.line(f"{header}, as in {example[:_LONGEST_EXAMPLE]}" if example else header)
        ours = choice.selectbox(
            f"Column for {text.unmarked(header)}",
            choices,
            choices.index(chosen[header]) if header in chosen else None,
            key=f"{form} column for {header}",
            placeholder=f"Taken as {usual}" if usual else "Not known",
            label_visibility="collapsed",
        )
        chosen.pop(header, None)
        if ours:
            chosen[header] = ours
