"""A line over a band, as SVG's coordinates, and ranges with the digits that tell their ends."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

WIDTH, HEIGHT = 420, 90
_MOST_POINTS = 600


@dataclass(frozen=True)
class Chart:
    title: str
    # SVG paths.
    line: str
    band: str
    # The points that lie outside the band, or can't be judged by it.
    marks: list[tuple[float, float]]
    # What the axes' ends stand for.
    top: str
    bottom: str
    left: str
    right: str


def chart(title: str, points: pd.DataFrame, left: str, right: str) -> Chart:
    """`points` has a `value`, its `low` and `high`, and whether it is `marked`, in their order."""
    points = points.reset_index(drop=True)
    numbers = points[["value", "low", "high"]].stack().dropna()
    least, most = (numbers.min(), numbers.max()) if len(numbers) else (0, 1)
    x = (points.index.to_series() + 0.5) * WIDTH / len(points)
    y = HEIGHT - 4 - (points[["value", "low", "high"]] - least) / (most - least or 1) * (HEIGHT - 8)
    drawn = y.assign(x=x, marked=points["marked"]).round(1)
    if len(drawn) > _MOST_POINTS:
        # Each stretch keeps its highest and lowest reading, so that no spike is lost.
        stretch = drawn.index * (_MOST_POINTS // 2) // len(drawn)
        ranks = drawn["value"].fillna(-1).groupby(stretch)
        drawn = drawn.loc[np.union1d(ranks.idxmin(), ranks.idxmax())]

    def path(xs: pd.Series, ys: pd.Series) -> str:
        return "M" + "L".join(f"{a},{b}" for a, b in zip(xs, ys, strict=True))

    def unbroken(column: str) -> list[pd.DataFrame]:
        is_blank = drawn[column].isna()
        return [part for _, part in drawn[~is_blank].groupby(is_blank.cumsum())]

    line = "".join(path(it["x"], it["value"]) + "h0.01" for it in unbroken("value"))
    band = "".join(
        path(pd.concat([it["x"], it["x"][::-1]]), pd.concat([it["high"], it["low"][::-1]])) + "Z"
        for it in unbroken("low")
    )
    marked = drawn[drawn["marked"]].dropna(subset="value")
    marks = list(zip(marked["x"], marked["value"], strict=True))
    top, bottom = (f"{it:.{digits_for(least, most)}g}" for it in (most, least))
    return Chart(title, line, band, marks, top, bottom, left, right)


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
