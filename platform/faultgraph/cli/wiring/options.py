"""Arguments and options that several wiring commands take."""

import datetime
import functools
import inspect
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from faultgraph.cli.console import pairs
from faultgraph.wiring.run_options import SETTINGS, RunOption, RunOptions

Command = Callable[..., None]

Aircraft = Annotated[str, typer.Argument(help="The design's name.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
OfRun = Annotated[str | None, typer.Option(help="Any run of it, where it has no serial.")]
Serial = Annotated[str | None, typer.Option(help=SETTINGS["serial"].help)]
Reason = Annotated[str | None, typer.Option(help="Why. It goes into the airframe's record.")]
Retest = Annotated[Path | None, typer.Option(metavar="CSV", help="The pins that are owed.")]
RetestRows = Annotated[
    Path | None, typer.Option(metavar="CSV", help="The same as from-to rows, for the tester.")
]
Workbook = Annotated[Path | None, typer.Option(metavar="XLSX", help="What is owed, and why.")]
Report = Annotated[Path | None, typer.Option(metavar="HTML", help="The record, to print and sign.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show how it would be read; store nothing.")
]
Seen = Annotated[
    str | None, typer.Option(metavar="TOKEN", help="Refuse if the fault's token has changed.")
]

_FORMATS: dict[type, list[str]] = {
    datetime.date: ["%Y-%m-%d"],
    datetime.time: ["%H:%M", "%H:%M:%S"],
}
# What Typer must be told to expect, where that isn't the option's own kind.
_TYPED_AS: dict[type, Any] = {
    datetime.date: datetime.datetime,
    datetime.time: datetime.datetime,
    dict: list[str],
}


def run_options(names: Iterable[str] = SETTINGS) -> Callable[[Command], Command]:
    """Give a command these of a run's options. It gets them together, as its `options`."""
    settings = {name: SETTINGS[name] for name in names}

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            values = {name: _value(one, given.pop(name)) for name, one in settings.items()}
            command(**given, options=RunOptions(**values))

        own = dict(inspect.signature(command).parameters)
        del own["options"]
        added = [_parameter(name, setting) for name, setting in settings.items()]
        with_options.__signature__ = inspect.Signature([*own.values(), *added])  # type: ignore[attr-defined]
        return with_options

    return decorate


def _parameter(name: str, setting: RunOption) -> inspect.Parameter:
    option = typer.Option(
        False if setting.kind is bool else None,
        f"--{setting.flag}",
        help=setting.help,
        metavar="FILE" if setting.kind is Path else setting.form,
        formats=_FORMATS.get(setting.kind),
        min=0 if setting.kind is float else None,
    )
    kind = _TYPED_AS.get(setting.kind, setting.kind)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=option, annotation=kind)


def _value(setting: RunOption, typed: Any) -> Any:
    if setting.kind is dict:
        return pairs(f"--{setting.flag}", typed)
    if typed and setting.kind is datetime.date:
        return typed.date()
    if typed and setting.kind is datetime.time:
        return typed.time()
    return typed
