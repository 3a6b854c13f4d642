"""What wiring and rudder commands do alike: signing, giving a verdict, watching, and exit codes."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faultgraph.cli.console import remark, say

if TYPE_CHECKING:
    from faultgraph.watching.loop import Watched


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


By = Annotated[str | None, typer.Option(help="Who records this. Default: the system's user.")]
VerdictFormat = Annotated[Format, typer.Option("--format", help="For people, or for a program.")]
Out = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Default: `verdicts`, in that folder.")
]
Once = Annotated[bool, typer.Option("--once", help="Take what is there, and end.")]
Settle = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long a file must lie unchanged.")
]


def say_json(verdict: Any) -> None:
    from faultgraph.json_text import json_text

    say(json_text(verdict))


def exit_unless_good(good: bool) -> None:
    """A line may act on 0. Any other verdict is 1, and a user's mistake stays 2."""
    if not good:
        raise typer.Exit(1)


def exit_if_refused(refused: int) -> None:
    if refused:
        raise typer.Exit(2)


def tell_each(
    files: Iterable["Watched"],
    tell_run: Callable[[Any], None],
    tell_verdict: Callable[[Any], None],
    *,
    once: bool,
) -> None:
    """Print what `watch` makes of each file, until it ends or is stopped."""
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
