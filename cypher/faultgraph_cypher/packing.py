"""Tables as single values. A packed table is read fifty times faster than its nodes are.

Only what never changes is packed, and always beside the graph that users query.
"""

import io

import pandas as pd

from faultgraph_cypher.transaction import Transaction

_STORE = """
MATCH (owner:Faultgraph {key: $owner})
MERGE (owner)-[:HAS_PACKED]->(packed:Faultgraph:Packed)
ON CREATE SET packed.key = 'packed/' + randomUUID()
SET packed += $tables
"""


def packed(rows: pd.DataFrame) -> bytes:
    content = io.BytesIO()
    rows.to_feather(content, compression="zstd")
    return content.getvalue()


def unpacked(content: bytes) -> pd.DataFrame:
    return pd.read_feather(io.BytesIO(content))


def store_packed(tx: Transaction, owner: str, **tables: pd.DataFrame) -> None:
    """Keep these tables, by name, beside the revision or the run with that key."""
    tx.run(_STORE, owner=owner, tables={name: packed(rows) for name, rows in tables.items()})
