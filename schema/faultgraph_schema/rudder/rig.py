"""A test rig: what `rig.toml` says, and the parameters that its patterns came to mean."""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.limits import MAX_SUBSYSTEMS
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, UNFAMILIAR

# What a raw signal is summed up by, for each cycle.
CYCLE_QUARTERS = 4
QUARTER_STATISTICS = ("mean", "std", "min", "max")
CYCLE_FEATURES = (
    *("mean", "std", "roughness"),
    *(f"q{part + 1}_{name}" for part in range(CYCLE_QUARTERS) for name in QUARTER_STATISTICS),
)

# Each subsystem's columns. A rig's first file settles them.
Signals = dict[str, list[str]]


def check_name(name: str, what: str) -> str:
    if not 0 < len(name) <= 200 or not name.isprintable() or name != name.strip():
        raise FaultgraphError(
            f"{what} needs 1 to 200 printable characters, with no space at either end."
        )
    return name


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]
Names = Annotated[list[Name], BeforeValidator(_as_list)]


class Meaning(BaseModel):
    """What a label means to people, and what to do about it."""

    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: Name
    action: Annotated[str, Field(max_length=1000)] = ""


_OWN_MEANINGS = {
    UNFAMILIAR: Meaning(
        name=UNFAMILIAR, action="Check the parameters named, and confirm what was found."
    ),
    INCONCLUSIVE: Meaning(name=INCONCLUSIVE, action="Mend the cause, and test again."),
}


def _as_meaning(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class RigDescription(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True
    )

    label: Name
    healthy: Name
    target: Name
    subsystems: dict[Name, Annotated[Names, Field(min_length=1)]]
    run: Name | None = None
    unit: Name | None = None
    time: Name | None = None
    cycle: Name | None = None
    conditions: Names = []
    date: Name | None = None
    cycle_per_file: bool = False
    labels: dict[Name, Annotated[Meaning, BeforeValidator(_as_meaning)]] = {}

    def meaning(self, state: str) -> Meaning:
        return self.labels.get(state) or _OWN_MEANINGS.get(state) or Meaning(name=state)

    @property
    def bookkeeping(self) -> list[str]:
        """The columns that say which moment a row is and what it was; never parameters."""
        names = self.label, self.run, self.unit, self.time, self.cycle, self.date
        return [name for name in names if name]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= len(self.subsystems) <= MAX_SUBSYSTEMS:
            raise ValueError(f"[subsystems] needs from 2 to {MAX_SUBSYSTEMS} subsystems")
        if self.target not in self.subsystems:
            raise ValueError(
                f"the target '{self.target}' isn't one of the subsystems: "
                + ", ".join(self.subsystems)
            )
        named = [column for columns in self.subsystems.values() for column in columns]
        for column in (self.label, self.run, self.unit):
            if column in (*named, *self.conditions):
                raise ValueError(
                    f"'{column}' tells the label, run or unit, so it can't be a parameter or a "
                    "condition: the model would read its answer there"
                )
        if self.cycle and self.cycle_per_file:
            raise ValueError("a cycle is told by a column or is a whole file, not both")
        if len(set(self.conditions)) < len(self.conditions):
            raise ValueError("a condition is named twice")
        return self


@dataclass(frozen=True)
class Layout:
    """Each subsystem's parameters, in the order that the columns of every array follow."""

    subsystems: dict[str, list[str]]
    target: str
    conditions: list[str]
    healthy: str

    @cached_property
    def parameters(self) -> list[str]:
        return [name for names in self.subsystems.values() for name in names]

    @cached_property
    def subsystem_of(self) -> dict[str, str]:
        return {name: owner for owner, names in self.subsystems.items() for name in names}

    @cached_property
    def columns(self) -> dict[str, slice]:
        ends = accumulate(map(len, self.subsystems.values()))
        return {
            subsystem: slice(end - len(names), end)
            for (subsystem, names), end in zip(self.subsystems.items(), ends, strict=True)
        }

    @property
    def others(self) -> list[str]:
        """The subsystems beside the target. Each has one meta-path."""
        return [subsystem for subsystem in self.subsystems if subsystem != self.target]

    def matches(self, other: "Layout") -> bool:
        """Equal, and with the columns in the same order."""
        return self == other and list(self.subsystems) == list(other.subsystems)

    def meta_path(self, subsystem: str) -> str:
        return f"{subsystem}-{self.target}-{subsystem}"


def layout_of(description: RigDescription, signals: Signals) -> Layout:
    parameters = signals
    if description.cycle or description.cycle_per_file:
        parameters = {
            subsystem: [f"{signal}_{feature}" for signal in columns for feature in CYCLE_FEATURES]
            for subsystem, columns in signals.items()
        }
    return Layout(parameters, description.target, description.conditions, description.healthy)
