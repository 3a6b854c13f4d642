"""What the tester says of each row, in whichever column it stands.

A column that we have no name for is passed over only where it plainly holds no result or limit.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.wiring.cells.columns import Columns, name_and_unit
from faultgraph_ingestion.wiring.cells.values import MEGA, OHM_UNIT, ohms_per
from faultgraph_ingestion.wiring.logs import keywords
from faultgraph_ingestion.wiring.options import ReadOptions, ignoring
from faultgraph_ingestion.wiring.report import Advice, FileReport
from faultgraph_rules.wiring.outcomes import worst
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import FAIL, PASS, UNDECIDED
from faultgraph_schema.wording import some

_YES, _NO = ["yes", "y", "true", "1"], ["no", "n", "false", "0"]
_ASKS_IF_PASSED = dict.fromkeys(_YES, PASS) | dict.fromkeys(_NO, FAIL)
_ASKS_IF_FAILED = dict.fromkeys(_YES, FAIL) | dict.fromkeys(_NO, PASS)
_ANSWERS = {
    **dict.fromkeys(["pass", "passed", "ok"], _ASKS_IF_PASSED),
    **dict.fromkeys(["fail", "failed", "fault", "error"], _ASKS_IF_FAILED),
}
_BY_ITS_START = re.compile(r"(?is)^\W*(?:(pass)(?:ed)? *\(.*\)$|(fail).*)")

_VERDICT_HEADER = re.compile(r"status|result|verdict|outcome|pass|fail|state|error|fault|\bp f\b")
_UPPER = re.compile(r"\b(?:max|maximum|upper|hi|high|allow\w*)\b")
_LOWER = re.compile(r"(?<!\d )\b(?:min|minimum|lower|lo|low)\b")
_LIMIT = re.compile(r"limit|\btol|\bthr|\bspec\b")
_INSULATION = re.compile(r"insul|isol|megger|\bir\b")
_READING = re.compile(r"resist|continu|leak|\bmeas(?!ured (?:at|on|by))|reading(?! no)|\br\b")
_NOT_MEASURED_NOW = re.compile(r"nomin|expect|design|calc|\bref|lead|offset|tare|prev|last|typ")
_VALUE = re.compile(r"(?i)[<>≤≥= ]*[-+.,]?[0-9][0-9.,]*(?:E[-+]?[0-9]+)? ?\D{0,8}|O\.?L")
_FAULT_ID = re.compile(r"(?:F[0-9a-f]{8}\W*)+")


def meanings(cells: pd.Series, header: str) -> pd.Series:
    """An `Outcome`, "" for a blank, and NaN for what isn't a verdict."""
    known = keywords.STATUSES | _ANSWERS.get(header_key(header), {})
    return keywords.translate(cells, known, lambda cell: _BY_ITS_START.sub(r"\1\2", cell))


def objections(
    columns: Columns, headers: Iterable[str], options: ReadOptions, report: FileReport
) -> pd.Series:
    """The worst that these other columns say of each row: FAIL, UNDECIDED or nothing."""
    said = columns[""]
    for header in (header for header in headers if not options.ignores(header)):
        cells = columns.table.cells[header]
        distinct = cells.drop_duplicates()
        words = _column_says(columns, header, distinct, options, report).replace(PASS, "")
        if (words == "").all() or options.overrules("status", columns.table):
            continue
        words = cells.map(dict(zip(distinct, words, strict=True))).astype("str")
        rows = some(dict.fromkeys(columns.table.rows(cells.index[words != ""])))
        problem = f"row {rows} doesn't pass, because of what '{header}' says"
        report.warnings.append(Advice(problem, ignoring(header)))
        said = worst(said, words)
    return said


