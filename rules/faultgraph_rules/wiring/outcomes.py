"""The outcome of each reading. No reader and no model has a say in this.

Three things speak about a row: its value against its limits, the tester, and the design. The worst
word wins, and a row passes only if its value, or the tester where there is none, says so.
"""

import datetime

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.limits import impossibly_low, with_limits, without_leads
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    CONTINUITY,
    DIODE,
    FAIL,
    GROUND,
    IN_OHMS,
    ISOLATION,
    NOWHERE,
    OPEN,
    PASS,
    UNDECIDED,
    UNLISTED,
    VERDICT,
    Topology,
)

# From here up, a continuity test has found no wire.
_OPEN_OHMS = 1e6


def judge_cells(
    cells: pd.DataFrame, topology: Topology, *, leads_compensated: bool
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A log's MEASURED_CELLS with the tester's word on each settled, and the same rows judged.

    A row's failure, at its first try or its second, is of the readings that explain it. Where none
    does, it is of them all.
    """
    cells = cells.assign(status=_testers_word(cells), retest=_second_tries(cells, topology))
    judged = judge(cells if leads_compensated else without_leads(cells, topology), topology)
    was_failed = cells["row_failed"] | (cells["retest"] == FAIL)
    if not was_failed.any():
        return cells, judged

    # The tester judged its values with the leads in them.
    fails = (judged["result"] == FAIL) | _against_limits(judged.assign(ohms=cells["ohms"]))[1]
    explained = fails.groupby([cells["file"], cells["row"]]).transform("any")
    blamed = (cells["row_failed"] & fails) | (was_failed & ~explained)
    cells = cells.assign(status=cells["status"].mask(blamed, FAIL))
    # Continuity between two nets was judged as their isolation, which the tester didn't fail.
    blamed &= judged["kind"] == cells["kind"]
    failed = {name: judged[name].mask(blamed, FAIL) for name in ("status", "result")}
    return cells, judged.assign(**failed)


def _testers_word(cells: pd.DataFrame) -> pd.Series:
    status = cells["status"].mask(cells["fails_elsewhere"])
    status = status.mask(cells["unreadable"] & (status != FAIL), UNDECIDED)
    return status.mask(cells["found"] == NOWHERE, FAIL)


def _second_tries(cells: pd.DataFrame, topology: Topology) -> pd.Series:
    """The verdict of each second try, whether the log gives that or the value that was read."""
    tried = cells[cells["retest_qualifier"].notna()]
    if tried.empty:
        return cells["retest"]
    again = tried.assign(ohms=tried["retest_ohms"], qualifier=tried["retest_qualifier"], status="")
    results = judge(again, topology)["result"]
    return cells["retest"].fillna(results[results != UNDECIDED])


def judge(readings: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """Fill in each reading's limits, and add its `result`, which is an `Outcome`."""
    limited = with_limits(readings, topology)
    apart = are_apart(limited, topology)
    if (stray := apart & (limited["kind"] == CONTINUITY) & limited["other"].notna()).any():
        limited = with_limits(_as_isolation(readings, stray, topology), topology)

    inside, outside = _against_limits(limited)
    is_bare = limited["qualifier"].isin([VERDICT, UNLISTED])
    has_limits = limited[["min_value", "max_value"]].notna().any(axis="columns")
    on_testers_word = is_bare | ~(limited["kind"].isin(IN_OHMS) | has_limits)
    good = inside.mask(on_testers_word, limited["status"] == PASS)

    # Where the design has no way for current, a diode that conducts is a short. Continuity to the
    # structure is a short too, or a ground that the design doesn't declare.
    conducts = apart & limited["other"].notna() & (limited["kind"] == DIODE)
    conducts &= np.isfinite(limited["max_value"])
    grounded = apart & (limited["kind"] == CONTINUITY) & (limited["against"] == GROUND)
    doubted = grounded | impossibly_low(limited) | (is_bare & _was_held_to_less(readings, limited))
    doubted &= good
    status = limited["status"].mask(doubted & (limited["status"] != FAIL), UNDECIDED)
    failed = outside | (conducts & good) | (status == FAIL)
    result = pd.Series(UNDECIDED, readings.index, "str").mask(good & (status != UNDECIDED), PASS)
    return limited.assign(status=status, result=result.mask(failed, FAIL))


def of_absent_options(readings: pd.DataFrame, topology: Topology) -> pd.Series:
    """The rows that look for a wire which only other serials have, and rightly find none."""
    if topology.all_options is None:
        return pd.Series(False, index=readings.index)
    qualifier = readings["qualifier"]
    finds_none = qualifier.isin([OPEN, BLANK, UNLISTED])
    finds_none |= (qualifier == VERDICT) & (readings["status"] == FAIL)
    finds_none |= (qualifier != BELOW) & (readings["ohms"] >= _OPEN_OHMS)
    has_wire = []
    for design in (topology, topology.all_options):
        netlist = netlist_of(design)
        pin = netlist.places(readings["node"])
        is_lone = readings["other"].isna() & (readings["against"] != GROUND)
        joined = with_limits(readings, design)["joined"]
        has_wire.append(joined.mask(is_lone, netlist.wired[pin]))
    return (readings["kind"] == CONTINUITY) & finds_none & ~has_wire[0] & has_wire[1]


def is_out_of_calibration(due: datetime.date | None, tested: datetime.date) -> bool:
    return due is not None and tested > due


def as_no_evidence(judged: pd.DataFrame) -> pd.DataFrame:
    """What a tester that can't be trusted has passed isn't shown good. What it failed stands."""
    passed = judged["result"] == PASS
    return judged.assign(
        **{name: judged[name].mask(passed, UNDECIDED) for name in ("status", "result")}
    )


def worst(words: pd.Series, others: pd.Series) -> pd.Series:
    """The worse of each two outcomes. A blank says nothing."""
    is_worse = (others == FAIL) | ((others == UNDECIDED) & (words != FAIL))
    is_worse |= (others == PASS) & (words != FAIL) & (words != UNDECIDED)
    return words.mask(is_worse, others) if is_worse.any() else words


def are_apart(limited: pd.DataFrame, topology: Topology) -> pd.Series:
    """Whether the design has no way for current between the ends of a row that asks for it.

    Of two pins that both lack a wire or a part, it says nothing.
    """
    apart = ~limited["joined"] & limited["kind"].isin([CONTINUITY, DIODE])
    if not apart.any():
        return apart
    part_pins = topology.parts["node"], topology.parts["other"]
    wired = pd.Index(pd.concat([topology.wires["node"], *part_pins]).dropna().unique())
    near, far = (wired.get_indexer(limited[end]) >= 0 for end in ("node", "other"))
    return apart & (near | far)


def _was_held_to_less(readings: pd.DataFrame, limited: pd.DataFrame) -> pd.Series:
    """A tester's pass by a looser limit than ours, with no value, doesn't show that ours is met."""
    own = readings.reindex(columns=["min_ohms", "min_value", "max_ohms", "max_value"])
    lower, upper = own.columns[:2], own.columns[2:]
    return (own[lower] < limited[lower]).any(axis=1) | (own[upper] > limited[upper]).any(axis=1)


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
