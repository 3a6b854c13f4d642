"""The cookbook and a free editor, both read-only."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import streamlit as st

from faultgraph import graph_guide
from faultgraph.exports import csv_file
from faultgraph.words import QueryResult, Recipe
from faultgraph_app import links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.network import draw_network

_MOST_ROWS, _MOST_DRAWN, _SECONDS = 5_000, 150, 20
_OWN = "Your own Cypher"
_EXAMPLE = "MATCH path = (:Aircraft)-[:HAS_RUN]->()-[:CURRENT_DIAGNOSIS]->()\nRETURN path LIMIT 25"
# Not the faults' colours, which keep their meaning everywhere.
_COLOURS = ["#0B4F6C", "#7B68A8", "#8C6D31", "#444444", "#6B8E23"]


def show() -> None:
    cookbook = workspace().cookbook()
    asking, answer = text.beside(2, 3)
    parameters: Mapping[str, Any] = {}
    with asking:
        name = links.choose("Query", [_OWN, *cookbook], lambda one: {"query": one}, keep=["cypher"])
        if name == _OWN:
            # Remembered, since the address loses it on a visit to another page.
            draft = st.session_state.get("draft", _EXAMPLE)
            cypher = links.field(st.text_area, "Cypher", "cypher", draft, drops="go", height=220)
            st.session_state["draft"] = cypher
            asked = {"cypher": cypher}
        else:
            cypher, parameters = name, _fields(cookbook[name])
            asked = {f"${name}": value or "" for name, value in parameters.items()}
        if st.button("Run", type="primary"):
            st.query_params.update(asked | {"go": "1"})
        st.caption(f"Read-only, for at most {_SECONDS} s and {_MOST_ROWS:,} rows.")
        if name != _OWN:
            st.expander("Its Cypher").code(cookbook[name].cypher, "cypher")
    with answer, problems.in_place():
        if "go" in st.query_params:
            _present(
                workspace().run_query(cypher, parameters, max_rows=_MOST_ROWS, seconds=_SECONDS)
            )
        else:
            st.caption("The answer appears here, as a table and as a graph.")
    with answer:
        _guide()


@st.fragment
def _guide() -> None:
    """A fragment, so that looking something up doesn't run the query again."""
    names = graph_guide.names()
    name = st.selectbox("What the graph holds", names, names.index("Fault"))
    text.sections(graph_guide.entry(name))


def _fields(recipe: Recipe) -> Mapping[str, Any]:
    text.quiet(recipe.purpose)
    latest = workspace().wiring.stored_runs()[-1:]
    suggested = links.of_run(latest[0]) if latest else {}
    names = {parameter.name: parameter for parameter in recipe.parameters}
    if "run" not in names and "serial" in names and names["serial"].default is not None:
        suggested.pop("serial", None)
    if "rig" in names:
        suggested = {}
    given = {}
    for parameter, column in zip(recipe.parameters, cycle(st.columns(2))):
        default = "" if parameter.default in (None, "null") else parameter.default
        typed = links.field(
            column.text_input,
            parameter.name,
            f"${parameter.name}",
            suggested.get(parameter.name, default),
            drops="go",
            placeholder="required" if parameter.default is None else "optional",
            help=parameter.meaning,
        )
        given[parameter.name] = typed or None
    return given


def _present(result: QueryResult) -> None:
    rows = len(result.table)
    text.quiet(f"Only the first {rows:,} rows are shown." if result.capped else f"Rows: {rows:,}")
    table, graph = st.tabs(["Table", "Graph"], on_change="rerun")
    with table:
        # Arrow takes no column of mixed types.
        mixed = result.table.columns[result.table.dtypes == "object"]
        st.dataframe(result.table.astype(dict.fromkeys(mixed, "str")), hide_index=True)
        st.download_button(
            "CSV",
            csv_file(result.table),
            "query.csv",
            icon=":material/download:",
            on_click="ignore",
        )
        if result.plan:
            st.code(result.plan, None)
    if graph.open:  # drawn while hidden, it would be fitted to a frame of no size
        with graph:
            _draw(result)


def _draw(result: QueryResult) -> None:
    if result.nodes.empty:
        st.caption("Return nodes, relationships or paths to see them drawn.")
        return
    nodes = result.nodes.head(_MOST_DRAWN)
    if len(nodes) < len(result.nodes):
        st.caption(f"Showing {len(nodes)} of {len(result.nodes):,} nodes.")
    colours = dict(zip(nodes["label"].unique(), cycle(_COLOURS)))
    text.legend(colours)
    rows = {node: row for row, node in enumerate(nodes["id"])}
    edges = result.edges[result.edges[["source", "target"]].isin(set(rows)).all(axis=1)]
    draw_network(
        nodes.assign(colour=nodes["label"].map(colours)),
        edges.assign(source=edges["source"].map(rows), target=edges["target"].map(rows)),
    )
