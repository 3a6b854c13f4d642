"""One run's tables, read against a topology and put together."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.logs.layouts.logged import Logged
from faultgraph_ingestion.wiring.logs.log_header import LogHeader
from faultgraph_ingestion.wiring.logs.run_ends import Wiring
from faultgraph_ingestion.wiring.logs.run_rows import read_rows
from faultgraph_ingestion.wiring.logs.unlisted import doubt, unlisted
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_ingestion.wiring.report import Advice, ReadReport
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.errors import InputError, Remedy
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.tables import (
    FAIL,
    ISOLATION,
    NODE_LABELS,
    PASS,
    READINGS,
    UNDECIDED,
    VERDICT,
    Results,
    Topology,
)

_IF_FAILURES_ONLY = Remedy("If the tester lists failures only, say so", "failures-only")
_ROWS = (
    READINGS
    | dict.fromkeys(["against", "label", "source", "miswired", "file", "column"], "str")
    | {"row": "int64"}
)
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


def read_run(
    parts: Sequence[Logged],
    header: LogHeader,
    topology: Topology,
    options: ReadOptions,
    retested: pd.DataFrame | None,
) -> tuple[Results, ReadReport]:
    report, wiring = ReadReport(), Wiring(topology)
    rows = pd.concat([_rows(part, wiring, options, report) for part in parts], ignore_index=True)
    readings, labels = _without_repeats(_without_echoes(rows, topology)), _node_labels(rows)
    results = judge(readings, topology)["result"]
    readings["found"] = readings["found"].where(results == FAIL)
    report.counts = {
        "readings": len(readings),
        "nodes tested": pd.concat([readings["node"], readings["other"]]).nunique(),
        "nodes labelled": len(labels),
    }
    if repeats := len(rows) - len(readings):
        report.counts["equal repeats dropped"] = repeats
    report.overall_warnings += header.warnings

    first = parts[0].tables[0].table
    failures = int((results != PASS).sum())
    # A log that lists a pass belies a header that says it lists none.
    failures_only = options.failures_only or (
        header.says_failures_only and failures == len(results)
    )
    failures_only |= all(part.lists_failures_only for part in parts)
    if header.says_failed and not failures:
        if failures_only or readings.empty:
            problem = "the log says that the test failed, but lists no failure; copy it again"
            raise first.error(problem, first.header_row)
        report.overall_warnings.append(
            "The log says that the test failed, yet every reading in it passes; "
            "check that the log is complete."
        )
    if failures_only and (why := doubt(header, failures)):
        if readings.empty:
            raise first.error(f"the log has no readings, and isn't of a whole test: {why}")
        failures_only = False
        report.overall_warnings.append(
            f"What the log doesn't list is untested, not passed, since {why}."
        )
    elif failures_only:
        passed = unlisted(readings, wiring, retested)
        report.counts["not listed, so taken as passed"] = len(passed)
        readings = pd.concat([readings, passed], ignore_index=True)
    elif (
        failures and failures == len(readings) and report.counts["nodes tested"] < len(wiring.nets)
    ):
        problem = "The log holds nothing that passed, and what it doesn't list is untested"
        report.overall_warnings.append(Advice(problem, _IF_FAILURES_ONLY))
    if readings.empty:
        raise first.error("has a header but no readings under it", remedies=[_IF_FAILURES_ONLY])
    return Results(
        table(READINGS, readings.sort_values(_IDENTITY).drop(columns="against")),
        table(NODE_LABELS, labels),
        header.details,
        header.serial,
        header.date,
        header.tester,
        header.time,
        header.revision,
        failures_only,
    ), report


def _rows(part: Logged, wiring: Wiring, options: ReadOptions, report: ReadReport) -> pd.DataFrame:
    if part.refusal:
        raise part.refusal
    for file, warning in part.warnings:
        report.add(file).warnings.append(warning)
    read = [
        table(_ROWS, read_rows(columns, wiring, options, report.add(columns.table.file, part.form)))
        for columns in part.tables
    ]
    rows = pd.concat(read, ignore_index=True)
    for column in ("other", "status", "retest", "label"):
        rows[column] = rows[column].where(rows[column] != "")
    if part.hides_limits:
        # A value that the tester failed by a stricter limit than ours has failed.
        stricter = (rows["status"] == FAIL) & (judge(rows, wiring.topology)["result"] == UNDECIDED)
        rows.loc[stricter, ["qualifier", "ohms"]] = VERDICT, np.nan
    return rows


def _without_echoes(rows: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """A verdict adds nothing to a measurement of the same pins that came out the same way."""
    is_verdict = rows["qualifier"] == VERDICT
    if not is_verdict.any() or is_verdict.all():
        return rows
    outcomes = rows[_IDENTITY].assign(result=judge(rows, topology)["result"])
    echoes = pd.concat([outcomes[~is_verdict], outcomes[is_verdict]]).duplicated().sort_index()
    return rows[~(echoes & is_verdict)]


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
    return pd.concat([rows[~repeated], merged], ignore_index=True)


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
    if column and not of_file:
        problem += "; if a retest starts here, repeat the header above it"
    return InputError(problem, file=second["file"], row=int(second["row"]), column=column)
