"""The choices that a user has in reading a rig's files."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.rudder.rig import check_name


@dataclass(frozen=True)
class ReadOptions:
    """What a user says of runs, where their files don't."""

    # Names a file's run, or prefixes its runs.
    name: str | None = None
    label: str | None = None
    # The label is the name of the folder that each file lies in.
    label_from_folder: bool = False
    unit: str | None = None
    # Like 2025-03-31, or 2025-03-31 14:05.
    date: str | datetime.date | None = None
    # For a table with no header row, or a MAT file's matrix.
    columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        for what, text in (
            ("A run's name", self.name),
            ("A label", self.label),
            ("A unit", self.unit),
        ):
            if text is not None:
                check_name(text, what)
        if self.label and self.label_from_folder:
            raise FaultgraphError("Give a label, or take labels from folders, but not both.")
        if self.date is not None:
            date_of(self.date)


def date_of(given: str | datetime.date) -> datetime.datetime:
    """With no zone it is taken as UTC, as a file's times are."""
    try:
        date = datetime.datetime.fromisoformat(str(given))
    except ValueError:
        advice = Remedy("Write it like 2025-03-31 or 2025-03-31 14:05", "date")
        raise FaultgraphError(f"'{given}' isn't a date.", advice) from None
    return date.astimezone(datetime.UTC) if date.tzinfo else date.replace(tzinfo=datetime.UTC)
