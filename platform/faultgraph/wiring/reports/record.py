"""What airframes owe now, as a printable report and as a workbook."""

import datetime
import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from faultgraph.layout import (
    Headings,
    Lines,
    Listing,
    Page,
    Row,
    Section,
    Sentence,
    SignHere,
    Tone,
    records,
)
from faultgraph.layout.html import report_html
from faultgraph.layout.workbook import sections_workbook
from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.design import planning
from faultgraph.wiring.diagnosis.results import (
    finding_readings,
    node_table,
    open_findings,
    reading_text,
)
from faultgraph.wiring.learning.models import is_starter
from faultgraph.wiring.record import owed, verdicts
from faultgraph.wiring.reports.verdict import (
    answer,
    cause_cell,
    cleared_faults,
    grounds,
    history_section,
    lacking,
    open_faults,
)
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring import events
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import PLAIN_NAMES, SUCCESS
from faultgraph_schema.wiring.listings import NODES
from faultgraph_schema.wiring.record_tables import Verdict
from faultgraph_schema.wiring.tables import EXACT, FAIL, PASS

_READINGS_SHOWN = 4
_LONGEST_MOVES, _LONGEST_TITLE = 400, 80


def report(store: WiringStore, runs: Sequence[Run | Airframe]) -> str:
    """One HTML page that needs nothing else: the record of each of these runs' airframes."""
    airframes = _one_of_each_airframe(runs)
    # Reading a verdict may have to assess it first, which can't be done while it is held.
    for run in airframes:
        verdicts.verdict_of(store, run)
    if len(airframes) == 1:
        (run,) = airframes
        return store.holding(run.airframe, lambda s: report_of(s, run, verdicts.verdict_of(s, run)))
    return _html([store.holding(run.airframe, partial(_page_now, run=run)) for run in airframes])


def report_of(store: WiringStore, run: Run | Airframe, verdict: Verdict) -> str:
    """As `report`, for whoever is holding the airframe. That of a release is the one it kept."""
    if verdict.released:
        release = str(verdict.released["event"])
        if kept := store.database.read(lambda tx: events.kept_report(tx, release)):
            return kept
    return _html([_page(store, run, verdict)])


def _page_now(store: WiringStore, run: Run | Airframe) -> Page:
    return _page(store, run, verdicts.verdict_of(store, run))


def _html(pages: Sequence[Page]) -> str:
    names = textwrap.shorten("; ".join(page.title for page in pages), _LONGEST_TITLE)
    return report_html(f"Wiring record: {names}", pages)


def workbook(store: WiringStore, runs: Sequence[Run | Airframe]) -> bytes:
    """An .xlsx file of what these runs' airframes owe, and of what didn't pass in the runs."""
    sections = [sheet for run in _one_of_each_airframe(runs) for sheet in _sheets(store, run)]
    stored = [run for run in runs if isinstance(run, Run)]
    nodes = pd.concat([table(NODES), *(node_table(store, run) for run in stored)])
    sections.append(Section("Not passed", [Listing(nodes[nodes["diagnosis"] != SUCCESS])]))
    sections.append(_runs(summaries(store, stored)))
    return sections_workbook(sections)


def _one_of_each_airframe(runs: Sequence[Run | Airframe]) -> list[Run | Airframe]:
    return list({run.airframe: run for run in runs}.values())


