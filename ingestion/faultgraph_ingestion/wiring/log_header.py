"""What the `key: value` lines of a tester's log say about the run."""

import contextlib
import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faultgraph_ingestion.tables import header_key
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.columns import Columns

_SERIAL = re.compile(
    r"(?:dut|uut|unit|aircraft|airframe|harness)?(?:m?sn|serial(?:number|no|nr)?)|seriennummer"
)
_DATE = re.compile(r"(?:test|run|start)?(?:date|datetime|timestamp)|tested(?:on)?|started|datum")
_TESTER = re.compile(r"(?:tester|(?:test)?station|testsystem)(?:id|name|no|sn)?")
_TIME_OF_DAY = re.compile(r"[T ,]+\d{1,2}:\d\d.*")
_DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)


@dataclass(frozen=True)
class LogHeader:
    details: dict[str, str] = field(default_factory=dict)
    serial: str | None = None
    date: datetime.date | None = None
    tester: str | None = None
    warnings: list[str] = field(default_factory=list)


def _possible_dates(text: str) -> set[datetime.date]:
    day, dates = _TIME_OF_DAY.sub("", text[:100]), set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            dates.add(datetime.datetime.strptime(day, form).date())
    return dates


def _stated(details: dict[str, str], pattern: re.Pattern[str]) -> str | None:
    values = (value for key, value in details.items() if pattern.fullmatch(header_key(key)))
    return next((value for value in values if value.lower() not in MISSING), None)


def log_header(tables: Sequence[Columns]) -> LogHeader:
    """What the tables of one run say together. They must be about one serial number."""
    details: dict[str, str] = {}
    serial = None
    for columns in tables:
        table = columns.table
        for key, value in table.details.items():
            differs = details.get(key, value) != value
            details[f"{key} ({table.sheet or Path(table.file).name})" if differs else key] = value
        in_rows = columns["serial"].drop_duplicates()
        for row, stated in [(None, _stated(table.details, _SERIAL)), *in_rows.items()]:
            if stated and serial and stated != serial:
                problem = f"one run can't be of both serial '{serial}' and serial '{stated}'"
                raise table.error(problem, row, columns.headers["serial"] if row else None)
            serial = serial or stated or None

    written = _stated(details, _DATE)
    dates = _possible_dates(written) if written else set()
    warnings = []
    if written and len(dates) != 1:
        why = "could have its day or its month first" if dates else "isn't in a known form"
        warnings.append(f"The log's date '{written}' {why}, so it isn't used; give it with --date.")
    date = dates.pop() if len(dates) == 1 else None
    return LogHeader(details, serial, date, _stated(details, _TESTER), warnings)
