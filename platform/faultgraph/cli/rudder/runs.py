"""Stored runs: listing, showing, confirming, renaming, moving and removing them."""

from typing import Annotated

import typer

from faultgraph.cli.console import say, say_sections, workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.rudder.diagnosis import say_verdict
from faultgraph.cli.rudder.options import Date, RigName, RunName, Unit, show_table
from faultgraph_schema.errors import FaultgraphError, Remedy

_LISTED = [
    "run",
    "unit",
    "date",
    "moments",
    "healthy",
    "why_not",
    "verdict",
    "name",
    "onset",
    "also",
    "model",
]


def list_stored(
    context: typer.Context, rig: Annotated[str | None, typer.Argument(metavar="[RIG]")] = None
) -> None:
    """List the rigs, or one rig's runs."""
    rudder = workspace(context).rudder
    show_table(
        rudder.rigs() if rig is None else rudder.runs(rig)[[*_LISTED, "labels", "confirmed"]]
    )


def show_run(context: typer.Context, rig: RigName, run: RunName) -> None:
    """Show a run's verdict and windows, what drove it, what broke, and what was confirmed."""
    from faultgraph.rudder.layouts import explanation

    rudder = workspace(context).rudder
    said, confirmed = rudder.verdict(rig, run), rudder.confirmations(rig, run)[CONFIRMED]
    say_verdict(said)
    say()
    say_sections(explanation(said))
    for table in (rudder.windows(rig, run), confirmed):
        if not table.empty:
            say()
            show_table(table, most=3)


def rename(
    context: typer.Context,
    rig: RigName,
    run: RunName,
    name: Annotated[str, typer.Argument(metavar="NAME")],
) -> None:
    """Give a run another name."""
    workspace(context).rudder.rename_run(rig, run, name)
    say(f"{run} is now {name}.")


def move(
    context: typer.Context, rig: RigName, run: RunName, unit: Unit = None, date: Date = None
) -> None:
    """Move a run to another unit, or to another date."""
    workspace(context).rudder.move_run(rig, run, unit, date=date)
    say(f"Moved {run}.")


def remove(
    context: typer.Context,
    rig: RigName,
    run: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Needed to remove a whole rig.")] = False,
) -> None:
    """Remove a run, or a whole rig with its runs and models."""
    rudder = workspace(context).rudder
    if run is not None:
        rudder.remove_run(rig, run)
    elif yes:
        rudder.remove_rig(rig)
    else:
        raise FaultgraphError(
            f"This would remove '{rig}' with its {len(rudder.runs(rig))} runs, its models and its "
            "confirmations.",
            Remedy("Say that you mean it", "yes"),
        )
    say(f"Removed {rig if run is None else run}.")


CONFIRMED = ["number", "label", "first", "last", "note", "by", "confirmed", "state"]


def confirm(
    context: typer.Context,
    rig: RigName,
    run: RunName,
    label: Annotated[str, typer.Argument(metavar="LABEL")],
    first: Annotated[int | None, typer.Option(help="The stretch's first moment, from 1.")] = None,
    last: Annotated[int | None, typer.Option(help="The stretch's last moment.")] = None,
    note: Annotated[str, typer.Option(help="What was found, and the repair.")] = "",
    by: By = None,
) -> None:
    """Record what a run, or a stretch of it, really was, for the next training."""
    rudder = workspace(context).rudder
    rudder.confirm(rig, run, label, first=first, last=last, note=note, by=by)
    show_table(rudder.confirmations(rig, run)[CONFIRMED])


def history(
    context: typer.Context,
    rig: RigName,
    run: Annotated[str | None, typer.Argument(metavar="[RUN]")] = None,
) -> None:
    """List every confirmation, failure and reset, with those taken back. Times are in UTC."""
    rudder = workspace(context).rudder
    show_table(rudder.confirmations(rig, run, history=True))
    if run is None and len(events := rudder.events(rig)):
        say()
        show_table(events)


def withdraw(
    context: typer.Context,
    rig: RigName,
    run: RunName,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]")] = None,
    reason: Annotated[str, typer.Option(help="Why it was wrong.")] = "",
    by: By = None,
) -> None:
    """Take back one of a run's confirmations, or all of them. The history keeps them."""
    count = workspace(context).rudder.withdraw(rig, run, number, reason=reason, by=by)
    say(f"Confirmations withdrawn: {count}.")
