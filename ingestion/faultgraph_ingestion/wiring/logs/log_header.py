"""What the `key: value` lines of a tester's log say about the run."""

import contextlib
import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, split_unit
from faultgraph_ingestion.tables.headers import REPEATED_KEY, read_preamble
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.tables.workbooks.sheet import UNSAVED, unsaved_formula
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.report import Advice
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import FAIL, PASS

_OF_THE_UNIT = "dut|uut|unit|aircraft|airframe|harness|cable"
_SERIAL = re.compile(rf"(?:{_OF_THE_UNIT})?(?:m?sn|serial(?:number|n[o0r])?)|seriennummer")
_DATE = re.compile(r"(?:test|run|start)?(?:date|datetime|timestamp)|tested(?:on)?|started|datum")
_TIME = re.compile(r"(?:test|run|start)?time|uhrzeit|zeit")
_TESTER = re.compile(r"(?:tester|(?:test)?station|testsystem)(?:id|name|no|sn)?")
_REVISION = re.compile(
    rf"(?:{_OF_THE_UNIT}|design|drawing|dwg|part|wiring)?rev(?:ision)?(?:ofuut|no|level)?"
)
_VERDICT = re.compile(
    r"(?:overall|test|final|dut|uut)?(?:test)?(?:result|status|verdict|outcome|passfail)|ergebnis"
)
_ERROR_COUNT = re.compile(r"\w*(?:errors|failures|faults|errorcount)(?:found)?|(?:tests)?failed")
_FAILED = re.compile(r"\W*(?:test )?(?:fail(?:ed)?|bad|ng|nok|no.?go)\W*", re.IGNORECASE)
_PASSED = re.compile(r"\W*(?:test )?(?:pass(?:ed)?|good|ok)\W*", re.IGNORECASE)
_FAULTS = r"(?:errors?|fail(?:ure)?s?|faults|failed (?:tests|steps|readings|results))"
_FAILURES_ONLY = re.compile(rf"\b{_FAULTS}[ _-]only\b|\bonly {_FAULTS}\b|\bnur fehler", re.I)
_CUT_SHORT = re.compile(
    # `Retest failures only` is about what was tested, not about what is listed.
    r"\bre-?(?:test|run)\w*\W+(?:of )?(?:only )?(?:the )?(?:fail|error)|"
    r"\b(?:abort(?:ed)?|partial|incomplete|interrupted|cancell?ed|terminated|stopped|truncated"
    r"|too many errors|selected (?:tests|steps|points|pins|nets)"
    r"|(?:stop|halt) (?:on|at|after) (?:first )?(?:fail|error))",
    re.IGNORECASE,
)
_SWITCHED_OFF = re.compile(r"[:=] *(?:no|n|off|false|0|disabled|none)\W*$", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?:^|[T ,]+)(\d{1,2}):(\d\d)(?::(\d\d))?[.,\d]* ?([AP]M)?.*", re.I)
_DATE_FORMS = (
    *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d.%m.%Y", "%d.%m.%y"),
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%y", "%m/%d/%y"),
    *("%d %b %Y", "%d %b %y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y"),
)


@dataclass(frozen=True)
class LogHeader:
    details: dict[str, str] = field(default_factory=dict)
    serial: str | None = None
    date: datetime.date | None = None
    time: datetime.time | None = None
    tester: str | None = None
    revision: str | None = None
    # The lines that aren't `key: value`.
    titles: list[str] = field(default_factory=list)
    warnings: list[Advice] = field(default_factory=list)

    def _values(self, pattern: re.Pattern[str]) -> Iterator[str]:
        for key, values in self.details.items():
            if pattern.fullmatch(header_key(split_unit(key)[0])):
                yield from values.split(REPEATED_KEY)

    @property
    def errors_counted(self) -> int:
        """The most errors that any one line counts."""
        counts = (text for text in self._values(_ERROR_COUNT) if re.fullmatch("[0-9]{1,9}", text))
        return max(map(int, counts), default=0)

    @property
    def verdict(self) -> str | None:
        """PASS or FAIL, where the log gives one for the whole test."""
        stated = {*map(stated_verdict, self.titles)}
        for text in self._values(_VERDICT):
            is_failure = text.lower().startswith("fail") or text.upper() == "F"
            stated.add(
                FAIL if is_failure else PASS if text.upper() == "P" else stated_verdict(text)
            )
        return FAIL if FAIL in stated or self.errors_counted else PASS if PASS in stated else None

    @property
    def says_failed(self) -> bool:
        return self.verdict == FAIL

    @property
    def says_passed(self) -> bool:
        return self.verdict == PASS

    def _line_that_says(self, words: re.Pattern[str]) -> str | None:
        lines = [*self.titles, *(f"{key}: {text}" for key, text in self.details.items())]
        said = (line for line in lines if words.search(line[:500]))
        return next((line for line in said if not _SWITCHED_OFF.search(line[-30:])), None)

    @property
    def says_failures_only(self) -> bool:
        return self._line_that_says(_FAILURES_ONLY) is not None

    @property
    def cut_short(self) -> str | None:
        """The line which says that the tester didn't, or may not, go through its whole program."""
        return self._line_that_says(_CUT_SHORT)

    def is_at_another_time_than(self, other: "LogHeader") -> bool:
        pairs = ((self.date, other.date), (self.time, other.time))
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def stated_verdict(line: str) -> str | None:
    """PASS or FAIL, for a line such as `*** TEST FAILED ***`."""
    return (
        FAIL if _FAILED.fullmatch(line[:200]) else PASS if _PASSED.fullmatch(line[:200]) else None
    )


