"""The `faultgraph` command."""

import atexit
import errno
import gc
import io
import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli import db, launch, query, rudder, wiring
from faultgraph.cli.console import remark
from faultgraph_schema.errors import FaultgraphError

app = typer.Typer(
    help="Fault diagnosis for aircraft wiring tests and rudder test rigs, on Neo4j.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(launch.demo)
app.command()(launch.app)
app.command()(query.query)
app.add_typer(wiring.app, name="wiring")
app.add_typer(rudder.app, name="rudder")
app.add_typer(db.app, name="db")


@app.callback()
def select_workspace(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER", help="Default: FAULTGRAPH_WORKSPACE, else your data folder."
        ),
    ] = None,
) -> None:
    context.obj = workspace


def _workspace_first(arguments: list[str]) -> list[str]:
    """Let --workspace stand anywhere on the line."""
    for start, argument in enumerate(arguments):
        if argument.partition("=")[0] == "--workspace":
            end = start + (1 if "=" in argument else 2)
            return arguments[start:end] + arguments[:start] + arguments[end:]
    return arguments


def _skip_last_collection() -> None:
    # torch's extensions would report whatever isn't collected as leaked.
    if "torch" not in sys.modules:
        gc.freeze()


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        # Collecting among freshly imported modules, and again at exit, is a tenth of a command.
        gc.set_threshold(100_000)
        atexit.register(_skip_last_collection)
    for stream in (sys.stdout, sys.stderr):
        # Redirected on Windows, they would be in a code page that has no Ω.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # The driver logs each retry, and what matters of that reaches the user as an error.
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)
    try:
        app(_workspace_first(sys.argv[1:] if arguments is None else arguments), "faultgraph")
    except FaultgraphError as error:
        remark(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        advice = " Free some space and repeat the command." if error.errno == errno.ENOSPC else ""
        place = f"{error.filename}: " if error.filename else ""
        remark(f"Error: {place}{error.strerror or error}.{advice}")
        sys.exit(2)
