"""Reading the files of a test run."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from faultgraph_ingestion.tables import plain_name, read_tables, table_files
from faultgraph_ingestion.wiring.cells.columns import Columns, expected_headers
from faultgraph_ingestion.wiring.logs.log_header import LogHeader, log_header
from faultgraph_ingestion.wiring.logs.run_columns import run_tables
from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_ingestion.wiring.logs.run_rows import read_rows
from faultgraph_ingestion.wiring.options import DEFAULT_OPTIONS, ReadOptions
from faultgraph_ingestion.wiring.report import ReadReport
from faultgraph_schema.errors import FaultgraphError, InputError
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.tables import (
    ISOLATION,
    NODE_LABELS,
    PASS,
    READINGS,
    Results,
    Topology,
    table,
)
from faultgraph_schema.wiring.verdicts import judge

_IDENTITY = ["node", "other", "kind", "against"]
_FACTS = {
    "qualifier": "value",
    "ohms": "value",
    "min_ohms": "lower limit",
    "max_ohms": "upper limit",
    "status": "status",
    "retest": "retest",
    "label": "label",
}


def run_files(path: Path) -> list[Path]:
    """The file itself, or a folder's run files in name order."""
    files = table_files(path)
    if not files:
        raise InputError("holds no test runs (.csv, .txt, .log, .xlsx or .gz)", file=str(path))
    return files


def run_name(path: Path) -> str:
    return plain_name(path)


def read_header(path: Path, options: ReadOptions = DEFAULT_OPTIONS) -> LogHeader:
    """A log's serial, date and tester, for which no topology is needed."""
    try:
        return log_header(run_tables(path, options, ReadReport()))
    except InputError:
        # Unusual columns are for `read_results` to report; the lines above them are still clear.
        tables = read_tables(path, expected_headers(options.columns, of_run=True))
        return log_header([Columns(sheet, {}) for sheet in tables])


def read_results(
    paths: Sequence[Path], topology: Topology, options: ReadOptions = DEFAULT_OPTIONS
) -> tuple[Results, ReadReport]:
    """Read the files of one run."""
    if not paths:
        raise FaultgraphError("a run needs at least one file")
    report, wiring = ReadReport(), Wiring(topology)
    tables = [columns for path in paths for columns in run_tables(path, options, report)]
    header = log_header(tables)
    parts = [read_rows(part, wiring, options, report.add(part.table.file)) for part in tables]
    rows = pd.concat(parts, ignore_index=True)
    for column in ("other", "status", "retest", "label"):
        rows[column] = rows[column].where(rows[column] != "")

    readings, labels = _without_repeats(rows), _node_labels(rows)
    report.counts = {
        "readings": len(readings),
        "nodes tested": pd.concat([readings["node"], readings["other"]]).nunique(),
        "nodes labelled": len(labels),
    }
    if repeats := len(rows) - len(readings):
        report.counts["equal repeats dropped"] = repeats
    report.overall_warnings += header.warnings
    results = Results(
        table(READINGS, readings.sort_values(_IDENTITY)),
        table(NODE_LABELS, labels),
        header.details,
        header.serial,
        header.date,
        header.tester,
    )
    if header.says_failed and (judge(results.readings, topology)["result"] == PASS).all():
        report.overall_warnings.append(
            "The log says that the test failed, yet every reading in it passes; "
            "check that the log is complete."
        )
    return results, report


def _without_repeats(rows: pd.DataFrame) -> pd.DataFrame:
    repeated = rows.duplicated(_IDENTITY, keep=False)
    if not repeated.any():
        return rows
    repeats = rows[repeated]
    for fact, name in _FACTS.items():
        given = repeats.dropna(subset=fact)
        if given[fact].dtype == float:
            given = given.assign(**{fact: given[fact].map("{:.12g}".format)})
        if clash := _first_clash(given, _IDENTITY, fact):
            first, second = clash
            pins = " to ".join(second[["node", "other"]].dropna())
            problem = f"the {second['kind']} of {pins} is given twice, with another {name}"
            column = second["column"] if name == "value" else None
            raise _given_twice(problem, first, second, column)
    merged = repeats.groupby(_IDENTITY, dropna=False, as_index=False).first()
    return pd.concat([rows[~repeated], merged])


def _node_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """A row's label is that of both its ends, and one faulty wire makes its pin faulty."""
    labelled = rows[rows["label"].notna() & (rows["kind"] != ISOLATION)]
    ends = pd.concat([labelled, labelled.assign(node=labelled["other"]).dropna(subset="node")])
    faults = ends[ends["label"] != SUCCESS].sort_index()
    if clash := _first_clash(faults, ["node"], "label"):
        first, second = clash
        problem = f"{second['node']} is labelled {second['label']} here and {first['label']}"
        raise _given_twice(problem, first, second, "label")
    return pd.concat([faults, ends]).drop_duplicates("node").sort_values("node")


def _first_clash(
    rows: pd.DataFrame, identity: list[str], fact: str
) -> tuple[pd.Series, pd.Series] | None:
    distinct = rows.drop_duplicates([*identity, fact])
    later = distinct[distinct.duplicated(identity)]
    if later.empty:
        return None
    second = later.iloc[0]
    same = (distinct[identity].fillna("") == second[identity].fillna("")).all(axis="columns")
    return distinct[same].iloc[0], second


def _given_twice(
    problem: str, first: pd.Series, second: pd.Series, column: str | None
) -> InputError:
    of_file = "" if first["file"] == second["file"] else f" of {first['file']}"
    problem = f"{problem} in row {first['row']}{of_file}"
    return InputError(problem, file=second["file"], row=int(second["row"]), column=column)
