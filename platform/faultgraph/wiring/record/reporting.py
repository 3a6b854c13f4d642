"""What airframes owe now, as a printable report and as a workbook."""

import datetime
import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from faultgraph.layout.workbook import workbook_bytes
from faultgraph.templates import report_beside
from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.design import planning
from faultgraph.wiring.diagnosis.results import (
    finding_readings,
    node_table,
    open_findings,
    reading_text,
)
from faultgraph.wiring.learning.models import is_starter
from faultgraph.wiring.record import following_up, verdicts
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import COLOURS, PLAIN_NAMES, SUCCESS
from faultgraph_schema.wiring.listings import NODES
from faultgraph_schema.wiring.record_tables import FaultState
from faultgraph_schema.wiring.tables import EXACT, FAIL, PASS

_SHEET_ROWS = 1_048_575
_READINGS_SHOWN = 4
_LISTED = ("marginal", "coverage", "overrides", "owed", "unread", "concessions", "deferrals")


def report(store: WiringStore, runs: Sequence[Run | Airframe]) -> str:
    """One HTML page that needs nothing else: the record of each of these runs' airframes."""
    return report_beside(__file__).render(
        sections=[_section(store, run) for run in _one_of_each_airframe(runs)],
        colours=COLOURS,
        names=PLAIN_NAMES,
        most=_READINGS_SHOWN,
        now=f"{datetime.datetime.now():%Y-%m-%d %H:%M}",
    )


def workbook(store: WiringStore, runs: Sequence[Run | Airframe]) -> bytes:
    """An .xlsx file of what these runs' airframes owe, and of what didn't pass in the runs."""
    airframes = _one_of_each_airframe(runs)

    def of_each(listing: Callable[[WiringStore, Run | Airframe], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(listing(store, run).assign(serial=run.serial) for run in airframes)

    stored = [run for run in runs if isinstance(run, Run)]
    nodes = pd.concat([table(NODES), *(node_table(store, run) for run in stored)])
    said = [verdicts.verdict_of(store, run) for run in airframes]
    sheets = {
        "Work list": of_each(open_findings),
        "Retest list": of_each(following_up.retest_list),
        "Retest rows": of_each(planning.retest_rows),
        "Untested": of_each(following_up.untested),
        "Verdicts": pd.DataFrame(
            [(v.name, str(v.verdict), v.summary, " ".join(v.caveats), v.rests_on) for v in said],
            columns=["airframe", "verdict", "summary", "caveats", "rests on"],
        ),
        "Overrides": pd.concat(v.overrides.assign(serial=v.serial) for v in said),
        "Concessions": pd.concat(v.concessions.assign(serial=v.serial) for v in said),
        "Deferrals": pd.concat(v.deferrals.assign(serial=v.serial) for v in said),
        "History": of_each(following_up.history),
        "Not passed": nodes[nodes["diagnosis"] != SUCCESS],
        "Runs": summaries(store, stored),
    }
    if any(len(sheet) > _SHEET_ROWS for sheet in sheets.values()):
        raise FaultgraphError("That is more than a sheet holds", Remedy("Choose fewer runs", "run"))
    return workbook_bytes(sheets)


def _one_of_each_airframe(runs: Sequence[Run | Airframe]) -> list[Run | Airframe]:
    return list({run.airframe: run for run in runs}.values())


def _section(store: WiringStore, run: Run | Airframe) -> dict[str, Any]:
    verdict, its_runs = verdicts.verdict_of(store, run), verdicts.attempts(store, run)
    findings, faults = open_findings(store, run), verdicts.faults(store, run)
    readings = _readings(store, [one for one in its_runs if one.name in set(findings["run"])])
    runs, history = summaries(store, its_runs), following_up.history(store, run)
    retests = following_up.retest_list(store, run).groupby("plug")["pin"]
    history["type"] = history["type"].mask(history["withdrawn"], history["type"] + ", withdrawn")
    return {
        "verdict": verdict,
        "findings": [
            row
            | {
                "explains": readings[row["run"], row["rank"], True],
                "contradicted_by": readings[row["run"], row["rank"], False],
            }
            for row in _rows(findings)
        ],
        "retests": {plug: sorted(pins, key=pin_order) for plug, pins in retests},
        **{name: _rows(getattr(verdict, name)) for name in _LISTED},
        "evidence": _evidence(store, run) if verdict.released else {},
        "cleared": _rows(faults[faults["state"] == FaultState.CLEARED]),
        "runs": _rows(runs),
        "starter": any(map(is_starter, runs["model"].dropna())),
        "history": _rows(history),
    }


def _readings(store: WiringStore, runs: Sequence[Run]) -> dict[tuple[str, int, bool], list[str]]:
    """In words, by run, rank and whether the finding explains them."""
    worded = defaultdict(list)
    for run in runs:
        for row in _rows(finding_readings(store, run)):
            pins = " to ".join(filter(None, [row["node"], row["other"]]))
            text = f"{pins} {row['kind']} {row['reading']}"
            worded[run.name, row["rank"], row["explained"]].append(text)
    return worded


def _evidence(store: WiringStore, run: Run | Airframe) -> dict[str, list[dict[str, Any]]]:
    """By the kind of requirement, in words."""
    listed = defaultdict(list)
    for row in _rows(following_up.evidence(store, run)):
        in_ohms = row["unit"] is None
        least, most = (row[f"{end}_{'ohms' if in_ohms else 'value'}"] for end in ("min", "max"))
        value = row["ohms" if in_ohms else "value"]

        def text(amount: float, qualifier: str = EXACT, unit: str | None = row["unit"]) -> str:
            return f"{amount:.5g} {unit}" if unit else reading_text(qualifier, amount, PASS)

        limits = [f"{sign} {text(it)}" for sign, it in (("≥", least), ("≤", most)) if it]
        if value is None:
            reading = reading_text(row["qualifier"], math.nan, PASS)
        else:
            reading = text(value, row["qualifier"])
        listed[row["requirement"]].append(
            row
            | {
                "to": row["other"] or row["against"],
                "reading": reading
                + (f" at {row['volts']:g} V" if row["volts"] else "")
                + (", conceded" if row["result"] == FAIL else ""),
                "limit": "open" if least == math.inf else ", ".join(limits),
            }
        )
    return listed


def _rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
