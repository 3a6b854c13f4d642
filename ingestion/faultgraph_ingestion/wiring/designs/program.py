"""A test program, or a tester's log, as the design. Only its continuity rows are wires."""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.pins import DESIGNATOR
from faultgraph_ingestion.wiring.cells.resistances import OhmColumn, read_node_limit, read_values
from faultgraph_ingestion.wiring.cells.values import UNREADABLE, ohms_per, parse_values
from faultgraph_ingestion.wiring.designs.draft import Draft, Edge, WireFacts
from faultgraph_ingestion.wiring.designs.own_tables import each_row
from faultgraph_ingestion.wiring.designs.wire_facts import read_effectivity
from faultgraph_ingestion.wiring.designs.wire_list import add_wires, read_wire_ends, set_limits
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.fault_words import read_fault_words
from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.log_header import LogHeader
from faultgraph_ingestion.wiring.logs.other_tests import are_other_tests
from faultgraph_ingestion.wiring.logs.resistance_tests import (
    LOWEST_INSULATION_OHMS,
    LOWEST_ISOLATION_OHMS,
)
from faultgraph_ingestion.wiring.logs.run_columns import run_columns, without_instructions
from faultgraph_ingestion.wiring.logs.run_ends import names_no_pin
from faultgraph_ingestion.wiring.logs.runs import as_program
from faultgraph_ingestion.wiring.logs.settings import split_sections
from faultgraph_ingestion.wiring.logs.statuses import meanings
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_rules.wiring.design.netlist import NO_NET, nets, testable_nodes
from faultgraph_schema.errors import InputError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.parts import STATED_RANGE
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BLANK,
    CONTINUITY,
    EXACT,
    FAIL,
    MAX_RESISTANCE_OHMS,
    OPEN,
    PASS,
    PROGRAM,
    Topology,
)
from faultgraph_schema.wording import some

_LIMITS = ("min", "max", "limit")


def program_columns(design: Columns, run: Columns) -> Columns | None:
    """The table as a program, if it says what is tested. A wire's `Spec` or `Function` doesn't."""
    said = [ours for ours in _LIMITS if _holds_ohms(run, ours)]
    if _names_tests(run):
        said.append("test")
    statuses = meanings(run["status"], run.headers.get("status", ""))
    outcomes = [ours for ours in ("value", "resistance") if _holds_ohms(run, ours)]
    if statuses.notna().all() and (statuses != "").any():
        outcomes.append("status")
    others = {"unit", "max_resistance", "min_insulation", "step", "operated"} & set(run.headers)
    headers = design.headers | {ours: run.headers[ours] for ours in (*said, *outcomes, *others)}
    program = Columns(run.table, headers)
    has_sections = (split_sections(design)[1] != "").any()
    # A list that names its wires may give their resistance, or have a column of ticks.
    was_tested = is_log(program) or ("status" in outcomes and (statuses == FAIL).any())
    is_stepped = "step" in run and "wire" not in design
    is_program = (
        said
        or has_sections
        or is_stepped
        or (was_tested and ("wire" not in design or len(outcomes) > 1))
    )
    return program if is_program else None


def _holds_ohms(run: Columns, ours: str) -> bool:
    if ours not in run or ((unit := run.unit(ours)) and not ohms_per(unit)):
        return False
    values = parse_values(run[ours].drop_duplicates(), run.table)
    given = values[values["qualifier"] != BLANK]
    in_ohms = given["unit"].map(lambda unit: bool(ohms_per(unit))).astype(bool)
    is_bare = (given["unit"] == "") & (given["qualifier"] != UNREADABLE)
    if ours == "limit" and not unit and "unit" not in run:
        is_bare &= given["qualifier"] != EXACT
    return bool(in_ohms.any() or is_bare.mean() >= 0.5)


def _names_tests(run: Columns) -> bool:
    names = run["test"][run["test"] != ""]
    is_called_test = "test" in header_key(run.headers.get("test", ""))
    if is_called_test:
        return bool((keywords.read_tests(run) != "").any())
    return bool(names.str.match("(?i)continuity|cont$").any())


def is_log(program: Columns) -> bool:
    """A wire list may have a column of ticks too, but then it isn't called a result."""
    verdicts = header_key(program.headers.get("status", "")) not in ("", "ok", "status")
    is_measured = "status" in program and "resistance" in program
    return "value" in program or ((verdicts or is_measured) and "wire" not in program)


