"""A log that names the steps of its program, each of which stands for pins, a kind and limits."""

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import plain_pin
from faultgraph_ingestion.wiring.logs.keywords import read_tests
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import CONTINUITY, IN_OHMS
from faultgraph_schema.wording import some

# The columns that a step's limits are written into. A log's own limits hold beside them.
STEP_LIMITS = ("step_min", "step_max")


def with_steps_written_out(columns: Columns, program: pd.DataFrame) -> Columns:
    """The table as if each row gave what its step stands for."""
    if "insulation" in columns and ("resistance" in columns or "value" in columns):
        problem = "a step has one reading, but there are two columns of readings"
        raise columns.table.error(problem, columns.table.header_row)
    steps = _steps_of_rows(columns, program.dropna(subset="step"))
    own = read_tests(columns)
    if "insulation" in columns:
        own = own.mask(own == "", "insulation")
    differs = (own != "") & ((own == CONTINUITY) != (steps["kind"] == CONTINUITY))
    columns.refuse(differs, "step", "the step {} is another kind of test in the program")

    in_ohms = steps["kind"].isin(IN_OHMS)
    unit = steps["unit"].fillna("").mask(in_ohms, "ohm")
    written = {
        "from": steps["node"],
        "to": steps["other"].fillna(steps["against"]).fillna(""),
        "test": steps["kind"],
        "step_min": _text(steps["min_ohms"].where(in_ohms, steps["min_value"]), unit),
        "step_max": _text(steps["max_ohms"].where(in_ohms, steps["max_value"]), unit),
    }
    for ours, stated in (("volts", _text(steps["volts"], "V")), ("operated", steps["operated"])):
        if (stated.fillna("") != "").any():
            written[ours] = columns[ours].mask(columns[ours] == "", stated.fillna(""))
    for ours, cells in written.items():
        columns = columns.with_column(ours, cells)
    return columns


def _steps_of_rows(columns: Columns, program: pd.DataFrame) -> pd.DataFrame:
    if program.empty:
        raise columns.table.error(
            "names steps and no pins, and the design was loaded with no program that has a column "
            "'Step'. Load it with one",
            columns.table.header_row,
            columns.headers["step"],
            [Remedy("Or give the program for this log", "program")],
        )
    names, logged = program["step"].map(_key), columns["step"].map(_key)
    known = some(program["step"].unique(), 10).replace("{}", "")
    problem = f"{{}} is no step of the program, which has: {known}"
    columns.refuse(~logged.isin(names), "step", problem)
    is_repeated = names.duplicated(keep=False)
    problem = "the program has several steps called {}; give each a name of its own"
    columns.refuse(logged.isin(names[is_repeated]), "step", problem)
    return program.set_axis(names).loc[logged].set_axis(logged.index)


def _key(step: str) -> str:
    return plain_pin(" ".join(step.casefold().split()))


def _text(amounts: pd.Series, unit: pd.Series | str) -> pd.Series:
    """With an exponent, a number means the same whatever decimal mark the log has."""
    text = amounts.map("{:.11e} ".format).astype("str") + unit
    return text.mask(amounts.isna(), "").mask(np.isinf(amounts), "OPEN")
