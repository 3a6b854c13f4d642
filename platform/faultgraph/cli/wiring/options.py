"""Arguments and options that several wiring commands take."""

import datetime
from pathlib import Path
from typing import Annotated

import typer

Aircraft = Annotated[str, typer.Argument(help="The design's name.")]
RunName = Annotated[str, typer.Argument(metavar="RUN", help="The run's name.")]
OfRun = Annotated[str | None, typer.Option(help="Any run of it, where it has no serial.")]
Serial = Annotated[str | None, typer.Option(help="The airframe's serial number.")]
Day = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%Y-%m-%d"], help="The day of the test. Default: the log's."),
]
Time = Annotated[
    datetime.datetime | None,
    typer.Option(formats=["%H:%M", "%H:%M:%S"], help="Its time of day. Default: the log's."),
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
    typer.Option(metavar="COLUMN=UNIT", help="As in insulation=Mohm, for these files alone."),
]
Reason = Annotated[str | None, typer.Option(help="Why. It goes into the airframe's record.")]
FailuresOnly = Annotated[
    bool, typer.Option("--failures-only", help="What the logs don't list has passed.")
]
HiddenRows = Annotated[
    str | None, typer.Option(metavar="read|skip", help="What to do with a workbook's hidden rows.")
]
StruckRows = Annotated[
    str | None, typer.Option(metavar="read|skip", help="What to do with its struck-out rows.")
]
Retest = Annotated[Path | None, typer.Option(metavar="CSV", help="The pins that are owed.")]
RetestRows = Annotated[
    Path | None, typer.Option(metavar="CSV", help="The same as from-to rows, for the tester.")
]
Workbook = Annotated[Path | None, typer.Option(metavar="XLSX", help="What is owed, and why.")]
Report = Annotated[Path | None, typer.Option(metavar="HTML", help="The record, to print and sign.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show how it would be read; store nothing.")
]
HookUp = Annotated[
    Path | None, typer.Option(metavar="FILE", help="These runs' own hook-up, as for one zone.")
]
Program = Annotated[
    Path | None, typer.Option(metavar="FILE", help="What a log of failures only has read.")
]
Volts = Annotated[
    float | None, typer.Option(min=0, help="The insulation test's voltage, if the logs lack it.")
]
Seen = Annotated[
    str | None, typer.Option(metavar="TOKEN", help="Refuse if the fault's token has changed.")
]
