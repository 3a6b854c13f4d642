"""Diagnosing runs, and what follows from it: a verdict, a report and a trend."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import remark, say, workspace
from faultgraph.cli.outcomes import (
    Format,
    VerdictFormat,
    exit_if_refused,
    exit_unless_good,
    say_json,
)
from faultgraph.cli.rudder.options import (
    VERDICT,
    ColumnNames,
    Date,
    Label,
    LabelFromFolder,
    Name,
    Refusals,
    Replace,
    RigName,
    RunName,
    Unit,
    flattened,
    read_options,
    show_table,
)

if TYPE_CHECKING:
    from faultgraph.rudder.verdicts import RunVerdict


def diagnose(
    context: typer.Context,
    rig: RigName,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]")] = None,
    run: Annotated[list[str] | None, typer.Option(help="A stored run; may be repeated.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A row for each input row.")
    ] = None,
    verdicts: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A row for each run.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="HTML", help="A page to hand over.")
    ] = None,
    name: Name = None,
    label: Label = None,
    label_from_folder: LabelFromFolder = False,
    unit: Unit = None,
    date: Date = None,
    columns: ColumnNames = None,
    replace: Replace = False,
) -> None:
    """Store and diagnose files or, with none, every run that the model hasn't seen."""
    from faultgraph.exports import refuse_overwriting, replacing, write_csv

    refuse_overwriting([out, verdicts, report], files or ())
    rudder, options, refused = workspace(context).rudder, read_options(context.params), Refusals()
    done = rudder.diagnose(
        rig, files or (), runs=run or (), replace=replace, on_refused=refused, **options
    )
    if refused.count and done.runs.empty:
        exit_if_refused(refused.count)
    if out:
        write_csv(done.rows, out)
    if verdicts:
        meaning = rudder.description(rig).meaning
        actions = done.runs["verdict"].map(lambda it: meaning(it).action, na_action="ignore")
        write_csv(flattened(done.runs.assign(action=actions)), verdicts)
    if report:
        with replacing(report) as stream:
            stream.write(rudder.report(rig, done.runs["run"]).encode())
    for path in filter(None, (out, verdicts, report)):
        remark(f"Wrote {path}.")

    shown = done.runs if files or run else done.runs[done.runs["run"].isin(done.new)]
    if shown.empty:
        say(f"{done.model} has diagnosed every run.")
    else:
        show_table(shown[VERDICT], most=3)
        for it in shown.itertuples():
            for cause in it.causes:
                say(f"{it.run}: {cause}")
        for warning in rudder.trend(rig, around=shown["run"]).warnings:
            say(f"Warning: {warning}")
    exit_if_refused(refused.count)


def verdict(
    context: typer.Context, rig: RigName, run: RunName, format: VerdictFormat = Format.TEXT
) -> None:
    """Give a run's verdict by the current model. The exit code is 0 only where it is healthy."""
    rudder = workspace(context).rudder
    rudder.diagnose(rig, runs=[run])
    said = rudder.verdict(rig, run)
    if format == Format.JSON:
        say_json(said)
    else:
        say_verdict(said)
    exit_unless_good(said.healthy)


def say_verdict(said: "RunVerdict") -> None:
    model = said.model if said.is_current else f"{said.model}, which isn't the current model"
    say(f"{said.run}: {said.summary} By {model}.")
    for line in (*said.causes, said.action, *(it.action for it in said.also)):
        if line:
            say(line)
    if found := list(dict.fromkeys(said.confirmations["label"])) or said.labels:
        outcome = "healthy" if said.healthy else "not healthy"
        source = "Confirmed" if len(said.confirmations) else "Labelled"
        say(f"{source} as {', '.join(found)}; the run is {outcome}.")


def trend(
    context: typer.Context,
    rig: RigName,
    unit: Annotated[str | None, typer.Option(help="Default: every unit.")] = None,
    baseline: Annotated[
        int, typer.Option(min=0, metavar="RUNS", help="Measure each unit from its own first runs.")
    ] = 0,
    format: VerdictFormat = Format.TEXT,
) -> None:
    """Follow each unit's distance from healthy over its runs, and warn of wear."""
    found = workspace(context).rudder.trend(rig, unit, baseline=baseline)
    if format == Format.JSON:
        say_json(found)
        return
    runs = found.runs.assign(warning=found.runs["warning"].map({True: "warning", False: ""}))
    show_table(
        runs.rename(
            columns={"runs_left_least": "least", "runs_left_most": "most", "warning": "outlook"}
        ),
        3,
    )
    say(f"\nBy {found.model}. At a distance of 1, a parameter leaves its healthy range.")
    for warning in found.warnings:
        say(f"Warning: {warning}")
    for warning in found.earlier_warnings:
        say(warning)
    if not found.warnings:
        say("No parameter is moving steadily as of the latest runs. A trend takes four runs.")
