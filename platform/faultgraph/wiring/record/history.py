"""An airframe's events as a table, in the order in which they happened."""

import datetime
from collections.abc import Iterator

import pandas as pd

from faultgraph_cypher.wiring.verdicts import Row
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.record.events import (
    Acknowledgement,
    Change,
    Confirmation,
    Disposition,
    Entry,
    LoggedTest,
    LostWrites,
    Record,
    RequirementChange,
    UnreadLog,
    Withdrawal,
    Work,
)
from faultgraph_rules.wiring.record.releases import lapses
from faultgraph_rules.wiring.record.repairs import repairs_made
from faultgraph_schema.tables import table
from faultgraph_schema.times import time_text
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.record_tables import HISTORY
from faultgraph_schema.wiring.tables import CONTINUITY
from faultgraph_schema.wording import counted

_FOR_GOOD = ("change", "requirement", "lost writes", "acknowledgement")
_TYPES = {
    Withdrawal: "withdrawal",
    Change: "change",
    UnreadLog: "unread log",
    Work: "work",
    RequirementChange: "requirement",
    LostWrites: "lost writes",
    Acknowledgement: "acknowledgement",
}


def history(record: Record) -> pd.DataFrame:
    rows = [row for _, row in sorted(_events(record), key=lambda pair: pair[0])]
    for row in rows:
        row["withdrawn"] = row["event"] in record.withdrawn
        row["withdrawable"] = not row["withdrawn"] and row["type"] not in _FOR_GOOD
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
        what += f" (on {', '.join(said.on)})" if said.on else ""
        what += "" if said.id in standing else " (no longer stands)"
        row = _row(said, "repair", runs[said.id], what)
        if said.repaired_on:
            row["happened"] = time_text(said.repaired_on, said.repaired_at)
        yield max(said.repaired.earliest, tests[said.test].moment), row

    lapsed = lapses(record)
    for entry in record.in_order:
        if isinstance(entry, Confirmation):
            continue
        about = entry.withdraws if isinstance(entry, Withdrawal) else ""
        run = entry.run if isinstance(entry, Change) else runs.get(about)
        row = _row(entry, _type(entry), run, described(entry))
        if isinstance(entry, Disposition) and entry in lapsed:
            row["what"] += f" It has lapsed: {why_lapsed(record, lapsed[entry])}."
        done = entry.done if isinstance(entry, Disposition | Work) else None
        if done:
            row["happened"] = moment(done.earliest.astimezone(entry.recorded.tzinfo))
        yield done.earliest if done else entry.recorded, row


def moment(recorded: datetime.datetime) -> str:
    return f"{recorded:%Y-%m-%d %H:%M}"


def _type(entry: Entry) -> str:
    return str(entry.type) if isinstance(entry, Disposition) else _TYPES[type(entry)]


def described(entry: Entry) -> str:
    """What was entered, in a sentence or two."""
    match entry:
        case Confirmation():
            return _finding(entry) + (f" Repair: {entry.repair}" if entry.repair else "")
        case Withdrawal():
            return f"Withdraws {entry.withdraws}."
        case Change():
            return f"It {entry.what}."
        case UnreadLog():
            since = " It has been stored since." if entry.stored else ""
            return f"{entry.file} couldn't be stored.{since}"
        case Disposition():
            return f"{entry.what}." + (f" Reference: {entry.reference}." if entry.reference else "")
        case Work():
            return f"Work on {', '.join(entry.on)}: {entry.what.removesuffix('.')}."
        case RequirementChange():
            return f"Required: {in_words(entry.after)}. Before: {in_words(entry.before)}."
        case LostWrites():
            return "The store lost its last writes."
        case _:
            return "What the store lost has been entered again."


def in_words(required: Required) -> str:
    """The tests that every airframe needs."""
    kinds = [CONTINUITY, *required.kinds]
    if required.shorts and not required.across_zones:
        kinds.append("a test for shorts")
    words = [
        f"{kind} at {required.volts[kind]:g} V" if kind in required.volts else kind
        for kind in kinds
    ]
    if not required.stated:
        words.append("each kind of test that it has had")
    return ", ".join(words) + ("" if required.shorts else "; shorts are waived")


def why_lapsed(record: Record, event: str) -> str:
    """The event that ended a release."""
    for test in record.tests:
        if test.id == event:
            return f"the run {test.name} was stored after it"
    for entry in record.entries:
        if entry.id == event:
            what = "confirmation" if isinstance(entry, Confirmation) else _type(entry)
            return f"the {what} {event} was recorded after it"
    return "the record changed after it"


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
        what = f"Replaced by {test.replaced_by}. It had {failed}."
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
