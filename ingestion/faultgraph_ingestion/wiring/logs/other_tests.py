"""What isn't read in ohms: hipot, diodes, any other test, and the test voltage."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables.numbers import AMBIGUOUS_NUMBER
from faultgraph_ingestion.wiring.cells.columns import Columns, name_and_unit
from faultgraph_ingestion.wiring.cells.values import AMBIGUOUS, ohms_per, other_unit, parse_values
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.logs.run_columns import MEASURED
from faultgraph_ingestion.wiring.logs.settings import stated
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.wiring.tables import (
    ABOVE,
    BELOW,
    BLANK,
    CONTINUITY,
    DIODE,
    EXACT,
    HIPOT,
    IN_OHMS,
    INSULATION,
    ISOLATION,
    OPEN,
    OTHER,
    VERDICT,
)

_LIMITS = ("min", "max", "limit", "min_volts", "max_volts")
_UNIT_IN_CELL = r"[0-9.] ?([^0-9.,]+)$"
_VOLTAGE = re.compile(r"(?<![\w.,])([0-9]+(?:\.[0-9]{1,2})?) ?(k?)V(?:olts?| ?[AD]C)?\b", re.I)


def _each(cells: pd.Series, function: Callable[[str], object]) -> pd.Series:
    return cells.map({cell: function(cell) for cell in cells.unique()})


def _own_units(columns: Columns, measured: str | None = None) -> pd.Series:
    """The unit in a row's reading, or else in its unit column."""
    units = columns["unit"].where(columns["unit"].str.lower() != "na", "")
    for ours in [measured] if measured else filter(columns.__contains__, MEASURED):
        cells = columns[ours]
        written = cells[~cells.str.contains(r"[0-9]$|^$")].str.extract(_UNIT_IN_CELL, expand=False)
        units = written.reindex(cells.index).fillna(units)
    return units


def are_in_ohms(columns: Columns) -> pd.Series:
    return _each(_own_units(columns), lambda unit: bool(ohms_per(unit))).astype(bool)


def other_kinds(columns: Columns, tests: pd.Series) -> pd.Series:
    """HIPOT, DIODE or OTHER for each such row, and "" for a test of resistance."""
    units = _own_units(columns)
    if "value" in columns:
        units = units.replace("", columns.unit("value") or "")
    is_other = _each(units, lambda unit: bool(other_unit(unit))).astype(bool)
    # Among rows that name their kind, a name that we don't know is no test of continuity.
    is_unknown = (tests == "") & (columns["test"] != "") & (tests != "").any()
    if is_unknown.any():
        has_number = sum((columns[ours] for ours in (*MEASURED, "min", "max")), columns[""])
        has_number = has_number.str.contains("[0-9]") | (
            columns["test"].str.contains("(?i)resist|open|wire|ohm")
        )
        could_be_ohms = _each(units, lambda u: bool(ohms_per(u)) or "?" in u).astype(bool)
        is_other |= is_unknown & ~could_be_ohms & ((units != "") | ~has_number)
    return tests.mask(tests.isin(["", *IN_OHMS]), np.where(is_other, OTHER, ""))


def are_other_tests(columns: Columns) -> pd.Series:
    """Whether each row reads no resistance."""
    return (other_kinds(columns, keywords.read_tests(columns)) != "") & ~are_in_ohms(columns)