def read_program(columns: Columns, draft: Draft, options: ReadOptions, report: FileReport) -> None:
    columns, sections = split_sections(columns)
    columns.describe(report, columns.headers)
    start, end = ((columns.end(side) or [side])[0] for side in ("from", "to"))
    # A line such as `meter=555` sets up the tester.
    columns = columns.only((columns[end] != "") | ~columns[start].str.fullmatch(r"(?:\w.*=.*)?"))
    is_lone = (columns.table.cells != "").sum(axis="columns") == 1
    if (steps := is_lone & ~columns[start].str.fullmatch(rf"{DESIGNATOR}[-.:/]\w+|[0-9]*")).any():
        report.warnings.append(
            f"skipped steps that test no pins: {some(columns[start][steps], 10)}"
        )
        columns = columns.only(~steps)
    if (others := are_other_tests(columns)).any():
        report.warnings.append(
            f"skipped tests that aren't of resistance: row {columns.list_rows(others)}"
        )
        columns = columns.only(~others)
    # With a part worked, the pins are joined in another way than the design's.
    columns = columns.only(columns["operated"].str.lower().isin(MISSING))
    tests = keywords.read_tests(columns)
    least, most = _limits(columns, tests.mask(tests == "", sections), options, report)
    # A section's title gives way to a row's own limits.
    tests = tests.mask((tests == "") & least.isna() & most.isna(), sections)
    statuses = meanings(columns["status"], columns.headers.get("status", ""))
    is_wire = _are_wires(columns, tests, least, most, statuses, options, report)
    failed = statuses == FAIL
    header = LogHeader(columns.table.details, titles=columns.table.titles)
    if failed.all() or header.says_failures_only:
        raise columns.table.error("holds no whole design: it lists failures only")
    if not is_wire.any():
        raise columns.table.error("holds no wiring: none of its rows tests continuity")
    if (failed & is_wire).any():
        rows = columns.list_rows(failed & is_wire)
        report.warnings.append(f"row {rows} failed, and is taken for a wire that should be there")

    known = nets(draft.topology()).to_dict() if draft.has_wires else {}
    near, far = read_wire_ends(_without_grounds(columns, is_wire), draft, report)
    is_range = is_wire & (least <= most) & (near != "") & (far != "") & (near != far)
    effectivities = read_effectivity(columns)
    for _, *ends, low, high, serials in each_row(
        *(c[is_range] for c in (near, far, least, most, effectivities))
    ):
        name, value = f"{' to '.join(sorted(ends))}, {low:g} to {high:g} Ω", (low + high) / 2
        facts = WireFacts(effectivity=serials)
        draft.add(Edge(name, tuple(ends), facts, STATED_RANGE, value, high - value))
    # What must read more than any wire may is a part, and its two ends are two nets.
    is_wire &= ~(is_range & (least >= MAX_RESISTANCE_OHMS))
    set_limits(draft, near, far, "max_resistance", most.where(is_wire))
    is_insulation = ~is_wire & least.between(LOWEST_INSULATION_OHMS, np.inf, inclusive="left")
    set_limits(draft, near, far, "min_insulation", least.where(is_insulation))
    # Where a wire list has the same net, it knows better which wires make it.
    net, far_net = near.map(known), far.map(known)
    is_new = is_wire & ~((net == far_net) & (net != NO_NET))
    if "wire" not in columns and "effectivity" not in columns:
        is_new &= ~_closing_loops(near[is_new], far[is_new]).reindex(near.index, fill_value=False)
    report.count("rows that test no wire", int((~is_wire).sum()))
    if is_new.any():
        add_wires(columns.only(is_new), near[is_new], far[is_new], draft, options, report)


def kept_program(
    columns: Columns, topology: Topology, options: ReadOptions, report: FileReport
) -> pd.DataFrame:
    """A table of the design as a PROGRAM, which logs can then refer to.

    It is empty for a wire list that only has limits: its rows may end where no tester reaches.
    """
    tests = without_instructions(run_columns(columns.table, options))
    try:
        program = as_program([Logged([tests])], topology, options, Path(columns.table.file))
    except InputError as error:
        if "step" in columns:
            raise
        report.notes.append(f"not kept as the tester's program, since {error.problem}")
        return table(PROGRAM)
    pins = pd.concat([program["node"], program["other"].dropna()])
    is_reached = pins.isin(testable_nodes(topology)["node"]).all()
    return program if is_reached or "step" in columns else table(PROGRAM)


