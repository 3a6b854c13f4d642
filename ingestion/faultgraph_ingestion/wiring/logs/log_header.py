"""What the `key: value` lines of a tester's log say about the run."""

import contextlib
import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, split_unit
from faultgraph_ingestion.tables.headers import REPEATED_KEY, read_preamble
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.wiring.cells.columns import Columns

_SERIAL = re.compile(
    r"(?:dut|uut|unit|aircraft|airframe|harness)?(?:m?sn|serial(?:number|no|nr)?)|seriennummer"
)
_DATE = re.compile(r"(?:test|run|start)?(?:date|datetime|timestamp)|tested(?:on)?|started|datum")
_TESTER = re.compile(r"(?:tester|(?:test)?station|testsystem)(?:id|name|no|sn)?")
_VERDICT = re.compile(r"(?:overall|test|final|dut|uut)?(?:result|status|verdict)")
_FAILED = re.compile(r"\W*(?:test )?fail(?:ed)?\W*", re.IGNORECASE)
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

    @property
    def says_failed(self) -> bool:
        return any(
            value.lower().startswith("fail") and _VERDICT.fullmatch(header_key(split_unit(key)[0]))
            for key, value in self.details.items()
        )


def _possible_dates(text: str) -> set[datetime.date]:
    day, dates = _TIME_OF_DAY.sub("", text[:100]), set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            dates.add(datetime.datetime.strptime(day, form).date())
    return dates


def _stated(details: dict[str, str], pattern: re.Pattern[str]) -> str | None:
    values = (value for key, value in details.items() if pattern.fullmatch(header_key(key)))
    return next((value for value in values if value.lower() not in MISSING), None)


def _details_by_row(table: Table) -> Iterator[tuple[int | None, dict[str, str]]]:
    """Those above the header, then those of a footer or of a log that was appended."""
    yield None, table.details
    for row, cells in table.notes:
        says_failed = _FAILED.fullmatch(cells[0][:200])
        yield row, {"Result": "FAIL"} if says_failed else read_preamble([(row, cells)], ",")[0]


def _serials(columns: Columns) -> Iterator[tuple[str, int | None, str | None]]:
    """Each serial number that a table states, with its row and column."""
    for row, details in _details_by_row(columns.table):
        for serial in (_stated(details, _SERIAL) or "").split(REPEATED_KEY):
            yield serial, row, None
    for row, serial in columns["serial"].drop_duplicates().items():
        yield serial, row, columns.headers.get("serial")


def log_header(tables: Sequence[Columns]) -> LogHeader:
    """What the tables of one run say together. They must be about one serial number."""
    details: dict[str, str] = {}
    serial = None
    for columns in tables:
        table = columns.table
        for row, said in _details_by_row(table):
            source = f"row {row}" if row else table.sheet or Path(table.file).name
            for key, value in said.items():
                details[key if details.get(key, value) == value else f"{key} ({source})"] = value
        for stated, row, column in _serials(columns):
            if stated and serial and stated != serial:
                problem = f"one run can't be of both serial '{serial}' and serial '{stated}'"
                raise table.error(problem, row, column)
            serial = serial or stated or None

    written = _stated(details, _DATE)
    dates = _possible_dates(written) if written else set()
    warnings = []
    if written and len(dates) != 1:
        why = "could have its day or its month first" if dates else "isn't in a known form"
        warnings.append(f"The log's date '{written}' {why}, so it isn't used; give it with --date.")
    date = dates.pop() if len(dates) == 1 else None
    return LogHeader(details, serial, date, _stated(details, _TESTER), warnings)
