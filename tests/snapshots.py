"""All that a store holds, in a form that can be compared. Workers' claims hold no data."""


def snapshot(workspace):
    def rows(statement):
        found = workspace.database.read(lambda tx: tx.run(statement))
        return sorted(repr([*row["what"], sorted(row["properties"].items())]) for row in found)

    return (
        rows(
            "MATCH (n:!Claim) UNWIND labels(n) AS label WITH n, label ORDER BY label "
            "WITH n, collect(label) AS what RETURN what, properties(n) AS properties"
        ),
        rows("MATCH (a)-[r]->(b) RETURN [a.key, type(r), b.key] AS what, r {.*} AS properties"),
    )
