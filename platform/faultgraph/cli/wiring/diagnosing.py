"""`wiring diagnose`."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import remark, say, show, workspace
from faultgraph.cli.outcomes import exit_if_refused
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.importing import store_runs
from faultgraph_schema.errors import FaultgraphError

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run

# Of each sort, set-up and real. The files have them all.
_FINDINGS_SHOWN = 10
_SUMMARY = [
    "run",
    "serial",
    "date",
    "passed",
    "inconclusive",
    "untested",
    "pseudo_findings",
    "real_findings",
]


def diagnose(
    context: typer.Context,
    aircraft: o.Aircraft,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Runs or folders. Default: all stored runs.")
    ] = None,
    run: Annotated[list[str] | None, typer.Option(help="A stored run, by its name.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Every tested node.")] = None,
    findings: Annotated[Path | None, typer.Option(metavar="CSV", help="The work list.")] = None,
    retest: Annotated[Path | None, typer.Option(metavar="CSV", help="The retest list.")] = None,
    workbook: Annotated[Path | None, typer.Option(metavar="XLSX", help="Both lists.")] = None,
    report: Annotated[Path | None, typer.Option(metavar="HTML", help="A page to print.")] = None,
    serial: o.Serial = None,
    date: o.Day = None,
    tester: o.Tester = None,
    name: o.Name = None,
    revision: o.Revision = None,
    retest_of: o.RetestOf = None,
    replace: o.Replace = False,
    column: o.Columns = None,
    unit: o.Units = None,
    dry_run: o.DryRun = False,
) -> None:
    """Store runs, diagnose them, and give the work list."""
    from faultgraph.exports import replacing

    _refuse_overwriting(files or [], [out, findings, retest, workbook, report])
    wiring = workspace(context).wiring
    asked, refused = store_runs(wiring, aircraft, files, context.params) if files else ([], 0)
    asked += [wiring.run(aircraft, one, serial) for one in run or ()]
    if not files and not run:
        asked = [one for one in wiring.stored_runs(aircraft) if serial in (None, one.serial)]
        if not asked:
            raise FaultgraphError(f"{aircraft} has no such runs. Give a file to diagnose.")
    asked = list(dict.fromkeys(asked))
    if asked and not dry_run:
        wiring.diagnose_runs(asked)
        _write_csv(out, wiring.nodes, asked)
        _write_csv(findings, wiring.work_list, asked)
        _write_csv(retest, wiring.retest_list, asked)
        for path, make in (
            (workbook, wiring.workbook),
            (report, lambda r: wiring.report(r).encode()),
        ):
            if path:
                with replacing(path) as stream:
                    stream.write(make(asked))
        summarise(wiring, asked)
    exit_if_refused(refused)


def _refuse_overwriting(inputs: list[Path], outputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs}
    for path in filter(None, outputs):
        if path.resolve() in taken and not path.is_char_device():
            raise FaultgraphError(f"{path} is named twice, and would be overwritten.")
        taken.add(path.resolve())


def _write_csv(
    path: Path | None, table: Callable[["Run"], "pd.DataFrame"], runs: list["Run"]
) -> None:
    from faultgraph.exports import append_csv, replacing

    if path:
        with replacing(path) as stream:
            for number, run in enumerate(runs):
                append_csv(stream, table(run), header=number == 0)


def summarise(wiring: "Wiring", runs: list["Run"]) -> None:
    from faultgraph.wiring.models import is_starter

    summaries = wiring.summaries(runs)
    if any(map(is_starter, summaries["model"])):
        remark(
            "Diagnosed with the starter model, which has seen simulated faults only. Confirm "
            "findings, then run `faultgraph wiring train`."
        )
    for revision in {run.revision for run in runs}:
        if wiring.topology(runs[0].aircraft, revision).nodes["equipment"].isna().all():
            remark("The topology has no hook-up table, so tester faults can't be located.")
    if len(runs) > 1:
        show(summaries[_SUMMARY])
        return

    run, counts = runs[0], summaries.iloc[0]
    say(f"{run.aircraft}, {run}: tested for {counts.tests}; diagnosed by {counts.model}")
    say(
        f"Of {counts.tested:,} nodes, {counts.passed:,} passed, "
        f"{counts.pseudo_nodes + counts.real_nodes:,} failed and {counts.inconclusive:,} are "
        f"inconclusive. {counts.untested:,} more are untested."
    )
    work = wiring.findings(run)
    for title, real, nodes in (
        ("Pseudo-faults of the test set-up", False, counts.pseudo_nodes),
        ("Real faults", True, counts.real_nodes),
    ):
        listed = work[work["real"] == real]
        say(f"\n{title}: {len(listed)}, on {nodes:,} nodes")
        if len(listed):
            shown = listed.assign(review=listed["review"].map({True: "review"})).head(
                _FINDINGS_SHOWN
            )
            show(
                shown[["rank", "cause", "nodes", "confidence", "review", "action"]].dropna(
                    axis=1, how="all"
                ),
                digits=2,
            )
        if len(listed) > _FINDINGS_SHOWN:
            say(f"and {len(listed) - _FINDINGS_SHOWN} more; --findings and --report give them all.")
    if owed := len(wiring.retest_list(run)):
        say(f"\n{owed:,} pins need a retest; --retest lists them.")
