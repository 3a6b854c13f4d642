"""A table is declared once, as its columns and their dtypes."""

from typing import Any

import pandas as pd

Columns = dict[str, str]


def table(columns: Columns, data: Any = None) -> pd.DataFrame:
    """Give rows or columns the shape of a table, leaving absent columns blank."""
    given = pd.DataFrame(data).reset_index(drop=True).reindex(columns=list(columns))
    return given if given.dtypes.tolist() == list(columns.values()) else given.astype(columns)


def checked(columns: Columns, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame as it leaves a package: with just these columns, in their order and dtypes."""
    if strays := set(columns) ^ set(frame.columns):
        raise TypeError(f"These columns are missing or undeclared: {', '.join(sorted(strays))}")
    return table(columns, frame)
