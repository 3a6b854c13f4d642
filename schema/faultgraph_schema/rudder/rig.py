"""A test rig: how large it may be, what `rig.toml` says, and what its patterns came to mean."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from math import inf
from typing import Annotated, Any, Self

from pydantic import AliasChoices, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.rudder.verdicts import INCONCLUSIVE, OUT_OF_LIMITS, UNFAMILIAR

# Input past a limit is refused before any work is done.
MAX_DESCRIPTION_BYTES = 1_000_000
MAX_SUBSYSTEMS = 20
MAX_PARAMETERS = 1_000
MAX_CLASSES = 100
# A run, and a model with the edges of its training runs, are each written as one transaction.
MAX_RUN_MOMENTS = 50_000
MAX_TRAINING_MOMENTS = 250_000


# What a raw signal is summed up by, for each cycle.
CYCLE_QUARTERS = 4
QUARTER_STATISTICS = ("mean", "std", "min", "max")
_OF_QUARTERS = [f"q{n + 1}_{name}" for n in range(CYCLE_QUARTERS) for name in QUARTER_STATISTICS]
CYCLE_FEATURES = ("mean", "std", "roughness", *_OF_QUARTERS)
# And a vibration signal. Each band is an octave, and the last ends at half the sampling rate.
BANDS = 8
VIBRATION_FEATURES = (
    *("rms", "kurtosis", "crest"),
    *(f"{kind}{band + 1}" for kind in ("band", "envelope") for band in range(BANDS)),
)
# With several labels, a moment's state is this, or its faults in the form "valve=90; pump=1".
ALL_HEALTHY, BETWEEN_FAULTS, UNKNOWN = "healthy", "; ", "?"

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
    INCONCLUSIVE: Meaning(name=INCONCLUSIVE, action="Put the cause right, and test again."),
    OUT_OF_LIMITS: Meaning(name=OUT_OF_LIMITS, action="Reject the unit, or correct it and retest."),
}


def _as_meaning(value: Any) -> Any:
    return {"name": value} if isinstance(value, str) else value


class Limit(BaseModel):
    """An acceptance limit. A reading exactly at it passes."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")

    low: Annotated[float, Field(validation_alias=AliasChoices("low", "min"))] = -inf
    high: Annotated[float, Field(validation_alias=AliasChoices("high", "max"))] = inf

    @model_validator(mode="before")
    @classmethod
    def _from_pair(cls, value: Any) -> Any:
        is_pair = isinstance(value, list) and len(value) == 2
        return {"low": value[0], "high": value[1]} if is_pair else value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.low <= self.high or (self.low, self.high) == (-inf, inf):
            raise ValueError("each of [limits] needs a low, a high or both, with the low first")
        return self


