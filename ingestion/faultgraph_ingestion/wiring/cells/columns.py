"""Which of a table's columns is which of ours."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

import pandas as pd
import pyarrow as pa

from faultgraph_ingestion.tables import Table, header_key, split_unit
from faultgraph_ingestion.tables.workbooks.sheet import HIDDEN, READ, SKIP, STRUCK, UNSAVED
from faultgraph_ingestion.wiring.cells.column_names import RUN_COLUMNS, TOPOLOGY_COLUMNS, Names
from faultgraph_ingestion.wiring.cells.pins import DESIGNATOR
from faultgraph_ingestion.wiring.cells.values import OHM_UNIT
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import InputError, Remedy
from faultgraph_schema.wording import some

# Mapped to one of our columns, this says that the file has no such column.
NO_COLUMN = "none"
# Mapped to headers, keys or sheets, with commas between them, this says that they hold no results.
IGNORE = "ignore"
# Mapped to names, with commas between them, this says what logs call the aircraft.
AIRCRAFT = "aircraft"

_TRAILING_UNIT = re.compile(rf"(.*?)(?:^|[ _/,]+(?:in )?)({OHM_UNIT}|(?i:mm|cm|m))")
_UNIT_AMONG_WORDS = re.compile(rf"(?<!\w){OHM_UNIT}(?!\w)")
# Taking the wrong one of two such columns could hide a failure.
_NEVER_PICKED = ("resistance", "insulation", "value", "label")
_MARK_SETTINGS = {HIDDEN: ("hidden", "hidden-rows"), STRUCK: ("struck-out", "struck-rows")}
_TEST_VOLTAGE = re.compile(
    r"[(\[]?(?:@ ?|\bat )?(?<![0-9.])[0-9.]+ ?k?V(?: ?DC)?(?![a-z])[)\]]?", re.I
)


def name_and_unit(header: str) -> tuple[str, str | None]:
    """`R (mΩ)`, `R [mΩ]`, `R / mΩ` and `R_mΩ` all give `R` and `mΩ`."""
    if plainer := _TEST_VOLTAGE.sub("", header[:200]).strip():
        header = f"{plainer})" if plainer.count("(") > plainer.count(")") else plainer
    name, unit = split_unit(header)
    if unit is not None:
        among_words = _UNIT_AMONG_WORDS.search(unit)
        return name, among_words[0] if among_words else unit
    match = _TRAILING_UNIT.fullmatch(unicodedata.normalize("NFKC", header[:200]))
    return (match[1], match[2]) if match else (header, None)


@dataclass(frozen=True, eq=False)
class Columns:
    """A table under our column names."""

    table: Table
    headers: dict[str, str]

    def __contains__(self, ours: str) -> bool:
        return ours in self.headers

    def __getitem__(self, ours: str) -> pd.Series:
        """A column's cells, all empty if the table lacks it."""
        if ours in self.headers:
            return self.table.cells[self.headers[ours]]
        return self._blank.copy(deep=False)

    @cached_property
    def _blank(self) -> pd.Series:
        index = self.table.cells.index
        return pd.Series(pa.repeat("", len(index)), index=index, dtype="str")

    def unit(self, ours: str) -> str | None:
        return name_and_unit(self.headers[ours])[1]

    def only(self, rows: pd.Series) -> "Columns":
        return self if rows.all() else self.with_cells(self.table.cells[rows])

    def with_cells(self, cells: pd.DataFrame) -> "Columns":
        return Columns(replace(self.table, cells=cells), self.headers)

    def with_column(self, ours: str, cells: pd.Series) -> "Columns":
        return self.with_columns({ours: cells})

    def with_columns(self, columns: Mapping[str, pd.Series]) -> "Columns":
        headers = {ours: self.headers.get(ours, f"{ours}*") for ours in columns}
        cells = self.table.cells.assign(**{headers[ours]: columns[ours] for ours in columns})
        return Columns(replace(self.table, cells=cells), self.headers | headers)

    def refuse(self, bad: pd.Series, ours: str, problem: str, *remedies: Remedy) -> None:
        if bad.any():
            self.table.refuse(bad, self.headers[ours], problem, *remedies)

    def list_rows(self, marked: pd.Series) -> str:
        return some(dict.fromkeys(self.table.rows(marked.index[marked])))

    def error(self, problem: str, row: int, ours: str, *remedies: Remedy) -> InputError:
        return self.table.error(problem, row, self.headers.get(ours), remedies)

    def missing(self, what: str, ours: str) -> InputError:
        return self.table.error(
            f"there is no column for {what}. The header has: {self.table.list_columns()}",
            self.table.header_row,
            remedies=[Remedy("If it is one of those, say so", "column", f"{ours}=HEADER")],
        )

    def end(self, side: str) -> tuple[str, str | None] | None:
        """The columns that name one end of a row: a node or plug, and maybe its pin.

        `side` is "from", "to", or "" for a row about a single pin.
        """
        whole, plug, pin = (
            (side, f"{side}_plug", f"{side}_pin") if side else ("node", "plug", "pin")
        )
        if not side and whole in self:
            return whole, None
        if pin in self and (plug in self or whole in self):
            return plug if plug in self else whole, pin
        return next(((ours, None) for ours in (whole, pin, plug) if ours in self), None)

    def describe(self, report: FileReport, used: Iterable[str | None]) -> None:
        wanted = set(used)
        report.columns = {ours: theirs for ours, theirs in self.headers.items() if ours in wanted}
        report.unused_columns = [c for c in self.table.columns if c not in report.columns.values()]
        if self.table.origins:
            report.columns = {}
        report.count("rows", len(set(self.table.rows(self.table.cells.index))))
        self._check_marked_rows(report)
        self._check_errors(wanted)
        for reason in dict.fromkeys(self.table.skipped.values()):
            rows = [row for row, why in self.table.skipped.items() if why == reason]
            report.warnings.append(f"skipped {_rows_which(rows)} {reason}")

    def _check_marked_rows(self, report: FileReport) -> None:
        marks = {
            row: mark for row, mark in self.table.marks.items() if row >= self.table.header_row
        }
        open_questions, remedies = [], []
        for how, choice in dict.fromkeys(marks.values()):
            rows = [row for row, mark in marks.items() if mark == (how, choice)]
            if choice:
                done = "read" if choice == READ else "left out"
                report.warnings.append(f"{done} {_rows_which(rows)} {how}")
            else:
                open_questions.append(f"{_rows_which(rows)} {how}")
                kind, setting = _MARK_SETTINGS[how]
                remedies.append(Remedy(f"Say whether {kind} rows count", setting, f"{READ}|{SKIP}"))
        if open_questions:
            problem = f"it is unclear what to do with {', and with '.join(open_questions)}"
            raise self.table.error(problem, remedies=remedies)

    def _check_errors(self, used: set[str | None]) -> None:
        """Read as a blank, a broken limit would give way to the default."""
        for ours in filter(used.__contains__, self.headers):
            cells = self[ours]
            if (broken := cells[cells.str.startswith("#")]).size:
                is_error = broken.str.fullmatch(rf"#[A-Z/0]+[!?]|#{{3,}}|{UNSAVED}.*")
                is_error |= (broken == "#N/A") & (ours.startswith(("min", "max", "limit")))
                self.refuse(is_error, ours, "{} is a spreadsheet's error; correct its formula")


