"""A bench tester's table: a row for each unit, with its verdict and its errors in words."""

import re
from dataclasses import replace

from faultgraph_ingestion.tables import Table, header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.logs.layouts.error_list import read_error, split_errors
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    LogEntry,
    Logged,
    LogSource,
    as_readings,
    of_one_unit,
)
from faultgraph_ingestion.wiring.logs.log_header import read_header, stated_verdict
from faultgraph_ingestion.wiring.logs.statuses import check_is_no_result
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import PASS

_ERRORS = re.compile(
    r"(?:error|fault|failure|fail|defect)s?(?:list|details?|messages?|description|info|text)?"
    r"|details?|messages?|fehler"
)
_HEADERS = ("no", "serial", "sn", "program", "verdict", "result", "date", "time", "errors")
_NO_ERROR = {*MISSING, "0", "no error", "no errors"}


def read(source: LogSource) -> list[Logged]:
    runs, others = [], []
    for table in source.tables_headed(_HEADERS):
        errors = [name for name in table.columns if _ERRORS.fullmatch(header_key(name))]
        # Such a header may also stand over a count.
        errors = [name for name in errors if not table.cells[name].str.isdigit().all()]
        units = table.cells.to_dict("index") if errors else {}
        if any(read_header(facts).verdict for facts in units.values()):
            check_is_no_result(table, set(table.columns) - set(errors), source.options)
            runs += [_unit(table, row, facts, errors) for row, facts in units.items()]
        else:
            others.append(table)
    return [replace(run, other_sheets=others) for run in runs]


def _unit(table: Table, row: int, cells: dict[str, str], errors: list[str]) -> Logged:
    facts = table.details | {name: text for name, text in cells.items() if name not in errors}
    entries: list[LogEntry] = []
    refusal = None
    try:
        for column in errors:
            for error in split_errors(cells[column]):
                if error.lower() not in _NO_ERROR and stated_verdict(error) != PASS:
                    entries += read_error(error, table.file, row, column)
    except InputError as unread:
        refusal = unread
    has_verdict = read_header(facts).verdict is not None
    if not (has_verdict or entries or refusal):
        refusal = table.error("this unit has neither a verdict nor an error", row)
    return Logged(
        [as_readings(entries, of_one_unit(table, row), facts)],
        "a row for each unit",
        lists_failures_only=has_verdict,
        refusal=refusal,
    )
