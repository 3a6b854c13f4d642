"""`wiring aircraft` and `runs`."""

from typing import Annotated

import typer

from faultgraph.cli.console import show, workspace


def aircraft(context: typer.Context) -> None:
    """List the aircraft."""
    show(workspace(context).wiring.aircraft())


def runs(context: typer.Context, aircraft: Annotated[str | None, typer.Argument()] = None) -> None:
    """List the runs of an aircraft, or of all."""
    show(workspace(context).wiring.runs(aircraft).drop(columns=["pseudo_nodes", "real_nodes"]))
