"""What the `key: value` lines of a tester's log say about the run."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from faultgraph_ingestion.tables import Table, header_key, split_unit
from faultgraph_ingestion.tables.headers import REPEATED_KEY, read_preamble
from faultgraph_ingestion.tables.numbers import MISSING
from faultgraph_ingestion.tables.workbooks.sheet import UNSAVED, unsaved_formula
from faultgraph_ingestion.times import stated_moment, tells_when
from faultgraph_ingestion.wiring.cells.columns import Columns
from faultgraph_ingestion.wiring.logs.keywords import FAILURE, STATUSES, without_denials
from faultgraph_ingestion.wiring.report import Advice
from faultgraph_schema.errors import Remedy
from faultgraph_schema.wiring.tables import FAIL, PASS

_OF_THE_UNIT = "dut|uut|unit|aircraft|airframe|harness|cable"
_SERIAL = re.compile(rf"(?:{_OF_THE_UNIT})?(?:m?sn|serial(?:number|n[o0r])?)|seriennummer")
_TESTER = re.compile(r"(?:tester|(?:test)?station|testsystem)(?:id|name|no|sn)?")
_REVISION = re.compile(
    rf"(?:{_OF_THE_UNIT}|design|drawing|dwg|part|design)?rev(?:ision)?(?:ofuut|no|level)?"
)
_VERDICT = re.compile(
    r"(?:overall|test|final|dut|uut)?(?:test)?(?:result|status|verdict|outcome|passfail)|ergebnis"
)
_RESULT = re.compile(rf"(?!.*status)(?:{_VERDICT.pattern})")
_NO_VERDICT = re.compile(r"(?i)\W*(?:$|\d|no |n/?a$|none|complete|done|finished|success|pending)")
_ERROR_COUNT = re.compile(
    r"(?!max|stop)\w*(?:errors|failures|faults|(?:error|fail)count)(?:found)?|(?:tests)?failed"
)
_COUNT_IN_WORDS = re.compile(r"\b([0-9]{1,9}|no) (?:errors?|faults?|failures?|failed)\b", re.I)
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
_SWITCHED_OFF = re.compile(r"[:=] *(?:no|n|off|false|0|disabled|none|not \w+)\W*$", re.IGNORECASE)
_LEADS = re.compile(
    r"(?i)\b(?:leads?|fixture|adapter)\W*(?:resistance\W*)?(?:is |are )?"
    r"(?:compensat|null|zero|tare|subtract|correct)|^(?:tare|null|offset compensation)\b"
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
    # Why the date or the time that the log gives isn't used.
    warnings: list[Advice] = field(default_factory=list)

    @property
    def unreadable_time(self) -> bool:
        return bool(self.warnings)

    def _values(self, pattern: re.Pattern[str]) -> Iterator[str]:
        for key, values in self.details.items():
            if pattern.fullmatch(header_key(split_unit(key)[0])):
                yield from values.split(REPEATED_KEY)

    @property
    def errors_counted(self) -> int | None:
        """The most errors that any one line counts."""
        counts = [text for text in self._values(_ERROR_COUNT) if re.fullmatch("[0-9]{1,9}", text)]
        counts += _COUNT_IN_WORDS.findall("\n".join([*self.titles, *self._values(_VERDICT)]))
        return max((int(count) if count.isdigit() else 0 for count in counts), default=None)

    @property
    def verdict(self) -> str | None:
        """PASS or FAIL, where the log gives one for the whole test."""
        stated = {*map(stated_verdict, self.titles), *map(_verdict_in, self._values(_VERDICT))}
        # A `Status` may be of the job or the drawing. A `Result` that isn't understood is no pass.
        results = (text for text in self._values(_RESULT) if _verdict_in(text) is None)
        if any(not (_NO_VERDICT.match(text) or _CUT_SHORT.search(text)) for text in results):
            return FAIL
        # Under `Errors:`, anything but a count or a denial is one.
        listed = (text for text in self._values(_ERROR_COUNT) if not text.isdigit())
        if any(without_denials(text).strip().lower() not in (*MISSING, "no") for text in listed):
            return FAIL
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

    @property
    def leads_compensated(self) -> bool:
        return self._line_that_says(_LEADS) is not None

    def is_at_another_time_than(self, other: "LogHeader") -> bool:
        pairs = ((self.date, other.date), (self.time, other.time))
        return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def stated_verdict(line: str) -> str | None:
    """PASS or FAIL, for a line such as `*** TEST FAILED ***`."""
    return (
        FAIL if _FAILED.fullmatch(line[:200]) else PASS if _PASSED.fullmatch(line[:200]) else None
    )


def _verdict_in(text: str) -> str | None:
    word = STATUSES.get(header_key(text) or text)
    if word == FAIL or FAILURE.search(without_denials(text)):
        return FAIL
    return PASS if word == PASS or re.match(r"(?i)\W*(?:test )?pass", text) else None


def gives_the_outcome(key: str) -> bool:
    return any(form.fullmatch(header_key(split_unit(key)[0])) for form in (_VERDICT, _ERROR_COUNT))


def is_about_the_listing(line: str) -> bool:
    """Whether a line says which rows the log lists, or gives the verdict that is read from it."""
    rest = _CUT_SHORT.sub("", _COUNT_IN_WORDS.sub("", _FAILURES_ONLY.sub("", line[:500])))
    return stated_verdict(line) is not None or (rest != line and not FAILURE.search(rest))


def names_a_serial(key: str) -> bool:
    return _SERIAL.fullmatch(header_key(key)) is not None


def is_about_one_test(key: str) -> bool:
    """Whether a fact at the top of a file doesn't hold for the runs that are appended to it."""
    return bool(tells_when(key)) or gives_the_outcome(key)


def _stated(details: Mapping[str, str], pattern: re.Pattern[str]) -> str | None:
    values = (value for key, value in details.items() if pattern.fullmatch(header_key(key)))
    return next((value for value in values if value.lower() not in MISSING), None)


def read_header(details: Mapping[str, str]) -> LogHeader:
    when = stated_moment(details)
    warnings = [
        Advice(f"The log's {what} isn't used, since {why}", Remedy(f"Give the {what}", what))
        for what, why in when.problems.items()
    ]
    serial, tester, revision = (_stated(details, key) for key in (_SERIAL, _TESTER, _REVISION))
    return LogHeader(dict(details), serial, when.date, when.time, tester, revision, [], warnings)


def _details_by_row(table: Table) -> Iterator[tuple[int | None, dict[str, str]]]:
    """Those above the header, then those of a footer or of a later page."""
    yield None, table.details
    for row, cells in table.notes:
        verdict = stated_verdict(" ".join(cells))
        yield row, {"Result": verdict.upper()} if verdict else read_preamble([(row, cells)], ",")[0]


def _serials(columns: Columns) -> Iterator[tuple[str, int | None, str | None]]:
    """Each serial number that a table states, with its row and column."""
    for row, details in _details_by_row(columns.table):
        for serial in (_stated(details, _SERIAL) or "").split(REPEATED_KEY):
            yield serial, row, None
    if header := columns.headers.get("serial"):
        yield from ((it, row, header) for row, it in columns["serial"].drop_duplicates().items())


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
