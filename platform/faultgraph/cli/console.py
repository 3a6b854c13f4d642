"""What every command shares: results to standard output, progress to standard error."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from faultgraph_schema.errors import FaultgraphError

if TYPE_CHECKING:
    import pandas as pd

    from faultgraph.layout import Section
    from faultgraph.workspace import Workspace

# Control characters in a user's text could redraw the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]


def say(text: str = "") -> None:
    print(_CONTROL.sub("?", text))


def remark(text: str) -> None:
    print(_CONTROL.sub("?", text), file=sys.stderr, flush=True)


def show(table: "pd.DataFrame", *, digits: int | None = 3) -> None:
    """Print a table whole, with texts to the left and numbers to the right."""
    from faultgraph.layout import Listing
    from faultgraph.layout.terminal import table_text

    say(table_text(Listing(table, number_format=f".{digits}f" if digits else "")))


def say_sections(sections: Iterable["Section"]) -> None:
    """Print a result as it is laid out."""
    from faultgraph.layout.terminal import sections_text

    say(sections_text(sections))


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    """Read a repeated NAME=VALUE option."""
    for text in given or ():
        if "=" not in text:
            raise FaultgraphError(f"{option} takes NAME=VALUE, not '{text}'.")
    return dict(text.split("=", 1) for text in given or ())


@dataclass
class TerminalProgress:
    """A line that is redrawn on a terminal, and a line for each quarter in a log."""

    _last: tuple[str, int] | None = None

    def __call__(self, message: str, fraction: float | None = None) -> None:
        on_terminal = sys.stderr.isatty()
        if on_terminal:
            sys.stderr.write("\r\x1b[K")
        if fraction is None:
            remark(message)
        elif on_terminal and fraction < 1:
            print(f"{_CONTROL.sub('?', message)} {fraction:.0%}", end="", file=sys.stderr)
            sys.stderr.flush()
        elif (step := (message, int(fraction * 4))) != self._last:
            self._last = step
            remark(f"{message} {fraction:.0%}")


def workspace(context: typer.Context) -> "Workspace":
    """The workspace that the command line selected, closed when the command ends."""
    from faultgraph.workspace import Workspace

    folder: Path | None = context.obj
    return context.with_resource(Workspace(folder, progress=TerminalProgress()))
