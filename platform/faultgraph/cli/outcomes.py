"""What wiring and rudder commands do alike: signing an event, giving a verdict, and exit codes."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from faultgraph.cli.console import say


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


By = Annotated[str | None, typer.Option(help="Who records this. Default: the system's user.")]
VerdictFormat = Annotated[Format, typer.Option("--format", help="For people, or for a program.")]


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
