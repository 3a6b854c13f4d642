"""Lines such as `Units: mΩ` and `Max resistance: 1 Ω`, which hold for the rows under them."""

import re
from dataclasses import replace

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.headers import read_preamble
from faultgraph_ingestion.wiring.cells.columns import Columns, name_and_unit
from faultgraph_ingestion.wiring.cells.units import ohms_per
from faultgraph_ingestion.wiring.options import ReadOptions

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
            limit += f" {name_and_unit(key)[1] or ''}" * limit[-1:].isdigit()
            columns = columns.with_column(ours, columns[ours].replace("", limit.strip()))
        elif ours in _LIMITS:
            table = replace(columns.table, cells=columns.table.cells.assign(**{key: limit}))
            columns = Columns(table, columns.headers | {ours: key})
    return columns
