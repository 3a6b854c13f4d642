"""What the rudder's commands share."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from faultgraph.cli.console import remark, show
from faultgraph_schema.errors import FaultgraphError

if TYPE_CHECKING:
    import pandas as pd

RigName = Annotated[str, typer.Argument(metavar="RIG")]
RunName = Annotated[str, typer.Argument(metavar="RUN")]
Name = Annotated[str | None, typer.Option(help="Name the file's run, or prefix its runs' names.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what has the same name.")]
Label = Annotated[str | None, typer.Option(help="The state of every moment in these files.")]
LabelFromFolder = Annotated[
    bool, typer.Option("--label-from-folder", help="Each file's folder is named after its state.")
]
SideBySide = Annotated[
    bool,
    typer.Option("--side-by-side", help="A folder's files are one run, joined by their times."),
]
Unit = Annotated[str | None, typer.Option(help="The specimen that was tested.")]
Date = Annotated[str | None, typer.Option(help="When it was tested, like 2025-03-31.")]
ColumnNames = Annotated[
    str | None, typer.Option(metavar="A,B,…", help="Name the columns of a file with no header.")
]


def names_in(text: str | None) -> list[str]:
    return [name.strip() for name in text.split(",")] if text else []


def read_options(given: Mapping[str, Any]) -> dict[str, Any]:
    """The command's options that say how files are read."""
    as_given = "name", "label", "label_from_folder", "unit", "date", "side_by_side"
    return {name: given[name] for name in as_given} | {"columns": names_in(given["columns"])}


@dataclass
class Refusals:
    """Says of each bad file at once, and counts it for the exit code."""

    count: int = 0

    def __call__(self, error: FaultgraphError) -> None:
        remark(f"Error: {error}")
        self.count += 1


def flattened(table: "pd.DataFrame", most: int | None = None) -> "pd.DataFrame":
    """With each list as text."""

    def text(cell: object) -> object:
        if not isinstance(cell, list):
            return cell
        return ", ".join(map(str, cell[:most])) + (", …" if most and len(cell) > most else "")

    return table.assign(**{n: it.map(text) for n, it in table.items() if it.dtype == object})


def show_table(table: "pd.DataFrame", most: int = 10, *, digits: int | None = 3) -> None:
    """With dates to the minute, and no plain names where they add nothing."""
    if {"name", "verdict"} <= set(table.columns) and table["name"].equals(table["verdict"]):
        table = table.drop(columns="name")
    dates = {
        name: it.dt.strftime("%Y-%m-%d %H:%M").str.removesuffix(" 00:00")
        for name, it in table.items()
        if it.dtype.kind == "M"
    }
    show(flattened(table.assign(**dates), most), digits=digits)
