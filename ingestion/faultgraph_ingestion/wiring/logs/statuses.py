"""The tester's own verdict on each row, in whichever columns the file gives it."""

import re

import pandas as pd

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs.keywords import STATUSES, translate
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import Advice, FileReport
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import FAIL, PASS

_YES, _NO = ["yes", "y", "true", "1"], ["no", "n", "false", "0"]
_ASKS_IF_PASSED = dict.fromkeys(_YES, PASS) | dict.fromkeys(_NO, FAIL)
_ASKS_IF_FAILED = dict.fromkeys(_YES, FAIL) | dict.fromkeys(_NO, PASS)
_ANSWERS = {
    **dict.fromkeys(["pass", "passed", "ok"], _ASKS_IF_PASSED),
    **dict.fromkeys(["fail", "failed"], _ASKS_IF_FAILED),
}
_VERDICT_HEADER = re.compile(r"status|result|verdict|pass|fail|state|error|fault|p/f", re.I)
# Under other headers, `F` may be a pin and `open` what is expected.
_PLAIN_FAILURE = r"\W*(?:fail(?:ed|ure)?|nok|not ok|no.?go)\W*"
_PASS_BY_ITS_START = r"(?i)^\W*(pass)(?:ed)? *\(.*\)$"
_FAIL_BY_ITS_START = r"(?i)^\W*(fail).*"


def meanings(cells: pd.Series, header: str) -> pd.Series:
    """PASS, FAIL, NOT_MEASURED, "" for a blank, and NaN for what isn't a verdict."""
    for start in (_PASS_BY_ITS_START, _FAIL_BY_ITS_START):
        cells = cells.str.replace(start, r"\1", regex=True)
    return translate(cells, STATUSES | _ANSWERS.get(header_key(header), {}))


def read_statuses(columns: Columns, options: ReadOptions, report: FileReport) -> pd.Series:
    """A failure in any column counts, unless the user has said which one is the status."""
    header = columns.headers.get("status", "")
    statuses = meanings(columns["status"], header)
    columns.refuse(statuses.isna(), "status", "{} isn't a status; expected pass or fail")
    if options.chooses("status", columns.table):
        return statuses
    for other in report.unused_columns:
        cells = columns.table.cells[other]
        failed = cells.str.fullmatch(_PLAIN_FAILURE, case=False)
        if _VERDICT_HEADER.search(other) or header_key(other) in _ANSWERS:
            failed |= meanings(cells, other) == FAIL
        if (news := failed & (statuses != FAIL)).any():
            rows = columns.list_rows(news)
            problem = f"row {rows} counts as failed by the tester, since '{other}' says so"
            remedy = Remedy("To heed one column only, name it", "column", "status=HEADER")
            report.warnings.append(Advice(problem, remedy))
            statuses = statuses.mask(failed, FAIL)
    return statuses
