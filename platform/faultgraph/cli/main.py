"""The `faultgraph` command."""

import atexit
import errno
import gc
import glob
import io
import logging
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli import launch, query
from faultgraph.cli.console import remark
from faultgraph_schema.errors import FaultgraphError

# Each has a module of its name here, with an `app`.
_GROUPS = ("wiring", "rudder", "db")


def _command_line(arguments: list[str]) -> typer.Typer:
    """Where the line starts with a group of commands, no other group is imported."""
    app = typer.Typer(
        help="Fault diagnosis for aircraft wiring tests and rudder test rigs, on Neo4j.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(select_workspace)
    for command in (launch.demo, launch.app, query.query):
        app.command()(command)
    named = [name for name in _GROUPS if name in arguments[:1]]
    for name in named or _GROUPS:
        app.add_typer(import_module(f"faultgraph.cli.{name}").app, name=name)
    return app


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


def _split_off_workspace(arguments: list[str]) -> tuple[list[str], list[str]]:
    """--workspace may stand anywhere on the line. Give it, and the rest."""
    for start, argument in enumerate(arguments):
        if argument.partition("=")[0] == "--workspace":
            end = start + (1 if "=" in argument else 2)
            return arguments[start:end], arguments[:start] + arguments[end:]
    return [], arguments


def _with_patterns_expanded(arguments: list[str]) -> list[str]:
    """Windows' shells hand `line\\*.csv` on as it is. What matches no file stays."""
    expanded = []
    for argument in arguments:
        # A lone * or ? is likelier a text, such as a reason.
        is_pattern = re.search(r"[*?]", argument) and re.search(r"[./\\]", argument)
        files = glob.glob(argument.replace("[", "[[]")) if is_pattern else []  # noqa: PTH207
        expanded += sorted(files) or [argument]
    return expanded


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
    workspace, rest = _split_off_workspace(sys.argv[1:] if arguments is None else arguments)
    if sys.platform == "win32":
        rest = _with_patterns_expanded(rest)
    try:
        _command_line(rest)([*workspace, *rest], "faultgraph")
    except FaultgraphError as error:
        remark(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        advice = " Free some space and repeat the command." if error.errno == errno.ENOSPC else ""
        place = f"{error.filename}: " if error.filename else ""
        remark(f"Error: {place}{error.strerror or error}.{advice}")
        sys.exit(2)
