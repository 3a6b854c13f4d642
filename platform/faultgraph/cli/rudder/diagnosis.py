"""Diagnosing runs, from files or a watched folder, and giving a verdict."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph.cli.console import remark, say, say_sections, workspace
from faultgraph.cli.outcomes import (
    Format,
    Once,
    Out,
    Settle,
    VerdictFormat,
    exit_if_refused,
    exit_unless_good,
    say_json,
    tell_each,
)
from faultgraph.cli.rudder.options import (
    ColumnNames,
    Date,
    Label,
    LabelFromFolder,
    Name,
    Refusals,
    Replace,
    RigName,
    RunName,
    SideBySide,
    Unit,
    flattened,
    names_in,
    read_options,
    show_table,
)

if TYPE_CHECKING:
    from faultgraph.rudder.verdicts import RunVerdict

_VERDICT = [
    "run",
    "healthy",
    "why_not",
    "verdict",
    "name",
    "score",
    "share",
    "onset",
    "course",
    "also",
    "drivers",
]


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
    side_by_side: SideBySide = False,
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
        by_label = ["label_verdicts"] if shown["label_verdicts"].any() else []
        show_table(shown[[*_VERDICT, *by_label]], most=4)
        for it in shown.itertuples():
            for cause in (*it.outside_limits, *it.causes):
                say(f"{it.run}: {cause}")
        for warning in done.warnings:
            say(f"Warning: {warning}")
        for doubt in done.doubts:
            say(doubt)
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


def watch(
    context: typer.Context,
    rig: RigName,
    folder: Annotated[Path, typer.Argument(help="Where the rig saves its files.")],
    out: Out = None,
    once: Once = False,
    settle: Settle = 1.0,
    unit: Unit = None,
    columns: ColumnNames = None,
    side_by_side: SideBySide = False,
) -> None:
    """Diagnose each file that lands in a folder, and leave its verdicts and reports."""
    files = workspace(context).rudder.watch(
        rig, folder, out, once=once, settle=settle, unit=unit, columns=names_in(columns)
    )
    tell_each(files, lambda added: remark(f"{added.run}: {added.status}."), say_verdict, once=once)


def say_verdict(said: "RunVerdict") -> None:
    from faultgraph.layout import Section
    from faultgraph.rudder.layouts import answer

    say_sections([Section(said.run, answer(said))])