def _page(store: WiringStore, run: Run | Airframe, verdict: Verdict) -> Page:
    attempts = verdicts.attempts(store, run)
    runs = summaries(store, attempts)
    starter = "The starter model, which diagnosed it, has seen simulated faults only. "
    standing = (
        f"The record as of {datetime.datetime.now():%Y-%m-%d %H:%M}, against revision "
        f"{verdict.revision}. {starter if any(map(is_starter, runs['model'].dropna())) else ''}"
        "This report advises; it does not certify an aircraft."
    )
    digest = Sentence(f"Digest of the record (SHA-256): {verdict.digest}", Tone.QUIET)
    sections = [
        Section(None, [Sentence(standing, Tone.QUIET)]),
        answer(verdict),
        *(_work(store, run, verdict, attempts) if len(verdict.faults) else []),
        *([_retests(owed.retest_list(store, run))] if verdict.retest_pins else []),
        *lacking(verdict),
        *grounds(verdict),
        cleared_faults(verdict, verdicts.faults(store, run)),
        _runs(runs),
        history_section(verdict, owed.history(store, run)),
        Section(None, [digest, SignHere(["Reviewed by", "Signature", "Date"])]),
        *(_evidence(owed.evidence(store, run)) if verdict.released else []),
    ]
    return Page(f"{verdict.aircraft}, {verdict.name}", sections)


def _sheets(store: WiringStore, run: Run | Airframe) -> list[Section]:
    """One airframe's share of each sheet, with its serial on every row."""
    verdict = verdicts.verdict_of(store, run)
    listings = {
        "Work list": open_findings(store, run),
        "Retest list": owed.retest_list(store, run),
        "Retest rows": planning.retest_rows(store, run),
        "Untested": owed.untested(store, run),
        "Verdicts": pd.DataFrame(
            {
                "airframe": [verdict.name],
                "verdict": str(verdict.verdict),
                "summary": verdict.summary,
                "caveats": " ".join(verdict.caveats),
                "rests on": verdict.rests_on,
            }
        ),
    }
    sections = [
        *(Section(title, [Listing(rows)]) for title, rows in listings.items()),
        *grounds(verdict),
        *lacking(verdict),
        cleared_faults(verdict, verdicts.faults(store, run)),
        history_section(verdict, owed.history(store, run)),
    ]
    return [
        Section(section.title, [replace(block, rows=block.rows.assign(serial=run.serial))])
        for section in sections
        for block in section.blocks
        if isinstance(block, Listing)
    ]


def _work(
    store: WiringStore, run: Run | Airframe, verdict: Verdict, attempts: Sequence[Run]
) -> list[Section]:
    """The open faults, each with all that a technician needs to find and mend it."""
    findings = open_findings(store, run)
    readings = _readings(store, [one for one in attempts if one.name in set(findings["run"])])

    def what_to_do(finding: Row) -> Lines:
        of_finding = finding["run"], finding["rank"]
        quiet = [
            finding["evidence"],
            _some_readings("Explains", readings[*of_finding, True]),
            _some_readings("Contradicted by", readings[*of_finding, False]),
        ]
        return Lines(
            [
                finding["where"],
                Sentence(finding["action"], Tone.STRONG),
                *(Sentence(words, Tone.QUIET) for words in quiet if words),
                *_remarks(finding),
            ]
        )

    def confidence(finding: Row) -> str | None:
        is_models = (
            finding["confidence"] is not None and finding["predicted"] == finding["diagnosis"]
        )
        return f"{finding['confidence']:.2f}" if is_models else None

    # Some columns are stacked, so that a row fits a sheet of paper.
    columns: Headings = {
        "Fault": lambda finding: Lines(
            [
                f"☐ {finding['fault']}",
                f"F{finding['number']}",
                finding["run"],
                *([f"no. {finding['rank']}"] if finding["rank"] else []),
            ]
        ),
        "Cause": cause_cell,
        "Where, and what to do": what_to_do,
        "Pins": "nodes",
        "Confidence": confidence,
        "Why it is open": lambda finding: Lines(
            [Sentence(finding["state"], Tone.STRONG), finding["why"]]
        ),
    }
    return open_faults(verdict, findings, columns)


