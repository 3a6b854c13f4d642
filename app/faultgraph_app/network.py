"""Draw a small graph, and hear which node was clicked."""

import networkx
import pandas as pd
import plotly.graph_objects as go

from faultgraph_app import charts

# Beyond these, the words would cover each other; they remain on hover.
_MOST_NAMED_NODES, _MOST_NAMED_EDGES = 90, 70


def draw_network(
    nodes: pd.DataFrame, edges: pd.DataFrame, *, height: int, key: str | None = None
) -> int | None:
    """Nodes have `id`, `name`, `group`, `colour` and `symbol`; edges `source`, `target`, `label`.

    With a `key`, nodes can be clicked, and the clicked one's row number is returned.
    """
    graph = networkx.Graph()
    graph.add_nodes_from(nodes["id"])
    graph.add_edges_from(zip(edges["source"], edges["target"], strict=True))
    connected = len(graph) > 2 and networkx.is_connected(graph)
    at = networkx.kamada_kawai_layout(graph) if connected else networkx.spring_layout(graph, seed=0)

    figure = go.Figure()
    ends = [(at[edge.source], at[edge.target]) for edge in edges.itertuples()]
    figure.add_scatter(
        x=[x for a, b in ends for x in (a[0], b[0], None)],
        y=[y for a, b in ends for y in (a[1], b[1], None)],
        mode="lines",
        line={"color": charts.MUTED, "width": 1},
        hoverinfo="skip",
        showlegend=False,
    )
    if len(edges) <= _MOST_NAMED_EDGES:
        figure.add_scatter(
            x=[0.4 * a[0] + 0.6 * b[0] for a, b in ends],
            y=[0.4 * a[1] + 0.6 * b[1] for a, b in ends],
            text=list(map(charts.label, edges["label"])),
            mode="text",
            textfont={"size": 10, "color": "#555"},
            hoverinfo="skip",
            showlegend=False,
        )
    for group, members in nodes.reset_index(drop=True).groupby("group", sort=False):
        figure.add_scatter(
            x=[at[node][0] for node in members["id"]],
            y=[at[node][1] for node in members["id"]],
            name=charts.label(group),
            text=list(map(charts.label, members["name"])),
            customdata=[[row] for row in members.index.tolist()],
            mode="markers+text" if len(nodes) <= _MOST_NAMED_NODES else "markers",
            textposition="top center",
            textfont={"size": 11, "color": "#222"},
            marker={
                "size": 16,
                "color": members["colour"].iloc[0],
                "symbol": members["symbol"].iloc[0],
            },
            unselected={"marker": {"opacity": 0.7}, "textfont": {"color": "#222"}},
            hoverinfo="text+name",
            cliponaxis=False,
            showlegend=True,
        )
    figure.update_xaxes(visible=False).update_yaxes(visible=False).update_layout(dragmode="pan")
    if key is None:
        charts.draw(figure, height)
        return None
    event = charts.draw(figure, height, key=key, on_select="rerun", selection_mode="points")
    points = [point for point in event.selection.points if "customdata" in point]
    return int(points[0]["customdata"][0]) if points else None
