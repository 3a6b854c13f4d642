"""The choices that a user has in reading and in training."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass

from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.rudder.limits import MAX_WINDOW
from faultgraph_schema.rudder.rig import check_name

BLEND, HGANN, LDA, TREES = "blend", "hgann", "lda", "trees"
MEMBERS = (HGANN, LDA, TREES)
MODELS = (BLEND, *MEMBERS)
# The paper's m₁ (distance) and m₂ (Pearson).
PAPER_THRESHOLDS = (0.63, 0.58)


@dataclass(frozen=True)
class Settings:
    model: str = BLEND
    seed: int = 0
    # None chooses them from the training runs.
    thresholds: tuple[float, float] | None = None
    window: int | None = None

    def __post_init__(self) -> None:
        if self.model not in MODELS:
            raise FaultgraphError(f"The model is one of {', '.join(MODELS)}, not '{self.model}'.")
        if not 0 <= self.seed < 2**31 - 100:
            raise FaultgraphError("The seed is a whole number from 0 to two billion.")
        if self.window is not None and not 1 <= self.window <= MAX_WINDOW:
            raise FaultgraphError(f"The window holds from 1 to {MAX_WINDOW} moments.")
        if self.thresholds and not (0 <= self.thresholds[0] <= 1 and 0 <= self.thresholds[1] <= 2):
            raise FaultgraphError(
                "The distance threshold lies from 0 to 1, and the Pearson threshold from 0 to 2."
            )

    @property
    def members(self) -> tuple[str, ...]:
        return MEMBERS if self.model == BLEND else (self.model,)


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
