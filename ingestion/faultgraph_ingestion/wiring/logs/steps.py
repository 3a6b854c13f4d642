"""A log that names the steps of its program, each of which stands for pins, a kind and limits."""

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import plain_pin
from faultgraph_ingestion.wiring.logs.keywords import read_tests
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import CONTINUITY
from faultgraph_schema.wording import some


def with_steps_written_out(columns: Columns, program: pd.DataFrame) -> tuple[Columns, pd.DataFrame]:
    """The table as if each row gave its step's pins and kind, and each row's step."""
    if "insulation" in columns and ("resistance" in columns or "value" in columns):
        problem = "a step has one reading, but there are two columns of readings"
        raise columns.table.error(problem, columns.table.header_row)
    steps = _steps_of_rows(columns, program.dropna(subset="step"))
    own = read_tests(columns)
    if "insulation" in columns:
        own = own.mask(own == "", "insulation")
    differs = (own != "") & ((own == CONTINUITY) != (steps["kind"] == CONTINUITY))
    columns.refuse(differs, "step", "the step {} is another kind of test in the program")

    written = {
        "from": steps["node"],
        "to": steps["other"].fillna(steps["against"]).fillna(""),
        "test": steps["kind"],
    }
    if steps["operated"].notna().any():
        own = columns["operated"]
        written["operated"] = own.mask(own == "", steps["operated"].fillna(""))
    return columns.with_columns(written), steps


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
