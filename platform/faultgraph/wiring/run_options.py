"""A run's options, declared once for the API, the command line and the app."""

import datetime
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated


@dataclass(frozen=True)
class RunOption:
    """How an option is asked for."""

    # Its option at the command line, less the dashes. A `Remedy` names it so too.
    flag: str
    # Its field in the app.
    label: str
    help: str
    # str, int, float, bool, dict, Path, date or time.
    kind: type = str
    # What to type, as `--help` shows it. "read|skip" are choices.
    form: str | None = None


@dataclass(frozen=True)
class RunOptions:
    """What to record of the runs, beyond what their files say. These overrule a log's header."""

    name: Annotated[
        str | None,
        RunOption("name", "Name", "Make one run of all the files. Default: a run for each file."),
    ] = None
    serial: Annotated[
        str | None, RunOption("serial", "Serial", "The airframe's serial number.")
    ] = None
    date: Annotated[
        datetime.date | None,
        RunOption("date", "Date", "The day of the test. Default: the log's.", datetime.date),
    ] = None
    tester: Annotated[str | None, RunOption("tester", "Tester", "The tester's name.")] = None
    revision: Annotated[
        int | None,
        RunOption("revision", "Built to revision", "The serial's revision; remembered.", int),
    ] = None
    retest_of: Annotated[
        str | None, RunOption("retest-of", "Retest of", "The run that this retests.", form="RUN")
    ] = None
    replace: Annotated[
        bool, RunOption("replace", "Replace what is stored", "Replace a run of that name.", bool)
    ] = False
    columns: Annotated[
        Mapping[str, str],
        RunOption(
            "column",
            "Unusual headers",
            "As in resistance=R_meas; remembered for the aircraft.",
            dict,
            "OURS=THEIRS",
        ),
    ] = field(default_factory=dict)
    units: Annotated[
        Mapping[str, str],
        RunOption("unit", "Units", "As in insulation=Mohm, for these files.", dict, "COLUMN=UNIT"),
    ] = field(default_factory=dict)
    time: Annotated[
        datetime.time | None,
        RunOption("time", "Time", "Its time of day. Default: the log's.", datetime.time),
    ] = None
    failures_only: Annotated[
        bool,
        RunOption(
            "failures-only",
            "The log lists failures only",
            "What the logs don't list has passed.",
            bool,
        ),
    ] = False
    hidden_rows: Annotated[
        str | None,
        RunOption("hidden-rows", "Hidden rows", "A workbook's hidden rows.", form="read|skip"),
    ] = None
    struck_rows: Annotated[
        str | None,
        RunOption("struck-rows", "Struck rows", "A workbook's struck-out rows.", form="read|skip"),
    ] = None
    by: Annotated[
        str | None, RunOption("by", "Your name", "Who records this. Default: the system's user.")
    ] = None
    # Without it, the replaced run's real faults stay on the record.
    reason: Annotated[
        str | None, RunOption("reason", "Reason", "Why the replaced run was wrong.")
    ] = None
    hook_up: Annotated[
        str | Path | None,
        RunOption(
            "hook-up",
            "Hook-up, if not the design's",
            "These runs' own hook-up, as for one zone.",
            Path,
        ),
    ] = None
    program: Annotated[
        str | Path | None,
        RunOption(
            "program",
            "Program, for a log of failures only",
            "What a log of failures only has read.",
            Path,
        ),
    ] = None
    volts: Annotated[
        float | None,
        RunOption(
            "volts",
            "Insulation volts",
            "The insulation test's voltage, if the logs lack it.",
            float,
        ),
    ] = None


# By the option's name in `RunOptions`.
SETTINGS: dict[str, RunOption] = {
    name: declared.__metadata__[0] for name, declared in RunOptions.__annotations__.items()
}
# These can't hold for every log that lands in a folder, so `watch` doesn't take them.
OF_ONE_LOG = {"name", "serial", "date", "time", "retest_of", "replace", "reason"}
