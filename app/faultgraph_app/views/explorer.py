"""Search for a node, a plug or equipment, and walk the graph from it."""

import pandas as pd
import streamlit as st

from faultgraph.wiring.exploring import DIRECT, WAYS
from faultgraph.words import COLOURS, PLAIN_NAMES, Run
from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.network import draw_network

Part = tuple[str, str]

_MOST_NEIGHBOURS, _MOST_EXPANSIONS = 30, 6
_SHAPES = {"plug": ("#444444", "square"), "equipment": ("#7B68A8", "diamond")}
_FACTS = {
    "plug": "Plug",
    "pin": "Pin",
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


def show() -> None:
    runs = workspace().wiring.stored_runs()
    if not runs:
        links.offer_import("There is nothing to explore until a wiring test is stored.")
        return
    run_box, search_box, part_box, way_box = st.columns([3, 2, 2, 3])
    with run_box:
        run = links.choose_run(runs)
    with search_box:
        search = st.text_input(
            "Search", placeholder="Node, plug or equipment", on_change=_forget_part
        )
    candidates = _candidates(run, search)
    if not candidates:
        st.info("No name holds that text.")
        return
    of_run = list(links.of_run(run))
    with part_box:
        start = links.choose(
            "Start from",
            candidates,
            lambda part: {"kind": part[0], "name": part[1]},
            shown=lambda part: f"{part[1]} ({part[0]})",
            keep=[*of_run, "way"],
        )
    with way_box:
        way = links.choose(
            "From a node, follow",
            [DIRECT, *(name for name in WAYS if name != DIRECT)],
            lambda name: {"way": name},
            shown=WAYS.__getitem__,
            keep=[*of_run, "kind", "name"],
        )

    view = f"{run.key} {start} {way}"
    expanded: list[Part] = st.session_state.setdefault(f"expanded {view}", [start])
    picture, inspector = st.columns([7, 2])
    with picture:
        nodes, edges = _gather(run, expanded, way)
        clicked = draw_network(nodes, edges, height=520, key=f"network {view} {len(expanded)}")
    with inspector:
        _inspect(run, expanded[-1] if clicked is None else nodes["id"].iloc[clicked], expanded)


def _forget_part() -> None:
    for name in ("kind", "name"):
        st.query_params.pop(name, None)


def _candidates(run: Run, search: str) -> list[Part]:
    wiring = workspace().wiring
    if search.strip():
        parts = list(wiring.search(run, search).itertuples(index=False, name=None))
    else:
        parts = [("node", node) for node in wiring.finding_nodes(run, 1)[:20]]
        parts = parts or list(wiring.search(run, "").itertuples(index=False, name=None))
    linked = st.query_params.get("kind", ""), st.query_params.get("name", "")
    if all(linked) and linked not in parts:
        wiring.part(run, *linked)
        parts.insert(0, linked)
    return parts


def _gather(run: Run, expanded: list[Part], way: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    wiring = workspace().wiring
    diagnoses = {expanded[0]: wiring.part(run, *expanded[0]).get("diagnosis")}
    edges = {}
    for origin in expanded:
        around = wiring.neighbourhood(run, *origin, way, _MOST_NEIGHBOURS)
        if around.total > len(around.parts):
            shown = f"{len(around.parts)} of the {around.total:,} neighbours of {origin[1]}"
            text.quiet(f"Showing {shown}, failed nodes first.")
        elif not around.total:
            text.quiet(f"{origin[1]} has no neighbours this way.")
        for part in around.parts.itertuples():
            target = part.kind, part.name
            diagnoses[target] = part.diagnosis
            score = "" if pd.isna(part.score) else f"{part.score:g}"
            link = "" if score and way != DIRECT else part.link
            words = " · ".join(filter(None, [link, score]))
            edges[frozenset([origin, target])] = origin, target, words
    nodes = [(part, part[1], *_look(part[0], diagnosis)) for part, diagnosis in diagnoses.items()]
    return (
        pd.DataFrame(nodes, columns=["id", "name", "group", "colour", "symbol"]),
        pd.DataFrame(edges.values(), columns=["source", "target", "label"]),
    )


def _look(kind: str, diagnosis: object) -> tuple[str, str, str]:
    if kind in _SHAPES:
        return kind, *_SHAPES[kind]
    if isinstance(diagnosis, str):
        return PLAIN_NAMES[diagnosis], COLOURS[diagnosis], "circle"
    return "no diagnosis", "#999999", "circle-open"


def _inspect(run: Run, part: Part, expanded: list[Part]) -> None:
    known = workspace().wiring.part(run, *part)
    with st.container(border=True):
        text.heading(part[1])
        text.facts(
            {
                label: known[name]
                for name, label in _FACTS.items()
                if name in known and name != part[0]
            }
        )
        if part not in expanded:
            full = len(expanded) > _MOST_EXPANSIONS
            st.button("Expand", on_click=expanded.append, args=(part,), disabled=full)
        address = links.of_run(run) | {"kind": part[0], "name": part[1]}
        if part != expanded[0]:
            st.button("Start from here", on_click=st.query_params.update, args=(address,))
        if "finding" in known:
            address = links.of_run(run) | {"finding": str(known["finding"])}
            st.page_link(links.page("work-list"), label="Open its finding", query_params=address)
    st.caption(
        "Click a point to inspect it. A number on an edge is the association score: 1 for nodes "
        "that are alike and near, 0.5 for one of the two."
    )
