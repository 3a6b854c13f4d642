"""Cells in ohms: each one's value, limits and kind, of continuity, insulation or isolation."""

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.resistances import OhmColumn, read_node_limit, read_values
from faultgraph_ingestion.wiring.cells.values import (
    AMBIGUOUS,
    DASHES,
    MEGA,
    SHORTED,
    UNREADABLE,
    ohms_per,
    parse_values,
)
from faultgraph_ingestion.wiring.logs.fault_words import kinds_by_word
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    CONTINUITY,
    EXACT,
    FAIL,
    INSULATION,
    ISOLATION,
    OPEN,
    PASS,
    UNDECIDED,
    VERDICT,
)

_STRICTER = {"min_ohms": np.fmax, "max_ohms": np.fmin}

# `min_ohms` or `max_ohms`, the column that gives it, and that column's parsed values.
Limits = list[tuple[str, str, pd.DataFrame]]

# No wire is expected to have this much, and no two nets less.
LOWEST_ISOLATION_OHMS = 10e3
# Unless it is between two nets, a lower limit from here up is that of an insulation test.
LOWEST_INSULATION_OHMS = 1e6
_HOW_TO_SAY = "add a 'test' column (continuity, insulation or isolation) or 'min' and 'max' columns"


def read_resistances(
    cells: pd.DataFrame,
    columns: Columns,
    ours: str,
    options: ReadOptions,
    report: FileReport,
    *,
    alone: bool,
) -> pd.DataFrame:
    """Add kind, ohms and limits to one column's cells, `alone` in its table or beside the other."""
    is_verdict = _are_verdicts(cells, columns, ours, alone=alone)
    if (is_worded := cells["said"] != "").any():
        columns = columns.with_column(ours, columns[ours].mask(is_worded, ""))
    values = read_values(columns, ours)
    values["qualifier"] = values["qualifier"].mask(is_verdict, VERDICT)
    if ours == "insulation" or not alone:
        tests = pd.Series(INSULATION if ours == "insulation" else CONTINUITY, index=values.index)
    else:
        # A log titled "Continuity test" may still hold isolation checks, told by their limits.
        has_limits = (columns["min"] + columns["max"]).str.contains("(?i)[1-9]|open|ol|inf")
        tests = cells["test"].mask((cells["test"] == "") & ~has_limits, cells["section"])
        tests = tests.mask((tests == "") & ~has_limits, kinds_by_word(cells, is_verdict))
    limits = _limit_values(columns, ours, tests, alone=alone)
    high = _expects_high(tests, limits, cells)
    shares_units = alone or (ours != "insulation" and columns.unit(ours) is None)
    by_step = "min_ohms" in cells
    resistances = OhmColumn(columns, ours, high, options, report, shares_units, by_step)

    cells = cells.assign(
        ohms=resistances.ohms(ours, values),
        qualifier=values["qualifier"],
        min_ohms=cells.get("min_ohms", np.nan),
        max_ohms=cells.get("max_ohms", np.nan),
        unit="",
    )
    for bound, column, limit in limits:
        cells[bound] = _STRICTER[bound](cells[bound], resistances.limit(column, limit))
    for bound, column, rows in (
        # A range is that of a part, which a limit on wires doesn't hold for.
        ("max_ohms", "max_resistance", ~high & ~(cells["min_ohms"] > 0)),
        ("min_ohms", "min_insulation", high),
    ):
        if column in columns:
            own = read_node_limit(columns, column, options, report)
            cells[bound] = _STRICTER[bound](cells[bound], own.where(rows))
    cells = _with_kinds(cells, tests, columns, ours)
    cells = _with_words_as_values(cells, columns, ours)
    return _with_retests(cells, resistances, has_its_values=alone or ours != "insulation")


