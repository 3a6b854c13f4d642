"""From a log's table to one row for each measured cell, each with its kind, unit and limits.

Each cell is read, or plainly holds no result. No outcome is decided here.
"""

import pandas as pd

from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs import keywords, other_tests
from faultgraph_ingestion.wiring.logs.fault_words import read_fault_words, with_arrivals
from faultgraph_ingestion.wiring.logs.resistance_tests import read_resistances
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED, names_pins
from faultgraph_ingestion.wiring.logs.run_ends import DesignIndex, checked_spares, read_ends, sides
from faultgraph_ingestion.wiring.logs.settings import by_settings, split_sections
from faultgraph_ingestion.wiring.logs.statuses import meanings, objections
from faultgraph_ingestion.wiring.logs.steps import with_steps_written_out
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.outcomes import worst
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import (
    FAIL,
    HIPOT,
    IN_OHMS,
    INSULATION,
    MEASURED_CELLS,
    UNDECIDED,
)

_NAMES = ("test", "step", "unit", "serial", "from_device", "to_device")
_READ = (
    *(*MEASURED, "status", "retest", "found", "label", "volts", "operated"),
    *("resistance_unit", "insulation_unit"),
    *("min", "max", "limit", "max_resistance", "min_insulation", "min_volts", "max_volts"),
)
# What a step states for its cells. A log's own limits hold beside it.
_OF_A_STEP = ["min_ohms", "max_ohms", "min_value", "max_value", "unit", "volts"]
_FLAGS = [name for name, dtype in MEASURED_CELLS.items() if dtype == "bool"]
_TEXTS = [name for name, dtype in MEASURED_CELLS.items() if dtype == "str"]


def read_cells(
    columns: Columns, design: DesignIndex, options: ReadOptions, report: FileReport
) -> pd.DataFrame:
    """A table of MEASURED_CELLS. A test that names no pin, such as a self-test, has no `node`."""
    columns, sections = split_sections(columns)
    if columns.table.cells.empty:
        columns.describe(report, [])
        return table(MEASURED_CELLS)
    by_step = not names_pins(columns)
    ends = [] if by_step else [ours for side in sides(columns) for ours in columns.end(side) or ()]
    columns.describe(report, [*ends, *_READ, *_NAMES])
    report.form = report.form or ("tester's log, by step" if by_step else _form(columns, ends))
    rows = pd.DataFrame({"row_status": _statuses(columns, options, report), "section": sections})
    if by_step:
        columns, steps = with_steps_written_out(columns, design.program)
        rows = rows.join(steps[_OF_A_STEP])
    measured = _measured(columns, report)
    if measured[0] not in columns:
        columns = columns.with_column("value", columns[""])

    settled = []
    for part in by_settings(columns, options):
        cells = _measured_cells(part, measured, rows.loc[part.table.cells.index], design)
        if len(cells):
            settled.append(_settled(cells, part, measured, design, options, report))
    if not settled:
        return table(MEASURED_CELLS)
    cells = pd.concat(settled)
    for kind, count in cells["kind"].value_counts().items():
        report.count(f"{kind} readings", count)
    known = {name: cells[name] for name in MEASURED_CELLS if name in cells}
    known["label"] = keywords.read_labels(columns).reindex(cells.index)
    known["step"] = columns["step"].reindex(cells.index)
    known |= {name: known[name].replace("", None) for name in _TEXTS if name in known}
    known |= {flag: flag in known and known[flag].eq(True) for flag in _FLAGS}
    place = {"file": columns.table.file, "row": columns.table.rows(cells.index)}
    return table(MEASURED_CELLS, known | place)


def _statuses(columns: Columns, options: ReadOptions, report: FileReport) -> pd.Series:
    """The worst that any column says of each row."""
    names = [columns.headers[ours] for ours in _NAMES if ours in columns]
    others = objections(columns, [*report.unused_columns, *names], options, report)
    own = meanings(columns["status"], columns.headers.get("status", ""))
    if (unknown := own.isna()).any():
        # Other kinds of test fail in words of their own, such as `ARC`.
        problem = "{} isn't a status; expected pass or fail"
        columns.refuse(unknown & ~other_tests.are_other_tests(columns), "status", problem)
        is_fault = columns["status"].where(unknown, "").map(keywords.is_alarming).astype(bool)
        own = own.fillna(UNDECIDED).mask(is_fault, FAIL)
    if (unmeasured := own == UNDECIDED).any():
        rows = columns.list_rows(unmeasured)
        report.warnings.append(f"the status of row {rows} says that it wasn't measured")
    return worst(own, others)


