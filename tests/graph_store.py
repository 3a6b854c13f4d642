"""A store against the declared graph, in both directions."""

import json
import re

from faultgraph_schema.graph import COMMON_LABEL, declaration, labels

TYPES = {
    "STRING": {"text", "json"},
    "INTEGER": {"integer", "number"},
    "FLOAT": {"number"},
    "BOOLEAN": {"boolean"},
    "DATE": {"date"},
    "LOCAL TIME": {"time"},
    "ZONED TIME": {"time"},
    "ZONED DATETIME": {"datetime"},
}
_PROPERTIES = {(one.name, it.name): it for one in declaration() for it in one.properties}
_BYTES = [list(name) for name, it in _PROPERTIES.items() if it.type == "bytes"]
_LABEL = "head([label IN labels({}) WHERE label IN $labels])"
_OF_EACH = """
UNWIND keys(it) + 'key' AS name
WITH owner, name, it[name] AS value
// valueType is slow, and most values are these. Of bytes, it would look at each.
WITH *, CASE WHEN value IS :: FLOAT NOT NULL THEN 'FLOAT NOT NULL'
             WHEN value IS :: INTEGER NOT NULL THEN 'INTEGER NOT NULL'
             WHEN value IS :: STRING NOT NULL THEN 'STRING NOT NULL'
             WHEN [owner, name] IN $bytes THEN valueType(value[0])
             ELSE valueType(value) END AS type
RETURN owner, name, type, head(collect(value)) AS value
"""


class StoredGraph:
    def __init__(self, workspace):
        def rows(statement):
            own = list(labels() - {COMMON_LABEL})
            return workspace.database.read(lambda tx: tx.run(statement, labels=own, bytes=_BYTES))

        # With one value of each type. Every label and relationship has a row for `key`.
        self.properties = [
            *rows(f"MATCH (it) WITH it, {_LABEL.format('it')} AS owner {_OF_EACH}"),
            *rows(f"MATCH ()-[it]->() WITH it, type(it) AS owner {_OF_EACH}"),
        ]
        start, end = _LABEL.format("a"), _LABEL.format("b")
        joins = rows(f"MATCH (a)-[it]->(b) RETURN DISTINCT [{start}, type(it), {end}] AS join")
        self.joins = {tuple(row["join"]) for row in joins}

    def undeclared(self):
        """Labels, relationships, their ends and properties, and values of another type."""
        names = {one.name for one in declaration()}
        with_columns = {one.name for one in declaration() if one.has_columns}
        joins = {(a, d.name, b) for d in declaration() for a, to in d.joins.items() for b in to}
        found = {f"{a} {name} {b}" for a, name, b in self.joins - joins}
        for row in self.properties:
            declared = _PROPERTIES.get((row["owner"], row["name"]))
            if declared is None:
                is_free = row["name"] == "key" or row["owner"] in with_columns
                if row["owner"] not in names or not is_free:
                    found.add(f"{row['owner']}.{row['name']}")
            elif not _is_of_type(row, declared.type):
                found.add(f"{row['owner']}.{row['name']} as {row['type']}")
        return found

    def lacking(self, *areas):
        """What those areas declare and the store doesn't have: a whole entry, or a property."""
        stored = {(row["owner"], row["name"]) for row in self.properties}
        found = set()
        for one in (one for one in declaration() if one.area in areas):
            if (one.name, "key") not in stored:
                found.add(one.name)
            else:
                absent = (it for it in one.properties if (one.name, it.name) not in stored)
                found |= {f"{one.name}.{it.name}" for it in absent}
        return found


def _is_of_type(row, declared):
    if declared == "bytes":
        return isinstance(row["value"], bytes)
    if declared == "json":
        json.loads(row["value"])
    is_list, name = re.fullmatch(r"(LIST<)?(.*?)(?: NOT NULL)?>? NOT NULL", row["type"]).groups()
    fits = name == "NOTHING" or declared.removeprefix("list of ") in TYPES.get(name, ())
    return fits and bool(is_list) == declared.startswith("list of ")


def check_facts_of_bench(workspace):
    """What a migration gives the bench aircraft, whose serial 0017 had a broken wire repaired."""
    asked = {"aircraft": "bench"}
    broken = workspace.query("faults-by-wire", asked | {"wire": "WP22-4"})
    assert "New crimp" in broken["repairs"].item()
    assert len(workspace.query("connector-use", asked)) == 12
    times = workspace.query("MATCH (f:Fault {repair: 'New crimp'}) RETURN f.opened, f.repaired")
    assert len(times) and times.notna().all(axis=None)