def read_other_tests(cells: pd.DataFrame, columns: Columns, ours: str) -> pd.DataFrame:
    """Add kind, value, unit and limits to one column's cells, and mark those that are unclear."""
    kinds = cells["test"]
    units = _own_units(columns, ours)
    in_header = (ours in columns and columns.unit(ours)) or ""
    units = units.replace("", in_header if not ohms_per(in_header) else "")
    units = units.mask((units == "") & (kinds == DIODE), "V")
    values = _in_base_units(columns, ours, units)
    is_read = values["qualifier"].isin([EXACT, ABOVE, BELOW, OPEN])
    is_bare = (values["qualifier"] == BLANK) | (cells["said"] != "")
    is_verdict = is_bare & (cells["status"] != "")
    readings = cells.assign(
        kind=kinds,
        qualifier=values["qualifier"].where(is_read, BLANK).mask(is_verdict, VERDICT),
        unreadable=~is_read & ~is_bare,
        value=values["number"],
        unit=values["unit"],
        min_value=cells.get("min_value", np.nan),
        max_value=cells.get("max_value", np.nan),
    )
    if "unit" in cells:
        # A step's limits are in its own unit, so a value must say that it is too.
        has_limits = readings[["min_value", "max_value"]].notna().any(axis="columns")
        differs = (
            has_limits & values["number"].notna() & (values["unit"] != cells["unit"].fillna(""))
        )
        readings["unreadable"] |= differs
        readings.loc[differs, ["min_value", "max_value"]] = np.nan
    for name in filter(columns.__contains__, _LIMITS):
        own = "V" if "volts" in name else ""
        if other_unit(header_unit := columns.unit(name) or "") or ohms_per(header_unit):
            own = header_unit
        limits = _in_base_units(columns, name, columns[""] + own if own else units)
        limit = limits["number"].mask(limits["qualifier"] == OPEN, np.inf)
        is_alike = (limits["unit"] == values["unit"]) | (values["unit"] == "") | is_bare
        unread = (limit.isna() & (limits["qualifier"] != BLANK)) | (limit.notna() & ~is_alike)
        readings["unreadable"] |= unread
        is_min = limits["qualifier"].isin([ABOVE, OPEN]) if name == "limit" else "min" in name
        limit, is_min = limit.where(is_alike), pd.Series(is_min, index=limit.index)
        readings["min_value"] = np.fmax(readings["min_value"], limit.where(is_min))
        readings["max_value"] = np.fmin(readings["max_value"], limit.where(~is_min))
    # A diode conducts one way.
    turned = (kinds == DIODE) & (cells["source"] != cells["node"])
    return readings.assign(
        node=cells["node"].mask(turned, cells["other"]),
        other=cells["other"].mask(turned, cells["node"]),
    )


def _in_base_units(columns: Columns, ours: str, units: pd.Series) -> pd.DataFrame:
    values = parse_values(columns[ours], columns.table, are_limits=ours not in MEASURED)
    columns.refuse(values["qualifier"] == AMBIGUOUS, ours, AMBIGUOUS_NUMBER)
    units = values["unit"].mask(values["unit"] == "", units)
    size = _each(units, lambda unit: _base(unit)[0]).astype(float)
    # Twelve digits, so that 600 mV is on a limit of 0.6 V and not beside it.
    number = (values["number"] * size).map(lambda value: float(f"{value:.12g}")).astype(float)
    return values.assign(number=number, unit=_each(units, lambda unit: _base(unit)[1]))


def _base(unit: str) -> tuple[float, str]:
    return other_unit(unit) or ((size, "Ω") if (size := ohms_per(unit)) else (1.0, unit))


def voltage_in(text: str) -> float:
    match = _VOLTAGE.search(text[:200])
    return float(match[1]) * (1000 if match[2] else 1) if match else np.nan


def read_volts(columns: Columns, readings: pd.DataFrame, options: ReadOptions) -> pd.Series:
    """From the row, or else its column's header, or else a line above, or else its step."""
    volts = _each(columns["test"], voltage_in).astype(float)
    if "volts" in columns:
        own = _in_base_units(columns, "volts", columns[""] + (columns.unit("volts") or "V"))
        is_voltage = (own["qualifier"] == EXACT) & (own["unit"] == "V")
        columns.refuse(~is_voltage & (own["qualifier"] != BLANK), "volts", "{} isn't a voltage")
        volts = own["number"].abs().fillna(volts)
    volts = volts.reindex(readings.index)
    above = {
        ours: voltage_in(f"{text} {name_and_unit(key)[1] or ('V' if 'volts' in ours else '')}")
        for ours, (key, text) in stated(columns, options).items()
    }
    of_insulation = [
        voltage_in(columns.headers.get("insulation", "")),
        *(above.get(ours, np.nan) for ours in ("insulation_volts", "min_insulation", "volts")),
    ]
    of_hipot = [above.get(ours, np.nan) for ours in ("hipot_volts", "volts")]
    for kinds, sources in (([INSULATION, ISOLATION], of_insulation), ([HIPOT], of_hipot)):
        first = next((value for value in sources if value > 0), np.nan)
        if first > 0:
            volts = volts.mask(volts.isna() & readings["kind"].isin(kinds), first)
    if "volts" in readings:
        volts = volts.mask(volts.isna(), readings["volts"])
    # A column that gives one voltage for a row of two readings is about its insulation.
    return volts.mask((readings["kind"] == CONTINUITY) & ("insulation" in columns))
