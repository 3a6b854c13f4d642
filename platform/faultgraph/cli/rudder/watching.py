"""`rudder watch`."""

from pathlib import Path
from typing import Annotated

import typer

from faultgraph.cli.console import remark, workspace
from faultgraph.cli.rudder.diagnosing import say_verdict
from faultgraph.cli.rudder.options import ColumnNames, RigName, Unit, names_in
from faultgraph.cli.watching import Once, Out, Settle, tell_each


def watch(
    context: typer.Context,
    rig: RigName,
    folder: Annotated[Path, typer.Argument(help="Where the rig saves its files.")],
    out: Out = None,
    once: Once = False,
    settle: Settle = 1.0,
    unit: Unit = None,
    columns: ColumnNames = None,
) -> None:
    """Diagnose each file that lands in a folder, and leave its verdicts and reports."""
    files = workspace(context).rudder.watch(
        rig, folder, out, once=once, settle=settle, unit=unit, columns=names_in(columns)
    )
    tell_each(files, lambda added: remark(f"{added.run}: {added.status}."), say_verdict, once=once)
