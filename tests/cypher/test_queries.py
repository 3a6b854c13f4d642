import json

import pytest

from faultgraph_schema.errors import QueryError
from tests.snapshots import snapshot


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Note)",
        "MATCH (n) DETACH DELETE n",
        "PROFILE CREATE (:Note)",
        "CALL { CREATE (:Note) } RETURN 1",
        "CREATE INDEX FOR (n:Note) ON (n.text)",
        "CREATE USER visitor SET PASSWORD 'long-enough'",
        "LOAD CSV FROM 'file:///notes.csv' AS row RETURN row",
        "TERMINATE TRANSACTIONS 'neo4j-transaction-0'",
        "CALL dbms.killConnection('bolt-none')",
        "CALL db.createLabel('Note')",
        "/* SHOW */ DROP USER visitor IF EXISTS",
    ],
)
def test_a_query_is_read_only(workspace, cypher):
    before = snapshot(workspace)
    with pytest.raises(QueryError, match="read-only"):
        workspace.query(cypher)
    assert snapshot(workspace) == before


@pytest.mark.parametrize(
    "cypher",
    [
        "SHOW DATABASES",
        "// who\nshow current user",
        "CALL dbms.components()",
        "/**/ PROFILE RETURN 1",
    ],
)
def test_harmless_reads_are_allowed(workspace, cypher):
    assert len(workspace.query(cypher))


def test_an_error_points_into_the_users_own_query(workspace):
    with pytest.raises(QueryError, match=r"\(line 1, column 8\)\s+\"RETURN x\"") as error:
        workspace.query("RETURN x")
    assert "EXPLAIN" not in str(error.value)
    with pytest.raises(QueryError, match="empty"):
        workspace.query(" // later")


def test_json_is_strict(workspace, cli):
    printed = cli("query", "RETURN 1 / 0.0 AS open, [0.0 / 0.0, -1 / 0.0] AS odd", "--format=json")
    rows = json.loads(printed.out, parse_constant=pytest.fail)
    assert rows == [{"open": "Infinity", "odd": [None, "-Infinity"]}]


def test_write_allows_it(workspace, cli):
    assert "nodes created: 1" in cli("query", "CREATE (:Note {text: 'CREATE'})", "--write").err
    assert workspace.query("MATCH (n:Note {text: 'CREATE'}) RETURN count(n) AS n")["n"].item() == 1
    assert "Note" in workspace.query("CALL db.labels()")["label"].tolist()


def test_rows_are_capped_and_time_is_limited(workspace):
    result = workspace.run_query("UNWIND range(1, 100000) AS n RETURN n", max_rows=3)
    assert result.capped and result.table["n"].tolist() == [1, 2, 3]
    endless = "UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b RETURN sum(a % b)"
    with pytest.raises(QueryError, match=r"stopped after 0\.2 s"):
        workspace.run_query(endless, seconds=0.2)


def test_parameters_and_formats(workspace, cli):
    cypher = (
        "UNWIND [$n, null] AS n RETURN n, $serial AS serial, $text AS text, "
        "date('2026-03-02') AS day"
    )
    given = ["query", cypher, "--param", "n=17", "--param", "serial=0017", "--param", "text==1+1"]
    rows = json.loads(cli(*given, "--format", "json").out)
    assert rows[0] == {"n": 17, "serial": "0017", "text": "=1+1", "day": "2026-03-02"}
    assert rows[1]["n"] is None
    assert cli(*given, "--format", "csv").out.splitlines()[1] == "17,0017,'=1+1,2026-03-02"
    assert cli(*given).out.splitlines()[1].split() == ["17", "0017", "=1+1", "2026-03-02"]


def test_a_path_comes_as_a_graph_too(workspace, wiring):
    result = workspace.run_query("MATCH p = (:TestNode {name: 'P01-1'})-[:ON_PLUG]->() RETURN p")
    assert result.nodes[["label", "name"]].to_numpy().tolist() == [
        ["TestNode", "P01-1"],
        ["Plug", "P01"],
    ]
    assert result.edges["label"].tolist() == ["ON_PLUG"]


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["MATCH (n RETURN n"], "Invalid input"),
        (["RETURN $x"], "x"),
        (["worklist"], "Did you mean work-list?"),
        (["work-list"], "--param aircraft="),
        (["learned-meta-paths", "--param", "top=many"], "whole number"),
        (["learned-meta-paths", "--param", "colour=red"], "It takes: model, top"),
    ],
)
def test_a_mistake_exits_2_with_one_message(workspace, cli, arguments, advice):
    assert advice in cli("query", *arguments, code=2).err


def test_py2neo_is_connected_to_the_workspace(workspace, wiring):
    plug = workspace.py2neo().nodes.match("Plug", name="P10").first()
    assert plug["x_metres"] == 16.1
