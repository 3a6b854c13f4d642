"""The cookbook and a free editor, both read-only."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import streamlit as st

from faultgraph.exports import csv_text
from faultgraph.words import QueryResult, Recipe
from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.network import draw_network

_MOST_ROWS, _MOST_DRAWN, _SECONDS = 5_000, 150, 20
_OWN = "Your own Cypher"
_EXAMPLE = "MATCH path = (:Aircraft)-[:HAS_RUN]->()-[:CURRENT_DIAGNOSIS]->()\nRETURN path LIMIT 25"
# Not the faults' colours, which keep their meaning everywhere.
_COLOURS = ["#0B4F6C", "#7B68A8", "#8C6D31", "#444444", "#6B8E23"]
_SYMBOLS = ["circle", "square", "diamond"]


def show() -> None:
    cookbook = workspace().cookbook()
    asking, answer = st.columns([2, 3], gap="medium")
    parameters: Mapping[str, Any] = {}
    with asking:
        name = links.choose("Query", [_OWN, *cookbook], lambda one: {"query": one})
        with st.form(f"query {name}", border=False):
            if name == _OWN:
                cypher = st.text_area("Cypher", _EXAMPLE, height=220)
            else:
                cypher, parameters = name, _fields(cookbook[name])
            submitted = st.form_submit_button("Run", type="primary")
        st.caption(f"Read-only, for at most {_SECONDS} s and {_MOST_ROWS:,} rows.")
        if name != _OWN:
            st.expander("Its Cypher").code(cookbook[name].cypher, "cypher")
    if not submitted:
        answer.caption("The answer appears here, as a table and as a graph.")
    else:
        with answer:
            _present(
                workspace().run_query(cypher, parameters, max_rows=_MOST_ROWS, seconds=_SECONDS)
            )


def _fields(recipe: Recipe) -> Mapping[str, Any]:
    text.quiet(recipe.purpose)
    latest = workspace().wiring.stored_runs()[-1:]
    suggested = links.of_run(latest[0]) if latest else {}
    if not any(parameter.name == "run" for parameter in recipe.parameters):
        suggested.pop("serial", None)
    if any(parameter.name == "rig" for parameter in recipe.parameters):
        suggested = {}
    given = {}
    for parameter, column in zip(recipe.parameters, cycle(st.columns(2))):
        default = "" if parameter.default in (None, "null") else parameter.default
        typed = column.text_input(
            parameter.name,
            suggested.get(parameter.name, default),
            placeholder="required" if parameter.default is None else "optional",
            help=parameter.meaning,
        )
        given[parameter.name] = typed or None
    return given


def _present(result: QueryResult) -> None:
    rows = len(result.table)
    text.quiet(f"Only the first {rows:,} rows are shown." if result.capped else f"Rows: {rows:,}")
    table, graph = st.tabs(["Table", "Graph"])
    with table:
        # Arrow takes no column of mixed types.
        mixed = result.table.columns[result.table.dtypes == "object"]
        st.dataframe(result.table.astype(dict.fromkeys(mixed, "str")), hide_index=True)
        st.download_button(
            "CSV",
            csv_text(result.table),
            "query.csv",
            icon=":material/download:",
            on_click="ignore",
        )
        if result.plan:
            st.code(result.plan, None)
    with graph:
        _draw(result)


def _draw(result: QueryResult) -> None:
    if result.nodes.empty:
        st.caption("Return nodes, relationships or paths to see them drawn.")
        return
    nodes = result.nodes.head(_MOST_DRAWN)
    if len(nodes) < len(result.nodes):
        st.caption(f"Showing {len(nodes)} of {len(result.nodes):,} nodes.")
    labels = nodes["label"].unique()
    nodes = nodes.assign(
        group=nodes["label"],
        colour=nodes["label"].map(dict(zip(labels, cycle(_COLOURS)))),
        symbol=nodes["label"].map(dict(zip(labels, cycle(_SYMBOLS)))),
    )
    drawn = result.edges[["source", "target"]].isin(set(nodes["id"])).all(axis=1)
    draw_network(nodes, result.edges[drawn], height=460)
