"""`wiring withdraw`, `move`, `rename`, `retime` and `remove`."""

from typing import Annotated

import typer

from faultgraph.cli.console import remark, say, workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.verdicts import say_headline
from faultgraph.wiring.run_options import RunOptions
from faultgraph_schema.errors import FaultgraphError


def withdraw(
    context: typer.Context,
    aircraft: o.Aircraft,
    event: Annotated[str, typer.Argument(help="Its id, as `wiring history` lists it.")],
    reason: Annotated[str, typer.Option(help="Why it was wrong.")],
    by: By = None,
) -> None:
    """Take back a test, a repair, a decision or any other entry. The history keeps it."""
    withdrawal = workspace(context).wiring.withdraw(aircraft, event, reason, by=by)
    say(f"Withdrew {withdrawal.withdraws}, as event {withdrawal.id}.")


def move(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    to: Annotated[str, typer.Option(metavar="SERIAL", help="The serial that it belongs to.")],
    serial: o.Serial = None,
    reason: o.Reason = None,
    by: By = None,
) -> None:
    """File a run under another serial, with its confirmations and retests."""
    wiring = workspace(context).wiring
    stored = wiring.run(aircraft, run, serial)
    moved = wiring.move_run(stored, to, by=by, reason=reason)
    say(f"Moved {stored} to serial {moved.serial}.")
    for airframe in {one.airframe: one for one in (moved, stored)}.values():
        if wiring.attempts(airframe):
            verdict = wiring.verdict_of(airframe)
            say_headline(verdict)
            for caveat in verdict.caveats:
                remark(caveat)


def rename(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    name: Annotated[str, typer.Argument(help="Its new name.")],
    serial: o.Serial = None,
    by: By = None,
) -> None:
    """Give a run another name."""
    wiring = workspace(context).wiring
    say(f"{run} is now {wiring.rename_run(wiring.run(aircraft, run, serial), name, by=by)}.")


@o.run_options(["date", "time"])
def retime(
    context: typer.Context,
    aircraft: o.Aircraft,
    run: o.RunName,
    serial: o.Serial = None,
    reason: o.Reason = None,
    by: By = None,
    *,
    options: RunOptions,
) -> None:
    """Say when a run was really tested."""
    if not (options.date or options.time):
        raise FaultgraphError("Give --date, --time or both.")
    wiring = workspace(context).wiring
    stored = wiring.run(aircraft, run, serial)
    day, clock = options.date or stored.date, options.time or stored.time
    say_headline(wiring.verdict_of(wiring.retime_run(stored, day, clock, by=by, reason=reason)))


def remove(
    context: typer.Context,
    aircraft: Annotated[str | None, typer.Argument()] = None,
    run: Annotated[str | None, typer.Option(help="This run, with its confirmed causes.")] = None,
    serial: o.Serial = None,
    everything: Annotated[
        bool, typer.Option("--all", help="The aircraft, with all of its runs.")
    ] = False,
    model: Annotated[str | None, typer.Option(help="This model, with its diagnoses.")] = None,
    reason: o.Reason = None,
    by: By = None,
) -> None:
    """Remove a run, an aircraft or a model, for good."""
    wiring = workspace(context).wiring
    if model and not (aircraft or run or serial or everything):
        wiring.remove_model(model)
    elif aircraft and run and not (everything or model):
        removed = wiring.run(aircraft, run, serial)
        wiring.remove_run(removed, by=by, reason=reason)
        if wiring.attempts(removed):
            say_headline(wiring.verdict_of(removed))
    elif aircraft and everything and not (run or serial or model):
        wiring.remove_aircraft(aircraft)
    else:
        raise FaultgraphError("Give one of: AIRCRAFT --run RUN, AIRCRAFT --all, --model MODEL.")
    say(f"Removed {model or run or aircraft}.")