def names_a_serial(key: str) -> bool:
    return _SERIAL.fullmatch(header_key(key)) is not None


def is_about_one_test(key: str) -> bool:
    """Whether a fact at the top of a file doesn't hold for the runs that are appended to it."""
    return any(form.fullmatch(header_key(key)) for form in (_DATE, _TIME, _VERDICT, _ERROR_COUNT))


@lru_cache(maxsize=1000)
def _possible_dates(text: str) -> frozenset[datetime.date]:
    day, dates = _TIME_OF_DAY.sub("", text[:100]), set()
    for form in _DATE_FORMS:
        with contextlib.suppress(ValueError):
            dates.add(datetime.datetime.strptime(day, form).date())
    return frozenset(dates)


def _time_of_day(text: str | None) -> datetime.time | None:
    if (match := _TIME_OF_DAY.search((text or "")[:100])) is None:
        return None
    hour, minute, second = (int(part or 0) for part in match.groups()[:3])
    if match[4]:
        hour = hour % 12 + 12 * (match[4].upper() == "PM")
    return datetime.time(hour, minute, second) if hour < 24 and max(minute, second) < 60 else None


def _stated(details: Mapping[str, str], pattern: re.Pattern[str]) -> str | None:
    values = (value for key, value in details.items() if pattern.fullmatch(header_key(key)))
    return next((value for value in values if value.lower() not in MISSING), None)


def read_header(details: Mapping[str, str]) -> LogHeader:
    written = _stated(details, _DATE)
    dates = _possible_dates(written) if written else frozenset()
    warnings = []
    if written and len(dates) != 1:
        why = "could have its day or its month first" if dates else "isn't in a known form"
        problem = f"The log's date '{written}' {why}, so it isn't used"
        warnings.append(Advice(problem, Remedy("Give the day", "date")))
    return LogHeader(
        dict(details),
        _stated(details, _SERIAL),
        next(iter(dates)) if len(dates) == 1 else None,
        _time_of_day(written) or _time_of_day(_stated(details, _TIME)),
        _stated(details, _TESTER),
        _stated(details, _REVISION),
        warnings=warnings,
    )


def _details_by_row(table: Table) -> Iterator[tuple[int | None, dict[str, str]]]:
    """Those above the header, then those of a footer or of a later page."""
    yield None, table.details
    for row, cells in table.notes:
        verdict = stated_verdict(cells[0])
        yield row, {"Result": verdict.upper()} if verdict else read_preamble([(row, cells)], ",")[0]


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
    serial, titles = None, []
    for columns in tables:
        table = columns.table
        titles += [*table.titles, *(" ".join(cells).strip() for _, cells in table.notes)]
        for row, said in _details_by_row(table):
            source = f"row {row}" if row else table.sheet or Path(table.file).name
            for key, value in said.items():
                details[key if details.get(key, value) == value else f"{key} ({source})"] = value
        for stated, row, column in _serials(columns):
            if stated.startswith(UNSAVED):
                raise table.error(unsaved_formula(stated), row, column)
            if stated and serial and stated != serial:
                problem = f"one run can't be of both serial '{serial}' and serial '{stated}'"
                raise table.error(problem, row, column)
            serial = serial or stated or None
    return replace(read_header(details), serial=serial, titles=titles)
