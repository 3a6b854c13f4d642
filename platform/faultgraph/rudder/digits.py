"""Writing a range with enough digits to tell its ends apart: 2387.9 to 2388.3."""

import math

import pandas as pd


def digits_for(low: float, high: float) -> int:
    """At least four, and so many that the range's width has two."""
    if not high > low:
        return 6
    size = math.floor(math.log10(max(abs(low), abs(high))))
    return min(max(size - math.floor(math.log10(high - low)) + 2, min(size + 1, 9), 4), 15)


def in_digits(table: pd.DataFrame, low: str, high: str, *others: str) -> pd.DataFrame:
    """Those columns as text, each row with the digits that its range needs."""
    names = [low, high, *others]
    rows = [
        ["" if math.isnan(it) else f"{it:.{digits_for(*row[:2])}g}" for it in row]
        for row in table[names].to_numpy(float)
    ]
    return pd.DataFrame(rows, table.index, names)
