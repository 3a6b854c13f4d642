"""A run's judged readings. In the graph, a from-to reading stands at both its ends.

Each column of `JUDGED` but `node` is a property of `MEASURED`, so a new column needs no Cypher.
"""

import threading
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
import pandas as pd
from cachetools import LRUCache

from faultgraph_cypher.packing import store_packed, unpacked
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import JUDGED

_CYPHER = statements_beside(__file__)

_PROPERTIES = [name for name in JUDGED if name != "node"]
_WRITTEN = ["node", *_PROPERTIES, "end"]
# Neo4j writes the properties that CREATE names a quarter faster than those of a SET.
_CREATE = _CYPHER["create"].replace(
    "{...row}",
    "{" + ", ".join(f"{name}: row[{n}]" for n, name in enumerate(_WRITTEN) if n) + "}",
)
_ROWS_AT_ONCE = 50_000

# A run's `readings` property is new each time that they are written, so an entry can't go stale.
_recent: LRUCache[str, pd.DataFrame] = LRUCache(500_000, getsizeof=lambda rows: len(rows) + 1_000)
_in_use = threading.Lock()


def write_readings(
    tx: Transaction,
    run_key: str,
    revision_key: str,
    version: str,
    judged: pd.DataFrame,
    *,
    is_new: bool = False,
) -> None:
    """Store a run's readings, in place of its old ones unless the run `is_new`."""
    judged = table(JUDGED, judged)
    paired = judged["other"].notna()
    mirrored = judged[paired].rename(columns={"node": "other", "other": "node"}).assign(end="to")
    both = pd.concat([judged.assign(end=paired.map({True: "from"})), mirrored])
    if not is_new:
        tx.run(_CYPHER["delete"], run=run_key)
    for start in range(0, len(both), _ROWS_AT_ONCE):
        batch = both.iloc[start : start + _ROWS_AT_ONCE]
        columns = [batch[name].to_numpy(dtype=object, na_value=None) for name in _WRITTEN]
        tx.run(_CREATE, rows=np.column_stack(columns).tolist(), run=run_key, revision=revision_key)
    store_packed(tx, run_key, readings=judged)
    _keep(version, judged)


def read_judged(tx: Transaction, run_key: str, version: str | None) -> pd.DataFrame:
    """A run's readings, each once. `version` is its `readings` property."""
    return read_judged_runs(tx, {run_key: version})[run_key]


def read_judged_runs(
    tx: Transaction, versions: Mapping[str, str | None]
) -> dict[str, pd.DataFrame]:
    """The readings of several runs by their keys, in one statement, or none if all are at hand."""
    with _in_use:
        found = {
            key: _recent[version]
            for key, version in versions.items()
            if version and version in _recent
        }
    missing = [key for key in versions if key not in found]
    stored = dict(tx.value(_CYPHER["packed"], runs=missing)) if missing else {}
    for key in missing:
        found[key] = table(JUDGED, unpacked(stored[key]) if key in stored else None)
        if (version := versions[key]) and key in stored:
            _keep(version, found[key])
    return found


def read_at_nodes(tx: Transaction, run_key: str, nodes: list[str] | None = None) -> pd.DataFrame:
    """A run's readings at those nodes, or at all. A from-to reading comes at each of its ends."""
    rows = tx.table(
        _CYPHER["at_nodes"],
        ["node", *_PROPERTIES],
        run=run_key,
        nodes=nodes,
        properties=_PROPERTIES,
    )
    return table(JUDGED, rows).sort_values(list(JUDGED), ignore_index=True)


def _keep(version: str, judged: pd.DataFrame) -> None:
    with _in_use, suppress(ValueError):  # too large to keep
        _recent[version] = judged
