"""Describing a rig by picking a table's columns, in place of writing a rig.toml."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from faultgraph import FaultgraphError
from faultgraph_app import text
from faultgraph_app.connection import workspace

_ROLES = {"run": "Run column", "time": "Time column", "unit": "Unit column", "date": "Date column"}
_MOST_SUBSYSTEMS = 12


def pick_description(table: Path, header: Sequence[str]) -> str:
    """The text of a rig.toml. The fields start as guesses."""
    rudder = workspace().rudder
    found = rudder.columns(table, columns=header).set_index("column")
    guess = tomllib.loads(rudder.describe(table, columns=header))
    names, numbers = found.index.tolist(), found.index[found["numeric"]].tolist()

    def column(label: str, role: str) -> str | None:
        options = [None, *names]
        guessed = options.index(guess[role]) if guess.get(role) in names else 0
        return st.selectbox(label, options, guessed, lambda name: name or "none")

    text.heading("Describe the rig")
    picked: dict[str, Any] = {}
    with st.container(horizontal=True):
        picked["label"] = column("Label column", "label")
        labels = list(found["values"].get(picked["label"], [])) or ["healthy"]
        healthy = labels.index(guess["healthy"]) if guess["healthy"] in labels else None
        healthy = healthy if picked["label"] else 0
        picked["healthy"] = st.selectbox("Healthy label", labels, healthy, accept_new_options=True)
    with st.container(horizontal=True):
        picked |= {role: column(label, role) for role, label in _ROLES.items()}
    picked["conditions"] = st.multiselect(
        "Operating conditions", names, guess.get("conditions"), help="Such as a load or a speed."
    )
    picked["subsystems"] = _subsystems(guess["subsystems"], numbers)
    picked["target"] = st.selectbox(
        "Target subsystem",
        list(picked["subsystems"]),
        next((at for at, name in enumerate(picked["subsystems"]) if name == guess["target"]), 0),
        help="The one that is diagnosed. The graph links each of the others through it.",
    )
    if not picked["subsystems"]:
        raise FaultgraphError("Choose the sensors of at least one subsystem.")
    _agree_to_leave_out(guess, picked)
    if not picked["healthy"]:
        raise FaultgraphError("Say which label means healthy (“Healthy label”).")
    return rudder.describe(table, columns=header, **picked)


def _agree_to_leave_out(guess: dict[str, Any], picked: dict[str, Any]) -> None:
    sensors = [name for names in guess["subsystems"].values() for name in names]
    used = {
        *(name for names in picked["subsystems"].values() for name in names),
        *picked["conditions"],
        *(picked[role] for role in ("label", *_ROLES)),
    }
    if left := [name for name in [*sensors, *guess.get("conditions", [])] if name not in used]:
        text.warning(f"In no subsystem, so a fault in them would go unseen: {', '.join(left)}.")
        # The key changes with the list, so a yes covers only the sensors that it was given for.
        if not st.checkbox(f"Leave out these {len(left):,}", key=f"leave out {left}"):
            raise FaultgraphError("Put each sensor in a subsystem, or agree to leave it out.")


def _subsystems(guessed: dict[str, list[str]], numbers: list[str]) -> dict[str, list[str]]:
    count = st.number_input("Subsystems", 1, max(_MOST_SUBSYSTEMS, len(guessed)), len(guessed))
    groups = [*guessed.items(), *((f"part {n + 1}", []) for n in range(len(guessed), count))]
    picked: dict[str, list[str]] = {}
    for number, (name, sensors) in enumerate(groups[:count], 1):
        naming, picking = st.columns([1, 3])
        its = picking.multiselect(f"Sensors of subsystem {number}", numbers, sensors)
        picked.setdefault(naming.text_input(f"Subsystem {number}", name).strip(), []).extend(its)
    return {name: sensors for name, sensors in picked.items() if sensors}
