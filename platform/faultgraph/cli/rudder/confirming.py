"""What people found."""

from typing import Annotated

import typer

from faultgraph.cli.console import say, workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.rudder.options import RigName, RunName, show_table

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
    """List every confirmation, with those that were corrected or withdrawn. Times are in UTC."""
    show_table(workspace(context).rudder.confirmations(rig, run, history=True))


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
