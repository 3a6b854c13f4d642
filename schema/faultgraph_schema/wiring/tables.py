"""The validated tables of an aircraft and of a test run.

Text columns have pandas' `str` dtype and numbers are float64, with NaN for "not given" in both.
Every resistance, insulation included, is in ohms, and every position is in metres.
"""

import datetime
import hashlib
import json
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Self

import numpy as np
import pandas as pd

from faultgraph_schema.tables import Columns, table

MAX_RESISTANCE_OHMS = 2.0
MIN_INSULATION_OHMS = 100e6

# A plug of this type joins wires inside the harness, where no tester reaches.
SPLICE = "splice"
# A node's `access`, where the design says that no tester reaches it.
NO_ACCESS = "none"

CONTINUITY, INSULATION, ISOLATION = "continuity", "insulation", "isolation"
IN_OHMS = (CONTINUITY, INSULATION, ISOLATION)
# These three aren't read in ohms. OTHER is any test that we have no name for.
HIPOT, DIODE, OTHER = "hipot", "diode", "other"

# The far end of a reading that has no second pin: the structure, or it and all other pins.
GROUND, ALL = "ground", "all"

# How a reading's `ohms` or `value` is meant. OPEN and BLANK have no value.
EXACT, ABOVE, BELOW, OPEN, BLANK = "=", ">", "<", "open", "blank"
# Nor have these. The tester gave its verdict alone, or lists failures only and left this one out.
VERDICT, UNLISTED = "verdict", "unlisted"

# A tester looked for an open wire's end, and it arrives on no pin. Where it does arrive on one,
# that is a failed isolation reading between the two pins.
NOWHERE = "nowhere"


class Outcome(StrEnum):
    """What a reading comes to, or what a tester says of it. The worst is last."""

    PASS = "pass"
    UNDECIDED = "inconclusive"
    FAIL = "fail"


PASS, UNDECIDED, FAIL = Outcome

EQUIPMENT: Columns = dict.fromkeys(["equipment", "parent", "type", "branch", "manufacturer"], "str")
PLUGS: Columns = {"plug": "str", "type": "str", "x": "float64", "y": "float64", "z": "float64"}
NODES: Columns = {
    "node": "str",
    "plug": "str",
    "pin": "str",
    "equipment": "str",
    "max_resistance_ohms": "float64",
    "min_insulation_ohms": "float64",
    "access": "str",
    # The resistance of the tester's lead to it.
    "lead_ohms": "float64",
}
# One row for each end of a wire. A wire may have any number of ends, and a pin several wires.
WIRES: Columns = {
    "wire": "str",
    "node": "str",
    # Such as "22 AWG" or "0.35 mm²".
    "gauge": "str",
    "length_metres": "float64",
    "material": "str",
    # The serials that have it, such as "1-4,9,15+". Blank for all.
    "effectivity": "str",
}
# One row for each two pins that a part lies between: a diode's `node` is its anode. A part that
# joins all its pins has a row for each, with no `other`. The kinds are in `parts`.
PARTS: Columns = {
    "part": "str",
    "kind": "str",
    "node": "str",
    "other": "str",
    # In ohms, or volts for a diode. The tolerance is in the same unit, either way.
    "value": "float64",
    "tolerance": "float64",
    "effectivity": "str",
}
# One row for each stretch of bundle that a wire runs in, in their order along the wire.
BUNDLES: Columns = {"wire": "str", "bundle": "str"}
HOOKED_PINS: Columns = {"node": "str", "equipment": "str", "lead_ohms": "float64"}
READINGS: Columns = {
    "node": "str",
    # The second node of a from-to reading.
    "other": "str",
    "kind": "str",
    "ohms": "float64",
    "qualifier": "str",
    # The reading's own limits. An infinite `min_ohms` asks for an open circuit.
    "min_ohms": "float64",
    "max_ohms": "float64",
    # The tester's worst word for it: PASS, FAIL or UNDECIDED. And the outcome of its second try.
    "status": "str",
    "retest": "str",
    # NOWHERE, on a failed continuity reading.
    "found": "str",
    # GROUND or ALL, where the log says which.
    "against": "str",
    # The test voltage.
    "volts": "float64",
    # A reading that isn't in ohms, with its own limits. A diode's is from `node` to `other`.
    "value": "float64",
    "min_value": "float64",
    "max_value": "float64",
    # "V", "A" or "F", or else the log's own word.
    "unit": "str",
    # The parts that are pulled or worked for this reading, in name order, as "CB1, K2".
    "operated": "str",
}
BETWEEN_OPERATED = ", "
# What a tester's program reads: readings with no outcome, each maybe with its name. `program` is
# the name of its file.
PROGRAM: Columns = {**READINGS, "step": "str", "program": "str"}
# One row for each measured cell of a log, with all that the log says of it and no outcome yet.
MEASURED_CELLS: Columns = {
    **READINGS,
    # Where it stands, and the pin that its row names first.
    "file": "str",
    "row": "int64",
    "column": "str",
    "source": "str",
    "step": "str",
    "label": "str",
    # A pin of a known plug that the design lacks, if `node` or `other` is one.
    "spare": "str",
    # Its row's status is a failure. If the row has two readings, that doesn't say whose.
    "row_failed": "bool",
    # That failure is a short to another net, which has a reading of its own.
    "fails_elsewhere": "bool",
    # Its value, or one of its limits, isn't understood.
    "unreadable": "bool",
    # A second try that the log gives as a value, and not as a verdict.
    "retest_ohms": "float64",
    "retest_qualifier": "str",
}
# With their outcomes, and the ohms that the design predicts.
JUDGED: Columns = {**READINGS, "result": "str", "expected": "float64"}
NODE_LABELS: Columns = {"node": "str", "label": "str"}


