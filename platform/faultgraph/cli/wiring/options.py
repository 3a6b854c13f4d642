"""Arguments and options that several wiring commands take."""

import datetime
from typing import Annotated

import typer

Aircraft = Annotated[str, typer.Argument(help="The design's name.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
Serial = Annotated[str | None, typer.Option(help="The airframe's serial number.")]
Day = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="The day of the test. Default: the log's, else today."),
]
Tester = Annotated[str | None, typer.Option(help="The tester's name.")]
Name = Annotated[
    str | None, typer.Option(help="Make one run of all the files. Default: a run for each file.")
]
Revision = Annotated[
    int | None, typer.Option(help="The revision that the serial is built to; remembered.")
]
RetestOf = Annotated[str | None, typer.Option(metavar="RUN", help="The run that this retests.")]
Replace = Annotated[bool, typer.Option("--replace", help="Replace a stored run of that name.")]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="OURS=THEIRS", help="Map an unusual header; remembered for the aircraft."),
]
Units = Annotated[
    list[str] | None,
    typer.Option(metavar="COLUMN=UNIT", help="As in insulation=Mohm; remembered for the aircraft."),
]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show how it would be read; store nothing.")
]
