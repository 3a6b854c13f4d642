"""`wiring watch`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import remark, workspace
from faultgraph.cli.outcomes import By, exit_if_refused
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.importing import run_options, tell
from faultgraph.cli.wiring.verdicts import say_headline


def watch(
    context: typer.Context,
    aircraft: o.Aircraft,
    folder: Annotated[Path, typer.Argument(help="Where the tester saves its logs.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Default: `verdicts`, in that folder.")
    ] = None,
    once: Annotated[bool, typer.Option("--once", help="Take what is there, and end.")] = False,
    settle: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long a log must lie unchanged.")
    ] = 1.0,
    tester: o.Tester = None,
    revision: o.Revision = None,
    failures_only: o.FailuresOnly = False,
    program: o.Program = None,
    hook_up: o.HookUp = None,
    volts: o.Volts = None,
    column: o.Columns = None,
    unit: o.Units = None,
    hidden_rows: o.HiddenRows = None,
    struck_rows: o.StruckRows = None,
    by: By = None,
) -> None:
    """Diagnose each log that lands in a folder, and leave its verdict and report."""
    wiring, refused = workspace(context).wiring, 0
    options = run_options(context.params)
    with suppress(KeyboardInterrupt):
        for watched in wiring.watch(aircraft, folder, out, options, once=once, settle=settle):
            for added in watched.added:
                tell(added)
            if watched.error:
                remark(f"Error: {watched.error}")
            for verdict in watched.verdicts:
                say_headline(verdict)
            sys.stdout.flush()
            refused += bool(watched.errors)
    exit_if_refused(refused if once else 0)
