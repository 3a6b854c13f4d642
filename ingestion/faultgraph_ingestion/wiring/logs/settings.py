"""Lines that hold for the rows under them, such as `Max resistance: 1 Ω` and `Insulation test`."""

import re
from dataclasses import replace

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.headers import read_preamble
from faultgraph_ingestion.wiring.cells.columns import Columns, name_and_unit
from faultgraph_ingestion.wiring.cells.values import ohms_per
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, HIPOT, INSULATION, ISOLATION

_WIRE = "(?:(?:continuity|cont|conn(?:ection)?|wire)(?:res(?:is(?:tance)?)?)?|resistance|r)"
_INSULATION = "(?:(?:insulation|insul)(?:res(?:is(?:tance)?)?)?|ir)"
_VOLTS = "(?:test)?volt(?:age|s)?"
_SETTINGS = {
    "max_resistance": rf"max(?:imum)?{_WIRE}|{_WIRE}(?:max|limit|threshold)",
    "min_insulation": rf"min(?:imum)?{_INSULATION}|{_INSULATION}(?:min|limit|threshold)",
    "unit": "units?",
    "resistance_unit": "resistanceunits?",
    "insulation_unit": "insulationunits?",
    "volts": rf"{_VOLTS}|prüfspannung",
    "insulation_volts": rf"(?:{_INSULATION}|isolation){_VOLTS}",
    "hipot_volts": rf"(?:hipot|dwv|dielectric|withstand){_VOLTS}",
}
_LIMITS = ("max_resistance", "min_insulation")

_TITLE = re.compile(
    r"\W*(?:(?:test(?: type)?|type|section)\W+)?"
    rf"({CONTINUITY}|{INSULATION}|{ISOLATION}|{HIPOT}|{DIODE})"
    r"(?: resistance)?(?: (?:test|check|result)s?)?\W*"
)


def setting_of(key: str, options: ReadOptions) -> str | None:
    name = header_key(name_and_unit(key)[0])
    for ours in _LIMITS:
        if header_key(options.columns.get(ours, "")) in {name, header_key(key)} - {""}:
            return ours
    return next((ours for ours, form in _SETTINGS.items() if re.fullmatch(form, name)), None)


def stated(columns: Columns, options: ReadOptions) -> dict[str, tuple[str, str]]:
    """The key and the text of each setting above a table."""
    details = columns.table.details.items()
    return {ours: (key, text) for key, text in details if (ours := setting_of(key, options))}


def overlaid(
    details: dict[str, str], later: dict[str, str], options: ReadOptions
) -> dict[str, str]:
    """A later `Unit:` replaces an earlier `Units:`."""
    replaced = {setting_of(key, options) for key in later} - {None}
    return {
        k: text for k, text in details.items() if setting_of(k, options) not in replaced
    } | later


def by_settings(columns: Columns, options: ReadOptions) -> list[Columns]:
    """The table, cut wherever a line changes a setting."""
    table = columns.table
    parts, details, rest = [], table.details, table.cells
    for row, cells in table.notes:
        said = read_preamble([(row, cells)], (table.separator or "").strip())[0]
        news = {
            k: text for k, text in said.items() if setting_of(k, options) and details.get(k) != text
        }
        below = rest.loc[row:]
        if news and below.empty:
            if any("volts" not in (setting_of(key, options) or "") for key in news) and len(rest):
                raise table.error(
                    "this limit or unit stands under its rows; put it above them", row
                )
        elif news:
            _check_units(columns, news, row, options)
            parts.append(replace(table, cells=rest.loc[:row], details=details))
            details, rest = overlaid(details, news, options), below
    parts.append(replace(table, cells=rest, details=details))
    whole = [Columns(part, columns.headers) for part in parts if len(part.cells)]
    return [with_stated_limits(part, options) for part in whole]


def _check_units(columns: Columns, news: dict[str, str], row: int, options: ReadOptions) -> None:
    for key, text in news.items():
        setting = setting_of(key, options) or ""
        for ours in ("value", "resistance", "insulation"):
            own = ours in columns and columns.unit(ours)
            if own and setting in ("unit", f"{ours}_unit") and ohms_per(text) != ohms_per(own):
                problem = f"this line gives the unit '{text}', and the header gives '{own}'"
                raise columns.table.error(problem, row, columns.headers[ours])


def with_stated_limits(columns: Columns, options: ReadOptions) -> Columns:
    """A limit above the header fills the blanks of its column, or becomes one."""
    for ours, (key, text) in stated(columns, options).items():
        limit = re.split(r"@| at ", text)[0].strip()
        if ours in _LIMITS and ours in columns:
            if limit[-1:].isdigit():
                limit += f" {name_and_unit(key)[1] or ''}"
            columns = columns.with_column(ours, columns[ours].replace("", limit.strip()))
        elif ours in _LIMITS:
            table = replace(columns.table, cells=columns.table.cells.assign(**{key: limit}))
            columns = Columns(table, columns.headers | {ours: key})
    return columns


def _kind(title: str) -> str | None:
    match = _TITLE.fullmatch(title[:100].lower())
    return match[1] if match else None


def split_sections(columns: Columns) -> tuple[Columns, pd.Series]:
    """The table without lines such as `Insulation test`, and the kind that each row is under."""
    table = columns.table
    if table.origins:
        return columns, columns[""]
    # Limits stated above the header fill columns of their own, a title's row included.
    rest = table.cells.iloc[:, 1:].drop(columns=list(table.details), errors="ignore")
    lone = table.cells.iloc[:, 0][(rest == "").all(axis="columns")]
    lines = {**lone.to_dict(), **{row: " ".join(cells) for row, cells in table.notes}}
    kinds = {row: kind for row, line in lines.items() if (kind := _kind(line))}
    above = [*table.titles, *(f"{key}: {value}" for key, value in table.details.items())]
    if len(named := set(filter(None, map(_kind, above)))) == 1:
        kinds[table.header_row] = named.pop()
    columns = columns.only(pd.Series(~table.cells.index.isin(kinds), index=table.cells.index))
    starts = pd.Series(kinds, index=pd.Index(sorted(kinds), dtype="int64"), dtype="str")
    return columns, starts.reindex(columns.table.cells.index, method="ffill").fillna("")
