"""The manual's tables of the graph. `python -m tests.graph_reference` writes them anew."""

import re
from pathlib import Path

from faultgraph_schema.graph import RUDDER, SHARED, WIRING, declaration

DOCS = Path(__file__).parent.parent / "docs"
PAGES = {DOCS / "graph.md": (WIRING, SHARED), DOCS / "rudder-graph.md": (RUDDER,)}
_TABLES = re.compile(r"(?<=<!-- from the declaration -->\n).*(?=<!-- end -->)", re.DOTALL)


def with_reference(page):
    """The page's text, with the tables as they are now declared."""
    declared = [one for area in PAGES[page] for one in declaration() if one.area == area]
    tables = [
        _table("Node", [one for one in declared if not (one.joins or one.own)]),
        _table("Relationship", [one for one in declared if one.joins and not one.own]),
    ]
    if own := [one for one in declared if one.own]:
        rows = [f"| `{one.name}` | {one.meaning} | {_names(one.properties)} |\n" for one in own]
        tables.append("| Bookkeeping | Is | Properties |\n|---|---|---|\n" + "".join(rows))
    text, found = _TABLES.subn(lambda _: "\n" + "\n".join(tables) + "\n", page.read_text("utf-8"))
    assert found == 1
    return text


def _table(heading, declared):
    return f"| {heading} | Is | Properties |\n|---|---|---|\n" + "".join(map(_row, declared))


def _row(one):
    lines = [f"`{it.name}` ({it.type}): {it.meaning}" for it in one.properties if not it.own]
    if own := [it for it in one.properties if it.own]:
        lines.append(f"Bookkeeping: {_names(own)}")
    ends = [f"`{start}` → {', '.join(f'`{end}`' for end in to)}" for start, to in one.joins.items()]
    return f"| `{one.name}` | {'<br>'.join([one.meaning, *ends])} | {'<br>'.join(lines)} |\n"


def _names(properties):
    return ", ".join(f"`{it.name}`" for it in properties)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(with_reference(path), encoding="utf-8")
