"""Draw a graph with Cytoscape, and hear which node was clicked."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

_ROW, _GUTTER, _LETTER, _LONGEST = 30, 120, 7.2, 36
_MOST_NAMED_EDGES = 30
_NODES = {
    "shape": "round-rectangle",
    "height": 22,
    "font-size": 12,
    "text-valign": "center",
    "text-margin-y": 0,
    "background-opacity": 0.3,
    "border-width": 1.5,
}
_EDGES = {
    "width": 1.2,
    "line-color": "#9AA3A8",
    "font-size": 11,
    "color": "#444444",
    "text-background-color": "#FFFFFF",
}
# At right angles, through the gaps between columns, so that no edge crosses a node.
_BRANCHES = {
    "curve-style": "taxi",
    "taxi-direction": "rightward",
    "taxi-turn": 14,
    "target-text-offset": (_GUTTER - 14) / 2,
}


@dataclass(frozen=True)
class _Style:
    selector: str
    style: dict[str, Any]

    def dump(self) -> dict[str, Any]:
        return vars(self)


def _cytoscape(*arguments: Any, clickable: bool = False, **options: Any) -> None:
    # Streamlit serves a component only if it is first imported in a session.
    from st_link_analysis import Event, st_link_analysis

    events = [Event("click", "tap", "node")] if clickable else []
    st_link_analysis(*arguments, events=events, **options)


def draw_tree(boxes: pd.DataFrame, *, chosen: int, on_click: Callable[[int], None]) -> None:
    """Boxes have `name`, `colour`, `dashed`, and the row of their `parent` with a `link` to it.

    A parent comes before its children, and the first box is the root.
    """
    positions, rows = _tidy(boxes)
    branches = boxes.iloc[1:]
    edges = pd.DataFrame({"source": branches["parent"], "target": branches.index})
    styles = [
        _Style("edge", _BRANCHES),
        *(_Style(f"#e{n}", {"target-label": link}) for n, link in enumerate(branches["link"])),
        *(_Style(f"#n{n}", {"border-style": "dashed"}) for n in boxes.index[boxes["dashed"]]),
        _Style(f"#n{chosen}", {"border-width": 3, "border-color": "#111111"}),
    ]
    height = min(max(rows * _ROW + 90, 300), 900)
    key = f"tree of height {height}"
    # Two unseen corners keep a small tree from being blown up to fill the frame.
    middle = (rows - 1) * _ROW / 2
    corners = {"top": {"x": -50, "y": middle - height / 2 + 45}}
    corners["bottom"] = {"x": -50, "y": middle + height / 2 - 45}
    elements = _elements(boxes, edges)
    elements["nodes"] += [{"data": {"id": corner}, "selectable": False} for corner in corners]
    _cytoscape(
        elements,
        {"name": "preset", "positions": positions | corners, "fit": True, "padding": 40},
        [*_styles(boxes), *styles, _Style("#top, #bottom", {"opacity": 0, "events": "no"})],
        height=height,
        key=key,
        clickable=True,
        on_change=lambda: on_click(int(st.session_state[key]["data"]["target_id"][1:])),
    )


def draw_network(boxes: pd.DataFrame, edges: pd.DataFrame) -> None:
    """Boxes have `name` and `colour`; edges a `label`, and the rows of `source` and `target`."""
    named = edges["label"] if len(edges) <= _MOST_NAMED_EDGES else ()
    _cytoscape(
        _elements(boxes, edges),
        {
            "name": "dagre" if len(named) else "fcose",
            "rankDir": "LR",
            "rankSep": 160,
            "nodeSep": 14,
            "animate": False,
            "padding": 44,
        },
        [
            *_styles(boxes),
            _Style("edge", {"target-arrow-shape": "triangle"}),
            *(_Style(f"#e{n}", {"label": label}) for n, label in enumerate(named)),
        ],
        height=min(160 + 25 * len(boxes), 560),
    )


def _elements(boxes: pd.DataFrame, edges: pd.DataFrame) -> dict[str, list[dict[str, Any]]]:
    # The component would show an element's data as HTML, so users' text goes in styles alone.
    ends = enumerate(zip(edges["source"], edges["target"], strict=True))
    return {
        "nodes": [{"data": {"id": f"n{n}"}, "selectable": False} for n in boxes.index],
        "edges": [
            {"data": {"id": f"e{n}", "source": f"n{a}", "target": f"n{b}"}, "selectable": False}
            for n, (a, b) in ends
        ],
    }


def _styles(boxes: pd.DataFrame) -> list[_Style]:
    each = (
        _Style(
            f"#n{box.Index}",
            {
                "label": _shortened(box.name),
                "width": _width(box.name),
                "background-color": box.colour,
                "border-color": box.colour,
            },
        )
        for box in boxes.itertuples()
    )
    legible = _Style("*", {"min-zoomed-font-size": 4})
    return [legible, _Style("node", _NODES), _Style("edge", _EDGES), *each]


def _shortened(name: str) -> str:
    """The end stays, since that is where a pin's number is."""
    return name if len(name) <= _LONGEST else f"{name[: _LONGEST - 13]}…{name[-12:]}"


def _width(name: str) -> float:
    return 20 + _LETTER * len(_shortened(name))


def _tidy(boxes: pd.DataFrame) -> tuple[dict[str, dict[str, float]], int]:
    """Each leaf has a row, each depth a column, and a parent stands midway beside its children."""
    children = boxes.iloc[1:].groupby("parent").groups
    depth = {0: 0}
    row: dict[int, float] = {}
    leaves: list[int] = []

    def place(box: int) -> None:
        below = list(children.get(box, ()))
        for child in below:
            depth[child] = depth[box] + 1
            place(child)
        row[box] = (row[below[0]] + row[below[-1]]) / 2 if below else len(leaves)
        leaves.extend(() if below else [box])

    place(0)
    widths = boxes["name"].map(_width)
    columns = widths.groupby(depth).max() + _GUTTER
    left = columns.cumsum() - columns
    return {
        f"n{box}": {"x": float(left[depth[box]] + widths[box] / 2), "y": row[box] * _ROW}
        for box in boxes.index
    }, len(leaves)