def _form(columns: Columns, ends: list[str | None]) -> str:
    by = "by node" if "node" in ends else "by plug and pin"
    what = "tester's log" if "value" in columns or "status" in columns else "test run"
    return f"{what}, {'from-to' if len(sides(columns)) == 2 else by}"


def _measured(columns: Columns, report: FileReport) -> list[str]:
    """The columns of readings. One with nothing in it at all is a test that wasn't run."""
    present = [ours for ours in MEASURED if ours in columns]
    filled = [ours for ours in present if (columns[ours] != "").any()]
    for ours in present:
        if filled and ours not in filled:
            header = columns.headers[ours]
            report.warnings.append(f"'{header}' is empty, so that test isn't covered")
    return filled or present[:1] or ["value"]


def _measured_cells(
    columns: Columns, measured: list[str], rows: pd.DataFrame, design: DesignIndex
) -> pd.DataFrame:
    """One row for each measured cell, indexed by its row in the table.

    It has its row's pins, `word` of failure, and the kind that its `test` and its `section` name.
    `measured` is its column, and `said` a verdict that stands there in place of a value. In a log
    of steps, it has its step's limits and voltage already.
    """
    tests, sections = keywords.read_tests(columns), rows["section"]
    titled = tests.mask((tests == "") & (columns["test"] == ""), sections)
    other_kinds = other_tests.other_kinds(columns, titled)
    is_other = other_kinds != ""
    insulates = titled.isin([INSULATION, HIPOT]) | (measured == ["insulation"])
    ends = read_ends(columns, design, insulates, may_lack_pins=is_other)
    rows = pd.concat([ends, rows], axis="columns").assign(word=read_fault_words(columns))

    in_ohms = ~is_other
    if is_other.any():
        # A hipot test that gives ohms reads the insulation too.
        in_ohms |= (other_kinds == HIPOT) & other_tests.are_in_ohms(columns)
    # A scan also lists the pins that a source is meant to reach.
    in_ohms &= (rows["word"] != keywords.WIRED) | ~rows["joined"]
    resistances = rows.assign(
        in_ohms=True,
        test=tests.mask(is_other, INSULATION),
        section=sections.where(sections.isin(IN_OHMS), "").mask(is_other, INSULATION),
        row_failed=rows["row_status"] == FAIL,
    )

    def cells_of(rows: pd.DataFrame, ours: str) -> pd.DataFrame:
        said = columns[ours].str.lower().map(keywords.VERDICTS).fillna("").astype("str")
        return rows.assign(measured=ours, column=columns.headers[ours], said=said)

    melted = []
    for ours in measured if is_other.any() else ():
        others = rows.assign(in_ohms=False, test=other_kinds, section="", row_failed=False)
        is_filled = (columns[ours] != "") | (ours == measured[0])
        melted.append(cells_of(others, ours)[is_other & is_filled])
    cells = pd.concat([*melted, *(cells_of(resistances, ours)[in_ohms] for ours in measured)])
    # One status can't say which of a row's two readings failed.
    of_cell = cells["row_status"].mask(cells["row_failed"] & (len(measured) > 1), "")
    return cells.assign(status=worst(of_cell, cells["said"]))


def _settled(
    cells: pd.DataFrame,
    columns: Columns,
    measured: list[str],
    design: DesignIndex,
    options: ReadOptions,
    report: FileReport,
) -> pd.DataFrame:
    """The cells with their kinds, values, limits and voltages. A column's cells share a unit."""
    settled = []
    for (in_ohms, ours), its in cells.groupby(["in_ohms", "measured"], sort=False):
        rows = columns.with_cells(columns.table.cells.loc[its.index])
        if not in_ohms:
            its = other_tests.read_other_tests(its, rows, ours)
        else:
            its = read_resistances(its, rows, ours, options, report, alone=len(measured) == 1)
            if ours == measured[0]:
                its = with_arrivals(its, rows, design)
        settled.append(its)
    cells = checked_spares(pd.concat(settled), columns, design)
    return cells.assign(volts=other_tests.read_volts(columns, cells, options).to_numpy())
