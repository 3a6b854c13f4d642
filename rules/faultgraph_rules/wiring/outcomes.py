"""The outcome of each reading. No reader and no model has a say in this.

Three things speak about a row: its value against its limits, the tester, and the design. The worst
word wins, and a row passes only if its value, or the tester where there is none, says so.
"""

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.design.nets import NO_NET, nets
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    CONTINUITY,
    FAIL,
    IN_OHMS,
    ISOLATION,
    OPEN,
    PASS,
    UNDECIDED,
    UNLISTED,
    VERDICT,
    Outcome,
    Topology,
)


def judge(readings: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """Fill in each reading's limits, and add its `result`, which is an `Outcome`."""
    limited = with_limits(readings, topology)
    if (stray := are_apart(limited[limited["kind"] == CONTINUITY], topology)).any():
        stray = stray.reindex(readings.index, fill_value=False)
        limited = with_limits(_as_isolation(readings, stray, topology), topology)

    inside, outside = _against_limits(limited)
    is_bare = limited["qualifier"].isin([VERDICT, UNLISTED])
    # A pass by a looser limit than ours, with no value, doesn't show that ours is met.
    looser = pd.Series(False, index=readings.index)
    for unit in ("ohms", "value"):
        looser |= readings[f"max_{unit}"] > limited[f"max_{unit}"]
        looser |= readings[f"min_{unit}"] < limited[f"min_{unit}"]
    status = limited["status"].mask(is_bare & looser & (limited["status"] == PASS), UNDECIDED)
    has_limits = limited[["min_value", "max_value"]].notna().any(axis="columns")
    on_testers_word = is_bare | ~(limited["kind"].isin(IN_OHMS) | has_limits)
    good = inside.mask(on_testers_word, status == PASS)
    by_value = pd.Series(np.select([outside, good], [FAIL, PASS], UNDECIDED), readings.index, "str")
    return limited.assign(status=status, result=worst(by_value, status))


def worst(words: pd.Series, others: pd.Series) -> pd.Series:
    """The worse of each two outcomes. A blank says nothing."""
    rank = {outcome: position for position, outcome in enumerate(Outcome)}
    return words.mask(others.map(rank).fillna(-1) > words.map(rank).fillna(-1), others)


def are_apart(limited: pd.DataFrame, topology: Topology) -> pd.Series:
    """Whether the design has a row's two pins on two nets, with no way for current between them.

    Of two pins that both lack a wire, it says nothing.
    """
    if limited["other"].isna().all() or topology.wires.empty:
        return pd.Series(False, index=limited.index)
    net = nets(topology)
    near, far = limited["node"].map(net), limited["other"].map(net)
    apart = near.notna() & far.notna() & (near != far) & ((near != NO_NET) | (far != NO_NET))
    return apart & ~limited["joined"] if "joined" in limited else apart


def _as_isolation(readings: pd.DataFrame, stray: pd.Series, topology: Topology) -> pd.DataFrame:
    """Continuity between two nets is a short.

    Where the tester found none, its program is of another design, and the row proves nothing.
    """
    qualifier = readings["qualifier"]
    conducts = readings["ohms"].lt(topology.min_insulation_ohms) & (qualifier != ABOVE)
    conducts |= (qualifier == VERDICT) & (readings["status"] == PASS)
    return readings.assign(
        kind=readings["kind"].mask(stray, ISOLATION),
        status=readings["status"].mask(stray, UNDECIDED).mask(stray & conducts, FAIL),
        qualifier=qualifier.mask(stray & ~conducts, BLANK),
        ohms=readings["ohms"].mask(stray & ~conducts),
        **{name: readings[name].mask(stray) for name in ("min_ohms", "max_ohms", "found")},
    )


def _against_limits(readings: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Whether the value is surely inside its limits, and whether it is surely outside."""
    in_ohms, qualifier = readings["kind"].isin(IN_OHMS), readings["qualifier"]
    value = readings["ohms"].where(in_ohms, readings["value"])
    least = readings["min_ohms"].where(in_ohms, readings["min_value"]).fillna(-np.inf)
    most = readings["max_ohms"].where(in_ohms, readings["max_value"]).fillna(np.inf)
    above, below, is_open = (qualifier == mark for mark in (ABOVE, BELOW, OPEN))
    # The range in which the true value lies. A meter can read a little under zero.
    lowest = value.mask(below, -np.inf).mask(is_open, np.inf)
    highest = value.mask(above | is_open, np.inf)
    least = least.mask(below & (least <= 0), -np.inf)

    outside = (lowest > most) | (highest < least)
    outside |= (above & (lowest == most)) | (below & (highest == least))
    return (lowest >= least) & (highest <= most), outside