def _rows_which(rows: list[int]) -> str:
    return f"rows {some(rows, 10)}, each of which" if len(rows) > 1 else f"row {rows[0]}, which"


@cache
def _ranked_keys(of_run: bool) -> dict[str, tuple[str, int]]:
    names: Names = RUN_COLUMNS if of_run else TOPOLOGY_COLUMNS
    return {
        key: (ours, rank)
        for ours, keys in reversed(names.items())
        for rank, key in reversed(list(enumerate(keys)))
    }


def is_known_header(header: str) -> bool:
    return header_key(header) in _ranked_keys(of_run=False)


def expected_headers(mapped: Mapping[str, str], *, of_run: bool) -> list[str]:
    return [*_ranked_keys(of_run), *mapped.values()]


def is_ignored(name: str, mapped: Mapping[str, str]) -> bool:
    ignored = mapped.get(IGNORE, "")
    return bool(ignored) and header_key(name) in map(header_key, [ignored, *ignored.split(",")])


def with_first_row(table: Table) -> Table:
    """A table with no header has lost its first row to one. Put it back; the columns keep it too.

    Such a header starts with no name that we know, and has a pin or a number over others like it.
    """
    written = {name: table.repeats.get(name, name) for name in table.columns}
    keys = [header_key(text) for text in written.values() if len(text) > 1]
    is_headed = any(key in _ranked_keys(of_run) for of_run in (False, True) for key in keys[:1])
    if is_headed or table.origins or table.header_row in table.cells.index:
        return table
    if not any(
        re.fullmatch(form, text) and not table.cells[name].str.fullmatch(form).mean() <= 0.5
        for name, text in written.items()
        for form in (rf"{DESIGNATOR}[-.:/ ]\w{{1,4}}", "[0-9]+")
    ):
        return table
    first = {name: re.sub(r"^column \d+$", "", text) for name, text in written.items()}
    row = pd.DataFrame(first, index=[table.header_row], dtype="str")
    return replace(table, cells=pd.concat([row, table.cells]))


