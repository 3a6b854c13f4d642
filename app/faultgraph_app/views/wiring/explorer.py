"""Search for a pin, a plug or equipment, and walk the graph from it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd
import streamlit as st

from faultgraph.layout import Link
from faultgraph.wiring.diagnosis.exploring import DIRECT, WAYS, Neighbourhood
from faultgraph.wiring.reports.links import about_link
from faultgraph.words import COLOURS, PLAIN_NAMES, NotFoundError, Run
from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.network import draw_tree
from faultgraph_app.views.wiring.finding import show_group

_PAGE = 14
_COLOURS = {"plug": "#444444", "equipment": "#7B68A8", "not diagnosed": "#BBBBBB"}
_FACTS = {
    "node": "Node",
    "equipment": "Equipment",
    "type": "Type",
    "parent": "Part of",
    "manufacturer": "Maker",
    "x": "x (m)",
    "y": "y (m)",
    "z": "z (m)",
    "cause": "Diagnosis",
    "confidence": "Confidence",
    "continuity": "Continuity",
    "insulation": "Insulation",
    "isolation": "Isolation",
}

# A kind and a name.
Part = tuple[str, str]

_MOST_STEPS = 12


@dataclass(frozen=True)
class Step:
    origin: Part
    way: str
    page: int = 1

    def __str__(self) -> str:
        return ":".join([self.way, str(self.page), *self.origin])

    @classmethod
    def parse(cls, words: str) -> Self:
        way, page, kind, name, *_ = [*words.split(":", 3), "", "", ""]
        if way not in WAYS or not page.isdecimal() or int(page) < 1:
            raise NotFoundError(f"This link has a step that can't be read: {words}.")
        return cls((kind, name), way, int(page))


def show() -> None:
    runs = workspace().wiring.stored_runs()
    if not runs:
        links.offer_import("There is nothing to explore until a wiring test is stored.")
        return
    run_box, search_box, part_box = st.columns([3, 2, 2])
    with run_box:
        run = links.choose_run(runs)
    search = search_box.text_input(
        "Search",
        placeholder="P05-3, P0210 7 or a connector",
        on_change=st.query_params.from_dict,
        args=(links.of_run(run),),
    )
    candidates = _candidates(run, search)
    if not candidates:
        st.info("No name holds that text.")
        return
    with part_box:
        start = links.choose(
            "Start from",
            list(candidates),
            lambda part: {"kind": part[0], "name": part[1]},
            shown=candidates.__getitem__,
            keep=list(links.of_run(run)),
        )

    steps = _read_steps(start)
    boxes, taken = _walk(run, start, steps)
    parts = boxes["part"].tolist()
    chosen = parts.index(_selected()) if _selected() in parts else 0
    picture, inspector = text.beside(5, 2)
    with picture:
        text.legend(dict(zip(boxes["group"], boxes["colour"], strict=True)))
        draw_tree(boxes, chosen=chosen, on_click=lambda box: _select(parts[box]))
        st.caption(
            "Click a box to inspect it and step on from it. A dashed one was met earlier in the "
            "walk. A number is the association score: 1 for pins that are alike and near, 0.5 "
            "for one of the two."
        )
        if rank := workspace().wiring.part(run, *parts[chosen]).get("finding"):
            show_group(run, int(str(rank)))
    with inspector:
        _inspect(run, parts[chosen], start, steps)
        for number, step in enumerate(steps):
            _step(run, steps, number, taken.get(step))


def _candidates(run: Run, search: str) -> dict[Part, str]:
    wiring = workspace().wiring
    found = wiring.search(run, search) if search.strip() else wiring.starting_points(run)
    parts = {(part.kind, part.name): part.label for part in found.itertuples()}
    linked = st.query_params.get("kind", ""), st.query_params.get("name", "")
    if all(linked) and linked not in parts:
        return {linked: str(wiring.part(run, *linked)["label"])} | parts
    return parts


def _walk(
    run: Run, start: Part, steps: list[Step]
) -> tuple[pd.DataFrame, dict[Step, Neighbourhood]]:
    """The boxes to draw, and what each step found."""
    wiring = workspace().wiring
    boxes: list[dict[str, Any]] = []
    rows: dict[Part, int] = {}

    def add(part: Part, name: object, diagnosis: Any, parent: int = 0, link: str = "") -> None:
        group = PLAIN_NAMES.get(diagnosis, "not diagnosed") if part[0] == "node" else part[0]
        colour = _COLOURS.get(group) or COLOURS[diagnosis]
        look = {"name": name, "group": group, "colour": colour, "dashed": part in rows}
        rows.setdefault(part, len(boxes))
        boxes.append({"part": part, "parent": parent, "link": link, **look})

    known = wiring.part(run, *start)
    add(start, known["label"], known.get("diagnosis"))
    taken = {}
    # A step is left out while its origin is on another page of an earlier step.
    for step in (step for step in steps if step.origin in rows):
        skip = (step.page - 1) * _PAGE
        taken[step] = wiring.neighbourhood(run, *step.origin, step.way, _PAGE, skip)
        for one in taken[step].parts.itertuples():
            link = one.link if pd.isna(one.score) else f"{one.link} · {one.score:g}"
            add((one.kind, one.name), one.label, one.diagnosis, rows[step.origin], link)
    return pd.DataFrame(boxes), taken


def _inspect(run: Run, part: Part, start: Part, steps: list[Step]) -> None:
    known = workspace().wiring.part(run, *part)
    with st.container(border=True, gap="xsmall"):
        text.heading(str(known["label"]))
        text.facts(
            {label: known[n] for n, label in _FACTS.items() if known.get(n, part[1]) != part[1]}
        )
        if "finding" in known:
            address = links.of_run(run) | {"finding": str(known["finding"])}
            links.show(Link("Open its finding", "work-list", address))
        links.show(
            replace(about_link(run.aircraft, part[1], part[0]), label="See it on all serials")
        )
        done = {step.way for step in steps if step.origin == part}
        ways = [way for way in (WAYS if part[0] == "node" else [DIRECT]) if way not in done]
        if ways and len(steps) < _MOST_STEPS:
            way = st.selectbox("Follow", ways, format_func=WAYS.__getitem__)
            st.button("Take this step", on_click=_write_steps, args=([*steps, Step(part, way)],))
        if part != start:
            address = links.of_run(run) | {"kind": part[0], "name": part[1]}
            st.button("Start from here", on_click=st.query_params.from_dict, args=(address,))


def _step(run: Run, steps: list[Step], number: int, around: Neighbourhood | None) -> None:
    step = steps[number]
    origin = workspace().wiring.part(run, *step.origin)["label"]
    skip = (step.page - 1) * _PAGE
    if around is None:
        found = "its start isn't on the pages shown"
    elif around.parts.empty:
        found = "nothing"
    else:
        shown = f"{skip + 1} to {skip + len(around.parts)} of {around.total:,}"
        found = f"{shown} ({around.failed:,} failed)" if around.failed else shown
    with st.container(key=f"step-{number + 1}", gap="xsmall"):
        text.quiet(f"{number + 1}. From {origin}, {WAYS[step.way]}: {found}")
        with st.container(horizontal=True, gap="xsmall"):
            if step.page > 1:
                back = steps, step, step.page - 1
                st.button("Previous", f"previous {number}", on_click=_turn_page, args=back)
            if around and skip + _PAGE < around.total:
                on = steps, step, step.page + 1
                st.button("Next", f"next {number}", on_click=_turn_page, args=on)
            if len(steps) > 1:
                rest = steps[:number] + steps[number + 1 :]
                st.button("Undo", f"undo {number}", on_click=_write_steps, args=(rest,))


def _read_steps(start: Part) -> list[Step]:
    """With no step given, the walk is one step from its start."""
    given = st.query_params.get_all("step")[:_MOST_STEPS]
    first = Step(start, st.query_params.get("way", DIRECT))
    return list(map(Step.parse, given or [str(first)]))


def _write_steps(steps: list[Step]) -> None:
    st.query_params.pop("way", None)
    st.query_params["step"] = list(map(str, steps))


def _turn_page(steps: list[Step], step: Step, page: int) -> None:
    _write_steps([replace(one, page=page) if one == step else one for one in steps])


def _select(part: Part) -> None:
    st.query_params["at"] = ":".join(part)


def _selected() -> Part:
    kind, _, name = st.query_params.get("at", "").partition(":")
    return kind, name
