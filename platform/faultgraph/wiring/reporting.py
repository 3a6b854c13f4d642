"""A diagnosis as a printable report and as a workbook."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import jinja2
import pandas as pd

from faultgraph.exports import workbook_bytes
from faultgraph.wiring.catalogue import summaries
from faultgraph.wiring.following_up import work_list
from faultgraph.wiring.results import node_table, retest_list
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wiring.classes import COLOURS, PLAIN_NAMES, SUCCESS
from faultgraph_schema.wiring.neighbours import pin_order

_SHEET_ROWS = 1_048_575


def report(store: WiringStore, runs: Sequence[Run]) -> str:
    """One HTML page that needs nothing else: each run's work list and retest list."""
    template = jinja2.Template(
        Path(__file__).with_name("report.html").read_text(encoding="utf-8"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    sections = [
        {
            "run": _rows(summaries(store, [run]))[0],
            "findings": _rows(work_list(store, run)),
            "retests": _by_plug(retest_list(store, run)),
        }
        for run in runs
    ]
    return template.render(sections=sections, colours=COLOURS, names=PLAIN_NAMES)


def workbook(store: WiringStore, runs: Sequence[Run]) -> bytes:
    """An .xlsx file of the runs, their findings, their retest lists and what didn't pass."""
    sheets = {
        "Work list": pd.concat(map(partial(work_list, store), runs)),
        "Retest list": pd.concat(map(partial(retest_list, store), runs)),
        "Not passed": pd.concat(
            n[n["diagnosis"] != SUCCESS] for n in map(partial(node_table, store), runs)
        ),
        "Runs": summaries(store, list(runs)),
    }
    if any(len(sheet) > _SHEET_ROWS for sheet in sheets.values()):
        raise FaultgraphError("That is more than a sheet holds. Choose runs with --run.")
    return workbook_bytes(sheets)


def _rows(table: pd.DataFrame) -> list[dict[str, object]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _by_plug(retests: pd.DataFrame) -> dict[str, list[str]]:
    return {plug: sorted(pins, key=pin_order) for plug, pins in retests.groupby("plug")["pin"]}
