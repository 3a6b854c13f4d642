"""A column of resistances in ohms, from wherever its file states the unit."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import AMBIGUOUS_NUMBER
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.cells.values import (
    AMBIGUOUS,
    MEGA,
    MILLI,
    OHM_UNIT,
    SHORTED,
    UNREADABLE,
    has_lost_case,
    named_ohms,
    ohms_per,
    parse_values,
)
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.tables import OPEN

# A meter whose leads were zeroed can read a little under zero. Anything lower is an error code.
_LOWEST_OHMS = -0.5
# Only our own formats say what a bare number means.
_HEADERS_IN_OHMS = ("resistance", "maxresistance")
_UNIT_WITHOUT_NUMBER = re.compile(rf"(?<!\w)(?<!\d ){OHM_UNIT}(?!\w)")
_SIZE_NAMES = {1e-6: "µΩ", MILLI: "mΩ", 1: "Ω", 1e3: "kΩ", MEGA: "MΩ", 1e9: "GΩ", 1e12: "TΩ"}


class _UnclearUnit(FaultgraphError):
    """`{}` in its message stands for the cell."""


def read_values(columns: Columns, ours: str) -> pd.DataFrame:
    values = parse_values(columns[ours], columns.table, are_limits=ours in ("min", "max", "limit"))
    columns.refuse(values["qualifier"] == AMBIGUOUS, ours, AMBIGUOUS_NUMBER)
    problem = "{} isn't a resistance; expected a value like 0.25, 350 mΩ, >10 MΩ or OL"
    columns.refuse(values["qualifier"] == UNREADABLE, ours, problem)
    return values


@dataclass(frozen=True, eq=False)
class OhmColumn:
    """Turns the values of one measurement, and of its limits, into ohms."""

    columns: Columns
    # The measured column, whose unit its limits share unless they state their own.
    measured: str
    # Whether each row expects a high resistance: insulation or isolation.
    expects_high: pd.Series
    options: ReadOptions
    report: FileReport
    # Whether the table's unit column, or a `Units:` line above it, is about this measurement.
    uses_unit_column: bool = False
    # The rows are a program's steps, so one column holds readings of every kind.
    by_step: bool = False

    def ohms(self, ours: str, values: pd.DataFrame) -> pd.Series:
        rows = values[values["number"].notna()]
        if rows.empty:
            return values["number"]
        written = rows["unit"]
        if ours in ("min", "max", "limit", "retest", self.measured):
            written = written.mask(written == "", self.columns[f"{self.measured}_unit"])
        if self.uses_unit_column:
            written = written.mask(written == "", self.columns["unit"])
        sizes = pd.Series(np.nan, index=values.index)
        groups = pd.DataFrame({"unit": written, "high": self.expects_high[rows.index]})
        for (unit, high), group in groups.groupby(["unit", "high"], sort=False):
            try:
                sizes[group.index] = self._size(ours, unit, high)
            except _UnclearUnit as unclear:
                every_row = pd.Series(True, index=group.index)
                self.columns.refuse(every_row, ours, unclear.message, *unclear.remedies)
        if used := sorted(sizes.dropna().unique()):
            self.report.units[self.columns.headers[ours]] = ", ".join(_SIZE_NAMES[s] for s in used)
        # Dividing keeps 350 mΩ at exactly 0.35 Ω, which matters for a value on its limit.
        ohms = (values["number"] * sizes).mask(sizes < 1, values["number"] / (1 / sizes).round())
        ohms = ohms.mask(sizes > 1, ohms.round(6))
        self.columns.refuse(ohms < _LOWEST_OHMS, ours, "{} is negative, which no resistance is")
        return ohms

    def limit(self, ours: str, values: pd.DataFrame) -> pd.Series:
        """Infinite for `OPEN`, and NaN where the row has no limit."""
        self.columns.refuse(values["qualifier"] == SHORTED, ours, "{} isn't a limit in ohms")
        return self.ohms(ours, values).mask(values["qualifier"] == OPEN, np.inf)

    def _size(self, ours: str, unit: str, high: bool) -> float:
        quantity = "insulation" if high else "resistance"
        names = [quantity, "value"] if self.measured == "value" else [quantity]
        ask = f"{quantity}={'Mohm' if high else 'ohm'}"
        if self.measured == "resistance" and self.uses_unit_column:
            # It may hold both kinds of reading, and have one unit for all.
            names.append("resistance")
        if self.by_step and self.measured != "insulation":
            names, ask = [self.measured, "resistance", "value"], f"{self.measured}=ohm"
        option = next(filter(None, map(self.options.units.get, names)), None)
        asked = None if option is None else named_ohms(option)
        if unit:
            return _written_size(unit, high, asked, quantity)

        headers = [self.columns.headers[name] for name in (ours, self.measured)]
        stated = [self.columns.unit(name) for name in (ours, self.measured)]
        for header, header_unit in zip(headers, stated, strict=True):
            if header_unit and (size := ohms_per(header_unit)):
                if high and has_lost_case(header_unit):
                    # Headers get their case changed, and no insulation column is in milliohms.
                    return MEGA
                if size == MEGA and not high and header.isupper():
                    return _settled(header_unit, asked, quantity)
                return _written_size(header_unit, high, asked, quantity)
        details = {header_key(key): text for key, text in self.columns.table.details.items()}
        keys = [f"{quantity}unit", "unit"] if self.uses_unit_column else [f"{quantity}unit"]
        for key in keys:
            text = details.get(key) or details.get(f"{key}s")
            # `Unit:` may as well name the unit under test.
            if text and (ohms_per(text) or (asked is None and "unit" not in details)):
                return _written_size(text, high, asked, quantity)
        if asked is not None:
            return asked
        is_ours = not any(stated) and header_key(headers[1]) in _HEADERS_IN_OHMS
        is_ours &= not high or self.by_step
        # Our own programs give their limits in ohms, for readings that are written beside them.
        limits = [self.columns.unit(name) or "" for name in ("min", "max") if name in self.columns]
        is_ours |= not any(stated) and set(map(ohms_per, limits)) == {1}
        if is_ours and not self._mentions_another_unit():
            return 1.0
        unknown = next(filter(None, stated), None)
        raise _UnclearUnit(
            (f"'{unknown[:40]}' in the header isn't a unit of resistance, and " if unknown else "")
            + "{} has no unit of its own",
            Remedy("Put it in the header, or give it for this file", "unit", ask),
        )

    def _mentions_another_unit(self) -> bool:
        """Whether a title such as `All values in kΩ`, or some column, casts doubt on ohms."""
        table = self.columns.table
        lines = [*table.titles, *(f"{key} {text}" for key, text in table.details.items())]
        lines += [" ".join(cells) for _, cells in table.notes]
        about_us = (line for line in lines if "insul" not in line.lower())
        words = [unit for line in about_us for unit in _UNIT_WITHOUT_NUMBER.findall(line)]
        unit_columns = [self.columns.headers.get(ours) for ours in ("unit", "resistance_unit")]
        for column in [*filter(None, unit_columns), *self.report.unused_columns]:
            cells = table.cells[column]
            words += cells[cells.str.fullmatch(r"\D{1,6}(?:(?i:ohms?)|Ω)|k")].unique().tolist()
        return any(ohms_per(word) not in (None, 1) for word in words)


def _written_size(unit: str, high: bool, asked: float | None, quantity: str) -> float:
    size = ohms_per(unit)
    if size is None:
        raise _UnclearUnit(
            f"the unit '{unit[:40]}' of {{}} isn't one of resistance, like mΩ or Mohm"
        )
    if has_lost_case(unit) and (high or unit.isupper()):
        return _settled(unit, asked, quantity)
    return size


def _settled(unit: str, asked: float | None, quantity: str) -> float:
    if asked in (MILLI, MEGA):
        return asked
    raise _UnclearUnit(
        f"the unit '{unit}' of {{}} could be milliohms or megohms",
        Remedy("Say that it is milliohms", "unit", f"{quantity}=mohm"),
        Remedy("Or megohms", "unit", f"{quantity}=Mohm"),
    )


def read_node_limit(
    columns: Columns, ours: str, options: ReadOptions, report: FileReport
) -> pd.Series:
    """A `max_resistance` or `min_insulation` column, in ohms."""
    if ours not in columns:
        return pd.Series(np.nan, index=columns.table.cells.index)
    is_insulation = ours == "min_insulation"
    measured = "insulation" if is_insulation else "resistance"
    high = pd.Series(is_insulation, index=columns.table.cells.index)
    resistances = OhmColumn(
        columns, measured if measured in columns else ours, high, options, report
    )
    limit = resistances.limit(ours, read_values(columns, ours))
    columns.refuse((limit <= 0) | np.isinf(limit), ours, "{} isn't a limit above zero")
    return limit
