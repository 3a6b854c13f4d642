"""`wiring watch`."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import workspace
from faultgraph.cli.outcomes import By
from faultgraph.cli.watching import Once, Out, Settle, tell_each
from faultgraph.cli.wiring import options as o
from faultgraph.cli.wiring.importing import run_options, tell
from faultgraph.cli.wiring.verdicts import say_headline


def watch(
    context: typer.Context,
    aircraft: o.Aircraft,
    folder: Annotated[Path, typer.Argument(help="Where the tester saves its logs.")],
    out: Out = None,
    once: Once = False,
    settle: Settle = 1.0,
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
    wiring, options = workspace(context).wiring, run_options(context.params)
    logs = wiring.watch(aircraft, folder, out, options, once=once, settle=settle)
    tell_each(logs, tell, say_headline, once=once)
