"""Whether a row tests continuity, insulation or isolation.

A low resistance passes the first and fails the others, so an unclear row is refused.
"""

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.units import MEGA, ohms_per
from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.wiring.tables import (
    ABOVE,
    CONTINUITY,
    EXACT,
    INSULATION,
    ISOLATION,
    OPEN,
    PASS,
)

# `min_ohms` or `max_ohms`, the column that gives it, and that column's parsed values.
Limits = list[tuple[str, str, pd.DataFrame]]

# No wire is expected to have this much, and no two nets less.
LOWEST_ISOLATION_OHMS = 10e3
# Unless it is between two nets, a lower limit from here up is that of an insulation test.
LOWEST_INSULATION_OHMS = 1e6
_HOW_TO_SAY = "add a 'test' column (continuity, insulation or isolation) or 'min' and 'max' columns"


def expects_high(tests: pd.Series, limits: Limits, ends: pd.DataFrame) -> pd.Series:
    """Whether each row seems to want a high resistance, before its units are known."""
    has_min = has_max = pd.Series(False, index=tests.index)
    for bound, _, values in limits:
        if bound == "min_ohms":
            has_min = has_min | (values["number"] > 0) | (values["qualifier"] == OPEN)
        else:
            has_max = has_max | values["number"].notna()
    by_limits = ~has_max & (has_min | (ends["against"] != ""))
    return tests.isin([INSULATION, ISOLATION]) | ((tests == "") & by_limits)


def classify(
    readings: pd.DataFrame,
    tests: pd.Series,
    columns: Columns,
    measured: str,
    wiring: Wiring,
    report: FileReport,
) -> pd.DataFrame:
    """Add each reading's `kind`: the one that its test type names, or else that its limits show."""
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
    apart = wiring.on_different_nets(readings)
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
    through_parts = paired & ~apart & ~wiring.on_one_net(readings) & readings["ohms"].notna()
    in_megohms = (ohms_per(columns.unit(measured) or "") or 0) >= MEGA
    refuse(
        continuity & untyped & no_limits & in_megohms,
        f"{{}} is in the unit of insulation, but its kind is unclear; {_HOW_TO_SAY}",
    )
    refuse(
        continuity & untyped & no_limits & is_high & (readings["status"] == PASS) & ~through_parts,
        f"{{}} passed, so it isn't a continuity reading, but its kind is unclear; {_HOW_TO_SAY}",
    )
    if (unwired := continuity & apart).any():
        report.warnings.append(
            f"row {columns.list_rows(unwired)} tests continuity between pins that the design "
            "doesn't join, so it can't pass; check that the design is the right revision. If a "
            "part such as a fuse lies between them, declare it in a table of parts "
            "(Part,Kind,From,To), and load that with the design"
        )
    # A lower limit of zero would let a dead short pass as insulation.
    least = least.mask(~continuity & (least <= 0))
    # Where an open circuit is asked for, a tester passes the top of its range, or a value that
    # the limit on insulation can judge.
    passed_as_open = np.isinf(least) & is_high & (readings["status"] == PASS)
    least = least.mask(passed_as_open & (readings["qualifier"] == ABOVE), readings["ohms"])
    least = least.mask(passed_as_open & (readings["qualifier"] == EXACT))
    return readings.assign(kind=kinds, min_ohms=least, max_ohms=most.where(has_max))
