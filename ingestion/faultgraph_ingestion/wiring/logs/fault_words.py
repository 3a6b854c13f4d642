"""What `OPEN`, `SHORT` and `MISWIRE` say beyond a failure, and where a wire was found."""

import re

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs.keywords import LEAK, LOW, MISWIRE, SHORT, WIRED, fault_word
from faultgraph_ingestion.wiring.logs.run_ends import DesignIndex, against, names_no_pin
from faultgraph_schema.wiring.tables import (
    BLANK,
    CONTINUITY,
    FAIL,
    INSULATION,
    ISOLATION,
    NOWHERE,
    OPEN,
    VERDICT,
)

_NOWHERE = ("nowhere", "notfound", "nopin", "nothing", "noconnection", "isolated", "open", "nc")


def read_fault_words(columns: Columns) -> pd.Series:
    cells = columns["status"]
    return cells.map({cell: fault_word(cell) for cell in cells.unique()}).astype("str")


def kinds_by_word(cells: pd.DataFrame, has_no_value: pd.Series) -> pd.Series:
    """The kind of test that a row's verdict shows, or "" where it shows none."""
    words, apart, joined = cells["word"], cells["apart"], cells["joined"]
    kinds = pd.Series("", index=words.index, dtype="str")
    if not has_no_value.any() and (words == "").all():
        return kinds
    # Beside a value, it may only be under a continuity test's lower limit.
    words = words.mask((words == LOW) & has_no_value, LEAK)
    stranger = (cells["other"] != "") & ~joined
    return kinds.case_when(
        [
            (words.isin([SHORT, LEAK]) & stranger, ISOLATION),
            (words.isin([MISWIRE, WIRED]) & (apart | (stranger & (words == WIRED))), ISOLATION),
            # Between the two ends of one wire, a short is to some net that the row doesn't name.
            (words.isin([SHORT, LEAK]) & (has_no_value | ~joined), INSULATION),
            (has_no_value & (words == OPEN) & (cells["against"] == ""), CONTINUITY),
            (has_no_value & apart, ISOLATION),
        ]
    )


def with_arrivals(readings: pd.DataFrame, columns: Columns, design: DesignIndex) -> pd.DataFrame:
    """Add what follows from a wire's arriving on a wrong pin, or on none."""
    found, words = columns["found"], readings["word"]
    if "found" not in columns and not words.isin([SHORT, MISWIRE]).any():
        return readings
    readings, leaks = _overruled(readings, words, found, design)
    is_continuity = readings["kind"] == CONTINUITY
    is_nowhere = found.isin([cell for cell in found.unique() if header_key(cell) in _NOWHERE])
    astray = (words == MISWIRE) & (readings["kind"] == ISOLATION)
    readings = readings.assign(
        found=pd.Series(NOWHERE, index=found.index).where(is_nowhere & is_continuity)
    )
    # On a net of more than two pins, it is unclear which of them the wire no longer reaches.
    implied = [
        _failed(row, CONTINUITY, source, far)
        if (far := design.far_end(source))
        else _failed(row, CONTINUITY, source, "") | {"qualifier": BLANK, "status": ""}
        for row, source in readings["source"][astray].items()
        if design.is_wired(source)
    ]
    implied += [_failed(row, INSULATION, *pins) for row, *pins in leaks.itertuples()]
    for row, cell in found[~is_nowhere & ~found.str.lower().isin(MISSING)].items():
        source, *own_pins = readings.loc[row, ["source", "node", "other"]]
        for place in filter(None, map(str.strip, re.split(r"[,;&]| and ", cell))):
            pin = design.pins.find(place)
            if pin is None and not names_no_pin(place):
                raise columns.error(design.pins.explain_unknown(place), row, "found")
            if pin is None:
                implied.append(_failed(row, INSULATION, source, "") | {"against": against(place)})
            elif pin not in own_pins and design.are_apart(source, pin):
                implied.append(_failed(row, ISOLATION, source, pin))
    if not implied:
        return readings
    rows = pd.DataFrame(implied).set_index("row").rename_axis(None)
    return pd.concat([readings, rows.assign(operated=readings["operated"].reindex(rows.index))])


def _overruled(
    readings: pd.DataFrame, words: pd.Series, found: pd.Series, design: DesignIndex
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A tester may list a short or a miswire under a continuity test's limits.

    Also returns the wires that conduct, but are shorted to a net that their row doesn't name.
    """
    told = words.isin([SHORT, MISWIRE]) & (readings["kind"] == CONTINUITY)
    if not told.any():
        return readings, readings.iloc[:0][["node", "other"]]
    readings, apart = readings.copy(), readings["apart"]
    conducts = readings["ohms"].le(readings["max_ohms"].fillna(design.topology.max_resistance_ohms))
    readings.loc[told & apart, ["kind", "min_ohms", "max_ohms"]] = ISOLATION, np.nan, np.nan
    # A good value on a miswire's row is the one to the wrong pin.
    says_nothing = told & conducts.mask(apart, ~conducts) & (apart | (words == MISWIRE))
    readings.loc[says_nothing, ["qualifier", "ohms"]] = VERDICT, np.nan
    shorted = told & ~apart & (words == SHORT)
    has_no_value = readings["qualifier"].isin([BLANK, VERDICT])
    readings["fails_elsewhere"] = shorted & (conducts | has_no_value)
    return readings, readings.loc[shorted & found.str.lower().isin(MISSING), ["node", "other"]]


def _failed(row: int, kind: str, one: str, two: str) -> dict[str, object]:
    node, other = sorted([one, two]) if two else (one, "")
    ends = {"node": node, "other": other, "against": ""}
    return {"row": row, "kind": kind, "qualifier": VERDICT, "status": FAIL, "retest": "", **ends}
