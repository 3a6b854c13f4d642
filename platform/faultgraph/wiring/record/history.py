"""An airframe's events as a table, in the order in which they happened."""

import datetime
from collections.abc import Iterator

import pandas as pd

from faultgraph.wiring.record.verdict_rows import moment
from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.record.events import (
    Change,
    Confirmation,
    Disposition,
    Entry,
    LoggedTest,
    Record,
    UnreadLog,
    Withdrawal,
)
from faultgraph_rules.wiring.record.repairs import repairs_made
from faultgraph_schema.tables import table
from faultgraph_schema.times import time_text
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.record_tables import HISTORY
from faultgraph_schema.wording import counted


def history(record: Record) -> pd.DataFrame:
    rows = [row for _, row in sorted(_events(record), key=lambda pair: pair[0])]
    for row in rows:
        row["withdrawn"] = row["event"] in record.withdrawn
        row["withdrawable"] = not row["withdrawn"] and row["type"] != "change"
    return table(HISTORY, rows)


def _events(record: Record) -> Iterator[tuple[datetime.datetime, Row]]:
    tests = {test.id: test for test in sorted(record.tests, key=lambda test: test.order)}
    for test in tests.values():
        yield test.moment, _test(test)

    # Of one check's parts, the one that was named; or that with the repair, in the latest test.
    parts = sorted(
        record.confirmations, key=lambda c: (not c.further, bool(c.repair), tests[c.test].order)
    )
    checks = {said.id: said for said in parts}
    runs = {test.id: test.name for test in tests.values()}
    runs |= {said.id: runs[said.test] for said in checks.values()}
    standing = {repair.said.id for repair in repairs_made(record) if repair.stands}
    for said in checks.values():
        if not (said.repair and said.repaired):
            yield said.recorded, _row(said, "confirmation", runs[said.id], _finding(said))
            continue
        what = f"{_finding(said)} Repair: {said.repair}"
        what += "" if said.id in standing else " (no longer stands)"
        row = _row(said, "repair", runs[said.id], what)
        if said.repaired_on:
            row["happened"] = time_text(said.repaired_on, said.repaired_at)
        yield max(said.repaired.earliest, tests[said.test].moment), row

    for entry in record.in_order:
        match entry:
            case Withdrawal(withdraws=event):
                row = _row(entry, "withdrawal", runs.get(event), f"Withdraws {event}.")
            case Change():
                row = _row(entry, "change", entry.run, f"It {entry.what}.")
            case UnreadLog():
                since = " It has been stored since." if entry.stored else ""
                row = _row(entry, "unread log", None, f"{entry.file} couldn't be stored.{since}")
            case Disposition():
                reference = f" Reference: {entry.reference}." if entry.reference else ""
                row = _row(entry, str(entry.type), None, f"{entry.what}.{reference}")
            case _:
                continue
        yield entry.recorded, row


def _row(entry: Entry, type: str, run: str | None, what: str) -> Row:
    return {
        "event": entry.id,
        "type": type,
        "happened": moment(entry.recorded),
        "by": entry.by,
        "verified": entry.verified,
        "recorded": moment(entry.recorded),
        "run": run,
        "what": what,
        "reason": entry.reason,
    }


def _test(test: LoggedTest) -> Row:
    failed = counted(len(test.failed), "failed reading")
    what = f"Tested for {', '.join(test.kinds)}: {failed}."
    if test.replaced_by:
        what = f"Replaced by {test.replaced_by}. It had {failed} of real faults."
    stored = Entry(id=test.id, by=test.by, recorded=test.received, verified=test.verified)
    said = {"happened": test.when, "operator": test.operator, "tester": test.tester}
    return _row(stored, "test", test.name, what) | said


def _finding(said: Confirmation) -> str:
    words = [f"{said.where}: {PLAIN_NAMES[said.cause]}."]
    if said.note:
        words.append(f"Note: {said.note.removesuffix('.')}.")
    if said.corrects:
        words.append(f"Corrects {said.corrects}.")
    if said.retracts:
        words.append(f"Takes back the repair {', '.join(said.retracts)}.")
    return " ".join(words)