class WholeTest(BaseModel):
    """What a run must cover. Whatever isn't stated is learned from the healthy runs."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    moments: Annotated[int, Field(ge=1)] | None = None
    # Samples for each unit of the time column.
    sample_rate: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
    # The values that each of these conditions must take.
    conditions: dict[Name, list[float | str]] = {}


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
    limits: dict[Name, Limit] = {}
    test: WholeTest = WholeTest()
    # In samples, for a recording that is cut into cycles by their length.
    cycle_length: Annotated[int, Field(ge=8)] | None = None
    vibration: Names = []
    # Where `label` lists several columns: the healthy value of each.
    label_columns: dict[Name, Name] = {}

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, given: dict[str, Any]) -> dict[str, Any]:
        subsystems, label, healthy = map(given.get, ("subsystems", "label", "healthy"))
        if isinstance(subsystems, dict) and len(subsystems) == 1:
            given = {"target": next(iter(subsystems)), **given}
        if not isinstance(label, list):
            return given
        names = [str(name) for name in label]
        if not isinstance(healthy, list) or not 1 < len(set(names)) == len(healthy) == len(names):
            raise ValueError("where 'label' lists columns, 'healthy' lists a value for each")
        columns = dict(zip(names, healthy, strict=True))
        return given | {"label": ", ".join(names), "healthy": ALL_HEALTHY, "label_columns": columns}

    @property
    def has_cycles(self) -> bool:
        return bool(self.cycle or self.cycle_per_file or self.cycle_length)

    def state_of(self, values: Sequence[str]) -> str:
        """From the values of several labels. With no fault, a blank among them leaves it blank."""
        pairs = zip(self.label_columns.items(), values, strict=True)
        others = {column: value for (column, healthy), value in pairs if value != healthy}
        if not any(others.values()):
            return "" if others else self.healthy
        return BETWEEN_FAULTS.join(f"{name}={value or UNKNOWN}" for name, value in others.items())

    def features(self, signal: str) -> tuple[str, ...]:
        """What a cycle of this raw signal is summed up by."""
        is_vibration = any(it == signal or fnmatchcase(signal, it) for it in self.vibration)
        return VIBRATION_FEATURES if is_vibration else CYCLE_FEATURES

    def meaning(self, state: str) -> Meaning:
        return self.labels.get(state) or _OWN_MEANINGS.get(state) or Meaning(name=state)

    def label_meant(self, given: str) -> str:
        """The label that was meant by its plain name, by other capitals, or by "healthy"."""
        if given in (self.healthy, *self.labels):
            return given
        spellings = {ALL_HEALTHY: self.healthy}
        spellings |= {meaning.name.casefold(): label for label, meaning in self.labels.items()}
        spellings |= {label.casefold(): label for label in (*self.labels, self.healthy)}
        return spellings.get(given.casefold(), given)

    @property
    def bookkeeping(self) -> list[str]:
        """The columns that say which moment a row is and what it was; never parameters."""
        names = self.label, self.run, self.unit, self.time, self.cycle, self.date
        return [name for name in (*names, *self.label_columns) if name]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.subsystems) <= MAX_SUBSYSTEMS:
            raise ValueError(f"[subsystems] needs from 1 to {MAX_SUBSYSTEMS} subsystems")
        if self.target not in self.subsystems:
            raise ValueError(
                f"the target '{self.target}' isn't one of the subsystems: "
                + ", ".join(self.subsystems)
            )
        named = [column for columns in self.subsystems.values() for column in columns]
        for column in (self.label, self.run, self.unit, *self.label_columns):
            if column in (*named, *self.conditions):
                raise ValueError(
                    f"'{column}' tells the label, run or unit, so it can't be a parameter or a "
                    "condition: the model would read its answer there"
                )
        if sum(map(bool, (self.cycle, self.cycle_per_file, self.cycle_length))) > 1:
            raise ValueError("a cycle is told by a column, a whole file or a length: only one")
        if self.vibration and not self.has_cycles:
            raise ValueError("'vibration' needs cycles: add cycle_length = 2048, in samples")
        if len(set(self.conditions)) < len(self.conditions):
            raise ValueError("a condition is named twice")
        for name in self.test.conditions:
            if name not in self.conditions:
                raise ValueError(f"[test] names '{name}', which isn't one of the conditions")
        if self.test.sample_rate and not self.time:
            raise ValueError("a sample_rate in [test] needs a time column")
        return self


@dataclass(frozen=True)
class Layout:
    """Each subsystem's parameters, in the order that the columns of every array follow."""

    subsystems: dict[str, list[str]]
    target: str
    conditions: list[str]
    healthy: str
    # As in the description.
    label_columns: dict[str, str] = field(default_factory=dict)
    # What [test] states, as the fields of a `WholeTest`.
    test: dict[str, Any] = field(default_factory=dict)
    # The parameters that sum up only a quarter of a cycle.
    details: list[str] = field(default_factory=list)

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
    parameters, details = signals, []
    if description.has_cycles:
        parameters = {
            subsystem: [f"{it}_{name}" for it in columns for name in description.features(it)]
            for subsystem, columns in signals.items()
        }
        details = [
            f"{signal}_{name}"
            for columns in signals.values()
            for signal in columns
            for name in description.features(signal)
            if name in _OF_QUARTERS
        ]
    test = description.test.model_dump(exclude_defaults=True)
    named = description.target, description.conditions, description.healthy
    return Layout(parameters, *named, description.label_columns, test, details)
