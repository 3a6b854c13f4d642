"""`wiring diagnose` and `watch`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from faultgraph.cli.console import remark, say, show, workspace
from faultgraph.cli.outcomes import Once, Out, Settle, exit_if_refused, tell_each
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.intake import store_runs, tell
from faultgraph.cli.wiring.verdicts import (
    one_of_each_airframe,
    say_headline,
    write_each,
    write_owed,
)
from faultgraph.wiring.run_options import OF_ONE_LOG, SETTINGS, RunOptions
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.wording import counted, some

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.wiring.api import Wiring
    from faultgraph_cypher.wiring.runs import Run
    from faultgraph_schema.wiring.record_tables import Verdict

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


@o.run_options()
def diagnose(
    context: typer.Context,
    aircraft: o.Aircraft,
    files: Annotated[
        list[Path] | None, typer.Argument(help="Runs or folders. Default: all stored runs.")
    ] = None,
    run: Annotated[list[str] | None, typer.Option(help="A stored run, by its name.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="Every tested node.")] = None,
    findings: Annotated[Path | None, typer.Option(metavar="CSV", help="The work list.")] = None,
    retest: o.Retest = None,
    retest_rows: o.RetestRows = None,
    workbook: o.Workbook = None,
    report: o.Report = None,
    dry_run: o.DryRun = False,
    method: Annotated[
        Literal["both", "tn-gtn", "circuit"],
        typer.Option(
            help="For the work list, --out and --findings. The verdict is always by both."
        ),
    ] = "both",
    *,
    options: RunOptions,
) -> None:
    """Store runs, diagnose them, and give the work list."""
    from faultgraph.exports import refuse_overwriting

    outputs = out, findings, retest, retest_rows, workbook, report
    beside = [Path(file) for file in (options.program, options.hook_up) if file]
    refuse_overwriting(outputs, [*(files or ()), *beside])
    wiring, serial = workspace(context).wiring, options.serial
    asked: list[Run] = []
    refused = 0
    if files:
        asked, refused = store_runs(wiring, aircraft, files, options, dry_run=dry_run)
    asked += [wiring.run(aircraft, one, serial) for one in run or ()]
    if not files and not run:
        asked = [one for one in wiring.stored_runs(aircraft) if serial in (None, one.serial)]
        if not asked:
            raise FaultgraphError(f"{aircraft} has no such runs. Give a file to diagnose.")
    asked = list(dict.fromkeys(asked))
    if asked and not dry_run:
        wiring.diagnose_runs(asked, fleet=False)
        if method == "both":
            summarise(wiring, asked)
            sys.stdout.flush()
        # After the answer, which needn't wait for it, and before the files, which hold its advice.
        if wiring.update_fleet(aircraft) and len(asked) == 1:
            _say_fleets_advice(wiring.verdict_of(asked[0]))
        write_owed(wiring, asked, retest, retest_rows, workbook, report)
        if method == "both":
            write_each(out, wiring.nodes, asked)
            write_each(findings, wiring.work_list, asked)
        else:
            _by_method(wiring, asked, method, out, findings)
    exit_if_refused(refused)


@o.run_options(name for name in SETTINGS if name not in OF_ONE_LOG)
def watch(
    context: typer.Context,
    aircraft: o.Aircraft,
    folder: Annotated[Path, typer.Argument(help="Where the tester saves its logs.")],
    out: Out = None,
    once: Once = False,
    settle: Settle = 1.0,
    *,
    options: RunOptions,
) -> None:
    """Diagnose each log that lands in a folder, and leave its verdict and report."""
    wiring = workspace(context).wiring
    logs = wiring.watch(aircraft, folder, out, options, once=once, settle=settle)
    tell_each(logs, tell, say_headline, once=once)


def _by_method(
    wiring: "Wiring", runs: list["Run"], method: str, out: Path | None, findings: Path | None
) -> None:
    said = {run: wiring.diagnose_by(run, method) for run in runs}
    write_each(out, lambda run: said[run].nodes, runs)
    write_each(findings, lambda run: said[run].findings, runs)
    for run in runs:
        found = counted(len(said[run].findings), "finding")
        say(f"{run.aircraft}, {run}: {found} by {method} alone")
        listed = said[run].findings[["rank", "cause", "nodes", "confidence", "action"]]
        show(listed.head(2 * _FINDINGS_SHOWN), digits=2)
    say("\nThese aren't stored. The verdict, and the ranks that `confirm` takes, are by both:")
    for run in one_of_each_airframe(runs):
        say_headline(wiring.verdict_of(run))


def summarise(wiring: "Wiring", runs: list["Run"]) -> None:
    from faultgraph.wiring.learning.models import is_starter

    def read(store: "Wiring") -> tuple["pd.DataFrame", "pd.DataFrame", list["Verdict"]]:
        verdicts = list(map(store.verdict_of, one_of_each_airframe(runs)))
        return store.summaries(runs), store.work_list(runs[0]), verdicts

    summaries, work, verdicts = wiring.at_once(read)
    if any(map(is_starter, summaries["model"])):
        remark(
            "Diagnosed with the starter model, which has seen simulated faults only. Confirm "
            "findings, then run `faultgraph wiring train`."
        )
    set_ups = {(run.revision, run.hook_up): run for run in runs}.values()
    if any(wiring.design_of(run).nodes["equipment"].isna().all() for run in set_ups):
        remark("The topology has no hook-up table, so tester faults can't be located.")
    if len(runs) > 1:
        show(summaries[_SUMMARY])
        say()
        for verdict in verdicts:
            say_headline(verdict)
        return

    from faultgraph.wiring.reports.verdict import seen_before_hints

    run, counts = runs[0], summaries.iloc[0]
    say(f"{run.aircraft}, {run}: tested for {counts.tests}; diagnosed by {counts.model}")
    say(
        f"Of {counts.tested:,} nodes, {counts.passed:,} passed, "
        f"{counts.pseudo_nodes + counts.real_nodes:,} failed and {counts.inconclusive:,} are "
        f"inconclusive. {counts.untested:,} more are untested."
    )
    for title, real, nodes in (
        ("Pseudo-faults of the test set-up", False, counts.pseudo_nodes),
        ("Real faults", True, counts.real_nodes),
    ):
        listed = work[work["real"] == real]
        say(f"\n{title}: {len(listed)}, on {counted(nodes, 'node')}")
        if len(listed):
            shown = listed.assign(
                review=listed["review"].map({True: "review"}),
                recurring="recurring, " + listed["pattern"].str.replace(":.*", "", regex=True),
            ).head(_FINDINGS_SHOWN)
            show(
                shown[
                    ["rank", "cause", "nodes", "confidence", "review", "recurring", "action"]
                ].dropna(axis=1, how="all"),
                digits=2,
            )
        if len(listed) > _FINDINGS_SHOWN:
            say(f"and {len(listed) - _FINDINGS_SHOWN} more; --findings and --report give them all.")
        for hint in seen_before_hints(listed):
            say(f"Seen before, {hint.text}")
    say()
    (verdict,) = verdicts
    if len(verdict.runs) > 1:
        faults = wiring.faults(run)
        if numbers := faults.loc[faults["cleared_by"] == run.name, "number"].tolist():
            say(f"It cleared {some((f'F{number}' for number in numbers), _FINDINGS_SHOWN)}.")
    say_headline(verdict)
    if verdict.retest_pins:
        say(f"Pins to retest: {verdict.retest_pins:,}; --retest lists them.")
    for caveat in verdict.caveats:
        remark(caveat)


def _say_fleets_advice(verdict: "Verdict") -> None:
    recurring = verdict.faults[verdict.faults["recurring"]]
    for pattern, numbers in recurring.groupby("pattern", sort=False)["number"]:
        say(f"Recurring in the fleet, {pattern}: {some(f'F{number}' for number in numbers)}.")
    if len(verdict.marginal):
        say(f"Marginal wires, which pass: {len(verdict.marginal):,}; `wiring marginal` lists them.")
