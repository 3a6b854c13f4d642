"""Passing over a run's column of measurements or limits would pass the nodes that fail by it."""

import re

from faultgraph_ingestion.wiring.cells.columns import Columns, name_and_unit
from faultgraph_ingestion.wiring.cells.units import MEGA, OHM_UNIT, ohms_per
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import FileReport
from faultgraph_schema.errors import Remedy

_SETTING = re.compile(
    r"volt|time|current|temp|length|gauge|humid|type|colou?r|material|date|[(\[][kmu]?[vsa][)\]]"
    r"|\b(?:no|number|id|count|by)\b|#$"
)
_NOT_MEASURED_NOW = re.compile(r"nomin|expect|design|calc|\bref|lead|offset|tare|prev|last|typ")
_UPPER = re.compile(r"\b(?:max|maximum|upper|allow\w*)\b")
_LOWER = re.compile(r"(?<!\d )\b(?:min|minimum|lower)\b")
_LIMIT = re.compile(r"limit|toleran|thresh|\bspec\b")
_INSULATION = re.compile(r"insul|isol|megger|\bir\b")
_RESISTANCE = re.compile(r"resist|continu|\bmeas|reading|\br\b")
_A_VALUE = r"(?:[<>≤≥= ]*[-+.,]?[0-9][0-9.,]*(?:E[-+]?[0-9]+)?[^0-9]*|O\.?L|OPEN)"


def check_unused_columns(columns: Columns, options: ReadOptions, report: FileReport) -> None:
    for header in report.unused_columns:
        unit = name_and_unit(header)[1] or ""
        # A bare `m` is no milliohm here.
        size = (re.fullmatch(OHM_UNIT, unit) and ohms_per(unit)) or 0
        words = header.lower().replace("_", " ")
        has_values = columns.table.cells[header].str.fullmatch(_A_VALUE, case=False).any()
        if not has_values or (_SETTING.search(words) and not size):
            continue
        ours = _likely_column(columns, words, size)
        if ours is None:
            continue
        is_limit = ours not in ("resistance", "insulation")
        rivals = {ours, "value"} if ours == "resistance" else {ours, ours[:3], "limit"}
        rivals &= set(columns.headers)
        is_settled = any(is_limit or options.chooses(rival, columns.table) for rival in rivals)
        if is_settled or _NOT_MEASURED_NOW.search(words):
            report.warnings.append(f"the values under '{header}' aren't used")
            continue
        raise columns.table.error(
            f"looks like {'limits' if is_limit else 'readings'}",
            columns.table.header_row,
            header,
            [Remedy("Remove it, or say which column holds them", "column", f'"{ours}={header}"')],
        )


def _likely_column(columns: Columns, words: str, size: float) -> str | None:
    is_insulation = size >= MEGA or _INSULATION.search(words)
    if _UPPER.search(words) or _LOWER.search(words) or _LIMIT.search(words):
        if is_insulation:
            return "min_insulation"
        return "min" if _LOWER.search(words) else "max"
    if is_insulation:
        return "insulation"
    return "resistance" if size or _RESISTANCE.search(words) else None
