"""A table is declared once, as its columns and their dtypes."""

import math
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

Columns = dict[str, str]


def table(columns: Columns, data: Any = None) -> pd.DataFrame:
    """Give rows or columns the shape of a table, leaving absent columns blank."""
    given = pd.DataFrame(data).reset_index(drop=True)
    if not len(given):
        return _empty(tuple(columns.items())).copy(deep=False)
    if list(given.dtypes.items()) == list(columns.items()):
        return given
    blank = pd.Series(math.nan, given.index)
    blanks = {dtype: blank.astype(dtype) for dtype in {columns[n] for n in columns.keys() - given}}
    typed = {
        name: given[name].astype(dtype) if name in given else blanks[dtype]
        for name, dtype in columns.items()
    }
    return pd.DataFrame(typed, given.index, copy=False)


@cache
def _empty(columns: tuple[tuple[str, str], ...]) -> pd.DataFrame:
    """Most of a verdict's tables have no rows, and typing their columns takes milliseconds."""
    return pd.DataFrame({name: pd.Series(dtype=dtype) for name, dtype in columns})


def is_among(names: pd.Series | pd.Index, known: pd.Series | pd.Index) -> np.ndarray:
    """As `names.isin(known)`, which takes several microseconds for each of the `known` texts."""
    return pd.Index(names, dtype=object).isin(pd.Index(known, dtype=object))


def checked(columns: Columns, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame as it leaves a package: with just these columns, in their order and dtypes."""
    if strays := set(columns) ^ set(frame.columns):
        raise TypeError(f"These columns are missing or undeclared: {', '.join(sorted(strays))}")
    return table(columns, frame)