def _are_verdicts(cells: pd.DataFrame, columns: Columns, ours: str, *, alone: bool) -> pd.Series:
    """Which cells have a verdict and no value.

    Where the tester gives the values that pass, a pass without one is a value that is missing.
    """
    is_blank, passed = columns[ours].str.lower().isin(MISSING), cells["row_status"] == PASS
    gives_values = (~is_blank & passed).any() or (not passed.any() and not is_blank.all())
    if columns.table.origins or (alone and not gives_values):
        has_verdict = cells["row_status"].isin([PASS, FAIL])
    else:
        has_verdict = ~cells["word"].isin(["", OPEN]) & alone
    return (is_blank & has_verdict) | (cells["said"] != "")


def _limit_values(columns: Columns, ours: str, tests: pd.Series, *, alone: bool) -> Limits:
    limits: Limits = []
    for column in ("min", "max", "limit"):
        if column not in columns:
            continue
        values = read_values(columns, column)
        qualifier = values["qualifier"]
        if not alone and column != "max":
            columns.refuse(
                values["number"].fillna(0).ne(0) | (qualifier == OPEN),
                column,
                "{} could be the limit of either measured column; name the column "
                "'max resistance' or 'min insulation'",
            )
        elif column == "limit":
            # Beside limits, a plain number is only what is expected.
            has_others = (columns["min"] + columns["max"]).str.contains("[0-9]")
            values = values.mask(has_others & (qualifier == EXACT))
            is_min = qualifier.isin([ABOVE, OPEN]) | (
                (qualifier != BELOW) & tests.isin([INSULATION, ISOLATION])
            )
            is_max = ~is_min & (
                (qualifier == BELOW) | (tests == CONTINUITY) | (ours == "resistance")
            )
            columns.refuse(
                values["number"].notna() & ~is_min & ~is_max,
                column,
                "{} could be a lowest or a highest value",
                Remedy("Name it as the highest", "column", "max=HEADER"),
                Remedy("Or as the lowest", "column", "min=HEADER"),
            )
            limits += [
                ("min_ohms", column, values.where(is_min)),
                ("max_ohms", column, values.where(is_max)),
            ]
        elif alone or ours != "insulation":
            limits.append((f"{column}_ohms", column, values))
    return limits


def _with_words_as_values(readings: pd.DataFrame, columns: Columns, ours: str) -> pd.DataFrame:
    qualifier, status = readings["qualifier"], readings["status"]
    continuity, shorted = readings["kind"] == CONTINUITY, qualifier == SHORTED
    columns.refuse(
        shorted & continuity,
        ours,
        "{} on a continuity test could be a sound wire or a short to another; give its "
        "resistance, or list the short as an isolation check of two pins",
    )
    # Dashes are a meter's over-range or a person's "not measured". Either way they fail a
    # continuity test, and they pass another only on the tester's word.
    dashes, unmeasured = qualifier == DASHES, status == UNDECIDED
    qualifier = qualifier.mask(dashes, BLANK).mask(dashes & (continuity | (status == PASS)), OPEN)
    return readings.assign(
        qualifier=qualifier.mask(shorted, EXACT).mask(unmeasured, BLANK),
        ohms=readings["ohms"].mask(shorted, 0.0).mask(unmeasured),
    )


def _with_retests(
    cells: pd.DataFrame, resistances: OhmColumn, *, has_its_values: bool
) -> pd.DataFrame:
    """Add the second try's verdict, or the value that it read."""
    columns = resistances.columns
    if "retest" not in columns:
        return cells
    written = columns["retest"]
    verdicts = meanings(written, "retest").replace(UNDECIDED, "")
    is_value = verdicts.isna() | (written.str.lower() == OPEN)
    cells = cells.assign(retest=verdicts.mask(is_value, ""))
    if not is_value.any() or not has_its_values:
        return cells
    values = parse_values(written.where(is_value, ""), columns.table)
    unread = values["qualifier"].isin([UNREADABLE, AMBIGUOUS])
    # A column of nothing but 0 and 1 is a count or a flag.
    unread |= is_value & written[is_value].isin(["0", "1"]).all()
    columns.refuse(unread, "retest", "{} isn't a retest; expected pass, fail or a resistance")
    return cells.assign(
        retest_ohms=resistances.ohms("retest", values),
        retest_qualifier=values["qualifier"].where(is_value),
    )


