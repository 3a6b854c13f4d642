"""Users' own Cypher, which changes nothing unless they say that it may."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

import neo4j
import pandas as pd
from neo4j import exceptions, graph
from pandas.api.types import infer_dtype

from faultgraph_cypher.database import Database
from faultgraph_schema.errors import QueryError, Remedy

# A READ transaction lets these through, though they fetch files or stop other people's work.
_REFUSED_OPERATORS = {"LoadCSV", "TerminateTransactions"}
_HARMLESS_PROCEDURES = re.compile(
    r"(db\.(labels|relationshipTypes|propertyKeys|info|ping|schema\.\w+|index\.\w+\.query\w+)"
    r"|db\.stats\.(retrieve|status)|dbms\.(components|info|listConfig|showCurrentUser))\("
)
_COMMENTS = r"(?:\s|//[^\n]*\n|/\*.*?\*/)*+"
_OWN_MODE = re.compile(rf"\A{_COMMENTS}(EXPLAIN|PROFILE)\b", re.IGNORECASE | re.DOTALL)
_LISTING = re.compile(rf"{_COMMENTS}SHOW\b", re.IGNORECASE | re.DOTALL)
_POSITION = re.compile(r"\(line (\d+), column (\d+) \(offset: \d+\)\)")


@dataclass(frozen=True, eq=False)
class QueryResult:
    # Nodes and relationships stand as maps of their properties, and dates as ISO text.
    table: pd.DataFrame
    # Whether the row cap cut it short.
    capped: bool
    # The nodes (`id`, `label`, `name`, `properties`) and relationships (`source`, `target`,
    # `label`) that the rows hold.
    nodes: pd.DataFrame
    edges: pd.DataFrame
    # What a writing query changed, such as {"nodes_created": 1}.
    changes: dict[str, int]
    # For EXPLAIN and PROFILE.
    plan: str | None


def run_query(
    database: Database,
    cypher: str,
    parameters: Mapping[str, Any],
    *,
    write: bool = False,
    max_rows: int | None = None,
    seconds: float | None = None,
) -> QueryResult:
    if write:
        database.require_disk_space()
    mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
    with database.session(default_access_mode=mode) as session:
        try:
            if not write:
                _refuse_side_effects(session, cypher, parameters, seconds)
            result = session.run(neo4j.Query(cypher, timeout=seconds), dict(parameters))
            columns = list(result.keys())
            records = list(islice(result, max_rows))
            capped = result.peek() is not None
            summary = result.consume()
        except (exceptions.ClientError, exceptions.TransientError) as error:
            if "TimedOut" in (error.code or ""):
                raise QueryError(f"The query was stopped after {seconds or 0:g} s.") from error
            raise QueryError(error.message) from error

    nodes: dict[str, graph.Node] = {}
    edges: dict[str, graph.Relationship] = {}
    rows = [[_plain(value, nodes, edges) for value in record] for record in records]
    plan = summary.profile or summary.plan
    return QueryResult(
        _table(rows, columns),
        capped,
        pd.DataFrame(map(_node_row, nodes.values()), columns=["id", "label", "name", "properties"]),
        pd.DataFrame(
            [
                (*(end.element_id for end in edge.nodes if end is not None), edge.type)
                for edge in edges.values()
            ],
            columns=["source", "target", "label"],
        ),
        {name: count for name, count in vars(summary.counters).items() if name[0] != "_"},
        plan["args"].get("string-representation") if plan else None,
    )


def _table(rows: list[list[Any]], columns: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=columns, dtype=object)
    # Beside a null, whole numbers would turn into floats.
    whole = [name for name in columns if infer_dtype(table[name]) == "integer"]
    return table.astype({n: "Int64" for n in whole if table[n].hasnans}).infer_objects()


def _refuse_side_effects(
    session: neo4j.Session, cypher: str, parameters: Mapping[str, Any], seconds: float | None
) -> None:
    if not re.sub(_COMMENTS, "", f"{cypher}\n", count=1, flags=re.DOTALL):
        raise QueryError("The query is empty.")
    # Theirs is blanked and ours has a line of its own, so that an error's place is easy to correct.
    bare = _OWN_MODE.sub(lambda mode: re.sub(r"\S", " ", mode[0]), cypher)
    explained = neo4j.Query(f"EXPLAIN\n{bare}", timeout=seconds)
    try:
        summary = session.run(explained, dict(parameters)).consume()
    except exceptions.CypherSyntaxError as error:
        raise QueryError(_POSITION.sub(_users_position, error.message)) from error
    steps = list(_steps(summary.plan)) if summary.plan else []
    operators = set(map(_operator, steps))
    # Neo4j gives every command to the system one type, whether it reads or writes.
    asks_system = "ProcedureCall" in operators or _LISTING.match(bare)
    reads = summary.query_type == "r" or (summary.query_type == "s" and asks_system)
    if not (reads and steps and all(map(_harmless, steps))):
        raise QueryError(
            "This query would change something or reach outside the graph, and queries are "
            "read-only.",
            Remedy("You can allow it", "write"),
        )


def _users_position(found: re.Match[str]) -> str:
    return f"(line {max(int(found[1]) - 1, 1)}, column {found[2]})"


def _operator(step: dict[str, Any]) -> str:
    return step["operatorType"].partition("@")[0]


def _steps(plan: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield plan
    for child in plan.get("children", ()):
        yield from _steps(child)


def _harmless(step: dict[str, Any]) -> bool:
    operator, details = _operator(step), step["args"].get("Details", "")
    if operator == "ProcedureCall":
        return bool(_HARMLESS_PROCEDURES.match(details))
    # On a server with APOC, these functions run Cypher that the plan doesn't show.
    return operator not in _REFUSED_OPERATORS and "apoc.cypher." not in details.lower()


def _plain(value: Any, nodes: dict[str, graph.Node], edges: dict[str, graph.Relationship]) -> Any:
    """The value as JSON would hold it. Its nodes and relationships are noted on the way."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, graph.Path):
        parts = [
            part for step in zip(value.relationships, value.nodes[1:], strict=True) for part in step
        ]
        value = [value.start_node, *parts]
    if isinstance(value, graph.Node):
        nodes[value.element_id] = value
    if isinstance(value, graph.Relationship):
        edges[value.element_id] = value
        nodes.update({end.element_id: end for end in value.nodes if end is not None})
    if isinstance(value, Mapping):
        return {name: _plain(item, nodes, edges) for name, item in value.items()}
    if isinstance(value, bytes | bytearray):
        return f"<{len(value):,} bytes>"
    if hasattr(value, "iso_format"):
        return value.iso_format()
    if isinstance(value, list | tuple):
        return [_plain(item, nodes, edges) for item in value]
    return str(value)


def _node_row(node: graph.Node) -> tuple[str, str, str, dict[str, Any]]:
    label = min(node.labels - {"Faultgraph"}, default="Node")
    name = node.get("name") or node.get("where") or label
    return node.element_id, label, str(name), _plain(node, {}, {})
