"""A line over a band as SVG, and ranges with the digits that tell their ends apart."""

import math
from html import escape

import numpy as np
import pandas as pd

_WIDTH, _HEIGHT, _MARGIN = 420, 90, 4
_MOST_POINTS, _LONGEST_LABEL = 600, 36


def over_band(points: pd.DataFrame, left: str, right: str) -> str:
    """`points` has a `value`, its `low` and `high`, and whether it is `marked`, in their order."""
    numbers, marked = points[["value", "low", "high"]].to_numpy(float), points["marked"].to_numpy()
    known = numbers[~np.isnan(numbers)]
    least, most = (known.min(), known.max()) if len(known) else (0, 1)
    x = (np.arange(len(points)) + 0.5) * _WIDTH / len(points)
    y = _HEIGHT - _MARGIN - (numbers - least) / (most - least or 1) * (_HEIGHT - 2 * _MARGIN)
    if len(points) > _MOST_POINTS:
        # Each stretch keeps its highest and lowest reading, so that no spike is lost.
        stretch = np.arange(len(points)) * (_MOST_POINTS // 2) // len(points)
        heights = pd.Series(y[:, 0]).fillna(-1).groupby(stretch)
        kept = np.union1d(heights.idxmin(), heights.idxmax())
        x, y, marked = x[kept], y[kept], marked[kept]
    value, low, high = y.T

    line = "".join(_path(x[part], value[part]) + "h0.01" for part in _unbroken(value))
    band = "".join(
        _path(np.append(x[part], x[part][::-1]), np.append(high[part], low[part][::-1])) + "Z"
        for part in _unbroken(low)
    )
    dots = "".join(
        f'<circle cx="{x[at]:.1f}" cy="{value[at]:.1f}" r="2.2" fill="#D55E00"/>'
        for at in np.flatnonzero(marked & ~np.isnan(value))
    )
    top, bottom = (f"{edge:.{digits_for(least, most)}g}" for edge in (most, least))
    left, right = (escape(label[:_LONGEST_LABEL]) for label in (left, right))
    return f"""<svg viewBox="-52 0 {_WIDTH + 54} {_HEIGHT + 14}" role="img">
<rect width="{_WIDTH}" height="{_HEIGHT}" fill="none" stroke="#ccc"/>
<path d="{band}" fill="#009E73" fill-opacity=".18"/>
<path d="{line}" fill="none" stroke="#1a1a1a" stroke-width="1.3" stroke-linecap="round"/>{dots}
<g fill="#555"><text x="-4" y="9" text-anchor="end">{top}</text>
<text x="-4" y="{_HEIGHT - 1}" text-anchor="end">{bottom}</text>
<text y="{_HEIGHT + 12}">{left}</text>
<text x="{_WIDTH}" y="{_HEIGHT + 12}" text-anchor="end">{right}</text></g></svg>"""


def _unbroken(values: np.ndarray) -> list[slice]:
    return np.ma.clump_unmasked(np.ma.masked_invalid(values))


def _path(xs: np.ndarray, ys: np.ndarray) -> str:
    return "M" + "L".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))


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
