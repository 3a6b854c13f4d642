"""Two-line records: a line names the source pin, and the lines under it give its readings.

It is shaped after what programs expect of DIT-MCO's NETS, not after a manual.
"""

import re
from dataclasses import dataclass, field, replace

from faultgraph_ingestion.tables.headers import read_details
from faultgraph_ingestion.wiring.logs.keywords import WIRED
from faultgraph_ingestion.wiring.logs.layouts.logged import (
    Entry,
    Logged,
    Source,
    as_readings,
    text_table,
)
from faultgraph_ingestion.wiring.logs.log_header import stated_verdict
from faultgraph_schema.errors import InputError
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    FAIL,
    INSULATION,
    ISOLATION,
    NOWHERE,
    PASS,
)

_RECORD = re.compile(
    r":\s*(?:(?P<code>[A-Z]{2})\s+)?(?:\d+\s+)?"
    r"(?:(?P<status>PASS|FAIL|LOW|HIGH|WIRED|ISOLATED)\s+(?P<value>\S+)\s+(?P<unit>\S+)\s*)?"
    r"(?P<pin>\S*).*"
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
    entries: list[Entry] = field(default_factory=list)
    skipped: dict[int, str] = field(default_factory=dict)
    refusal: InputError | None = None
    # Of the record that is being read.
    code: str = ""
    source: str = ""
    # Where each source's failed continuity readings are among the entries.
    opens: dict[str, list[int]] = field(default_factory=dict)

    def add_fact(self, line: str) -> None:
        if _MOMENT.fullmatch(line):
            self.details.setdefault("Date", " ".join(line.split()))
        elif revision := _REVISION.fullmatch(line):
            self.details["Revision"] = revision[1]
        elif verdict := stated_verdict(line):
            self.details["Result"] = FAIL if self.details.get("Result") == FAIL else verdict
        elif not line.startswith(";"):
            self.details |= read_details(line)

    def add_record(self, row: int, line: str) -> str | None:
        """Returns what is wrong with the line, if anything is."""
        record = _RECORD.fullmatch(line)
        if record is None or not (record["status"] or record["code"]):
            return "is neither a source's line nor a reading"
        status, pin = record["status"], record["pin"]
        if record["code"]:
            self.code, self.source = record["code"], "" if status else pin
        if not status:
            return None
        if not self.code:
            return "is a reading with no source's line above it"
        source, target = (self.source, pin) if self.source else (pin, "")
        value = f"{record['value']} {record['unit'].lower()}".replace("m ohm", " milliohm")
        test = _TESTS.get(self.code[0])
        if status == "ISOLATED":
            for position in self.opens.get(source, []):
                self.entries[position] = replace(self.entries[position], found=NOWHERE)
        elif status == "WIRED" and not target:
            self.skipped[row] = "doesn't say where the wire arrives"
        elif status == "WIRED":
            self.entries.append(Entry(row, source, target, WIRED, value))
        elif test and record["unit"].upper().startswith("OHM"):
            if test == CONTINUITY and status != "PASS":
                self.opens.setdefault(source, []).append(len(self.entries))
            test = ISOLATION if test == INSULATION and target else test
            verdict = PASS if status == "PASS" else FAIL
            self.entries.append(Entry(row, source, target, verdict, value, test))
        elif status == "PASS":
            self.skipped[row] = "is a passed test of a component"
        else:
            return "is a failed test of a component, which can't be diagnosed; deal with it apart"
        return None


def read(source: Source) -> list[Logged]:
    if not any(_FIRST_RECORD.match(line) for _, line in source.lines):
        return []
    runs: list[_Run] = []
    for row, line in source.lines:
        if not runs or (_BANNER.match(line) and runs[-1].details):
            runs.append(_Run(row))
        run = runs[-1]
        if not line.startswith(":"):
            run.add_fact(line)
        elif (problem := run.add_record(row, line)) and run.refusal is None:
            run.refusal = InputError(problem, file=str(source.path), row=row)
    return [
        Logged(
            [as_readings(run.entries, text_table(source, run.row, run.skipped), run.details)],
            "two-line records",
            hides_limits=True,
            refusal=run.refusal,
        )
        for run in runs
    ]
