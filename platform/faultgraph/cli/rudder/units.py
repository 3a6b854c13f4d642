"""Units over their runs: wear, life left, failures and resets."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import remark, say, say_sections, workspace
from faultgraph.cli.outcomes import By, Format, VerdictFormat, say_json
from faultgraph.cli.rudder.options import RigName, flattened, show_table
from faultgraph_schema.wording import some


def trend(
    context: typer.Context,
    rig: RigName,
    unit: Annotated[str | None, typer.Option(help="Default: every unit.")] = None,
    baseline: Annotated[
        int, typer.Option(min=0, metavar="RUNS", help="Measure each unit from its own first runs.")
    ] = 0,
    out: Annotated[Path | None, typer.Option(metavar="CSV", help="A row for each run.")] = None,
    format: VerdictFormat = Format.TEXT,
) -> None:
    """Follow each unit over its runs: warn of wear, and say how much life it has left."""
    from faultgraph.exports import refuse_overwriting, write_csv
    from faultgraph.layout import Section
    from faultgraph.rudder.layouts import unit_outlook

    refuse_overwriting([out])
    found = workspace(context).rudder.trend(rig, unit, baseline=baseline)
    if out:
        write_csv(flattened(found.runs), out)
        remark(f"Wrote {out}.")
    if format == Format.JSON:
        say_json(found)
        return
    latest = found.runs.drop_duplicates("unit", keep="last")
    show_table((latest if out else found.runs).drop(columns="warning").dropna(axis=1, how="all"), 3)
    say(f"\nBy {found.model}. At a distance of 1, a parameter leaves its healthy range.")
    for sentence in (*found.stand, *found.doubts):
        say(sentence)
    say_sections(Section(name or "The rig", unit_outlook(its)) for name, its in found.by_unit())


def failed(
    context: typer.Context,
    rig: RigName,
    units: Annotated[list[str], typer.Argument(metavar="UNIT...")],
    undo: Annotated[bool, typer.Option("--undo", help="Take the failure back.")] = False,
    run: Annotated[
        str | None, typer.Option(help="The run at whose end. Default: the last.")
    ] = None,
    by: By = None,
) -> None:
    """Record that units failed at the end of their last run, for `train` to learn life from."""
    runs = workspace(context).rudder.failed(rig, units, undo=undo, run=run, by=by)
    done = "taken back" if undo else "recorded"
    say(f"Failures {done}: {len(runs):,}, at the end of {some(runs) or 'no run'}. Train again.")


def reset(
    context: typer.Context,
    rig: RigName,
    date: Annotated[
        str, typer.Option(help="Runs from then on, like 2025-03-31 or 2025-03-31 14:05.")
    ],
    reason: Annotated[str, typer.Option(help="What was done.")] = "",
    unit: Annotated[str | None, typer.Option(help="Default: every unit.")] = None,
    parameter: Annotated[str | None, typer.Option(help="Default: every parameter.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Take that reset back.")] = False,
    by: By = None,
) -> None:
    """Record an overhaul, a recalibration or the end of running in, and start a new baseline."""
    workspace(context).rudder.reset(
        rig, date=date, reason=reason, unit=unit, parameter=parameter, undo=undo, by=by
    )
    what = f"{parameter or 'every parameter'} of {unit or 'every unit'}"
    say(f"The new baseline of {what}, from {date}, is {'taken back' if undo else 'recorded'}.")
