"""Judged readings as plain values: a NumPy array of records, with None for a blank text."""

from collections import defaultdict, namedtuple
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_schema.tables import table
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import EXACT, JUDGED

Rows = np.ndarray

# Further over its limit than this, and than the limit itself, a wire is open.
_OPEN_OHMS = 1e3

_FIELDS = np.dtype([(name, object if kind == "str" else float) for name, kind in JUDGED.items()])
_Row = namedtuple("_Row", JUDGED)  # type: ignore[misc]


def as_rows(readings: pd.DataFrame) -> Rows:
    rows = np.empty(len(readings), _FIELDS)
    for name, column in table(JUDGED, readings).items():
        rows[name] = column.to_numpy(object, na_value=None) if JUDGED[name] == "str" else column
    return rows


def each(rows: Rows) -> list[Any]:
    """One by one, with the columns as attributes."""
    return list(map(_Row._make, rows.tolist()))


def of_kind(rows: Rows, *kinds: str) -> np.ndarray:
    return np.logical_or.reduce([rows["kind"] == kind for kind in kinds])


def reading_of(node: str, other: Any, kind: str) -> Reading:
    """The same whichever end a tester measures from."""
    other = other if isinstance(other, str) else ""
    return Reading(other, node, kind) if other and other < node else Reading(node, other, kind)


def by_reading(readings: Rows) -> dict[Reading, list[Any]]:
    """Their rows. A pin may be read twice for one kind of test, as against ground and all."""
    rows = defaultdict(list)
    for row in each(readings):
        rows[reading_of(row.node, row.other, row.kind)].append(row)
    return dict(rows)


def nodes_of(readings: Iterable[Reading]) -> set[str]:
    """Every pin at which one of these readings ends."""
    return {node for reading in readings for node in reading.ends}


def is_open(row: Any) -> bool:
    """Whether a failed reading of continuity found no path, or doesn't say what it found."""
    return row.qualifier != EXACT or row.ohms > row.max_ohms + max(_OPEN_OHMS, row.max_ohms)