def _closing_loops(near: pd.Series, far: pd.Series) -> pd.Series:
    """A program that reads A to B, B to C and A to C shows two wires, not three."""
    from scipy.cluster.hierarchy import DisjointSet

    joined, closes = DisjointSet([*near, *far]), pd.Series(False, index=near.index)
    pairs = sorted((*sorted(ends), row) for row, *ends in each_row(near, far) if all(ends))
    closes[[row for one, two, row in pairs if one != two and not joined.merge(one, two)]] = True
    return closes


def _limits(
    columns: Columns, tests: pd.Series, options: ReadOptions, report: FileReport
) -> tuple[pd.Series, pd.Series]:
    """Each row's lowest and highest ohms."""
    values = {ours: read_values(columns, ours) for ours in _LIMITS}
    either = values["limit"]["qualifier"]
    is_low = either.isin([ABOVE, OPEN]) | ((either != BLANK) & ~tests.isin(["", CONTINUITY]))
    has_min = (values["min"]["number"] > 0) | (values["min"]["qualifier"] == OPEN)
    high = is_low | (has_min & values["max"]["number"].isna())
    ohms = {ours: pd.Series(np.nan, index=tests.index) for ours in _LIMITS}
    for ours in filter(columns.__contains__, _LIMITS):
        measured = next(filter(columns.__contains__, ("value", "resistance", ours)))
        resistances = OhmColumn(columns, measured, high, options, report, uses_unit_column=True)
        ohms[ours] = resistances.limit(ours, values[ours])
    least = ohms["min"].where(ohms["min"] > 0).fillna(ohms["limit"].where(is_low))
    most = ohms["max"].where(np.isfinite(ohms["max"])).fillna(ohms["limit"].where(~is_low))
    own = read_node_limit(columns, "max_resistance", options, report)
    return least, most.fillna(own.where(least.isna() & tests.isin(["", CONTINUITY])))


def _are_wires(
    columns: Columns,
    tests: pd.Series,
    least: pd.Series,
    most: pd.Series,
    statuses: pd.Series,
    options: ReadOptions,
    report: FileReport,
) -> pd.Series:
    """By its test, else by its limits, else by what passed. A row that shows none is refused."""
    verdict = pd.Series(pd.NA, index=tests.index, dtype="boolean")
    verdict = verdict.mask(least.notna(), False).mask(most.notna(), most < LOWEST_ISOLATION_OHMS)
    verdict = verdict.mask((tests != "") & ~(least >= LOWEST_ISOLATION_OHMS), tests == CONTINUITY)
    words = read_fault_words(columns)
    verdict = verdict.mask(verdict.isna() & words.isin([OPEN, keywords.SHORT]), words == OPEN)
    unclear = verdict.isna()
    if measured := next(filter(columns.__contains__, ("value", "resistance")), None):
        rest = columns.only(unclear)
        values = read_values(rest, measured)
        resistances = OhmColumn(rest, measured, ~unclear[unclear], options, report, True)
        ohms = resistances.ohms(measured, values).mask(values["qualifier"] == OPEN, np.inf)
        is_low, failed = ohms < LOWEST_ISOLATION_OHMS, statuses[unclear] == FAIL
        # An open circuit is meant only where it passed, and a low value only where it didn't fail.
        is_clear = ohms.notna() & is_low.mask(~is_low, statuses[unclear] != "") & ~(is_low & failed)
        verdict = verdict.fillna((is_low | failed)[is_clear])
    else:
        # A list that only names its steps is one of wires, as it is without their names.
        says_nothing = "status" not in columns and unclear.all() and "step" in columns
        verdict = verdict.mask(unclear & ((statuses == PASS) | says_nothing), True)
    if verdict.hasnans:
        raise columns.table.error(
            "this row could be a wire or a check for shorts; give it a 'test' (continuity or "
            "isolation) or its limits, or load a log that passed",
            verdict.isna().idxmax(),
        )
    return verdict.astype(bool)


def _without_grounds(columns: Columns, is_wire: pd.Series) -> Columns:
    """An insulation test against `GND` or `ALL` names one pin."""
    cells = columns.table.cells.copy()
    for side in ("from", "to"):
        place, pin = columns.end(side) or (side, None)
        is_ground = columns[place].map(names_no_pin).astype(bool) & (columns[pin or ""] == "")
        cells.loc[is_ground & ~is_wire, columns.headers[place]] = ""
    return columns.with_cells(cells)
