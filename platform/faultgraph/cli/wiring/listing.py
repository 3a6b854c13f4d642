"""`wiring aircraft`, `runs` and `remove`."""

from typing import Annotated

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.wiring import options as o
from faultgraph_schema.errors import FaultgraphError


def aircraft(context: typer.Context) -> None:
    """List the aircraft."""
    show(workspace(context).wiring.aircraft())


def runs(context: typer.Context, aircraft: Annotated[str | None, typer.Argument()] = None) -> None:
    """List the runs of an aircraft, or of all."""
    show(workspace(context).wiring.runs(aircraft).drop(columns=["pseudo_nodes", "real_nodes"]))


def remove(
    context: typer.Context,
    aircraft: Annotated[str | None, typer.Argument()] = None,
    run: Annotated[str | None, typer.Option(help="This run, with its confirmed causes.")] = None,
    serial: o.Serial = None,
    everything: Annotated[
        bool, typer.Option("--all", help="The aircraft, with all of its runs.")
    ] = False,
    model: Annotated[str | None, typer.Option(help="This model, with its diagnoses.")] = None,
) -> None:
    """Remove a run, an aircraft or a model, for good."""
    wiring = workspace(context).wiring
    if model and not (aircraft or run or serial or everything):
        wiring.remove_model(model)
    elif aircraft and run and not (everything or model):
        wiring.remove_run(wiring.run(aircraft, run, serial))
    elif aircraft and everything and not (run or serial or model):
        wiring.remove_aircraft(aircraft)
    else:
        raise FaultgraphError("Give one of: AIRCRAFT --run RUN, AIRCRAFT --all, --model MODEL.")
    say(f"Removed {model or run or aircraft}.")
