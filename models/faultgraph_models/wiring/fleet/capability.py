"""How well one reading keeps within its limits from airframe to airframe: an individuals chart."""

import numpy as np
import pandas as pd

from faultgraph_schema.tables import table
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.about import CAPABILITY, FEWEST_FOR_CPK, SAME_READING

# The mean range of two values from a normal distribution, in its standard deviations.
_D2 = 1.128
# These scatter by factors, so they are taken as logarithms.
BY_FACTORS = (t.INSULATION, t.ISOLATION)


def capability(readings: pd.DataFrame) -> pd.DataFrame:
    """`CAPABILITY`, from `ITEM_READINGS`.

    Each airframe's first reading counts, since a retest follows a repair. The figures are of the
    wire as it is now drawn: readings with other limits than the latest one's are left out.
    """
    rows = readings.assign(series=readings.groupby(SAME_READING, dropna=False).ngroup())
    first = rows.drop_duplicates(["series", "airframe"])
    found = first.drop_duplicates("series", keep="last").set_index("series")
    found["airframes"] = first.groupby("series").size()
    failed = rows[rows["result"] == t.FAIL].groupby("series")["airframe"].nunique()
    found["failed"] = failed.reindex(found.index, fill_value=0)

    drawn = ["min", "max", "expected"]
    latest = found.loc[first["series"], drawn].to_numpy()
    as_now = np.isclose(first[drawn].to_numpy(), latest, equal_nan=True).all(axis=1)
    counted = first[as_now & (first["qualifier"] == t.EXACT)]
    values = _scaled(counted, "value").dropna().groupby(counted["series"])
    found["values"] = values.size().reindex(found.index, fill_value=0)
    mean = values.mean().reindex(found.index)
    sigma = values.diff().abs().groupby(counted["series"]).mean().reindex(found.index) / _D2
    # Values that are all the same show the meter's last digit, and no scatter.
    sigma = sigma.where((found["values"] >= FEWEST_FOR_CPK) & (sigma > 0))

    room = np.fmin(_scaled(found, "max") - mean, mean - _scaled(found, "min"))
    found["cpk"] = room / (3 * sigma)
    by_factors = found["kind"].isin(BY_FACTORS)
    for name, level in {"mean": mean, "low": mean - 3 * sigma, "high": mean + 3 * sigma}.items():
        found[name] = level.mask(by_factors, np.exp(level.where(by_factors)))
    worst_first = found.sort_values(
        ["failed", "cpk", "kind", "node"], ascending=[False, *[True] * 3]
    )
    return table(CAPABILITY, worst_first)


def _scaled(rows: pd.DataFrame, column: str) -> pd.Series:
    values, by_factors = (
        rows[column].where(np.isfinite(rows[column])),
        rows["kind"].isin(BY_FACTORS),
    )
    return values.mask(by_factors, np.log(values.where(by_factors & (values > 0))))
