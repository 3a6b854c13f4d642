"""Two-line records: a line names the source pin, and the lines under it give its readings.

It is shaped after what programs expect of DIT-MCO's NETS, not after a manual.
"""

import re
from dataclasses import dataclass, field, replace

from faultgraph_ingestion.tables.headers import Row
from faultgraph_ingestion.wiring.logs.keywords import WIRED, is_alarming
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    LogEntry,
    Logged,
    LogSource,
    as_readings,
    text_table,
)
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    FAIL,
    INSULATION,
    ISOLATION,
    NOWHERE,
    OTHER,
    PASS,
    UNDECIDED,
)

_RECORD = re.compile(
    r":\s*(?:(?P<code>[A-Z]{2})\s+)?(?:\d+\s+)?"
    r"(?:(?P<status>PASS|FAIL|LOW|HIGH|WIRED|ISOLATED)\s+(?P<value>\S+)\s+(?P<unit>\S+)\s*)?"
    r"(?P<pin>\S*)(?P<rest>.*)"
)
_FIRST_RECORD = re.compile(r":\s+[A-Z]{2}\s+\d+\s")
_BANNER = re.compile(r"\w+ ?(?:\(R\))? ?Version [0-9]", re.IGNORECASE)
_MOMENT = re.compile(r"\d{1,2} [A-Za-z]{3} \d{2,4}\s+\d{1,2}:\d\d:\d\d")
_REVISION = re.compile(r"REV[. ]+(\S+)", re.IGNORECASE)
# By a code's first letter. The others test components: resistors, diodes, capacitors.
_TESTS = {"C": CONTINUITY, "T": CONTINUITY, "F": INSULATION}


@dataclass
class _Run:
    row: int
    details: dict[str, str] = field(default_factory=dict)
    entries: list[LogEntry] = field(default_factory=list)
    notes: list[Row] = field(default_factory=list)
    refusal: InputError | None = None
    # Of the record that is being read.
    code: str = ""
    source: str = ""
    unread: LogEntry | None = None
    # Where each source's failed continuity readings are among the entries.
    opens: dict[str, list[int]] = field(default_factory=dict)

    def add_fact(self, row: int, line: str) -> None:
        if _MOMENT.fullmatch(line):
            self.details.setdefault("Date", " ".join(line.split()))
        elif revision := _REVISION.fullmatch(line):
            self.details["Revision"] = revision[1]
        else:
            self.notes.append((row, [f"# {line}" if line.startswith(";") else line]))

    def end_record(self) -> None:
        """A source with no reading under it wasn't measured."""
        if self.unread and self.code[0] in _TESTS:
            self.entries.append(self.unread)
        self.unread = None

    def add_record(self, row: int, line: str) -> str | None:
        """Returns what is wrong with the line, if anything is."""
        record = _RECORD.fullmatch(line)
        if record is None or not (record["status"] or record["code"]):
            return "is neither a source's line nor a reading"
        status, pin, rest = record["status"], record["pin"], record["rest"]
        if re.search(r"(?:^|\s)FAIL(?:ED)?$", rest) and status in (None, "PASS"):
            return "ends in a failure, where a signal's name belongs"
        if record["code"]:
            self.end_record()
            self.code, self.source = record["code"], "" if status else pin
        test = _TESTS.get(self.code[:1], OTHER)
        self.unread = None if status else LogEntry(row, pin, status=UNDECIDED, test=test)
        if not status:
            return None
        if not self.code:
            return "is a reading with no source's line above it"
        source, target = (self.source, pin) if self.source else (pin, "")
        value = f"{record['value']} {record['unit'].lower()}".replace("m ohm", " milliohm")
        verdict = PASS if status == "PASS" else FAIL
        if status == "ISOLATED":
            for position in self.opens.get(source, []):
                self.entries[position] = replace(self.entries[position], found=NOWHERE)
        elif status == "WIRED":
            self.entries.append(
                LogEntry(row, source, target, WIRED if target else "miswire", value)
            )
        elif test != OTHER and record["unit"].upper().startswith("OHM"):
            if test == CONTINUITY and status != "PASS":
                self.opens.setdefault(source, []).append(len(self.entries))
            test = ISOLATION if test == INSULATION and target else test
            self.entries.append(LogEntry(row, source, target, verdict, value, test))
        elif is_alarming(record["unit"]):
            return f"has '{record['unit']}' where a unit belongs"
        else:
            value = f"{record['value']}{record['unit']}"
            self.entries.append(LogEntry(row, source, target, verdict, value, OTHER))
        return None


def read(source: LogSource) -> list[Logged]:
    if not any(_FIRST_RECORD.match(line) for _, line in source.lines):
        return []
    runs: list[_Run] = []
    for row, line in source.lines:
        if not runs or (_BANNER.match(line) and (runs[-1].details or runs[-1].entries)):
            runs.append(_Run(row))
        run = runs[-1]
        if not line.startswith(":"):
            run.add_fact(row, line)
        elif (problem := run.add_record(row, line)) and run.refusal is None:
            run.refusal = InputError(problem, file=str(source.path), row=row)
    for run in runs:
        run.end_record()
    return [
        Logged(
            [as_readings(run.entries, text_table(source, run.row, run.notes), run.details)],
            "two-line records",
            refusal=run.refusal,
        )
        for run in runs
    ]
