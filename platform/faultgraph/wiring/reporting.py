"""What airframes owe now, as a printable report and as a workbook."""

import datetime
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from faultgraph.exports import workbook_bytes
from faultgraph.wiring import following_up
from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.models import is_starter
from faultgraph.wiring.results import finding_readings, node_table, open_findings
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_rules.wiring.record.clearance import CLEARED
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.classes import COLOURS, PLAIN_NAMES, SUCCESS

if TYPE_CHECKING:
    import jinja2

_SHEET_ROWS = 1_048_575
_READINGS_SHOWN = 4


def report(store: WiringStore, runs: Sequence[Run]) -> str:
    """One HTML page that needs nothing else: the record of each of these runs' airframes."""
    return _template().render(
        sections=[_section(store, run) for run in _one_of_each_airframe(runs)],
        colours=COLOURS,
        names=PLAIN_NAMES,
        most=_READINGS_SHOWN,
        now=f"{datetime.datetime.now():%Y-%m-%d %H:%M}",
    )


def workbook(store: WiringStore, runs: Sequence[Run]) -> bytes:
    """An .xlsx file of what these runs' airframes owe, and of what didn't pass in the runs."""
    airframes = _one_of_each_airframe(runs)

    def of_each(table: Callable[[WiringStore, Run], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(table(store, run).assign(serial=run.serial) for run in airframes)

    verdicts = [following_up.verdict_of(store, run) for run in airframes]
    sheets = {
        "Work list": of_each(open_findings),
        "Retest list": of_each(following_up.retest_list),
        "Retest rows": of_each(following_up.retest_rows),
        "Untested": of_each(following_up.untested),
        "Verdicts": pd.DataFrame(
            [(v.name, v.verdict, v.summary, " ".join(v.caveats)) for v in verdicts],
            columns=["airframe", "verdict", "summary", "caveats"],
        ),
        "Overrides": pd.concat(v.overrides.assign(serial=v.serial) for v in verdicts),
        "History": of_each(following_up.history),
        "Not passed": pd.concat(
            nodes[nodes["diagnosis"] != SUCCESS] for nodes in (node_table(store, r) for r in runs)
        ),
        "Runs": summaries(store, list(runs)),
    }
    if any(len(sheet) > _SHEET_ROWS for sheet in sheets.values()):
        raise FaultgraphError("That is more than a sheet holds", Remedy("Choose fewer runs", "run"))
    return workbook_bytes(sheets)


def _one_of_each_airframe(runs: Sequence[Run]) -> list[Run]:
    return list({run.airframe: run for run in runs}.values())


@cache
def _template() -> "jinja2.Template":
    import jinja2

    return jinja2.Template(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )


def _section(store: WiringStore, run: Run) -> dict[str, Any]:
    verdict, its_runs = following_up.verdict_of(store, run), following_up.attempts(store, run)
    findings, faults = open_findings(store, run), following_up.faults(store, run)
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
        "coverage": _rows(verdict.coverage),
        "overrides": _rows(verdict.overrides),
        "cleared": _rows(faults[faults["state"] == CLEARED]),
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


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