def _digest(*frames: pd.DataFrame) -> str:
    """Identify tables by their content, whatever the order of their rows. Stored keys hold it."""
    content = hashlib.sha256()
    for frame in frames:
        lines = map("\x1f".join, zip(*(_texts(frame[name]) for name in frame), strict=True))
        content.update("\x1e".join(sorted(lines)).encode() + b"\0")
    return content.hexdigest()


def _texts(column: pd.Series) -> list[str]:
    if column.dtype != "float64":
        return column.to_numpy(dtype=object, na_value="").tolist()
    # Twelve digits, so that 0.35 Ω and 350 mΩ are the same value.
    codes, values = pd.factorize(column)
    texts = [f"{value:.12g}" for value in values.tolist()]
    return np.array([*texts, ""], dtype=object)[codes].tolist()


@dataclass(frozen=True, eq=False)
class Topology:
    """One revision of an aircraft's wiring, with its hook-up to the tester and its limits."""

    equipment: pd.DataFrame
    plugs: pd.DataFrame
    nodes: pd.DataFrame
    wires: pd.DataFrame
    max_resistance_ohms: float = MAX_RESISTANCE_OHMS
    min_insulation_ohms: float = MIN_INSULATION_OHMS
    parts: pd.DataFrame = field(default_factory=lambda: table(PARTS))
    # Which of CONTINUITY and INSULATION someone gave a limit that happens to equal our default.
    stated_defaults: tuple[str, ...] = ()
    bundles: pd.DataFrame = field(default_factory=lambda: table(BUNDLES))
    # The tester's program, if one was loaded with the design.
    program: pd.DataFrame = field(default_factory=lambda: table(PROGRAM))
    # Where this is one serial's share of a design, the design with all its options.
    all_options: "Topology | None" = None

    @property
    def joins_nothing(self) -> bool:
        """It only lists pins, so only a log says which of them belong together."""
        return self.wires.empty and self.parts.empty

    def stated_limit(self, kind: str) -> float:
        """The aircraft's limit on CONTINUITY or INSULATION. NaN where it is only our default."""
        limit, default = {
            CONTINUITY: (self.max_resistance_ohms, MAX_RESISTANCE_OHMS),
            INSULATION: (self.min_insulation_ohms, MIN_INSULATION_OHMS),
        }[kind]
        return limit if limit != default or kind in self.stated_defaults else np.nan

    def digest(self) -> str:
        limits = pd.DataFrame([[self.max_resistance_ohms, self.min_insulation_ohms]], dtype=float)
        # Stored digests were taken without the later facts, so each counts only where it is given.
        nodes, wires = self.nodes.iloc[:, :6], self.wires.iloc[:, :2]
        later = [
            self.nodes[["node", *self.nodes.columns[6:]]].dropna(thresh=2),
            self.wires.dropna(thresh=3),
            self.parts,
            pd.DataFrame({"stated": self.stated_defaults}, dtype="str"),
        ]
        given = later if any(map(len, later)) else []
        places = self.bundles.groupby("wire").cumcount().astype(float)
        latest = [self.bundles.assign(place=places), self.program.drop(columns="program")]
        given += latest if any(map(len, latest)) else []
        return _digest(self.equipment, self.plugs, nodes, wires, limits, *given)


@dataclass(frozen=True, eq=False)
class HookUp:
    """How the tester was connected for one run: tables of EQUIPMENT and HOOKED_PINS."""

    equipment: pd.DataFrame
    pins: pd.DataFrame

    def to_json(self) -> str:
        """Equal hook-ups give equal texts."""
        frames = self.equipment.sort_values("equipment"), self.pins.sort_values("node")
        return json.dumps([f.astype(object).where(f.notna(), None).to_dict("list") for f in frames])

    @classmethod
    def from_json(cls, text: str) -> Self:
        equipment, pins = json.loads(text)
        return cls(table(EQUIPMENT, equipment), table(HOOKED_PINS, pins))


@dataclass(frozen=True, eq=False)
class Results:
    """What a tester's files say about one run. Nodes with no reading are untested."""

    readings: pd.DataFrame
    labels: pd.DataFrame = field(default_factory=lambda: table(NODE_LABELS))
    # The `key: value` lines above a log's header, and what they say of the run.
    header: dict[str, str] = field(default_factory=dict)
    serial: str | None = None
    date: datetime.date | None = None
    tester: str | None = None
    # The time of day on the tester's clock, with its offset if the log gives one.
    time: datetime.time | None = None
    # The design's revision, as the log's header words it.
    revision: str | None = None
    # What the log didn't list is taken to have passed, and stands in `readings` as UNLISTED.
    failures_only: bool = False
    # The log gives a date or a time that isn't wholly understood.
    unreadable_time: bool = False
    # The log gives the whole test as failed.
    says_failed: bool = False
    # The log says that the resistance of the tester's leads is taken off already.
    leads_compensated: bool = False
    # What the log states of the whole run, by name: its header's lines and its constant columns.
    facts: dict[str, str] = field(default_factory=dict)

    def digest(self) -> str:
        # Stored digests were taken without these, so each counts only where it says something.
        later = list(READINGS)[list(READINGS).index("found") :]
        silent = [name for name in later if self.readings[name].isna().all()]
        return _digest(self.readings.drop(columns=silent), self.labels)


@dataclass(frozen=True, eq=False)
class JudgedResults(Results):
    """A log's results, with the same readings as a table of JUDGED, less the tester's leads."""

    judged: pd.DataFrame = field(kw_only=True)
