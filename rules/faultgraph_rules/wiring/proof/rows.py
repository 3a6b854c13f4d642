"""Judged readings as plain values: a NumPy array of records, with None for a blank text."""

from collections import namedtuple
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import JUDGED

Rows = np.ndarray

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
