"""`faultgraph demo` and `faultgraph app`."""

import socket
import sys
from importlib import import_module
from typing import Annotated

import typer

from faultgraph.cli.console import say, show, workspace
from faultgraph.cli.wiring.diagnosing import summarise
from faultgraph_schema.errors import FaultgraphError

_USUAL_PORT = 8501


def demo(context: typer.Context) -> None:
    """Fill the workspace with a simulated aircraft and rudder rig, and diagnose them."""
    here = workspace(context)
    tests, rig = here.demo()
    say("All of the demo's data is simulated.\n")
    summarise(here.wiring, tests[-1:])
    say(f"\nNew runs of the rudder rig, diagnosed by {rig.model}:")
    show(rig.runs[["run", "verdict", "share", "onset"]].astype({"onset": "Int64"}), digits=2)
    selected = f' --workspace "{here.folder}"' if context.obj else ""
    say(f"\nTo explore it in your browser, run: faultgraph app{selected}")


def app(
    context: typer.Context,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="Default: 8501, or else any free port.")
    ] = None,
) -> None:
    """Open the workspace in a browser app that only this machine can reach."""
    here = workspace(context)
    port = _free_port(port)
    here.database.address  # noqa: B018 (connecting starts it)
    say(f"Faultgraph is at http://127.0.0.1:{port} (Ctrl+C stops it)")
    sys.stdout.flush()
    # By name, because the app builds on this package and not the other way round.
    import_module("faultgraph_app.server").serve(here.folder, port)


def _free_port(asked: int | None) -> int:
    for port in [asked] if asked else [_USUAL_PORT, 0]:
        try:
            with socket.create_server(("127.0.0.1", port)) as probe:
                return probe.getsockname()[1]
        except OSError:
            continue
    raise FaultgraphError(f"Port {asked} is taken. Give another with --port.")