def _column_says(
    columns: Columns, header: str, cells: pd.Series, options: ReadOptions, report: FileReport
) -> pd.Series:
    table, title = columns.table, keywords.plain_words(header)
    for row, cell in cells.items():
        if " " in cell and keywords.FAULT.match(cell) and keywords.names_a_pin(cell):
            problem = f"'{cell[:80]}' reports an error in words; give it a row of its own"
            raise table.error(problem, row, header, [ignoring(header)])
    if _VERDICT_HEADER.search(title) or header_key(header) in _ANSWERS:
        # Our own programs name the fault that a row retests.
        return meanings(cells, header).mask(cells.str.fullmatch(_FAULT_ID), "").fillna(UNDECIDED)

    ours = _likely_column(header, title)
    is_name = header in columns.headers.values() or (not ours and keywords.names_a_fact(header))
    is_name |= keywords.is_ambient(header)
    if is_name:
        return _in_names(cells)
    verdicts = meanings(cells, header)
    unknown = cells[verdicts.isna()]
    if keywords.REMARKS.search(title):
        unknown = unknown[:0]
    elif unknown.str.fullmatch(_VALUE).any() and not _counts_rows(table.cells[header]):
        rivals = (ours or "", "value" if ours == "resistance" else "")
        if _NOT_MEASURED_NOW.search(title) or any(options.overrules(r, table) for r in rivals):
            report.warnings.append(f"the values under '{header}' aren't used")
            return _in_names(cells)
        raise _not_understood(table, header, ours)
    flags = unknown[~unknown.str.isdigit()]
    if ((flags.str.len() <= 2) | flags.str.lower().isin([*_YES, *_NO])).any():
        raise _not_understood(table, header, "status")
    alarming = cells.map(keywords.is_alarming) | (verdicts.isna() & (verdicts == PASS).any())
    # A person who remarks on a fault has seen one. Another column may only describe the wire.
    is_fault = cells.map(keywords.tells_of_a_fault) & bool(keywords.REMARKS.search(title))
    said = verdicts.fillna("").mask(verdicts.isna() & alarming, UNDECIDED)
    return said.mask(verdicts.isna() & is_fault, FAIL)


def _in_names(cells: pd.Series) -> pd.Series:
    """`F` may be a pin, and `DOOR OPEN` a signal, so only a plain failure counts."""
    says_failed = cells.str.fullmatch(keywords.PLAIN_FAILURE)
    return pd.Series(np.where(says_failed, FAIL, ""), cells.index, "str")


def check_is_no_result(table: Table, headers: Iterable[str], options: ReadOptions) -> None:
    """For the columns beside a unit's readings, whose cells are kept as facts about its run."""
    for header in (header for header in headers if not options.ignores(header)):
        cells, title = table.cells[header], keywords.plain_words(header)
        ours = _likely_column(header, title)
        is_known = keywords.names_a_fact(header) or _VERDICT_HEADER.search(title)
        is_known = (is_known and not ours) or keywords.REMARKS.search(title)
        if not is_known and cells.str.fullmatch(_VALUE).any() and not _counts_rows(cells):
            problem = "holds numbers that could be results, and names no pin"
            raise table.error(problem, table.header_row, header, [ignoring(header)])


def _counts_rows(cells: pd.Series) -> bool:
    steps = pd.to_numeric(cells.where(cells.str.isdigit()), errors="coerce").diff()[1:]
    return len(steps) > 1 and bool((steps == 1).all())


def _likely_column(header: str, title: str) -> str | None:
    unit = name_and_unit(header)[1] or ""
    # A bare `m` is no milliohm here.
    size = (re.fullmatch(OHM_UNIT, unit) and ohms_per(unit)) or 0
    if not size and re.search(r"volt|time|temp|current|date", title) and "leak" not in title:
        return None
    is_insulation = size >= MEGA or _INSULATION.search(title)
    if _UPPER.search(title) or _LOWER.search(title) or _LIMIT.search(title):
        return "min_insulation" if is_insulation else "min" if _LOWER.search(title) else "max"
    if is_insulation and not re.search("type|material|colou?r", title):
        return "insulation"
    return "resistance" if size or _READING.search(title) else None


def _not_understood(table: Table, header: str, ours: str | None) -> Exception:
    what = {"status": "verdicts", "resistance": "readings", "insulation": "readings"}
    problem = f"looks like {what.get(ours, 'limits')}" if ours else "could hold readings or limits"
    name_it = Remedy("Say which column holds them", "column", f'"{ours or "value"}={header}"')
    return table.error(problem, table.header_row, header, [name_it, ignoring(header)])
