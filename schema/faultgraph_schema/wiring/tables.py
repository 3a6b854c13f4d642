"""The validated tables of an aircraft and of a test run.

Text columns have pandas' `str` dtype and numbers are float64, with NaN for "not given" in both.
Every resistance, insulation included, is in ohms, and every position is in metres.
"""

import datetime
import hashlib
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from faultgraph_schema.tables import Columns, table

MAX_RESISTANCE_OHMS = 2.0
MIN_INSULATION_OHMS = 100e6

# A plug of this type joins wires inside the harness, where no tester reaches.
SPLICE = "splice"

CONTINUITY, INSULATION, ISOLATION = "continuity", "insulation", "isolation"

# How a reading's `ohms` is meant. OPEN and BLANK have no value.
EXACT, ABOVE, BELOW, OPEN, BLANK = "=", ">", "<", "open", "blank"
# Nor have these. The tester gave its verdict alone, or lists failures only and left this one out.
VERDICT, UNLISTED = "verdict", "unlisted"

# A tester looked for an open wire's end, and it arrives on no pin. Where it does arrive on one,
# that is a failed isolation reading between the two pins.
NOWHERE = "nowhere"

PASS, FAIL, UNDECIDED = "pass", "fail", "inconclusive"

EQUIPMENT: Columns = dict.fromkeys(["equipment", "parent", "type", "branch", "manufacturer"], "str")
PLUGS: Columns = {"plug": "str", "type": "str", "x": "float64", "y": "float64", "z": "float64"}
NODES: Columns = {
    "node": "str",
    "plug": "str",
    "pin": "str",
    "equipment": "str",
    "max_resistance_ohms": "float64",
    "min_insulation_ohms": "float64",
}
# One row for each end of a wire. A wire may have any number of ends, and a pin several wires.
WIRES: Columns = {"wire": "str", "node": "str"}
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
    # PASS or FAIL: the tester's own verdict, and the outcome of its second try.
    "status": "str",
    "retest": "str",
    # NOWHERE, on a failed continuity reading.
    "found": "str",
}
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

    def digest(self) -> str:
        limits = pd.DataFrame([[self.max_resistance_ohms, self.min_insulation_ohms]], dtype=float)
        return _digest(self.equipment, self.plugs, self.nodes, self.wires, limits)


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
    # The time of day on the tester's clock.
    time: datetime.time | None = None
    # The design's revision, as the log's header words it.
    revision: str | None = None
    # What the log didn't list is taken to have passed, and stands in `readings` as UNLISTED.
    failures_only: bool = False

    def digest(self) -> str:
        # Stored digests were taken without `found`, so it counts only where it says something.
        silent = ["found"] if self.readings["found"].isna().all() else []
        return _digest(self.readings.drop(columns=silent), self.labels)
