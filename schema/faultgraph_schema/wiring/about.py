"""All that the airframes of one design show of one wire, part, plug or tester connector."""

from dataclasses import dataclass
from enum import StrEnum

import pandas as pd

from faultgraph_schema.tables import Columns


class ItemKind(StrEnum):
    """Where several have one name, the first of these is meant."""

    WIRE = "wire"
    PART = "part"
    PLUG = "plug"
    EQUIPMENT = "equipment"
    BUNDLE = "bundle"
    PIN = "node"


# Cpk and the control limits need this many airframes' values.
FEWEST_FOR_CPK = 5

# Where an airframe's faults are.
PLACES: Columns = {**dict.fromkeys(["fault", "kind", "name"], "str"), "tied": "bool"}
# What its concessions, deferrals, inspections and other work are on.
ENTRY_PLACES: Columns = dict.fromkeys(["event", "kind", "name"], "str")
ITEM_FAULTS: Columns = {
    **dict.fromkeys(["serial", "run", "fault"], "str"),
    "number": "int64",
    "revision": "int64",
    **dict.fromkeys(["first_seen", "diagnosis", "cause", "where", "state", "repair"], "str"),
    "real": "bool",
    # It may be at another place instead.
    "tied": "bool",
}
ITEM_DISPOSITIONS: Columns = {
    **dict.fromkeys(["serial", "run", "event", "type", "what", "reference", "reason"], "str"),
    **dict.fromkeys(["by", "recorded"], "str"),
    "withdrawn": "bool",
}
# What makes readings of different airframes the same reading.
SAME_READING = ["node", "other", "kind", "operated"]
# In the order of their tests. `value` and its limits are in `unit`.
ITEM_READINGS: Columns = {
    **dict.fromkeys([*SAME_READING, "airframe", "serial", "run", "qualifier", "result"], "str"),
    **dict.fromkeys(["value", "min", "max", "expected"], "float64"),
    "unit": "str",
}
# Each such reading over all airframes. Its control limits are `low` and `high`.
CAPABILITY: Columns = {
    **dict.fromkeys([*SAME_READING, "unit"], "str"),
    # `values` are those that the figures rest on.
    **dict.fromkeys(["airframes", "failed", "values"], "int64"),
    **dict.fromkeys(["mean", "low", "high", "min", "max", "cpk"], "float64"),
}


@dataclass(frozen=True, eq=False)
class About:
    aircraft: str
    name: str
    kind: ItemKind
    # Other things that have this name.
    namesakes: list[ItemKind]
    # Its `revision` and what that says of it, for each that has it.
    design: pd.DataFrame
    # The `kind` and `name` of what it is joined to.
    neighbours: pd.DataFrame
    faults: pd.DataFrame
    dispositions: pd.DataFrame
    readings: pd.DataFrame
    # Those that have failed come first, and then the least capable.
    capability: pd.DataFrame