def _expects_high(tests: pd.Series, limits: Limits, ends: pd.DataFrame) -> pd.Series:
    """Whether each row seems to want a high resistance, before its units are known."""
    has_min = has_max = pd.Series(False, index=tests.index)
    for bound, _, values in limits:
        if bound == "min_ohms":
            has_min = has_min | (values["number"] > 0) | (values["qualifier"] == OPEN)
        else:
            has_max = has_max | values["number"].notna()
    by_limits = ~has_max & (has_min | (ends["against"] != ""))
    return tests.isin([INSULATION, ISOLATION]) | ((tests == "") & by_limits)


def _with_kinds(
    readings: pd.DataFrame,
    tests: pd.Series,
    columns: Columns,
    measured: str,
) -> pd.DataFrame:
    """Add each reading's `kind`: the one that its test type names, or else that its limits show.

    A low resistance passes continuity and fails the other two, so an unclear row is refused.
    """
    least, most = readings["min_ohms"], readings["max_ohms"]
    untyped, paired = tests == "", readings["other"] != ""
    has_max = np.isfinite(most)
    high_min = (least >= LOWEST_ISOLATION_OHMS) & (~has_max | (least >= LOWEST_INSULATION_OHMS))
    no_limits = ~(least > 0) & most.isna()

    def refuse(rows: pd.Series, problem: str) -> None:
        columns.refuse(rows, measured, problem)

    refuse(has_max & (least > most), "the lower limit of {} is above its upper limit")
    refuse(
        (tests == CONTINUITY) & high_min & ~has_max,
        "{} is a continuity test with the limits of another",
    )
    apart = readings["apart"]
    # Between two nets, even a low "at least" limit can only be a check for shorts.
    shorts_check = apart & (least > 0) & ~has_max
    is_high = (readings["ohms"] >= LOWEST_ISOLATION_OHMS) | (readings["qualifier"] == OPEN)
    shorts_check |= apart & no_limits & is_high & (readings["status"] == PASS)
    high = high_min | shorts_check | (no_limits & (readings["against"] != ""))
    refuse(
        untyped & ~high & ~has_max & ~no_limits, f"the limits of {{}} fit no test; {_HOW_TO_SAY}"
    )
    refuse(
        untyped & has_max & ~high & (most >= LOWEST_INSULATION_OHMS),
        f"the upper limit of {{}} is too high for a continuity test; {_HOW_TO_SAY}",
    )
    is_isolation = paired & (apart | np.isinf(least) | (least < LOWEST_INSULATION_OHMS))
    by_limits = np.select([~high, is_isolation], [CONTINUITY, ISOLATION], INSULATION)
    kinds = tests.mask(untyped, by_limits).astype("str")
    # A short is between two pins; one pin against all the rest is a matter of its insulation.
    kinds = kinds.mask((kinds == ISOLATION) & ~paired, INSULATION)

    continuity = kinds == CONTINUITY
    through_parts = paired & ~apart & ~readings["joined"] & readings["ohms"].notna()
    in_megohms = (ohms_per(columns.unit(measured) or "") or 0) >= MEGA
    refuse(
        continuity & untyped & no_limits & in_megohms,
        f"{{}} is in the unit of insulation, but its kind is unclear; {_HOW_TO_SAY}",
    )
    refuse(
        continuity & untyped & no_limits & is_high & (readings["status"] == PASS) & ~through_parts,
        f"{{}} passed, so it isn't a continuity reading, but its kind is unclear; {_HOW_TO_SAY}",
    )
    # A lower limit of zero would let a dead short pass as insulation.
    least = least.mask(~continuity & (least <= 0))
    # Where an open circuit is asked for, a tester passes the top of its range, or a value that
    # the limit on insulation can judge.
    passed_as_open = np.isinf(least) & is_high & (readings["status"] == PASS)
    least = least.mask(passed_as_open & (readings["qualifier"] == ABOVE), readings["ohms"])
    least = least.mask(passed_as_open & (readings["qualifier"] == EXACT))
    return readings.assign(kind=kinds, min_ohms=least, max_ohms=most.where(has_max))
