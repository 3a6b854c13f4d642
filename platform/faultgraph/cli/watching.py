"""What `wiring watch` and `rudder watch` share."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faultgraph.cli.console import remark
from faultgraph.cli.outcomes import exit_if_refused

if TYPE_CHECKING:
    from faultgraph.watching.loop import Watched

Out = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Default: `verdicts`, in that folder.")
]
Once = Annotated[bool, typer.Option("--once", help="Take what is there, and end.")]
Settle = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long a file must lie unchanged.")
]


def tell_each(
    files: Iterable["Watched"],
    tell_run: Callable[[Any], None],
    tell_verdict: Callable[[Any], None],
    *,
    once: bool,
) -> None:
    refused = 0
    with suppress(KeyboardInterrupt):
        for watched in files:
            for added in watched.added:
                tell_run(added)
            if watched.error:
                remark(f"Error: {watched.error}")
            for verdict in watched.verdicts:
                tell_verdict(verdict)
            sys.stdout.flush()
            refused += bool(watched.errors)
    exit_if_refused(refused if once else 0)