def match_columns(table: Table, mapped: Mapping[str, str], *, of_run: bool) -> Columns:
    """The user's own mappings first, then the usual headers."""
    headers = {}
    for ours, theirs in mapped.items():
        if ours in (RUN_COLUMNS if of_run else TOPOLOGY_COLUMNS) and (found := table.find(theirs)):
            headers[ours] = found

    keys = _ranked_keys(of_run)
    settled = {*headers, *(ours for ours, theirs in mapped.items() if theirs.lower() == NO_COLUMN)}
    candidates: dict[str, list[tuple[int, str]]] = {}
    for column in (column for column in table.columns if not is_ignored(column, mapped)):
        written = table.repeats.get(column, column)
        name, unit = name_and_unit(written)
        known = keys.get(header_key(written)) or keys.get(header_key(name))
        if known is None and of_run and not name and unit and re.fullmatch(OHM_UNIT, unit):
            known = "value", 0
        if known and known[0] not in settled and column not in headers.values():
            candidates.setdefault(known[0], []).append((known[1], column))
    _share_between_ends(candidates, headers, table)
    _share_units(candidates, headers, table)

    for ours, found_columns in candidates.items():
        (rank, best), *others = sorted(found_columns)
        if others and others[0][0] == rank and ours in ("net", "device"):
            # Each end of a wire has its own `Signal` and `Device`.
            continue
        if others and (others[0][0] == rank or ours in _NEVER_PICKED):
            raise table.error(
                f"both '{best}' and '{others[0][1]}' could be the column '{ours}'",
                table.header_row,
                remedies=[Remedy("Choose one", "column", f"{ours}=HEADER")],
            )
        headers[ours] = best
    for side in ("from", "to"):
        _settle_end(side, headers)
    if {"device", "pin"} <= set(headers) and not {"plug", "node", "equipment"} & set(headers):
        headers["plug"] = headers.pop("device")
    if not of_run and {"to", "to_plug"} & set(headers) and not any("from" in o for o in headers):
        # As in `Connector, Pin, To Connector, To Pin`.
        own = {"plug": "from_plug", "pin": "from_pin"} if "pin" in headers else {"node": "from"}
        headers = {own.get(ours, ours): theirs for ours, theirs in headers.items()}
    in_order = sorted(headers.items(), key=lambda item: table.columns.index(item[1]))
    return Columns(table, dict(in_order))


def _settle_end(side: str, headers: dict[str, str]) -> None:
    """`From Location`, `From Device` and `From Connector Pin` mean what the others leave open."""
    plug, pin, device = f"{side}_plug", f"{side}_pin", f"{side}_device"
    for _ in range(2):
        if device in headers and not {side, plug} & set(headers):
            headers[side] = headers.pop(device)
        if f"{side}_location" in headers and not {device, plug} & set(headers):
            headers[device] = headers.pop(f"{side}_location")
    if plug in headers and pin not in headers and "pin" in header_key(headers.get(side, "")):
        headers[pin] = headers.pop(side)


def _share_units(
    candidates: dict[str, list[tuple[int, str]]], headers: dict[str, str], table: Table
) -> None:
    """In `Resistance, Unit, Insulation, Unit`, each unit is that of the column before it."""
    measured = {
        headers.get(ours) or min(candidates[ours])[1]: ours
        for ours in ("resistance", "insulation")
        if ours in headers or ours in candidates
    }
    units = candidates.get("unit", [])
    owners = [measured.get(table.columns[table.columns.index(unit) - 1]) for _, unit in units]
    if len(units) == 2 and all(owners):
        candidates |= {f"{ours}_unit": [unit] for ours, unit in zip(owners, units, strict=True)}
        del candidates["unit"]


def _share_between_ends(
    candidates: dict[str, list[tuple[int, str]]], headers: dict[str, str], table: Table
) -> None:
    """In `From, Pin, To, Pin` and `Connector, Pin, Connector, Pin`, only order tells the end."""

    def position(side: str) -> int | None:
        for ours in (f"{side}_plug", side):
            if ours in headers or ours in candidates:
                return table.columns.index(headers.get(ours) or min(candidates[ours])[1])
        return None

    for part in ("plug", "pin"):
        pair = candidates.get(part, [])
        taken = {f"from_{part}", f"to_{part}"} & {*candidates, *headers}
        if len(pair) == 2 and pair[0][0] == pair[1][0] and not taken:
            start, end = position("from"), position("to")
            if part == "pin" and (start is None or end is None):
                continue
            first, second = pair[::-1] if (start or 0) > (end or 0) else pair
            candidates |= {f"from_{part}": [first], f"to_{part}": [second]}
            del candidates[part]
