"""An airframe's events as a table, in the order in which they happened."""

import datetime
from collections.abc import Iterator
from typing import Any

import pandas as pd

from faultgraph_rules.wiring.record.events import Confirmation, LoggedTest, Record
from faultgraph_rules.wiring.record.repairs import repair_span, standing_repairs
from faultgraph_rules.wiring.record.times import time_text, wall
from faultgraph_rules.wiring.record.wording import Row, counted, moment
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import PLAIN_NAMES
from faultgraph_schema.wiring.record_tables import HISTORY


def history(record: Record) -> pd.DataFrame:
    rows = [row for _, row in sorted(_events(record), key=lambda pair: pair[0])]
    return table(HISTORY, rows)


def _events(record: Record) -> Iterator[tuple[datetime.datetime, Row]]:
    def row(event: Any, kind: str, run: str | None, what: str, **more: Any) -> Row:
        recorded = moment(event.received if kind == "test" else event.recorded)
        withdrawn = event.id in record.withdrawn
        return {
            "event": event.id,
            "type": kind,
            "happened": recorded,
            "by": event.by,
            "recorded": recorded,
            "run": run,
            "what": what,
            "reason": getattr(event, "reason", None),
            "withdrawn": withdrawn,
            "withdrawable": not withdrawn and kind != "change",
        } | more

    tests = {test.id: test for test in sorted(record.tests, key=lambda test: test.order)}
    for test in tests.values():
        yield (
            min(test.moment, test.span.latest),
            row(test, "test", test.name, _outcome(test), happened=test.when),
        )

    standing = {repair.said.id for repair in standing_repairs(record)}
    # Of one check's parts, that with the repair says the most.
    checks = {c.id: c for c in sorted(record.confirmations, key=lambda c: bool(c.repair))}
    for said in checks.values():
        test = tests[said.test]
        if not said.repair:
            yield wall(said.recorded), row(said, "confirmation", test.name, _finding(said))
            continue
        when = max(repair_span(said).earliest, min(test.moment, test.span.latest))
        day = said.repaired_on
        what = f"{_finding(said)} Repair: {said.repair}"
        what += "" if said.id in standing else " (no longer stands)"
        happened = time_text(day, said.repaired_at) if day else moment(when)
        yield when, row(said, "repair", test.name, what, happened=happened)

    runs = {test.id: test.name for test in tests.values()}
    runs |= {said.id: runs[said.test] for said in checks.values()}
    for event in record.withdrawals:
        what = f"Withdraws {event.withdraws}."
        yield wall(event.recorded), row(event, "withdrawal", runs.get(event.withdraws), what)
    for change in record.changes:
        yield wall(change.recorded), row(change, "change", change.run, f"It {change.what}.")


def _outcome(test: LoggedTest) -> str:
    failed = counted(len(test.failed), "failed reading")
    if test.replaced_by:
        return f"Replaced by {test.replaced_by}. It had {failed} of real faults."
    return f"Tested for {', '.join(sorted(test.passed))}: {failed}."


def _finding(said: Confirmation) -> str:
    words = [f"{said.where}: {PLAIN_NAMES[said.cause]}."]
    if said.note:
        words.append(f"Note: {said.note.removesuffix('.')}.")
    if said.mends:
        words.append(f"Corrects {said.mends}.")
    if said.retracts:
        words.append(f"Takes back the repair {', '.join(said.retracts)}.")
    return " ".join(words)