def _remarks(finding: Row) -> Iterator[str]:
    if finding["check"]:
        yield f"Check: {finding['check']}"
    if finding["moves"]:
        yield f"Moves: {textwrap.shorten(finding['moves'], _LONGEST_MOVES)}"
    if finding["review"]:
        other = finding["runner_up"]
        yield f"Review: it may be {PLAIN_NAMES[other]}." if other else "Review."
    if finding["pattern"]:
        yield f"It belongs to a pattern of the fleet, {finding['pattern']}."
    if finding["seen_before"]:
        yield finding["seen_before"]
    if finding["confirmed"]:
        by = f" by {finding['confirmed_by']}" if finding["confirmed_by"] else ""
        yield f"Checked{by}: {PLAIN_NAMES[finding['confirmed']]}."
    if finding["repair"]:
        yield f"Repair: {finding['repair']}"
    if finding["note"]:
        yield f"Note: {finding['note']}"


def _readings(store: WiringStore, runs: Sequence[Run]) -> dict[tuple[str, int, bool], list[str]]:
    """In words, by run, rank and whether the finding explains them."""
    worded = defaultdict(list)
    for run in runs:
        for row in records(finding_readings(store, run)):
            pins = " to ".join(filter(None, [row["node"], row["other"]]))
            text = f"{pins} {row['kind']} {row['reading']}"
            worded[run.name, row["rank"], row["explained"]].append(text)
    return worded


def _some_readings(title: str, readings: list[str]) -> str | None:
    if not readings:
        return None
    left_out = len(readings) - _READINGS_SHOWN
    more = f"; and {left_out} more" if left_out > 0 else ""
    return f"{title}: {'; '.join(readings[:_READINGS_SHOWN])}{more}."


def _retests(pins: pd.DataFrame) -> Section:
    by_plug = defaultdict(list)
    for plug, pin in zip(pins["plug"].tolist(), pins["pin"].tolist(), strict=True):
        if pd.notna(plug):
            by_plug[plug].append(pin)
    rows = [(plug, ", ".join(sorted(its, key=pin_order))) for plug, its in sorted(by_plug.items())]
    why = (
        "A set-up fault can hide a real one, so these pins aren't cleared until they pass a "
        "retest, even those that read as good."
    )
    listed = Listing(pd.DataFrame(rows, columns=["Plug", "Pins"]))
    return Section("Retest list", [Sentence(why, Tone.QUIET), listed])


def _runs(runs: pd.DataFrame) -> Section:
    columns = {"Run": "run", "Date": "date", "Tester": "tester", "Revision": "revision"}
    return Section(
        "Runs", [Listing(runs, columns | {"Pins read": "tested", "Diagnosed by": "model"})]
    )


def _evidence(readings: pd.DataFrame) -> list[Section]:
    """A section for each kind of requirement."""
    columns: Headings = {
        "From": "node",
        "To": lambda row: row["other"] or row["against"],
        "Reading": _reading,
        "Limit": _limit,
        "Run": "run",
        "Tester": "tester",
    }
    return [
        Section(f"Evidence: {requirement}", [Listing(rows, columns)])
        for requirement, rows in readings.groupby("requirement", sort=False)
    ]


def _amount(amount: float, unit: str | None, qualifier: str = EXACT) -> str:
    """With no unit, it is in ohms."""
    return f"{amount:.5g} {unit}" if unit else reading_text(qualifier, amount, PASS)


def _reading(row: Row) -> str:
    value = row["value" if row["unit"] else "ohms"]
    if value is None:
        reading = reading_text(row["qualifier"], math.nan, PASS)
    else:
        reading = _amount(value, row["unit"], row["qualifier"])
    volts = f" at {row['volts']:g} V" if row["volts"] else ""
    return reading + volts + (", conceded" if row["result"] == FAIL else "")


def _limit(row: Row) -> str:
    if row["unit"]:
        limits = {"≥": row["min_value"], "≤": row["max_value"]}
    else:
        limits = {"≥": row["min_ohms"], "≤": row["max_ohms"]}
    if limits["≥"] == math.inf:
        return "open"
    return ", ".join(f"{sign} {_amount(end, row['unit'])}" for sign, end in limits.items() if end)
